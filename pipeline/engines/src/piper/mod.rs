//! Local speech with a Piper voice, streamed: the vocoder runs on one window of frames at a time.

mod guess;
mod normalise;
mod phonemes;

use std::{collections::HashMap, error::Error, fs, path::Path, sync::Arc};

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use rten::{NodeId, RunOptions};
use rten_onnx::onnx::{AttributeProto, AttributeType, ModelProto, ValueInfoProto};
use rten_tensor::{NdTensor, prelude::*};
use serde::Deserialize;
use wilco_redact::{Redacted, Redactor};

use self::phonemes::Phonemiser;
use crate::{
    EngineError, Sound, Voice,
    scheduler::{Priority, Scheduler},
};

/// With this many frames on each side, a window's samples equal those of the whole clip.
const OVERLAP: usize = 12;
/// About 280 ms: small, because the listener is waiting for it. Windows then double, to waste less on overlap.
const FIRST_WINDOW: usize = 24;
const LARGEST_WINDOW: usize = 96;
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

#[derive(Deserialize)]
struct Scales {
    noise_scale: f32,
    length_scale: f32,
    noise_w: f32,
}

struct Model {
    graph: rten::Model,
    /// The vocoder's input, where the graph is cut in two.
    frames: NodeId,
    config: Config,
    phonemiser: Phonemiser,
    options: RunOptions,
}

/// How far a clause has come.
enum Stage {
    Text(Redacted),
    Frames { frames: NdTensor<f32, 3>, next: usize, window: usize, sounded: bool },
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
        let mut onnx = ModelProto::parse_file(fs::File::open(onnx_file)?)?;
        let graph = onnx.graph.as_mut().ok_or("it has no graph")?;
        let vocoder =
            graph.node.iter().find(|node| node.name.as_deref().is_some_and(|n| n.starts_with("/dec/conv_pre")));
        let cut = vocoder.and_then(|node| node.input.first()).ok_or("it has no vocoder")?.clone();
        // As an output, the cut cannot be fused away by the optimiser.
        graph.output.push(ValueInfoProto { name: Some(cut.clone()), ..Default::default() });
        // The voice draws noise. With fixed seeds the same text always gives the same sound.
        let random = graph.node.iter_mut().filter(|node| node.op_type.as_deref() == Some("RandomNormalLike"));
        for (seed, node) in (1_u8..).zip(random) {
            let (name, f, r#type) = (Some("seed".into()), Some(seed.into()), Some(AttributeType::FLOAT));
            node.attribute.push(AttributeProto { name, f, r#type, ..Default::default() });
        }
        let bytes = onnx.write_buf()?;
        drop(onnx);
        let graph = rten::Model::load(bytes)?;
        let phonemiser = Phonemiser::for_voice(&config.espeak.voice)?;
        Ok(Self { frames: graph.node_id(&cut)?, graph, config, phonemiser, options })
    }

    fn next_sound(&self, mut stage: Stage) -> Result<Option<(Sound, Stage)>, Box<dyn Error>> {
        loop {
            stage = match stage {
                Stage::Text(clause) => match self.plan(clause.as_str())? {
                    Some(frames) => Stage::Frames { frames, next: 0, window: FIRST_WINDOW, sounded: false },
                    None => return Ok(None),
                },
                Stage::Frames { frames, next, .. } if next == frames.size(2) => return Ok(None),
                Stage::Frames { frames, next, window, sounded } => {
                    let end = if next + window + OVERLAP < frames.size(2) { next + window } else { frames.size(2) };
                    let mut samples = self.vocode(&frames, next, end)?;
                    if !sounded {
                        samples.drain(..samples.iter().position(|s| s.abs() > AUDIBLE).unwrap_or(samples.len()));
                    }
                    let window = LARGEST_WINDOW.min(2 * window);
                    let rest = Stage::Frames { frames, next: end, window, sounded: !samples.is_empty() };
                    if !samples.is_empty() {
                        return Ok(Some((Sound { rate: self.config.audio.sample_rate, samples }, rest)));
                    }
                    rest
                }
            };
        }
    }

    /// Runs the graph up to the vocoder. Returns nothing for text that has no sound, such as an emoji.
    fn plan(&self, text: &str) -> Result<Option<NdTensor<f32, 3>>, Box<dyn Error>> {
        let phonemes = self.phonemiser.phonemes(text)?;
        if !phonemes.chars().any(char::is_alphabetic) {
            return Ok(None);
        }
        let id_of = |symbol: char| self.config.phoneme_id_map.get(&symbol).into_iter().flatten().copied();
        let known = phonemes.chars().filter(|symbol| self.config.phoneme_id_map.contains_key(symbol));
        let padded = std::iter::once('^').chain(known).flat_map(|symbol| [symbol, '_']).chain(['$']);
        let ids: Vec<i32> = padded.flat_map(id_of).collect();
        let Scales { noise_scale, length_scale, noise_w } = self.config.inference;
        let mut inputs = vec![
            (self.graph.node_id("input_lengths")?, NdTensor::from([ids.len() as i32]).into()),
            (self.graph.node_id("input")?, NdTensor::from_data([1, ids.len()], ids).into()),
            (self.graph.node_id("scales")?, NdTensor::from([noise_scale, length_scale, noise_w]).into()),
        ];
        inputs.extend(self.speaker());
        let [frames] = self.graph.run_n(inputs, [self.frames], Some(self.options.clone()))?;
        Ok(Some(frames.try_into()?))
    }

    fn vocode(&self, frames: &NdTensor<f32, 3>, start: usize, end: usize) -> Result<Vec<f32>, Box<dyn Error>> {
        let (from, to) = (start.saturating_sub(OVERLAP), frames.size(2).min(end + OVERLAP));
        let mut inputs = vec![(self.frames, frames.slice((.., .., from..to)).to_tensor().into())];
        inputs.extend(self.speaker());
        let [audio] = self.graph.run_n(inputs, [self.graph.node_id("output")?], Some(self.options.clone()))?;
        let audio = rten_tensor::Tensor::<f32>::try_from(audio)?.into_data();
        let per_frame = audio.len() / (to - from);
        Ok(audio[(start - from) * per_frame..(end - from) * per_frame].to_vec())
    }

    /// A voice with several speakers is given its first.
    fn speaker(&self) -> Option<(NodeId, rten::ValueOrView<'static>)> {
        self.graph.find_node("sid").map(|node| (node, NdTensor::from([0]).into()))
    }
}
