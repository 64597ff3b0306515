//! Passkeys: the proof that a person is at this machine. Only they can sign a merge.

mod ceremonies;
mod code;
mod enrolment;
mod table;

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::PasskeyId;

use self::table::all;
pub(crate) use self::{
    ceremonies::{CeremonyPurpose, Unsigned},
    table::{Rows, insert_rows, remove_all, rows_in},
};
pub use self::{
    ceremonies::{Challenge, Signature},
    code::issue_code,
    enrolment::Enrolment,
};
use crate::{Home, Result, store::Store};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Passkey {
    pub id: PasskeyId,
    pub name: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub used_at: Option<Timestamp>,
}

/// The enrolled passkeys, and the challenges that wait for one.
#[derive(Clone)]
pub struct Passkeys {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) ceremonies: ceremonies::Ceremonies,
}

impl Passkeys {
    pub async fn passkeys(&self) -> Result<Vec<Passkey>> {
        Ok(self.store.read(all).await?.into_iter().map(|(passkey, _)| passkey).collect())
    }
}
