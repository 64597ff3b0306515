//! Turn-taking, as a plain state machine: an event and the time go in; effects and the next deadline come out.

mod dialogue;
mod intonation;
mod judge;
mod listener;
mod pause;
mod speaker;
#[cfg(test)]
mod tests;

use std::{ops::Range, time::Duration};

pub(crate) use dialogue::Dialogue;
pub(crate) use judge::join;
use wilco_engines::{Sound, Transcript, Urgency};
use wilco_redact::Redacted;

/// Names a piece of engine work, so that a late result cannot be taken for a current one.
pub(crate) type Job = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    HandsFree,
    PushToTalk,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Send,
    Edit,
    Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Hearing,
    Transcribing,
    Thinking,
    Speaking,
}

/// From the client and the brain. A thought is one attempt to answer a turn; news of an abandoned one is ignored.
#[derive(Clone, Debug)]
pub enum Event {
    Typed(String),
    /// Words that the client recognised itself, while its own voice had not finished what Wilco said.
    TypedOverSpeech(String),
    TalkStart,
    TalkEnd(Ending),
    Played {
        utterance: u32,
        ms: f64,
    },
    /// The next piece of the reply.
    Words {
        thought: u32,
        text: String,
    },
    /// Something to say as an utterance of its own, whose fate comes back with its `tag`.
    Statement {
        thought: Option<u32>,
        text: String,
        tag: Option<u32>,
    },
    /// Says a recent utterance again from its original audio, or `otherwise` if it is no longer kept.
    Replay {
        thought: u32,
        utterance: Option<u32>,
        otherwise: String,
        tag: u32,
    },
    /// The thought needs an effect, such as a tool, and waits for [`Output::Act`].
    WantsToAct {
        thought: u32,
    },
    /// Whatever the thought does is undone if its turn is thought about again.
    CanBeTakenBack {
        thought: u32,
    },
    ThoughtEnded {
        thought: u32,
    },
    /// Stop whatever is being said, because it no longer applies.
    Hush {
        tag: Option<u32>,
    },
    /// Hands-free audio is ignored, and the idle timer stopped, while the session is not open.
    SessionOpen(bool),
}

/// For the client and the brain.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// The words so far; each replaces the last.
    Caption {
        turn: u32,
        text: String,
    },
    /// The turn is the user's for good. If it reopens, `new_words` are those since the last commit.
    Commit {
        turn: u32,
        new_words: String,
        text: String,
    },
    Draft(String),
    /// The speech of a turn so far, as a WAV file. Only a line that is asked to record makes these.
    Recording {
        turn: u32,
        wav: Vec<u8>,
    },
    /// Start on an answer. Until [`Output::Act`] it must have no effect.
    Think {
        thought: u32,
        turn: u32,
        text: String,
        over_speech: bool,
    },
    Act {
        thought: u32,
    },
    Abandon {
        thought: u32,
    },
    Reply {
        utterance: u32,
        text: String,
    },
    Audio {
        utterance: u32,
        bytes: Vec<u8>,
    },
    UtteranceEnd(u32),
    Pause(u32),
    Resume(u32),
    Flush {
        utterance: u32,
        heard: String,
    },
    Finished(Finished),
    Activity(Activity),
    Timeline(Timeline),
    /// The user meant to say something, but no words came of it.
    Missed,
    /// Too many typed turns are waiting: this one was not taken.
    Refused(String),
    /// Nothing has happened in the open session for a long time.
    Idle,
    EngineFailed(String),
}

/// An utterance is over, one way or another.
#[derive(Clone, Debug, PartialEq)]
pub struct Finished {
    pub utterance: u32,
    pub turn: Option<u32>,
    pub tag: Option<u32>,
    /// The clauses that were played to their end.
    pub heard: String,
    /// The client was sent some of it.
    pub began: bool,
    /// All of it was heard.
    pub whole: bool,
    /// False if it was only sent as text.
    pub voiced: bool,
}

/// The stages of a spoken turn, each from the end of speech.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeline {
    pub turn: u32,
    pub transcript: Duration,
    pub first_token: Duration,
    pub commit: Duration,
    pub first_audio: Duration,
}

/// 16 ms of the microphone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub speech: bool,
    /// It may be speech with no voice in it, such as a whisper.
    pub like_speech: bool,
    /// Without hum and rumble.
    pub energy: f32,
    /// In the band where a breath stands out from a room.
    pub breath_energy: f32,
    /// In hertz, if the speech is voiced.
    pub pitch: Option<f32>,
}

const fn frames(ms: u64) -> u64 {
    ms / crate::audio::FRAME_MS
}

/// A request for the words in some frames.
#[derive(Debug, PartialEq)]
pub(crate) struct Pass {
    pub job: Job,
    pub frames: Range<u64>,
    pub urgency: Urgency,
    pub more_to_come: bool,
    pub likely_words: &'static [String],
    /// The words of the piece before, in the same turn.
    pub earlier: String,
}

#[derive(Debug)]
pub(crate) enum Input {
    Event(Event),
    Frame(Frame),
    Recognised {
        job: Job,
        transcript: Transcript,
    },
    Sound {
        job: Job,
        sound: Sound,
    },
    Synthesised {
        job: Job,
        succeeded: bool,
    },
    VoiceReady(bool),
    /// The deadline has come.
    Tick,
}

#[derive(Debug)]
pub(crate) enum Effect {
    Output(Output),
    Recognise(Pass),
    CancelRecognition(Job),
    Synthesise { job: Job, text: Redacted },
    StopSynthesis,
    Play { utterance: u32, sound: Sound },
}

impl From<Output> for Effect {
    fn from(output: Output) -> Self {
        Self::Output(output)
    }
}
