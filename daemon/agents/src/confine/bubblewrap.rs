//! The rules as a bubblewrap command line.

use std::{ffi::OsString, path::PathBuf};

use super::Rules;

const ALWAYS: &str = "bwrap --unshare-all --cap-drop ALL --die-with-parent --ro-bind / / --dev /dev --proc /proc";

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
    let git_file = rules.worktree.join(".git");
    mounts.extend(
        (git_file.is_file() && !git_file.is_symlink()).then(|| (&git_file, "--ro-bind", Some(git_file.clone()))),
    );
    // A folder is mounted before what is inside it.
    mounts.sort();
    mounts.dedup();

    let mut line: Vec<OsString> =
        ALWAYS.split(' ').chain(rules.network.then_some("--share-net")).map(Into::into).collect();
    for (place, flag, source) in mounts {
        line.extend([flag.into()].into_iter().chain(source.map(Into::into)).chain([place.into()]));
    }
    line.extend(["--chdir".into(), rules.worktree.clone().into(), "--".into()]);
    line
}
