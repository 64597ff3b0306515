//! What the user can do to a task while it is not theirs to review: steer it, void it, retry it, clean it away.

use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;
use wilco_agents::confine::remove_tree;

use super::{LogKind, Step, Task, TaskState, amend, find, log, pack::LONGEST_TEXT, take_step};
use crate::{
    Daemon, Error, ErrorKind, Result,
    audit::{self, Actor},
    blocking, cards,
    error::required_text,
    git::{self, Git},
    projects::Project,
    store::Tx,
};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Steered {
    pub how: Steering,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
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

/// Also how a question is answered. A task that had stopped is queued again. Returns whether an agent is listening.
pub(super) fn steer(tx: &Tx<'_>, id: &str, text: &str, actor: &Actor) -> Result<bool> {
    let text = tx.redactor.masked(required_text("instruction", text, LONGEST_TEXT)?);
    log::append(tx, &find(tx, id)?.id, LogKind::Steered, &text)?;
    audit::append(tx, audit::TASKS, actor, "task_steered", json!({"task": id, "digest": audit::digest(&text)}))?;
    let task = amend(tx, id, |task| {
        let answers = task.question.iter().map(|question| format!("You asked: {question} The answer: "));
        task.work.instructions.push(answers.chain([text]).collect());
        task.work.declined.clear();
    })?;
    if task.has_agent() {
        cards::withdraw(tx, |subject| subject.is_approval_for(id))?;
        super::approvals::unpark_if_answered(tx, id, actor)?;
    } else if task.state != TaskState::Queued {
        take_step(tx, id, Step::Retry, None, actor)?;
    }
    Ok(task.has_agent() && task.work.prepared && !task.work.only_verify)
}

/// The worktree and the branch are kept.
pub(super) fn void(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<Task> {
    let work = find(tx, id)?.work;
    if work.signed.is_some_and(|signed| signed.commit.is_some()) {
        return Err(ErrorKind::Conflict.because("The merge is already landing. Revert it afterwards if you must."));
    }
    // Its agent may still be there, and has to be stopped like any other.
    if work.parked {
        take_step(tx, id, Step::Unpark, None, actor)?;
    }
    take_step(tx, id, Step::Void, None, actor)
}

/// Between steps, it goes on to the next. Steering goes back to the last.
pub(super) fn retry(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<Task> {
    amend(tx, id, |task| task.work.step += usize::from(task.state == TaskState::PausedStepBoundary))?;
    take_step(tx, id, Step::Retry, None, actor)
}

impl Task {
    /// With its worktree. Returns the commit that it was on.
    async fn remove_branch(&self, project: &Project, discard: bool) -> Result<Option<String>> {
        let branch = self.branch.clone();
        let tip = git::read(&project.path, move |r| Ok(git::tip(r, &branch).ok())).await?;
        if let Some(base) = &self.work.base {
            let worktree = self.locate_worktree(project, base).await?;
            // A delivered commit may have been squashed, so the target need not hold it by name.
            let delivered = self.commit.as_ref().filter(|_| self.state == TaskState::TaskDone);
            let (target, committed) =
                (self.pack.target.clone(), tip.clone().filter(|tip| tip != base && Some(tip) != delivered));
            let merged =
                move |r: &git2::Repository| Ok(committed.is_none_or(|tip| git::contains(r, &target, &tip) == Ok(true)));
            let dirty =
                self.worktree.exists() && (self.work.prepared || self.commit.is_some()) && worktree.is_dirty().await;
            if !discard && (dirty || !git::read(&project.path, merged).await?) {
                let message = format!(
                    "The task holds work that {} does not. Merge it, or agree to discard it.",
                    self.pack.target
                );
                return Err(ErrorKind::Unconfirmed.because(message));
            }
            worktree.remove().await?;
        }
        if tip.is_some() {
            Git::in_folder(&project.path).run(["branch", "-D", &self.branch]).await?;
        }
        Ok(tip)
    }
}

impl Daemon {
    pub async fn steer(&self, id: String, text: String, actor: Actor) -> Result<Steered> {
        let live = self.settings().agent.as_ref().is_some_and(|agent| agent.preset().protocol.steers_live());
        let write = move |tx: &Tx<'_>| {
            let how = match (steer(tx, &id, &text, &actor)?, live) {
                (true, true) => Steering::Live,
                (true, false) => Steering::CancelAndResume,
                (false, _) => Steering::NextRun,
            };
            Ok(Steered { how, task: find(tx, &id)? })
        };
        self.store.write(write).await
    }

    pub async fn void(&self, id: String, actor: Actor) -> Result<Task> {
        self.store.write(move |tx| void(tx, &id, &actor)).await
    }

    pub async fn retry(&self, id: String, actor: Actor) -> Result<Task> {
        self.store.write(move |tx| retry(tx, &id, &actor)).await
    }

    /// Removes a closed task's worktree and branch. Work that its target does not hold goes only with `discard`.
    pub async fn clean(&self, id: String, discard: bool, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        if !task.state.is_closed() {
            let state = task.state.in_words();
            return Err(
                ErrorKind::Conflict.because(format!("The task is {state}. Deliver or void it before cleaning it."))
            );
        }
        let project = self.project(&task.pack.project).await?;
        let tip = match project.missing {
            false => task.remove_branch(&project, discard).await?,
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
        let cleaned = move |tx: &Tx<'_>| {
            cards::withdraw(tx, |subject| subject.task() == Some(&task.id))?;
            audit::append(
                tx,
                audit::TASKS,
                &actor,
                "task_cleaned",
                json!({"task": task.id, "tip": tip, "discard": discard}),
            )?;
            amend(tx, &task.id, |task| task.work.cleaned = true)
        };
        self.store.write(cleaned).await
    }
}
