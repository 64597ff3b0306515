//! `task`.

use anyhow::{Result, bail};
use clap::Subcommand;
use serde_json::json;
use wilco_daemon::tasks::{NewTask, Review, Task, TaskState};

use super::{Context, client::Client, confirm};
use crate::wire::{Changes, Status};

#[derive(Subcommand)]
pub enum Command {
    /// Build a one-step decision pack, sign it and queue it
    New {
        /// The project's id or name
        #[arg(long)]
        project: String,
        /// The result, in a sentence
        #[arg(long, allow_hyphen_values = true)]
        goal: String,
        /// How you will know that it worked; may be repeated
        #[arg(long, required = true, allow_hyphen_values = true)]
        accept: Vec<String>,
        /// Sign without being asked
        #[arg(long)]
        yes: bool,
    },
    /// List the tasks, newest first
    List,
    /// Show a task's state
    Show { id: String },
    /// Show a task's diff and the output of its checks
    Review { id: String },
    /// Approve the work, so that it can be merged
    Approve { id: String },
    /// Ask for another round
    Changes { id: String, text: String },
    /// Stop the task for good; its worktree and branch are kept
    Void { id: String },
    /// Run a blocked or failed task again
    Retry { id: String },
    /// Check a merge that you made by hand, and deliver the task
    Merged { id: String },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        if let Some(problem) = client.get::<Status>(&["status"]).await?.settings_error {
            bail!(problem);
        }
        let step = async |id: &str, step| client.post::<Task>(&["tasks", id, step], &json!({})).await;
        let task = match self {
            Self::New { project, goal, accept, yes } => {
                confirm(
                    yes,
                    &format!("Your coding agent will work on {project}, running as you.\n  {goal}\nSign it?"),
                )?;
                client.post(&["tasks"], &NewTask { project, goal, acceptance: accept }).await?
            }
            Self::List => {
                let tasks: Vec<Task> = client.get(&["tasks"]).await?;
                let text: String = tasks.iter().map(|task| format!("{}\n", headline(task))).collect();
                return context.print(&tasks, if tasks.is_empty() { "There are no tasks." } else { &text });
            }
            Self::Review { id } => {
                let review: Review = client.get(&["tasks", &id, "review"]).await?;
                return context.print(&review, evidence(&review));
            }
            Self::Show { id } => client.get(&["tasks", &id]).await?,
            Self::Approve { id } => step(&id, "approve").await?,
            Self::Changes { id, text } => client.post(&["tasks", &id, "changes"], &Changes { text }).await?,
            Self::Void { id } => step(&id, "void").await?,
            Self::Retry { id } => step(&id, "retry").await?,
            Self::Merged { id } => step(&id, "merged").await?,
        };
        context.print(&task, summary(&task))
    }
}

fn headline(task: &Task) -> String {
    let goal = task.pack.goal.lines().next().unwrap_or_default();
    format!("{}  {}: {goal} ({})", task.id, task.pack.project_name, task.state.in_words())
}

fn summary(task: &Task) -> String {
    let Task { id, branch, pack, .. } = task;
    let next = match task.state {
        TaskState::ReadyForReview => format!("Read it with `wilco task review {id}`, then `wilco task approve {id}`."),
        TaskState::ReviewApprovedWaitingMerge => {
            format!("Run `git merge {branch}` on {}, then `wilco task merged {id}`.", pack.target)
        }
        _ => task.reason.clone().unwrap_or_default(),
    };
    format!("{}\nBranch {branch}, in {}\n{next}", headline(task), task.worktree.display())
}

fn evidence(review: &Review) -> String {
    let files = review.files.iter().map(|file| {
        let note = if file.binary {
            ", binary"
        } else if file.truncated {
            ", cut short"
        } else {
            ""
        };
        format!("\n=== {} (+{} -{}{note})\n{}", file.path, file.added, file.removed, file.patch)
    });
    let checks = review.verify.iter().map(|check| {
        format!("\n=== Check {}: {}\n{}", check.name, if check.passed { "passed" } else { "FAILED" }, check.output)
    });
    let claim = format!("\n=== The agent's own account, unchecked\n{}", review.agent_said);
    [format!("{}\n", headline(&review.task))].into_iter().chain(files).chain(checks).chain([claim]).collect()
}
