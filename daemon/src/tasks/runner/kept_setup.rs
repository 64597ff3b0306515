//! What a setup made, kept so that the next task with the same lock files need not run it.
//!
//! The copy is taken before any agent has run, and each task gets a copy of its own, so no change of one reaches another.
//! A spare copy is made ahead, which the next task takes with a rename.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};
use wilco_agents::confine::remove_tree;
use wilco_gate::is_behind_a_link;

use crate::{
    new_id,
    tasks::turns::{Turn, Turns},
};

const ORIGINAL: &str = "original";
const SPARE: &str = "spare";
/// Written last, so that a copy without one is incomplete.
const CONTENTS: &str = "contents.json";
/// For each project.
const MOST_KEPT: usize = 2;
/// Versions that no lock file pins move on, and so do the machine's tools.
pub const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
/// What only a build leaves.
const BUILT: [&str; 9] = ["build", "dist", "out", "target", "gen", "generated", "so", "dylib", "node"];

#[derive(Serialize, Deserialize)]
struct Contents {
    /// Of the worktree in which setup ran.
    name: String,
    /// Set if it suits no other tree.
    tree: Option<String>,
    /// Their places in the worktree. In a copy, each is named by its index.
    entries: Vec<String>,
    /// The files and links that hold the path of that worktree, as a virtual environment's do.
    with_the_path: Vec<PathBuf>,
    /// What its links lead to elsewhere on the machine, such as an interpreter.
    outside: Vec<PathBuf>,
}

/// One setup of one project. Whoever holds this has the turn at it.
pub struct KeptSetup {
    folder: PathBuf,
    turns: Turns,
    _turn: Turn,
}

pub fn is_from_a_build(entry: &str) -> bool {
    let path = Path::new(entry);
    path.extension().or(path.file_name()).is_some_and(|part| BUILT.iter().any(|built| part == *built))
}

/// How a task's own folders end. Names are all of one length, so that one can replace another even in a binary file.
fn path_ends(name: &str) -> [String; 2] {
    [format!("/worktrees/{name}"), format!("/cells/{name}")]
}

fn name_of(worktree: &Path) -> String {
    worktree.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// With modes, times and links as they are. Python's compiled files depend on the times.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let output = Command::new("cp").arg("-pPR").args([from, to]).stdin(Stdio::null()).output()?;
    output.status.success().then_some(()).ok_or_else(|| io::Error::other(String::from_utf8_lossy(&output.stderr)))
}

impl KeptSetup {
    pub async fn at(folder: PathBuf, turns: &Turns) -> Self {
        Self { _turn: turns.wait_for(&folder).await, folder, turns: turns.clone() }
    }

    fn contents(&self, worktree: &Path, tree: &str) -> Option<Contents> {
        let file = self.folder.join(CONTENTS);
        let contents: Contents = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        let has_room = |entry: &String| {
            let place = worktree.join(entry);
            place.symlink_metadata().is_err() && !is_behind_a_link(worktree, place.parent().unwrap_or(worktree))
        };
        let fits = file.metadata().ok()?.modified().ok()?.elapsed().is_ok_and(|age| age < KEPT_FOR)
            && contents.name.len() == name_of(worktree).len()
            && contents.tree.as_ref().is_none_or(|own| own == tree)
            && contents.outside.iter().all(|path| path.exists())
            && contents.entries.iter().all(has_room);
        fits.then_some(contents)
    }

    /// Puts a copy into a fresh worktree of `tree`. If there is none that fits, the turn comes back, for running setup.
    pub fn hand_out(self, worktree: &Path, tree: &str) -> Option<Self> {
        let Some(contents) = self.contents(worktree, tree) else { return Some(self) };
        if let Err(cause) = self.move_into(worktree, &contents) {
            tracing::warn!(%cause, "The kept setup could not be used, so it runs again.");
            contents.entries.iter().for_each(|entry| drop(remove_tree(&worktree.join(entry))));
            return Some(self);
        }
        self.in_the_background(|kept| kept.make_spare());
        None
    }

