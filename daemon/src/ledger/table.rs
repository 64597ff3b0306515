//! The table of items that the user has put out of sight.

use std::collections::HashMap;

use rusqlite::Connection;
use wilco_model::Topic;

use crate::{
    Result,
    store::{Tx, rows},
};

/// The stamp that each had then, by its id.
pub fn dismissals(db: &Connection) -> Result<HashMap<String, String>> {
    Ok(rows(db, "SELECT * FROM dismissals", [], |row| row.try_into())?.into_iter().collect())
}

pub fn dismiss(tx: &Tx<'_>, item: &str, stamp: &str) -> Result<()> {
    tx.touch(Topic::Records);
    Ok(tx.execute("INSERT OR REPLACE INTO dismissals VALUES (?, ?)", [item, stamp]).map(drop)?)
}

pub fn bring_back(tx: &Tx<'_>, item: &str) -> Result<()> {
    if tx.execute("DELETE FROM dismissals WHERE item = ?", [item])? > 0 {
        tx.touch(Topic::Records);
    }
    Ok(())
}
