//! The tables of callbacks, and of the hold that the user has put on them.

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};
use wilco_model::{CallbackId, CardId, RecordId, TaskId, Topic};

use crate::{
    ErrorKind, Result,
    callbacks::escalation::Escalation,
    new_id,
    store::{Json, Text, Tx, rows},
};

/// A callback for a card ends with the card. [`resolve_answered`] then marks its row.
const OPEN: &str = "state IN ('pending', 'notified', 'acked') AND (card IS NULL OR card IN (SELECT id FROM cards WHERE outcome IS NULL))";

pub struct Stored {
    pub id: CallbackId,
    pub task: Option<TaskId>,
    pub card: Option<CardId>,
    /// A timed to-do, and the key of its call.
    pub ring: Option<(RecordId, String)>,
    pub created_at: Timestamp,
    pub escalation: Escalation,
}

fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Stored>> {
    rows(db, &format!("SELECT * FROM callbacks WHERE {condition} ORDER BY rowid"), params, |row: &Row<'_>| {
        let (Text(state), Text(updated_at)) = (row.get("state")?, row.get("updated_at")?);
        let mut escalation =
            row.get::<_, Option<Json<_>>>("escalation")?.map_or(Escalation::begun(state, updated_at), |e| e.0);
        escalation.state = state;
        let Text(created_at) = row.get("created_at")?;
        let ring = row.get::<_, Option<_>>("record")?.zip(row.get("ring")?);
        Ok(Stored { ring, id: row.get("id")?, task: row.get("task")?, card: row.get("card")?, created_at, escalation })
    })
}

/// Oldest first, of one task or else of all.
pub fn open(db: &Connection, task: Option<&TaskId>) -> Result<Vec<Stored>> {
    select(db, &format!("{OPEN} AND (?1 IS NULL OR task = ?1)"), [task])
}

pub fn enqueue(tx: &Tx<'_>, task: Option<&TaskId>, card: Option<&CardId>) -> Result<()> {
    tx.touch(Topic::Callbacks);
    let values = params![new_id(16), task, card, Text(tx.now)];
    Ok(tx
        .execute("INSERT INTO callbacks VALUES (?1, ?2, ?3, 'pending', ?4, ?4, NULL, NULL, NULL)", values)
        .map(drop)?)
}

/// Each call of a timed to-do is made once.
pub fn enqueue_ring(tx: &Tx<'_>, record: &RecordId, key: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO callbacks VALUES (?1, NULL, NULL, 'pending', ?2, ?2, NULL, ?3, ?4)";
    if tx.prepare_cached(sql)?.execute(params![new_id(16), Text(tx.now), record, key])? > 0 {
        tx.touch(Topic::Callbacks);
    }
    Ok(())
}

pub fn resolve_one(tx: &Tx<'_>, id: &CallbackId) -> Result<()> {
    resolve(tx, "id = ?", params![Text(tx.now), id])
}

fn resolve(tx: &Tx<'_>, condition: &str, params: impl Params) -> Result<()> {
    let sql = format!(
        "UPDATE callbacks SET state = 'resolved', updated_at = ? WHERE state IN ('pending', 'notified', 'acked') AND {condition}"
    );
    if tx.prepare_cached(&sql)?.execute(params)? > 0 {
        tx.touch(Topic::Callbacks);
    }
    Ok(())
}

/// The task has left the state that its callback was about.
pub fn resolve_for_task(tx: &Tx<'_>, task: &TaskId) -> Result<()> {
    resolve(tx, "task = ? AND card IS NULL", params![Text(tx.now), task])
}

pub fn resolve_answered(tx: &Tx<'_>) -> Result<()> {
    resolve(tx, &format!("NOT ({OPEN})"), [Text(tx.now)])
}

pub fn save(tx: &Tx<'_>, id: &CallbackId, escalation: &Escalation) -> Result<()> {
    tx.touch(Topic::Callbacks);
    let values = params![Text(escalation.state), Json(escalation), Text(tx.now), id];
    tx.execute("UPDATE callbacks SET state = ?, escalation = ?, updated_at = ? WHERE id = ?", values)?;
    Ok(())
}

pub fn amend(tx: &Tx<'_>, id: &CallbackId, change: impl FnOnce(&mut Escalation)) -> Result<()> {
    let missing = || {
        ErrorKind::NotFound
            .because("There is no such call. Look for it among the calls.")
            .with_command("wilco calls list")
    };
    let mut escalation = select(tx, "id = ?", [id])?.pop().ok_or_else(missing)?.escalation;
    change(&mut escalation);
    save(tx, id, &escalation)
}

/// Whether the user last asked for quiet or for calls, and until when.
pub fn wish(db: &Connection) -> Result<Option<(bool, Timestamp)>> {
    Ok(rows(db, "SELECT quiet, until FROM call_hold", [], |row| Ok((row.get(0)?, row.get::<_, Text<_>>(1)?.0)))?.pop())
}

pub fn set_wish(tx: &Tx<'_>, quiet: bool, until: Timestamp) -> Result<()> {
    tx.touch(Topic::Callbacks);
    tx.execute("INSERT OR REPLACE INTO call_hold VALUES (1, ?, ?)", params![quiet, Text(until)])?;
    Ok(())
}
