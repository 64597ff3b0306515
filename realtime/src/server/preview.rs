//! A pack's preview, which a model wrote. It is served with no origin, no scripts and no way to load anything.

use axum::{
    Json,
    extract::Path,
    http::{
        StatusCode,
        header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY},
    },
    response::{Html, IntoResponse, Response},
};
use subtle::ConstantTimeEq;
use wilco_daemon::{audit::short_digest, cards::Subject};

use super::{
    api::{Id, S},
    problem::Refusal,
};
use crate::wire::Link;

const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; \
    base-uri 'none'; form-action 'none'";

/// A frame cannot send the token, and must not be given it. This opens one preview and nothing else.
fn key(app: &S, card: &str) -> String {
    short_digest(&("preview", card, &*app.daemon.token()), 32)
}

pub async fn link(app: S, Path(card): Id) -> Result<Json<Link>, Refusal> {
    let card = app.daemon.card(card).await?.0.id;
    Ok(Json(Link { url: format!("/preview/{card}/{}", key(&app, &card)) }))
}

pub async fn page(app: S, Path((card, given)): Path<(String, String)>) -> Result<Response, Refusal> {
    let none = || Refusal::new(StatusCode::NOT_FOUND, "not_found", "There is no such preview. Reload the console.");
    if !bool::from(given.as_bytes().ct_eq(key(&app, &card).as_bytes())) {
        return Err(none());
    }
    let Subject::Pack { pack } = app.daemon.card(card).await?.0.subject else { return Err(none()) };
    Ok(([(CONTENT_SECURITY_POLICY, POLICY), (CACHE_CONTROL, "no-store")], Html(pack.preview.ok_or_else(none)?))
        .into_response())
}
