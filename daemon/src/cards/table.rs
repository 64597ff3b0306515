//! The tables of cards and receipts.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde_json::Value;
use wilco_model::{Card, CardId, CardOutcome, JobId, Subject, Topic};

use super::Channel;
use crate::{
    ErrorKind, Result, audit, new_id,
    store::{Json, Text, Tx, rows},
};

const MOST_LOOKED_BACK: u32 = 200;

pub(crate) fn with_outcome(row: &Row<'_>) -> rusqlite::Result<(Card, Option<CardOutcome>)> {
    Ok((from_row(row)?, row.get::<_, Option<Text<_>>>("outcome")?.map(|outcome| outcome.0)))
}

fn from_row(row: &Row<'_>) -> rusqlite::Result<Card> {
    let Json::<Subject>(subject) = row.get("subject")?;
    Ok(Card { id: row.get("id")?, title: subject.title(), created_at: row.get::<_, Text<_>>("created_at")?.0, subject })
}

/// Newest first.
pub(crate) fn since(db: &Connection, start: Timestamp) -> Result<Vec<(Card, Option<CardOutcome>)>> {
    let latest = rows(db, "SELECT * FROM cards ORDER BY rowid DESC LIMIT ?", [MOST_LOOKED_BACK], with_outcome)?;
    Ok(latest.into_iter().take_while(|(card, _)| card.created_at >= start).collect())
}

/// Oldest first.
pub(crate) fn open(db: &Connection) -> Result<Vec<Card>> {
    rows(db, "SELECT * FROM cards WHERE outcome IS NULL ORDER BY created_at, rowid", [], from_row)
}

pub(crate) fn find(db: &Connection, id: &CardId) -> Result<(Card, Option<CardOutcome>)> {
    let missing = || ErrorKind::NotFound.because("There is no such card. Reload to see the open ones.");
    rows(db, "SELECT * FROM cards WHERE id = ?", [id], with_outcome)?.pop().ok_or_else(missing)
}

pub(crate) fn raise(tx: &Tx<'_>, subject: Subject) -> Result<Card> {
    let card = Card { id: new_id(16).into(), title: subject.title(), created_at: tx.now, subject };
    tx.touch(Topic::Cards);
    let values = params![card.id, Json(&card.subject), Text(tx.now)];
    tx.execute("INSERT INTO cards (id, subject, created_at) VALUES (?, ?, ?)", values)?;
    Ok(card)
}

/// A job's read-backs and every version of its pack, oldest first.
pub(crate) fn of_job(db: &Connection, job: &JobId) -> Result<Vec<(Card, Option<CardOutcome>)>> {
    let sql =
        "SELECT * FROM cards WHERE coalesce(subject ->> '$.pack.job', subject ->> '$.brief.job') = ? ORDER BY rowid";
    rows(db, sql, [job], with_outcome)
}

pub(crate) fn with_unused_receipt(db: &Connection) -> Result<Vec<Card>> {
    rows(db, "SELECT cards.* FROM receipts JOIN cards ON id = card WHERE used_at IS NULL", [], from_row)
}

/// Of its subject as it is stored, so that a field which a later version adds changes no digest.
pub fn digest(db: &Connection, card: &CardId) -> Result<String> {
    let Json::<Value>(stored) = db.query_row("SELECT subject FROM cards WHERE id = ?", [card], |row| row.get(0))?;
    Ok(audit::digest(&stored))
}

pub(super) fn issue(tx: &Tx<'_>, card: &Card, channel: Channel) -> Result<()> {
    let values = params![card.id, digest(tx, &card.id)?, Text(channel), Text(tx.now)];
    tx.execute("INSERT INTO receipts (card, digest, channel, issued_at) VALUES (?, ?, ?, ?)", values)?;
    Ok(())
}

/// Uses up a card's receipt for `subject`, which must be what the card showed.
pub fn redeem(tx: &Tx<'_>, card: &CardId, subject: &Subject) -> Result<()> {
    let sql = "UPDATE receipts SET used_at = ? WHERE card = ? AND digest = ? AND used_at IS NULL";
    let shown = (find(tx, card)?.0.subject == *subject).then(|| digest(tx, card)).transpose()?;
    match tx.execute(sql, params![Text(tx.now), card, shown])? {
        1 => Ok(()),
        _ => Err(ErrorKind::Conflict.because("There is no unused consent for this. It has to be confirmed again.")),
    }
}

/// Uses it up for nothing. Returns whether it was still good.
pub fn void_receipt(tx: &Tx<'_>, card: &CardId) -> Result<bool> {
    Ok(tx.execute("UPDATE receipts SET used_at = ? WHERE card = ? AND used_at IS NULL", params![Text(tx.now), card])?
        == 1)
}

pub fn closed_at(db: &Connection, id: &CardId) -> Result<Option<Timestamp>> {
    Ok(db
        .query_row("SELECT closed_at FROM cards WHERE id = ?", [id], |row| row.get::<_, Option<Text<_>>>(0))?
        .map(|at| at.0))
}

/// Only before the card is answered.
pub fn reword(tx: &Tx<'_>, id: &CardId, subject: &Subject) -> Result<()> {
    tx.touch(Topic::Cards);
    Ok(tx.execute("UPDATE cards SET subject = ? WHERE id = ?", params![Json(subject), id]).map(drop)?)
}

pub(super) fn set_outcome(tx: &Tx<'_>, id: &CardId, outcome: CardOutcome) -> Result<()> {
    tx.touch(Topic::Cards);
    Ok(tx
        .execute("UPDATE cards SET outcome = ?, closed_at = ? WHERE id = ?", params![Text(outcome), Text(tx.now), id])
        .map(drop)?)
}
