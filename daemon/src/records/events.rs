//! The append-only event ledger, and undo.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{Record, RecordBody, RecordId};

use super::{last_sequence, projection, table, undoable};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    store::{Tx, new_id},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RecordEvent {
    pub sequence: i64,
    pub batch: i64,
    pub cause: Cause,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub record: RecordId,
    /// Null if its adding was undone, or it was forgotten.
    pub body: Option<RecordBody>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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

    pub fn add(&self, body: RecordBody) -> Result<Record> {
        self.put(&new_id(12).into(), body)
    }

    pub fn put(&self, id: &RecordId, body: RecordBody) -> Result<Record> {
        self.append(id, Some(body)).and_then(|()| super::find(self.tx, id))
    }

    pub fn append(&self, id: &RecordId, body: Option<RecordBody>) -> Result<()> {
        let sequence = table::insert_event(self.tx, self.number, self.cause, self.undoes, id, body.as_ref())?;
        // Not even a digest of the words, since a short text could be guessed from it after it was forgotten.
        let entry = json!({"record": id, "event": sequence, "shelf": body.as_ref().map(RecordBody::shelf)});
        audit::append(self.tx, audit::LEDGER, &self.actor, "record_changed", entry)?;
        let (batch, cause, at) = (self.number, self.cause, self.tx.now);
        projection::apply(self.tx, RecordEvent { sequence, batch, cause, at, record: id.to_owned(), body })
    }
}

pub fn nothing_to_undo() -> crate::Error {
    ErrorKind::Conflict.because("There is nothing to undo.")
}

/// With `expected`, only if that is still the latest batch. Returns the events that were undone.
pub fn undo(tx: &Tx<'_>, expected: Option<i64>, actor: &Actor) -> Result<Vec<RecordEvent>> {
    let events = undoable(tx)?;
    let undoes = events.first().ok_or_else(nothing_to_undo)?.batch;
    if expected.is_some_and(|expected| expected != undoes) {
        return Err(ErrorKind::Conflict.because("Something else has changed since. Look again, then undo."));
    }
    let batch = Batch { cause: Cause::Undo, undoes: Some(undoes), ..Batch::by_user(tx, actor)? };
    for event in events.iter().rev() {
        batch.append(&event.record, table::version_before(tx, event)?)?;
    }
    Ok(events)
}
