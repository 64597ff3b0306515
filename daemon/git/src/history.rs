//! What a repository's history and refs say about how people work in it.

use std::path::{Path, PathBuf};

use git2::{BranchType, Oid, Repository};
use wilco_model::Result;

use crate::Git;

/// Newest first, without merges.
pub fn recent_subjects(repository: &Repository, commit: &str, most: usize) -> Result<Vec<String>> {
    let mut walk = repository.revwalk()?;
    walk.push(Oid::from_str(commit)?)?;
    let commits = walk.flatten().filter_map(|id| repository.find_commit(id).ok()).filter(|it| it.parent_count() < 2);
    let subject = |commit: git2::Commit<'_>| Some(String::from_utf8_lossy(commit.summary_bytes()?).into_owned());
    Ok(commits.take(most).filter_map(subject).collect())
}

/// The latest commits of the checked-out branch, newest first, each as its short id, day, author and subject.
pub async fn recent_commits(top: &Path, file: Option<&str>, most: usize) -> Result<String> {
    let (count, format) = (format!("--max-count={most}"), "--format=%h %as %an: %s");
    let log = ["--literal-pathspecs", "log", "--no-show-signature", &count, format, "--"];
    Git::in_folder(top).run(log.into_iter().chain(file)).await
}

/// The names of the local branches, and of the remote ones without their remote.
pub fn branches(repository: &Repository) -> Result<Vec<String>> {
    let name = |(branch, kind): (git2::Branch<'_>, BranchType)| {
        let name = String::from_utf8_lossy(branch.name_bytes().ok()?).into_owned();
        if kind == BranchType::Local { Some(name) } else { Some(name.split_once('/')?.1.to_owned()) }
    };
    Ok(repository.branches(None)?.flatten().filter_map(name).collect())
}

/// The newest commit of `target` that `branch` holds, if that is newer than `base` and not all of the branch.
pub fn fork_point(repository: &Repository, branch: &str, target: &str, base: &str) -> Result<Option<String>> {
    let [tip, target] =
        [branch, target].map(|name| Ok::<_, wilco_model::Error>(Oid::from_str(&super::tip(repository, name)?)?));
    let (tip, base) = (tip?, Oid::from_str(base)?);
    let is_newer = |fork: &Oid| *fork != tip && repository.graph_descendant_of(*fork, base) == Ok(true);
    Ok(repository.merge_base(tip, target?).ok().filter(is_newer).map(|fork| fork.to_string()))
}

pub fn remote_url(repository: &Repository, remote: &str) -> Option<String> {
    repository.config().and_then(|config| config.get_string(&format!("remote.{remote}.url"))).ok()
}

/// Whether someone made a commit on it, as against only moving it. False where git keeps no such log.
pub fn was_committed_to(repository: &Repository, branch: &str) -> bool {
    let is_a_commit = |entry: git2::ReflogEntry<'_>| entry.message_bytes().is_some_and(|it| it.starts_with(b"commit"));
    repository.reflog(&format!("refs/heads/{branch}")).is_ok_and(|log| log.iter().any(is_a_commit))
}

/// For a linked worktree, the top of the checkout that it belongs to.
pub fn main_checkout(repository: &Repository) -> Option<PathBuf> {
    let main = Repository::open(repository.commondir()).ok().filter(|_| repository.is_worktree())?;
    main.workdir()?.canonicalize().ok()
}
