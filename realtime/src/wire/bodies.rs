//! The bodies of HTTP requests and answers that are not the daemon's own types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::Patch;

/// On the answer to a request from which a secret was taken before it was stored.
pub const SECRET_REMOVED_HEADER: &str = "wilco-secret-removed";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub code: String,
    /// The cause and the next step.
    pub message: String,
    /// The one field of the request that is at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The next step in a terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Problem {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), field: None, command: None }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.message, wilco_model::command_hint(self.command.as_deref()))
    }
}

impl From<wilco_model::Error> for Problem {
    fn from(wilco_model::Error { kind, message, field, command }: wilco_model::Error) -> Self {
        Self { code: kind.code().to_owned(), message, field, command }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum VoiceStatus {
    Loading,
    Downloading { file: String, done: u64, total: u64 },
    Ready,
    Failed { message: String },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub version: String,
    pub voice: VoiceStatus,
    pub dialog_model: Option<String>,
    /// The dialog model is a CLI, so its answers take many seconds.
    pub slow: bool,
    pub agent: Option<String>,
    /// The title of each agent that a task can be given, by its name.
    pub agents: BTreeMap<String, String>,
    /// The name of the paired device that asked. Null on this machine.
    pub device: Option<String>,
    pub settings_error: Option<String>,
    /// Of the page, the replies and the voice. Null if it was never set.
    pub language: Option<wilco_model::Language>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewNote {
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct NewRecords {
    /// Each has `kind`, and any of that kind's fields.
    pub entries: Vec<Patch>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Dismissal {
    pub dismissed: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Undo {
    /// If another batch is the latest by now, nothing is undone.
    pub batch: Option<i64>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ForgetRequest {
    /// The ids of those of the plan's `elsewhere` that are to lose the words too.
    #[serde(default)]
    pub also: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReadDate {
    pub date: String,
    /// With one, a to-do calls then.
    pub time: Option<String>,
    pub repeat: Option<wilco_model::Repeat>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProjectMove {
    pub path: std::path::PathBuf,
    /// Even if that repository has none of the project's history.
    #[serde(default)]
    pub anyway: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(default)]
    pub q: String,
    pub project: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct KnowledgeExport {
    /// Also point to it from `AGENTS.md`.
    #[serde(default)]
    pub pointer: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NewName {
    pub name: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Cleaning {
    /// Remove it even if it holds unmerged work.
    #[serde(default)]
    pub discard: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ProjectPath {
    pub path: std::path::PathBuf,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TaskApproval {
    /// The commit that was reviewed. If the task has moved on from it, the approval is refused.
    pub commit: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct NewKey {
    pub name: String,
    /// Empty removes it.
    pub value: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Link {
    pub url: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CallHold {
    pub minutes: f64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PasskeyReset {
    pub code: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Instruction {
    #[serde(default)]
    pub text: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct HealthQuery {
    pub challenge: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Health {
    pub ok: bool,
    /// In answer to a challenge from this machine: that this daemon has the data folder's token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Readiness {
    pub voice_ready: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rebuilt {
    pub records: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct Period {
    /// As in `2027-01`.
    pub month: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct LogQuery {
    /// Only the latest so many lines.
    pub limit: Option<u32>,
    /// Without the first so many lines.
    pub after: Option<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    /// A name under `[agents]`, or `default`. That agent has the task from now on.
    pub agent: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Waive {
    /// Its name or its command.
    pub check: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Away {
    pub away: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Connections {
    pub agents: Vec<wilco_daemon::terminals::connecting::Connection>,
    /// For the settings of any other agent.
    pub mcp_entry: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ConnectionChange {
    pub agent: wilco_model::HookedAgent,
    pub connected: bool,
}

/// Only a daemon of the same version takes it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TerminalReport {
    pub version: String,
    pub from: wilco_model::Reporter,
    pub event: wilco_model::TerminalEvent,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TerminalWait {
    pub id: String,
    /// At most 50 are waited.
    pub seconds: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DeskCall {
    pub version: String,
    pub from: wilco_model::Reporter,
    pub request: wilco_daemon::DeskRequest,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SpareCredential {
    pub credential: Option<String>,
}
