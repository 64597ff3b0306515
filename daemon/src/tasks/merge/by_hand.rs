//! Recognising a merge that the user made, or that a pull request did.

use std::collections::HashMap;

use wilco_git as git;
use wilco_git::{self, TreeChange};
use wilco_model::{Project, Proof, Step, Task, TaskId, TaskState, trailer};

use crate::{
    ErrorKind, Result, projects,
    tasks::{Tasks, machine::Event, unfinished},
};

/// For each task that could be merged, where its target stood when it was last looked at.
pub type Watched = HashMap<TaskId, Vec<String>>;

/// A commit of a task's that the user could have merged.
struct Candidate {
    base: String,
    commit: String,
    round: u32,
}

impl Candidate {
    fn latest(Task { work, round, .. }: &Task) -> Option<Self> {
        Some(Self { base: work.checkout.base.clone()?, commit: work.result.commit.clone()?, round: *round })
    }

    /// The branch as the user left it, unless they have only moved it along with the target.
    async fn by_the_user(project: &Project, task: &Task) -> Result<Option<Self>> {
        let Some(base) = task.work.checkout.base.clone().filter(|_| task.is_with_the_user()) else { return Ok(None) };
        let branch = task.branch.clone();
        let look = move |r: &git::Repository| Ok((git::tip(r, &branch).ok(), git::was_committed_to(r, &branch)));
        let (tip, was_committed_to) = git::read(&project.path, look).await?;
        let is_own = |tip: &String| *tip != base && task.commit.as_ref().map_or(was_committed_to, |last| last != tip);
        Ok(tip.filter(is_own).map(|commit| Self { base, commit, round: task.round }))
    }

    async fn is_in(&self, tip: &str, project: &Project, task: &Task) -> Result<bool> {
        let change = TreeChange::new(&project.path, &self.base, &self.commit);
        Ok(tip != self.base && change.is_merged_into(tip, trailer(&task.id, self.round)).await?)
    }
}

/// Its finished work, and what the user had approved before Wilco began to combine it.
fn candidates(task: &Task) -> Vec<Candidate> {
    let latest = Candidate::latest(task).filter(|_| task.state.is_approved() || task.awaits_a_verdict());
    let approved = task
        .work
        .merge
        .approved
        .clone()
        .filter(|_| task.state.is_approved() || task.state.after(Step::FindMerged).is_some());
    latest.into_iter().chain(approved.map(Candidate::from)).collect()
}

/// For a task that is delivered.
pub async fn holds_work_of(project: &Project, task: &Task, tip: &str) -> Result<bool> {
    for candidate in Candidate::latest(task).into_iter().chain(task.work.merge.approved.clone().map(Candidate::from)) {
        if candidate.is_in(tip, project, task).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl From<Proof> for Candidate {
    fn from(proof: Proof) -> Self {
        Self { base: proof.base, commit: proof.commit, round: proof.round }
    }
}

impl Tasks {
    /// Delivers the task if its target branch holds its work. Otherwise it changes nothing.
    pub async fn confirm_merged(&self, id: TaskId) -> Result<Task> {
        let task = self.task(id).await?;
        if task.state == TaskState::TaskDone {
            return Ok(task);
        }
        let (target, branch) = (&task.pack.target, &task.branch);
        let refusal = |message: String| ErrorKind::Conflict.because(message);
        let otherwise = match task.state {
            _ if task.is_with_the_user() && !task.awaits_a_verdict() => {
                refusal(format!("{target} does not hold the work. Have the task verified, to bring it to review."))
                    .with_command(format!("wilco task verify {}", task.id))
            }
            _ if candidates(&task).is_empty() => refusal(format!(
                "The task is {}, and has no finished work to merge. Wait for its review.",
                task.state.in_words()
            )),
            _ if task.awaits_a_verdict() => refusal(format!(
                "{target} does not hold the work. Approve it, then run `git merge {branch}` on {target}."
            )),
            _ => refusal(format!(
                "{target} does not hold the approved work yet. Run `git merge {branch}` on {target} first."
            )),
        };
        self.deliver_if_merged(&task).await?.ok_or(otherwise)
    }

    pub(super) async fn deliver_if_merged(&self, task: &Task) -> Result<Option<Task>> {
        let (project, target) = (projects::named(&self.store, &task.pack.project).await?, task.pack.target.clone());
        let tips = git::read(&project.path, move |repository| git::tips(repository, &target)).await?;
        if let Some(own) = Candidate::by_the_user(&project, task).await? {
            for tip in &tips {
                if own.is_in(tip, &project, task).await? {
                    return self.tell(&task.id, Event::FoundOwnMerged { commit: own.commit }).await.map(Some);
                }
            }
        }
        for candidate in candidates(task) {
            for tip in &tips {
                if candidate.is_in(tip, &project, task).await? {
                    return self.tell(&task.id, Event::FoundMerged { commit: Some(candidate.commit) }).await.map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Delivers each task whose target has taken it in since the last look.
    pub(crate) async fn notice_merges(&self, watched: &mut Watched) -> Result<()> {
        let (mut before, mut open) = (std::mem::take(watched), self.store.read(unfinished).await?);
        open.retain(|task| task.is_with_the_user() || !candidates(task).is_empty());
        let mut moved = Vec::new();
        for task in open {
            let (project, target) = (projects::named(&self.store, &task.pack.project).await?, task.pack.target.clone());
            let commit = task.commit.clone().unwrap_or_default();
            let look =
                move |r: &git::Repository| Ok((git::tips(r, &target)?, git::contains(r, &target, &commit) == Ok(true)));
            // A missing repository is reported when the user next asks something of the task.
            let Ok((tips, holds_its_commit)) = git::read(&project.path, look).await else { continue };
            match before.remove(&task.id).as_ref() == Some(&tips) {
                true => drop(watched.insert(task.id, tips)),
                false => moved.push((!holds_its_commit, task.awaits_a_verdict(), task.id, tips)),
            }
        }
        // Two tasks can make the same change. So the surest go first, and after one, only its own commit shows an unapproved merge.
        moved.sort();
        for (lacks_its_commit, is_unapproved, id, tips) in moved {
            let task = self.task(id).await?;
            if (lacks_its_commit && is_unapproved && task.work.merge.overtaken)
                || self.deliver_if_merged(&task).await.is_ok()
            {
                watched.insert(task.id, tips);
            }
        }
        Ok(())
    }
}
