//! Pairing, one device at a time: a ticket is claimed once, and the claim is then confirmed on this machine.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{DeviceId, Topic};
use wilco_redact::letters;

use super::{Device, Devices, checked_name, table};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    new_id,
    store::Tx,
};

/// Long enough to install the certificate first.
const TICKET_LIFE: SignedDuration = SignedDuration::from_mins(10);
const REQUEST_LIFE: SignedDuration = SignedDuration::from_mins(3);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    /// Short enough to type.
    pub ticket: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

/// For the user to confirm on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PairingRequest {
    pub id: DeviceId,
    pub name: String,
    pub address: String,
    /// The device shows the same.
    pub code: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
}

/// For the device. The credential opens nothing until the request has been confirmed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    pub credential: String,
    pub code: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PairingState {
    Waiting,
    Paired,
    /// Or it expired, or was never made.
    Refused,
}

/// Each string is a digest: of the ticket, and then of the credential.
#[derive(Default)]
pub(super) enum Pairing {
    #[default]
    Closed,
    Offered(String, Timestamp),
    Claimed(String, PairingRequest),
}

impl Devices {
    /// It voids any earlier ticket or request.
    pub fn offer_ticket(&self) -> Ticket {
        let (digits, expires_at) = (new_id(12).to_uppercase(), self.store.now() + TICKET_LIFE);
        self.pairing.send_replace(Pairing::Offered(audit::digest(&letters(&digits)), expires_at));
        self.store.announce(Topic::Devices);
        Ticket { ticket: [&digits[..4], &digits[4..8], &digits[8..]].join("-"), expires_at }
    }

    pub fn claim_ticket(&self, ticket: &str, name: &str, address: String) -> Result<Claimed> {
        let name = checked_name(name)?;
        let (given, now, credential) = (audit::digest(&letters(ticket)), self.store.now(), new_id(64));
        let code = format!("{:06}", u64::from_str_radix(&new_id(12), 16).unwrap_or_default() % 1_000_000);
        let request =
            PairingRequest { id: new_id(8).into(), name, address, code: code.clone(), expires_at: now + REQUEST_LIFE };
        let claimed = self.pairing.send_if_modified(|pairing| {
            let is_good = matches!(pairing, Pairing::Offered(offered, until) if *offered == given && now <= *until);
            is_good.then(|| *pairing = Pairing::Claimed(audit::digest(&credential), request)).is_some()
        });
        if !claimed {
            return Err(ErrorKind::Forbidden
                .because("That ticket is wrong, used or expired. Make a new one on the Devices page."));
        }
        self.store.announce(Topic::Devices);
        Ok(Claimed { credential, code })
    }

    fn open_request(&self) -> Option<(String, PairingRequest)> {
        match &*self.pairing.borrow() {
            Pairing::Claimed(digest, request) if self.store.now() <= request.expires_at => {
                Some((digest.clone(), request.clone()))
            }
            _ => None,
        }
    }

    pub fn pairing_request(&self) -> Option<PairingRequest> {
        self.open_request().map(|(_, request)| request)
    }

    pub fn pairing_state(&self, credential: &str) -> PairingState {
        // In this order, since a request stays open until its device is paired.
        let is_waiting = self.open_request().is_some_and(|(digest, _)| digest == audit::digest(&credential));
        match self.device_with(credential) {
            Some(_) => PairingState::Paired,
            None if is_waiting => PairingState::Waiting,
            None => PairingState::Refused,
        }
    }

    /// The device has cancelled. If it was confirmed in that same moment, it is revoked.
    pub async fn withdraw_claim(&self, credential: &str) -> Result<()> {
        if let Some((_, request)) = self.open_request().filter(|(digest, _)| *digest == audit::digest(&credential)) {
            self.answer_pairing(request.id, false, Actor::daemon()).await?;
        }
        let Some(Device { id, .. }) = self.device_with(credential) else { return Ok(()) };
        self.revoke_device(id.clone(), Actor::at(Some(&id), "http")).await
    }

    pub async fn answer_pairing(&self, id: DeviceId, accept: bool, actor: Actor) -> Result<()> {
        let gone = || ErrorKind::Conflict.because("That request has expired or was replaced. Pair the device again.");
        let (digest, request) = self.open_request().filter(|(_, request)| request.id == id).ok_or_else(gone)?;
        if accept {
            let device = Device { id: id.clone(), name: request.name, paired_at: self.store.now(), seen_at: None };
            let (row, key) = (device.clone(), digest.clone());
            let pair = move |tx: &Tx<'_>| {
                table::insert(tx, &row, &key)?;
                audit::append(
                    tx,
                    audit::TASKS,
                    &actor,
                    "device_paired",
                    json!({"device": row.id, "name_digest": audit::digest(&row.name)}),
                )
            };
            self.store.write(pair).await?;
            self.paired.send_modify(|all| drop(all.insert(digest, device)));
        }
        self.pairing.send_modify(|pairing| {
            if matches!(pairing, Pairing::Claimed(_, open) if open.id == id) {
                *pairing = Pairing::Closed;
            }
        });
        self.store.announce(Topic::Devices);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scratch, user};

    #[tokio::test]
    async fn a_ticket_works_once_and_in_time_and_its_credential_only_once_confirmed() {
        let scratch = Scratch::new("");
        let daemon = &scratch.daemon;
        let claim = |ticket: &str| {
            daemon.devices.claim_ticket(ticket, "Phone", "10.0.0.2".into()).map(|claimed| claimed.credential)
        };
        let [replaced, expired] = [(); 2].map(|()| daemon.devices.offer_ticket().ticket);
        assert!(claim(&replaced).is_err() && claim("").is_err());
        scratch.wait_hours(1);
        assert!(claim(&expired).is_err());

        for (hours, accept, ends) in
            [(1, true, PairingState::Refused), (0, false, PairingState::Refused), (0, true, PairingState::Paired)]
        {
            let ticket = daemon.devices.offer_ticket().ticket;
            let credential = claim(&ticket.to_lowercase().replace('-', " ")).unwrap();
            assert!(claim(&ticket).is_err() && daemon.devices.device_with(&credential).is_none());
            assert_eq!(daemon.devices.pairing_state(&credential), PairingState::Waiting);
            let request = daemon.devices.pairing_request().unwrap().id;
            scratch.wait_hours(hours);
            assert_eq!(daemon.devices.answer_pairing(request, accept, user()).await.is_ok(), hours == 0);
            assert_eq!(
                (daemon.devices.pairing_state(&credential), scratch.files_holding(&credential)),
                (ends, Vec::new())
            );
        }
        assert_eq!(daemon.devices.devices().len(), 1);

        let withdrawn = claim(&daemon.devices.offer_ticket().ticket).unwrap();
        daemon.devices.withdraw_claim("another's").await.unwrap();
        assert!(daemon.devices.pairing_request().is_some());
        daemon.devices.withdraw_claim(&withdrawn).await.unwrap();
        assert_eq!((daemon.devices.pairing_request(), daemon.devices.devices().len()), (None, 1));
    }
}
