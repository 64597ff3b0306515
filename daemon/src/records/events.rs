//! The append-only event ledger, and undo.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{Body, Record, projection};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    store::{Json, Text, Tx, new_id, rows},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RecordEvent")]
pub struct Event {
    pub sequence: i64,
    pub batch: i64,
    pub cause: Cause,
    #[ts(type = "string")]
    pub at: Timestamp,
    pub record: String,
    /// Null if its adding was undone, or it was forgotten.
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Only these can be undone.
    User,
    Wilco,
    Undo,
}

/// Changes that are made, and undone, together.
pub struct Batch<'a> {
    pub tx: &'a Tx<'a>,
    actor: Actor,
    number: i64,
    cause: Cause,
    undoes: Option<i64>,
}

impl<'a> Batch<'a> {
    pub fn by_user(tx: &'a Tx<'a>, actor: &Actor) -> Result<Self> {
        Ok(Self { tx, actor: actor.clone(), number: last_sequence(tx)? + 1, cause: Cause::User, undoes: None })
    }

    pub fn by_wilco(tx: &'a Tx<'a>) -> Result<Self> {
        Ok(Self { cause: Cause::Wilco, ..Self::by_user(tx, &Actor::daemon())? })
    }

    pub fn is_the_users(&self) -> bool {
        self.cause == Cause::User
    }

    pub fn add(&self, body: Body) -> Result<Record> {
        self.put(&new_id(12), body)
    }

    pub fn put(&self, id: &str, body: Body) -> Result<Record> {
        self.append(id, Some(body)).and_then(|()| super::find(self.tx, id))
    }

    pub fn append(&self, id: &str, body: Option<Body>) -> Result<()> {
        let values =
            params![self.number, Text(self.cause), self.undoes, Text(self.tx.now), id, body.as_ref().map(Json)];
        self.tx.prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
        let sequence = self.tx.last_insert_rowid();
        // Not even a digest of the words, since a short text could be guessed from it after it was forgotten.
        let entry = json!({"record": id, "event": sequence, "shelf": body.as_ref().map(Body::shelf)});
        audit::append(self.tx, audit::LEDGER, &self.actor, "record_changed", entry)?;
        let (batch, cause, at) = (self.number, self.cause, self.tx.now);
        projection::apply(self.tx, Event { sequence, batch, cause, at, record: id.to_owned(), body })
    }
}

pub fn last_sequence(db: &Connection) -> Result<i64> {
    Ok(db.prepare_cached("SELECT ifnull(max(sequence), 0) FROM events")?.query_row([], |row| row.get(0))?)
}

pub fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Event>> {
    rows(db, &format!("SELECT * FROM events WHERE {condition}"), params, |row: &Row<'_>| {
        let (Text(cause), Text(at)) = (row.get("cause")?, row.get("at")?);
        let body = row.get::<_, Option<Json<_>>>("body")?.map(|body| body.0);
        Ok(Event {
            sequence: row.get("sequence")?,
            batch: row.get("batch")?,
            cause,
            at,
            record: row.get("record")?,
            body,
        })
    })
}

/// Oldest first.
pub fn history(db: &Connection, id: &str) -> Result<Vec<Event>> {
    select(db, "record = ? ORDER BY sequence", [id])
}

/// The user's latest batch that is still in force.
pub fn undoable(db: &Connection) -> Result<Vec<Event>> {
    let sql = "SELECT batch FROM events e WHERE cause = 'user' AND body IS NOT NULL \
               AND NOT EXISTS (SELECT 1 FROM events WHERE undoes = e.batch) ORDER BY sequence DESC LIMIT 1";
    let Some(batch): Option<i64> = db.query_row(sql, [], |row| row.get(0)).optional()? else { return Ok(Vec::new()) };
    select(db, "sequence >= ?1 AND batch = ?1 AND body IS NOT NULL ORDER BY sequence", [batch])
}

pub fn nothing_to_undo() -> crate::Error {
    ErrorKind::Conflict.because("There is nothing to undo.")
}

/// With `expected`, only if that is still the latest batch. Returns the events that were undone.
pub fn undo(tx: &Tx<'_>, expected: Option<i64>, actor: &Actor) -> Result<Vec<Event>> {
    let events = undoable(tx)?;
    let undoes = events.first().ok_or_else(nothing_to_undo)?.batch;
    if expected.is_some_and(|expected| expected != undoes) {
        return Err(ErrorKind::Conflict.because("Something else has changed since. Look again, then undo."));
    }
    let batch = Batch { cause: Cause::Undo, undoes: Some(undoes), ..Batch::by_user(tx, actor)? };
    for Event { record, sequence, .. } in events.iter().rev() {
        let before =
            select(tx, "record = ? AND sequence < ? ORDER BY sequence DESC LIMIT 1", params![record, sequence])?;
        batch.append(record, before.into_iter().next().and_then(|event| event.body))?;
    }
    Ok(events)
}

impl Daemon {
    /// Every version of a record, oldest first.
    pub async fn history(&self, id: String) -> Result<Vec<Event>> {
        self.store.read(move |db| history(db, &super::find(db, &id)?.id)).await
    }

    /// What [`Self::undo`] would take back.
    pub async fn undoable(&self) -> Result<Vec<Event>> {
        self.store.read(undoable).await
    }

    pub async fn undo(&self, batch: Option<i64>, actor: Actor) -> Result<Vec<Event>> {
        self.store.write(move |tx| undo(tx, batch, &actor)).await
    }
}
