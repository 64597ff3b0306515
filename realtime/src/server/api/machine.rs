//! The routes for Wilco itself: its state, its settings and its audit chain.

use std::collections::BTreeMap;

use axum::{Extension, Json, extract::Path};
use serde_json::Value;
use wilco_daemon::settings::{SettingsForm, Supply};

use super::{S, answer, nothing, user};
use crate::{
    server::{
        Loopback, access,
        problem::{Body, Parameters, Refusal},
        routes::{Routes, devices_too, open, tokenless},
    },
    voice,
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/health", open("Show that Wilco is up"), health)
        .get("/readyz", tokenless("Show whether speech is ready"), async |app: S| {
            Json(Readiness { voice_ready: app.calls.voice.borrow().engines.is_some() })
        })
        .get("/v1/status", devices_too("Show the version, the models and the state of speech"), status)
        .get("/v1/routes", "List the path of every route", async |app: S| Json(app.rules.paths()))
        .get("/v1/openapi.json", "Describe every route", async || Json(crate::server::description()))
        .post("/v1/stop", "Stop Wilco", async |app: S, _: Body<Value>| {
            app.stop.request();
            Json(Nothing {})
        })
        .post("/v1/token/rotate", "Replace the token", async |app: S, _: Body<Value>| {
            nothing(app.daemon.settings.rotate_token(user()).await)
        })
        .get("/v1/settings", "Show the settings that the form has", async |app: S| {
            Json(app.daemon.settings.settings_form())
        })
        .post("/v1/settings", "Change settings, all of them or none", fill_in_settings)
        .post("/v1/settings/rescue", "Replace settings that are not valid", async |app: S, Body(rescue)| {
            answer(app.daemon.settings.rescue_settings(rescue, user()).await)
        })
        .get(
            "/v1/activity",
            "Read up to 100 entries of all chains, newest first, with what each is about",
            async |app: S, Parameters(query)| answer(app.daemon.activity(query).await),
        )
        .get("/v1/scopes", "List the scopes that have an audit chain", async |app: S| {
            answer(app.daemon.audit_scopes().await)
        })
        .get(
            "/v1/audit/{scope}",
            "Read up to 100 entries of an audit chain",
            async |app: S, Path(scope), Parameters(page)| answer(app.daemon.audit_entries(scope, page).await),
        )
}

async fn health(
    app: S,
    loopback: Option<Extension<Loopback>>,
    Parameters(HealthQuery { challenge }): Parameters<HealthQuery>,
) -> Json<Health> {
    let proof = loopback
        .and(challenge)
        .map(|challenge| access::proof(&app.daemon.settings.token(), app.access.port, &challenge));
    Json(Health { ok: true, proof })
}

async fn fill_in_settings(
    app: S,
    Body(mut values): Body<BTreeMap<String, Value>>,
) -> Result<Json<SettingsForm>, Refusal> {
    let old = app.daemon.settings();
    voice::follow_the_language(&old.voice, &mut values);
    voice::require_known_models(&old.voice, &app.daemon.settings.settings_filled_in(values.clone()).await?.voice)
        .await?;
    answer(app.daemon.settings.fill_in_settings(values, user()).await)
}

async fn status(app: S) -> Json<Status> {
    let settings = app.daemon.settings();
    let dialog = settings.models.bindings.dialog.as_ref().and_then(|binding| settings.models.resolve(binding).ok());
    Json(Status {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        voice: app.calls.voice.borrow().status.clone(),
        dialog_model: dialog.as_ref().map(Supply::title),
        slow: dialog.as_ref().is_some_and(Supply::is_slow),
        agent: settings.agent.as_ref().map(|agent| agent.title()),
        agents: settings.all_agents().map(|agent| (agent.label().to_owned(), agent.title())).collect(),
        device: access::device().map(|device| device.name),
        settings_error: settings.problem.as_ref().map(|problem| problem.message.clone()),
        language: settings.voice.language,
    })
}
