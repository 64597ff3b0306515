//! Recognisers and voices. This is the only crate with inference libraries.

pub mod models;
mod pcm;
mod piper;
mod scheduler;
mod whisper;

use std::sync::Arc;

use futures_util::{StreamExt, future::BoxFuture, stream::BoxStream};
use serde::Deserialize;
use wilco_redact::{Redacted, Redactor};

pub use crate::{pcm::Pcm16Reader, piper::Piper, scheduler::Scheduler, whisper::Whisper};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
    Auto,
}

/// Whether someone is waiting for a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    Waiting,
    Background,
}

pub struct Recognition {
    /// At most 30 s.
    pub samples: Vec<f32>,
    /// Words to favour.
    pub hot_words: Vec<String>,
    pub urgency: Urgency,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Empty when the sound held no words.
    pub text: String,
}

pub trait Recogniser: Send + Sync {
    /// Dropping the future cancels the work.
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>>;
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
}

impl Engines {
    /// Runs each engine once, so that the first turn does not pay for page faults and thread start-up.
    pub async fn warm(&self) -> Result<(), EngineError> {
        let mut sounds = self.voice.speak(Redactor::default().redact("Ready at 9:30."));
        while let Some(sound) = sounds.next().await {
            sound?;
        }
        let samples = vec![0.0; RECOGNITION_RATE as usize];
        self.recogniser.recognise(Recognition { samples, hot_words: Vec::new(), urgency: Urgency::Waiting }).await?;
        Ok(())
    }
}
