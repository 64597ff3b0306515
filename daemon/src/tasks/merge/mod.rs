//! From an approved task to its target branch: by a signed merge, by a kept branch, or by the user's own hand.

mod by_hand;
pub(super) mod combining;
mod hooks;
pub(super) mod landing;
mod signing;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(super) use self::by_hand::Watched;
use self::hooks::Hooks;
pub use self::signing::{MergeRefusal, MergeRequest, MergeTerms};
use super::{Proof, Step, Task, TaskState, amend, take_step};
use crate::{
    Daemon, ErrorKind, Result,
    audit::Actor,
    git::{self, Advance, Git},
    projects::Project,
    store::Tx,
};

/// What a signature would do now.
#[derive(Debug, Serialize, Deserialize, TS)]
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
    pub push_command: String,
}

impl Task {
    fn proof(&self) -> Result<&Proof> {
        let missing =
            || ErrorKind::Conflict.because("The task has no settle proof. Ask for changes, to verify it again.");
        self.work.proof.as_ref().ok_or_else(missing)
    }

    fn require_approved(&self) -> Result<&Proof> {
        let next_step = match self.state {
            state if state.is_approved() => return self.proof(),
            TaskState::Merging | TaskState::TaskDone => "There is nothing more to do.",
            _ => "Approve it before merging.",
        };
        Err(ErrorKind::Conflict.because(format!("The task is {}. {next_step}", self.state.in_words())))
    }

    pub(super) fn merge_command(&self, project: &Project) -> String {
        let (folder, target) = (shell_word(&project.path.to_string_lossy()), shell_word(&self.pack.target));
        format!("git -C {folder} switch {target} && git -C {folder} merge {}", self.branch)
    }
}

async fn target_tip(project: &Project, task: &Task) -> Result<String> {
    let target = task.pack.target.clone();
    git::read(&project.path, move |repository| git::tip(repository, &target)).await
}

/// The branch and the worktree still hold exactly what was verified.
async fn require_unchanged(project: &Project, task: &Task) -> Result<()> {
    task.require_branch_in_place(project).await?;
    let worktree = task.locate_worktree(project, &task.proof()?.base).await?;
    if worktree.exists() && worktree.is_dirty().await {
        return Err(ErrorKind::Conflict.because(format!(
            "The task's files have changed since they were verified. Undo that in {}, or ask for changes.",
            task.worktree.display()
        )));
    }
    Ok(())
}

/// No checkout of the target has anything in the way of `commit`.
async fn require_room(project: &Project, target: &str, onto: &str, commit: &str) -> Result<()> {
    let target = target.to_owned();
    for folder in git::read(&project.path, move |repository| git::checkouts_of(repository, &target)).await? {
        Advance { folder: &folder, from: onto, to: commit }.check().await?;
    }
    Ok(())
}

async fn signs_commits(project: &Project) -> Result<bool> {
    let asked = ["config", "--type=bool", "--default=false", "commit.gpgsign"];
    Ok(Git::in_folder(&project.path).run(asked).await? == "true")
}

fn shell_word(text: &str) -> String {
    // Only a NUL cannot be quoted, and no path or branch holds one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

impl Daemon {
    pub async fn merge_plan(&self, id: String) -> Result<MergePlan> {
        let task = self.task(id).await?;
        let (proof, project) = (task.require_approved()?, self.project(&task.pack.project).await?);
        let (target, hooks) = (task.pack.target.clone(), Hooks::of(&project.path).await?);
        let target_moved = target_tip(&project, &task).await.map(|tip| tip != proof.base);
        let fit = match target_moved.clone() {
            Ok(true) => combining::require_fit(&project, &task).await,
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
        let look =
            move |r: &git2::Repository| Ok((git::changed_paths(r, &base, &commit)?, git::remote_for(r, &upstream_of)));
        let (changed, remote) = git::read(&project.path, look).await?;
        let warn = |file| format!("It changes the hook code in {file}, which your own git will run after the merge.");
        let (folder, remote) = (shell_word(&project.path.to_string_lossy()), shell_word(&remote));
        Ok(MergePlan {
            target,
            tree: proof.tree.clone(),
            message: task.commit_message(&self.settings().redactor),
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

    /// For a pull request. The task then waits for as long as that takes.
    pub async fn keep_branch(&self, id: String, actor: Actor) -> Result<Task> {
        let keep = move |tx: &Tx<'_>| {
            super::find(tx, &id)?.require_approved()?;
            take_step(tx, &id, Step::Keep, None, &actor)?;
            amend(tx, &id, |task| task.work.kept = true)
        };
        self.store.write(keep).await
    }
}
