//! Everything in the ledger and in memory is a record, and every change to one is an event.

pub(crate) mod editing;
pub(crate) mod events;
mod export;
pub(crate) mod projection;
pub(crate) mod proposals;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use rusqlite::{Connection, Params, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::{
    editing::Patch,
    events::Event,
    export::Export,
    proposals::{Edit, Proposer},
};
use crate::{
    Daemon, ErrorKind, Result,
    ledger::{Expectation, Focus, Obligation},
    memory::{About, Artifact, Memory, MemoryStatus},
    store::{Json, Text, rows},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "LedgerRecord")]
pub struct Record {
    pub id: String,
    /// Counts its events, from 1.
    pub version: u32,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string")]
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(rename = "RecordBody")]
pub enum Body {
    Obligation(Obligation),
    Focus(Focus),
    Expectation(Expectation),
    Memory(Memory),
    Artifact(Artifact),
}

/// Where a record is filed, so that what is open is found without reading what is not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Obligations,
    /// Resolved or superseded obligations.
    Settled,
    Focuses,
    Expectations,
    Candidates,
    Trusted,
    HotWords,
    Invalid,
    /// Softly: the words are kept, and used for nothing.
    Forgotten,
    Artifacts,
}

impl Body {
    pub fn title(&self) -> &str {
        match self {
            Self::Obligation(Obligation { title, .. })
            | Self::Focus(Focus { title, .. })
            | Self::Expectation(Expectation { title, .. })
            | Self::Artifact(Artifact { title, .. }) => title,
            Self::Memory(memory) => &memory.text,
        }
    }

    /// As opposed to memory.
    pub fn is_in_the_ledger(&self) -> bool {
        !matches!(self, Self::Memory(_) | Self::Artifact(_))
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Memory(Memory { project, .. }) | Self::Artifact(Artifact { project, .. }) => project.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn focus(&self) -> Option<&str> {
        match self {
            Self::Obligation(obligation) => obligation.focus.as_deref(),
            Self::Expectation(expectation) => Some(&expectation.focus),
            _ => None,
        }
    }

    pub fn shelf(&self) -> Shelf {
        match self {
            Self::Obligation(obligation) if obligation.is_open() => Shelf::Obligations,
            Self::Obligation(_) => Shelf::Settled,
            Self::Focus(_) => Shelf::Focuses,
            Self::Expectation(_) => Shelf::Expectations,
            Self::Artifact(_) => Shelf::Artifacts,
            Self::Memory(memory) => match memory.status {
                MemoryStatus::Candidate => Shelf::Candidates,
                MemoryStatus::Trusted if memory.about == About::HotWord => Shelf::HotWords,
                MemoryStatus::Trusted => Shelf::Trusted,
                MemoryStatus::Invalid => Shelf::Invalid,
                MemoryStatus::Forgotten => Shelf::Forgotten,
            },
        }
    }
}

/// Which records to list.
#[derive(Debug, Deserialize, Serialize, TS)]
#[ts(optional_fields, rename = "RecordQuery")]
pub struct Query {
    pub shelf: Shelf,
    /// An id or a name. Empty for what belongs to no project.
    pub project: Option<String>,
    pub containing: Option<String>,
    /// Without it, all of them.
    pub limit: Option<u32>,
    /// How many of the newest to pass over.
    pub offset: Option<u32>,
}

pub(crate) fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Record>> {
    rows(db, &format!("SELECT record FROM records WHERE {condition}"), params, |row| Ok(row.get::<_, Json<_>>(0)?.0))
}

pub(crate) fn find(db: &Connection, id: &str) -> Result<Record> {
    let missing = || ErrorKind::NotFound.because(format!("There is no item {id:?}. `wilco ledger list` shows them."));
    select(db, "id = ?", [id])?.pop().ok_or_else(missing)
}

/// Oldest first.
pub(crate) fn on(db: &Connection, shelf: Shelf) -> Result<Vec<Record>> {
    select(db, "shelf = ? ORDER BY scope, number", [Text(shelf)])
}

/// Newest first.
pub(crate) fn latest(db: &Connection, shelf: Shelf, scope: &str, limit: u32) -> Result<Vec<Record>> {
    select(db, "shelf = ? AND scope = ? ORDER BY number DESC LIMIT ?", params![Text(shelf), scope, limit])
}

impl Daemon {
    /// Newest first.
    pub async fn records(&self, Query { shelf, project, containing, limit, offset }: Query) -> Result<Vec<Record>> {
        let words = "lower(ifnull(record ->> 'title', '') || ' ' || ifnull(record ->> 'text', ''))";
        let condition = format!(
            "shelf = ?1 AND (?2 IS NULL OR scope = ?2) AND (?3 IS NULL OR instr({words}, lower(?3))) ORDER BY number DESC LIMIT ?4 OFFSET ?5"
        );
        let (limit, offset) = (limit.map_or(-1, i64::from), offset.unwrap_or(0));
        let list = move |db: &Connection| {
            let id_of = |name: String| {
                if name.is_empty() { Ok(name) } else { crate::projects::find(db, &name).map(|project| project.id) }
            };
            select(db, &condition, params![Text(shelf), project.map(id_of).transpose()?, containing, limit, offset])
        };
        self.store.scan(list).await
    }

    pub async fn record(&self, id: String) -> Result<Record> {
        self.store.read(move |db| find(db, &id)).await
    }
}
