//! Local speech with a Piper voice, streamed: a clause is planned whole, and then sounded one window at a time.

mod guess;
mod network;
mod normalise;
mod numbers;
mod phonemes;

use std::{collections::HashMap, error::Error, fs, path::Path, sync::Arc};

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use rten::RunOptions;
use serde::Deserialize;
use wilco_redact::{Redacted, Redactor};

use self::{
    network::{Network, Plan, Scales},
    phonemes::Phonemiser,
};
use crate::{
    EngineError, Sound, Voice,
    scheduler::{Priority, Scheduler},
};

/// About 280 ms: small, because the listener is waiting for it. Windows then double, to waste less on overlap.
const FIRST_WINDOW: usize = 24;
const LARGEST_WINDOW: usize = 96;
/// A shorter rest joins the window before it.
const SMALLEST_REST: usize = 12;
/// Samples under this level at the start of a clause are only delay.
const AUDIBLE: f32 = 0.004;

pub struct Piper {
    scheduler: Scheduler,
    model: Arc<Model>,
}

#[derive(Deserialize)]
struct Config {
    audio: AudioConfig,
    espeak: EspeakConfig,
    inference: Scales,
    phoneme_id_map: HashMap<char, Vec<i32>>,
}

#[derive(Deserialize)]
struct AudioConfig {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct EspeakConfig {
    voice: String,
}

struct Model {
    network: Network,
    config: Config,
    phonemiser: Phonemiser,
}

/// How far a clause has come.
enum Stage {
    Text(Redacted),
    Planned { plan: Plan, next: usize, window: usize, sounded: bool },
}

impl Piper {
    /// Blocks while it reads the `.onnx` file and the `.onnx.json` beside it.
    pub fn load(onnx_file: &Path, scheduler: Scheduler) -> Result<Self, EngineError> {
        let model = Model::load(onnx_file, scheduler.run_options()).map_err(|error| {
            EngineError::Load(format!(
                "{} and its .json are not a usable Piper voice ({error}). Delete them and run `wilco models pull`, \
                 or correct voice.tts_voice in config.toml",
                onnx_file.display()
            ))
        })?;
        Ok(Self { scheduler, model: Arc::new(model) })
    }

    /// Runs it once, so that the first turn does not pay for page faults and thread start-up.
    pub async fn warm(&self) -> Result<(), EngineError> {
        self.speak(Redactor::default().redact("Ready at 9:30.")).try_collect::<Vec<_>>().await.map(drop)
    }
}

impl Voice for Piper {
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        let (model, scheduler) = (self.model.clone(), self.scheduler.clone());
        stream::try_unfold(Stage::Text(clause), move |stage| {
            let model = model.clone();
            scheduler.run(Priority::Speech, move |_| model.next_sound(stage).map_err(EngineError::failed))
        })
        .boxed()
    }
}

impl Model {
    fn load(onnx_file: &Path, options: RunOptions) -> Result<Self, Box<dyn Error>> {
        let config: Config = serde_json::from_slice(&fs::read(onnx_file.with_added_extension("json"))?)?;
        let phonemiser = Phonemiser::for_voice(&config.espeak.voice)?;
        Ok(Self { network: Network::load(onnx_file, options)?, config, phonemiser })
    }

    fn next_sound(&self, mut stage: Stage) -> Result<Option<(Sound, Stage)>, Box<dyn Error>> {
        loop {
            stage = match stage {
                Stage::Text(clause) => match self.plan(clause.as_str())? {
                    Some(plan) => Stage::Planned { plan, next: 0, window: FIRST_WINDOW, sounded: false },
                    None => return Ok(None),
                },
                Stage::Planned { plan, next, .. } if next == plan.frames() => return Ok(None),
                Stage::Planned { plan, next, window, sounded } => {
                    let end = if next + window + SMALLEST_REST < plan.frames() { next + window } else { plan.frames() };
                    let mut samples = self.network.sound(&plan, next..end)?;
                    if !sounded {
                        samples.drain(..samples.iter().position(|s| s.abs() > AUDIBLE).unwrap_or(samples.len()));
                    }
                    let window = LARGEST_WINDOW.min(2 * window);
                    let rest = Stage::Planned { plan, next: end, window, sounded: !samples.is_empty() };
                    if !samples.is_empty() {
                        return Ok(Some((Sound { rate: self.config.audio.sample_rate, samples }, rest)));
                    }
                    rest
                }
            };
        }
    }

    /// Returns nothing for text that has no sound, such as an emoji.
    fn plan(&self, text: &str) -> Result<Option<Plan>, Box<dyn Error>> {
        let phonemes = self.phonemiser.phonemes(text)?;
        if !phonemes.chars().any(char::is_alphabetic) {
            return Ok(None);
        }
        let id_of = |symbol: char| self.config.phoneme_id_map.get(&symbol).into_iter().flatten().copied();
        let known = phonemes.chars().filter(|symbol| self.config.phoneme_id_map.contains_key(symbol));
        let padded = std::iter::once('^').chain(known).flat_map(|symbol| [symbol, '_']).chain(['$']);
        self.network.plan(padded.flat_map(id_of).collect(), &self.config.inference).map(Some)
    }
}
