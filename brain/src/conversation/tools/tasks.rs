//! The tools for tasks and calls. Each that would change something only raises a card.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use wilco_daemon::BrainAccess;
use wilco_model::{Order, Result, Task, TaskState};

use super::{MOST_LISTED, Setting, Tool, ToolOutcome, first_of, refusal};

/// List the unfinished tasks with their ids and states, and any question from their agent.
#[derive(Deserialize, JsonSchema)]
pub struct TaskStatus {}

/// Propose passing on the user's answer to the question that a task's agent asked.
#[derive(Deserialize, JsonSchema)]
pub struct AnswerAgent {
    /// Its id, if there are several.
    task: Option<String>,
    text: String,
}

/// Propose a further instruction for a task's agent.
#[derive(Deserialize, JsonSchema)]
pub struct SteerTask {
    /// Its id, if there are several.
    task: Option<String>,
    text: String,
}

/// Propose sending a task that is in review back with changes.
#[derive(Deserialize, JsonSchema)]
pub struct RequestChanges {
    /// Its id, if there are several.
    task: Option<String>,
    text: String,
}

/// Propose cancelling a task. Its work is kept.
#[derive(Deserialize, JsonSchema)]
pub struct CancelTask {
    /// Its id, if there are several.
    task: Option<String>,
}

/// Propose that Wilco makes no calls for a while.
#[derive(Deserialize, JsonSchema)]
pub struct HoldCalls {
    minutes: f64,
}

/// With no id, it is for the only task that `fits`.
async fn propose(
    access: &BrainAccess,
    id: Option<String>,
    fits: fn(&Task) -> bool,
    order: Order,
) -> Result<ToolOutcome> {
    let (mut tasks, id) = (access.unfinished_tasks().await?, id.filter(|id| !id.is_empty()));
    tasks.retain(|task| fits(task) && id.as_ref().is_none_or(|id| **id == *task.id));
    Ok(match &tasks[..] {
        [only] => ToolOutcome::Proposed(access.propose_order(only.id.clone(), order).await?.into()),
        [] => refusal("No task fits that. Call task_status."),
        _ => refusal("Several tasks fit. Call task_status, and ask the user which if it is not clear."),
    })
}

impl Tool for TaskStatus {
    const NAME: &'static str = "task_status";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let tasks = access.unfinished_tasks().await?.into_iter().map(|task| {
            let cost = task.spent.cost.map_or("no exact figure".into(), |cost| format!("{cost:.2} {}", task.pack.limits.currency));
            json!({
                "id": task.id, "project": task.pack.project_name, "goal": task.pack.goal, "state": task.state.in_words(),
                "reason": task.reason, "agents_question": task.question, "minutes_run": (task.spent.active_seconds / 60.0) as u64,
                "cost": cost,
            })
        });
        Ok(ToolOutcome::Data(first_of(tasks, MOST_LISTED).into()))
    }
}

impl Tool for AnswerAgent {
    const NAME: &'static str = "answer_agent";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        propose(access, self.task, |task| task.question.is_some(), Order::Steer { text: self.text }).await
    }
}

impl Tool for SteerTask {
    const NAME: &'static str = "steer_task";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        propose(access, self.task, |task| !is_in_review(task), Order::Steer { text: self.text }).await
    }
}

impl Tool for RequestChanges {
    const NAME: &'static str = "request_changes";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        propose(access, self.task, |task| !task.state.is_under_way(), Order::Changes { text: self.text }).await
    }
}

impl Tool for CancelTask {
    const NAME: &'static str = "cancel_task";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        propose(access, self.task, |_| true, Order::Void).await
    }
}

impl Tool for HoldCalls {
    const NAME: &'static str = "hold_calls";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        Ok(ToolOutcome::Proposed(access.propose_hold(self.minutes.ceil()).await?.into()))
    }
}

fn is_in_review(task: &Task) -> bool {
    task.state == TaskState::ReadyForReview || task.state.is_approved()
}
