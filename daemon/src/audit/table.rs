//! The tables of entries and of open epochs.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{AuditEntry, LatestQuery, OWN_SCOPES, Page, epochs};
use crate::{
    Result,
    store::{Json, Text, Tx, rows},
};

/// Zero if the scope has no entry.
pub(crate) fn last_sequence(db: &Connection, scope: &str) -> Result<i64> {
    Ok(db.query_row("SELECT coalesce(max(sequence), 0) FROM audit WHERE scope = ?", [scope], |row| row.get(0))?)
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<AuditEntry> {
    Ok(AuditEntry {
        scope: row.get("scope")?,
        sequence: row.get("sequence")?,
        kind: row.get("kind")?,
        recorded_at: row.get("recorded_at")?,
        connection_id: row.get("connection_id")?,
        principal: row.get::<_, Json<_>>("principal")?.0,
        body: row.get::<_, Json<_>>("body")?.0,
        previous_hash: row.get("previous_hash")?,
        entry_hash: row.get("entry_hash")?,
        preimage_version: row.get("preimage_version")?,
    })
}

/// The sequence number and the hash of a scope's last entry.
pub fn last(db: &Connection, scope: &str) -> Result<Option<(i64, String)>> {
    let sql = "SELECT sequence, entry_hash FROM audit WHERE scope = ? ORDER BY sequence DESC LIMIT 1";
    Ok(rows(db, sql, [scope], |row| row.try_into())?.pop())
}

pub fn insert(tx: &Tx<'_>, e: &AuditEntry) -> Result<()> {
    let values = params![
        e.scope,
        e.sequence,
        e.kind,
        e.recorded_at,
        e.connection_id,
        Json(&e.principal),
        Json(&e.body),
        e.previous_hash,
        e.entry_hash,
        e.preimage_version
    ];
    Ok(tx.prepare_cached("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)?)
}

/// Up to 100 entries.
pub fn page(db: &Connection, scope: &str, Page { from, before, kind }: Page) -> Result<Vec<AuditEntry>> {
    let sql = format!(
        "SELECT * FROM audit WHERE scope = ?1 AND sequence >= ?2 AND sequence < ?3 AND kind = coalesce(?4, kind)
         ORDER BY sequence {} LIMIT 100",
        if before.is_some() { "DESC" } else { "ASC" }
    );
    rows(db, &sql, params![scope, from, before.unwrap_or(i64::MAX), kind], from_row)
}

/// Up to 100 entries of any scope, newest first, each with its position among all.
pub fn latest(
    db: &Connection,
    LatestQuery { before, scope, kind, all }: LatestQuery,
) -> Result<Vec<(i64, AuditEntry)>> {
    // The plus keeps SQLite to the table's own order.
    let sql =
        "SELECT rowid, * FROM audit WHERE rowid < ?1 AND +scope = coalesce(?2, scope) AND kind = coalesce(?3, kind)
               AND (?4 OR ?3 IS NOT NULL OR NOT (kind = 'grade' OR (kind = ?5 AND body ->> 'event' = ?6)))
               ORDER BY rowid DESC LIMIT 100";
    let values = params![before.unwrap_or(i64::MAX), scope, kind, all, epochs::MARKER, epochs::CLEAN];
    rows(db, sql, values, |row| Ok((row.get(0)?, from_row(row)?)))
}

/// Of a device or a passkey, also of one that is gone.
pub fn name_of(db: &Connection, id: &str) -> Result<Option<String>> {
    let sql = "SELECT name FROM devices WHERE id = ?1 UNION ALL SELECT name FROM passkeys WHERE id = ?1
               UNION ALL SELECT name FROM former_names WHERE id = ?1 LIMIT 1";
    Ok(rows(db, sql, [id], |row| row.get(0))?.pop())
}

pub fn entries(db: &Connection, scope: &str, from: i64, through: i64, most: i64) -> Result<Vec<AuditEntry>> {
    let sql = "SELECT * FROM audit WHERE scope = ? AND sequence BETWEEN ? AND ? ORDER BY sequence LIMIT ?";
    rows(db, sql, params![scope, from, through, most], from_row)
}

/// The scopes that have entries.
pub fn scopes(db: &Connection) -> Result<Vec<String>> {
    rows(db, "SELECT DISTINCT scope FROM audit ORDER BY scope", [], |row| row.get(0))
}

/// The `effect` entry of a decision.
pub fn decision(db: &Connection, scope: &str, id: &str) -> Result<Option<AuditEntry>> {
    let sql =
        "SELECT * FROM audit INDEXED BY decisions WHERE kind = 'effect' AND body ->> 'decision_id' = ? AND scope = ?";
    Ok(rows(db, sql, [id, scope], from_row)?.pop())
}

/// The sequence number of the first entry of this kind within `sequences`.
pub fn first_of_kind(db: &Connection, scope: &str, kind: &str, sequences: RangeInclusive<i64>) -> Result<Option<i64>> {
    let sql = "SELECT min(sequence) FROM audit WHERE scope = ? AND kind = ? AND sequence BETWEEN ? AND ?";
    Ok(db.query_row(sql, params![scope, kind, sequences.start(), sequences.end()], |row| row.get(0))?)
}

/// When the data folder was first used, by Wilco itself or by a script.
pub fn first_entry_at(db: &Connection) -> Result<Option<Timestamp>> {
    let sql = "SELECT min(recorded_at) FROM audit WHERE scope IN (?, ?, 'local') AND sequence = 1";
    Ok(db.query_row(sql, OWN_SCOPES, |row| row.get::<_, Option<Text<_>>>(0))?.map(|at| at.0))
}

pub fn epoch_start(tx: &Tx<'_>, scope: &str) -> Result<Option<i64>> {
    let mut query = tx.prepare_cached("SELECT from_sequence FROM open_epochs WHERE scope = ?")?;
    Ok(query.query_row([scope], |row| row.get(0)).optional()?)
}

pub fn open_epochs(db: &Connection) -> Result<Vec<String>> {
    rows(db, "SELECT scope FROM open_epochs", [], |row| row.get(0))
}

pub fn open_epoch(tx: &Tx<'_>, scope: &str, sequence: i64) -> Result<()> {
    Ok(tx.execute("INSERT INTO open_epochs VALUES (?, ?)", params![scope, sequence]).map(drop)?)
}

pub fn close_epoch(tx: &Tx<'_>, scope: &str) -> Result<()> {
    Ok(tx.execute("DELETE FROM open_epochs WHERE scope = ?", [scope]).map(drop)?)
}
