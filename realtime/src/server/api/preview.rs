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
use wilco_model::{CardId, Subject, short_digest};

use super::S;
use crate::{
    server::{
        problem::Refusal,
        routes::{Routes, devices_too, tokenless},
    },
    wire::Link,
};

const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; \
    base-uri 'none'; form-action 'none'";

pub fn add_to(routes: Routes) -> Routes {
    routes.get("/v1/cards/{id}/preview", devices_too("Give a link to a pack's preview"), link).get(
        "/preview/{card}/{key}",
        tokenless("Show that preview"),
        page,
    )
}

/// A frame cannot send the token, and must not be given it. This opens one preview and nothing else.
fn key(app: &S, card: &str) -> String {
    short_digest(&("preview", card, &*app.daemon.settings.token()), 32)
}

async fn link(app: S, Path(card): Path<CardId>) -> Result<Json<Link>, Refusal> {
    let card = app.daemon.card(card).await?.0.id;
    Ok(Json(Link { url: format!("/preview/{card}/{}", key(&app, &card)) }))
}

async fn page(app: S, Path((card, given)): Path<(CardId, String)>) -> Result<Response, Refusal> {
    let none = || Refusal::new(StatusCode::NOT_FOUND, "not_found", "There is no such preview. Reload the console.");
    if !bool::from(given.as_bytes().ct_eq(key(&app, &card).as_bytes())) {
        return Err(none());
    }
    let Subject::Pack { pack } = app.daemon.card(card).await?.0.subject else { return Err(none()) };
    Ok(([(CONTENT_SECURITY_POLICY, POLICY), (CACHE_CONTROL, "no-store")], Html(pack.preview.ok_or_else(none)?))
        .into_response())
}
