//! The audit chain: one append-only, hash-linked list of entries for each scope.
//!
//! Entries are in the evidence format of the sayfirst control plane, so that its tools can check them.

mod entry;
pub(crate) mod epochs;
mod table;

use serde_json::Value;
use wilco_model::DeviceId;
pub use wilco_model::{digest, short_digest};

pub use self::entry::{AuditEntry, Principal};
pub(crate) use self::{
    entry::{PREIMAGE_VERSION, canonical},
    table::{decision, entries, first_entry_at, first_of_kind, last_sequence, latest, name_of, page, scopes},
};
use crate::{Result, store::Tx};

/// Packs, rulings, reviews and deliveries.
pub const TASKS: &str = "tasks";
/// Notes and projects.
pub const LEDGER: &str = "ledger";
/// No other program may ask in them.
pub const OWN_SCOPES: [&str; 2] = [TASKS, LEDGER];

/// Oldest first, unless `before` is given.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Page {
    pub from: i64,
    pub before: Option<i64>,
    pub kind: Option<String>,
}

#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct LatestQuery {
    /// A position.
    pub before: Option<i64>,
    pub scope: Option<String>,
    pub kind: Option<String>,
    /// Also the chain's own bookkeeping: integrity grades and clean stops.
    pub all: bool,
}

/// Who an entry is about.
#[derive(Clone, Debug)]
pub struct Actor {
    principal: Principal,
    connection: String,
}

impl Actor {
    fn new(kind: &str, id: &str, connection: &str) -> Self {
        Self {
            principal: Principal { kind: kind.into(), id: id.into(), via: Vec::new() },
            connection: connection.into(),
        }
    }

    /// The holder of the token, on a call's session or on `http`.
    pub fn user(connection: &str) -> Self {
        Self::new("user", "owner", connection)
    }

    /// The user, on that device or else on this machine.
    pub fn at(device: Option<&DeviceId>, connection: &str) -> Self {
        device.iter().fold(Self::user(connection), |user, device| user.via("device", device))
    }

    pub fn is_on_a_device(&self) -> bool {
        self.principal.via.iter().any(|step| step.kind == "device")
    }

    /// A process on the control plane's socket.
    pub(crate) fn account(name: &str, connection: &str) -> Self {
        Self::new("user", name, connection)
    }

    pub(crate) fn via(mut self, kind: &str, id: &str) -> Self {
        self.principal.via.push(Self::new(kind, id, "").principal);
        self
    }

    pub(crate) fn agent(task: &str) -> Self {
        Self::new("agent", task, task)
    }

    /// An agent in the user's own terminal.
    pub(crate) fn terminal(id: &str) -> Self {
        Self::new("agent", &format!("terminal-{id}"), "terminal")
    }

    pub(crate) fn daemon() -> Self {
        Self::new("service", "wilco", "daemon")
    }
}

/// Adds an entry in the transaction of the change that it records. Anything sensitive in `body` is a [`digest`].
pub(crate) fn append(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<()> {
    append_entry(tx, scope, actor, kind, body).map(drop)
}

pub(crate) fn append_entry(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<AuditEntry> {
    let entry = link(tx, scope, actor, kind, body)?;
    epochs::extend(tx, scope, entry.sequence).map(|()| entry)
}

fn has_a_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_a_fraction),
        Value::Object(members) => members.values().any(has_a_fraction),
        other => other.is_f64(),
    }
}

fn link(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<AuditEntry> {
    debug_assert!(!has_a_fraction(&body), "languages write fractions differently, so others could not check {body}");
    let last = table::last(tx, scope)?;
    let mut e = AuditEntry {
        scope: scope.to_owned(),
        sequence: last.as_ref().map_or(1, |(sequence, _)| sequence + 1),
        kind: kind.to_owned(),
        recorded_at: entry::in_whole_seconds(tx.now),
        connection_id: actor.connection.clone(),
        principal: actor.principal.clone(),
        body,
        previous_hash: last.map(|(_, hash)| hash),
        entry_hash: String::new(),
        preimage_version: PREIMAGE_VERSION.to_owned(),
    };
    e.entry_hash = e.hash();
    table::insert(tx, &e).map(|()| e)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scratch, user};

    #[tokio::test]
    async fn entries_are_linked_and_hold_no_words_and_cannot_be_altered() {
        let scratch = Scratch::new("");
        for text in ["private one", "private two"] {
            scratch.daemon.editor.add_note(text, user()).await.unwrap();
        }
        let entries = scratch.daemon.audit_entries(LEDGER.into(), Default::default()).await.unwrap();
        assert_eq!(entries.iter().map(|entry| entry.sequence).collect::<Vec<_>>(), [1, 2]);
        assert_eq!((&entries[0].previous_hash, &entries[1].previous_hash), (&None, &Some(entries[0].hash())));
        assert!(!serde_json::to_string(&entries).unwrap().contains("private"));
        for sql in ["UPDATE audit SET kind = 'x'", "DELETE FROM audit"] {
            let refused = scratch.daemon.store.write(move |tx| Ok(tx.execute(sql, [])?)).await.unwrap_err();
            assert!(refused.message.contains("append-only"));
        }
    }
}
