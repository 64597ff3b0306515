//! Finding a program by its name.

use std::{env, ffi::OsStr, path::PathBuf};

/// On this process's `PATH`, unless the name is an absolute path.
pub fn find_program(name: &str) -> Option<PathBuf> {
    find_in(name, &search_path(None))
}

pub fn is_installed(name: &str) -> bool {
    find_program(name).is_some()
}

/// Of `path`, or else of this process. A relative folder is left out, since it would depend on where a program runs.
pub(crate) fn search_path(path: Option<&OsStr>) -> Vec<PathBuf> {
    let path = path.map(Into::into).or_else(|| env::var_os("PATH")).unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub(crate) fn find_in(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let named = Some(PathBuf::from(name)).filter(|file| file.is_absolute());
    named.into_iter().chain(folders.iter().map(|folder| folder.join(name))).find(|file| file.is_file())
}
