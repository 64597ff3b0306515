//! The HTTP server.

mod access;
mod api;
mod attempts;
mod console;
mod devices;
mod models;
mod preview;
mod problem;
mod records;
mod routes;
mod signing;
mod surfaces;
mod tasks;

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Extension, Json, Router,
    extract::{Query, State},
    http::Uri,
    middleware,
    response::IntoResponse,
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tower_http::compression::CompressionLayer;
use wilco_brain::Brain;
use wilco_daemon::{Daemon, callbacks::Courier};
use wilco_pipeline::engines::remote::Notices;

pub use self::access::{Access, Loopback, actor, device, proof};
use self::routes::Routes;
use crate::{call::Floor, self_checks::SelfChecks, voice::VoiceState};

const LISTING: &str = "/v1/routes";

#[derive(Clone)]
pub struct App {
    pub daemon: Daemon,
    pub brain: Brain,
    pub checks: SelfChecks,
    pub courier: Courier,
    pub voice: watch::Receiver<VoiceState>,
    pub engine_notices: Notices,
    pub floor: Floor,
    pub access: Arc<Access>,
}

pub fn router(app: App) -> Router {
    let routes = Routes::default()
        .route("/health", get(health))
        .route("/readyz", get(readiness))
        .route("/preview/{card}/{key}", get(preview::page))
        .merge(devices::open_routes())
        .nest("/v1", api::routes());
    let paths = BTreeSet::from_iter(routes.paths.into_iter().chain([LISTING.to_owned()]));
    let others = async |uri: Uri| match uri.path().starts_with("/v1") {
        true => problem::no_such_route().into_response(),
        false => console::file(uri).await,
    };
    routes
        .router
        .route(LISTING, get(async move || Json(paths)))
        .fallback(others)
        .layer(middleware::from_fn_with_state(app.clone(), access::guard))
        .layer(middleware::map_response(access::add_security_headers))
        .layer(CompressionLayer::new())
        .with_state(app)
}

#[derive(Deserialize)]
struct Challenge {
    challenge: Option<String>,
}

async fn health(
    State(app): State<App>,
    loopback: Option<Extension<Loopback>>,
    Query(Challenge { challenge }): Query<Challenge>,
) -> Json<Value> {
    Json(match loopback.and(challenge) {
        Some(challenge) => json!({"ok": true, "proof": proof(&app.access.token, app.access.port, &challenge)}),
        None => json!({"ok": true}),
    })
}

async fn readiness(State(app): State<App>) -> Json<Value> {
    Json(json!({"voice_ready": app.voice.borrow().engines.is_some()}))
}
