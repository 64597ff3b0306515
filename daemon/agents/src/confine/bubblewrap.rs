//! The rules as a bubblewrap command line.

use std::{ffi::OsString, path::PathBuf};

use super::Rules;

const ALWAYS: &str = "--unshare-all --cap-drop ALL --die-with-parent --ro-bind / / --dev /dev --proc /proc";

pub fn command_line(rules: &Rules) -> Vec<OsString> {
    let is_hidden = |path: &PathBuf| rules.hidden.iter().any(|hidden| path.starts_with(hidden));
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let mut mounts: Vec<(&PathBuf, &str, Option<PathBuf>)> = Vec::new();
    mounts.extend(rules.hidden.iter().chain(&rules.masks).map(|folder| (folder, "--tmpfs", None)));
    for path in rules.readable.iter().filter(|path| is_hidden(path)) {
        if !rules.readable.iter().chain(&rules.writable).any(|other| other != path && path.starts_with(other)) {
            mounts.push((path, if real(path) == *path { "--ro-bind" } else { "--symlink" }, Some(real(path))));
        }
    }
    mounts.extend(rules.writable.iter().map(|path| (path, "--bind", Some(path.clone()))));
    mounts.extend(rules.overlays.iter().map(|(place, file)| (place, "--ro-bind", Some(file.clone()))));
    let git_file = rules.worktree.join(".git");
    if git_file.is_file() && !git_file.is_symlink() && rules.overlays.iter().all(|(place, _)| *place != git_file) {
        mounts.push((&git_file, "--ro-bind", Some(git_file.clone())));
    }
    // A folder is mounted before what is inside it.
    mounts.sort();
    mounts.dedup();

    // By its whole path, since the one that the program gets may begin with folders that the task can write.
    let mut line = vec![crate::find_program("bwrap").unwrap_or_else(|| "/usr/bin/bwrap".into()).into_os_string()];
    line.extend(ALWAYS.split(' ').chain(rules.network.then_some("--share-net")).map(Into::into));
    // Without it, root cannot start the sandbox within this one that keeps a login from commands.
    line.extend(
        ["--cap-add", "CAP_SETFCAP"].into_iter().filter(|_| rustix::process::geteuid().is_root()).map(Into::into),
    );
    for (place, flag, source) in mounts {
        line.extend([flag.into()].into_iter().chain(source.map(Into::into)).chain([place.into()]));
    }
    line.extend(["--chdir".into(), rules.worktree.clone().into(), "--".into()]);
    line
}
