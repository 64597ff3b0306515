//! Recognisers, voices and the model for understanding. Only this crate and those in its folder hold inference libraries.

mod choice;
mod factory;
mod kokoro;
pub mod meaning;
pub mod models;
mod parakeet;
mod pcm;
mod piper;
mod pronunciation;
pub mod remote;
mod resident;
mod scheduler;
mod terms;
mod whisper;

use std::sync::Arc;

use futures_util::{future::BoxFuture, stream::BoxStream};
pub use wilco_kernels::Kernel;
pub use wilco_meaning::{Example, Mark, Reading};
use wilco_redact::{Redacted, pattern, root_cause};

pub use crate::{
    choice::{EngineChoice, Listed, RemoteEngine},
    factory::EngineFactory,
    kokoro::Kokoro,
    parakeet::Parakeet,
    pcm::{Pcm16Reader, to_i16, write_wav},
    piper::Piper,
    resident::{Calls, OpenCall},
    scheduler::Scheduler,
    terms::Terms,
    whisper::Whisper,
};

/// Recognisers take mono samples between -1 and 1 at this rate.
pub const RECOGNITION_RATE: u32 = 16_000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{0}")]
    Load(String),
    #[error("the speech engine failed: {0}")]
    Failed(String),
}

impl EngineError {
    fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    En,
    Zh,
    Auto,
}

impl Language {
    /// None when the engine should find out.
    fn code(self) -> Option<&'static str> {
        match self {
            Self::En => Some("en"),
            Self::Zh => Some("zh"),
            Self::Auto => None,
        }
    }
}

/// Whether someone is waiting for a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Urgency {
    #[default]
    Waiting,
    Background,
}

#[derive(Clone, Default)]
pub struct Recognition {
    /// At most 30 s.
    pub samples: Vec<f32>,
    /// Words to favour.
    pub hot_words: Vec<String>,
    /// The projects' own words. They never leave this machine.
    pub terms: Arc<Terms>,
    /// What was said just before, in the same turn.
    pub earlier: String,
    pub urgency: Urgency,
    /// The speaker is still going, so a later request will begin with these same samples.
    pub more_to_come: bool,
}

impl Recognition {
    fn priority(&self) -> scheduler::Priority {
        match self.urgency {
            Urgency::Waiting => scheduler::Priority::AwaitedRecognition,
            Urgency::Background => scheduler::Priority::BackgroundRecognition,
        }
    }

    /// A recogniser writes words even for pure silence.
    fn is_silence(&self) -> bool {
        !self.samples.iter().any(|sample| sample.is_normal())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Empty when the sound held no words.
    pub text: String,
    /// The engine may have made words of a noise.
    pub doubtful: bool,
    /// That the speaker has finished, rather than paused, if the engine can tell. As a logarithm, so 0 is even.
    pub odds_of_end: Option<f32>,
}

impl From<String> for Transcript {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

pub trait Recogniser: Send + Sync {
    /// Dropping the future cancels the work.
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>>;

    /// Each request is paid for in full, so captions should be made elsewhere.
    fn bills_each_pass(&self) -> bool {
        false
    }
}

/// Mono samples between -1 and 1.
#[derive(Clone, Debug)]
pub struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

pub trait Voice: Send + Sync {
    /// Yields the sound of one clause, in order, as it is made. Dropping the stream cancels the work.
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>>;
}

/// A recogniser and a voice, loaded once and shared by every call.
#[derive(Clone)]
pub struct Engines {
    pub recogniser: Arc<dyn Recogniser>,
    pub voice: Arc<dyn Voice>,
    pub calls: Calls,
}
