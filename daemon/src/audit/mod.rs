//! The audit chain: one append-only, hash-linked list of entries for each scope.
//!
//! Entries are in the evidence format of the sayfirst control plane, so that its tools can check them.

mod entry;
pub(crate) mod epochs;

use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;

pub use self::entry::{Entry, Principal, digest, short_digest};
pub(crate) use self::entry::{PREIMAGE_VERSION, canonical};
use crate::{
    Daemon, Result,
    devices::Device,
    store::{Json, Tx, rows},
};

/// Packs, rulings, reviews and deliveries.
pub const TASKS: &str = "tasks";
/// Notes and projects.
pub const LEDGER: &str = "ledger";
/// No other program may ask in them.
pub const OWN_SCOPES: [&str; 2] = [TASKS, LEDGER];

/// Oldest first, unless `before` is given.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Page {
    pub from: i64,
    pub before: Option<i64>,
    pub kind: Option<String>,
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
    pub fn at(device: Option<&Device>, connection: &str) -> Self {
        device.iter().fold(Self::user(connection), |user, device| user.via("device", &device.id))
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

    pub(crate) fn daemon() -> Self {
        Self::new("service", "wilco", "daemon")
    }
}

/// Adds an entry in the transaction of the change that it records. Anything sensitive in `body` is a [`digest`].
pub(crate) fn append(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<()> {
    append_entry(tx, scope, actor, kind, body).map(drop)
}

pub(crate) fn append_entry(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<Entry> {
    let entry = link(tx, scope, actor, kind, body)?;
    epochs::extend(tx, scope, entry.sequence).map(|()| entry)
}

/// Zero if the scope has no entry.
pub(crate) fn last_sequence(db: &Connection, scope: &str) -> Result<i64> {
    Ok(db.query_row("SELECT coalesce(max(sequence), 0) FROM audit WHERE scope = ?", [scope], |row| row.get(0))?)
}

fn has_a_fraction(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_a_fraction),
        Value::Object(members) => members.values().any(has_a_fraction),
        other => other.is_f64(),
    }
}

fn link(tx: &Tx<'_>, scope: &str, actor: &Actor, kind: &str, body: Value) -> Result<Entry> {
    debug_assert!(!has_a_fraction(&body), "languages write fractions differently, so others could not check {body}");
    let last: Option<(i64, String)> = tx
        .prepare_cached("SELECT sequence, entry_hash FROM audit WHERE scope = ? ORDER BY sequence DESC LIMIT 1")?
        .query_row([scope], |row| row.try_into())
        .optional()?;
    let mut e = Entry {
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
    tx.prepare_cached("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
        e.scope,
        e.sequence,
        e.kind,
        e.recorded_at,
        e.connection_id,
        Json(&e.principal),
        Json(&e.body),
        e.previous_hash,
        e.entry_hash,
        e.preimage_version
    ])?;
    Ok(e)
}

impl Daemon {
    /// Up to 100 entries, in order.
    pub async fn audit_entries(&self, scope: String, Page { from, before, kind }: Page) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT * FROM audit WHERE scope = ?1 AND sequence >= ?2 AND sequence < ?3 AND kind = coalesce(?4, kind) ORDER BY sequence {} LIMIT 100",
            if before.is_some() { "DESC" } else { "ASC" }
        );
        let before = before.unwrap_or(i64::MAX);
        self.store.read(move |db| rows(db, &sql, params![scope, from, before, kind], Entry::from_row)).await
    }

    /// Those that have entries.
    pub async fn audit_scopes(&self) -> Result<Vec<String>> {
        self.store.read(|db| rows(db, "SELECT DISTINCT scope FROM audit ORDER BY scope", [], |row| row.get(0))).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scratch, user};

    #[tokio::test]
    async fn entries_are_linked_and_hold_no_words_and_cannot_be_altered() {
        let scratch = Scratch::new("");
        for text in ["private one", "private two"] {
            scratch.daemon.add_note(text, user()).await.unwrap();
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
