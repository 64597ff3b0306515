//! The routes for the ledger, memory and what is known of projects.

use axum::{
    extract::Path,
    routing::{get, post},
};
use serde_json::json;
use wilco_daemon::grounding::Depth;

use super::{
    Routes,
    api::{Id, S, answer, nothing, user},
    problem::{Body, Parameters},
};
use crate::wire::{Dismissal, Forgetting, KnowledgeExport, NewNote, NewRecords, ReadDate, Topic, Undo};

pub fn routes() -> Routes {
    let note = async |app: S, Body(NewNote { text })| answer(app.daemon.add_note(&text, user()).await);
    let add = async |app: S, Body(NewRecords { entries })| answer(app.daemon.add_records(entries, user()).await);
    let change = async |app: S, Path(id): Id, Body(patch)| answer(app.daemon.change_record(id, patch, user()).await);
    let dismiss =
        async |app: S, Path(id): Id, Body(Dismissal { dismissed })| nothing(app.daemon.dismiss(id, dismissed).await);
    let recall = async |app: S, Parameters(Topic { q, project })| answer(app.daemon.recall(q, project).await);
    let context = async |app: S, Parameters(Topic { q, project })| answer(app.daemon.context(project, q).await);
    let export_knowledge = async |app: S, Path(id): Id, Body(KnowledgeExport { pointer })| {
        answer(app.daemon.export_knowledge(&id, pointer).await)
    };
    let forget =
        async |app: S, Path(id): Id, Body(Forgetting { also })| answer(app.daemon.forget(id, also, user()).await);
    let date = async |app: S, Parameters(Topic { q, .. })| {
        answer(app.daemon.date_of(&q).map(|date| ReadDate { date: date.to_string() }))
    };
    Routes::default()
        .route("/date", get(date))
        .route("/today", get(async |app: S| answer(app.daemon.today().await)))
        .route("/today/{id}/dismiss", post(dismiss))
        .route("/notes", post(note))
        .route(
            "/notes/{id}/resolve",
            post(async |app: S, Path(id): Id| nothing(app.daemon.resolve_note(id, user()).await)),
        )
        .route("/records", get(async |app: S, Parameters(query)| answer(app.daemon.records(query).await)).post(add))
        .route("/records/{id}", get(async |app: S, Path(id): Id| answer(app.daemon.record(id).await)).post(change))
        .route("/records/{id}/history", get(async |app: S, Path(id): Id| answer(app.daemon.history(id).await)))
        .route(
            "/records/{id}/forget",
            get(async |app: S, Path(id): Id| answer(app.daemon.forget_plan(id).await)).post(forget),
        )
        .route("/undo", get(async |app: S| answer(app.daemon.undoable().await)))
        .route("/undo", post(async |app: S, Body(Undo { batch })| answer(app.daemon.undo(batch, user()).await)))
        .route("/recall", get(recall))
        .route("/context", get(context))
        .route(
            "/rebuild",
            post(async |app: S| answer(app.daemon.rebuild().await.map(|count| json!({"records": count})))),
        )
        .route("/export", get(async |app: S| answer(app.daemon.export().await)))
        .route("/projects/{id}/knowledge", get(async |app: S, Path(id): Id| answer(app.daemon.knowledge(&id).await)))
        .route("/projects/{id}/knowledge/export", post(export_knowledge))
        .route(
            "/projects/{id}/learn",
            post(async |app: S, Path(id): Id| nothing(app.daemon.learn(&id, Depth::Full).await)),
        )
}
