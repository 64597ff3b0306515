//! Paired devices. Each has a credential of its own, which can be revoked.

mod pairing;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use ts_rs::TS;

pub use self::pairing::{Claimed, PairingRequest, PairingState, Ticket};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    store::{Text, Tx, rows},
};

/// So that a busy phone does not write at each request.
const SEEN_EVERY: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Device {
    pub id: String,
    /// As the device gave it.
    pub name: String,
    #[ts(type = "string")]
    pub paired_at: Timestamp,
    #[ts(type = "string | null")]
    pub seen_at: Option<Timestamp>,
}

/// Held in memory, so that no request waits for the disk to be let in or turned away.
#[derive(Clone, Default)]
pub(crate) struct Devices {
    /// By the digest of their credential.
    paired: watch::Sender<BTreeMap<String, Device>>,
    pairing: watch::Sender<pairing::Pairing>,
}

impl Devices {
    pub fn load(db: &Connection) -> Result<Self> {
        let paired = rows(db, "SELECT * FROM devices", [], |row| {
            let (Text(paired_at), seen_at): (_, Option<Text<_>>) = (row.get("paired_at")?, row.get("seen_at")?);
            Ok((
                row.get("credential")?,
                Device { id: row.get("id")?, name: row.get("name")?, paired_at, seen_at: seen_at.map(|at| at.0) },
            ))
        })?;
        Ok(Self { paired: watch::Sender::new(paired.into_iter().collect()), ..Self::default() })
    }
}

impl Daemon {
    /// Oldest first.
    pub fn devices(&self) -> Vec<Device> {
        let mut all = Vec::from_iter(self.devices.paired.borrow().values().cloned());
        all.sort_by_key(|device| device.paired_at);
        all
    }

    pub fn device_with(&self, credential: &str) -> Option<Device> {
        let (digest, now) = (audit::digest(&credential), self.store.now());
        let device = self.devices.paired.borrow().get(&digest)?.clone();
        if device.seen_at.is_none_or(|at| now.duration_since(at) > SEEN_EVERY) {
            self.devices
                .paired
                .send_modify(|all| all.get_mut(&digest).into_iter().for_each(|seen| seen.seen_at = Some(now)));
            let (store, id) = (self.store.clone(), device.id.clone());
            let record = move |tx: &Tx<'_>| {
                Ok(tx.execute("UPDATE devices SET seen_at = ? WHERE id = ?", params![Text(now), id])?)
            };
            tokio::spawn(async move { store.write_quietly(record).await });
        }
        Some(device)
    }

    /// It is shut out at once, even if the disk then fails.
    pub async fn revoke_device(&self, id: String, actor: Actor) -> Result<()> {
        self.devices.paired.send_modify(|all| all.retain(|_, device| device.id != id));
        let revoke = move |tx: &Tx<'_>| match tx.execute("DELETE FROM devices WHERE id = ?", [&id])? {
            0 => Err(ErrorKind::NotFound.because("There is no such device. `wilco device list` shows them.")),
            _ => audit::append(tx, audit::TASKS, &actor, "device_revoked", json!({"device": id})),
        };
        self.store.write(revoke).await
    }

    /// Cancel-safe.
    pub async fn until_revoked(&self, id: &str) {
        let _ = self.devices.paired.subscribe().wait_for(|all| all.values().all(|device| device.id != id)).await;
    }
}
