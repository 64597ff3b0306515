//! The messages of the call socket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_brain::{Layer, SlowWork};
use wilco_daemon::grounding::LearningProgress;
use wilco_model::{CallbackId, Card, CardId, CardOutcome, ProjectId, RecordId, TaskId, Topic};

use super::Problem;

pub const PROTOCOL: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    HandsFree,
    PushToTalk,
    Text,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    Pcm16,
    Opus,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AudioFormat {
    pub codec: Codec,
    #[serde(default)]
    pub rate: u32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TalkAction {
    #[default]
    Send,
    Edit,
    Cancel,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Idle,
    Hearing,
    Transcribing,
    Thinking,
    Speaking,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    Hello {
        protocol: u32,
        mode: Mode,
        audio: Option<AudioFormat>,
        session: Option<String>,
        /// For a client with its own speech: replies are spoken, so they are kept short.
        aloud: Option<bool>,
        /// The page's, such as `zh`. Written replies begin in it.
        language: Option<String>,
    },
    /// For a page that has just woken to find out whether the socket is still alive.
    Ping,
    /// Whether anybody could object to a countdown. It is false while the microphone is muted, or the page out of sight.
    Attention {
        present: bool,
    },
    /// Has Wilco introduce itself, if the ledger has never held anything.
    Greet,
    Text {
        text: String,
        /// For a client with its own speech: the last thing that Wilco said was not spoken to its end.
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
        id: CardId,
        #[serde(flatten)]
        given: wilco_model::CardAnswer,
    },
    CallbackAck {
        id: CallbackId,
    },
    /// Has Wilco say one layer of a task's summary.
    Brief {
        task: TaskId,
        layer: Layer,
    },
    /// What the talk is about from here on, by id. New notes go under the Focus item.
    About {
        project: Option<ProjectId>,
        focus: Option<RecordId>,
    },
    /// From a newer client.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exchange {
    pub said: String,
    pub heard: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage {
    Ready {
        session: String,
        audio: Option<AudioFormat>,
        /// How many hard forgets there have been. A client that has missed one drops the words that it holds.
        forgets: usize,
    },
    /// A hard forget. A client drops the words that it holds, and `earlier` follows with what is left of the talk.
    Forgotten {
        forgets: usize,
        records: Vec<RecordId>,
    },
    /// The last exchanges of a resumed session, oldest first.
    Earlier {
        exchanges: Vec<Exchange>,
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
        id: CardId,
        outcome: CardOutcome,
        title: String,
    },
    Callback {
        id: CallbackId,
        reason: String,
        /// Null for a reminder, and when another program asks.
        task: Option<TaskId>,
        /// The to-do of a reminder.
        record: Option<RecordId>,
        /// The card that answers it.
        card: Option<CardId>,
        text: String,
        sound: CallSound,
    },
    /// Silence for so long accepts the card. Null when it has stopped.
    Countdown {
        id: CardId,
        ms: Option<u32>,
    },
    /// The project whose memory is in use.
    InHand {
        project: Option<ProjectId>,
    },
    /// All that are being read now.
    Learning {
        projects: Vec<LearningProgress>,
    },
    /// Answers to the question that is being asked. One may be sent back as a typed turn.
    Choices {
        choices: Vec<String>,
    },
    /// The whole of a reply that was too long to say, or held code.
    Shown {
        text: String,
    },
    /// What the records say of the tasks that the dialog model has just spoken of.
    Records {
        tasks: Vec<wilco_brain::TaskRecord>,
    },
    /// Slow work that will speak when it ends. Null when there is none.
    Working {
        work: Option<SlowWork>,
    },
    Pong,
    /// What is stored has changed. A client fetches again what it shows of these topics.
    Changed {
        topics: Vec<Topic>,
    },
    Suspended,
    Error(Problem),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallSound {
    Speech,
    /// The client plays one, and nothing is said.
    Chime,
    /// Do not disturb.
    None,
}

/// The stages of a spoken turn, in milliseconds from the end of speech as the detector saw it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub turn: u32,
    pub transcript_ms: u32,
    pub first_token_ms: u32,
    pub commit_ms: u32,
    pub first_audio_ms: u32,
}
