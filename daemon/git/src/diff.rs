//! What changed between two commits.

use std::{
    fs,
    path::{Path, PathBuf},
};

use git2::{Delta, Diff, DiffFile, Oid, Patch, Repository, Tree};
use wilco_model::{FileChange, FileDiff, Result};

/// Bytes of patch text for one file, and for a whole review. Counts stay exact past them.
const LONGEST_PATCH: usize = 512 * 1024;
const ALL_PATCHES: usize = 8 << 20;
/// A larger file on disk is shown as binary.
const LARGEST_READ: u64 = 2 << 20;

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
            fill(&mut file, &mut patch)?;
        }
        files.push(file);
    }
    Ok(files)
}

fn fill(file: &mut FileDiff, patch: &mut Patch<'_>) -> Result<()> {
    (_, file.added, file.removed) = patch.line_stats()?;
    let printed = patch.to_buf()?;
    let text = String::from_utf8_lossy(&printed);
    file.patch = text.find("\n@@").map_or("", |header_end| &text[header_end + 1..]).to_owned();
    Ok(())
}

/// How `paths` in `folder` differ from the commit. Nothing is written, and no link is followed.
pub fn diff_on_disk(repository: &Repository, commit: &str, folder: &Path, paths: Vec<String>) -> Result<Vec<FileDiff>> {
    let (tree, mut files) = (repository.find_commit(Oid::from_str(commit)?)?.tree()?, Vec::new());
    for path in paths {
        let old = tree.get_path(path.as_ref()).and_then(|entry| repository.find_blob(entry.id())).ok();
        let place = folder.join(&path);
        let is_reached =
            place.ancestors().skip(1).take_while(|above| *above != folder).all(|above| !above.is_symlink());
        let new = match place.symlink_metadata().ok().filter(|_| is_reached) {
            Some(file) if file.is_symlink() => {
                place.read_link().ok().map(|to| to.into_os_string().into_encoded_bytes())
            }
            Some(file) if file.is_file() && file.len() > LARGEST_READ => Some(vec![0]),
            Some(file) if file.is_file() => fs::read(&place).ok(),
            _ => None,
        };
        let (before, after) = (old.as_ref().map(git2::Blob::content), new.as_deref());
        let change = match (before, after) {
            _ if before == after => continue,
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Deleted,
            _ => FileChange::Modified,
        };
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        let (old_path, added, removed, mode_change, patch, truncated) = Default::default();
        let binary = before.contains(&0) || after.contains(&0);
        let mut file = FileDiff { path, old_path, change, added, removed, binary, mode_change, patch, truncated };
        if !binary {
            fill(&mut file, &mut Patch::from_buffers(before, None, after, None, None)?)?;
        }
        files.push(file);
    }
    Ok(files)
}
