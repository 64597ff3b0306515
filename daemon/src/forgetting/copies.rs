//! A hard forget in a backup. The backup stays at its version, so that an older Wilco can still restore it.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};
use wilco_agents::confine::remove_tree;

use super::{ForgetOrder, sweep::Sweep, table};
use crate::{Error, Home, Result, backups, records, store::schema::LOCK_PATIENCE};

/// Returns whether its database held anything of it.
pub fn apply_to_copy(mut order: ForgetOrder, folder: &Path) -> Result<bool> {
    let copy = Home::new(folder);
    let mut db = Connection::open_with_flags(copy.database(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(LOCK_PATIENCE)?;
    db.execute_batch("PRAGMA secure_delete = ON")?;
    let tx = db.transaction()?;
    order.trace(&tx)?;
    let sweep = Sweep::new(&tx, order, true)?;
    sweep.scrub_knowledge(&copy)?;
    let (targets, mut versions) = (sweep.find(&tx)?.targets, 0);
    table::add_chore(&tx, None)?;
    for id in &sweep.order.records {
        versions += records::erase_versions(&tx, id)?;
    }
    // A crash may have come between the erasing and the compacting.
    let is_due = table::is_wiping_due(&tx)?;
    if versions + targets.len() == 0 && !is_due {
        return Ok(false);
    }
    sweep.erase(&tx, &targets)?;
    table::finish_in_copy(&tx)?;
    tx.commit()?;
    db.execute_batch("PRAGMA journal_mode = DELETE; VACUUM")?;
    table::mark_wiped(&db).map(|()| true)
}

/// Returns those that are too damaged to alter.
pub(super) fn apply_to_backups(order: &ForgetOrder, home: &Home) -> Result<Vec<PathBuf>> {
    for half_written in backups::unfinished(home) {
        remove_tree(&half_written).map_err(|cause| Error::disk(&half_written, cause))?;
    }
    let with_data =
        backups::list(home).into_iter().map(|backup| backup.path).filter(|path| Home::new(path).database().exists());
    Ok(with_data.filter(|folder| apply_to_copy(order.clone(), folder).is_err()).collect())
}
