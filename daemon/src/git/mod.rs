//! Git. The library reads and diffs; the program writes, because the user's filters and settings matter there.

mod diff;
mod worktree;

use std::path::{Path, PathBuf};

use git2::{BranchType, Oid, Repository, StatusOptions};

pub use self::{
    diff::{FileChange, FileDiff, diff},
    worktree::Worktree,
};
use crate::{ErrorKind, Result};

/// Runs library calls, which block, away from the async threads.
pub async fn read<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Repository) -> Result<T> + Send + 'static,
) -> Result<T> {
    let path = PathBuf::from(path);
    let crashed = |_| Err(ErrorKind::Failed.because("Reading the repository crashed. Please report it."));
    tokio::task::spawn_blocking(move || work(&Repository::open(path)?)).await.unwrap_or_else(crashed)
}

pub fn current_branch(repository: &Repository) -> Result<String> {
    let head =
        repository.head().map_err(|_| ErrorKind::Invalid.because("The repository has no commits. Make one first."))?;
    let name = std::str::from_utf8(head.shorthand_bytes()).ok().filter(|_| head.is_branch());
    let detached =
        || ErrorKind::Conflict.because("The repository is not on a branch. Switch to the one that changes are for.");
    name.map(str::to_owned).ok_or_else(detached)
}

pub fn tip(repository: &Repository, branch: &str) -> Result<String> {
    let gone =
        |_| ErrorKind::Conflict.because(format!("The branch {branch} no longer exists. Restore it, or void the task."));
    Ok(repository.find_branch(branch, BranchType::Local).map_err(gone)?.get().peel_to_commit()?.id().to_string())
}

pub fn contains(repository: &Repository, branch: &str, commit: &str) -> Result<bool> {
    let (tip, commit) = (Oid::from_str(&tip(repository, branch)?)?, Oid::from_str(commit)?);
    Ok(tip == commit || repository.graph_descendant_of(tip, commit)?)
}

pub fn has_uncommitted_work(repository: &Repository) -> Result<bool> {
    Ok(!repository.statuses(Some(StatusOptions::new().include_untracked(true)))?.is_empty())
}

/// None if the commit has no such file.
pub fn file_at(repository: &Repository, commit: &str, path: &Path) -> Result<Option<Vec<u8>>> {
    let entry = repository.find_commit(Oid::from_str(commit)?)?.tree()?.get_path(path).ok();
    Ok(entry.and_then(|entry| repository.find_blob(entry.id()).ok()).map(|blob| blob.content().to_vec()))
}
