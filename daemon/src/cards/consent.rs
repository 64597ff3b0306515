//! When words count as an answer to a card. Code decides this, never a model.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use serde::Deserialize;

use super::Answer;

pub const ANSWER_WINDOW: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
struct Words {
    accept: Vec<String>,
    reject: Vec<String>,
    courtesy: Vec<String>,
}

/// Each phrase as bare letters, with the answer that it gives.
static PHRASES: LazyLock<Vec<(String, Option<Answer>)>> = LazyLock::new(|| {
    let files = [include_str!("../../words/en.toml"), include_str!("../../words/zh.toml")];
    let languages = files.map(|file| toml::from_str::<Words>(file).expect("the built-in word files are valid"));
    let lists = languages
        .into_iter()
        .flat_map(|w| [(w.accept, Some(Answer::Accept)), (w.reject, Some(Answer::Reject)), (w.courtesy, None)]);
    lists.flat_map(|(phrases, answer)| phrases.into_iter().map(move |phrase| (letters(&phrase), answer))).collect()
});

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Yes or no, if the text says that and nothing else.
pub fn closed_answer(text: &str) -> Option<Answer> {
    let letters = letters(text);
    let (mut rest, mut found) = (letters.as_str(), None);
    while !rest.is_empty() {
        let (phrase, answer) =
            PHRASES.iter().filter(|(phrase, _)| rest.starts_with(phrase)).max_by_key(|p| p.0.len())?;
        if answer.is_some() && found.is_some() && *answer != found {
            return None;
        }
        (rest, found) = (&rest[phrase.len()..], found.or(*answer));
    }
    found
}

/// An answer that met every condition. Only [`Consent`] can make one.
#[derive(Debug)]
pub struct SpokenAnswer {
    pub(super) card: String,
    answer: Answer,
}

impl SpokenAnswer {
    pub fn answer(&self) -> Answer {
        self.answer
    }
}

/// One connection's memory of the card that was just announced on it.
#[derive(Default)]
pub struct Consent {
    announced: Option<Announced>,
}

struct Announced {
    card: String,
    may_accept: bool,
    ended_at: Instant,
}

impl Consent {
    /// An announcement has ended. `fully_heard` means that it was played to its end with nothing hidden.
    pub fn announced(&mut self, card: String, fully_heard: bool, now: Instant) {
        self.announced = Some(Announced { card, may_accept: fully_heard, ended_at: now });
    }

    /// Something else was said, by either side.
    pub fn moved_on(&mut self) {
        self.announced = None;
    }

    /// A no needs no full hearing, since it permits nothing.
    pub fn judge(&self, text: &str, over_speech: bool, now: Instant) -> Option<SpokenAnswer> {
        let announced = self.announced.as_ref().filter(|announced| now <= announced.ended_at + ANSWER_WINDOW)?;
        let answer =
            closed_answer(text).filter(|&answer| answer == Answer::Reject || (announced.may_accept && !over_speech))?;
        Some(SpokenAnswer { card: announced.card.clone(), answer })
    }
}
