//! The table of paired devices.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row, params};
use wilco_model::{DeviceId, Topic};

use super::Device;
use crate::{
    Result,
    store::{Text, Tx, rows},
};

/// By the digest of their credential.
pub fn all(db: &Connection) -> Result<BTreeMap<String, Device>> {
    let read = |row: &Row<'_>| {
        let (Text(paired_at), seen_at): (_, Option<Text<_>>) = (row.get("paired_at")?, row.get("seen_at")?);
        let device = Device { id: row.get("id")?, name: row.get("name")?, paired_at, seen_at: seen_at.map(|at| at.0) };
        Ok((row.get("credential")?, device))
    };
    Ok(rows(db, "SELECT * FROM devices", [], read)?.into_iter().collect())
}

pub fn insert(tx: &Tx<'_>, device: &Device, credential_digest: &str) -> Result<()> {
    let values = params![device.id, device.name, credential_digest, Text(device.paired_at)];
    Ok(tx.execute("INSERT INTO devices VALUES (?, ?, ?, ?, NULL)", values).map(drop)?)
}

pub fn mark_seen(tx: &Tx<'_>, id: &DeviceId) -> Result<()> {
    Ok(tx.execute("UPDATE devices SET seen_at = ? WHERE id = ?", params![Text(tx.now), id]).map(drop)?)
}

/// Returns whether there was one.
pub fn set_name(tx: &Tx<'_>, id: &DeviceId, name: &str) -> Result<bool> {
    Ok(tx.execute("UPDATE devices SET name = ? WHERE id = ?", params![name, id])? > 0)
}

/// Returns whether there was one.
pub fn remove(tx: &Tx<'_>, id: &DeviceId) -> Result<bool> {
    tx.touch(Topic::Devices);
    Ok(tx.execute("DELETE FROM devices WHERE id = ?", [id])? > 0)
}

pub fn remove_all(tx: &Tx<'_>) -> Result<usize> {
    Ok(tx.execute("DELETE FROM devices", [])?)
}
