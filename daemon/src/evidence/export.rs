//! Writes a bundle piece by piece, so that its size costs no memory and holds up no other request.
//!
//! The text is canonical JSON with `manifest_hash` added at the end, so the hash is of the very bytes that are sent.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, prelude::BASE64_STANDARD};
use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Chain, LARGEST_BUNDLE, LARGEST_PAGE, MANIFEST_VERSION};
use crate::{
    Result,
    audit::{self, AuditEntry, canonical, epochs},
    control::{self, GENERATION, decisions},
    store::Store,
};

pub struct EvidenceExport {
    store: Store,
    scope: String,
    from: i64,
    /// Of this bundle.
    through: i64,
    next_from: Option<i64>,
    /// The marker that closes the last entry's epoch, if it comes after the bundle.
    context_through: i64,
    stage: Stage,
    next: i64,
    /// In the array that is being written.
    count: usize,
    chain: Chain,
    policies: BTreeSet<String>,
    hash: Sha256,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Opening,
    Entries,
    Context,
    Done,
}

impl EvidenceExport {
    /// Of the entries that exist now, and at most [`LARGEST_BUNDLE`] of them.
    pub(crate) fn begin(db: &Connection, store: Store, scope: String, from: i64, to: Option<i64>) -> Result<Self> {
        let end = audit::last_sequence(db, &scope)?.min(to.unwrap_or(i64::MAX));
        let through = end.min(from.saturating_add(LARGEST_BUNDLE - 1));
        let marker = audit::first_of_kind(db, &scope, epochs::MARKER, through..=through + epochs::LONGEST_EPOCH)?;
        Ok(EvidenceExport {
            store,
            chain: Chain::new(&scope, from),
            scope,
            from,
            through,
            next_from: (through < end).then(|| through + 1),
            context_through: marker.filter(|_| from <= through).unwrap_or_default(),
            stage: Stage::Opening,
            next: from,
            count: 0,
            policies: BTreeSet::new(),
            hash: Sha256::new(),
        })
    }

    pub async fn next_piece(&mut self) -> Result<Option<String>> {
        let piece = match self.stage {
            Stage::Opening => {
                self.stage = Stage::Entries;
                format!(r#"{{"contract_version":"{GENERATION}","entries":["#)
            }
            Stage::Entries => match self.next_entries(self.through).await? {
                entries if entries.is_empty() => self.middle().await?,
                entries => {
                    entries.iter().for_each(|entry| self.take_in(entry));
                    self.list(&entries)
                }
            },
            Stage::Context => match self.next_entries(self.context_through).await? {
                entries if entries.is_empty() => return Ok(Some(self.ending())),
                entries => self.list(&entries),
            },
            Stage::Done => return Ok(None),
        };
        self.hash.update(&piece);
        Ok(Some(piece))
    }

    async fn next_entries(&mut self, through: i64) -> Result<Vec<AuditEntry>> {
        let (scope, next) = (self.scope.clone(), self.next);
        let entries = self.store.read(move |db| audit::entries(db, &scope, next, through, LARGEST_PAGE)).await?;
        self.next = entries.last().map_or(next, |last| last.sequence + 1);
        Ok(entries)
    }

    fn take_in(&mut self, entry: &AuditEntry) {
        self.chain.push(entry);
        if let Some(version) = entry.body["policy_version"].as_str().filter(|_| entry.kind == decisions::KIND) {
            self.policies.insert(version.to_owned());
        }
    }

    fn list(&mut self, entries: &[AuditEntry]) -> String {
        let comma = if self.count > 0 { "," } else { "" };
        self.count += entries.len();
        comma.to_owned() + &entries.iter().map(canonical).collect::<Vec<_>>().join(",")
    }

    async fn middle(&mut self) -> Result<String> {
        let versions = std::mem::take(&mut self.policies);
        let attach = |db: &Connection, version: String| {
            let attachment = control::archived_policy(db, &version)?.map_or(
                json!({"state": "absent"}),
                |content| json!({"state": "present", "content": BASE64_STANDARD.encode(content)}),
            );
            Ok((version, attachment))
        };
        let attach_all = move |db: &Connection| versions.into_iter().map(|version| attach(db, version)).collect();
        let policies: BTreeMap<String, Value> = self.store.read(attach_all).await?;
        let members = members(json!({
            "entry_count": std::mem::take(&mut self.count),
            "from_sequence": self.from,
            "manifest_version": MANIFEST_VERSION,
            "next_from": self.next_from,
            "policy_versions": policies,
        }));
        self.stage = Stage::Context;
        Ok(format!(r#"],{members},"recovery_context":["#))
    }

    fn ending(&mut self) -> String {
        let found = self.chain.verification();
        let members = members(json!({"scope": self.scope, "to_sequence": found.to_sequence, "verification": found}));
        let hash = hex::encode(self.hash.clone().chain_update(format!("],{members}}}")).finalize());
        self.stage = Stage::Done;
        format!("],{members},\"manifest_hash\":\"{hash}\"}}\n")
    }
}

/// An object without its braces.
fn members(object: Value) -> String {
    let text = canonical(&object);
    text[1..text.len() - 1].to_owned()
}
