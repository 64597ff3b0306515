//! Keeps the agent from forging a check through files that no diff shows.
//!
//! What setup made is sealed, and made again if it was changed. Every other ignored file is out of the worktree while the checks
//! run. The folders that the checks make, such as `target`, are kept for their next run, out of the agent's reach.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Metadata},
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use wilco_agents::confine::remove_tree;
use wilco_gate::is_behind_a_link;

use super::kept_setup::is_from_a_build;

/// Tools write these as they run. What is new in them is deleted, which is cheaper than setting up again.
const CACHES: [&str; 5] = ["__pycache__", ".cache", ".vite", ".vite-temp", ".tmp"];
const AGENTS: &str = "aside/agent";
const CHECKS: &str = "aside/checks";
const SEAL: &str = "setup.json";

#[derive(Clone)]
pub struct IgnoredFiles {
    pub worktree: PathBuf,
    /// The task's cell, which none of its programs can write.
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Seal {
    /// What setup or the copying made, each with its fingerprint.
    made: BTreeMap<String, u64>,
    /// Stands for the manifests and lock files that setup saw.
    dependencies: String,
}

fn changed_at(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| remove_tree(path))
}

/// Of each file's name and time of change, which no program can set back. Cached files newer than `sealed_at` go.
fn fingerprint(top: &Path, sealed_at: Option<(i64, i64)>) -> u64 {
    let (mut unseen, mut sum) = (vec![(top.to_owned(), false)], 0u64);
    while let Some((path, is_cached)) = unseen.pop() {
        let Ok(file) = path.symlink_metadata() else { continue };
        if file.is_dir() {
            let is_cached = is_cached || CACHES.iter().any(|name| path.ends_with(name));
            unseen.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| (entry.path(), is_cached)));
        } else if !is_cached || (sealed_at.is_some_and(|at| changed_at(&file) >= at) && fs::remove_file(&path).is_err())
        {
            let mut hasher = DefaultHasher::new();
            (&path, file.ino(), file.len(), changed_at(&file)).hash(&mut hasher);
            sum = sum.wrapping_add(hasher.finish());
        }
    }
    sum
}

impl IgnoredFiles {
    fn read_seal(&self) -> Option<(Seal, (i64, i64))> {
        let file = self.folder.join(SEAL);
        Some((serde_json::from_slice(&fs::read(&file).ok()?).ok()?, changed_at(&file.metadata().ok()?)))
    }

    fn place(&self, entry: &str) -> PathBuf {
        self.worktree.join(entry.trim_end_matches('/'))
    }

    pub fn seal(&self, made: Vec<String>, dependencies: String) -> io::Result<()> {
        let made = made.into_iter().map(|entry| (fingerprint(&self.place(&entry), None), entry));
        let seal = Seal { made: made.map(|(print, entry)| (entry, print)).collect(), dependencies };
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(SEAL), serde_json::to_vec(&seal)?)
    }

    /// Those of setup's entries that are no longer as it left them. None if it left no seal.
    fn tampered(&self) -> Option<Vec<String>> {
        let (Seal { made, .. }, at) = self.read_seal()?;
        let differs = |(entry, print): &(String, u64)| fingerprint(&self.place(entry), Some(at)) != *print;
        Some(made.into_iter().filter(differs).map(|(entry, _)| entry).collect())
    }

    pub fn needs_setup(&self, dependencies: &str) -> bool {
        self.read_seal().is_none_or(|(seal, _)| seal.dependencies != dependencies)
            || self.tampered().is_none_or(|entries| !entries.is_empty())
    }

    pub fn holds_a_build(&self) -> bool {
        self.read_seal().is_some_and(|(seal, _)| seal.made.keys().any(|entry| is_from_a_build(entry)))
    }

    pub fn remove_tampered(&self) -> io::Result<()> {
        let places = self.tampered().unwrap_or_default().into_iter().map(|entry| self.place(&entry));
        let mut safe = places.filter(|place| !is_behind_a_link(&self.worktree, place.parent().unwrap_or(place)));
        safe.try_for_each(|place| remove(&place))
    }

    /// Those of `ignored` that setup did not make. With no seal, as for a task that 0.1.0 set up, any may be its.
    fn others(&self, ignored: Vec<String>) -> Vec<String> {
        let Some((Seal { made, .. }, _)) = self.read_seal() else { return Vec::new() };
        // Git names a folder that holds only ignored files both by itself and by those files.
        let overlaps = |entry: &String| {
            made.keys().any(|made| {
                self.place(made).starts_with(self.place(entry)) || self.place(entry).starts_with(self.place(made))
            })
        };
        ignored.into_iter().filter(|entry| !overlaps(entry)).collect()
    }

    /// `ignored` is as git lists it now.
    pub fn set_the_agents_aside(&self, ignored: Vec<String>) -> io::Result<()> {
        self.move_out(AGENTS, self.others(ignored))
    }

    pub fn bring_in_the_checks(&self) -> io::Result<()> {
        self.move_in(CHECKS)
    }

    pub fn set_the_checks_aside(&self, ignored: Vec<String>) -> io::Result<()> {
        self.move_out(CHECKS, self.others(ignored).into_iter().filter(|entry| entry.ends_with('/')).collect())
    }

    /// Also after a crash in between.
    pub fn bring_back_the_agents(&self) -> io::Result<()> {
        self.move_in(AGENTS)
    }

    /// For a worktree that is made afresh.
    pub fn forget(&self) -> io::Result<()> {
        remove(&self.folder.join(SEAL)).and_then(|()| remove_tree(&self.folder.join("aside")))
    }

    /// The list is written first, so that a crash loses nothing.
    fn move_out(&self, store: &str, entries: Vec<String>) -> io::Result<()> {
        self.move_in(store)?;
        let store = self.folder.join(store);
        fs::create_dir_all(&store).and_then(|()| fs::write(store.join("list.json"), serde_json::to_vec(&entries)?))?;
        let mut present = entries.iter().enumerate().filter(|(_, entry)| self.place(entry).symlink_metadata().is_ok());
        present.try_for_each(|(index, entry)| fs::rename(self.place(entry), store.join(index.to_string())))
    }

    fn move_in(&self, store: &str) -> io::Result<()> {
        let store = self.folder.join(store);
        let list = fs::read(store.join("list.json")).unwrap_or_default();
        let entries = serde_json::from_slice::<Vec<String>>(&list).unwrap_or_default();
        // What setup has made since then stays.
        let wanted = BTreeSet::from_iter(self.others(entries.clone()));
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| wanted.contains(*entry)) {
            let (kept, place) = (store.join(index.to_string()), self.place(entry));
            let above = place.parent().unwrap_or(&self.worktree);
            // Where a file of the work has taken its folder's place, it is dropped.
            if kept.symlink_metadata().is_ok()
                && !is_behind_a_link(&self.worktree, above)
                && fs::create_dir_all(above).is_ok()
            {
                remove(&place).and_then(|()| fs::rename(kept, place))?;
            }
        }
        remove_tree(&store)
    }
}
