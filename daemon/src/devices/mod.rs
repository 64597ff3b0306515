//! Paired devices. Each has a credential of its own, which can be revoked.

mod pairing;
mod table;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use wilco_model::{DeviceId, Topic, required_name};

pub use self::pairing::{Claimed, PairingRequest, PairingState, Ticket};
pub(crate) use self::table::{all as load, remove_all};
use crate::{
    Error, ErrorKind, Result,
    audit::{self, Actor},
    store::{Store, Tx},
};

/// So that a busy phone does not write at each request.
const SEEN_EVERY: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_NAME: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Device {
    pub id: DeviceId,
    /// As the device gave it, until the user changes it.
    pub name: String,
    #[schemars(with = "String")]
    pub paired_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub seen_at: Option<Timestamp>,
}

/// Held in memory, so that no request waits for the disk to be let in or turned away.
#[derive(Clone)]
pub struct Devices {
    store: Store,
    /// By the digest of their credential.
    paired: watch::Sender<BTreeMap<String, Device>>,
    pairing: watch::Sender<pairing::Pairing>,
}

fn checked_name(name: &str) -> Result<String> {
    required_name("device's name", name, LONGEST_NAME)
}

fn no_such_device() -> Error {
    ErrorKind::NotFound
        .because("There is no such device. It may have been revoked already.")
        .with_command("wilco device list")
}

impl Devices {
    pub(crate) fn new(store: Store, paired: BTreeMap<String, Device>) -> Self {
        Self { store, paired: watch::Sender::new(paired), pairing: Default::default() }
    }

    /// Oldest first.
    pub fn devices(&self) -> Vec<Device> {
        let mut all = Vec::from_iter(self.paired.borrow().values().cloned());
        all.sort_by_key(|device| device.paired_at);
        all
    }

    pub fn device_with(&self, credential: &str) -> Option<Device> {
        let (digest, now) = (audit::digest(&credential), self.store.now());
        let device = self.paired.borrow().get(&digest)?.clone();
        if device.seen_at.is_none_or(|at| now.duration_since(at) > SEEN_EVERY) {
            self.paired.send_modify(|all| all.get_mut(&digest).into_iter().for_each(|seen| seen.seen_at = Some(now)));
            let (store, id) = (self.store.clone(), device.id.clone());
            tokio::spawn(async move { store.write(move |tx| table::mark_seen(tx, &id)).await });
        }
        Some(device)
    }

    pub async fn rename_device(&self, id: DeviceId, name: &str, actor: Actor) -> Result<()> {
        let name = checked_name(name)?;
        let (row, stored) = (id.clone(), name.clone());
        let rename = move |tx: &Tx<'_>| {
            table::set_name(tx, &row, &stored)?.then_some(()).ok_or_else(no_such_device)?;
            let body = json!({"device": row, "name_digest": audit::digest(&stored)});
            audit::append(tx, audit::TASKS, &actor, "device_renamed", body)
        };
        self.store.write(rename).await?;
        self.paired
            .send_modify(|all| all.values_mut().filter(|it| it.id == id).for_each(|it| it.name.clone_from(&name)));
        self.store.announce(Topic::Devices);
        Ok(())
    }

    /// It is shut out at once, even if the disk then fails.
    pub async fn revoke_device(&self, id: DeviceId, actor: Actor) -> Result<()> {
        self.paired.send_modify(|all| all.retain(|_, device| device.id != id));
        let revoke = move |tx: &Tx<'_>| match table::remove(tx, &id)? {
            false => Err(no_such_device()),
            true => audit::append(tx, audit::TASKS, &actor, "device_revoked", json!({"device": id})),
        };
        self.store.write(revoke).await
    }

    /// Cancel-safe.
    pub async fn until_revoked(&self, id: &DeviceId) {
        let _ = self.paired.subscribe().wait_for(|all| all.values().all(|device| device.id != *id)).await;
    }
}
