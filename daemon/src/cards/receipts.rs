//! Proof that a person accepted exactly this, good for one use.

use rusqlite::{Connection, params};
use serde_json::Value;

use super::{Card, Channel, Subject, find};
use crate::{
    ErrorKind, Result, audit,
    store::{Json, Text, Tx},
};

/// Of its subject as it is stored, so that a field which a later version adds changes no digest.
pub fn digest(db: &Connection, card: &str) -> Result<String> {
    let Json::<Value>(stored) = db.query_row("SELECT subject FROM cards WHERE id = ?", [card], |row| row.get(0))?;
    Ok(audit::digest(&stored))
}

pub(super) fn issue(tx: &Tx<'_>, card: &Card, channel: Channel) -> Result<()> {
    let values = params![card.id, digest(tx, &card.id)?, Text(channel), Text(tx.now)];
    tx.execute("INSERT INTO receipts (card, digest, channel, issued_at) VALUES (?, ?, ?, ?)", values)?;
    Ok(())
}

/// Uses up a card's receipt for `subject`, which must be what the card showed.
pub fn redeem(tx: &Tx<'_>, card: &str, subject: &Subject) -> Result<()> {
    let sql = "UPDATE receipts SET used_at = ? WHERE card = ? AND digest = ? AND used_at IS NULL";
    let shown = (find(tx, card)?.0.subject == *subject).then(|| digest(tx, card)).transpose()?;
    match tx.execute(sql, params![Text(tx.now), card, shown])? {
        1 => Ok(()),
        _ => Err(ErrorKind::Conflict.because("There is no unused consent for this. It has to be confirmed again.")),
    }
}

/// Uses it up for nothing. Returns whether it was still good.
pub fn void_receipt(tx: &Tx<'_>, card: &str) -> Result<bool> {
    Ok(tx.execute("UPDATE receipts SET used_at = ? WHERE card = ? AND used_at IS NULL", params![Text(tx.now), card])?
        == 1)
}
