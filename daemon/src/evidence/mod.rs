//! The audit chain as others read it: in pages, in bundles, and checked with no daemon.

mod bundle;
mod chain;
mod export;
#[cfg(test)]
mod tests;
mod verdict;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

pub use self::{
    chain::{Chain, Condition, Verification, check_chain},
    export::Export,
    verdict::{Conclusion, Verdict, verify},
};
use crate::{
    Daemon, Result,
    audit::{self, Entry},
    control::GENERATION,
    store::rows,
};

pub const LARGEST_PAGE: i64 = 100;
pub const LARGEST_BUNDLE: i64 = 10_000;
const MANIFEST_VERSION: &str = "sayfirst-control-plane/evidence-export/v3";

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub contract_version: String,
    pub scope: String,
    pub from_sequence: i64,
    pub to_sequence: Option<i64>,
    pub next_from: Option<i64>,
    pub entries: Vec<Entry>,
    pub verification: Verification,
    /// Of the whole scope, or 0.
    #[serde(default)]
    pub last_sequence: i64,
}

fn entries(db: &Connection, scope: &str, from: i64, through: i64, most: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM audit WHERE scope = ? AND sequence BETWEEN ? AND ? ORDER BY sequence LIMIT ?";
    rows(db, sql, params![scope, from, through, most], Entry::from_row)
}

impl Daemon {
    pub async fn evidence_page(&self, scope: String, from_sequence: i64, size: i64) -> Result<Page> {
        let read = move |db: &Connection| {
            let last_sequence = audit::last_sequence(db, &scope)?;
            let entries = entries(db, &scope, from_sequence, last_sequence, size)?;
            let to_sequence = entries.last().map(|entry| entry.sequence);
            Ok(Page {
                contract_version: GENERATION.to_string(),
                verification: check_chain(&entries, &scope, from_sequence),
                next_from: to_sequence.filter(|&to| to < last_sequence).map(|to| to + 1),
                scope,
                from_sequence,
                to_sequence,
                entries,
                last_sequence,
            })
        };
        self.store.read(read).await
    }
}
