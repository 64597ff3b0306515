//! The table of passkeys.

use rusqlite::{Connection, OpenFlags, Row, params, params_from_iter, types::Value};
use webauthn_rs::prelude::{AuthenticationResult, Passkey as Credential};
use wilco_model::{PasskeyId, Topic};

use super::Passkey;
use crate::{
    Home, Result,
    store::{Json, Text, Tx, rows},
};

/// Oldest first.
pub fn all(db: &Connection) -> Result<Vec<(Passkey, Credential)>> {
    rows(db, "SELECT * FROM passkeys ORDER BY rowid", [], |row: &Row<'_>| {
        let (Text(created_at), Json(credential)) = (row.get("created_at")?, row.get("credential")?);
        let used_at = row.get::<_, Option<Text<_>>>("used_at")?.map(|at| at.0);
        Ok((Passkey { id: row.get("id")?, name: row.get("name")?, created_at, used_at }, credential))
    })
}

/// Returns its id, unless it was removed after the challenge.
pub fn record_use(tx: &Tx<'_>, result: &AuthenticationResult) -> Result<Option<PasskeyId>> {
    let used = all(tx)?.into_iter().find(|(_, credential)| credential.cred_id() == result.cred_id());
    let Some((Passkey { id, .. }, mut credential)) = used else { return Ok(None) };
    tx.touch(Topic::Passkeys);
    credential.update_credential(result);
    let values = params![Json(credential), Text(tx.now), id];
    tx.execute("UPDATE passkeys SET credential = ?, used_at = ? WHERE id = ?", values)?;
    Ok(Some(id))
}

pub fn insert(tx: &Tx<'_>, passkey: &Passkey, credential: &Credential) -> Result<()> {
    tx.touch(Topic::Passkeys);
    let values = params![passkey.id, passkey.name, Json(credential), Text(passkey.created_at)];
    Ok(tx.execute("INSERT INTO passkeys VALUES (?, ?, ?, ?, NULL)", values).map(drop)?)
}

/// Returns whether there was one.
pub fn set_name(tx: &Tx<'_>, id: &PasskeyId, name: &str) -> Result<bool> {
    tx.touch(Topic::Passkeys);
    Ok(tx.execute("UPDATE passkeys SET name = ? WHERE id = ?", params![name, id])? > 0)
}

/// Returns whether there was one.
pub fn remove(tx: &Tx<'_>, id: &PasskeyId) -> Result<bool> {
    tx.touch(Topic::Passkeys);
    Ok(tx.execute("DELETE FROM passkeys WHERE id = ?", [id])? > 0)
}

pub fn remove_all(tx: &Tx<'_>) -> Result<usize> {
    tx.touch(Topic::Passkeys);
    Ok(tx.execute("DELETE FROM passkeys", [])?)
}

/// The table as it is stored, for a restore to carry over.
pub type Rows = Vec<[Value; 5]>;

/// None if the database of that data folder cannot be read.
pub fn rows_in(home: &Home) -> Option<Rows> {
    let db = Connection::open_with_flags(home.database(), OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
    let sql = "SELECT id, name, credential, created_at, used_at FROM passkeys";
    rows(&db, sql, [], |row| <(Value, Value, Value, Value, Value)>::try_from(row).map(Into::into)).ok()
}

pub fn insert_rows(tx: &Tx<'_>, rows: Rows) -> Result<()> {
    rows.into_iter().try_for_each(|row| {
        Ok(tx.execute("INSERT INTO passkeys VALUES (?, ?, ?, ?, ?)", params_from_iter(row)).map(drop)?)
    })
}
