//! Tells a client that a secret was taken out of what it sent to be stored.

use axum::{
    body::Body,
    extract::{MatchedPath, Request, State},
    http::HeaderValue,
    middleware::Next,
    response::{IntoResponse, Response},
};
use serde_json::Value;
use wilco_redact::Redactor;

use super::{App, problem};
use crate::wire::SECRET_REMOVED_HEADER;

fn holds_one(value: &Value, redactor: &Redactor) -> bool {
    match value {
        Value::String(text) => redactor.without_secrets(text).is_some(),
        Value::Array(items) => items.iter().any(|item| holds_one(item, redactor)),
        Value::Object(members) => members.values().any(|member| holds_one(member, redactor)),
        _ => false,
    }
}

pub async fn tell(State(app): State<App>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    if !app.rules.of(request.method(), route.unwrap_or_default()).stores_words {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let bytes = match problem::whole(body).await {
        Ok(bytes) => bytes,
        Err(refusal) => return refusal.into_response(),
    };
    let mut response = next.run(Request::from_parts(head, Body::from(bytes.clone()))).await;
    let held_one = |sent: Value| holds_one(&sent, &app.daemon.settings().redactor);
    if response.status().is_success() && serde_json::from_slice(&bytes).is_ok_and(held_one) {
        response.headers_mut().insert(SECRET_REMOVED_HEADER, HeaderValue::from_static("1"));
    }
    response
}
