//! What the user can do to a task while it is not theirs to review: steer it, void it, retry it, waive a check, clean it
//! away.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::confine::remove_tree;
use wilco_git as git;
use wilco_git::{self, Git};
use wilco_model::{Operation, Order, Project, Reason, SignedAgent, Task, TaskId, TaskState};

use super::{Tasks, events::obey, locate_worktree, machine::Command, runner, table};
use crate::{Error, ErrorKind, Result, audit::Actor, blocking, projects, settings::AgentSettings, store::Tx};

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
        let how = match self.agent_of(&task) {
            Ok(agent) if is_listening && agent.preset().protocol.steers_live() => Steering::Live,
            _ if is_listening => Steering::CancelAndResume,
            _ => Steering::NextRun,
        };
        Ok(Steered { how, task })
    }

    pub async fn void(&self, id: TaskId, actor: Actor) -> Result<Task> {
        self.command(id, Command::Void, actor).await
    }

    /// With `agent`, that one has the task from now on.
    pub async fn retry(&self, id: TaskId, agent: Option<String>, actor: Actor) -> Result<Task> {
        let settings = self.settings.get();
        let agent = agent.map(|name| settings.require_agent(&name).map(SignedAgent::from)).transpose()?;
        self.order(id, agent.map_or(Order::Retry, |agent| Order::HandOver { agent }), actor).await
    }

    /// No order does this, so that no model can propose it.
    pub async fn waive(&self, id: TaskId, check: String, actor: Actor) -> Result<Task> {
        let waive = move |tx: &Tx<'_>| {
            obey(
                tx,
                &id,
                Command::Waive { check: check.trim().to_owned(), log_lines: table::log_length(tx, &id)? },
                &actor,
            )
        };
        self.store.write(waive).await
    }

    /// The settings of the agent that has the task, as they are now.
    pub(super) fn agent_of(&self, task: &Task) -> Result<AgentSettings, Reason> {
        let [name, signed] = [&task.agent, &task.pack.agent].map(|agent| agent.as_ref()?.name.clone());
        let gone = || name.clone().map_or(Reason::NoAgent, |name| Reason::AgentGone { name });
        let agent = self.settings.get().agent_named(name.as_deref()).cloned().ok_or_else(gone)?;
        let model = task.pack.agent_model.clone().filter(|_| name == signed && agent.preset().takes_a_model());
        Ok(agent.with_model(model))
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
        let _turn = self.turns.wait_for(&project.path).await;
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
        runner::remove_scratch(&self.home, &task.id).await;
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
        Git::in_folder(&project.path).run(["update-ref", "-d", &git::aside_ref(&task.branch)]).await?;
        Git::in_folder(&project.path).run(["branch", "-D", &task.branch]).await?;
    }
    Ok(tip)
}
