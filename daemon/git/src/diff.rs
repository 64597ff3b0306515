//! What changed between two commits.

use std::path::PathBuf;

use git2::{Delta, Diff, DiffFile, Oid, Patch, Repository, Tree};
use wilco_model::{FileChange, FileDiff, Result};

/// Bytes of patch text for one file, and for a whole review. Counts stay exact past them.
const LONGEST_PATCH: usize = 512 * 1024;
const ALL_PATCHES: usize = 8 << 20;

fn changes<'a>(repository: &'a Repository, from: &str, to: &str) -> Result<Diff<'a>> {
    let tree = |commit| repository.find_commit(Oid::from_str(commit)?)?.tree();
    // Content decides what is binary, so that no .gitattributes can hide a change from review.
    let mut options = git2::DiffOptions::new();
    Ok(repository.diff_tree_to_tree(Some(&tree(from)?), Some(&tree(to)?), Some(options.force_text(true)))?)
}

fn name(file: DiffFile<'_>) -> String {
    String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
}

/// A renamed file is there under both names.
pub fn changed_paths(repository: &Repository, from: &str, to: &str) -> Result<Vec<String>> {
    Ok(changes(repository, from, to)?.deltas().map(|delta| name(delta.new_file())).collect())
}

/// As [`changed_paths`], with the names exactly as they are on disk.
pub fn changed_files(repository: &Repository, from: &Tree<'_>, to: &Tree<'_>) -> Result<Vec<PathBuf>> {
    let diff = repository.diff_tree_to_tree(Some(from), Some(to), None)?;
    Ok(diff.deltas().filter_map(|delta| delta.new_file().path().map(Into::into)).collect())
}

/// Fits the patches into one answer. The shortest get their room first, so that generated files crowd nothing out.
pub fn abridge(files: &mut [FileDiff]) {
    let (mut by_length, mut room) = (Vec::from_iter(files), ALL_PATCHES);
    by_length.sort_by_key(|file| file.patch.len());
    for FileDiff { patch, truncated, .. } in by_length {
        if patch.len() > LONGEST_PATCH.min(room) {
            let start = &patch[..patch.floor_char_boundary(LONGEST_PATCH.min(room))];
            (*patch, *truncated) = (start[..start.rfind('\n').map_or(0, |end| end + 1)].to_owned(), true);
        }
        room -= patch.len();
    }
}

/// With every patch whole.
pub fn diff(repository: &Repository, from: &str, to: &str) -> Result<Vec<FileDiff>> {
    let mut diff = changes(repository, from, to)?;
    diff.find_similar(None)?;
    let is_binary = |file: DiffFile<'_>| repository.find_blob(file.id()).is_ok_and(|blob| blob.is_binary());
    let mut files = Vec::new();
    for (index, delta) in diff.deltas().enumerate() {
        let change = match delta.status() {
            Delta::Added => FileChange::Added,
            Delta::Deleted => FileChange::Deleted,
            Delta::Renamed => FileChange::Renamed,
            _ => FileChange::Modified,
        };
        let [old_mode, new_mode] = [delta.old_file(), delta.new_file()].map(|file| u32::from(file.mode()));
        let mut file = FileDiff {
            mode_change: (old_mode != new_mode && old_mode != 0 && new_mode != 0)
                .then(|| format!("{old_mode:o} → {new_mode:o}")),
            path: name(delta.new_file()),
            old_path: (change == FileChange::Renamed).then(|| name(delta.old_file())),
            change,
            added: 0,
            removed: 0,
            binary: is_binary(delta.old_file()) || is_binary(delta.new_file()),
            patch: String::new(),
            truncated: false,
        };
        if !file.binary
            && let Some(mut patch) = Patch::from_diff(&diff, index)?
        {
            (_, file.added, file.removed) = patch.line_stats()?;
            let printed = patch.to_buf()?;
            let text = String::from_utf8_lossy(&printed);
            file.patch = text.find("\n@@").map_or("", |header_end| &text[header_end + 1..]).to_owned();
        }
        files.push(file);
    }
    Ok(files)
}
