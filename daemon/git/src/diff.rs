//! What changed between two commits.

use std::{
    collections::HashMap,
    fs,
    path::{Component, Path, PathBuf},
    thread,
};

use git2::{DiffOptions, ObjectType, Oid, Patch};
use wilco_model::{ErrorKind, FileChange, FileDiff, Result, short_digest};

use crate::{
    Git, Repository,
    generated::is_generated,
    objects::Objects,
    repository::{self, SUBMODULE, fields, text},
};

/// Bytes of patch text for one file, and for a whole review. Counts stay exact past them.
const LONGEST_PATCH: usize = 512 * 1024;
const ALL_PATCHES: usize = 8 << 20;
/// The same two limits for a page that fetches the rest as it is opened.
const LONGEST_UNFOLDED: usize = 48_000;
const ALL_UNFOLDED: usize = 1_500_000;
/// Unchanged lines around a change.
const USUAL_CONTEXT: u32 = 3;
/// The library adds and doubles it as a signed number.
const ALL_CONTEXT: u32 = 1 << 28;
const DIGEST_DIGITS: usize = 16;
/// A larger file on disk is shown as binary.
const LARGEST_READ: u64 = 2 << 20;

/// Git is slow to open loose objects, so a change of more files than this is read by several processes.
const WORTH_A_READER: usize = 200;
const MOST_READERS: usize = 4;

/// Git looks no further for the zero byte that makes a file binary.
const SNIFFED: usize = 8000;

/// One path's place in two trees.
pub(crate) struct Change {
    /// Before and after. They differ only for a rename.
    pub paths: [PathBuf; 2],
    /// 0 where there is no file.
    pub modes: [u32; 2],
    ids: [String; 2],
}

/// `from` and `to` are commits or trees.
pub(crate) fn changes(repository: &Repository, from: &str, to: &str, finds_renames: bool) -> Result<Vec<Change>> {
    changes_in(repository, from, to, finds_renames, &[])
}

/// With no `paths`, in the whole tree.
fn changes_in(
    repository: &Repository,
    from: &str,
    to: &str,
    finds_renames: bool,
    paths: &[&str],
) -> Result<Vec<Change>> {
    let renames = if finds_renames { "--find-renames" } else { "--no-renames" };
    let command = ["--literal-pathspecs", "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"];
    let printed = repository.git().wait_for([&command, &[renames, from, to, "--"][..], paths].concat())?;
    let mut fields = fields(&printed);
    let next = || {
        let header = text(fields.next()?.strip_prefix(b":")?);
        let [old_mode, new_mode, old_id, new_id, status] = header.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let old = repository::path(fields.next()?);
        let new = if status.starts_with('R') { repository::path(fields.next()?) } else { old.clone() };
        Some(Change {
            paths: [old, new],
            modes: [old_mode, new_mode].map(repository::mode),
            ids: [old_id, new_id].map(str::to_owned),
        })
    };
    Ok(std::iter::from_fn(next).collect())
}

/// A renamed file is there under both names.
pub fn changed_paths(repository: &Repository, from: &str, to: &str) -> Result<Vec<String>> {
    Ok(changed_files(repository, from, to)?.iter().map(|path| path.to_string_lossy().into_owned()).collect())
}

