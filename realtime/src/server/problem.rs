//! Every refusal is JSON with a code, and a message that gives the cause and the next step.

use std::time::Duration;

use aide::{
    OperationInput, OperationOutput,
    generate::GenContext,
    openapi::{self, Operation},
};
use axum::{
    Json,
    body::{Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Query, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::json;
use wilco_model::ErrorKind;

use super::routes::request_schema;
use crate::wire::Problem;

const LARGEST_BODY: usize = 2 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Refusal(StatusCode, Problem);

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self(status, Problem::new(code, message))
    }
}

impl From<wilco_model::Error> for Refusal {
    fn from(error: wilco_model::Error) -> Self {
        let status = match error.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict | ErrorKind::Unconfirmed => StatusCode::CONFLICT,
            ErrorKind::Settings => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}

pub fn no_such_route() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "not_found", "There is no such route. docs/protocol.md lists them.")
}

/// A query string.
pub struct Parameters<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        let invalid =
            |cause: String| Refusal::new(StatusCode::BAD_REQUEST, "invalid", format!("{cause}. See docs/protocol.md."));
        Query::try_from_uri(&parts.uri).map(|query| Self(query.0)).map_err(|error| invalid(error.body_text()))
    }
}

fn not_understood(status: StatusCode, cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(status, "invalid", format!("The request's body was not understood: {cause}. See docs/protocol.md."))
}

pub async fn whole(body: axum::body::Body) -> Result<Bytes, Refusal> {
    let bytes = tokio::time::timeout(BODY_PATIENCE, to_bytes(body, LARGEST_BODY)).await;
    let bytes = bytes.map_err(|_| not_understood(StatusCode::REQUEST_TIMEOUT, "it took over a minute to arrive"))?;
    let too_large = format!("it is over {} MB, or was cut short. Send it in parts", LARGEST_BODY >> 20);
    bytes.map_err(|_| not_understood(StatusCode::PAYLOAD_TOO_LARGE, too_large))
}

/// A JSON body, whatever its declared type. An empty one is `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refusal> {
        let bytes = whole(request.into_body()).await?;
        let parsed = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes });
        parsed.map(Self).map_err(|error| not_understood(StatusCode::BAD_REQUEST, error))
    }
}

impl OperationOutput for Refusal {
    type Inner = Problem;

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<openapi::StatusCode>, openapi::Response)> {
        Vec::from_iter(Json::<Problem>::operation_response(context, operation).map(|response| (None, response)))
    }
}

impl<T: JsonSchema> OperationInput for Parameters<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        let schema =
            schemars::generate::SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let schema = schema.into_generator().subschema_for::<T>();
        let parameters =
            aide::operation::parameters_from_schema(context, schema, aide::operation::ParamLocation::Query);
        aide::operation::add_parameters(context, operation, parameters);
    }
}

impl<T: JsonSchema> OperationInput for Body<T> {
    fn operation_input(_: &mut GenContext, operation: &mut Operation) {
        let body = json!({"required": true, "content": {"application/json": {"schema": request_schema::<T>()}}});
        operation.request_body = serde_json::from_value(body).ok();
    }
}
