//! When words count as an answer to a card. Code decides this, never a model.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use wilco_model::{Answer, CardId, Extent};
use wilco_redact::letters;

use super::Channel;
use crate::spoken::{LANGUAGES, VOCABULARY, share_of_words, terms};

pub const ANSWER_WINDOW: Duration = Duration::from_secs(15);

/// Each phrase as bare letters, with the answer that it gives.
static PHRASES: LazyLock<Vec<(String, Option<Answer>)>> = LazyLock::new(|| {
    let lists = LANGUAGES
        .iter()
        .flat_map(|w| [(&w.accept, Some(Answer::Accept)), (&w.reject, Some(Answer::Reject)), (&w.courtesy, None)]);
    lists.flat_map(|(phrases, answer)| phrases.iter().map(move |phrase| (letters(phrase), answer))).collect()
});

/// Yes or no, if the text says that and nothing else.
pub fn closed_answer(text: &str) -> Option<Answer> {
    answer_and_extent(text, None).map(|(answer, _)| answer)
}

/// A yes may say that it holds for the whole task. No words can widen it further.
/// Any words that it has for what it allows must be among those of `action`, where that is known.
fn answer_and_extent(text: &str, action: Option<&str>) -> Option<(Answer, Extent)> {
    if let Some(found) = VOCABULARY.not_again.iter().find_map(|rule| rule.captures(text)) {
        let named = found.name("what").map_or("", |what| what.as_str());
        let is_this = |action| terms(named).is_empty() || share_of_words(named, action) == 1.0;
        let answer = yes_or_no(&letters(&text[..found.get_match().start()]));
        return answer.filter(|it| *it == Answer::Accept && action.is_none_or(is_this)).zip(Some(Extent::Task));
    }
    let said = letters(text);
    let phrases = LANGUAGES.iter().flat_map(|words| &words.for_the_task).map(|phrase| letters(phrase));
    match phrases.filter(|phrase| said.contains(phrase)).max_by_key(String::len) {
        Some(phrase) => {
            yes_or_no(&said.replacen(&phrase, "", 1)).filter(|it| *it == Answer::Accept).zip(Some(Extent::Task))
        }
        None => yes_or_no(&said).zip(Some(Extent::Once)),
    }
}

fn yes_or_no(letters: &str) -> Option<Answer> {
    let (mut rest, mut found) = (letters, None);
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
    pub(crate) card: CardId,
    answer: Answer,
    extent: Extent,
    pub(crate) channel: Channel,
}

impl SpokenAnswer {
    pub fn answer(&self) -> Answer {
        self.answer
    }

    pub fn extent(&self) -> Extent {
        self.extent
    }
}

/// One connection's memory of the card that was just announced on it.
#[derive(Default)]
pub struct Consent {
    announced: Option<Announced>,
}

struct Announced {
    card: CardId,
    /// What the card is about.
    title: String,
    may_accept: bool,
    ended_at: Instant,
    /// Silence until then accepts it.
    countdown: Option<Instant>,
}

impl Consent {
    /// An announcement has ended. `fully_heard` means that it was played to its end with nothing hidden.
    pub fn announced(&mut self, card: CardId, title: String, fully_heard: bool, now: Instant) {
        self.announced = Some(Announced { card, title, may_accept: fully_heard, ended_at: now, countdown: None });
    }

    /// For the card just announced, if that was fully heard. Returns whether it began.
    pub fn start_countdown(&mut self, length: Duration) -> bool {
        let announced = self.announced.as_mut().filter(|announced| announced.may_accept && !length.is_zero());
        announced.map(|announced| announced.countdown = Some(announced.ended_at + length)).is_some()
    }

    /// The card, and when it is accepted.
    pub fn countdown(&self) -> Option<(&CardId, Instant)> {
        self.announced.as_ref().and_then(|announced| Some((&announced.card, announced.countdown?)))
    }

    /// The card can still be answered.
    pub fn stop_countdown(&mut self) {
        self.announced.iter_mut().for_each(|announced| announced.countdown = None);
    }

    pub fn counted_down(&mut self, now: Instant) -> Option<SpokenAnswer> {
        let card = self.announced.take_if(|announced| announced.countdown.is_some_and(|end| now >= end))?.card;
        Some(SpokenAnswer { card, answer: Answer::Accept, extent: Extent::Once, channel: Channel::Countdown })
    }

    /// Something else was said, by either side.
    pub fn moved_on(&mut self) {
        self.announced = None;
    }

    /// A no needs no full hearing, since it permits nothing.
    pub fn judge(&self, text: &str, over_speech: bool, now: Instant) -> Option<SpokenAnswer> {
        let announced = self.announced.as_ref().filter(|announced| now <= announced.ended_at + ANSWER_WINDOW)?;
        let (answer, extent) = answer_and_extent(text, Some(&announced.title))?;
        let answer =
            Some(answer).filter(|&answer| answer == Answer::Reject || (announced.may_accept && !over_speech))?;
        Some(SpokenAnswer { card: announced.card.clone(), answer, extent, channel: Channel::Words })
    }
}