/// As [`changed_paths`], with the names exactly as they are on disk.
pub(crate) fn changed_files(repository: &Repository, from: &str, to: &str) -> Result<Vec<PathBuf>> {
    Ok(changes(repository, from, to, false)?.into_iter().map(|Change { paths: [_, path], .. }| path).collect())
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

/// Leaves out whole patches: generated ones, long ones, and those past the first screens.
pub fn fold(files: &mut [FileDiff]) {
    let mut room = ALL_UNFOLDED;
    for file in files.iter_mut().filter(|file| !file.patch.is_empty()) {
        if file.generated || file.patch.len() > LONGEST_UNFOLDED.min(room) {
            (file.patch, file.truncated) = (String::new(), true);
        }
        room -= file.patch.len();
    }
}

/// One file of a diff.
#[derive(Clone)]
pub struct FileChoice {
    /// Its name afterwards.
    pub path: String,
    /// Its name before. With it, the rest of the tree need not be searched for a rename.
    pub old_path: Option<String>,
    /// Its patch is one hunk with every line.
    pub whole: bool,
}

/// None if it did not change.
pub fn diff_of(
    repository: &Repository,
    from: &str,
    to: &str,
    FileChoice { path, old_path, whole }: FileChoice,
) -> Result<Option<FileDiff>> {
    let is_plain = |name: &&str| {
        let parts = Vec::from_iter(Path::new(name).components());
        // A name that is not UTF-8 has lost its bytes.
        !parts.is_empty()
            && parts.iter().all(|part| matches!(part, Component::Normal(_)))
            && !name.contains(['\0', '\u{fffd}'])
    };
    let names = old_path.as_deref().map(|old_path| vec![old_path, &path]).filter(|names| names.iter().all(is_plain));
    let mut changes = changes_in(repository, from, to, true, &names.unwrap_or_default())?;
    changes.retain(|change| change.paths[1].to_string_lossy() == path);
    Ok(patches(repository.git(), &changes, if whole { ALL_CONTEXT } else { USUAL_CONTEXT })?.pop())
}

/// Where each of these lines of `from` is in `to`: None for one that was changed or removed.
pub fn follow_lines(
    repository: &Repository,
    from: &str,
    to: &str,
    lines: &[(String, u32)],
) -> Result<Vec<Option<(String, u32)>>> {
    let mut changes = changes(repository, from, to, true)?;
    changes.retain(|change| lines.iter().any(|(path, _)| change.paths[0].to_string_lossy() == *path));
    let files = patches(repository.git(), &changes, 0)?;
    let follow = |(path, line): &(String, u32)| match files
        .iter()
        .find(|file| file.old_path.as_ref().unwrap_or(&file.path) == path)
    {
        None => Some((path.clone(), *line)),
        Some(file) if file.binary => None,
        Some(file) => Some((file.path.clone(), line_after(&file.patch, *line)?)),
    };
    Ok(lines.iter().map(follow).collect())
}

/// For a patch with no context.
fn line_after(patch: &str, line: u32) -> Option<u32> {
    let range = |range: &str| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        start.parse::<u32>().ok().zip(count.parse::<u32>().ok())
    };
    let mut moved = line;
    for header in patch.lines().filter_map(|line| line.strip_prefix("@@ -")) {
        let (old, new) = header.split_once(" @@")?.0.split_once(" +")?;
        let ((start, removed), (_, added)) = (range(old)?, range(new)?);
        // A hunk that removes nothing names the line before it.
        if (start..start + removed).contains(&line) {
            return None;
        } else if start < line {
            moved = moved + added - removed;
        }
    }
    Some(moved)
}

