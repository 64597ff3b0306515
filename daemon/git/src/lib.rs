//! Git. The library reads and diffs; the program writes, because the user's filters and settings matter there.

mod checkout;
mod combine;
mod diff;
mod extras;
mod history;
mod hook_stage;
mod own_repository;
mod program;
mod status;
mod worktree;

use std::path::{Path, PathBuf};

pub use git2::Repository;
use git2::{BranchType, FileMode, Oid, StatusOptions};
use wilco_model::{ErrorKind, Result};

use self::diff::changed_files;
pub use self::{
    checkout::{Advance, checkouts_of},
    combine::{Combination, TreeChange, is_unresolved},
    diff::{abridge, changed_paths, diff, diff_on_disk},
    extras::{checkout_warnings, files_named, submodules},
    history::{branches, fork_point, main_checkout, recent_commits, recent_subjects, remote_url, was_committed_to},
    hook_stage::stage_for_hooks,
    own_repository::{make_own_repository, object_folders},
    program::Git,
    status::WorkStatus,
    worktree::{Worktree, aside_ref},
};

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

/// The oldest on the current branch's own line.
pub fn first_commit(repository: &Repository) -> Result<String> {
    let mut walk = repository.revwalk()?;
    walk.push_head().and_then(|()| walk.simplify_first_parent())?;
    Ok(walk.last().transpose()?.map(|commit| commit.to_string()).unwrap_or_default())
}

pub fn has_commit(repository: &Repository, commit: &str) -> bool {
    Oid::from_str(commit).and_then(|commit| repository.find_commit(commit)).is_ok()
}

pub fn tree_of(repository: &Repository, commit: &str) -> Result<String> {
    Ok(repository.find_commit(Oid::from_str(commit)?)?.tree_id().to_string())
}

/// Where a branch meant for `target` would be pushed.
pub fn remote_for(repository: &Repository, target: &str) -> String {
    let setting = |key: &str| repository.config().and_then(|config| config.get_string(key)).ok();
    let chosen = setting("remote.pushDefault").or_else(|| setting(&format!("branch.{target}.remote")));
    chosen.filter(|remote| remote != ".").unwrap_or_else(|| "origin".into())
}

pub fn has_uncommitted_work(repository: &Repository) -> Result<bool> {
    Ok(!repository.statuses(Some(StatusOptions::new().include_untracked(true)))?.is_empty())
}

/// None if the commit has no such file. A link to another of its files is followed once.
pub fn text_at(repository: &Repository, commit: &str, path: &str) -> Option<String> {
    let tree = repository.find_commit(Oid::from_str(commit).ok()?).ok()?.tree().ok()?;
    let read = |path: &Path| {
        let entry = tree.get_path(path).ok()?;
        let text = String::from_utf8_lossy(repository.find_blob(entry.id()).ok()?.content()).into_owned();
        Some((text.trim_start_matches('\u{feff}').to_owned(), entry.filemode() == i32::from(FileMode::Link)))
    };
    match read(path.as_ref())? {
        (target, true) => read(&Path::new(path).with_file_name(target.trim_start_matches("./"))).map(|(text, _)| text),
        (text, false) => Some(text),
    }
}

/// Whether it is a file of the checkout itself, not behind a link, that git ignores and does not track.
pub fn is_ignored_file(repository: &Repository, file: &str) -> bool {
    let path = repository.workdir().and_then(|top| top.canonicalize().ok()).map(|top| top.join(file));
    path.is_some_and(|path| path.is_file() && path.canonicalize().is_ok_and(|real| real == path))
        && repository.is_path_ignored(file) == Ok(true)
        && repository.index().is_ok_and(|index| index.get_path(file.as_ref(), 0).is_none())
}

pub fn head(repository: &Repository) -> Result<String> {
    Ok(repository.head()?.peel_to_commit()?.id().to_string())
}

/// The tips of the branch, and of the remote branch that it follows, as last fetched.
pub fn tips(repository: &Repository, branch: &str) -> Result<Vec<String>> {
    let upstream = repository.find_branch(branch, BranchType::Local).and_then(|branch| branch.upstream());
    let upstream = upstream.ok().filter(|branch| branch.get().is_remote()).and_then(|branch| branch.get().target());
    Ok([tip(repository, branch)?].into_iter().chain(upstream.map(|tip| tip.to_string())).collect())
}

/// The folder that all of a repository's worktrees share.
pub fn common_folder(repository: &Repository) -> Result<PathBuf> {
    Ok(repository.commondir().to_owned())
}

pub fn tracked_files(repository: &Repository) -> Option<usize> {
    repository.index().ok().map(|index| index.len())
}
