//! What crosses the call socket and the HTTP routes. The console's TypeScript is generated from these types.

mod pairing;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wilco_brain::{Layer, Work};
use wilco_daemon::{
    cards::{Answer, Card, CardOutcome},
    grounding::Progress,
    records::Patch,
};

pub use self::pairing::*;

pub const PROTOCOL: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    HandsFree,
    PushToTalk,
    Text,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    Pcm16,
    Opus,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
pub struct AudioFormat {
    pub codec: Codec,
    #[serde(default)]
    pub rate: u32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TalkAction {
    #[default]
    Send,
    Edit,
    Cancel,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Idle,
    Hearing,
    Thinking,
    Speaking,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    Hello {
        protocol: u32,
        mode: Mode,
        #[ts(optional)]
        audio: Option<AudioFormat>,
        #[ts(optional)]
        session: Option<String>,
        /// For a client with its own speech: replies are spoken, so they are kept short.
        #[ts(optional)]
        aloud: Option<bool>,
        /// The page's, such as `zh`. Written replies begin in it.
        #[ts(optional)]
        language: Option<String>,
    },
    /// For a page that has just woken to find out whether the socket is still alive.
    Ping,
    /// Has Wilco introduce itself, if the ledger has never held anything.
    Greet,
    Text {
        text: String,
        /// For a client with its own speech: the last thing that Wilco said was not spoken to its end.
        #[ts(optional)]
        over_speech: Option<bool>,
    },
    TalkStart,
    TalkEnd {
        #[serde(default)]
        action: TalkAction,
    },
    Played {
        utterance: u32,
        ms: f64,
    },
    CardAnswer {
        id: String,
        answer: Answer,
        /// With `accept`: the command to allow instead of the agent's.
        #[ts(optional)]
        edited: Option<String>,
    },
    CallbackAck {
        id: String,
    },
    /// Has Wilco say one layer of a task's summary.
    Brief {
        task: String,
        layer: Layer,
    },
    /// What the talk is about from here on, by id. New notes go under the Focus item.
    About {
        project: Option<String>,
        focus: Option<String>,
    },
    /// From a newer client.
    #[serde(other)]
    #[ts(skip)]
    Unknown,
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    Ready {
        session: String,
        audio: Option<AudioFormat>,
    },
    Transcript {
        turn: u32,
        text: String,
        r#final: bool,
    },
    Draft {
        text: String,
    },
    Reply {
        utterance: u32,
        text: String,
    },
    UtteranceEnd {
        utterance: u32,
    },
    Pause {
        utterance: u32,
    },
    Resume {
        utterance: u32,
    },
    Flush {
        utterance: u32,
        heard: String,
    },
    Activity {
        activity: Activity,
    },
    Floor {
        held: bool,
    },
    Timing(Timing),
    Card(Card),
    CardClosed {
        id: String,
        outcome: CardOutcome,
        title: String,
    },
    Callback {
        id: String,
        reason: String,
        /// Null when another program asks.
        task: Option<String>,
        text: String,
        sound: CallSound,
    },
    /// Silence for so long accepts the card. Null when it has stopped.
    Countdown {
        id: String,
        ms: Option<u32>,
    },
    /// The project whose memory is in use.
    InHand {
        project: Option<String>,
    },
    /// All that are being read now.
    Learning {
        projects: Vec<Progress>,
    },
    /// Answers to the question that is being asked. One may be sent back as a typed turn.
    Choices {
        choices: Vec<String>,
    },
    /// The whole of a reply that was too long to say, or held code.
    Shown {
        text: String,
    },
    /// Slow work that will speak when it ends. Null when there is none.
    Working {
        work: Option<Work>,
    },
    Pong,
    Changed,
    Suspended,
    Error(Problem),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CallSound {
    Speech,
    /// The client plays one, and nothing is said.
    Chime,
    /// Do not disturb.
    None,
}

/// The stages of a spoken turn, in milliseconds from the end of speech as the detector saw it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
pub struct Timing {
    pub turn: u32,
    pub transcript_ms: u32,
    pub first_token_ms: u32,
    pub commit_ms: u32,
    pub first_audio_ms: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Problem {
    pub code: String,
    /// The cause and the next step.
    pub message: String,
}

impl Problem {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<wilco_daemon::Error> for Problem {
    fn from(error: wilco_daemon::Error) -> Self {
        Self::new(error.kind.code(), error.message)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum VoiceStatus {
    Loading,
    Downloading { file: String, done: u64, total: u64 },
    Ready,
    Failed { message: String },
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Status {
    pub version: String,
    pub voice: VoiceStatus,
    pub dialog_model: Option<String>,
    /// The dialog model is a CLI, so its answers take many seconds.
    pub slow: bool,
    pub agent: Option<String>,
    /// The name of the paired device that asked. Null on this machine.
    pub device: Option<String>,
    pub settings_error: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct NewNote {
    pub text: String,
}

#[derive(Deserialize, TS)]
pub struct NewRecords {
    /// Each has `kind`, and any of that kind's fields.
    #[ts(type = "Record<string, unknown>[]")]
    pub entries: Vec<Patch>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Dismissal {
    pub dismissed: bool,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Undo {
    /// If another batch is the latest by now, nothing is undone.
    #[ts(optional)]
    pub batch: Option<i64>,
}

#[derive(Deserialize)]
pub struct Topic {
    #[serde(default)]
    pub q: String,
    pub project: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct KnowledgeExport {
    /// Also point to it from `AGENTS.md`.
    #[serde(default)]
    pub pointer: bool,
}

#[derive(Serialize, Deserialize, TS)]
pub struct CardAnswer {
    pub answer: Answer,
    /// With `accept`: the command to allow instead of the agent's.
    #[ts(optional)]
    pub edited: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ManagedProject {
    pub name: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Cleaning {
    /// Remove it even if it holds unmerged work.
    #[serde(default)]
    pub discard: bool,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ProjectPath {
    pub path: std::path::PathBuf,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Approval {
    /// The commit that was reviewed. If the task has moved on from it, the approval is refused.
    #[ts(optional)]
    pub commit: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Look {
    /// Also for Ollama and llama.cpp on this machine.
    #[serde(default)]
    pub local: bool,
}

#[derive(Deserialize, TS)]
pub struct NewKey {
    pub name: String,
    /// Empty removes it.
    pub value: String,
}

#[derive(Serialize, TS)]
pub struct Link {
    pub url: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct CallHold {
    pub minutes: f64,
}

#[derive(Serialize, Deserialize)]
pub struct PasskeyReset {
    pub code: String,
}

#[derive(Serialize, Deserialize, TS)]
pub struct Changes {
    #[serde(default)]
    pub text: String,
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeMap, env, fs};

    use ts_rs::{Config, TypeVisitor};
    use wilco_daemon::{
        audit, callbacks, costs, devices, grounding, ledger, memory, passkeys, projects, records, settings, supply,
        tasks,
    };

    use super::*;

    struct Declarations(Config, BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_some() && self.1.insert(T::ident(&self.0), T::decl(&self.0)).is_none() {
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_console_has_the_current_types() {
        type Socket = (ClientMessage, ServerMessage);
        type Requests = (
            NewNote,
            CardAnswer,
            ProjectPath,
            projects::NewProject,
            tasks::NewTask,
            Approval,
            Changes,
            ManagedProject,
            Cleaning,
        );
        type Work = (projects::Listing, tasks::Steered, tasks::LogLine, wilco_daemon::agents::AgentPreset);
        type Answers =
            (Status, ledger::Today, Card, Problem, projects::Project, projects::ProjectPreview, tasks::Review);
        type Calls = (callbacks::Outbox, callbacks::TestOutcome, CallHold, wilco_brain::Briefing);
        type Signing =
            (passkeys::Passkey, passkeys::Challenge, passkeys::Enrolment, tasks::MergeRequest, tasks::MergePlan);
        type Records =
            (records::Record, records::Event, records::Query, NewRecords, Dismissal, Undo, tasks::NewComment);
        type Memory = (memory::Context, memory::Forgotten, grounding::Knowledge, KnowledgeExport);
        type Models = (crate::self_checks::ModelsView, supply::Inventory, Look, NewKey, costs::Costs);
        type Packs = (tasks::PackEdit, tasks::PackVersion, Link);
        type Pairing = (
            DevicesView,
            Invitation,
            PairingInfo,
            PairingClaim,
            devices::Claimed,
            PairingPoll,
            PairingProgress,
            PairingAnswer,
        );
        type Machine = (Models, Pairing, settings::Form, audit::Entry);
        let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
        <(Socket, Requests, Answers, Work, Calls, Signing, Records, Memory, Packs, Machine)>::visit_generics(
            &mut declarations,
        );
        let body: String = declarations.1.values().map(|declaration| format!("\nexport {declaration}\n")).collect();
        let generated = format!("// Generated from the Rust wire types by `make wire`. Do not edit.\n{body}");
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/src/wire.ts");
        if env::var_os("WILCO_WRITE_WIRE").is_some() {
            fs::write(path, &generated).unwrap();
        }
        assert!(fs::read_to_string(path).unwrap() == generated, "run `make wire`");
    }
}
