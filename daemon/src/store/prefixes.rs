//! Ids that were cut short.

use rusqlite::Connection;

use super::rows;
use crate::{ErrorKind, Result};

const MOST_NAMED: usize = 5;

/// A few of the ids in `table` that start so. What is closed counts too, so that a prefix never comes to mean another.
pub fn ids_starting(db: &Connection, table: &str, prefix: &str) -> Result<Vec<String>> {
    let sql = format!("SELECT id FROM {table} WHERE ?1 != '' AND id >= ?1 AND id < ?1 || '~' LIMIT {}", MOST_NAMED + 1);
    rows(db, &sql, [prefix.trim().to_lowercase()], |row| row.get(0))
}

/// None if nothing was found. It is an error if `typed` could mean several.
pub fn the_only(typed: &str, mut found: Vec<String>) -> Result<Option<String>> {
    found.sort();
    found.dedup();
    if found.len() < 2 || found.iter().any(|id| id == typed) {
        return Ok(found.into_iter().next());
    }
    let more = if found.len() > MOST_NAMED { " and more" } else { "" };
    found.truncate(MOST_NAMED);
    Err(ErrorKind::Invalid.because(format!("{typed:?} could be {}{more}. Give more of the id.", found.join(", "))))
}
