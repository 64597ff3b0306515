//! The table of self-checks.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use wilco_model::{Slot, Topic};

use super::SelfCheck;
use crate::{
    Result,
    store::{Json, Text, Tx, rows},
};

/// By the digest of the binding, and the slot.
pub fn all(db: &Connection) -> Result<BTreeMap<(String, Slot), SelfCheck>> {
    let all = rows(db, "SELECT * FROM self_checks", [], |row| row.try_into())?;
    Ok(all.into_iter().map(|(key, Text(slot), Json(check))| ((key, slot), check)).collect())
}

pub fn save(tx: &Tx<'_>, key: &str, slot: Slot, check: &SelfCheck) -> Result<()> {
    tx.touch(Topic::Models);
    Ok(tx
        .execute("INSERT OR REPLACE INTO self_checks VALUES (?, ?, ?)", params![key, Text(slot), Json(check)])
        .map(drop)?)
}
