//! The routes for tasks.

use axum::extract::Path;
use wilco_daemon::tasks::Review;

use super::{S, answer, language, user};
use crate::{
    server::{
        ids::Whole,
        problem::{Body, Parameters},
        routes::{Routes, devices_too, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/tasks", devices_too("List the tasks, newest first"), async |app: S, headers| {
            let (tasks, language) = (app.daemon.tasks.tasks_with_overlaps().await, language(&app, &headers));
            answer(tasks.map(|all| Vec::from_iter(all.into_iter().map(|task| task.worded_in(language)))))
        })
        .post("/v1/tasks", storing("Build a pack and sign it at once"), async |app: S, Body(task)| {
            answer(app.daemon.tasks.start_task(task, user()).await)
        })
        .get("/v1/tasks/{id}", devices_too("Show a task"), async |app: S, Whole(id), headers| {
            answer(app.daemon.tasks.task_with_overlaps(id).await.map(|task| task.worded_in(language(&app, &headers))))
        })
        .get(
            "/v1/tasks/{id}/log",
            devices_too("Read its log"),
            async |app: S, Whole(id), Parameters(LogQuery { limit, after })| {
                answer(app.daemon.tasks.task_log(id, limit, after.unwrap_or(0)).await)
            },
        )
        .get(
            "/v1/tasks/{id}/progress",
            devices_too("Show the agent's plan and the diff so far"),
            async |app: S, Whole(id)| answer(app.daemon.tasks.progress(id).await),
        )
        .get(
            "/v1/tasks/{id}/review",
            devices_too("Show its diff and its evidence"),
            async |app: S, Whole(id), Parameters(query), headers| {
                let (review, language) = (app.daemon.tasks.review_with(id, query).await, language(&app, &headers));
                answer(review.map(|review| Review { task: review.task.worded_in(language), ..review }))
            },
        )
        .get(
            "/v1/tasks/{id}/file",
            devices_too("Show the whole diff of one file"),
            async |app: S, Whole(id), Parameters(query)| answer(app.daemon.tasks.changed_file(id, query).await),
        )
        .get("/v1/tasks/{id}/briefing", devices_too("Sum it up in three layers"), async |app: S, Whole(id), headers| {
            let narrator = app.calls.brain.narrator_in(language(&app, &headers));
            answer(app.daemon.tasks.review(id).await.map(|review| narrator.brief(&review)))
        })
        .post(
            "/v1/tasks/{id}/comments",
            storing(devices_too("Comment on a line")),
            async |app: S, Whole(id), Body(comment)| answer(app.daemon.tasks.add_comment(id, comment).await),
        )
        .post(
            "/v1/tasks/{id}/comments/{comment}",
            storing(devices_too("Reword a comment that is not sent yet")),
            async |app: S, Whole(id), Path((_, comment)): Path<(String, _)>, Body(Instruction { text })| {
                answer(app.daemon.tasks.reword_comment(id, comment, &text).await)
            },
        )
        .post(
            "/v1/tasks/{id}/comments/{comment}/remove",
            devices_too("Remove a comment"),
            async |app: S, Whole(id), Path((_, comment)): Path<(String, _)>| {
                answer(app.daemon.tasks.remove_comment(id, comment).await)
            },
        )
        .post(
            "/v1/tasks/{id}/sections/{section}",
            storing(devices_too("Rule on a section of a piece of writing")),
            async |app: S, Whole(id), Path((_, section)): Path<(String, _)>, Body(ruling)| {
                answer(app.daemon.tasks.rule_on_section(id, section, ruling, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/approve",
            devices_too("Approve the work"),
            async |app: S, Whole(id), Body(TaskApproval { commit })| {
                answer(app.daemon.tasks.approve(id, commit, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/changes",
            storing(devices_too("Ask for changes")),
            async |app: S, Whole(id), Body(Instruction { text })| {
                answer(app.daemon.tasks.request_changes(id, text, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/steer",
            storing(devices_too("Give the agent an instruction or an answer")),
            async |app: S, Whole(id), Body(Instruction { text })| {
                answer(app.daemon.tasks.steer(id, text, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/retry",
            devices_too("Queue it again"),
            async |app: S, Whole(id), Body(Retry { agent })| answer(app.daemon.tasks.retry(id, agent, user()).await),
        )
        .post(
            "/v1/tasks/{id}/waive",
            devices_too("Let it go to review with a check that fails"),
            async |app: S, Whole(id), Body(Waive { check })| answer(app.daemon.tasks.waive(id, check, user()).await),
        )
        .get("/v1/tasks/{id}/take-over", "Show what to know before working on it by hand", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.look_before_taking_over(id).await)
        })
        .post("/v1/tasks/{id}/take-over", "Stop it, to work on it by hand", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.take_over(id, user()).await)
        })
        .post("/v1/tasks/{id}/resume", "Get its conversation ready for a terminal", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.prepare_to_resume(id).await)
        })
        .post("/v1/tasks/{id}/verify", "Verify its worktree as it is, with no agent", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.verify_by_hand(id, user()).await)
        })
        .post("/v1/tasks/{id}/void", devices_too("Void it, and keep its work"), async |app: S, Whole(id)| {
            answer(app.daemon.tasks.void(id, user()).await)
        })
        .post(
            "/v1/tasks/{id}/clean",
            "Remove its worktree and its branch",
            async |app: S, Whole(id), Body(Cleaning { discard })| {
                answer(app.daemon.tasks.clean(id, discard, user()).await)
            },
        )
        .get("/v1/tasks/{id}/merge", "Show what a signature would do", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.merge_plan(id).await)
        })
        .post("/v1/tasks/{id}/combine", "Combine it with a target that has moved", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.combine(id, user()).await)
        })
        .post(
            "/v1/tasks/{id}/keep",
            storing("Make its branch for a pull request"),
            async |app: S, Whole(id), Body(request)| answer(app.daemon.tasks.keep_branch(id, request, user()).await),
        )
        .post("/v1/tasks/{id}/merged", "Look whether it was merged by hand", async |app: S, Whole(id)| {
            answer(app.daemon.tasks.confirm_merged(id).await)
        })
}
