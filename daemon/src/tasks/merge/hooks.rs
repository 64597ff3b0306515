//! The user's commit hooks, as their own checkout has them.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use wilco_agents::confine::Sandbox;
use wilco_git::{self, Git};

use crate::{ErrorKind, Result};

const IN_ORDER: [&str; 4] = ["pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg"];
/// Where hook managers keep what their hooks run.
const MANAGERS: [&str; 4] = [".husky", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml"];

pub struct Hooks {
    checkout: PathBuf,
    pub folder: PathBuf,
    pub present: Vec<&'static str>,
}

impl Hooks {
    pub async fn of(checkout: &Path) -> Result<Self> {
        let folder = checkout.join(Git::hooks_folder(checkout).await?);
        let runs = |name: &&str| {
            folder.join(name).metadata().is_ok_and(|f| f.is_file() && f.permissions().mode() & 0o111 != 0)
        };
        Ok(Self { checkout: checkout.to_owned(), present: IN_ORDER.into_iter().filter(runs).collect(), folder })
    }

    pub fn names(&self) -> Vec<String> {
        self.present.iter().map(|&name| name.to_owned()).collect()
    }

    /// Their folder, what links in it lead to, and their manager's files.
    pub fn sources(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let linked = linked.filter(|hook| hook.is_symlink()).filter_map(|hook| hook.canonicalize().ok());
        linked.chain([self.folder.clone()]).chain(MANAGERS.map(|name| self.checkout.join(name))).collect()
    }

    pub fn are_defined_by(&self, file: &Path) -> bool {
        self.sources().iter().any(|source| file.starts_with(source))
    }

    /// In a worktree `.git` is a file, so a hook that looks for something in it finds nothing, and may pass.
    pub fn blind_spots(&self) -> impl Iterator<Item = String> {
        let looks_there = |name: &&&str| {
            fs::read_to_string(self.folder.join(name)).is_ok_and(|script| {
                script.lines().any(|line| line.contains(".git/") && !line.trim_start().starts_with('#'))
            })
        };
        self.present.iter().filter(looks_there).map(|name| {
            format!("Your {name} hook names a path in .git/, which it will not find here. Merge by hand if that part matters.")
        })
    }

    pub fn require_sandbox(&self, sandbox: Sandbox) -> Result<()> {
        let message = "With no sandbox, your hooks could run the task's code unconfined. Merge it by hand.";
        if sandbox == Sandbox::None && !self.present.is_empty() {
            Err(ErrorKind::Conflict.because(message))
        } else {
            Ok(())
        }
    }
}
