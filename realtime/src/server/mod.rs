//! The HTTP server.

mod access;
mod api;
mod attempts;
mod call;
mod console;
mod devices;
mod models;
mod preview;
mod problem;
mod records;
mod routes;
mod secrets;
mod signing;
mod surfaces;
mod tasks;

use std::{collections::BTreeSet, sync::Arc};

use axum::{
    Extension, Json, Router,
    extract::{Query, State},
    http::{StatusCode, Uri},
    middleware,
    response::IntoResponse,
    routing::get,
    serve::Listener,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tower_http::compression::CompressionLayer;
use wilco_daemon::{Daemon, callbacks::Courier};

pub use self::access::{Access, Loopback, proof};
use self::{problem::Refusal, routes::Routes};
use crate::{
    connections::{self, MOST_CONNECTIONS, Stop},
    self_checks::SelfChecks,
};

const LISTING: &str = "/v1/routes";

#[derive(Clone)]
pub struct App {
    pub daemon: Daemon,
    pub checks: SelfChecks,
    pub courier: Courier,
    pub calls: crate::call::Shared,
    pub access: Arc<Access>,
    pub stop: Stop,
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
        .layer(middleware::from_fn_with_state(app.clone(), secrets::tell))
        .layer(middleware::from_fn_with_state(app.clone(), access::guard))
        .layer(middleware::map_response(access::add_security_headers))
        .layer(CompressionLayer::new())
        .with_state(app)
}

/// `mark` makes what tells the guard where a connection is from.
pub fn serve<L: Listener, Mark: Clone + Send + Sync + 'static>(
    listener: L,
    router: &Router,
    stop: &Stop,
    mark: fn(&L::Io, L::Addr) -> Mark,
) -> JoinHandle<()> {
    let crowded = || {
        let message = format!("{MOST_CONNECTIONS} connections are open already. Close some, then try again.");
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message)
    };
    connections::serve(listener, router.clone(), stop.clone(), move |stream, from, has_room| {
        std::future::ready(has_room.then(|| mark(stream, from)).ok_or_else(crowded))
    })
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
        Some(challenge) => json!({"ok": true, "proof": proof(&app.daemon.token(), app.access.port, &challenge)}),
        None => json!({"ok": true}),
    })
}

async fn readiness(State(app): State<App>) -> Json<Value> {
    Json(json!({"voice_ready": app.calls.voice.borrow().engines.is_some()}))
}
