//! From an approved task to its target branch: by a signed merge, by a kept branch, or by the user's own hand.

mod by_hand;
mod hooks;
mod pull_request;
mod signing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_git as git;
use wilco_git::{self, Advance, Git};
use wilco_model::{ExcusedCheck, Project, Task, TaskId};

pub(super) use self::{
    by_hand::{Watched, holds_work_of},
    hooks::Hooks,
};
pub use self::{
    pull_request::{KeepRequest, PullRequest},
    signing::{MergeRefusal, MergeRequest},
};
use super::{
    Tasks, locate_worktree,
    machine::Command,
    review::{require_branch_in_place, shell_word},
};
use crate::{ErrorKind, Result, audit::Actor, projects};

/// What a signature would do now.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MergePlan {
    pub target: String,
    pub tree: String,
    pub message: String,
    /// It has to be combined with the target first.
    pub target_moved: bool,
    /// Why it would be refused.
    pub obstacle: Option<String>,
    /// The user's hooks that will run, in the sandbox.
    pub hooks: Vec<String>,
    /// Git will sign the commit.
    pub signs: bool,
    pub warnings: Vec<String>,
    /// The checks that failed and did not stop it. The merge's own verify excuses the same.
    pub excused: Vec<ExcusedCheck>,
    /// Pushes the task's own branch as it is.
    pub push_command: String,
    pub pull_request: PullRequest,
}

pub(super) async fn target_tip(project: &Project, task: &Task) -> Result<String> {
    let target = task.pack.target.clone();
    git::read(&project.path, move |repository| git::tip(repository, &target)).await
}

/// The branch and the worktree still hold exactly what was verified.
pub(super) async fn require_unchanged(project: &Project, task: &Task) -> Result<()> {
    require_branch_in_place(task, project).await?;
    let worktree = locate_worktree(task, project, &task.proof()?.base).await?;
    if worktree.exists() && worktree.is_dirty().await {
        return Err(ErrorKind::Conflict
            .because(format!(
                "The task's files have changed since they were verified. Have it verified again, or undo that in {}.",
                task.worktree.display()
            ))
            .with_command(format!("wilco task verify {}", task.id)));
    }
    Ok(())
}

/// No checkout of the target has anything in the way of `commit`.
pub(super) async fn require_room(project: &Project, target: &str, onto: &str, commit: &str) -> Result<()> {
    let target = target.to_owned();
    for folder in git::read(&project.path, move |repository| git::checkouts_of(repository, &target)).await? {
        Advance { folder: &folder, from: onto, to: commit }.check().await?;
    }
    Ok(())
}

pub(super) async fn signs_commits(project: &Project) -> Result<bool> {
    let asked = ["config", "--type=bool", "--default=false", "commit.gpgsign"];
    Ok(Git::in_folder(&project.path).run(asked).await? == "true")
}

impl Tasks {
    pub async fn merge_plan(&self, id: TaskId) -> Result<MergePlan> {
        let task = self.task(id).await?;
        let (proof, project) = (task.require_approved()?, projects::named(&self.store, &task.pack.project).await?);
        let (target, hooks) = (task.pack.target.clone(), Hooks::of(&project.path).await?);
        let target_moved = target_tip(&project, &task).await.map(|tip| tip != proof.base);
        let fit = match target_moved.clone() {
            Ok(true) => require_fit_to_combine(&project, &task).await,
            Ok(false) => {
                async {
                    require_unchanged(&project, &task).await?;
                    require_room(&project, &target, &proof.base, &proof.commit).await
                }
                .await
            }
            Err(gone) => Err(gone),
        };
        let (base, commit, upstream_of) = (proof.base.clone(), proof.commit.clone(), target.clone());
        let look = move |r: &wilco_git::Repository| {
            Ok((git::changed_paths(r, &base, &commit)?, git::remote_for(r, &upstream_of)))
        };
        let (changed, remote) = git::read(&project.path, look).await?;
        let warn = |file| format!("It changes the hook code in {file}, which your own git will run after the merge.");
        let (folder, remote) = (shell_word(&project.path.to_string_lossy()), shell_word(&remote));
        Ok(MergePlan {
            target,
            tree: proof.tree.clone(),
            message: self.commit_message(&project.path, &task).await?,
            excused: proof.excused.clone(),
            pull_request: self.pull_request(&task, &project).await?,
            target_moved: target_moved == Ok(true),
            obstacle: fit.and(hooks.require_sandbox(task.pack.confinement.sandbox)).err().map(|error| error.message),
            signs: signs_commits(&project).await?,
            warnings: changed
                .iter()
                .filter(|file| hooks.are_defined_by(&project.path.join(file)))
                .map(warn)
                .chain(hooks.blind_spots())
                .collect(),
            hooks: hooks.names(),
            push_command: format!("git -C {folder} push --set-upstream {remote} {}", task.branch),
        })
    }

    /// The approval stands if the two combine cleanly and the checks pass. Otherwise the agent gets a new round.
    pub async fn combine(&self, id: TaskId, actor: Actor) -> Result<Task> {
        let task = self.task(id).await?;
        let (proof, project) = (task.require_approved()?, projects::named(&self.store, &task.pack.project).await?);
        if target_tip(&project, &task).await? == proof.base {
            return Ok(task);
        }
        if let Some(delivered) = self.deliver_if_merged(&task).await? {
            return Ok(delivered);
        }
        require_fit_to_combine(&project, &task).await?;
        self.command(task.id, Command::Combine, actor).await
    }
}

/// The worktree holds nothing that would be lost, and the target needs no submodule commit that is not here.
pub(super) async fn require_fit_to_combine(project: &Project, task: &Task) -> Result<()> {
    require_unchanged(project, task).await?;
    let (base, tip) = (task.proof()?.base.clone(), target_tip(project, task).await?);
    let lacking = move |repository: &wilco_git::Repository| {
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