/// With every patch whole.
pub fn diff(repository: &Repository, from: &str, to: &str) -> Result<Vec<FileDiff>> {
    let changes = changes(repository, from, to, true)?;
    let cores = thread::available_parallelism().map_or(1, usize::from).min(MOST_READERS);
    let shares = changes.chunks(changes.len().div_ceil(cores).max(WORTH_A_READER));
    thread::scope(|scope| {
        let readers = Vec::from_iter(
            shares
                .map(|share| (share, repository.git()))
                .map(|(share, git)| scope.spawn(move || patches(git, share, USUAL_CONTEXT))),
        );
        let crashed = |_| Err(ErrorKind::Failed.because("Comparing the files crashed. Please report it."));
        let parts = readers.into_iter().map(|reader| reader.join().unwrap_or_else(crashed));
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

fn patches(git: Git, changes: &[Change], context: u32) -> Result<Vec<FileDiff>> {
    let ids = Vec::from_iter(changes.iter().flat_map(|change| {
        // Git answers an empty name at once, and would fetch or search for any other that it lacks.
        [0, 1].map(|side| if matches!(change.modes[side], 0 | SUBMODULE) { "" } else { &*change.ids[side] })
    }));
    let (mut files, mut sides) = (Vec::new(), Vec::new());
    Objects::start(git)?.read("blob", &ids, |content| {
        let (Change { paths, modes, ids }, side) = (&changes[files.len()], sides.len());
        let [old_path, path] = paths.each_ref().map(|path| path.to_string_lossy().into_owned());
        let lost =
            || ErrorKind::Failed.because(format!("The repository lacks the content of {path}. Run `git fsck` there."));
        sides.push(match modes[side] {
            0 => None,
            SUBMODULE => Some(format!("Subproject commit {}\n", ids[side]).into_bytes()),
            _ => Some(content.ok_or_else(lost)?),
        });
        if let [before, after] = &sides[..] {
            let mut file = compare(path, before.as_deref(), after.as_deref(), context)?;
            file.mode_change =
                (modes[0] != modes[1] && !modes.contains(&0)).then(|| format!("{:o} → {:o}", modes[0], modes[1]));
            file.digest = short_digest(&(ids, modes), DIGEST_DIGITS);
            if paths[0] != paths[1] {
                (file.change, file.old_path) = (FileChange::Renamed, Some(old_path));
            }
            files.push(file);
            sides.clear();
        }
        Ok(())
    })?;
    Ok(files)
}

/// Content decides what is binary, so that no .gitattributes can hide a change from review.
fn compare(path: String, before: Option<&[u8]>, after: Option<&[u8]>, context: u32) -> Result<FileDiff> {
    let change = match (before, after) {
        (None, _) => FileChange::Added,
        (_, None) => FileChange::Deleted,
        _ => FileChange::Modified,
    };
    let generated = is_generated(&path, before, after);
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let binary = [before, after].iter().any(|content| content[..content.len().min(SNIFFED)].contains(&0));
    let mut file = FileDiff { path, change, binary, generated, ..FileDiff::default() };
    if !binary {
        let mut options = DiffOptions::new();
        let mut patch =
            Patch::from_buffers(before, None, after, None, Some(options.force_text(true).context_lines(context)))?;
        (_, file.added, file.removed) = patch.line_stats()?;
        let printed = text(&patch.to_buf()?);
        file.patch = printed.find("\n@@").map_or("", |header_end| &printed[header_end + 1..]).to_owned();
    }
    Ok(file)
}

/// How `paths` in `folder` differ from the commit. Nothing is written, and no link is followed.
pub fn diff_on_disk(repository: &Repository, commit: &str, folder: &Path, paths: Vec<String>) -> Result<Vec<FileDiff>> {
    let (listed, mut files) = (repository.files(commit)?, Vec::new());
    let committed = listed.iter().filter(|file| file.mode != SUBMODULE).map(|file| (&file.path, &file.id));
    let committed = HashMap::<_, _>::from_iter(committed);
    for path in paths {
        let old = committed.get(&path).map(|id| repository.blob(id)).transpose()?.flatten();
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
        if old != new {
            let new_id = new.as_ref().map(|content| Oid::hash_object(ObjectType::Blob, content)).transpose()?;
            let digest = short_digest(&(committed.get(&path), new_id.map(|id| id.to_string())), DIGEST_DIGITS);
            files.push(FileDiff { digest, ..compare(path, old.as_deref(), new.as_deref(), USUAL_CONTEXT)? });
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_past_what_was_added_and_removed_around_it() {
        let (before, after) = ("a\nb\nc\nd\ne\nf\n", "new\na\nb\nnew\nnew\nc\nchanged\nf\nnew\n");
        let file = compare("f".into(), Some(before.as_bytes()), Some(after.as_bytes()), 0).unwrap();
        let followed = Vec::from_iter((1..=6).map(|line| line_after(&file.patch, line)));
        assert_eq!(followed, [Some(2), Some(3), Some(6), None, None, Some(8)]);
    }

    #[test]
    fn folding_keeps_the_first_ordinary_patches_whole_and_cuts_none() {
        let file = |bytes, generated| FileDiff { patch: "x".repeat(bytes), generated, ..FileDiff::default() };
        let mut files = vec![file(10, true), file(LONGEST_UNFOLDED + 1, false), file(0, true)];
        files.extend(std::iter::repeat_n(file(30_000, false), 51));
        fold(&mut files);
        let left_out = Vec::from_iter((0..files.len()).filter(|at| files[*at].truncated));
        assert_eq!(left_out, [0, 1, 53]);
        assert!(files.iter().all(|file| file.patch.is_empty() || (!file.truncated && file.patch.len() == 30_000)));
    }
}
