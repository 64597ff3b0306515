//! The audit chain as others read it: in pages, in bundles, and checked with no daemon.

mod bundle;
mod chain;
mod export;
#[cfg(test)]
mod tests;
mod verdict;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

pub use self::{
    chain::{Chain, Condition, Verification, check_chain},
    export::EvidenceExport,
    verdict::{Conclusion, Verdict, verify},
};
use crate::{
    Result,
    audit::{self, AuditEntry},
    control::GENERATION,
};

pub const LARGEST_PAGE: i64 = 100;
pub const LARGEST_BUNDLE: i64 = 10_000;
const MANIFEST_VERSION: &str = "sayfirst-control-plane/evidence-export/v3";

#[derive(Debug, Serialize, Deserialize)]
pub struct EvidencePage {
    pub contract_version: String,
    pub scope: String,
    pub from_sequence: i64,
    pub to_sequence: Option<i64>,
    pub next_from: Option<i64>,
    pub entries: Vec<AuditEntry>,
    pub verification: Verification,
    /// Of the whole scope, or 0.
    #[serde(default)]
    pub last_sequence: i64,
}

pub(crate) fn page(db: &Connection, scope: String, from_sequence: i64, size: i64) -> Result<EvidencePage> {
    let last_sequence = audit::last_sequence(db, &scope)?;
    let entries = audit::entries(db, &scope, from_sequence, last_sequence, size)?;
    let to_sequence = entries.last().map(|entry| entry.sequence);
    Ok(EvidencePage {
        contract_version: GENERATION.to_string(),
        verification: check_chain(&entries, &scope, from_sequence),
        next_from: to_sequence.filter(|&to| to < last_sequence).map(|to| to + 1),
        scope,
        from_sequence,
        to_sequence,
        entries,
        last_sequence,
    })
}
