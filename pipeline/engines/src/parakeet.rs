//! Accurate local recognition, for English.

use std::{path::PathBuf, sync::Arc};

use futures_util::{TryFutureExt, future::BoxFuture};
use wilco_kernels::Proceed;
use wilco_parakeet::Model;
use wilco_redact::letters;

use crate::{
    EngineError, Language, Recogniser, Recognition, Scheduler, Transcript, Urgency, Whisper, pronunciation::WORDS,
    resident::Resident,
};

/// Mean log-probabilities.
const DOUBTFUL: f32 = -0.7;
const NOT_WORDS: f32 = -1.5;
/// So few words are taken on trust only if it is surer of them than this.
const FEW_WORDS: (usize, f32) = (2, -0.45);
/// Under this probability, a last word may be its guess at how the sentence goes on.
const SURE_OF_LAST_WORD: f32 = 0.8;
/// Under these odds the turn will be kept open for a while, which leaves time to ask the witness.
const SURE_OF_END: f32 = -0.4;
/// The two hear the same sound, so their odds do not add up in full.
const WORTH_OF_EACH: f32 = 0.75;

pub struct Parakeet {
    model: Resident<Model>,
    only_english: bool,
    witness: Arc<Whisper>,
}

/// A transcript, and what the witness has to confirm.
struct Draft {
    heard: Transcript,
    may_be_noise: bool,
    may_end_in_a_guess: bool,
}

impl Parakeet {
    /// `witness` says whether a sound held words at all, and where they end.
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
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let (only_english, witness) = (self.only_english, self.witness.clone());
        let heard = self.model.run(request.priority(), move |model, proceed| {
            Ok((transcribe(model, &request, only_english, proceed), request))
        });
        let confirmed = async move {
            let (heard, request) = heard.await?;
            let Some(Draft { mut heard, may_be_noise, may_end_in_a_guess }) = heard else {
                // It now and then writes nothing at all for plain speech, most often when that stops in mid-word.
                let seen = witness.recognise(request).await?;
                let is_speech = !seen.doubtful && seen.text.split_whitespace().count() > FEW_WORDS.0;
                return Ok(if is_speech { seen } else { Transcript::default() });
            };
            let is_awaited_pause = request.urgency == Urgency::Waiting && !request.more_to_come;
            let may_go_on = is_awaited_pause && heard.odds_of_end.is_some_and(|odds| odds < SURE_OF_END);
            if !may_be_noise && !may_end_in_a_guess && !may_go_on {
                return Ok(heard);
            }
            let seen = witness.recognise(Recognition { terms: Arc::default(), ..request }).await?;
            if let Some(text) = without_an_unheard_last_word(&heard.text, &seen.text).filter(|_| may_end_in_a_guess) {
                heard = Transcript { text, odds_of_end: seen.odds_of_end, ..heard };
            } else if let Some((own, other)) = heard.odds_of_end.zip(seen.odds_of_end)
                && !seen.text.is_empty()
            {
                heard.odds_of_end = Some(WORTH_OF_EACH * (own + other));
            }
            Ok(match seen {
                _ if !may_be_noise => heard,
                // A noise must never become consent, so a yes has to be heard as one by both.
                seen if seen.text.is_empty() || (agrees(&heard.text) && !agrees(&seen.text)) => seen,
                seen => Transcript { doubtful: heard.doubtful || seen.doubtful, ..heard },
            })
        };
        Box::pin(confirmed.map_ok(with_caution))
    }
}

/// It is chosen for getting the words right, which a cut into a turn spoils. So its odds count for less.
fn with_caution(heard: Transcript) -> Transcript {
    Transcript { odds_of_end: heard.odds_of_end.map(|odds| 0.5 * odds - 0.25), ..heard }
}

fn agrees(text: &str) -> bool {
    text.split_whitespace().next().is_some_and(|word| WORDS.agreeing.contains(&letters(word)))
}

/// None unless `seen` ends exactly one word sooner. The closing marks are then those of `seen`.
fn without_an_unheard_last_word(heard: &str, seen: &str) -> Option<String> {
    let last_word = |text: &str| text.split_whitespace().next_back().map(letters);
    let (before, last) = heard.rsplit_once(' ')?;
    let marks = &seen[seen.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
    (last_word(seen)? == last_word(before)? && last_word(seen)? != letters(last))
        .then(|| format!("{}{marks}", before.trim_end_matches([',', '.', '?', '!'])))
}

fn transcribe(model: &Model, request: &Recognition, only_english: bool, proceed: Proceed<'_>) -> Option<Draft> {
    let heard = (!request.is_silence()).then(|| model.transcribe(&request.samples, only_english, proceed))??;
    let sureness =
        Some(heard.mean_log_probability).filter(|it| *it >= NOT_WORDS && heard.text.contains(char::is_alphanumeric))?;
    let text = request.with_its_terms(&heard.text, |old, new| heard.gain(old, new));
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ".,?!".contains(c)).to_owned();
    let (doubtful, is_few) = (sureness < DOUBTFUL, text.split_whitespace().count() <= FEW_WORDS.0);
    let is_typical =
        text.split_whitespace().all(|word| agrees(word) || WORDS.written_for_noise.contains(&letters(word)));
    // The weights were fitted to recorded pauses, as Whisper's were.
    let full_stop = heard.sentence_ended.clamp(1e-4, 1.0 - 1e-4);
    let odds_of_end = Some(0.5 * (full_stop / (1.0 - full_stop)).ln() - 0.2);
    Some(Draft {
        heard: Transcript { text, doubtful, odds_of_end },
        may_be_noise: doubtful || is_typical || (is_few && sureness < FEW_WORDS.1),
        may_end_in_a_guess: !request.more_to_come && heard.last_word_probability < SURE_OF_LAST_WORD,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_word_goes_only_if_the_witness_stopped_just_before_it() {
        for (heard, seen, kept) in [
            ("The second one, the", "The second one.", Some("The second one.")),
            ("Move it to the right.", "Move it to the", Some("Move it to the")),
            ("Is it the Main branch is", "Is it the main branch?", Some("Is it the Main branch?")),
            ("Move it to the right.", "Move it to the light.", None),
            ("It works, but", "It works but...", None),
            ("Port eighty eighty", "Port eighty", None),
            ("The second one", "", None),
            ("Billing", "Filling.", None),
        ] {
            assert_eq!(without_an_unheard_last_word(heard, seen).as_deref(), kept, "{heard}");
        }
    }
}
