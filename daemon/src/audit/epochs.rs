//! An epoch is a run of a scope's entries that ends in a marker. Only a closed one shows that its end is not cut off.

use rusqlite::{OptionalExtension, params};
use serde_json::json;

use super::{Actor, link};
use crate::{
    Daemon, Result,
    store::{Tx, rows},
};

/// Closing this often lets every page of a long export reach its marker, and so be checked alone.
pub const LONGEST_EPOCH: i64 = 1000;
pub const MARKER: &str = "recovery";
pub const CLEAN: &str = "clean_stop";
const UNCLEAN: &str = "unclean_stop";

pub(super) fn extend(tx: &Tx<'_>, scope: &str, sequence: i64) -> Result<()> {
    match start_of(tx, scope)? {
        None => Ok(tx.execute("INSERT INTO open_epochs VALUES (?, ?)", params![scope, sequence]).map(drop)?),
        Some(start) if sequence - start + 1 >= LONGEST_EPOCH => close(tx, scope, CLEAN),
        Some(_) => Ok(()),
    }
}

fn start_of(tx: &Tx<'_>, scope: &str) -> Result<Option<i64>> {
    let mut query = tx.prepare_cached("SELECT from_sequence FROM open_epochs WHERE scope = ?")?;
    Ok(query.query_row([scope], |row| row.get(0)).optional()?)
}

fn close(tx: &Tx<'_>, scope: &str, event: &str) -> Result<()> {
    let Some(start) = start_of(tx, scope)? else { return Ok(()) };
    let body = json!({
        "event": event,
        "epoch_id": format!("{scope}-{start}"),
        "from_sequence": start,
        "through_sequence": super::last_sequence(tx, scope)?,
    });
    link(tx, scope, &Actor::daemon(), MARKER, body)?;
    Ok(tx.execute("DELETE FROM open_epochs WHERE scope = ?", [scope]).map(drop)?)
}

fn close_all(tx: &Tx<'_>, event: &str) -> Result<()> {
    let scopes: Vec<String> = rows(tx, "SELECT scope FROM open_epochs", [], |row| row.get(0))?;
    scopes.iter().try_for_each(|scope| close(tx, scope, event))
}

/// At a start, any that is still open was left by a crash.
pub(crate) fn mark_crashed(tx: &Tx<'_>) -> Result<()> {
    close_all(tx, UNCLEAN)
}

pub(crate) fn close_cleanly(tx: &Tx<'_>) -> Result<()> {
    close_all(tx, CLEAN)
}

impl Daemon {
    /// The scope's next entry opens another.
    pub async fn close_epoch(&self, scope: String) -> Result<()> {
        self.store.write(move |tx| close(tx, &scope, CLEAN)).await
    }

    /// The last thing that a clean stop does.
    pub async fn close_epochs(&self) -> Result<()> {
        self.store.write_quietly(close_cleanly).await
    }
}
