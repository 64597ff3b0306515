//! A throwaway repository in which the user's hooks can look at a merge.

use std::{
    fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use git2::Repository;
use wilco_agents::confine::remove_tree;
use wilco_model::{Error, MergeTerms, Result};

/// Makes `folder` a repository that borrows the objects and settings of `real`. It is on the target, and `index` has the
/// signed tree staged. Returns the file that holds the commit message.
pub fn stage_for_hooks(
    real: &Repository,
    folder: &Path,
    worktree: &Path,
    index: &Path,
    terms: &MergeTerms,
) -> Result<PathBuf> {
    const MESSAGE: &str = "COMMIT_EDITMSG";
    let failed = |cause: io::Error| Error::disk(folder, cause);
    remove_tree(folder).map_err(failed)?;
    let mut config = Repository::init_bare(folder)?.config()?;
    config.set_str("core.worktree", &worktree.to_string_lossy())?;
    config.set_bool("core.bare", false)?;
    config.set_str("include.path", &real.commondir().join("config").to_string_lossy())?;
    let files = [
        ("objects/info/alternates", real.commondir().join("objects").display().to_string()),
        ("HEAD", format!("ref: refs/heads/{}", terms.target)),
        ("packed-refs", format!("{} refs/heads/{}", terms.onto, terms.target)),
        (MESSAGE, terms.message.clone()),
    ];
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), format!("{text}\n"))).map_err(failed)?;
    // A hook may look for more hooks beside the repository.
    for shared in ["hooks", "info"] {
        remove_tree(&folder.join(shared))
            .and_then(|()| symlink(real.commondir().join(shared), folder.join(shared)))
            .map_err(failed)?;
    }
    fs::copy(index, folder.join("index")).map(|_| folder.join(MESSAGE)).map_err(failed)
}
