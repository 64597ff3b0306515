//! Passkeys: the proof that a person is at this machine. Only they can sign a merge.

mod ceremonies;
mod code;
mod enrolment;

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use webauthn_rs::prelude::{AuthenticationResult, Passkey as Credential};

pub(crate) use self::ceremonies::{Ceremonies, Purpose, Unsigned};
pub use self::{
    ceremonies::{Challenge, Signature},
    code::issue_code,
    enrolment::Enrolment,
};
use crate::{
    Daemon, Result,
    store::{Json, Text, Tx, rows},
};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Passkey {
    pub id: String,
    pub name: String,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string | null")]
    pub used_at: Option<Timestamp>,
}

/// Oldest first.
fn all(db: &Connection) -> Result<Vec<(Passkey, Credential)>> {
    rows(db, "SELECT * FROM passkeys ORDER BY rowid", [], |row: &Row<'_>| {
        let (Text(created_at), Json(credential)) = (row.get("created_at")?, row.get("credential")?);
        let used_at = row.get::<_, Option<Text<_>>>("used_at")?.map(|at| at.0);
        Ok((Passkey { id: row.get("id")?, name: row.get("name")?, created_at, used_at }, credential))
    })
}

/// Returns its id, unless it was removed after the challenge.
fn record_use(tx: &Tx<'_>, result: &AuthenticationResult) -> Result<Option<String>> {
    let used = all(tx)?.into_iter().find(|(_, credential)| credential.cred_id() == result.cred_id());
    let Some((Passkey { id, .. }, mut credential)) = used else { return Ok(None) };
    credential.update_credential(result);
    let values = params![Json(credential), Text(tx.now), id];
    tx.execute("UPDATE passkeys SET credential = ?, used_at = ? WHERE id = ?", values)?;
    Ok(Some(id))
}

impl Daemon {
    pub async fn passkeys(&self) -> Result<Vec<Passkey>> {
        Ok(self.store.read(all).await?.into_iter().map(|(passkey, _)| passkey).collect())
    }
}
