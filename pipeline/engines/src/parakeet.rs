//! Accurate local recognition, for English.

use std::{path::PathBuf, sync::Arc};

use futures_util::future::BoxFuture;
use wilco_kernels::Proceed;
use wilco_parakeet::Model;
use wilco_redact::letters;

use crate::{
    EngineError, Language, Recogniser, Recognition, Scheduler, Transcript, Whisper, pronunciation::WORDS,
    resident::Resident,
};

/// Mean log-probabilities.
const DOUBTFUL: f32 = -0.7;
const NOT_WORDS: f32 = -1.5;
/// So few words are taken on trust only if it is surer of them than this.
const FEW_WORDS: (usize, f32) = (2, -0.45);

pub struct Parakeet {
    model: Resident<Model>,
    only_english: bool,
    witness: Arc<Whisper>,
}

impl Parakeet {
    /// `witness` says whether a sound held words at all.
    pub async fn load(
        file: PathBuf,
        witness: Arc<Whisper>,
        language: Language,
        scheduler: &Scheduler,
    ) -> Result<Self, EngineError> {
        let load = move || {
            Model::load(&file)
                .map_err(|error| format!("could not load {}: {error}. Delete it, then try again", file.display()))
        };
        let only_english = language == Language::En;
        Ok(Self { model: Resident::load(scheduler, load).await?, only_english, witness })
    }
}

impl Recogniser for Parakeet {
    /// It is chosen for getting the words right, and this much cuts into half as many turns.
    fn patience_ms(&self) -> i64 {
        80
    }

    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let (only_english, witness) = (self.only_english, self.witness.clone());
        let heard = self.model.run(request.priority(), move |model, proceed| {
            Ok((transcribe(model, &request, only_english, proceed), request))
        });
        Box::pin(async move {
            let (heard, request) = heard.await?;
            let Some((heard, may_be_noise)) = heard else {
                // It now and then writes nothing at all for plain speech, most often when that stops in mid-word.
                let seen = witness.recognise(request).await?;
                let is_speech = !seen.doubtful && seen.text.split_whitespace().count() > FEW_WORDS.0;
                return Ok(if is_speech { seen } else { Transcript::default() });
            };
            if !may_be_noise {
                return Ok(heard);
            }
            Ok(match witness.recognise(Recognition { terms: Arc::default(), ..request }).await? {
                // A noise must never become consent, so a yes has to be heard as one by both.
                seen if seen.text.is_empty() || (agrees(&heard.text) && !agrees(&seen.text)) => seen,
                seen => Transcript { doubtful: heard.doubtful || seen.doubtful, ..heard },
            })
        })
    }
}

fn agrees(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|word| WORDS.agreeing.contains(&letters(word)))
}

/// Also says whether the words may have been made of a noise.
fn transcribe(
    model: &Model,
    request: &Recognition,
    only_english: bool,
    proceed: Proceed<'_>,
) -> Option<(Transcript, bool)> {
    let heard = (!request.is_silence()).then(|| model.transcribe(&request.samples, only_english, proceed))??;
    let sureness =
        Some(heard.mean_log_probability).filter(|it| *it >= NOT_WORDS && heard.text.contains(char::is_alphanumeric))?;
    let text = request.with_its_terms(&heard.text, |old, new| heard.gain(old, new));
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ".,?!".contains(c)).to_owned();
    let (doubtful, is_few) = (sureness < DOUBTFUL, text.split_whitespace().count() <= FEW_WORDS.0);
    let is_typical =
        text.split_whitespace().all(|word| agrees(word) || WORDS.written_for_noise.contains(&letters(word)));
    // It leaves the full stop out of finished sentences more often than Whisper does.
    let transcript = Transcript { text, doubtful, sentence_ended: Some(heard.sentence_ended.sqrt()) };
    Some((transcript, doubtful || is_typical || (is_few && sureness < FEW_WORDS.1)))
}
