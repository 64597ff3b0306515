//! Takes what is left of deleted content out of the database and its log, in steps too short to hold anyone up.
//!
//! `secure_delete` clears a row where it is deleted, but not the copies that it left behind when it moved between
//! pages. `VACUUM` would, but it blocks every writer for as long as the whole database takes to write. So the unused
//! middle of each page is cleared in the file itself. No byte that SQLite reads changes, so a crash can do no harm.

use std::{fs::File, ops::Range, os::unix::fs::FileExt, path::Path, sync::Arc, time::Duration};

use rusqlite::{Connection, TransactionBehavior};

use super::{Store, schema::LOCK_PATIENCE};
use crate::{Error, ErrorKind, Result, blocking};

const PAGES_AT_ONCE: u32 = 512;
/// Pages of other kinds start with a page number, whose first byte is zero up to here: 64 GB.
const LAST_PAGE: u32 = 1 << 24;
const BETWEEN_TRIES: Duration = Duration::from_millis(20);
const MOST_TRIES: u32 = 1500;

/// The unused middle of a table's or an index's page, by SQLite's file format, if anything is in it.
fn leftover(number: u32, page: &[u8]) -> Option<Range<usize>> {
    let start = if number == 1 { 100 } else { 0 };
    let two_bytes = |at: usize| usize::from(u16::from_be_bytes([page[start + at], page[start + at + 1]]));
    let header = match page[start] {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let unused = start + header + 2 * two_bytes(3)..two_bytes(5);
    page.get(unused.clone())?.iter().any(|byte| *byte != 0).then_some(unused)
}

fn pragma(db: &Connection, name: &str) -> Result<u32> {
    Ok(db.pragma_query_value(None, name, |row| row.get(0))?)
}

/// Returns false if a reader is in the way. It does not wait for one.
fn try_to_empty_log(db: &Connection) -> Result<bool> {
    db.busy_timeout(Duration::ZERO)?;
    let is_blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    db.busy_timeout(LOCK_PATIENCE)?;
    Ok(!is_blocked?)
}

/// Clears some pages from `first` on, and says whether more follow. None if another connection is in the way.
fn try_to_clear(db: &mut Connection, file: &File, first: u32) -> Result<Option<bool>> {
    // The file is the whole database only while the log is empty, and nobody else can write.
    let version = pragma(db, "data_version")?;
    if !try_to_empty_log(db)? {
        return Ok(None);
    }
    let lock = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if pragma(&lock, "data_version")? != version {
        return Ok(None);
    }
    let (size, last) = (pragma(&lock, "page_size")?, pragma(&lock, "page_count")?.min(LAST_PAGE));
    // Wilco never turns that on, but these maps would look like the pages of a table.
    let has_maps = pragma(&lock, "auto_vacuum")? != 0;
    let is_a_map = |number: u32| has_maps && number % (size / 5 + 1) == 2;
    let mut page = vec![0; size as usize];
    let clear = |number: u32| {
        let offset = u64::from(number - 1) * u64::from(size);
        file.read_exact_at(&mut page, offset)?;
        leftover(number, &page)
            .map_or(Ok(()), |unused| file.write_all_at(&vec![0; unused.len()], offset + unused.start as u64))
    };
    let cleared = (first..=last).take(PAGES_AT_ONCE as usize).filter(|number| !is_a_map(*number)).try_for_each(clear);
    lock.commit()?;
    // Its own copies of the pages would bring the leftovers back.
    db.execute_batch("PRAGMA shrink_memory")?;
    cleared.map_err(|cause| Error::disk(Path::new(db.path().unwrap_or_default()), cause))?;
    Ok(Some(first + PAGES_AT_ONCE <= last))
}

impl Store {
    pub async fn wipe(&self) -> Result<()> {
        let open = async || File::options().read(true).write(true).open(&self.path).map(Arc::new);
        let file = self.file.get_or_try_init(open).await.map_err(|cause| Error::disk(&self.path, cause))?;
        let (mut first, mut tries) = (1, 0);
        while tries < MOST_TRIES {
            let (to_clear, to_sync, path) = (file.clone(), file.clone(), self.path.clone());
            let Some(has_more) = self.run(move |db| try_to_clear(db, &to_clear, first)).await? else {
                tries += 1;
                tokio::time::sleep(BETWEEN_TRIES).await;
                continue;
            };
            blocking(move || to_sync.sync_data().map_err(|cause| Error::disk(&path, cause))).await?;
            if !has_more {
                return Ok(());
            }
            (first, tries) = (first + PAGES_AT_ONCE, 0);
        }
        Err(ErrorKind::Conflict.because(
            "Another program is reading wilco.db, so its log still holds the words. Close it, and Wilco will finish.",
        ))
    }
}
