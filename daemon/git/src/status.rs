//! Where a checkout stands, so that a later look can tell what has changed since.

use std::collections::BTreeSet;

use git2::{FileMode, Oid, Repository, StatusOptions};
use serde::{Deserialize, Serialize};
use wilco_model::Result;

#[derive(Default, Serialize, Deserialize)]
pub struct WorkStatus {
    /// A tree and not a commit, so that a rebase changes only what it really changes.
    tree: String,
    /// Staged, unstaged or untracked. Links are always here, since what they lead to can change.
    dirty: BTreeSet<String>,
}

impl WorkStatus {
    pub fn of(repository: &Repository) -> Result<Self> {
        let statuses =
            repository.statuses(Some(StatusOptions::new().include_untracked(true).exclude_submodules(true)))?;
        let name =
            |entry: git2::StatusEntry<'_>| String::from_utf8_lossy(entry.path_bytes()).trim_end_matches('/').to_owned();
        let index = repository.index()?;
        let links = index.iter().filter(|entry| entry.mode == u32::from(FileMode::Link));
        let links = links.map(|entry| String::from_utf8_lossy(&entry.path).into_owned());
        let tree = repository.head()?.peel_to_tree()?.id().to_string();
        Ok(Self { tree, dirty: statuses.iter().map(name).chain(links).collect() })
    }

    /// The paths that may differ from `earlier`. None if git cannot say.
    pub fn changed_since(&self, earlier: &Self, repository: &Repository) -> Option<BTreeSet<String>> {
        let tree = |id: &str| repository.find_tree(Oid::from_str(id).ok()?).ok();
        let committed = crate::changed_files(repository, &tree(&earlier.tree)?, &tree(&self.tree)?).ok()?;
        let committed = committed.into_iter().map(|path| path.to_string_lossy().into_owned());
        Some(committed.chain(self.dirty.iter().chain(&earlier.dirty).cloned()).collect())
    }
}
