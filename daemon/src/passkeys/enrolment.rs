//! Adding, renaming and removing passkeys. The first takes the terminal's code, and after that an enrolled one vouches.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webauthn_rs::prelude::Uuid;
use wilco_model::{PasskeyId, required_name};

use super::{
    CeremonyPurpose, Challenge, Passkey, Passkeys, Signature, Unsigned, all,
    ceremonies::{Ceremony, broken, relying_party},
    code, table,
};
use crate::{
    Error, ErrorKind, Result,
    audit::{self, Actor},
    store::{Tx, new_id},
};

const LONGEST_NAME: usize = 80;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Enrolment {
    pub name: String,
    /// For the first passkey.
    pub code: Option<String>,
    /// For a later one.
    pub vouch: Option<Signature>,
}

fn checked_name(name: &str) -> Result<String> {
    required_name("passkey's name", name, LONGEST_NAME)
}

fn no_such_passkey() -> Error {
    ErrorKind::NotFound
        .because("There is no such passkey. It may have been removed already.")
        .with_command("wilco passkey list")
}

fn needs_a_vouch() -> Error {
    ErrorKind::Forbidden.because("An enrolled passkey must vouch for this. If all are lost, run `wilco passkey reset`.")
}

impl Passkeys {
    pub async fn challenge_to_vouch(&self, port: u16) -> Result<Challenge> {
        self.challenge(CeremonyPurpose::Vouch, port).await
    }

    async fn require_vouch(&self, signature: Signature) -> Result<()> {
        let (purpose, _) = self.check_signature(signature).await??;
        if purpose == CeremonyPurpose::Vouch { Ok(()) } else { Err(Unsigned::Replayed.into()) }
    }

    pub async fn begin_enrolment(&self, Enrolment { name, code, vouch }: Enrolment, port: u16) -> Result<Challenge> {
        let name = checked_name(&name)?;
        let enrolled: Vec<_> = self.store.read(all).await?.into_iter().map(|(_, key)| key.cred_id().clone()).collect();
        let code = enrolled.is_empty().then(|| code.unwrap_or_default());
        match &code {
            Some(code) => code::check(&self.home, code, self.store.now())?,
            None => self.require_vouch(vouch.ok_or_else(needs_a_vouch)?).await?,
        }
        // A user id of its own, so that it never replaces another data folder's passkey in the authenticator.
        let (party, user) = (relying_party(port)?, Uuid::new_v4());
        let (options, state) =
            party.start_passkey_registration(user, "Wilco", &name, Some(enrolled)).map_err(broken)?;
        Ok(self.open_ceremony(party, Ceremony::Registration { state, name, code }, json!(options)))
    }

    pub async fn finish_enrolment(&self, signature: Signature, actor: Actor) -> Result<Passkey> {
        let (party, Ceremony::Registration { state, name, code }) = self.close_ceremony(&signature)? else {
            return Err(Unsigned::Replayed.into());
        };
        let given = serde_json::from_value(signature.credential).ok();
        let credential = given.and_then(|given| party.finish_passkey_registration(&given, &state).ok());
        let (credential, home) = (credential.ok_or(Unsigned::BadSignature)?, self.home.clone());
        let enrol = move |tx: &Tx<'_>| {
            // Another may have been enrolled, or all of them reset, since the challenge.
            if all(tx)?.is_empty() != code.is_some() {
                return Err(Unsigned::Replayed.into());
            }
            code.iter().try_for_each(|code| code::spend(&home, code, tx.now))?;
            let passkey = Passkey { id: new_id(8).into(), name, created_at: tx.now, used_at: None };
            table::insert(tx, &passkey, &credential)?;
            let body = json!({"passkey": passkey.id, "by": if code.is_some() { "code" } else { "vouch" }});
            audit::append(tx, audit::TASKS, &actor, "passkey_enrolled", body).map(|()| passkey)
        };
        self.store.write(enrol).await
    }

    /// It takes no vouch, since a name grants nothing.
    pub async fn rename_passkey(&self, id: PasskeyId, name: &str, actor: Actor) -> Result<()> {
        let name = checked_name(name)?;
        let rename = move |tx: &Tx<'_>| {
            table::set_name(tx, &id, &name)?.then_some(()).ok_or_else(no_such_passkey)?;
            let body = json!({"passkey": id, "name_digest": audit::digest(&name)});
            audit::append(tx, audit::TASKS, &actor, "passkey_renamed", body)
        };
        self.store.write(rename).await
    }

    pub async fn remove_passkey(&self, id: PasskeyId, vouch: Signature, actor: Actor) -> Result<()> {
        self.require_vouch(vouch).await?;
        let remove = move |tx: &Tx<'_>| match table::remove(tx, &id)? {
            false => Err(no_such_passkey()),
            true => audit::append(tx, audit::TASKS, &actor, "passkey_removed", json!({"passkey": id})),
        };
        self.store.write(remove).await
    }

    /// The way out when every passkey is lost.
    pub async fn reset_passkeys(&self, code: String, actor: Actor) -> Result<()> {
        let home = self.home.clone();
        let reset = move |tx: &Tx<'_>| {
            code::spend(&home, &code, tx.now)?;
            let removed = table::remove_all(tx)?;
            audit::append(tx, audit::TASKS, &actor, "passkeys_reset", json!({"removed": removed}))
        };
        self.store.write(reset).await
    }
}
