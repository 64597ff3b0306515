//! Challenges that wait for their answer. Each is kept beside what it would permit, and is good for one try.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webauthn_rs::prelude::{PasskeyAuthentication, PasskeyRegistration, Url, Webauthn, WebauthnBuilder, WebauthnError};
use wilco_model::{MergeTerms, PasskeyId};

use super::{Passkeys, all, table::record_use};
use crate::{Error, ErrorKind, Result, new_id};

const LIFE: SignedDuration = SignedDuration::from_mins(5);
/// Past this many, the oldest is forgotten.
const MOST_OPEN: usize = 32;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Challenge {
    pub ceremony: String,
    /// For the browser's `navigator.credentials`, with binary values in base64url.
    #[schemars(extend("type" = "object", "required" = ["publicKey"], "properties" = {"publicKey": {}}))]
    pub options: Value,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Signature {
    pub ceremony: String,
    /// Null if the browser's prompt failed.
    #[serde(default)]
    pub credential: Value,
}

#[derive(Debug, PartialEq)]
pub enum CeremonyPurpose {
    Merge(Box<MergeTerms>),
    /// To add or remove a passkey.
    Vouch,
}

pub enum Ceremony {
    Assertion(PasskeyAuthentication, CeremonyPurpose),
    /// With no code, a passkey vouched for it.
    Registration {
        state: PasskeyRegistration,
        name: String,
        code: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unsigned {
    Replayed,
    NotSigned,
    BadSignature,
}

impl From<Unsigned> for Error {
    fn from(why: Unsigned) -> Self {
        ErrorKind::Forbidden.because(match why {
            Unsigned::Replayed => {
                "That challenge was already used, has expired, or is for something else. Start again."
            }
            Unsigned::NotSigned => "The passkey did not sign, so nothing was changed. Try again.",
            Unsigned::BadSignature => "The passkey's answer was not valid, or did not verify you. Try again.",
        })
    }
}

struct Open {
    id: String,
    ends_at: Timestamp,
    party: Webauthn,
    ceremony: Ceremony,
}

#[derive(Clone, Default)]
pub struct Ceremonies(Arc<Mutex<VecDeque<Open>>>);

/// Only a page from `http://localhost` with this port can answer.
pub fn relying_party(port: u16) -> Result<Webauthn> {
    let origin = Url::parse(&format!("http://localhost:{port}")).map_err(|_| broken(WebauthnError::Configuration))?;
    WebauthnBuilder::new("localhost", &origin).and_then(|party| party.rp_name("Wilco").build()).map_err(broken)
}

pub fn broken(cause: WebauthnError) -> Error {
    ErrorKind::Failed.because(format!("No passkey challenge could be made: {cause}. Please report it."))
}

impl Passkeys {
    pub(super) fn open_ceremony(&self, party: Webauthn, ceremony: Ceremony, options: Value) -> Challenge {
        let (id, mut open) = (new_id(32), self.ceremonies.0.lock().unwrap_or_else(PoisonError::into_inner));
        open.push_front(Open { id: id.clone(), ends_at: self.store.now() + LIFE, party, ceremony });
        open.truncate(MOST_OPEN);
        Challenge { ceremony: id, options }
    }

    pub(super) fn close_ceremony(&self, signature: &Signature) -> Result<(Webauthn, Ceremony), Unsigned> {
        let mut open = self.ceremonies.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = open.iter().position(|open| open.id == signature.ceremony).and_then(|at| open.remove(at));
        match found.filter(|open| self.store.now() <= open.ends_at) {
            None => Err(Unsigned::Replayed),
            Some(_) if signature.credential.is_null() => Err(Unsigned::NotSigned),
            Some(Open { party, ceremony, .. }) => Ok((party, ceremony)),
        }
    }

    pub(crate) async fn challenge(&self, purpose: CeremonyPurpose, port: u16) -> Result<Challenge> {
        let credentials: Vec<_> = self.store.read(all).await?.into_iter().map(|(_, credential)| credential).collect();
        if credentials.is_empty() {
            let message = "No passkey is enrolled. Run `wilco passkey code`, and enter the code in the console.";
            return Err(ErrorKind::Conflict.because(message));
        }
        let party = relying_party(port)?;
        let (options, state) = party.start_passkey_authentication(&credentials).map_err(broken)?;
        Ok(self.open_ceremony(party, Ceremony::Assertion(state, purpose), json!(options)))
    }

    /// What was signed, and the id of the passkey that signed it.
    pub(crate) async fn check_signature(
        &self,
        signature: Signature,
    ) -> Result<Result<(CeremonyPurpose, PasskeyId), Unsigned>> {
        let (party, state, purpose) = match self.close_ceremony(&signature) {
            Ok((party, Ceremony::Assertion(state, purpose))) => (party, state, purpose),
            other => return Ok(Err(other.err().unwrap_or(Unsigned::Replayed))),
        };
        let credential = serde_json::from_value(signature.credential).ok();
        let Some(result) = credential.and_then(|given| party.finish_passkey_authentication(&given, &state).ok()) else {
            return Ok(Err(Unsigned::BadSignature));
        };
        let passkey = self.store.write(move |tx| record_use(tx, &result)).await?;
        Ok(passkey.map(|passkey| (purpose, passkey)).ok_or(Unsigned::BadSignature))
    }
}
