//! The routes for projects, and for what is known of them.

use axum::extract::Path;
use wilco_daemon::grounding::Depth;

use super::{Name, S, answer, nothing, user};
use crate::{
    server::{
        problem::Body,
        routes::{Routes, devices_too},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/projects", devices_too("List the projects"), async |app: S| answer(app.daemon.projects().await))
        .post("/v1/projects", "Add a repository, or accept new terms for it", async |app: S, Body(project)| {
            answer(app.daemon.add_project(project, user()).await)
        })
        .get("/v1/projects/{id}", "Show a project", async |app: S, Path(id): Name| {
            answer(app.daemon.project(&id).await)
        })
        .post(
            "/v1/projects/inspect",
            "Show what adding a folder would mean",
            async |app: S, Body(ProjectPath { path })| answer(app.daemon.inspect_project(&path).await),
        )
        .post("/v1/projects/browse", "List the folders in a folder", async |app: S, Body(ProjectPath { path })| {
            answer(app.daemon.projects.list_folder(path).await)
        })
        .get("/v1/repositories", "List a few repositories in the home folder, the latest used first", async |app: S| {
            answer(app.daemon.projects.find_repositories().await)
        })
        .post("/v1/projects/managed", "Make a writing project", async |app: S, Body(NewName { name })| {
            answer(app.daemon.projects.create_project(&name, user()).await)
        })
        .post(
            "/v1/projects/{id}/move",
            "Point a project at another folder",
            async |app: S, Path(id): Name, Body(ProjectMove { path, anyway })| {
                answer(app.daemon.move_project(&id, path, anyway, user()).await)
            },
        )
        .post("/v1/projects/{id}/rename", "Rename a project", async |app: S, Path(id), Body(NewName { name })| {
            answer(app.daemon.projects.rename(id, &name, user()).await)
        })
        .post("/v1/projects/{id}/remove", "Remove a project, and leave its folder", async |app: S, Path(id)| {
            answer(app.daemon.remove_project(id, user()).await)
        })
        .post(
            "/v1/projects/{id}/disallow",
            "Take back what a project allows in advance",
            async |app: S, Path(id), Body(allowance)| answer(app.daemon.projects.disallow(id, allowance, user()).await),
        )
        .post("/v1/projects/{id}/models", "Set a project's own models", async |app: S, Path(id), Body(models)| {
            answer(app.daemon.supplies.set_project_models(id, models, user()).await)
        })
        .get("/v1/projects/{id}/knowledge", "Show what is known of a project", async |app: S, Path(id): Name| {
            answer(app.daemon.grounding.knowledge(&id).await)
        })
        .post(
            "/v1/projects/{id}/knowledge/export",
            "Copy that into the repository",
            async |app: S, Path(id): Name, Body(KnowledgeExport { pointer })| {
                answer(app.daemon.grounding.export_knowledge(&id, pointer).await)
            },
        )
        .post("/v1/projects/{id}/learn", "Read a project again", async |app: S, Path(id): Name| {
            nothing(app.daemon.grounding.learn(&id, Depth::Full).await)
        })
}
