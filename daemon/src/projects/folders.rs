//! Which folders can be projects, and browsing for one.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_gate::{in_user_home, resolve};

use super::Projects;
use crate::{ErrorKind, Result, blocking};

const MOST_LISTED: usize = 500;
const MOST_SUGGESTED: usize = 8;
/// Bounds of the look for repositories.
const DEEPEST: usize = 3;
const MOST_VISITED: usize = 5000;
/// They hold none of the user's own, and on a Mac a look into some of them raises a prompt.
const PASSED_OVER: &str = "node_modules Library Applications Movies Music Pictures Desktop Documents Downloads snap";

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub folder: Folder,
    /// Null at the top of where projects may be.
    pub parent: Option<PathBuf>,
    pub inside: Vec<Folder>,
    pub truncated: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Folder {
    pub name: String,
    pub path: PathBuf,
    pub is_repository: bool,
}

impl Folder {
    pub(super) fn at(path: PathBuf) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, is_repository: path.join(".git").exists(), path }
    }
}

/// Device numbers change from boot to boot, so they are left out.
pub fn inode(folder: &Path) -> Option<i64> {
    folder.metadata().ok().map(|folder| folder.ino().cast_signed())
}

impl Projects {
    fn is_within_roots(&self, folder: &Path) -> bool {
        let settings = self.settings.get();
        let mut roots = settings.projects.roots.iter().map(PathBuf::as_path).chain([Path::new("~")]);
        roots.any(|root| folder.starts_with(resolve(Path::new("/"), &in_user_home(root))))
    }

    pub(super) fn real_folder(&self, path: &Path) -> Result<PathBuf> {
        let invalid = |problem: &str| Err(ErrorKind::Invalid.because(format!("{} {problem}", path.display())));
        if !path.is_absolute() && !path.starts_with("~") {
            return invalid("is a relative path. Give the whole path, or start it with ~/.");
        }
        match in_user_home(path).canonicalize() {
            Err(_) => invalid("does not exist. Check the path."),
            Ok(folder) if folder.to_str().is_none() => invalid("is not valid UTF-8. Rename the folder."),
            Ok(folder) if folder.parent() == Some(&self.home.managed_projects()) => Ok(folder),
            Ok(folder) if folder.starts_with(self.home.root()) => {
                invalid("is in Wilco's data folder. Choose a repository outside it.")
            }
            Ok(folder) if !self.is_within_roots(&folder) => {
                invalid("is outside your home folder. Add a folder above it to projects.roots in config.toml.")
            }
            Ok(folder) => Ok(folder),
        }
    }

    /// Repositories near the top of the user's home, the latest used first.
    pub async fn find_repositories(&self) -> Result<Vec<Folder>> {
        let projects = self.clone();
        blocking(move || {
            let top = projects.real_folder(Path::new("~"))?;
            let is_worth_a_look = |entry: &ignore::DirEntry| {
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && !PASSED_OVER.split(' ').any(|name| entry.file_name() == name)
                    && (entry.depth() == 1 || !entry.path().with_file_name(".git").exists())
            };
            let mut walk = ignore::WalkBuilder::new(top);
            walk.standard_filters(false).hidden(true).max_depth(Some(DEEPEST)).filter_entry(is_worth_a_look);
            let folders = walk.build().flatten().skip(1).take(MOST_VISITED).map(ignore::DirEntry::into_path);
            // Git replaces files in that folder at each commit, checkout and fetch.
            let used_at = |folder: PathBuf| Some((folder.join(".git").metadata().ok()?.modified().ok()?, folder));
            let mut found = Vec::from_iter(folders.filter_map(used_at));
            found.sort();
            let usable = found.into_iter().rev().filter_map(|(_, folder)| projects.real_folder(&folder).ok());
            Ok(usable.take(MOST_SUGGESTED).map(Folder::at).collect())
        })
        .await
    }

    /// Hidden folders are left out.
    pub async fn list_folder(&self, path: PathBuf) -> Result<Listing> {
        let daemon = self.clone();
        blocking(move || {
            let folder = daemon.real_folder(&path)?;
            let entries = fs::read_dir(&folder).map_err(|cause| crate::Error::disk(&folder, cause))?.flatten();
            let visible = entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| !name.starts_with('.')));
            let mut inside: Vec<PathBuf> = visible.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
            inside.sort_by_key(|path| path.to_string_lossy().to_lowercase());
            Ok(Listing {
                parent: folder.parent().filter(|parent| daemon.is_within_roots(parent)).map(Path::to_owned),
                folder: Folder::at(folder),
                truncated: inside.len() > MOST_LISTED,
                inside: inside.into_iter().take(MOST_LISTED).map(Folder::at).collect(),
            })
        })
        .await
    }
}
