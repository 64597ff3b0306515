//! What a notifier is given.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_redact::Redacted;

use super::Callback;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Notifier {
    Desktop,
    Ntfy,
}

/// The words of notifications, which the daemon does not make itself. Each is a title and a body.
pub trait Wording: Send + Sync {
    fn briefing(&self, callbacks: &[Callback], in_quiet_hours: bool) -> [String; 2];
    fn test(&self) -> [String; 2];
}

pub struct Notice {
    /// The same when it is sent again after a crash, so that the second replaces the first.
    pub id: String,
    pub title: Redacted,
    pub body: Redacted,
    pub loudness: Loudness,
    /// An address of the console, without the token.
    pub link: String,
}

#[derive(Clone, Copy)]
pub enum Loudness {
    Low,
    Normal,
    High,
}
