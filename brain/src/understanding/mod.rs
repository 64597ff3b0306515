//! The one stage that says what a turn means. Words and the state of the conversation go in, and an intent with its slots
//! and a confidence comes out. It reads no clock and no disk, and it cannot consent.
//!
//! A documented phrase that names something real settles the turn. Otherwise each label that the model for understanding
//! finds likely is weighed by how well it fits the situation.

mod denials;
mod intent;
mod labels;
mod ledger;
mod naming;
mod open_talk;
mod phrases;
mod replies;
mod situation;
mod tasks;
mod terminals;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::{
    intent::{AboutCard, AboutTask, Intent, Layer, Missing, Remark},
    labels::{Example, Mark, Reading, examples},
    naming::likeness,
    phrases::{correction, without_slips},
    situation::{Awaiting, NamedAgent, Situation, Thing, ThingId, ThingKind},
    tasks::keep_if_any,
};
use self::{
    labels::{Label, TAUGHT},
    naming::Finder,
};

/// A label below this is not looked into.
const LEAST_CHANCE: f32 = 0.003;

// What a label's chance is multiplied by.
/// The turn names something that the label can be about.
const BORNE_OUT: f32 = 4.0;
/// It is a common thing to say at such a moment, or in such words.
const LIKELY: f32 = 2.0;
/// It names nothing that is there.
const NOT_BORNE_OUT: f32 = 0.3;
/// It belongs to another kind of moment.
const OUT_OF_PLACE: f32 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Understood {
    pub intent: Intent,
    /// From 0 to 1.
    pub confidence: f32,
    /// The next likeliest, if it is worth asking about.
    pub otherwise: Option<Intent>,
}

/// Who else could take a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallback {
    /// Wilco would have to ask.
    Nobody,
    SlowModel,
    FastModel,
}

impl Understood {
    fn surely(intent: Intent) -> Self {
        Self { intent, confidence: 1.0, otherwise: None }
    }

    /// The better the fallback, and the more a wrong guess would cost, the surer it has to be.
    pub fn is_sure(&self, fallback: Fallback) -> bool {
        let has_a_rival = self.otherwise.as_ref().is_some_and(Intent::has_an_effect);
        self.confidence
            >= match (fallback, self.intent.has_an_effect()) {
                (Fallback::FastModel, _) => 0.9,
                (_, true) if has_a_rival => 0.75,
                (Fallback::SlowModel, _) => 0.65,
                (Fallback::Nobody, true) => 0.6,
                (Fallback::Nobody, false) if has_a_rival => 0.55,
                (Fallback::Nobody, false) => 0.0,
            }
    }
}

/// One thing that the turn may mean, before it is held against the situation.
#[derive(Clone, Debug)]
struct Guess {
    label: Label,
    chance: f32,
    is_documented: bool,
    /// The words that name something that exists, and those that are new.
    name: Option<Range<usize>>,
    content: Vec<Range<usize>>,
}

/// A turn's words, with all that they may mean.
pub struct Turn {
    text: String,
    reading: Option<Reading>,
    guesses: Vec<Guess>,
    /// What [`Self::likeliest_name`] means, if the caller has found that out.
    pub meaning_of_the_name: Option<Vec<f32>>,
}

/// A turn in its situation.
struct Hearing<'a> {
    text: &'a str,
    reading: Option<&'a Reading>,
    situation: &'a Situation,
    finder: Finder<'a>,
}

/// An intent, and how well it fits the situation. With a documented phrase, that is its confidence.
type Fit = (Intent, f32);

pub fn warm() {
    std::sync::LazyLock::force(&phrases::RULES);
}

impl Turn {
    /// `reading` must be of the very same `text`.
    pub fn new(text: &str, reading: Option<Reading>) -> Self {
        let read = reading.iter().flat_map(|reading| &reading.labels).zip(TAUGHT);
        let likely = read.filter(|((chance, _), _)| *chance >= LEAST_CHANCE).map(|((chance, marks), label)| {
            let words =
                |is_a_name| marks.iter().filter(move |mark| mark.is_a_name == is_a_name).map(|it| it.words.clone());
            Guess {
                label: *label,
                chance: *chance,
                is_documented: false,
                name: words(true).next(),
                content: words(false).collect(),
            }
        });
        let guesses = phrases::documented(text).into_iter().chain(likely).collect();
        Self { text: text.to_owned(), reading, guesses, meaning_of_the_name: None }
    }

