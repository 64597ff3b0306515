//! Recognising a merge that the user made, or that a pull request did.

use std::collections::HashMap;

use wilco_git as git;
use wilco_git::{self, TreeChange};
use wilco_model::{Task, TaskId, TaskState};

use crate::{
    ErrorKind, Result, projects,
    tasks::{Tasks, machine::Event, unfinished},
};

/// For each approved task, where its target stood when it was last looked at.
pub type Watched = HashMap<TaskId, Vec<String>>;

impl Tasks {
    /// Delivers the task if its target branch holds the approved work. Otherwise it changes nothing.
    pub async fn confirm_merged(&self, id: TaskId) -> Result<Task> {
        let task = self.task(id).await?;
        if task.state == TaskState::TaskDone {
            return Ok(task);
        }
        let (target, branch) = (&task.pack.target, &task.branch);
        let message =
            format!("{target} does not hold the approved work yet. Run `git merge {branch}` on {target} first.");
        self.deliver_if_merged(&task).await?.ok_or_else(|| ErrorKind::Conflict.because(message))
    }

    pub(super) async fn deliver_if_merged(&self, task: &Task) -> Result<Option<Task>> {
        let (proof, project) =
            (task.require_approved()?.clone(), projects::named(&self.store, &task.pack.project).await?);
        let (target, change) = (task.pack.target.clone(), TreeChange::new(&project.path, &proof.base, &proof.commit)?);
        let mut is_merged = false;
        for tip in git::read(&project.path, move |repository| git::tips(repository, &target)).await? {
            is_merged = is_merged || (tip != proof.base && change.is_merged_into(&tip, task.trailer()).await?);
        }
        if !is_merged {
            return Ok(None);
        }
        self.tell(&task.id, Event::FoundMerged { commit: task.commit.clone() }).await.map(Some)
    }

    /// Delivers each approved task whose target has taken it in since the last look.
    pub(crate) async fn notice_merges(&self, watched: &mut Watched) -> Result<()> {
        let mut before = std::mem::take(watched);
        for task in self.store.read(unfinished).await?.into_iter().filter(|task| task.state.is_approved()) {
            let (project, target) = (projects::named(&self.store, &task.pack.project).await?, task.pack.target.clone());
            // A missing repository is reported when the user next asks something of the task.
            let Ok(now) = git::read(&project.path, move |repository| git::tips(repository, &target)).await else {
                continue;
            };
            if before.remove(&task.id).as_ref() == Some(&now) || self.deliver_if_merged(&task).await.is_ok() {
                watched.insert(task.id, now);
            }
        }
        Ok(())
    }
}
