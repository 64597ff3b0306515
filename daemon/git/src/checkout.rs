//! The user's own checkouts of a branch, and bringing them along when it moves. Nothing of theirs is overwritten.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use git2::{Oid, Repository, RepositoryState};
use tempfile::TempDir;
use wilco_model::{Error, ErrorKind, Result};

use super::{Git, diff::changed_files};

const MOST_NAMED: usize = 10;

/// The folders in which `branch` is checked out. It is an error if git is in the middle of something there.
pub fn checkouts_of(repository: &Repository, branch: &str) -> Result<Vec<PathBuf>> {
    let (wanted, shared) = (format!("refs/heads/{branch}"), Repository::open(repository.commondir())?);
    let linked = fs::read_dir(repository.commondir().join("worktrees")).into_iter().flatten().flatten();
    let linked = linked.filter_map(|entry| shared.find_worktree(entry.file_name().to_str()?).ok());
    let linked: Vec<_> = linked.filter_map(|worktree| Repository::open_from_worktree(&worktree).ok()).collect();
    let mut folders = Vec::new();
    for checkout in linked.iter().chain([&shared]) {
        let Some(folder) = checkout.workdir().filter(|folder| folder.is_dir()) else { continue };
        let holds =
            |file: &str, text: &str| fs::read_to_string(checkout.path().join(file)).is_ok_and(|t| t.trim() == text);
        let is_on_it = holds("HEAD", &format!("ref: {wanted}"));
        let is_rebasing_it = holds("rebase-merge/head-name", &wanted) || holds("rebase-apply/head-name", &wanted);
        let is_busy = checkout.state() != RepositoryState::Clean || checkout.path().join("index.lock").exists();
        if is_rebasing_it || (is_on_it && is_busy) {
            return Err(ErrorKind::Conflict.because(format!(
                "Git is in the middle of something on {branch} in {}. Finish or abort that, then try again.",
                folder.display()
            )));
        }
        folders.extend(is_on_it.then(|| folder.components().collect()));
    }
    Ok(folders)
}

/// Takes one checkout's index and files from the commit `from` to the commit `to`.
pub struct Advance<'a> {
    pub folder: &'a Path,
    pub from: &'a str,
    pub to: &'a str,
}

impl Advance<'_> {
    fn git(&self) -> Git {
        Git::in_folder(self.folder)
    }

    /// Each with whether `from` has it.
    async fn paths(&self) -> Result<Vec<(PathBuf, bool)>> {
        let (from, to) = (Oid::from_str(self.from)?, Oid::from_str(self.to)?);
        let list = move |repository: &Repository| {
            let [from, to] = [from, to].map(|id| repository.find_commit(id)?.tree());
            let (from, to) = (from?, to?);
            let is_tracked = |path: &Path| from.get_path(path).is_ok_and(|e| e.kind() != Some(git2::ObjectType::Tree));
            Ok(changed_files(repository, &from, &to)?
                .into_iter()
                .map(|path| (path.clone(), is_tracked(&path)))
                .collect())
        };
        super::read(self.folder, list).await
    }

    async fn differing(git: Git, flags: &[&str], commit: &str) -> Result<Vec<PathBuf>> {
        let command = ["--no-optional-locks", "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules"];
        let listed = git.list(command.iter().chain(flags).chain(&[commit, "--"])).await?;
        Ok(listed.into_iter().map(Into::into).collect())
    }

    /// Even a dry run locks the index, and the user's own git would then fail.
    async fn copy_of_index(&self) -> Result<TempDir> {
        let copy = |repository: &Repository| {
            let index = repository.path().join("index");
            let copy = || {
                let (folder, mut original) = (tempfile::tempdir()?, File::open(&index)?);
                let mut file = File::create(folder.path().join("index"))?;
                io::copy(&mut original, &mut file)?;
                // By this time git knows which entries are too fresh to trust.
                file.set_modified(original.metadata()?.modified()?).map(|()| folder)
            };
            copy().map_err(|cause| Error::disk(&index, cause))
        };
        super::read(self.folder, copy).await
    }

    /// Refuses, by name, if it would touch a file that is edited, staged, untracked or ignored.
    pub async fn check(&self) -> Result<()> {
        let (paths, copy) = (self.paths().await?, self.copy_of_index().await?);
        let git = || self.git().with_index(&copy.path().join("index"));
        let edited =
            [Self::differing(git(), &[], self.from).await?, Self::differing(git(), &["--cached"], self.from).await?]
                .concat();
        let folder = self.folder.to_owned();
        let in_the_way = super::read(self.folder, move |_| Ok(overlap(&folder, &paths, edited))).await?;
        if !in_the_way.is_empty() {
            let mut names: Vec<_> = in_the_way.iter().take(MOST_NAMED).map(|path| path.display().to_string()).collect();
            names
                .extend((in_the_way.len() > MOST_NAMED).then(|| format!("and {} more", in_the_way.len() - MOST_NAMED)));
            return Err(ErrorKind::Conflict.because(format!(
                "The merge would overwrite work of yours. In {}, commit, stash or move: {}. Nothing was changed.",
                self.folder.display(),
                names.join(", ")
            )));
        }
        // Git also knows of edits that it was told to overlook. It needs current file times to judge.
        let _ = git().run(["update-index", "-q", "--refresh"]).await;
        let dry_run = git().run(["read-tree", "-n", "-m", "-u", self.from, self.to]).await;
        dry_run.map(drop).map_err(|e| ErrorKind::Conflict.because(format!("In {}, {e}", self.folder.display())))
    }

    pub async fn is_done(&self) -> Result<bool> {
        let behind: BTreeSet<PathBuf> =
            Self::differing(self.git(), &["--cached"], self.to).await?.into_iter().collect();
        Ok(self.paths().await?.iter().all(|(path, _)| !behind.contains(path)))
    }

    pub async fn run(&self) -> Result<()> {
        self.check().await?;
        let _ = self.git().outliving_the_daemon().run(["update-index", "-q", "--refresh"]).await;
        self.git().outliving_the_daemon().run(["read-tree", "-m", "-u", self.from, self.to]).await.map(drop)
    }
}

fn overlap(folder: &Path, changed: &[(PathBuf, bool)], edited: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let all: BTreeSet<&Path> = changed.iter().flat_map(|(path, _)| path.ancestors()).collect();
    let tracked: BTreeSet<&Path> = changed.iter().filter(|(_, tracked)| *tracked).map(|(path, _)| &**path).collect();
    let mut found: BTreeSet<PathBuf> = edited.into_iter().filter(|path| all.contains(&**path)).collect();
    let is_folder = |path: &Path| folder.join(path).symlink_metadata().ok().map(|file| file.is_dir());
    for (new, _) in changed.iter().filter(|(_, tracked)| !tracked) {
        // Something stands where a folder has to go, or at or below the new file's own place.
        let above = new.ancestors().skip(1).filter(|above| !above.as_os_str().is_empty());
        let mut to_visit = vec![above.filter(|above| is_folder(above) == Some(false)).last().unwrap_or(new).to_owned()];
        while let Some(path) = to_visit.pop() {
            match is_folder(&path) {
                Some(true) => {
                    let inside = fs::read_dir(folder.join(&path)).into_iter().flatten().flatten();
                    to_visit.extend(inside.map(|entry| path.join(entry.file_name())));
                }
                Some(false) if !tracked.contains(&*path) => drop(found.insert(path)),
                _ => {}
            }
        }
    }
    found
}
