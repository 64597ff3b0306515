//! The evidence for a task, the user's answers to it, and the check of a merge made by hand.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{FileDiff, Step, Task, TaskState, VerifyResult, amend, find, pack::LONGEST_TEXT, take_step};
use crate::{Daemon, ErrorKind, Result, audit::Actor, error::required_text, git, store::Tx};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Review {
    pub task: Task,
    pub files: Vec<FileDiff>,
    pub verify: Vec<VerifyResult>,
    /// The same checks before the agent began. They block nothing.
    pub base_verify: Vec<VerifyResult>,
    /// The agent's own account, which nothing has checked.
    pub agent_said: String,
    pub merge_command: String,
}

fn moved_on() -> crate::Error {
    ErrorKind::Conflict.because("The task has new work since you looked. Review it again.")
}

impl Daemon {
    pub async fn review(&self, id: String) -> Result<Review> {
        let task = self.task(id).await?;
        let project = self.project(&task.pack.project).await?;
        let files = match (task.work.base.clone(), task.commit.clone()) {
            (Some(base), Some(commit)) if !task.cleaned || task.state == TaskState::TaskDone => {
                git::read(&project.path, move |r| git::diff(r, &base, &commit)).await?
            }
            _ => Vec::new(),
        };
        let (folder, target) = (shell_word(&project.path.to_string_lossy()), shell_word(&task.pack.target));
        let merge_command = format!("git -C {folder} switch {target} && git -C {folder} merge {}", task.branch);
        Ok(Review {
            files,
            verify: task.work.verify.clone(),
            base_verify: task.work.base_verify.clone(),
            agent_said: task.work.agent_said.clone(),
            merge_command,
            task,
        })
    }

    /// `reviewed` is the commit that the user was shown, if the caller knows it.
    pub async fn approve(&self, id: String, reviewed: Option<String>, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        if task.state == TaskState::ReadyForReview {
            let (project, branch) = (self.project(&task.pack.project).await?, task.branch.clone());
            if task.commit != Some(git::read(&project.path, move |r| git::tip(r, &branch)).await?) {
                let message =
                    format!("{} has moved since it was verified. Ask for changes, to verify it again.", task.branch);
                return Err(ErrorKind::Conflict.because(message));
            }
        }
        let approve = move |tx: &Tx<'_>| {
            let approved = take_step(tx, &task.id, Step::Approve, None, &actor)?;
            if approved.commit == reviewed.or(task.commit) { Ok(approved) } else { Err(moved_on()) }
        };
        self.store.write(approve).await
    }

    pub async fn request_changes(&self, id: String, text: &str, actor: Actor) -> Result<Task> {
        let text = required_text("request", text, LONGEST_TEXT)?;
        let next_round = move |tx: &Tx<'_>| {
            amend(tx, &id, |task| {
                task.round += 1;
                task.work.feedback.push(text);
            })?;
            take_step(tx, &id, Step::RequestChanges, None, &actor)
        };
        self.store.write(next_round).await
    }

    /// Delivers the task if its target branch holds the approved commit. Otherwise it changes nothing.
    pub async fn confirm_merged(&self, id: String) -> Result<Task> {
        let task = self.task(id).await?;
        let commit = match (task.state, task.commit.clone()) {
            (TaskState::TaskDone, _) => return Ok(task),
            (TaskState::ReviewApprovedWaitingMerge, Some(commit)) => commit,
            (state, _) => {
                return Err(ErrorKind::Conflict
                    .because(format!("The task is {}. Approve it before merging.", state.in_words())));
            }
        };
        let (project, target) = (self.project(&task.pack.project).await?, task.pack.target.clone());
        if !git::read(&project.path, move |r| git::contains(r, &target, &commit)).await? {
            let (target, branch) = (&task.pack.target, &task.branch);
            let message =
                format!("{target} does not hold the approved work yet. Run `git merge {branch}` on {target} first.");
            return Err(ErrorKind::Conflict.because(message));
        }
        let deliver = move |tx: &Tx<'_>| match find(tx, &task.id)? {
            current if current.commit != task.commit => Err(moved_on()),
            current if current.state == TaskState::TaskDone => Ok(current),
            _ => take_step(tx, &task.id, Step::Deliver, None, &Actor::daemon()),
        };
        self.store.write(deliver).await
    }
}

fn shell_word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
