//! What a plain checkout leaves out: submodules, and files behind a filter such as LFS.

use std::{collections::BTreeSet, path::PathBuf};

use git2::{FileMode, Oid, Repository, TreeWalkMode, TreeWalkResult};
use wilco_model::Result;

#[derive(Clone, Debug)]
pub struct Submodule {
    pub path: String,
    pub commit: String,
    /// In the user's checkout. None if the commit is not there.
    pub git_dir: Option<PathBuf>,
}

/// Each entry of the commit's tree that is `wanted`, by its path.
fn entries(
    repository: &Repository,
    commit: &str,
    wanted: impl Fn(&git2::TreeEntry<'_>) -> bool,
) -> Result<Vec<(String, Oid)>> {
    let mut found = Vec::new();
    repository.find_commit(Oid::from_str(commit)?)?.tree()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
        found.extend(
            wanted(entry).then(|| (format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())), entry.id())),
        );
        TreeWalkResult::Ok
    })?;
    Ok(found)
}

/// The path and the id of each file of the commit whose own name is `wanted`.
pub fn files_named(
    repository: &Repository,
    commit: &str,
    wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, String)>> {
    let is_wanted = |entry: &git2::TreeEntry<'_>| {
        entry.filemode() != i32::from(FileMode::Tree) && wanted(&String::from_utf8_lossy(entry.name_bytes()))
    };
    Ok(entries(repository, commit, is_wanted)?.into_iter().map(|(path, id)| (path, id.to_string())).collect())
}

/// Those inside others too, each after the one that holds it.
pub fn submodules(repository: &Repository, commit: &str) -> Result<Vec<Submodule>> {
    let mut all = Vec::new();
    for (path, id) in entries(repository, commit, |entry| entry.filemode() == i32::from(FileMode::Commit))? {
        let theirs = repository.workdir().and_then(|top| Repository::open(top.join(&path)).ok());
        let theirs = theirs.filter(|theirs| theirs.find_commit(id).is_ok());
        let nested = theirs.as_ref().map(|theirs| submodules(theirs, &id.to_string())).transpose()?.unwrap_or_default();
        all.push(Submodule {
            path: path.clone(),
            commit: id.to_string(),
            git_dir: theirs.map(|r| r.path().to_owned()),
        });
        all.extend(nested.into_iter().map(|inner| Submodule { path: format!("{path}/{}", inner.path), ..inner }));
    }
    Ok(all)
}

/// What the user should know about a worktree of this commit before it is made.
pub fn checkout_warnings(repository: &Repository, commit: &str) -> Result<Vec<String>> {
    let missing = submodules(repository, commit)?.into_iter().filter(|submodule| submodule.git_dir.is_none());
    let empty = missing.map(|Submodule { path, .. }| {
        format!(
            "The submodule {path} will be empty. Run `git submodule update --init --recursive` in your checkout first."
        )
    });
    Ok(empty.chain(filter_warnings(repository, commit)?).collect())
}

pub fn filter_warnings(repository: &Repository, commit: &str) -> Result<Vec<String>> {
    let mut filters = BTreeSet::new();
    for (_, id) in entries(repository, commit, |entry| entry.name_bytes() == b".gitattributes")? {
        let text = repository.find_blob(id).map(|blob| String::from_utf8_lossy(blob.content()).into_owned());
        let rules = text.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with('#'));
        filters.extend(
            rules.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix("filter=")).map(str::to_owned),
        );
    }
    let config = repository.config()?;
    let warn = |name: String| {
        let line = ["process", "smudge"].iter().find_map(|key| config.get_string(&format!("filter.{name}.{key}")).ok());
        match line.and_then(|line| shlex::split(&line)?.into_iter().next()) {
            None => Some(format!("Git's {name} filter is not set up here, so its files will be only pointers.")),
            Some(program) if wilco_agents::is_installed(&program) => None,
            Some(program) => Some(format!("Git's {name} filter needs {program}, which was not found. Install it.")),
        }
    };
    Ok(filters.into_iter().filter_map(warn).collect())
}

/// The user's filters, made to run in the user's checkout. Git would run them in the worktree, outside the sandbox,
/// where `./clean.sh` or `python -m tool` is whatever the task wrote. LFS needs the worktree, and runs nothing from it.
pub fn filters_at_home(repository: &Repository) -> Result<Vec<(String, String)>> {
    let checkout = repository.workdir().unwrap_or(repository.path()).to_string_lossy().into_owned();
    // Git fills in a percent sign.
    let checkout = shlex::try_quote(&checkout).unwrap_or_default().replace('%', "%%");
    let mut moved = Vec::new();
    repository.config()?.entries(Some(r"^filter\..*\.(clean|smudge|process)$"))?.for_each(|entry| {
        let line = if entry.has_value() { String::from_utf8_lossy(entry.value_bytes()) } else { "".into() };
        let stays = line.is_empty() || line.starts_with("git-lfs ");
        let line = if stays { line.into_owned() } else { format!("cd {checkout} || exit; {line}") };
        moved.push((String::from_utf8_lossy(entry.name_bytes()).into_owned(), line));
    })?;
    Ok(moved)
}
