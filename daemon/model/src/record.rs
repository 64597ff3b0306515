//! A record is one item of the ledger or of memory.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    About, Artifact, CardId, Expectation, Focus, Memory, MemoryStatus, Obligation, ProjectId, RecordId, TaskId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LedgerRecord")]
pub struct Record {
    pub id: RecordId,
    /// Counts its events, from 1.
    pub version: u32,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub body: RecordBody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RecordBody {
    Obligation(Obligation),
    Focus(Focus),
    Expectation(Expectation),
    Memory(Memory),
    Artifact(Artifact),
}

/// Where a record is filed, so that what is open is found without reading what is not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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

impl RecordBody {
    pub fn title(&self) -> &str {
        match self {
            Self::Obligation(Obligation { title, .. })
            | Self::Focus(Focus { title, .. })
            | Self::Expectation(Expectation { title, .. })
            | Self::Artifact(Artifact { title, .. }) => title,
            Self::Memory(memory) => &memory.text,
        }
    }

    pub fn with_title(mut self, new: String) -> Self {
        match &mut self {
            Self::Obligation(Obligation { title, .. })
            | Self::Focus(Focus { title, .. })
            | Self::Expectation(Expectation { title, .. })
            | Self::Artifact(Artifact { title, .. }) => *title = new,
            Self::Memory(memory) => memory.text = new,
        }
        self
    }

    /// As opposed to memory.
    pub fn is_in_the_ledger(&self) -> bool {
        !matches!(self, Self::Memory(_) | Self::Artifact(_))
    }

    pub fn project(&self) -> Option<&ProjectId> {
        match self {
            Self::Memory(Memory { project, .. }) | Self::Artifact(Artifact { project, .. }) => project.as_ref(),
            _ => None,
        }
    }

    pub fn focus(&self) -> Option<&RecordId> {
        match self {
            Self::Obligation(obligation) => obligation.focus.as_ref(),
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

/// New values for some of a record's fields.
pub type Patch = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Edit {
    Change {
        id: RecordId,
        patch: Patch,
    },
    Dismiss {
        id: RecordId,
    },
    /// For good.
    Forget {
        id: RecordId,
        /// The turn that asks for it names it, and goes too.
        #[serde(default)]
        turns: Vec<Turn>,
    },
    /// The same, for something that was said, and the card of entries that it raised.
    ForgetWords {
        text: String,
        card: Option<CardId>,
        #[serde(default)]
        turns: Vec<Turn>,
    },
    /// The batch is filled in when the card is raised.
    Undo {
        batch: Option<i64>,
    },
}

/// A session, and the number of an exchange in it.
pub type Turn = (String, u32);

/// What a hard forget would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForgetPlan {
    pub title: String,
    /// It is this task's plan, so the task's pack and log lose the words too.
    pub task: Option<TaskId>,
    /// These hold the same words, and keep them unless they are chosen.
    pub elsewhere: Vec<Mention>,
    /// Backups and exports outside the data folder, which Wilco does not alter.
    pub copies: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    pub id: String,
    pub place: MentionPlace,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MentionPlace {
    Record,
    Task,
    Card,
    /// In a project's knowledge.
    File,
}
