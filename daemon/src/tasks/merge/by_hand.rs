//! Recognising a merge that the user made, or that a pull request did.

use std::collections::HashMap;

use git2::{BranchType, Oid, Repository};

use crate::{
    Daemon, ErrorKind, Result,
    audit::Actor,
    git::{self, Change},
    store::Tx,
    tasks::{Step, Task, TaskState, find, review::moved_on, take_step, unfinished},
};

/// For each approved task, where its target stood when it was last looked at.
pub type Watched = HashMap<String, Vec<Oid>>;

/// The target, and the remote branch that it follows, as last fetched.
fn tips(repository: &Repository, target: &str) -> Result<Vec<Oid>> {
    let upstream = repository.find_branch(target, BranchType::Local).and_then(|branch| branch.upstream());
    let upstream = upstream.ok().filter(|branch| branch.get().is_remote()).and_then(|branch| branch.get().target());
    Ok([Oid::from_str(&git::tip(repository, target)?)?].into_iter().chain(upstream).collect())
}

impl Daemon {
    /// Delivers the task if its target branch holds the approved work. Otherwise it changes nothing.
    pub async fn confirm_merged(&self, id: String) -> Result<Task> {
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
        let (proof, project) = (task.require_approved()?.clone(), self.project(&task.pack.project).await?);
        let (target, change) = (task.pack.target.clone(), Change::new(&project.path, &proof.base, &proof.commit)?);
        let mut is_merged = false;
        for tip in git::read(&project.path, move |repository| tips(repository, &target)).await? {
            is_merged =
                is_merged || (tip.to_string() != proof.base && change.is_merged_into(tip, task.trailer()).await?);
        }
        if !is_merged {
            return Ok(None);
        }
        let (id, commit) = (task.id.clone(), task.commit.clone());
        let deliver = move |tx: &Tx<'_>| match find(tx, &id)? {
            current if current.state == TaskState::TaskDone => Ok(current),
            current if current.commit != commit || !current.state.is_approved() => Err(moved_on()),
            _ => take_step(tx, &id, Step::Deliver, None, &Actor::daemon()),
        };
        self.store.write(deliver).await.map(Some)
    }

    /// Delivers each approved task whose target has taken it in since the last look.
    pub(crate) async fn notice_merges(&self, watched: &mut Watched) -> Result<()> {
        let mut before = std::mem::take(watched);
        for task in self.store.read(unfinished).await?.into_iter().filter(|task| task.state.is_approved()) {
            let (project, target) = (self.project(&task.pack.project).await?, task.pack.target.clone());
            // A missing repository is reported when the user next asks something of the task.
            let Ok(now) = git::read(&project.path, move |repository| tips(repository, &target)).await else { continue };
            if before.remove(&task.id).as_ref() == Some(&now) || self.deliver_if_merged(&task).await.is_ok() {
                watched.insert(task.id, now);
            }
        }
        Ok(())
    }
}
