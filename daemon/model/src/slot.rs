//! The slots that models fill.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ProjectModels;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    #[default]
    Dialog,
    Thinking,
    Cheap,
    Evaluator,
    Dev,
}

impl Slot {
    pub const ALL: [Self; 5] = [Self::Dialog, Self::Thinking, Self::Cheap, Self::Evaluator, Self::Dev];
}

/// What fills a slot, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Binding {
    /// `api`, or a CLI's name followed by `_cli`.
    pub provider: String,
    /// For `api`: the endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How hard it should think, in the provider's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
}

impl ProjectModels {
    pub fn of(&self, slot: Slot) -> Option<&Binding> {
        match slot {
            Slot::Dialog => self.dialog.as_ref(),
            Slot::Thinking => self.thinking.as_ref(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SlotReason {
    NotSet,
    SameFamilyBlocked,
    IsolationAckRequired,
    CliSelfTestRequired,
    CliSelfTestFailed,
    /// Of a model behind an API.
    SelfTestFailed,
}

impl SlotReason {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::NotSet => "no model is set",
            Self::SameFamilyBlocked => {
                "that needs evaluator_same_family_ack, unless it is an API model known to be of another family"
            }
            Self::IsolationAckRequired => "a CLI needs evaluator_isolation_ack",
            Self::CliSelfTestRequired => "this CLI has not passed a self-check",
            Self::CliSelfTestFailed => "its self-check failed, or did not show its family",
            Self::SelfTestFailed => "its self-check failed",
        }
    }
}
