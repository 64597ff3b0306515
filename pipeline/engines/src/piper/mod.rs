//! Local speech with a Piper voice, streamed: a clause is planned whole, and then sounded one window at a time.

mod network;
mod phonemes;

use std::{
    collections::HashMap,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use rten::RunOptions;
use serde::Deserialize;
use wilco_redact::Redacted;

use self::{
    network::{Network, Plan, Scales},
    phonemes::Phonemiser,
};
use crate::{
    EngineError, Sound, Voice,
    pcm::without_opening_silence,
    resident::Resident,
    scheduler::{Priority, Scheduler},
};

/// About 280 ms: small, because the listener is waiting for it. Windows then double, to waste less on overlap.
const FIRST_WINDOW: usize = 24;
const LARGEST_WINDOW: usize = 96;
/// A shorter rest joins the window before it.
const SMALLEST_REST: usize = 12;

pub struct Piper {
    model: Resident<Model>,
    speed: f32,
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
    /// Reads the `.onnx` file and the `.onnx.json` beside it.
    pub async fn load(onnx_file: PathBuf, speed: f32, scheduler: &Scheduler) -> Result<Self, EngineError> {
        let options = scheduler.run_options();
        let load = move || {
            Model::load(&onnx_file, options.clone()).map_err(|error| {
                format!(
                    "{} and its .json are not a usable Piper voice ({error}). Delete them and try again, or choose another",
                    onnx_file.display()
                )
            })
        };
        Ok(Self { model: Resident::load(scheduler, load).await?, speed })
    }
}

impl Voice for Piper {
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        let (model, speed) = (self.model.clone(), self.speed);
        stream::try_unfold(Stage::Text(clause), move |stage| {
            model.run(Priority::Speech, move |model, _| model.next_sound(stage, speed).map_err(EngineError::failed))
        })
        .boxed()
    }
}

impl Model {
    fn load(onnx_file: &Path, options: RunOptions) -> Result<Self, Box<dyn Error>> {
        let config: Config = serde_json::from_slice(&fs::read(onnx_file.with_added_extension("json"))?)?;
        let phonemiser = Phonemiser::for_voice(&config.espeak.voice)?;
        // Its patterns are compiled on first use, which must not be in a turn.
        phonemiser.phonemes("Ready at 9:30.")?;
        Ok(Self { network: Network::load(onnx_file, options)?, config, phonemiser })
    }

    fn next_sound(&self, mut stage: Stage, speed: f32) -> Result<Option<(Sound, Stage)>, Box<dyn Error>> {
        loop {
            stage = match stage {
                Stage::Text(clause) => match self.plan(clause.as_str(), speed)? {
                    Some(plan) => Stage::Planned { plan, next: 0, window: FIRST_WINDOW, sounded: false },
                    None => return Ok(None),
                },
                Stage::Planned { plan, next, .. } if next == plan.frames() => return Ok(None),
                Stage::Planned { plan, next, window, sounded } => {
                    let end = if next + window + SMALLEST_REST < plan.frames() { next + window } else { plan.frames() };
                    let mut samples = self.network.sound(&plan, next..end)?;
                    if !sounded {
                        samples = without_opening_silence(samples);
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
    fn plan(&self, text: &str, speed: f32) -> Result<Option<Plan>, Box<dyn Error>> {
        let phonemes = self.phonemiser.phonemes(text)?;
        if !phonemes.chars().any(char::is_alphabetic) {
            return Ok(None);
        }
        let id_of = |symbol: char| self.config.phoneme_id_map.get(&symbol).into_iter().flatten().copied();
        let known = phonemes.chars().filter(|symbol| self.config.phoneme_id_map.contains_key(symbol));
        let padded = std::iter::once('^').chain(known).flat_map(|symbol| [symbol, '_']).chain(['$']);
        self.network.plan(padded.flat_map(id_of).collect(), &self.config.inference, speed).map(Some)
    }
}
