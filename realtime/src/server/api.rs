//! The routes under `/v1`. Each only parses, calls the daemon and answers.

use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, post},
};
use serde::Serialize;
use serde_json::{Value, json};
use wilco_daemon::audit::Actor;

use super::{
    App,
    problem::{Body, Refusal},
};
use crate::wire::{Approval, CardAnswer, Changes, Cleaning, ManagedProject, NewNote, ProjectPath, Status};

type S = State<App>;
type Id = Path<String>;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/status", get(status))
        .route("/today", get(async |app: S| answer(app.daemon.today().await)))
        .route("/notes", post(async |app: S, Body(NewNote { text })| answer(app.daemon.add_note(&text, user()).await)))
        .route(
            "/notes/{id}/resolve",
            post(async |app: S, Path(id): Id| nothing(app.daemon.resolve_note(id, user()).await)),
        )
        .route("/cards", get(async |app: S| answer(app.daemon.open_cards().await)))
        .route("/cards/{id}/answer", post(answer_card))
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
        .route("/agents", get(async |app: S| Json(wilco_daemon::agents::presets(app.daemon.settings()))))
        .route("/packs", post(async |app: S, Body(task)| answer(app.daemon.propose_pack(task).await)))
        .route("/tasks", get(async |app: S| answer(app.daemon.tasks().await)))
        .route("/tasks", post(async |app: S, Body(task)| answer(app.daemon.start_task(task, user()).await)))
        .nest("/tasks/{id}", task_routes())
}

fn task_routes() -> Router<App> {
    let approve =
        async |app: S, Path(id): Id, Body(Approval { commit })| answer(app.daemon.approve(id, commit, user()).await);
    let changes = async |app: S, Path(id): Id, Body(Changes { text })| {
        answer(app.daemon.request_changes(id, &text, user()).await)
    };
    Router::new()
        .route("/", get(async |app: S, Path(id): Id| answer(app.daemon.task(id).await)))
        .route("/review", get(async |app: S, Path(id): Id| answer(app.daemon.review(id).await)))
        .route("/approve", post(approve))
        .route("/changes", post(changes))
        .route("/log", get(async |app: S, Path(id): Id| answer(app.daemon.task_log(id).await)))
        .route(
            "/steer",
            post(async |app: S, Path(id): Id, Body(Changes { text })| {
                answer(app.daemon.steer(id, &text, user()).await)
            }),
        )
        .route(
            "/clean",
            post(async |app: S, Path(id): Id, Body(Cleaning { discard })| {
                answer(app.daemon.clean(id, discard, user()).await)
            }),
        )
        .route("/void", post(async |app: S, Path(id): Id| answer(app.daemon.void(id, user()).await)))
        .route("/retry", post(async |app: S, Path(id): Id| answer(app.daemon.retry(id, user()).await)))
        .route("/merged", post(async |app: S, Path(id): Id| answer(app.daemon.confirm_merged(id).await)))
}

fn user() -> Actor {
    Actor::user("http")
}

fn answer<T: Serialize>(result: wilco_daemon::Result<T>) -> Result<Json<T>, Refusal> {
    Ok(Json(result?))
}

fn nothing<T>(result: wilco_daemon::Result<T>) -> Result<Json<Value>, Refusal> {
    answer(result.map(|_| json!({})))
}

async fn answer_card(
    app: S,
    Path(id): Id,
    Body(CardAnswer { answer, edited }): Body<CardAnswer>,
) -> Result<Json<Value>, Refusal> {
    nothing(app.daemon.answer_by_tap(id, answer, edited, user()).await)
}

async fn status(app: S) -> Json<Status> {
    let settings = app.daemon.settings();
    let program = settings.agent.as_ref().and_then(|agent| match agent.name.as_str() {
        "acp" => agent.command.first()?.rsplit('/').next(),
        _ => Some(agent.preset().title.as_str()),
    });
    Json(Status {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        voice: app.voice.borrow().status.clone(),
        dialog_model: settings.dialog.as_ref().map(|dialog| dialog.model.clone()),
        agent: program.map(str::to_owned),
        settings_error: settings.problem.as_ref().map(|problem| problem.message.clone()),
    })
}
