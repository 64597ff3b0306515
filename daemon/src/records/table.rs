//! The tables of events, of the records that they add up to, and of the search index.

use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use wilco_model::{About, Record, RecordBody, RecordId, Shelf, Topic};
use wilco_redact::letters;

use super::RecordQuery;
use crate::{
    ErrorKind, Result, audit,
    records::{RecordEvent, events::Cause},
    store::{Json, Text, Tx, rows},
};

const WORDS: &str = "lower(ifnull(record ->> 'title', '') || ' ' || ifnull(record ->> 'text', ''))";

fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Record>> {
    rows(db, &format!("SELECT record FROM records WHERE {condition}"), params, |row| Ok(row.get::<_, Json<_>>(0)?.0))
}

pub(crate) fn find(db: &Connection, id: &RecordId) -> Result<Record> {
    let missing = || {
        ErrorKind::NotFound
            .because(format!("There is no item {id:?}. It may have been undone or forgotten."))
            .with_command("wilco ledger list")
    };
    select(db, "id = ?", [id])?.pop().ok_or_else(missing)
}

/// Oldest first.
pub(crate) fn on(db: &Connection, shelf: Shelf) -> Result<Vec<Record>> {
    select(db, "shelf = ? ORDER BY scope, number", [Text(shelf)])
}

/// Newest first.
pub(crate) fn latest(db: &Connection, shelf: Shelf, scope: &str, limit: u32) -> Result<Vec<Record>> {
    select(db, "shelf = ? AND scope = ? ORDER BY number DESC LIMIT ?", params![Text(shelf), scope, limit])
}

/// Oldest first.
pub fn all(db: &Connection) -> Result<Vec<Record>> {
    select(db, "1 ORDER BY number", [])
}

/// Newest first, and what is settled by when it was. The query's project has to be an id.
pub fn list(
    db: &Connection,
    RecordQuery { shelf, project, containing, limit, offset }: RecordQuery,
) -> Result<Vec<Record>> {
    let order = if shelf == Shelf::Settled { "unixepoch(record ->> 'updated_at', 'subsec') DESC, " } else { "" };
    let condition = format!(
        "shelf = ?1 AND (?2 IS NULL OR scope = ?2) AND (?3 IS NULL OR instr({WORDS}, lower(?3)))
         ORDER BY {order}number DESC LIMIT ?4 OFFSET ?5"
    );
    select(db, &condition, params![Text(shelf), project, containing, limit.map_or(-1, i64::from), offset.unwrap_or(0)])
}

/// Those that hold each of `words`, even as a part of a word. Newest first.
pub fn holding(db: &Connection, words: &[&str], most: usize) -> Result<Vec<Record>> {
    let condition = format!(
        "json_array_length(?1) > 0 AND NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE instr({WORDS}, lower(value)) = 0)
         ORDER BY number DESC LIMIT {most}"
    );
    select(db, &condition, [Json(words)])
}

/// All that hangs under a Focus item, open or not.
pub fn under(db: &Connection, focus: &RecordId) -> Result<Vec<Record>> {
    select(db, "record ->> 'focus' = ?", [focus])
}

/// Focus items and expectations whose card was never answered.
pub fn unconfirmed(db: &Connection) -> Result<Vec<Record>> {
    select(db, "shelf IN ('focuses', 'expectations') AND record ->> 'unconfirmed' ORDER BY number", [])
}

/// The open to-dos that have a time of day.
pub fn timed(db: &Connection) -> Result<Vec<Record>> {
    select(db, "shelf = 'obligations' AND record ->> 'time' IS NOT NULL", [])
}

/// The memory that has the same words in the same scope.
pub fn twin_of(db: &Connection, body: &RecordBody) -> Result<Option<Record>> {
    Ok(select(db, "fingerprint = ?", [fingerprint(body)])?.pop())
}

pub(super) fn numbered(db: &Connection, number: i64) -> Result<Option<Record>> {
    Ok(select(db, "number = ?", [number])?.pop())
}

/// The same for the same words in the same scope.
fn fingerprint(body: &RecordBody) -> Option<String> {
    let RecordBody::Memory(memory) = body else { return None };
    Some(audit::short_digest(&(&memory.project, memory.about == About::HotWord, letters(&memory.text)), 24))
}

pub(super) fn insert_record(db: &Connection, number: i64, record: &Record) -> Result<()> {
    let (shelf, scope) = (Text(record.body.shelf()), record.body.project().cloned().unwrap_or_default());
    let values = params![number, record.id, shelf, scope, fingerprint(&record.body), Json(record)];
    Ok(db.prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)")?.execute(values).map(drop)?)
}

/// Returns the record with its number.
pub(super) fn remove_record(db: &Connection, id: &RecordId) -> Result<Option<(i64, Record)>> {
    let read = |row: &Row<'_>| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0));
    Ok(rows(db, "DELETE FROM records WHERE id = ? RETURNING number, record", [id], read)?.pop())
}

pub(super) fn clear_records(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("DELETE FROM records; INSERT INTO recall (recall) VALUES ('delete-all'); DELETE FROM chores WHERE name = 'rebuild'")?)
}

