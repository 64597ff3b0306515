//! Takes forgotten words out of the files that are Wilco's to alter, and finds them in the rest.

use std::{
    fs,
    path::{Path, PathBuf},
};

use wilco_agents::confine::remove_tree;
use wilco_model::{Mention, MentionPlace, Turn};

use super::sweep::Sweep;
use crate::{Error, Home, Result, memory::quotations::Quotations};

const LARGEST_SEARCHED: u64 = 64 << 20;

/// Each with what it would be without them. With `ignoring`, what git ignores is left out.
fn files_holding(folder: &Path, quotations: &Quotations, ignoring: bool) -> Vec<(PathBuf, String)> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(ignoring).hidden(false).parents(false).max_filesize(Some(LARGEST_SEARCHED));
    let files = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let files =
        files.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).map(ignore::DirEntry::into_path);
    let without =
        |path: PathBuf| Some((quotations.removed_from(&String::from_utf8_lossy(&fs::read(&path).ok()?))?, path));
    files.filter_map(without).map(|(text, path)| (path, text)).collect()
}

impl Sweep {
    /// Knowledge is the user's writing or their repository's, so only the files that they chose are altered. Returns
    /// the others.
    pub fn scrub_knowledge(&self, home: &Home) -> Result<Vec<Mention>> {
        let mut kept = Vec::new();
        for (path, text) in files_holding(&home.all_knowledge(), &self.erasure.distinctive, false) {
            let id = path.strip_prefix(home.root()).unwrap_or(&path).display().to_string();
            match self.order.also.contains(&id) {
                true => fs::write(&path, text).map_err(|cause| Error::disk(&path, cause))?,
                false => kept.push(Mention { title: id.clone(), id, place: MentionPlace::File }),
            }
        }
        Ok(kept)
    }

    /// Deletes the recordings of `turns` and the conversations of agents that were told. Returns the work that still
    /// holds the words.
    pub fn scrub_work(&self, home: &Home, turns: &[Turn]) -> Result<Vec<PathBuf>> {
        let turns = turns.iter().chain(&self.order.turns);
        let (mut remaining, mut doomed) =
            (Vec::new(), Vec::from_iter(turns.map(|(session, turn)| home.recording(session, *turn))));
        // An agent may keep its conversation in a form that cannot be searched.
        for task in self.tasks.values().filter(|task| self.came_of_it(task) || self.order.also.contains(&*task.id)) {
            let cell = Some(home.cell(&task.id)).filter(|cell| cell.exists());
            if task.may_be_running() { &mut remaining } else { &mut doomed }.extend(cell);
            doomed.push(home.kept_results(&task.pack.project));
        }
        for path in doomed.iter().filter(|path| path.exists()) {
            if path.is_dir() { remove_tree(path) } else { fs::remove_file(path) }
                .map_err(|cause| Error::disk(path, cause))?;
        }
        let work = [home.worktrees(), home.managed_projects()];
        let work = work.iter().flat_map(|folder| files_holding(folder, &self.erasure.distinctive, true));
        Ok(remaining.into_iter().chain(work.map(|(path, _)| path)).collect())
    }
}
