//! The HTTP server.

mod access;
mod api;
mod attempts;
mod call;
mod console;
mod ids;
mod problem;
mod routes;
mod secrets;
mod socket;

use std::sync::Arc;

use axum::{
    Router,
    http::{StatusCode, Uri},
    middleware,
    response::IntoResponse,
    serve::Listener,
};
use serde_json::Value;
use tokio::task::JoinHandle;
use tower_http::compression::CompressionLayer;
use wilco_daemon::{Daemon, callbacks::CallbackSender, self_checks::SelfChecks};

pub use self::access::{Access, Loopback, proof};
use self::{problem::Refusal, routes::RouteRules};
use crate::connections::{self, MOST_CONNECTIONS, Stop};

#[derive(Clone)]
pub struct App {
    pub daemon: Daemon,
    pub checks: SelfChecks,
    pub sender: CallbackSender,
    pub calls: crate::call::Shared,
    pub loader: crate::voice::Loader,
    pub access: Arc<Access>,
    pub stop: Stop,
    pub rules: Arc<RouteRules>,
}

/// The OpenAPI document. Few ask for it, so it is made again each time and not kept.
pub fn description() -> Value {
    api::routes().finish().2
}

/// `app` is given the rules of the routes.
pub fn router(app: impl FnOnce(Arc<RouteRules>) -> App) -> Router {
    let (router, rules, _) = api::routes().finish();
    let app = app(rules.into());
    let others = async |uri: Uri| match uri.path().starts_with("/v1") {
        true => problem::no_such_route().into_response(),
        false => console::file(uri).await,
    };
    router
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