    /// If not, the ledger need not be read for it.
    pub fn may_name_something(&self) -> bool {
        let waits_for_a_task = phrases::RULES.waits_for.iter().any(|rule| rule.is_match(&self.text));
        let names_nothing = |guess: &&Guess| {
            use Label::*;
            let is_a_request = matches!(guess.label, ChangeSmall | ChangeVague | ChangeLarge | Write);
            (is_a_request && !waits_for_a_task)
                || matches!(
                    guess.label,
                    Chat | Today
                        | Away
                        | NeedsMe
                        | Brief
                        | Thanks
                        | Hello
                        | Help
                        | Wait
                        | Back
                        | Answer
                        | Repeat
                        | WrapUp
                        | Recall
                        | Explain
                )
        };
        self.guesses.iter().filter(|guess| !names_nothing(guess)).map(|guess| guess.chance).sum::<f32>() > 0.05
    }

    /// The words that most likely name something, unless a title has them as they are. By themselves they are closer to
    /// its title than the whole turn is.
    pub fn likeliest_name(&self, things: &[Thing]) -> Option<&str> {
        let named = self.guesses.iter().filter(|guess| guess.name.is_some() && guess.chance > 0.05);
        let name = &self.text[named.max_by(|a, b| a.chance.total_cmp(&b.chance))?.name.clone()?];
        let said = name.to_lowercase();
        Some(name)
            .filter(|_| !things.is_empty() && things.iter().all(|thing| !thing.title.to_lowercase().contains(&said)))
    }

    pub fn meaning(&self) -> Option<&[f32]> {
        self.reading.as_ref().map(|reading| &reading.meaning[..])
    }

    pub fn understand(&self, situation: &Situation) -> Understood {
        let meanings = Vec::from_iter(self.meaning().into_iter().chain(self.meaning_of_the_name.as_deref()));
        let finder = Finder::new(&self.text, &meanings, &situation.things, &situation.projects);
        let hearing = Hearing { text: &self.text, reading: self.reading.as_ref(), situation, finder };
        hearing.with_terminals_in_mind(self.leaving_terminals_aside(&hearing), &self.guesses)
    }

    fn leaving_terminals_aside(&self, hearing: &Hearing<'_>) -> Understood {
        let (documented, read): (Vec<_>, Vec<_>) = self.guesses.iter().partition(|guess| guess.is_documented);
        if let Some(intent) = hearing.closed_reply() {
            return Understood::surely(intent);
        }
        let phrase =
            documented.into_iter().find_map(|guess| hearing.fit(guess)).or_else(|| hearing.documented_request());
        let unsure_phrase = match phrase {
            Some((intent, 1.0..)) => return Understood::surely(intent),
            phrase => phrase,
        };
        if let Some(intent) = hearing.documented_reply() {
            return Understood::surely(intent);
        }
        let fits = read.iter().filter_map(|guess| hearing.fit(guess).map(|(intent, fit)| (intent, fit * guess.chance)));
        let by_meaning = likeliest(fits.collect());
        let by_phrase = unsure_phrase.map(|(intent, confidence)| Understood { intent, confidence, otherwise: None });
        let understood = by_meaning.or(by_phrase).unwrap_or(Understood::surely(Intent::Talk));
        hearing.or_a_request(hearing.as_a_reply(hearing.or_a_question(understood)))
    }
}

fn likeliest(mut fits: Vec<Fit>) -> Option<Understood> {
    const WORTH_ASKING: f32 = 0.15;
    fits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (total, mut merged) = (fits.iter().map(|(_, weight)| weight).sum::<f32>(), Vec::<Fit>::new());
    for (intent, weight) in fits {
        match merged.iter_mut().find(|(other, _)| other.is_like(&intent)) {
            Some((_, sum)) => *sum += weight / total,
            None => merged.push((intent, weight / total)),
        }
    }
    merged.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut ranked = merged.into_iter();
    let (intent, confidence) = ranked.next()?;
    let otherwise = ranked.next().filter(|(_, share)| *share >= WORTH_ASKING).map(|(intent, _)| intent);
    // Only a documented phrase is certain.
    Some(Understood { intent, confidence: confidence.min(0.999), otherwise })
}

impl Hearing<'_> {
    /// None for a documented phrase that does not apply.
    fn fit(&self, guess: &Guess) -> Option<Fit> {
        let open = || self.in_open_talk(guess).map(|(intent, fit)| (self.unless_denied(guess, intent), fit));
        self.at_a_card(guess).or_else(|| self.in_the_interview(guess)).or_else(open)
    }

    fn name(&self, guess: &Guess) -> Option<&str> {
        guess.name.clone().map(|words| self.text[words].trim()).filter(|name| !phrases::RULES.it.is_match(name))
    }

    /// From the first new word to the last. A correction has one value, which follows any apology.
    fn content(&self, guess: &Guess) -> Option<&str> {
        let last = guess.content.last()?;
        let first = if guess.label == Label::Correct { last } else { guess.content.first()? };
        let words = self.text[first.start..last.end].trim();
        Some(words).filter(|words| !words.is_empty())
    }
}
