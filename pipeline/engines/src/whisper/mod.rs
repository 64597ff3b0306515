//! Local recognition.

mod cleanup;
pub(crate) mod convert;

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use futures_util::future::BoxFuture;
use wilco_redact::letters;
use wilco_whisper::{Context, Heard, Marks, Pass, Proceed, Token};

use crate::{
    EngineError, Language, RECOGNITION_RATE, Recogniser, Recognition, Scheduler, Transcript, Urgency,
    pronunciation::WORDS, resident::Resident,
};

/// Mean log-probabilities. Under the first, a quick pass is made again with a wider context.
const WORTH_A_SECOND_PASS: f32 = -0.7;
const DOUBTFUL: f32 = -1.0;
/// Whisper writes words for noise too, but it is much less sure of them.
const NOT_WORDS: f32 = -1.45;
/// The probability of a number by itself is split between "3", "three" and "Three".
const SPELLINGS_OF_A_NUMBER: f32 = 3.0;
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
        if !is_words(&heard.text, heard.mean_log_probability) {
            return Some(Transcript::default());
        }
        let text = request.with_its_terms(&heard.text.clone(), |old, new| heard.gain(old, new));

        let (text, looped) = cleanup::spoken_words(&text, &request.samples);
        let doubtful = looped || heard.mean_log_probability < DOUBTFUL;
        let odds_of_end = (!looped).then(|| odds_of_end(heard.after_last_word));
        Some(Transcript { text, doubtful, odds_of_end })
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

fn is_words(text: &str, mean_log_probability: f32) -> bool {
    let said = letters(text);
    let is_number = said.parse::<u32>().is_ok() || WORDS.small_numbers.contains(&said);
    mean_log_probability + if is_number { SPELLINGS_OF_A_NUMBER.ln() } else { 0.0 } >= NOT_WORDS
}

/// Silence makes Whisper favour a full stop in any pause. What tells a pause from an end is how close the dots and the
/// comma came. The weights were fitted to recorded pauses: docs/performance.md has the method.
fn odds_of_end(Marks { full_stop, comma, dots, .. }: Marks) -> f32 {
    let against = |other: f32| ((full_stop + f32::EPSILON) / (other + f32::EPSILON)).ln();
    0.48 * against(dots) + 0.42 * against(comma) - 3.7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_by_itself_needs_less_of_the_probability() {
        let kept = [" 3", " Zero.", " Oh", " One more"].map(|text| is_words(text, -2.0));
        assert_eq!((kept, is_words(" 3", -3.0)), ([true, true, false, false], false));
    }
}
