//! The routes for models: what there is, what is set, and what it has cost.

use axum::{
    extract::Path,
    routing::{get, post},
};
use serde::Deserialize;

use super::{
    Routes,
    api::{Id, S, answer, nothing, user},
    problem::{Body, Parameters},
};
use crate::wire::{Look, NewKey, Topic};

#[derive(Deserialize)]
struct Period {
    month: Option<String>,
}

pub fn routes() -> Routes {
    Routes::default()
        .route(
            "/models",
            get(async |app: S, Parameters(Topic { project, .. })| answer(app.checks.view(project.as_deref()).await)),
        )
        .route("/models", post(async |app: S, Body(choice)| answer(app.checks.begin(Some(choice), user()).await)))
        .route("/models/check", post(async |app: S| answer(app.checks.begin(None, user()).await)))
        .route(
            "/models/inventory",
            post(async |app: S, Body(Look { local })| answer(app.daemon.inventory(local).await)),
        )
        .route("/models/clis/{name}", post(async |app: S, Path(name): Id| answer(app.daemon.cli_models(&name).await)))
        .route(
            "/models/keys",
            post(async |app: S, Body(NewKey { name, value })| nothing(app.checks.set_key(name, value, user()).await)),
        )
        .route(
            "/projects/{id}/models",
            post(async |app: S, Path(id): Id, Body(models)| {
                answer(app.daemon.set_project_models(id, models, user()).await)
            }),
        )
        .route("/costs", get(async |app: S, Parameters(Period { month })| answer(app.daemon.costs(month).await)))
}
