//! Memory. M0 is the user's profile and hot words, M1 what is known of a project, and M2 its artifacts.
//! M3, the current session, is the brain's history.

pub(crate) mod artifacts;
mod context;
pub(crate) mod files;
pub(crate) mod forgetting;
mod hot_words;
pub(crate) mod index;
mod needles;
mod nomination;
#[cfg(test)]
mod tests;
pub(crate) mod trust;
mod upkeep;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wilco_redact::letters;

pub use self::{
    artifacts::{Artifact, ArtifactCategory},
    context::{Context, tokens},
    forgetting::{Erasure, ForgetPlan, Forgotten, Mention, Place, Turn},
    index::share_of_words,
    nomination::Said,
    trust::kind_of,
};
pub(crate) use self::{context::OpenNotes, index::terms, needles::rewrite};
use crate::{audit, records::Body};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Memory {
    pub text: String,
    pub about: About,
    /// Null for the user's profile.
    pub project: Option<String>,
    /// Wilco decides it for a new one.
    pub status: MemoryStatus,
    pub source: Source,
    /// Why it is only a candidate.
    pub held_because: Option<String>,
    /// An older memory on the same subject, which this may outdate.
    pub resembles: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum About {
    #[default]
    Fact,
    Decision,
    Preference,
    /// A word that recognition should favour. Its quote is what was misheard.
    HotWord,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Source {
    pub origin: Origin,
    /// The turn in which it was said.
    pub session: Option<String>,
    pub exchange: Option<u32>,
    pub quote: Option<String>,
    /// In the project.
    pub file: Option<String>,
    pub task: Option<String>,
}

/// All but the first are third parties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    User,
    Repository,
    Agent,
    Model,
    Import,
}

/// The same for the same words in the same scope.
pub(crate) fn fingerprint(body: &Body) -> Option<String> {
    let Body::Memory(memory) = body else { return None };
    Some(audit::short_digest(&(&memory.project, memory.about == About::HotWord, letters(&memory.text)), 24))
}
