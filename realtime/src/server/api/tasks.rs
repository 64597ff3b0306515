//! The routes for tasks.

use axum::extract::Path;

use super::{S, answer, user};
use crate::{
    server::{
        problem::{Body, Parameters},
        routes::{Routes, devices_too, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/tasks", devices_too("List the tasks, newest first"), async |app: S| {
            answer(app.daemon.tasks.tasks().await)
        })
        .post("/v1/tasks", storing("Build a pack and sign it at once"), async |app: S, Body(task)| {
            answer(app.daemon.tasks.start_task(task, user()).await)
        })
        .get("/v1/tasks/{id}", devices_too("Show a task"), async |app: S, Path(id)| {
            answer(app.daemon.tasks.task(id).await)
        })
        .get(
            "/v1/tasks/{id}/log",
            devices_too("Read its log"),
            async |app: S, Path(id), Parameters(LogQuery { limit })| answer(app.daemon.tasks.task_log(id, limit).await),
        )
        .get("/v1/tasks/{id}/review", devices_too("Show its diff and its evidence"), async |app: S, Path(id)| {
            answer(app.daemon.tasks.review(id).await)
        })
        .get(
            "/v1/tasks/{id}/file",
            devices_too("Show the whole diff of one file"),
            async |app: S, Path(id), Parameters(ChangedFile { path })| {
                answer(app.daemon.tasks.changed_file(id, &path).await)
            },
        )
        .get("/v1/tasks/{id}/briefing", devices_too("Sum it up in three layers"), async |app: S, Path(id)| {
            answer(app.daemon.tasks.review(id).await.map(|review| app.calls.brain.narrator().brief(&review)))
        })
        .post(
            "/v1/tasks/{id}/comments",
            storing(devices_too("Comment on a line")),
            async |app: S, Path(id), Body(comment)| answer(app.daemon.tasks.add_comment(id, comment).await),
        )
        .post(
            "/v1/tasks/{id}/comments/{comment}/remove",
            devices_too("Remove a comment"),
            async |app: S, Path((id, comment))| answer(app.daemon.tasks.remove_comment(id, comment).await),
        )
        .post(
            "/v1/tasks/{id}/sections/{section}",
            storing(devices_too("Rule on a section of a piece of writing")),
            async |app: S, Path((id, section)), Body(ruling)| {
                answer(app.daemon.tasks.rule_on_section(id, section, ruling, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/approve",
            devices_too("Approve the work"),
            async |app: S, Path(id), Body(TaskApproval { commit })| {
                answer(app.daemon.tasks.approve(id, commit, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/changes",
            storing(devices_too("Ask for changes")),
            async |app: S, Path(id), Body(Instruction { text })| {
                answer(app.daemon.tasks.request_changes(id, text, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/steer",
            storing(devices_too("Give the agent an instruction or an answer")),
            async |app: S, Path(id), Body(Instruction { text })| answer(app.daemon.tasks.steer(id, text, user()).await),
        )
        .post("/v1/tasks/{id}/retry", devices_too("Queue it again"), async |app: S, Path(id)| {
            answer(app.daemon.tasks.retry(id, user()).await)
        })
        .post("/v1/tasks/{id}/void", devices_too("Void it, and keep its work"), async |app: S, Path(id)| {
            answer(app.daemon.tasks.void(id, user()).await)
        })
        .post(
            "/v1/tasks/{id}/clean",
            "Remove its worktree and its branch",
            async |app: S, Path(id), Body(Cleaning { discard })| {
                answer(app.daemon.tasks.clean(id, discard, user()).await)
            },
        )
        .get("/v1/tasks/{id}/merge", "Show what a signature would do", async |app: S, Path(id)| {
            answer(app.daemon.tasks.merge_plan(id).await)
        })
        .post("/v1/tasks/{id}/combine", "Combine it with a target that has moved", async |app: S, Path(id)| {
            answer(app.daemon.tasks.combine(id, user()).await)
        })
        .post("/v1/tasks/{id}/keep", "Keep its branch for a pull request", async |app: S, Path(id)| {
            answer(app.daemon.tasks.keep_branch(id, user()).await)
        })
        .post("/v1/tasks/{id}/merged", "Look whether it was merged by hand", async |app: S, Path(id)| {
            answer(app.daemon.tasks.confirm_merged(id).await)
        })
}
