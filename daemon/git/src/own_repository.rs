//! The repository in which a task's programs use git. It borrows the user's objects and has copies of their refs.
//!
//! The task can write all of it, so Wilco only ever writes it afresh, and never runs git on it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use git2::{Config, Repository};
use wilco_agents::confine::remove_tree;
use wilco_model::{Error, Result};

/// They decide how files look to git, or who commits. None names a program or holds a secret.
const COPIED_SETTINGS: [&str; 9] = [
    "core.filemode",
    "core.symlinks",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.autocrlf",
    "core.eol",
    "core.sparsecheckout",
    "user.name",
    "user.email",
];
const FIXED_SETTINGS: [(&str, &str); 9] = [
    ("core.repositoryformatversion", "0"),
    ("core.bare", "false"),
    ("core.fsmonitor", "false"),
    ("core.editor", "true"),
    ("commit.gpgsign", "false"),
    ("tag.gpgsign", "false"),
    ("gc.auto", "0"),
    ("user.name", "Wilco"),
    ("user.email", "wilco@localhost"),
];

/// The user's folder of objects, and those that it borrows from in turn.
pub fn object_folders(repository: &Repository) -> Result<Vec<PathBuf>> {
    let objects = repository.commondir().join("objects");
    let borrowed = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
    Ok(borrowed.lines().map(|folder| objects.join(folder)).chain([objects.clone()]).collect())
}

/// Makes `folder` such a repository, on `branch`. `excluded` are patterns of files that its git is to leave alone.
pub fn make_own_repository(real: &Repository, folder: &Path, branch: &str, excluded: &[String]) -> Result<()> {
    let failed = |cause: io::Error| Error::disk(folder, cause);
    let mut refs = String::new();
    for reference in real.references()?.flatten() {
        let name = String::from_utf8_lossy(reference.name_bytes()).into_owned();
        if let Some(id) = reference.resolve().ok().and_then(|it| it.target()).filter(|_| name != "refs/stash") {
            refs += &format!("{id} {name}\n");
        }
    }
    let theirs = |name: &str| fs::read_to_string(real.commondir().join(name)).unwrap_or_default();
    let files = [
        ("HEAD", format!("ref: refs/heads/{branch}\n")),
        ("packed-refs", refs),
        ("objects/info/alternates", format!("{}\n", real.commondir().join("objects").display())),
        ("shallow", theirs("shallow")),
        ("info/attributes", theirs("info/attributes")),
        ("info/exclude", format!("{}\n{}\n", theirs("info/exclude"), excluded.join("\n"))),
    ];
    remove_tree(folder).map_err(failed)?;
    let folders = ["objects/info", "refs/heads", "refs/tags", "info", "hooks"];
    folders.iter().try_for_each(|inner| fs::create_dir_all(folder.join(inner))).map_err(failed)?;
    let mut filled = files.iter().filter(|(_, text)| !text.is_empty());
    filled.try_for_each(|(name, text)| fs::write(folder.join(name), text)).map_err(failed)?;

    let (mut own, user) = (Config::open(&folder.join("config"))?, real.config()?);
    FIXED_SETTINGS.iter().try_for_each(|(key, value)| own.set_str(key, value))?;
    // The user's global hooks are for the user's own commits.
    own.set_str("core.hooksPath", &folder.join("hooks").to_string_lossy())?;
    let mut copied = COPIED_SETTINGS.iter().filter_map(|key| Some((key, user.get_string(key).ok()?)));
    Ok(copied.try_for_each(|(key, value)| own.set_str(key, &value))?)
}
