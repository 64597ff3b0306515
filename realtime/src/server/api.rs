//! The routes under `/v1`. Each only parses, calls the daemon and answers.

use std::collections::BTreeMap;

use axum::{
    Json,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header::ORIGIN},
    routing::{get, post},
};
use serde::{Serialize, de::IgnoredAny};
use serde_json::{Value, json};
use wilco_daemon::{
    audit::Actor,
    cards::Subject,
    settings::{Form, Supply},
};

use super::{
    App, Routes, access,
    problem::{Body, Parameters, Refusal},
};
use crate::{
    voice,
    wire::{CallHold, CardAnswer, ManagedProject, ProjectMove, ProjectPath, Status},
};

pub type S = State<App>;
pub type Id = Path<String>;

pub fn routes() -> Routes {
    Routes::default()
        .route("/status", get(status))
        .merge(super::records::routes())
        .route("/cards", get(async |app: S| answer(app.daemon.open_cards().await)))
        .route("/cards/{id}/answer", post(answer_card))
        .route(
            "/cards/{id}/edit",
            post(async |app: S, Path(id): Id, Body(edit)| answer(app.daemon.edit_pack(id, edit).await)),
        )
        .route("/cards/{id}/versions", get(async |app: S, Path(id): Id| answer(app.daemon.pack_versions(id).await)))
        .route("/cards/{id}/preview", get(super::preview::link))
        .merge(super::models::routes())
        .merge(super::devices::routes())
        .merge(super::signing::routes())
        .route("/settings", get(async |app: S| Json(app.daemon.settings_form())))
        .route("/settings", post(fill_in_settings))
        .route(
            "/settings/rescue",
            post(async |app: S, Body(rescue)| answer(app.daemon.rescue_settings(rescue, user()).await)),
        )
        .route(
            "/token/rotate",
            post(async |app: S, _: Body<IgnoredAny>| nothing(app.daemon.rotate_token(user()).await)),
        )
        .route("/stop", post(stop))
        .route("/call", get(super::call::upgrade))
        .route("/projects", get(async |app: S| answer(app.daemon.projects().await)))
        .route("/projects", post(async |app: S, Body(project)| answer(app.daemon.add_project(project, user()).await)))
        .route(
            "/projects/inspect",
            post(async |app: S, Body(ProjectPath { path })| answer(app.daemon.inspect_project(&path).await)),
        )
        .route(
            "/projects/browse",
            post(async |app: S, Body(ProjectPath { path })| answer(app.daemon.list_folder(path).await)),
        )
        .route(
            "/projects/managed",
            post(async |app: S, Body(ManagedProject { name })| answer(app.daemon.create_project(&name, user()).await)),
        )
        .route(
            "/projects/{id}/move",
            post(async |app: S, Path(id): Id, Body(ProjectMove { path, anyway })| {
                answer(app.daemon.move_project(&id, path, anyway, user()).await)
            }),
        )
        .route(
            "/projects/{id}/remove",
            post(async |app: S, Path(id): Id| answer(app.daemon.remove_project(id, user()).await)),
        )
        .route("/agents", get(async |app: S| Json(wilco_daemon::agents::presets(&app.daemon.settings()))))
        .route("/packs", post(async |app: S, Body(task)| answer(app.daemon.propose_pack(task).await)))
        .route("/tasks", get(async |app: S| answer(app.daemon.tasks().await)))
        .route("/tasks", post(async |app: S, Body(task)| answer(app.daemon.start_task(task, user()).await)))
        .nest("/tasks/{id}", super::tasks::routes())
        .nest("/callbacks", callback_routes())
        .route("/passkeys", get(async |app: S| answer(app.daemon.passkeys().await)))
        .route("/scopes", get(async |app: S| answer(app.daemon.audit_scopes().await)))
        .route(
            "/audit/{scope}",
            get(async |app: S, Path(scope): Id, Parameters(page)| answer(app.daemon.audit_entries(scope, page).await)),
        )
}

fn callback_routes() -> Routes {
    let hold = async |app: S, Body(CallHold { minutes })| {
        app.daemon.hold_calls(minutes).await?;
        answer(app.daemon.outbox().await)
    };
    let resume = async |app: S| {
        app.daemon.resume_calls().await?;
        answer(app.daemon.outbox().await)
    };
    Routes::default()
        .route("/", get(async |app: S| answer(app.daemon.outbox().await)))
        .route("/hold", post(hold))
        .route("/resume", post(resume))
        .route("/test", post(async |app: S| Json(app.courier.test().await)))
        .route("/{id}/ack", post(async |app: S, Path(id): Id| nothing(app.daemon.acknowledge_callback(id).await)))
}

pub fn user() -> Actor {
    Actor::at(access::device().as_ref(), "http")
}

pub fn answer<T: Serialize>(result: wilco_daemon::Result<T>) -> Result<Json<T>, Refusal> {
    Ok(Json(result?))
}

pub fn nothing<T>(result: wilco_daemon::Result<T>) -> Result<Json<Value>, Refusal> {
    answer(result.map(|_| json!({})))
}

async fn answer_card(
    app: S,
    Path(id): Id,
    headers: HeaderMap,
    Body(CardAnswer { answer, edited }): Body<CardAnswer>,
) -> Result<Json<Value>, Refusal> {
    let is_a_command = !headers.contains_key(ORIGIN) && access::device().is_none();
    if is_a_command && matches!(app.daemon.card(id.clone()).await?.0.subject, Subject::Ask(_)) {
        app.daemon.require_commands_may_resolve()?;
    }
    nothing(app.daemon.answer_by_tap(id, answer, edited, user()).await)
}

async fn fill_in_settings(app: S, Body(values): Body<BTreeMap<String, Value>>) -> Result<Json<Form>, Refusal> {
    let (old, new) = (app.daemon.settings(), app.daemon.settings_filled_in(values.clone()).await?);
    voice::require_known_models(&old.voice, &new.voice)
        .await
        .map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, "invalid", format!("Nothing was changed: {cause}.")))?;
    answer(app.daemon.fill_in_settings(values, user()).await)
}

async fn stop(app: S, _: Body<IgnoredAny>) -> Json<Value> {
    app.stop.request();
    Json(json!({}))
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
        device: access::device().map(|device| device.name),
        settings_error: settings.problem.as_ref().map(|problem| problem.message.clone()),
    })
}
