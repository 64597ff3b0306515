//! Puts a backup in place of a data folder's contents, which become a backup themselves.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::json;
use wilco_model::TaskId;
use wilco_redact::Redactor;

use crate::{
    Clock, ErrorKind, Home, Result,
    audit::{self, Actor},
    backups::{self, BESIDE_THE_DATABASE, Backup, BackupReason, DATABASE, MANIFEST, SWAPPING, files},
    cards, devices,
    forgetting::{self, ForgetOrder},
    passkeys, projects,
    store::{Tx, schema},
    tasks,
};

/// Where the backup is copied and checked, before anything is replaced.
const STAGING: &str = "restore.partial";
const DATABASE_FILES: [&str; 3] = [DATABASE, "wilco.db-wal", "wilco.db-shm"];

#[derive(Debug, Serialize)]
pub struct Restored {
    pub from: Backup,
    /// What was there before.
    pub replaced: Option<Backup>,
    /// These were links. What they pointed to is left as it was.
    pub unlinked: Vec<PathBuf>,
    /// They were under way when the backup was taken, and now wait for a retry.
    pub held_tasks: Vec<TaskId>,
    pub unpaired_devices: usize,
    /// The backup had some, and none is known to be enrolled still.
    pub has_lost_passkeys: bool,
}

/// What the user has to do again after a restore.
struct Staged {
    held_tasks: Vec<TaskId>,
    unpaired_devices: usize,
    has_lost_passkeys: bool,
}

/// Anywhere else, a folder called `projects` is not Wilco's to move.
pub fn require_a_place_for_data(home: &Home) -> Result<()> {
    let root = home.root();
    let is_new = fs::read_dir(root).ok().is_none_or(|mut files| files.next().is_none());
    let was_used = home.was_claimed() || home.database().exists() || !backups::list(home).is_empty();
    if is_new || (was_used && !root.join(MANIFEST).exists()) {
        return Ok(());
    }
    Err(ErrorKind::Invalid
        .because(format!("{} holds other files. Choose a data folder, or a new folder.", root.display())))
}

/// No daemon may be running on `home`. Its keys and token stay as they are. What has been forgotten there, in `from` or
/// where the backup was taken is forgotten again. Blocks on the disk.
pub fn restore(backup: &Backup, from: &Home, home: &Home, clock: &Clock) -> Result<Restored> {
    require_a_place_for_data(home)?;
    let _only_instance = home.claim()?;
    let (staging, swapping) = (home.root().join(STAGING), home.root().join(SWAPPING));
    files::remove(&staging)?;
    let elsewhere = [from.root(), &backup.home, &backup.path].into_iter().flat_map(ForgetOrder::all_kept_in);
    elsewhere.into_iter().try_for_each(|order| order.keep_in(home.root()))?;
    let enrolled = passkeys::rows_in(home).or_else(|| passkeys::rows_in(from));
    let staged = stage(backup, &staging, home, enrolled, clock).inspect_err(|_| drop(files::remove(&staging)));
    let Staged { held_tasks, unpaired_devices, has_lost_passkeys } = staged?;
    let contents = || DATABASE_FILES.into_iter().chain(BESIDE_THE_DATABASE);

    files::make_folder(&swapping)?;
    let present = Vec::from_iter(contents().filter(|name| home.root().join(name).symlink_metadata().is_ok()));
    let unlinked = present.iter().map(|name| home.root().join(name)).filter(|path| path.is_symlink()).collect();
    let replaced = (!present.is_empty()).then(|| Backup::new(home, BackupReason::Replaced, clock(), &home.backups()));
    if let Some(replaced) = &replaced {
        // Moved rather than copied, since the database may be too damaged to read.
        files::make_folder(&replaced.path)?;
        replaced.write_manifest(&replaced.path)?;
        present.iter().try_for_each(|name| files::set_aside(&home.root().join(name), &replaced.path.join(name)))?;
    }
    for name in contents().filter(|name| staging.join(name).exists()) {
        files::rename(&staging.join(name), &home.root().join(name))?;
    }
    files::remove(&staging).and(files::remove(&swapping))?;
    Ok(Restored { from: backup.clone(), replaced, unlinked, held_tasks, unpaired_devices, has_lost_passkeys })
}

/// What happened after the backup is not in it, so nothing in it may run or count again unasked.
fn stage(
    backup: &Backup,
    staging: &Path,
    home: &Home,
    enrolled: Option<passkeys::Rows>,
    clock: &Clock,
) -> Result<Staged> {
    files::copy_data(&backup.path, staging)?;
    ForgetOrder::all_kept_in(home.root())
        .into_iter()
        .try_for_each(|order| forgetting::apply_to_copy(order, staging).map(drop))?;
    let mut database = schema::open(&staging.join(DATABASE), |_| Ok(())).map_err(|error| match error.kind {
        ErrorKind::Conflict => error.kind.because("That backup was taken by a newer Wilco. Upgrade to restore it."),
        _ => error,
    })?;
    let verdict: String = database.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(ErrorKind::Failed.because(format!("That backup is damaged: {verdict}. Restore an earlier one.")));
    }
    Tx::run(&mut database, clock, Redactor::default(), |tx| {
        crate::records::projection::rebuild_if_due(tx)?;
        audit::epochs::mark_crashed(tx)?;
        let held = tasks::hold_after_restore(tx)?;
        cards::with_unused_receipt(tx)?.iter().try_for_each(|card| cards::void_receipt(tx, &card.id).map(drop))?;
        // A device or a passkey that was revoked since would come back.
        let unpaired = devices::remove_all(tx)?;
        let has_lost_passkeys = passkeys::remove_all(tx)? > 0 && enrolled.as_ref().is_none_or(Vec::is_empty);
        passkeys::insert_rows(tx, enrolled.unwrap_or_default())?;
        let [from, staged] = [backup.home.as_path(), staging].map(|root| Home::new(root).managed_projects());
        projects::move_managed(tx, &from, &staged, &home.managed_projects())?;
        let body = json!({"taken_at": backup.taken_at, "held_tasks": held, "unpaired_devices": unpaired});
        audit::append(tx, audit::TASKS, &Actor::user("cli"), "restored", body)?;
        audit::epochs::close_cleanly(tx).map(|()| Staged {
            held_tasks: held,
            unpaired_devices: unpaired,
            has_lost_passkeys,
        })
    })
}
