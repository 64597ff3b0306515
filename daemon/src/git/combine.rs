//! Puts one change on top of another commit, in the object store alone. No merge driver runs.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

use git2::{Commit, Index, IndexConflict, IndexEntry, MergeFileOptions, Oid, Repository, Sort, Tree};

use crate::Result;

const STAGE_BITS: u16 = 0x3000;
/// How far back a target's history is searched for a squash.
const MOST_SEARCHED: usize = 5000;
const OWN_LABEL: &str = "this task";

/// Those that [`Change::onto`] writes.
pub fn has_conflict_markers(text: &[u8]) -> bool {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.strip_prefix(">>>>>>> ") == Some(OWN_LABEL);
    String::from_utf8_lossy(text).lines().any(is_marker)
}

/// What `base` to `commit` changed.
pub struct Change<'a> {
    repository: &'a Repository,
    base: Commit<'a>,
    commit: Commit<'a>,
}

pub struct Combination {
    /// A file in conflict is in it with markers, or as the side that kept it.
    pub tree: String,
    pub conflicts: Vec<String>,
}

#[derive(PartialEq)]
enum Presence {
    Whole,
    /// No file of the change is as the change left it.
    Absent,
    Partial,
    /// The same lines were changed in another way.
    Overwritten,
}

impl<'a> Change<'a> {
    pub fn new(repository: &'a Repository, base: &str, commit: &str) -> Result<Self> {
        let find = |id| repository.find_commit(Oid::from_str(id)?);
        Ok(Self { repository, base: find(base)?, commit: find(commit)? })
    }

    /// The base is the ancestor even if the target was rewritten, so that what the user dropped does not come back.
    fn applied_to(&self, onto: &Tree<'_>) -> Result<Index> {
        Ok(self.repository.merge_trees(&self.base.tree()?, onto, &self.commit.tree()?, None)?)
    }

    pub fn onto(&self, tip: &str, target: &str) -> Result<Combination> {
        let mut index = self.applied_to(&self.repository.find_commit(Oid::from_str(tip)?)?.tree()?)?;
        let mut conflicts = Vec::new();
        let found = index.conflicts()?.collect::<Result<Vec<_>, _>>()?;
        for conflict in found {
            for side in [&conflict.ancestor, &conflict.our, &conflict.their].into_iter().flatten() {
                let _ = index.conflict_remove(Path::new(OsStr::from_bytes(&side.path)));
            }
            let name = [&conflict.their, &conflict.our, &conflict.ancestor].into_iter().flatten().next();
            conflicts.extend(name.map(|entry| String::from_utf8_lossy(&entry.path).into_owned()));
            if let Some(mut entry) = self.for_the_agent(conflict, target)? {
                if index.find_prefix([&entry.path[..], b"/"].concat()).is_ok() {
                    entry.path.extend(b"~conflict");
                }
                index.add(&IndexEntry { flags: entry.flags & !STAGE_BITS, ..entry })?;
            }
        }
        Ok(Combination { tree: index.write_tree_to(self.repository)?.to_string(), conflicts })
    }

    fn for_the_agent(&self, conflict: IndexConflict, target: &str) -> Result<Option<IndexEntry>> {
        let is_text = |entry: &IndexEntry| {
            entry.mode & 0o170_000 == 0o100_000 && self.repository.find_blob(entry.id).is_ok_and(|b| !b.is_binary())
        };
        let (ours, theirs) = match (conflict.our, conflict.their) {
            (Some(ours), Some(theirs)) if is_text(&ours) && is_text(&theirs) => (ours, theirs),
            (ours, theirs) => return Ok(theirs.or(ours)),
        };
        let ancestor = match conflict.ancestor {
            Some(ancestor) => ancestor,
            None => IndexEntry { id: self.repository.blob(b"")?, path: ours.path.clone(), ..ours },
        };
        let mut labels = MergeFileOptions::new();
        labels.our_label(target).their_label(OWN_LABEL);
        let marked = self.repository.merge_file_from_index(&ancestor, &ours, &theirs, Some(&mut labels))?;
        Ok(Some(IndexEntry { id: self.repository.blob(marked.content())?, ..theirs }))
    }

    /// Whether the history of `tip` took it in, by any kind of merge, and has not undone it since.
    ///
    /// A squash whose conflicts were resolved by hand is known only by the `trailer` in its message.
    pub fn is_merged_into(&self, tip: Oid, trailer: &str) -> Result<bool> {
        let paths = super::diff::changed_files(self.repository, &self.base.tree()?, &self.commit.tree()?)?;
        let entry = |tree: &Tree<'_>, path: &Path| tree.get_path(path).ok().map(|e| (e.id(), e.filemode()));
        let presence = |tree: &Tree<'_>| -> Result<Presence> {
            let mut index = self.applied_to(tree)?;
            if index.has_conflicts() {
                return Ok(Presence::Overwritten);
            }
            let with_it = self.repository.find_tree(index.write_tree_to(self.repository)?)?;
            Ok(match paths.iter().all(|path| entry(tree, path) != entry(&with_it, path)) {
                _ if with_it.id() == tree.id() => Presence::Whole,
                true => Presence::Absent,
                false => Presence::Partial,
            })
        };
        match presence(&self.repository.find_commit(tip)?.tree()?)? {
            Presence::Whole => return Ok(true),
            Presence::Absent => return Ok(false),
            _ if self.repository.graph_descendant_of(tip, self.commit.id())? => return Ok(true),
            _ => {}
        }
        let mut history = self.repository.revwalk()?;
        history.set_sorting(Sort::TOPOLOGICAL).and(history.push(tip)).and(history.hide(self.base.id()))?;
        for id in history.take(MOST_SEARCHED) {
            let commit = self.repository.find_commit(id?)?;
            let (tree, before) = (commit.tree()?, commit.parent(0).and_then(|parent| parent.tree()).ok());
            if before.is_some_and(|before| paths.iter().all(|path| entry(&tree, path) == entry(&before, path))) {
                continue;
            }
            let names_it = String::from_utf8_lossy(commit.message_bytes()).lines().any(|line| line.trim() == trailer);
            match presence(&tree)? {
                Presence::Whole => return Ok(true),
                Presence::Overwritten if names_it => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }
}
