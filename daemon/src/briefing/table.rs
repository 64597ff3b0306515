//! The one row that says when the user last talked.

use jiff::{Timestamp, civil::Date};
use rusqlite::{Connection, params};

use crate::{
    Result,
    store::{Text, Tx},
};

/// The user's latest turn, and the last one of the talk before.
pub fn turns(db: &Connection) -> Result<[Option<Timestamp>; 2]> {
    let read = |row: &rusqlite::Row<'_>| Ok([row.get::<_, Option<Text<_>>>(0)?, row.get(1)?]);
    Ok(db.query_row("SELECT latest, earlier FROM talk", [], read)?.map(|at| at.map(|at| at.0)))
}

pub fn set_turns(tx: &Tx<'_>, latest: Timestamp, earlier: Option<Timestamp>) -> Result<()> {
    Ok(tx.execute("UPDATE talk SET latest = ?, earlier = ?", params![Text(latest), earlier.map(Text)]).map(drop)?)
}

/// Returns false if that day's offer was taken already.
pub fn take_offer(tx: &Tx<'_>, day: Date) -> Result<bool> {
    Ok(tx.execute("UPDATE talk SET offered_on = ?1 WHERE offered_on IS NOT ?1", [Text(day)])? == 1)
}