    fn move_into(&self, worktree: &Path, contents: &Contents) -> io::Result<()> {
        let taken = self.folder.join(new_id(8));
        self.make_spare().and_then(|()| fs::rename(self.folder.join(SPARE), &taken))?;
        let (old, new) =
            (AhoCorasick::new(path_ends(&contents.name)).map_err(io::Error::other)?, path_ends(&name_of(worktree)));
        for path in contents.with_the_path.iter().map(|path| taken.join(path)) {
            if let Ok(target) = path.read_link() {
                fs::remove_file(&path)
                    .and_then(|()| symlink(old.replace_all(&target.to_string_lossy(), &new), &path))?;
                continue;
            }
            let (before, bytes) = (path.metadata()?, old.replace_all_bytes(&fs::read(&path)?, &new));
            fs::remove_file(&path).and_then(|()| fs::write(&path, bytes))?;
            // Python would go on using what it compiled from a file of the same size and second.
            File::open(&path)?.set_modified(before.modified()? + Duration::from_secs(2))?;
            fs::set_permissions(&path, before.permissions())?;
        }
        for (index, place) in contents.entries.iter().map(|entry| worktree.join(entry)).enumerate() {
            fs::create_dir_all(place.parent().unwrap_or(worktree))?;
            fs::rename(taken.join(index.to_string()), place)?;
        }
        fs::remove_dir(taken)
    }

    /// Copies what setup has just `made` in the worktree. With `tree`, no other tree gets it.
    pub fn keep(self, worktree: &Path, made: Vec<String>, tree: Option<String>) -> io::Result<()> {
        let mut entries = Vec::from_iter(made.iter().map(|entry| entry.trim_end_matches('/').to_owned()));
        entries.sort_by(|a, b| Path::new(a).cmp(b.as_ref()));
        // Git names a folder that holds only ignored files both by itself and by those files.
        entries.dedup_by(|inner, outer| Path::new(inner).starts_with(outer));
        let original = self.folder.join(ORIGINAL);
        let _ = fs::remove_file(self.folder.join(CONTENTS));
        remove_tree(&self.folder).and_then(|()| fs::create_dir_all(&original))?;
        entries
            .iter()
            .enumerate()
            .try_for_each(|(index, entry)| copy(&worktree.join(entry), &original.join(index.to_string())))?;
        let contents =
            Contents { name: name_of(worktree), tree, entries, with_the_path: Vec::new(), outside: Vec::new() };
        self.in_the_background(|kept| {
            kept.survey(contents).and_then(|()| kept.make_spare()).map(|()| kept.drop_older())
        });
        Ok(())
    }

    /// On a thread of its own, which a stop does not wait for.
    fn in_the_background(self, work: impl FnOnce(&Self) -> io::Result<()> + Send + 'static) {
        std::thread::spawn(move || {
            work(&self).inspect_err(|cause| tracing::warn!(%cause, "A setup could not be kept."))
        });
    }

    fn survey(&self, mut contents: Contents) -> io::Result<()> {
        let (original, own) =
            (self.folder.join(ORIGINAL), AhoCorasick::new(path_ends(&contents.name)).map_err(io::Error::other)?);
        for entry in ignore::WalkBuilder::new(&original).standard_filters(false).build() {
            let entry = entry.map_err(io::Error::other)?;
            let (path, kind) = (entry.path(), entry.file_type());
            let has_the_path = if entry.path_is_symlink() {
                let target = path.read_link()?;
                let is_own = own.is_match(target.as_os_str().as_encoded_bytes());
                contents.outside.extend((!is_own && target.is_absolute() && target.exists()).then_some(target));
                is_own
            } else {
                // Python corrects the path in a compiled file as it loads it.
                let counts =
                    kind.is_some_and(|kind| kind.is_file()) && path.extension().is_none_or(|ending| ending != "pyc");
                counts && own.stream_find_iter(File::open(path)?).next().transpose()?.is_some()
            };
            contents
                .with_the_path
                .extend(path.strip_prefix(&original).ok().filter(|_| has_the_path).map(Path::to_owned));
        }
        fs::write(self.folder.join(CONTENTS), serde_json::to_vec(&contents)?)
    }

    fn make_spare(&self) -> io::Result<()> {
        if self.folder.join(SPARE).exists() {
            return Ok(());
        }
        for left_by_a_crash in
            fs::read_dir(&self.folder)?.flatten().filter(|it| it.file_name() != ORIGINAL && it.file_name() != CONTENTS)
        {
            let _ = remove_tree(&left_by_a_crash.path());
        }
        let draft = self.folder.join(new_id(8));
        let made = copy(&self.folder.join(ORIGINAL), &draft).and_then(|()| fs::rename(&draft, self.folder.join(SPARE)));
        made.inspect_err(|_| drop(remove_tree(&draft)))
    }

    fn drop_older(&self) {
        let others =
            fs::read_dir(self.folder.with_file_name("")).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut others = Vec::from_iter(others.filter(|folder| *folder != self.folder));
        others.sort_by_cached_key(|folder| std::cmp::Reverse(folder.metadata().and_then(|it| it.modified()).ok()));
        for folder in others.iter().skip(MOST_KEPT - 1) {
            if let Some(_turn) = self.turns.if_free(folder) {
                let _ = (fs::remove_file(folder.join(CONTENTS)), remove_tree(folder));
            }
        }
    }
}