pub(super) fn is_rebuild_due(db: &Connection) -> Result<bool> {
    Ok(db.prepare("SELECT 1 FROM chores WHERE name = 'rebuild'")?.exists([])?)
}

pub(super) fn add_terms(db: &Connection, number: i64, terms: &str) -> Result<()> {
    Ok(db
        .prepare_cached("INSERT INTO recall (rowid, terms) VALUES (?, ?)")?
        .execute(params![number, terms])
        .map(drop)?)
}

pub(super) fn remove_terms(db: &Connection, number: i64, terms: &str) -> Result<()> {
    let sql = "INSERT INTO recall (recall, rowid, terms) VALUES ('delete', ?, ?)";
    Ok(db.prepare_cached(sql)?.execute(params![number, terms]).map(drop)?)
}

/// The numbers of the newest records that match. A negative `most` is no limit.
pub(super) fn hits(db: &Connection, query: &str, most: i64) -> Result<Vec<i64>> {
    rows(db, "SELECT rowid FROM recall WHERE recall MATCH ? ORDER BY rowid DESC LIMIT ?", params![query, most], |row| {
        row.get(0)
    })
}

fn events(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<RecordEvent>> {
    rows(db, &format!("SELECT * FROM events WHERE {condition}"), params, |row: &Row<'_>| {
        let (Text(cause), Text(at)) = (row.get("cause")?, row.get("at")?);
        let body = row.get::<_, Option<Json<_>>>("body")?.map(|body| body.0);
        Ok(RecordEvent {
            sequence: row.get("sequence")?,
            batch: row.get("batch")?,
            cause,
            at,
            record: row.get("record")?,
            body,
        })
    })
}

pub fn last_sequence(db: &Connection) -> Result<i64> {
    Ok(db.prepare_cached("SELECT ifnull(max(sequence), 0) FROM events")?.query_row([], |row| row.get(0))?)
}

/// Oldest first.
pub fn history(db: &Connection, id: &RecordId) -> Result<Vec<RecordEvent>> {
    events(db, "record = ? ORDER BY sequence", [id])
}

/// The user's latest batch that is still in force.
pub fn undoable(db: &Connection) -> Result<Vec<RecordEvent>> {
    let sql = "SELECT batch FROM events e WHERE cause = 'user' AND body IS NOT NULL \
               AND NOT EXISTS (SELECT 1 FROM events WHERE undoes = e.batch) ORDER BY sequence DESC LIMIT 1";
    let Some(batch): Option<i64> = db.query_row(sql, [], |row| row.get(0)).optional()? else { return Ok(Vec::new()) };
    events(db, "sequence >= ?1 AND batch = ?1 AND body IS NOT NULL ORDER BY sequence", [batch])
}

/// Oldest first. A negative `most` is no limit.
pub fn events_after(db: &Connection, sequence: i64, most: i64) -> Result<Vec<RecordEvent>> {
    events(db, "sequence > ? ORDER BY sequence LIMIT ?", [sequence, most])
}

/// What the record said before that event.
pub(super) fn version_before(db: &Connection, event: &RecordEvent) -> Result<Option<RecordBody>> {
    let before = events(
        db,
        "record = ? AND sequence < ? ORDER BY sequence DESC LIMIT 1",
        params![event.record, event.sequence],
    )?;
    Ok(before.into_iter().next().and_then(|event| event.body))
}

/// Returns its sequence number.
pub(super) fn insert_event(
    tx: &Tx<'_>,
    batch: i64,
    cause: Cause,
    undoes: Option<i64>,
    record: &RecordId,
    body: Option<&RecordBody>,
) -> Result<i64> {
    tx.touch(Topic::Records);
    let values = params![batch, Text(cause), undoes, Text(tx.now), record, body.map(Json)];
    Ok(tx.prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)")?.insert(values)?)
}

/// For a hard forget. Returns how many versions there were.
pub fn erase_versions(db: &Connection, id: &RecordId) -> Result<usize> {
    Ok(db.execute("UPDATE events SET body = NULL WHERE record = ? AND body IS NOT NULL", [id])?)
}

/// The artifacts that have changed after that event, and the scopes of the memories that have. The profile's is empty.
pub fn memory_changed_since(db: &Connection, sequence: i64) -> Result<Vec<(Option<RecordId>, String)>> {
    let sql = "SELECT DISTINCT iif(body ->> 'kind' = 'artifact', record, NULL), ifnull(body ->> 'project', '') FROM events \
               WHERE body ->> 'kind' IN ('memory', 'artifact') AND record IN (SELECT record FROM events WHERE sequence > ?)";
    rows(db, sql, [sequence], |row| row.try_into())
}

/// Visits every stored version whose JSON holds `text`, which is ASCII in lower case.
pub fn each_version_holding(
    db: &Connection,
    text: &str,
    mut visit: impl FnMut(RecordId, i64, RecordBody),
) -> Result<()> {
    let sql = "SELECT record, sequence, body FROM events WHERE instr(lower(body), ?) > 0";
    rows(db, sql, [text], |row| row.try_into().map(|(id, sequence, Json(body))| visit(id, sequence, body))).map(drop)
}
