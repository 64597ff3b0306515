//! The SQL of a hard forget: its chores, and the columns of every table that can hold words.
//!
//! It also runs on backups, so it must suit every released version of the database.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use wilco_model::CardId;

use super::ForgetOrder;
use crate::{
    Result,
    store::{Json, Text, rows},
};

/// A table, its column of words, and SQL for whose each row is.
#[derive(Clone, Copy)]
pub struct Column(pub &'static str, pub &'static str, pub &'static str);

pub const COLUMNS: [Column; 8] = [
    Column("events", "body", "record"),
    Column("cards", "subject", "iif(outcome IS NULL, 'open ', '') || id"),
    Column("approvals", "resolution_reason", "card"),
    Column("tasks", "pack", "id"),
    Column("tasks", "work", "id"),
    Column("tasks", "reason", "id"),
    Column("task_log", "text", "task"),
    Column("exchanges", "content", "number || ' ' || session"),
];

impl Column {
    /// Visits the row with that rowid, or else every row, with its rowid, its owner and its text.
    pub fn visit(self, db: &Connection, only: Option<i64>, mut visit: impl FnMut(i64, &str, &str)) -> Result<()> {
        let (Self(table, column, owner), (first, last)) =
            (self, only.map_or((i64::MIN, i64::MAX), |rowid| (rowid, rowid)));
        let sql = format!(
            "SELECT rowid, {owner}, {column} FROM {table} WHERE {column} IS NOT NULL AND rowid BETWEEN ? AND ?"
        );
        let read = |row: &Row<'_>| {
            visit(row.get(0)?, row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
            Ok(())
        };
        rows(db, &sql, [first, last], read).map(drop)
    }

    pub fn replace(self, db: &Connection, rowid: i64, text: &str) -> Result<()> {
        Ok(db
            .execute(&format!("UPDATE {} SET {} = ? WHERE rowid = ?", self.0, self.1), params![text, rowid])
            .map(drop)?)
    }
}

type SessionCard = (CardId, Option<Text<Timestamp>>, String);

/// Each card that was raised in a conversation: its id, when it closed, and the session.
pub fn cards_by_session(db: &Connection) -> Result<Vec<SessionCard>> {
    rows(db, "SELECT id, closed_at, subject ->> 'session' FROM cards WHERE subject ->> 'session' != ''", [], |row| {
        row.try_into()
    })
}

/// Kept until the end, so that a crash cannot leave the job half done. Only while there is one may events be altered.
pub fn add_chore(db: &Connection, order: Option<&ForgetOrder>) -> Result<()> {
    Ok(db.execute("INSERT INTO chores VALUES ('forget', ?)", [order.map(Json)]).map(drop)?)
}

pub fn chores(db: &Connection) -> Result<Vec<(i64, ForgetOrder)>> {
    let read =
        |row: &Row<'_>| Ok((row.get(0)?, row.get::<_, Option<Json<_>>>(1)?.map(|order| order.0).unwrap_or_default()));
    rows(db, "SELECT rowid, detail FROM chores WHERE name = 'forget'", [], read)
}

/// What is left of the chore is to wipe the file.
pub fn finish_chore(db: &Connection, chore: i64) -> Result<()> {
    Ok(db.execute("UPDATE chores SET name = 'compact', detail = NULL WHERE rowid = ?", [chore]).map(drop)?)
}

pub fn is_wiping_due(db: &Connection) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM chores WHERE name = 'compact'")?.exists([])?)
}

pub fn mark_wiped(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM chores WHERE name = 'compact'")?)
}

/// Whichever version opens the backup makes its records again from the events.
pub fn finish_in_copy(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(
        "DELETE FROM records; INSERT INTO recall (recall) VALUES ('delete-all');
         DELETE FROM chores WHERE name = 'forget' AND detail IS NULL;
         INSERT INTO chores VALUES ('rebuild', NULL), ('compact', NULL)",
    )?)
}
