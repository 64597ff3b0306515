//! When the target has moved: combines the task with it in the task's worktree, and verifies the result.

use super::{require_unchanged, target_tip};
use crate::{
    Daemon, Result,
    audit::Actor,
    git::{self, Change, Combination},
    store::Tx,
    tasks::{
        Step, Task, Work, amend, prompt,
        runner::{Round, Setback, record},
        take_step,
    },
};

impl Daemon {
    /// The approval stands if the two combine cleanly and the checks pass. Otherwise the agent gets a new round.
    pub async fn combine(&self, id: String, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        let (proof, project) = (task.require_approved()?, self.project(&task.pack.project).await?);
        if target_tip(&project, &task).await? == proof.base {
            return Ok(task);
        }
        if let Some(delivered) = self.deliver_if_merged(&task).await? {
            return Ok(delivered);
        }
        require_unchanged(&project, &task).await?;
        self.store
            .write(move |tx| {
                crate::tasks::find(tx, &task.id)?.require_approved()?;
                queue(tx, &task.id, &actor)
            })
            .await
    }
}

pub(super) fn queue(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<Task> {
    take_step(tx, id, Step::Combine, None, actor)?;
    amend(tx, id, |task| (task.work.combining, task.work.only_verify) = (true, true))
}

pub async fn run(daemon: &Daemon, task: &Task) -> Result<(), Setback> {
    let (mut round, target) = (Round::prepare(daemon, task).await?, &task.pack.target);
    let mut conflicts = task.work.conflicts.clone();
    // After a restart, a combination that is already in the worktree is seen through first.
    if let (None, Some(commit)) = (&task.work.combination, task.commit.clone()) {
        let project = daemon.project(&task.pack.project).await?;
        let onto = target_tip(&project, task).await?;
        let (base, tip, label) = (round.base.clone(), onto.clone(), target.clone());
        let combine = move |repository: &git2::Repository| Change::new(repository, &base, &commit)?.onto(&tip, &label);
        let Combination { tree, conflicts: found } = git::read(&project.path, combine).await?;
        (round.worktree, round.base, conflicts) =
            (task.locate_worktree(&project, &onto).await?, onto.clone(), found.clone());
        round.worktree.switch_to(&tree).await?;
        let combined = move |work: &mut Work| {
            (work.base, work.combination, work.conflicts) = (Some(onto), Some(tree), found);
            (work.commit, work.proof, work.combined) = (None, None, true);
        };
        record(daemon, task, combined).await?;
    }
    if !conflicts.is_empty() {
        let notice = format!("The agent resolved a conflict with {target}. It was in {}.", conflicts.join(", "));
        return Err(Setback::SentBack { why: prompt::after_conflict(target, &conflicts), notice });
    }
    match round.commit_and_verify().await? {
        None => Ok(()),
        Some(failed) => Err(Setback::SentBack {
            why: format!("Your work was combined with the newer {target}.{}", prompt::after_failed_verify(&failed)),
            notice: format!("The agent mended a check that failed after combining with {target}."),
        }),
    }
}
