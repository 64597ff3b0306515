//! The HTTP server.

mod access;
mod api;
mod console;
mod models;
mod preview;
mod problem;
mod records;
mod signing;
mod tasks;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Query, State},
    middleware,
    routing::get,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use wilco_brain::Brain;
use wilco_daemon::{Daemon, callbacks::Courier};
use wilco_pipeline::engines::remote::Notices;

pub use self::access::{Access, proof};
use crate::{
    call::{self, Floor},
    self_checks::SelfChecks,
    voice::VoiceState,
};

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
    let token = middleware::from_fn_with_state(app.access.clone(), access::require_token);
    let private =
        api::routes().route("/call", get(call::upgrade)).fallback(problem::no_such_route).layer(token.clone());
    Router::new()
        .route("/health", get(health))
        .route("/readyz", get(readiness))
        .route("/preview/{card}/{key}", get(preview::page))
        .nest("/v1", private)
        .fallback(get(console::file))
        .layer(middleware::from_fn_with_state(app.access.clone(), access::require_local))
        // These judge the surface themselves, more strictly, and record a refusal.
        .merge(signing::routes(&app).route_layer(token))
        .layer(middleware::map_response(access::add_security_headers))
        .with_state(app)
}

#[derive(Deserialize)]
struct Challenge {
    challenge: Option<String>,
}

async fn health(State(app): State<App>, Query(Challenge { challenge }): Query<Challenge>) -> Json<Value> {
    Json(match challenge {
        Some(challenge) => json!({"ok": true, "proof": proof(&app.access.token, app.access.port, &challenge)}),
        None => json!({"ok": true}),
    })
}

async fn readiness(State(app): State<App>) -> Json<Value> {
    Json(json!({"voice_ready": app.voice.borrow().engines.is_some()}))
}
