//! The routes under `/v1/tasks/ID`.

use axum::{
    Json,
    extract::Path,
    routing::{get, post},
};

use super::{
    Routes,
    api::{Id, S, answer, user},
    problem::{Body, Parameters, Refusal},
};
use crate::wire::{Approval, Changes, Cleaning};

type Ids = Path<(String, String)>;

#[derive(serde::Deserialize)]
struct Latest {
    limit: Option<u32>,
}

#[derive(serde::Deserialize)]
struct File {
    path: String,
}

pub fn routes() -> Routes {
    let approve =
        async |app: S, Path(id): Id, Body(Approval { commit })| answer(app.daemon.approve(id, commit, user()).await);
    let changes =
        async |app: S, Path(id): Id, Body(Changes { text })| answer(app.daemon.request_changes(id, text, user()).await);
    let steer = async |app: S, Path(id): Id, Body(Changes { text })| answer(app.daemon.steer(id, text, user()).await);
    let clean =
        async |app: S, Path(id): Id, Body(Cleaning { discard })| answer(app.daemon.clean(id, discard, user()).await);
    let brief = async |app: S, Path(id): Id| {
        Ok::<_, Refusal>(Json(app.calls.brain.narrator().brief(&app.daemon.review(id).await?)))
    };
    let comment = async |app: S, Path(id): Id, Body(comment)| answer(app.daemon.add_comment(id, comment).await);
    let uncomment = async |app: S, Path((id, comment)): Ids| answer(app.daemon.remove_comment(id, comment).await);
    let rule = async |app: S, Path((id, section)): Ids, Body(ruling)| {
        answer(app.daemon.rule_on_section(id, section, ruling, user()).await)
    };
    Routes::default()
        .route("/", get(async |app: S, Path(id): Id| answer(app.daemon.task(id).await)))
        .route(
            "/log",
            get(async |app: S, Path(id): Id, Parameters(Latest { limit })| {
                answer(app.daemon.task_log(id, limit).await)
            }),
        )
        .route(
            "/file",
            get(async |app: S, Path(id): Id, Parameters(File { path })| {
                answer(app.daemon.changed_file(id, &path).await)
            }),
        )
        .route("/review", get(async |app: S, Path(id): Id| answer(app.daemon.review(id).await)))
        .route("/briefing", get(brief))
        .route("/comments", post(comment))
        .route("/comments/{comment}/remove", post(uncomment))
        .route("/sections/{section}", post(rule))
        .route("/approve", post(approve))
        .route("/changes", post(changes))
        .route("/steer", post(steer))
        .route("/clean", post(clean))
        .route("/void", post(async |app: S, Path(id): Id| answer(app.daemon.void(id, user()).await)))
        .route("/retry", post(async |app: S, Path(id): Id| answer(app.daemon.retry(id, user()).await)))
        .route("/merge", get(async |app: S, Path(id): Id| answer(app.daemon.merge_plan(id).await)))
        .route("/combine", post(async |app: S, Path(id): Id| answer(app.daemon.combine(id, user()).await)))
        .route("/keep", post(async |app: S, Path(id): Id| answer(app.daemon.keep_branch(id, user()).await)))
        .route("/merged", post(async |app: S, Path(id): Id| answer(app.daemon.confirm_merged(id).await)))
}
