//! When the target has moved: combines the task with it in the task's worktree, and verifies the result.

use super::{require_unchanged, target_tip};
use crate::{
    Daemon, ErrorKind, Result,
    audit::Actor,
    git::{self, Change, Combination},
    projects::Project,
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
        require_fit(&project, &task).await?;
        self.store
            .write(move |tx| {
                crate::tasks::find(tx, &task.id)?.require_approved()?;
                queue(tx, &task.id, &actor)
            })
            .await
    }
}

/// The worktree holds nothing that would be lost, and the target needs no submodule commit that is not here.
pub(super) async fn require_fit(project: &Project, task: &Task) -> Result<()> {
    require_unchanged(project, task).await?;
    let (base, tip) = (task.proof()?.base.clone(), target_tip(project, task).await?);
    let lacking = move |repository: &git2::Repository| {
        let filled: Vec<_> =
            git::submodules(repository, &base)?.into_iter().filter(|old| old.git_dir.is_some()).collect();
        Ok(git::submodules(repository, &tip)?
            .into_iter()
            .find(|new| new.git_dir.is_none() && filled.iter().any(|old| old.path == new.path)))
    };
    git::read(&project.path, lacking).await?.map_or(Ok(()), |submodule| {
        let (target, path) = (&task.pack.target, submodule.path);
        Err(ErrorKind::Conflict
            .because(format!("{target} needs a newer {path}. Run `git submodule update --recursive` first.")))
    })
}

pub(super) fn queue(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<Task> {
    take_step(tx, id, Step::Combine, None, actor)?;
    amend(tx, id, |task| (task.work.combining, task.work.only_verify) = (true, true))
}

pub async fn run(daemon: &Daemon, task: &Task) -> Result<(), Setback> {
    let (mut round, target) = (Round::prepare(daemon, task).await?, &task.pack.target);
    // After a restart, a combination that is already in the worktree is seen through first.
    if let (None, Some(commit)) = (&task.work.combination, task.commit.clone()) {
        let project = daemon.project(&task.pack.project).await?;
        let onto = target_tip(&project, task).await?;
        let change = Change::new(&project.path, &round.base, &commit)?;
        let tip = onto.parse().map_err(crate::Error::from)?;
        let Combination { tree, conflicts: found, messages } = change.onto(tip, target).await?;
        let why = (!found.is_empty()).then(|| prompt::after_conflict(target, &found, &messages));
        (round.worktree, round.base) = (task.locate_worktree(&project, &onto).await?, onto.clone());
        round.worktree.switch_to(&tree).await?;
        let combined = move |work: &mut Work| {
            (work.base, work.combination, work.conflicts) = (Some(onto), Some(tree), found);
            (work.commit, work.proof, work.combined, work.setback) = (None, None, true, why);
        };
        record(daemon, task, combined).await?;
    }
    if let Work { conflicts, setback: Some(why), .. } = daemon.task(task.id.clone()).await?.work
        && !conflicts.is_empty()
    {
        let notice = format!(
            "A conflict with {target} went to the agent, so check how it ended. It was in {}.",
            conflicts.join(", ")
        );
        return Err(Setback::SentBack { why, notice });
    }
    match round.commit_and_verify().await? {
        None => Ok(()),
        Some(failed) => Err(Setback::SentBack {
            why: format!("Your work was combined with the newer {target}.{}", prompt::after_failed_verify(&failed)),
            notice: format!("The agent mended a check that failed after combining with {target}."),
        }),
    }
}
