//! Local speech with Kokoro, in English and Mandarin. It sounds better than Piper, and takes a clause whole.

mod network;

use std::{
    collections::HashMap,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use rten::RunOptions;
use serde::Deserialize;
use wilco_kernels::{Proceed, floats};
use wilco_redact::{Redacted, is_han};

use self::network::{MOST_PHONEMES, Network, STYLE};
use crate::{
    EngineError, Scheduler, Sound, Voice,
    pcm::without_opening_silence,
    pronunciation::{English, mandarin},
    resident::Resident,
    scheduler::Priority,
};

/// It also says the Chinese for a voice that is English.
pub const MANDARIN_VOICE: &str = "zf_xiaoxiao";
const RATE: u32 = 24_000;
/// The voice ends each clause with half a second of silence, of which this many samples are kept.
const CLOSING_SILENCE: usize = RATE as usize / 10;

pub struct Kokoro {
    model: Resident<Model>,
    speed: f32,
}

struct Model {
    network: Network,
    ids: HashMap<char, i32>,
    /// A style for each length of clause.
    own_styles: Vec<f32>,
    mandarin_styles: Vec<f32>,
    english: English,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: HashMap<char, i32>,
}

impl Kokoro {
    /// `voice` names a file beside `onnx_file`. Its first letter is its accent: American, British or Chinese.
    pub async fn load(
        onnx_file: PathBuf,
        voice: String,
        speed: f32,
        scheduler: &Scheduler,
    ) -> Result<Self, EngineError> {
        let options = scheduler.run_options();
        let load = move || {
            Model::load(&onnx_file, &voice, options.clone()).map_err(|error| {
                let folder = onnx_file.parent().unwrap_or(&onnx_file).display();
                format!("could not load Kokoro: {error}. Delete {folder}, then try again")
            })
        };
        Ok(Self { model: Resident::load(scheduler, load).await?, speed })
    }
}

impl Voice for Kokoro {
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        let speed = self.speed;
        let sounds = self.model.run(Priority::Speech, move |model, proceed| {
            model.say(clause.as_str(), speed, proceed).map_err(EngineError::failed)
        });
        sounds.into_stream().map_ok(|sounds| stream::iter(sounds).map(Ok)).try_flatten().boxed()
    }
}

impl Model {
    fn load(onnx_file: &Path, voice: &str, options: RunOptions) -> Result<Self, Box<dyn Error>> {
        let read = |name: &str| fs::read(onnx_file.with_file_name(name));
        let styles = |voice: &str| read(&format!("{voice}.bin")).map(|bytes| floats(&bytes));
        let Tokenizer { model } = serde_json::from_slice(&read("tokenizer.json")?)?;
        let english = English::new(!voice.starts_with('b'));
        // Its patterns are compiled on first use, which must not be in a turn.
        mandarin::phonemes("好, ready at 9:30.", |text| english.phonemes(text))?;
        Ok(Self {
            network: Network::load(onnx_file, options)?,
            ids: model.vocab,
            own_styles: styles(voice)?,
            mandarin_styles: styles(if voice.starts_with('z') { voice } else { MANDARIN_VOICE })?,
            english,
        })
    }

    /// Returns nothing for text that has no sound, or if it was stopped.
    fn say(&self, text: &str, speed: f32, proceed: Proceed<'_>) -> Result<Vec<Sound>, Box<dyn Error>> {
        let (phonemes, styles) = match text.contains(is_han) {
            true => (mandarin::phonemes(text, |text| self.english.phonemes(text))?, &self.mandarin_styles),
            false => (self.english.phonemes(text)?, &self.own_styles),
        };
        let (mut sounds, has_a_sound) = (Vec::new(), phonemes.contains(char::is_alphabetic));
        let ids = phonemes.trim().chars().filter_map(|symbol| self.ids.get(&symbol).copied());
        for ids in Vec::from_iter(ids.filter(|_| has_a_sound)).chunks(MOST_PHONEMES) {
            let style = styles.chunks_exact(STYLE).nth(ids.len() - 1).ok_or("the voice's file is cut short")?;
            let Some(mut samples) = self.network.sound(ids, style, speed, proceed)? else { break };
            let sounding = without_opening_silence(samples.iter().rev().copied().collect()).len();
            samples.truncate(sounding + CLOSING_SILENCE);
            sounds.push(Sound { rate: RATE, samples: without_opening_silence(samples) });
        }
        Ok(sounds)
    }
}
