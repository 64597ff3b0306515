//! The records of memory, and where their words came from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ProjectId, RecordId, TaskId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Memory {
    pub text: String,
    pub about: About,
    /// Null for the user's profile.
    pub project: Option<ProjectId>,
    /// Wilco decides it for a new one.
    pub status: MemoryStatus,
    pub source: Source,
    /// Why it is only a candidate.
    pub held_because: Option<String>,
    /// An older memory on the same subject, which this may outdate.
    pub resembles: Option<RecordId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum About {
    #[default]
    Fact,
    Decision,
    Preference,
    /// A word that recognition should favour. Its quote is what was misheard.
    HotWord,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemoryStatus {
    #[default]
    Candidate,
    /// Only these are used.
    Trusted,
    /// It was true once.
    Invalid,
    /// Rejected, expired or softly forgotten. It is never nominated again.
    Forgotten,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Source {
    pub origin: Origin,
    /// The turn in which it was said.
    pub session: Option<String>,
    pub exchange: Option<u32>,
    pub quote: Option<String>,
    /// In the project.
    pub file: Option<String>,
    pub task: Option<TaskId>,
}

/// All but the first are third parties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    User,
    Repository,
    Agent,
    Model,
    Import,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Artifact {
    pub title: String,
    pub category: ArtifactCategory,
    pub project: Option<ProjectId>,
    /// Markdown.
    pub text: String,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactCategory {
    Plan,
    Decision,
    Research,
    #[default]
    Note,
}
