//! Paired devices. Each has a credential of its own, which can be revoked.

mod pairing;
mod table;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::watch;
use wilco_model::DeviceId;

pub use self::pairing::{Claimed, PairingRequest, PairingState, Ticket};
pub(crate) use self::table::{all as load, remove_all};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    store::{Store, Tx},
};

/// So that a busy phone does not write at each request.
const SEEN_EVERY: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Device {
    pub id: DeviceId,
    /// As the device gave it.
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

    /// It is shut out at once, even if the disk then fails.
    pub async fn revoke_device(&self, id: DeviceId, actor: Actor) -> Result<()> {
        self.paired.send_modify(|all| all.retain(|_, device| device.id != id));
        let revoke = move |tx: &Tx<'_>| match table::remove(tx, &id)? {
            false => Err(ErrorKind::NotFound
                .because("There is no such device. It may have been revoked already.")
                .with_command("wilco device list")),
            true => audit::append(tx, audit::TASKS, &actor, "device_revoked", json!({"device": id})),
        };
        self.store.write(revoke).await
    }

    /// Cancel-safe.
    pub async fn until_revoked(&self, id: &DeviceId) {
        let _ = self.paired.subscribe().wait_for(|all| all.values().all(|device| device.id != *id)).await;
    }
}
