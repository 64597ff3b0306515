//! A task's worktree, and the commits that the daemon makes from it.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::process::Command;

use crate::{ErrorKind, Result};

pub struct Worktree {
    pub path: PathBuf,
    branch: String,
    /// Found from the repository's side, because the agent could rewrite the worktree's `.git` file.
    git_dir: PathBuf,
}

impl Worktree {
    /// Creates the worktree on `branch`, cut from `base`, or finds the one that an earlier round made.
    pub async fn ensure(repository: &Path, path: PathBuf, branch: &str, base: &str) -> Result<Self> {
        let git_dir = super::read(repository, |repository| Ok(repository.commondir().join("worktrees"))).await?;
        let git_dir = git_dir.join(path.file_name().unwrap_or_default());
        // git writes the index last, so without it the checkout was cut short.
        if !(git_dir.join("index").exists() && path.exists()) {
            for leftover in [&git_dir, &path] {
                let _ = tokio::fs::remove_dir_all(leftover).await;
            }
            if git(repository, ["rev-parse", "--verify", &format!("refs/heads/{branch}")]).await.is_err() {
                git(repository, ["branch", "--no-track", branch, base]).await?;
            }
            git(repository, ["worktree".as_ref(), "add".as_ref(), path.as_os_str(), branch.as_ref()]).await?;
        }
        Ok(Self { path, branch: branch.to_owned(), git_dir })
    }

    /// Commits everything that is not ignored, if there is anything new, and returns the branch's tip.
    pub async fn commit(&self, message: &str) -> Result<String> {
        let branch = format!("refs/heads/{}", self.branch);
        self.git(&["add", "--all"]).await?;
        let (tree, parent) = (self.git(&["write-tree"]).await?, self.git(&["rev-parse", &branch]).await?);
        if tree == self.git(&["rev-parse", &format!("{parent}^{{tree}}")]).await? {
            return Ok(parent);
        }
        let has_identity = self.git(&["var", "GIT_COMMITTER_IDENT"]).await.is_ok();
        let identity: &[&str] =
            if has_identity { &[] } else { &["-c", "user.name=Wilco", "-c", "user.email=wilco@localhost"] };
        let message = message.replace('\0', "");
        let commit = self.git(&[identity, &["commit-tree", "-p", &parent, "-m", &message, &tree]].concat()).await?;
        self.git(&["update-ref", &branch, &commit, &parent]).await?;
        Ok(commit)
    }

    /// Undoes whatever was written since the last [`Self::commit`], except to ignored files, so that what a verify
    /// command leaves behind is not taken for the next round's work.
    pub async fn restore(&self) -> Result<()> {
        self.git(&["checkout-index", "--all", "--force"]).await?;
        self.git(&["clean", "--force", "-d"]).await.map(drop)
    }

    /// Hooks are off, since the task may have written them.
    async fn git(&self, arguments: &[&str]) -> Result<String> {
        let fixed = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "--work-tree=.", "--git-dir"];
        let all =
            fixed.iter().map(OsStr::new).chain([self.git_dir.as_os_str()]).chain(arguments.iter().map(OsStr::new));
        git(&self.path, all.collect::<Vec<_>>()).await
    }
}

async fn git(cwd: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
    let mut command = Command::new("git");
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
    command.args(arguments).current_dir(cwd).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    let output = command.output().await.map_err(|cause| {
        ErrorKind::Failed.because(format!("Could not run git in {}: {cause}. Check that both exist.", cwd.display()))
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(ErrorKind::Failed.because(format!("git failed: {}. Mend that, then retry.", said.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
