//! Local recognition.

mod cleanup;
pub(crate) mod convert;

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use futures_util::future::BoxFuture;
use wilco_whisper::{Context, Heard, Pass, Proceed, Token};

use crate::{
    EngineError, Language, RECOGNITION_RATE, Recogniser, Recognition, Scheduler, Transcript, Urgency,
    resident::Resident,
};

/// Mean log-probabilities. Under the first, a quick pass is made again with a wider context.
const WORTH_A_SECOND_PASS: f32 = -0.7;
const DOUBTFUL: f32 = -1.0;
/// Whisper writes words for noise too, but it is much less sure of them.
const NOT_WORDS: f32 = -1.45;
/// Past five seconds, the user would notice the wait.
const LONGEST_SECOND_PASS: usize = 5 * RECOGNITION_RATE as usize;
/// Without an example, Whisper often writes traditional characters and no punctuation, and mixes digits with numerals.
const SIMPLIFIED_CHINESE: &str = "以下是普通话的句子，一共三十五句。";

pub struct Whisper(Resident<Model>);

struct Model {
    network: wilco_whisper::Model,
    language: Language,
    /// The next pass is usually over the same speech, a little longer.
    last_heard: Mutex<Vec<Token>>,
}

impl Whisper {
    pub async fn load(ggml_file: PathBuf, language: Language, scheduler: &Scheduler) -> Result<Self, EngineError> {
        let load = move || {
            let network = wilco_whisper::Model::load(&ggml_file).map_err(|error| {
                format!(
                    "{} is not a usable Whisper model ({error}). Delete it and try again, or choose another",
                    ggml_file.display()
                )
            })?;
            Ok(Model { network, language, last_heard: Mutex::default() })
        };
        Resident::load(scheduler, load).await.map(Self)
    }
}

impl Recogniser for Whisper {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        // A pass is stopped only when nobody is left to take its result.
        Box::pin(
            self.0.run(request.priority(), move |model, proceed| {
                Ok(model.transcribe(&request, proceed).unwrap_or_default())
            }),
        )
    }
}

impl Model {
    fn transcribe(&self, request: &Recognition, proceed: Proceed<'_>) -> Option<Transcript> {
        if request.is_silence() {
            return Some(Transcript::default());
        }
        let has_time = request.urgency == Urgency::Background && !request.more_to_come;
        let mut heard = self.pass(request, if has_time { Context::Wide } else { Context::Quick }, proceed)?;
        let is_final_and_short = !request.more_to_come && request.samples.len() <= LONGEST_SECOND_PASS;
        if !has_time && is_final_and_short && (heard.ran_away || heard.mean_log_probability < WORTH_A_SECOND_PASS) {
            heard = self.pass(request, Context::Wide, proceed)?;
        }
        if heard.mean_log_probability < NOT_WORDS {
            return Some(Transcript::default());
        }
        let text = request.with_its_terms(&heard.text.clone(), |old, new| heard.gain(old, new));

        let (text, looped) = cleanup::spoken_words(&text, &request.samples);
        let doubtful = looped || heard.mean_log_probability < DOUBTFUL;
        Some(Transcript { text, doubtful, sentence_ended: Some(heard.sentence_ended).filter(|_| !looped) })
    }

    fn pass(&self, request: &Recognition, context: Context, proceed: Proceed<'_>) -> Option<Heard<'_>> {
        let (language, tokens_per_second) = match self.language {
            Language::En => (Some(wilco_whisper::Language::English), 7),
            Language::Zh => (Some(wilco_whisper::Language::Chinese), 12),
            Language::Auto => (None, 12),
        };
        let hot_words = request.hot_words.iter().map(|word| format!(" {word}."));
        let prompt: String =
            hot_words.chain((!request.earlier.is_empty()).then(|| format!(" {}", request.earlier))).collect();
        let draft = self.last_heard().clone();
        let pass = Pass {
            samples: &request.samples,
            language,
            prompt: &prompt,
            chinese_prompt: SIMPLIFIED_CHINESE,
            draft: &draft,
            context,
            most_tokens: 8 + tokens_per_second * request.samples.len() / RECOGNITION_RATE as usize,
        };
        self.network.transcribe(&pass, proceed).inspect(|heard| self.last_heard().clone_from(&heard.tokens))
    }

    fn last_heard(&self) -> MutexGuard<'_, Vec<Token>> {
        self.last_heard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
