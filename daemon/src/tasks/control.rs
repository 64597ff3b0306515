//! What the user can do to a task while it is not theirs to review: steer it, void it, retry it, clean it away.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::confine::remove_tree;
use wilco_git as git;
use wilco_git::{self, Git};
use wilco_model::{Operation, Order, Project, Task, TaskId, TaskState};

use super::{Tasks, locate_worktree, machine::Command};
use crate::{Error, ErrorKind, Result, audit::Actor, blocking, projects};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Steered {
    pub how: Steering,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    /// The agent reads it as it works.
    Live,
    /// The agent's turn is cancelled, and it goes on with the instruction.
    CancelAndResume,
    /// No agent is at work, so the next one starts with it.
    NextRun,
}

impl Steering {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Live => "The agent will read it as it works.",
            Self::CancelAndResume => "This agent cannot be steered live, so its turn is cancelled and resumed with it.",
            Self::NextRun => "No agent is at work just now. The next one starts with it.",
        }
    }
}

impl Tasks {
    pub async fn steer(&self, id: TaskId, text: String, actor: Actor) -> Result<Steered> {
        let task = self.order(id, Order::Steer { text }, actor).await?;
        let is_listening = task.work.run.as_ref().is_some_and(|run| run.operation == Operation::RunAgent);
        let how = match &self.settings.get().agent {
            Some(agent) if is_listening && agent.preset().protocol.steers_live() => Steering::Live,
            _ if is_listening => Steering::CancelAndResume,
            _ => Steering::NextRun,
        };
        Ok(Steered { how, task })
    }

    pub async fn void(&self, id: TaskId, actor: Actor) -> Result<Task> {
        self.command(id, Command::Void, actor).await
    }

    pub async fn retry(&self, id: TaskId, actor: Actor) -> Result<Task> {
        self.command(id, Command::Retry, actor).await
    }

    /// Removes a closed task's worktree and branch. Work that its target does not hold goes only with `discard`.
    pub async fn clean(&self, id: TaskId, discard: bool, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        if !task.state.is_closed() {
            let state = task.state.in_words();
            return Err(
                ErrorKind::Conflict.because(format!("The task is {state}. Deliver or void it before cleaning it."))
            );
        }
        let project = projects::named(&self.store, &task.pack.project).await?;
        let tip = match project.missing {
            false => remove_branch(&task, &project, discard).await?,
            // With no git to ask, only a delivered task is known to hold nothing of its own.
            true if discard || task.state == TaskState::TaskDone || !task.worktree.exists() => None,
            true => {
                let message = format!(
                    "{} is gone, so the task's files may be all that is left of its work.",
                    project.path.display()
                );
                return Err(
                    ErrorKind::Unconfirmed.because(message + " Agree to discard them, or move the project first.")
                );
            }
        };
        let folders = [self.home.cell(&task.id), task.worktree.clone()];
        blocking(move || folders.iter().try_for_each(|it| remove_tree(it).map_err(|cause| Error::disk(it, cause))))
            .await?;
        self.command(task.id, Command::Cleaned { tip, discard }, actor).await
    }
}

/// Removes the branch with its worktree. Returns the commit that it was on.
async fn remove_branch(task: &Task, project: &Project, discard: bool) -> Result<Option<String>> {
    let branch = task.branch.clone();
    let tip = git::read(&project.path, move |r| Ok(git::tip(r, &branch).ok())).await?;
    if let Some(base) = &task.work.checkout.base {
        let worktree = locate_worktree(task, project, base).await?;
        // A delivered commit may have been squashed, so the target need not hold it by name.
        let delivered = task.commit.as_ref().filter(|_| task.state == TaskState::TaskDone);
        let (target, committed) =
            (task.pack.target.clone(), tip.clone().filter(|tip| tip != base && Some(tip) != delivered));
        let merged = move |r: &wilco_git::Repository| {
            Ok(committed.is_none_or(|tip| git::contains(r, &target, &tip) == Ok(true)))
        };
        let dirty = task.worktree.exists()
            && (task.work.checkout.prepared || task.commit.is_some())
            && worktree.is_dirty().await;
        if !discard && (dirty || !git::read(&project.path, merged).await?) {
            let message =
                format!("The task holds work that {} does not. Merge it, or agree to discard it.", task.pack.target);
            return Err(ErrorKind::Unconfirmed.because(message));
        }
        worktree.remove().await?;
    }
    if tip.is_some() {
        Git::in_folder(&project.path).run(["branch", "-D", &task.branch]).await?;
    }
    Ok(tip)
}
