//! The routes for models: what there is, what is set, and what it has cost.

use axum::{Json, extract::Path};

use super::{Name, S, answer, nothing, user};
use crate::{
    server::{
        problem::{Body, Parameters},
        routes::{Routes, devices_too},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/agents", "List the coding agents that Wilco can drive", async |app: S| {
            Json(wilco_daemon::agents::presets(&app.daemon.settings()))
        })
        .get("/v1/models", "Show which model each slot has", async |app: S, Parameters(Search { project, .. })| {
            answer(app.checks.view(project.as_deref()).await)
        })
        .post("/v1/models", "Check a choice of models, and apply it if it passes", async |app: S, Body(choice)| {
            answer(app.checks.begin(Some(choice), user()).await)
        })
        .post("/v1/models/check", "Check the models that are set", async |app: S| {
            answer(app.checks.begin(None, user()).await)
        })
        .post("/v1/models/inventory", "Look for CLIs, keys and local servers", async |app: S, Body(request)| {
            answer(app.daemon.inventory(request).await)
        })
        .post("/v1/models/endpoints", "Ask an endpoint for its models", async |app: S, Body(endpoint)| {
            Json(app.daemon.supplies.look_at_endpoint(endpoint).await)
        })
        .post(
            "/v1/models/endpoints/{name}",
            "Add or change an endpoint, with its key",
            async |app: S, Path(name): Name, Body(form)| answer(app.checks.save_endpoint(name, form, user()).await),
        )
        .post(
            "/v1/models/endpoints/{name}/remove",
            "Remove an endpoint, with its key",
            async |app: S, Path(name): Name| nothing(app.daemon.supplies.remove_endpoint(&name, user()).await),
        )
        .post("/v1/agents/trial", "Run one tiny task with the coding agent", async |app: S| {
            answer(app.daemon.try_a_task(user()).await)
        })
        .post("/v1/models/clis/{name}", "Ask a CLI for its models", async |app: S, Path(name): Name| {
            answer(app.daemon.supplies.cli_models(&name).await)
        })
        .post("/v1/models/keys", "Set or remove a key", async |app: S, Body(NewKey { name, value })| {
            nothing(app.checks.set_key(name, value, user()).await)
        })
        .get(
            "/v1/costs",
            devices_too("Show what a month's calls have cost"),
            async |app: S, Parameters(Period { month })| answer(app.daemon.costs(month).await),
        )
}
