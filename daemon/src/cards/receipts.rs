//! Proof that a person accepted exactly this, good for one use.

use rusqlite::params;

use super::{Card, Channel, Subject};
use crate::{
    ErrorKind, Result, audit,
    store::{Text, Tx},
};

pub(super) fn issue(tx: &Tx<'_>, card: &Card, channel: Channel) -> Result<()> {
    let values = params![card.id, audit::digest(&card.subject), Text(channel), Text(tx.now)];
    tx.execute("INSERT INTO receipts (card, digest, channel, issued_at) VALUES (?, ?, ?, ?)", values)?;
    Ok(())
}

/// Uses up a card's receipt for `subject`, which must be what the card showed.
pub fn redeem(tx: &Tx<'_>, card: &str, subject: &Subject) -> Result<()> {
    let sql = "UPDATE receipts SET used_at = ? WHERE card = ? AND digest = ? AND used_at IS NULL";
    match tx.execute(sql, params![Text(tx.now), card, audit::digest(subject)])? {
        1 => Ok(()),
        _ => Err(ErrorKind::Conflict.because("There is no unused consent for this. It has to be confirmed again.")),
    }
}

/// Uses it up for nothing. Returns whether it was still good.
pub fn void_receipt(tx: &Tx<'_>, card: &str) -> Result<bool> {
    Ok(tx.execute("UPDATE receipts SET used_at = ? WHERE card = ? AND used_at IS NULL", params![Text(tx.now), card])?
        == 1)
}
