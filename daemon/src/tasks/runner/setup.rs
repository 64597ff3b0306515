//! Gives a worktree its dependencies: from a setup that was kept, or by running it.

use std::{fs, path::Path};

use wilco_gate::is_behind_a_link;
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::{LogKind, Reason, Setback, Task, digest, short_digest};

use super::{
    ignored::IgnoredFiles,
    kept_setup::{KeptSetup, is_from_a_build},
    workspace::Workspace,
};
use crate::{
    Error, Result, blocking,
    tasks::{
        frozen::{self, SetupInputs},
        machine::Report,
        verify,
    },
};

impl Workspace {
    /// With the tree that the worktree holds.
    pub(super) async fn setup_inputs(&self, task: &Task) -> Result<(SetupInputs, String)> {
        let (setup, branch, own) =
            (task.pack.setup.clone(), task.branch.clone(), self.is_scratch.then(|| self.base.clone()));
        let look = move |r: &Repository| {
            let commit = own.map_or_else(|| git::tip(r, &branch), Ok)?;
            Ok((frozen::setup_inputs(r, &setup, &commit)?, git::tree_of(r, &commit)?))
        };
        git::read(&self.repository, look).await
    }

    /// Stands for all that a command's result depends on besides the tree and the commands.
    pub(super) async fn surroundings(&self, task: &Task) -> Result<String> {
        let (files, from) = (task.pack.copy.clone(), self.repository.clone());
        let read = |file: &Path| fs::read(file).ok().map(|bytes| digest(&String::from_utf8_lossy(&bytes)));
        let copied = blocking(move || Ok(Vec::from_iter(files.iter().map(|file| read(&from.join(file)))))).await?;
        Ok(digest(&(copied, &task.pack.copy, self.cell.sandbox, &self.cell.env, self.tasks.home.root())))
    }

    async fn copy_in(&self, task: &Task) -> Result<Vec<String>> {
        let (files, from, to) = (task.pack.copy.clone(), self.repository.clone(), self.worktree.path.clone());
        let copy_all = move |repository: &Repository| {
            let fit = files.into_iter().filter(|file| git::is_ignored_file(repository, file));
            fit.map(|file| copy_into(&from.join(&file), &to, &file).map(|()| file)).collect::<Result<Vec<_>>>()
        };
        git::read(&self.repository, copy_all).await
    }

    /// The files that setup leaves are set aside and sealed. If it has run before, it mends what was changed since.
    pub async fn set_up(&mut self, task: &Task) -> Result<Report, Setback> {
        let (inputs, tree) = self.setup_inputs(task).await?;
        let is_fresh = self.is_scratch || !task.work.checkout.prepared;
        let (digest, builds) = (inputs.digest.clone(), inputs.builds);
        let is_current =
            move |files: &IgnoredFiles| Ok(!builds && !files.holds_a_build() && !files.needs_setup(&digest));
        if is_fresh || !self.on_ignored(is_current).await? {
            self.renew_setup(task, inputs, is_fresh.then_some(tree)).await?;
        }
        Ok(Report::SetUp {
            set_aside: self.worktree.set_aside.clone(),
            ignored_checks: self.ignored_checks(task).await?,
        })
    }

    /// `fresh_tree` is what the worktree holds, if nothing has run in it yet.
    async fn renew_setup(
        &mut self,
        task: &Task,
        inputs: SetupInputs,
        fresh_tree: Option<String>,
    ) -> Result<(), Setback> {
        if fresh_tree.is_none() {
            self.on_ignored(|files| files.bring_back_the_agents().and_then(|()| files.remove_tampered())).await?;
            let ignored = self.worktree.ignored().await?;
            self.on_ignored(|files| files.set_the_agents_aside(ignored)).await?;
        }
        let copied = self.copy_in(task).await?;
        // Only what was made from the user's own commit is shared.
        let is_the_base = self.is_scratch || (task.commit.is_none() && task.work.merge.combination.is_none());
        let shared_tree = fresh_tree.filter(|_| is_the_base && !task.pack.setup.is_empty());
        let mut to_keep = None;
        if let Some(tree) = shared_tree.clone() {
            let key = short_digest(&(&inputs.digest, self.surroundings(task).await?), 24);
            let kept =
                KeptSetup::at(self.tasks.home.kept(&task.pack.project).join("setups").join(key), &self.tasks.turns)
                    .await;
            let folder = self.worktree.path.clone();
            to_keep = blocking(move || Ok(kept.hand_out(&folder, &tree))).await?;
        }
        let is_reused = shared_tree.is_some() && to_keep.is_none();
        if is_reused {
            self.log_line(
                task,
                LogKind::Setup,
                "The setup of an earlier task is reused, since the lock files are the same",
            )
            .await?;
        } else {
            self.run_setup(task).await?;
        }
        let mut left = [copied.clone(), self.worktree.untracked().await?].concat();
        left.retain(|path| !self.worktree.set_aside.contains(path));
        self.worktree.set_aside.extend(left);
        if !is_reused {
            self.restore(task).await?;
        }
        let made = [self.worktree.ignored().await?, self.worktree.set_aside.clone()].concat();
        if let Some(kept) = to_keep {
            let own = Vec::from_iter(
                made.iter().filter(|entry| !copied.iter().any(|file| Path::new(file).starts_with(entry))).cloned(),
            );
            let tree = shared_tree.filter(|_| inputs.builds || own.iter().any(|entry| is_from_a_build(entry)));
            // A folder that holds both a copied file and what setup made cannot be kept without the file.
            let holds_a_copy =
                |entry: &String| entry.ends_with('/') && copied.iter().any(|file| file.starts_with(entry));
            let folder = self.worktree.path.clone();
            if !made.iter().any(holds_a_copy)
                && let Err(cause) = blocking(move || Ok(kept.keep(&folder, own, tree))).await?
            {
                tracing::warn!(%cause, "A setup could not be kept.");
            }
        }
        Ok(self.on_ignored(move |files| files.seal(made, inputs.digest)).await?)
    }

    async fn run_setup(&self, task: &Task) -> Result<(), Setback> {
        let network = self.network(task, None);
        if !task.pack.setup.is_empty() {
            self.renew_repository().await?;
        }
        for command in &task.pack.setup {
            let result = verify::run(command.clone(), &self.cell, network.clone()).await.result;
            self.log(task, LogKind::Setup, "", &result).await?;
            if !result.passed {
                return Err(Setback::Blocked(Reason::SetupFailed {
                    line: command.line(),
                    output: result.quoted_output(),
                }));
            }
        }
        Ok(())
    }
}

fn copy_into(source: &Path, worktree: &Path, file: &str) -> Result<()> {
    let target = worktree.join(file);
    let copy = || match is_behind_a_link(worktree, &target) {
        false if target.exists() => Ok(0),
        true => Err(std::io::Error::other("its place in the worktree is behind a link")),
        false => fs::create_dir_all(target.parent().unwrap_or(worktree)).and_then(|()| fs::copy(source, &target)),
    };
    copy().map(drop).map_err(|cause| Error::disk(&target, cause))
}
