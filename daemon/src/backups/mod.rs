//! Backups: a folder with a consistent copy of the database, and the files that cannot be made again.
//!
//! They hold no key, token or certificate authority, so they can be kept anywhere that the ledger may be.

pub(crate) mod files;
mod schedule;
#[cfg(test)]
mod tests;

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wilco_model::word_for;

pub(crate) use self::schedule::take_if_due;
use crate::{Error, ErrorKind, Home, Result};

pub(crate) const MANIFEST: &str = "backup.json";
pub(crate) const DATABASE: &str = "wilco.db";
pub(crate) const BESIDE_THE_DATABASE: [&str; 4] = ["config.toml", "policy.toml", "knowledge", "projects"];
/// The ids of what was forgotten. The folder stands beside the database, so that no restore replaces it.
pub(crate) const FORGOTTEN: &str = "forgotten";
/// The extension of a backup that is still being written.
const PARTIAL: &str = "partial";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BackupReason {
    Daily,
    Manual,
    /// Before one.
    Migration,
    /// It is what a restore took the place of.
    Replaced,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Backup {
    pub path: PathBuf,
    pub taken_at: Timestamp,
    pub reason: BackupReason,
    /// Wilco's.
    pub version: String,
    /// The data folder that it was taken of.
    pub home: PathBuf,
}

impl Backup {
    pub(crate) fn new(home: &Home, reason: BackupReason, taken_at: Timestamp, under: &Path) -> Self {
        let name = format!("{}-{}", taken_at.strftime("%Y%m%dT%H%M%SZ"), word_for(&reason));
        let mut paths = (1..).map(|n| under.join(if n == 1 { name.clone() } else { format!("{name}-{n}") }));
        let path = paths.find(|path| !path.exists() && !path.with_added_extension(PARTIAL).exists());
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self { path: path.unwrap_or_default(), taken_at, reason, version, home: home.root().to_owned() }
    }

    fn at(path: &Path) -> Option<Self> {
        let written = serde_json::from_slice(&fs::read(path.join(MANIFEST)).ok()?).ok()?;
        Some(Self { path: path.to_owned(), ..written }).filter(|_| path.extension().is_none_or(|end| end != PARTIAL))
    }

    pub(crate) fn write_manifest(&self, folder: &Path) -> Result<()> {
        let path = folder.join(MANIFEST);
        let text = serde_json::to_vec_pretty(self).map_err(|cause| Error::disk(&path, cause))?;
        fs::write(&path, text).and_then(|()| files::sync(&path)).map_err(|cause| Error::disk(&path, cause))
    }
}

/// Works beside a running daemon, and does not hold it up. The new folder appears whole or not at all, in `under` or
/// else in the data folder's own `backups`. Blocks on the disk.
pub fn take(home: &Home, reason: BackupReason, now: Timestamp, under: Option<&Path>) -> Result<Backup> {
    require_no_unfinished_restore(home)?;
    home.require_data()?;
    let under = under.map_or_else(|| home.backups(), |folder| Home::new(folder).root().to_owned());
    if BESIDE_THE_DATABASE.iter().any(|name| under.starts_with(home.root().join(name))) {
        return Err(ErrorKind::Invalid.because("That folder is itself backed up. Choose another."));
    }
    let backup = Backup::new(home, reason, now, &under);
    let partial = backup.path.with_added_extension(PARTIAL);
    let write = || {
        files::copy_data(home.root(), &partial)?;
        files::copy_if_present(&home.root().join(FORGOTTEN), &partial.join(FORGOTTEN))?;
        backup.write_manifest(&partial)?;
        files::rename(&partial, &backup.path)
    };
    write().inspect_err(|_| drop(files::remove(&partial)))?;
    if under != home.backups() {
        home.note_copy(&backup.path)?;
    }
    Ok(backup)
}

/// Starting afresh by accident would let the good backups age out.
pub(crate) fn require_nothing_to_restore(home: &Home) -> Result<()> {
    require_no_unfinished_restore(home)?;
    if home.database().metadata().is_ok_and(|file| file.len() > 0) { Ok(()) } else { require_none(home) }
}

/// For a database that is about to be made.
pub(crate) fn require_none(home: &Home) -> Result<()> {
    if list(home).is_empty() {
        return Ok(());
    }
    let (database, backups) = (home.database(), home.backups());
    Err(ErrorKind::Conflict.because(format!(
        "{} is missing or empty. `wilco restore` brings a backup back; to start afresh, move {} away.",
        database.display(),
        backups.display()
    )))
}

/// A crash can leave one, and nothing will finish it.
pub(crate) fn unfinished(home: &Home) -> Vec<PathBuf> {
    let folders = fs::read_dir(home.backups()).into_iter().flatten().flatten().map(|folder| folder.path());
    folders.filter(|folder| folder.extension().is_some_and(|end| end == PARTIAL)).collect()
}

/// Oldest first.
pub fn list(home: &Home) -> Vec<Backup> {
    all_in(&home.backups())
}

fn all_in(folder: &Path) -> Vec<Backup> {
    let folders = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all = Vec::from_iter(folders.filter_map(|folder| Backup::at(&folder.path())));
    all.sort_by(|a, b| (a.taken_at, &a.path).cmp(&(b.taken_at, &b.path)));
    all
}

/// By its path or its name, or else the newest in a folder that was not set aside by a restore.
pub fn find(home: &Home, named: Option<&Path>) -> Result<Backup> {
    let newest_in = |folder: &Path| all_in(folder).into_iter().rfind(|backup| backup.reason != BackupReason::Replaced);
    let found = match named {
        Some(name) => Backup::at(name).or_else(|| Backup::at(&home.backups().join(name))).or_else(|| newest_in(name)),
        None => newest_in(&home.backups()),
    };
    let place = named.map_or_else(|| format!("in {}", home.backups().display()), |at| format!("at {}", at.display()));
    found.ok_or_else(|| {
        let advice = format!("Name a folder that holds a {MANIFEST}; `wilco backup --list` shows this data folder's.");
        ErrorKind::NotFound.because(format!("There is no backup {place}. {advice}"))
    })
}

/// It exists while the old contents are moved out and the new ones in.
pub(crate) const SWAPPING: &str = "restore.swapping";

/// A daemon must not start on half of one data folder and half of another.
fn require_no_unfinished_restore(home: &Home) -> Result<()> {
    match home.root().join(SWAPPING).exists() {
        true => Err(ErrorKind::Conflict.because("A restore was cut short. Run `wilco restore` again.")),
        false => Ok(()),
    }
}
