//! A hard forget in a backup. The backup stays at its version, so that an older Wilco can still restore it.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use wilco_agents::confine::remove_tree;

use super::{Order, sweep::Sweep};
use crate::{Error, Home, Result, backups, store::schema::LOCK_PATIENCE};

/// Returns whether its database held anything of it.
pub fn apply_to_copy(mut order: Order, folder: &Path) -> Result<bool> {
    let copy = Home::new(folder);
    let mut db = Connection::open_with_flags(copy.database(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(LOCK_PATIENCE)?;
    db.execute_batch("PRAGMA secure_delete = ON")?;
    let tx = db.transaction()?;
    order.trace(&tx)?;
    let sweep = Sweep::new(&tx, order, true)?;
    sweep.scrub_knowledge(&copy)?;
    let (targets, mut versions) = (sweep.find(&tx)?.targets, 0);
    tx.execute("INSERT INTO chores VALUES ('forget', NULL)", [])?;
    for id in &sweep.order.records {
        versions += tx.execute("UPDATE events SET body = NULL WHERE record = ? AND body IS NOT NULL", [id])?;
    }
    // A crash may have come between the erasing and the compacting.
    let is_due = tx.prepare("SELECT 1 FROM chores WHERE name = 'compact'")?.exists([])?;
    if versions + targets.len() == 0 && !is_due {
        return Ok(false);
    }
    sweep.erase(&tx, &targets)?;
    // Whichever version opens it makes these again from the events.
    tx.execute_batch(
        "DELETE FROM records; INSERT INTO recall (recall) VALUES ('delete-all');
         DELETE FROM chores WHERE name = 'forget' AND detail IS NULL;
         INSERT INTO chores VALUES ('rebuild', NULL), ('compact', NULL)",
    )?;
    tx.commit()?;
    db.execute_batch("PRAGMA journal_mode = DELETE; VACUUM; DELETE FROM chores WHERE name = 'compact'")?;
    Ok(true)
}

/// Returns those that are too damaged to alter.
pub(super) fn apply_to_backups(order: &Order, home: &Home) -> Result<Vec<PathBuf>> {
    for half_written in backups::unfinished(home) {
        remove_tree(&half_written).map_err(|cause| Error::disk(&half_written, cause))?;
    }
    let with_data =
        backups::list(home).into_iter().map(|backup| backup.path).filter(|path| Home::new(path).database().exists());
    Ok(with_data.filter(|folder| apply_to_copy(order.clone(), folder).is_err()).collect())
}
