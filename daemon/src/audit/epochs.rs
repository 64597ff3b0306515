//! An epoch is a run of a scope's entries that ends in a marker. Only a closed one shows that its end is not cut off.

use serde_json::json;

use super::{Actor, link, table};
use crate::{Result, store::Tx};

/// Closing this often lets every page of a long export reach its marker, and so be checked alone.
pub const LONGEST_EPOCH: i64 = 1000;
pub const MARKER: &str = "recovery";
pub const CLEAN: &str = "clean_stop";
const UNCLEAN: &str = "unclean_stop";

pub(super) fn extend(tx: &Tx<'_>, scope: &str, sequence: i64) -> Result<()> {
    match table::epoch_start(tx, scope)? {
        None => table::open_epoch(tx, scope, sequence),
        Some(start) if sequence - start + 1 >= LONGEST_EPOCH => close(tx, scope, CLEAN),
        Some(_) => Ok(()),
    }
}

pub(crate) fn close(tx: &Tx<'_>, scope: &str, event: &str) -> Result<()> {
    let Some(start) = table::epoch_start(tx, scope)? else { return Ok(()) };
    let body = json!({
        "event": event,
        "epoch_id": format!("{scope}-{start}"),
        "from_sequence": start,
        "through_sequence": super::last_sequence(tx, scope)?,
    });
    link(tx, scope, &Actor::daemon(), MARKER, body)?;
    table::close_epoch(tx, scope)
}

fn close_all(tx: &Tx<'_>, event: &str) -> Result<()> {
    table::open_epochs(tx)?.iter().try_for_each(|scope| close(tx, scope, event))
}

/// At a start, any that is still open was left by a crash.
pub(crate) fn mark_crashed(tx: &Tx<'_>) -> Result<()> {
    close_all(tx, UNCLEAN)
}

pub(crate) fn close_cleanly(tx: &Tx<'_>) -> Result<()> {
    close_all(tx, CLEAN)
}
