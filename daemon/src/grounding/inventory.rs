//! Which of a project's files may be read: none that is ignored, secret, or behind a link that leaves it.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use ignore::{DirEntry, WalkBuilder};
use serde::{Deserialize, Serialize};
use wilco_gate::is_secret_path;
use wilco_git as git;
use wilco_git::Repository;

use crate::Result;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// Relative paths, in order. With `only`, nothing is visited but those paths and what is below them.
pub fn walk(root: &Path, only: Option<&BTreeSet<String>>) -> impl Iterator<Item = String> + use<> {
    let only = only.map(|paths| {
        let paths: HashSet<PathBuf> = paths.iter().map(|path| root.join(path)).collect();
        (paths.iter().flat_map(|path| path.ancestors()).map(Path::to_owned).collect::<HashSet<_>>(), paths)
    });
    let is_wanted = move |entry: &DirEntry| {
        let is_named = |(above, paths): &(HashSet<PathBuf>, HashSet<PathBuf>)| {
            above.contains(entry.path()) || entry.path().ancestors().any(|folder| paths.contains(folder))
        };
        entry.file_name() != ".git" && only.as_ref().is_none_or(is_named)
    };
    let mut walk = WalkBuilder::new(root);
    // An ignore file above the project, such as one for a home's dot-files, is not the project's.
    walk.hidden(false).parents(false).current_dir(root).filter_entry(is_wanted).sort_by_file_name(Ord::cmp);
    let root = root.to_owned();
    walk.build().flatten().filter_map(move |entry| {
        let path = entry.path().strip_prefix(&root).ok()?.to_str()?;
        let is_fit = if entry.path_is_symlink() {
            leads_to_a_fit_file(&root, entry.path())
        } else {
            entry.file_type()?.is_file()
        };
        (is_fit && !is_secret_path(path.as_ref())).then(|| path.to_owned())
    })
}

fn leads_to_a_fit_file(root: &Path, link: &Path) -> bool {
    let target = link.canonicalize().ok().filter(|target| target.is_file());
    target
        .as_ref()
        .and_then(|target| target.strip_prefix(root).ok()?.to_str())
        .is_some_and(|target| may_read(root, target))
}

pub fn may_read(root: &Path, path: &str) -> bool {
    !path.is_empty() && walk(root, Some(&[path.to_owned()].into())).any(|found| found == path)
}

/// The start of a file from [`walk`]. None if it is not text.
pub fn text(root: &Path, path: &str, most_bytes: u64) -> Option<String> {
    let mut bytes = Vec::new();
    fs::File::open(root.join(path)).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes)).ok()?;
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// A project's files, and where git stood when they were listed.
#[derive(Serialize, Deserialize)]
pub struct FileListing {
    #[serde(flatten)]
    status: git::WorkStatus,
    pub files: BTreeSet<String>,
}

impl FileListing {
    /// With no files yet.
    pub fn of(repository: &Repository) -> Result<Self> {
        Ok(Self { status: git::WorkStatus::of(repository)?, files: BTreeSet::new() })
    }

    /// The paths that may differ from `earlier`. None if git cannot say, or if the rules for ignoring have changed.
    pub fn changed_since(&self, earlier: &Self, repository: &Repository) -> Option<BTreeSet<String>> {
        let is_a_rule = |path: &String| IGNORE_FILES.contains(&path.rsplit('/').next().unwrap_or(path));
        self.status.changed_since(&earlier.status, repository).filter(|paths| !paths.iter().any(is_a_rule))
    }
}
