//! Takes forgotten words out of the files that are Wilco's to alter, and finds them in the rest.

use std::{
    fs,
    path::{Path, PathBuf},
};

use wilco_agents::confine::remove_tree;

use crate::{Error, Home, Result, memory::Needles};

const LARGEST_SEARCHED: u64 = 64 << 20;

/// With `ignoring`, what git ignores is left out.
fn files_holding(folder: &Path, needles: &Needles, ignoring: bool) -> Vec<(PathBuf, String)> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(ignoring).hidden(false).parents(false).max_filesize(Some(LARGEST_SEARCHED));
    let files = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let files =
        files.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).map(ignore::DirEntry::into_path);
    let without = |path: PathBuf| Some((needles.removed_from(&String::from_utf8_lossy(&fs::read(&path).ok()?))?, path));
    files.filter_map(without).map(|(text, path)| (path, text)).collect()
}

/// `tasks` are ids, with whether an agent is at work and whether it was told the memory.
pub fn scrub_files(
    home: &Home,
    needles: &Needles,
    turns: &[(String, u32)],
    tasks: &[(String, bool, bool)],
) -> Result<Vec<PathBuf>> {
    for (path, text) in files_holding(&home.knowledge(""), needles, false) {
        fs::write(&path, text).map_err(|cause| Error::disk(&path, cause))?;
    }
    let (mut remaining, mut doomed) =
        (Vec::new(), Vec::from_iter(turns.iter().map(|(session, turn)| home.recording(session, *turn))));
    for (task, is_running, was_told) in tasks {
        // An agent may keep its conversation in a form that cannot be searched.
        if home.cell(task).exists() && (*was_told || !files_holding(&home.cell(task), needles, false).is_empty()) {
            if *is_running { &mut remaining } else { &mut doomed }.push(home.cell(task));
        }
    }
    for path in doomed.iter().filter(|path| path.exists()) {
        if path.is_dir() { remove_tree(path) } else { fs::remove_file(path) }
            .map_err(|cause| Error::disk(path, cause))?;
    }
    let work = [home.worktree(""), home.managed_projects()].map(|folder| files_holding(&folder, needles, true));
    Ok(remaining.into_iter().chain(work.into_iter().flatten().map(|(path, _)| path)).collect())
}
