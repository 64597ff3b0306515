//! Which to-do or task some words name: by the words that they share, and by meaning.

use std::collections::HashSet;

use wilco_daemon::spoken::terms;
use wilco_model::Project;
use wilco_redact::{is_han, letters};

use super::{Thing, phrases::RULES};
use crate::{interview::named_in, words::replaced};

/// Of the words that name a thing, so many must be in its title.
const LEAST_SHARE: f32 = 0.75;
/// So alike must a name and a title be to be worth asking about, and to count though they have no word in common.
const LEAST_LIKENESS: [f32; 2] = [0.7, 0.8];
/// By so much must the likest title then lead the next.
const LEAST_LEAD: [f32; 2] = [0.04, 0.08];

/// "Sent" counts as "send".
fn telling_words(text: &str) -> Vec<String> {
    let plain = |word: &str| RULES.past.get(&word.to_lowercase()).cloned().unwrap_or_else(|| word.to_owned());
    terms(
        &Vec::from_iter(RULES.not_a_name.replace_all(text, " ").split([' ', ',', '.', '?', '!']).map(plain)).join(" "),
    )
}

pub fn is_past(verb: &str) -> bool {
    let verb = verb.to_lowercase();
    RULES.past.contains_key(&verb) || verb.ends_with("ed")
}

pub fn likeness(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

struct Candidate<'a> {
    thing: &'a Thing,
    title: Vec<String>,
    also: Vec<String>,
    likeness: f32,
}

/// The things that one turn could name.
pub struct Finder<'a> {
    candidates: Vec<Candidate<'a>>,
    said: HashSet<String>,
    /// The name of the project that the turn names.
    project: Option<String>,
}

pub enum Found<'a> {
    /// The turn names nothing, so it is about "it".
    NoName,
    Nothing,
    /// More than one is a tie.
    Some(Vec<&'a Thing>, Match),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    /// All the words bear it out.
    Exact,
    Close,
    /// "The water bill" is as like "Pay the electricity bill" as "the power bill" is, so this is asked.
    Doubtful,
}

impl Candidate<'_> {
    fn has(&self, word: &String) -> bool {
        self.title.contains(word) || self.also.contains(word)
    }

    /// A title's first word is mostly a verb that many share.
    fn object(&self) -> &[String] {
        let starts_with_a_word = self.title.len() > 1 && !self.title[0].contains(is_han);
        &self.title[usize::from(starts_with_a_word)..]
    }
}

impl<'a> Finder<'a> {
    /// `meanings` are the turn's, and that of the words which most likely name something.
    pub fn new(text: &str, meanings: &[&[f32]], things: &'a [Thing], projects: &[Project]) -> Self {
        let candidate = |thing: &'a Thing| Candidate {
            thing,
            title: telling_words(&thing.title),
            also: terms(&thing.also),
            likeness: thing
                .meaning
                .iter()
                .flat_map(|title| meanings.iter().map(|said| likeness(said, title)))
                .fold(0.0, f32::max),
        };
        let project = named_in(text, projects, 1.0).map(|project| project.name);
        // Otherwise "billing" would name a bill.
        let rest = project.as_ref().and_then(|name| replaced(text, name, ""));
        // "Drop support for 3.9 in billing" is not about a to-do that has nothing of billing.
        let place = project.as_ref().map(|name| name.to_lowercase());
        let is_in_its_place = |thing: &&Thing| {
            place
                .as_ref()
                .is_none_or(|place| [&thing.title, &thing.also].iter().any(|text| text.to_lowercase().contains(place)))
        };
        Self {
            candidates: things.iter().filter(is_in_its_place).map(candidate).collect(),
            said: telling_words(rest.as_deref().unwrap_or(text)).into_iter().collect(),
            project,
        }
    }

    /// With `loosely`, a name need not be all in the title.
    pub fn find(&self, name: Option<&str>, loosely: bool, fits: impl Fn(&Thing) -> bool) -> Found<'a> {
        let (mut words, exactly) = (name.map(telling_words).unwrap_or_default(), name.map(letters));
        // In "posted the invoice", the verb need not be the title's.
        if loosely && words.len() > 1 && name.and_then(|name| name.split(' ').next()).is_some_and(is_past) {
            words.remove(0);
        }

        let fitting = Vec::from_iter(self.candidates.iter().filter(|it| fits(it.thing)));
        let share = |part: usize, whole: usize| part as f32 / whole.max(1) as f32;
        let by_name = |it: &Candidate<'_>| {
            let is_its_title = exactly.as_ref().is_some_and(|name| *name == letters(&it.thing.title));
            share(words.iter().filter(|word| it.has(word)).count(), words.len()) + f32::from(is_its_title)
        };
        let by_turn = |it: &Candidate<'_>| {
            share(it.object().iter().filter(|word| self.said.contains(*word)).count(), it.object().len())
        };
        let best = |score: &dyn Fn(&Candidate<'_>) -> f32, least: f32| {
            let most = fitting.iter().map(|it| score(it)).fold(least, f32::max);
            Vec::from_iter(fitting.iter().copied().filter(|it| score(it) >= most))
        };
        let things = |found: Vec<&Candidate<'a>>| Vec::from_iter(found.into_iter().map(|it| it.thing));
        let in_common = |title: &[String]| title.iter().filter(|word| self.said.contains(*word)).count();
        let mut found = best(&by_name, LEAST_SHARE);
        // The rest of the turn may settle a tie.
        let most = found.iter().map(|it| in_common(it.object())).max().filter(|_| loosely);
        found.retain(|it| most.is_none_or(|most| in_common(it.object()) == most));
        if !found.is_empty() {
            return Found::Some(things(found), Match::Exact);
        }
        if loosely {
            let found = best(&by_turn, 1.0);
            if !found.is_empty() {
                return Found::Some(things(found), Match::Exact);
            }
            let last =
                name.and_then(|name| name.rsplit_once(' ')).filter(|(_, last)| last.starts_with(char::is_uppercase));
            let ends_in_another_name =
                |it: &Candidate<'_>| last.is_some() && words.last().is_some_and(|word| !it.has(word));
            let mut ranked = fitting.clone();
            let score = |it: &Candidate<'_>| it.likeness + 0.1 * in_common(it.object()) as f32;
            ranked.sort_by(|a, b| score(b).total_cmp(&score(a)));
            if let Some(likest) = ranked.first() {
                let lead = score(likest) - ranked.get(1).map_or(0.0, |next| score(next));
                let reaches = |level: usize| score(likest) >= LEAST_LIKENESS[level] && lead >= LEAST_LEAD[level];
                let how = match (in_common(likest.object()), in_common(&likest.title)) {
                    // "A present for Dad" has most of the words of one for Mum.
                    (2.., _) if reaches(0) && ends_in_another_name(likest) => Some(Match::Doubtful),
                    (2.., _) if reaches(0) => Some(Match::Close),
                    // With no name marked, a word of the title is as good as one.
                    (1, _) if words.is_empty() && reaches(0) => Some(Match::Close),
                    // "The logging cleanup" is told by its first word. "The water bill" is not told by its last.
                    (1, _) if words.len() > 1 && likest.object().contains(&words[0]) && reaches(0) => {
                        Some(Match::Close)
                    }
                    (0, 0) if !words.is_empty() && reaches(1) => Some(Match::Close),
                    (1, _) | (0, 0) if !words.is_empty() && reaches(0) => Some(Match::Doubtful),
                    _ => None,
                };
                if let Some(how) = how {
                    return Found::Some(vec![likest.thing], how);
                }
            }
        }
        match (words.is_empty(), &self.project) {
            (false, _) => Found::Nothing,
            (true, None) => Found::NoName,
            (true, Some(_)) if fitting.is_empty() => Found::Nothing,
            (true, Some(_)) => Found::Some(things(fitting), Match::Close),
        }
    }

    /// How many telling words the turn has, apart from a project's name.
    pub fn words_said(&self) -> usize {
        self.said.len()
    }

    /// Whether the turn has a word of its state or its agent, as in "the blocked one".
    pub fn is_hinted_at(&self, thing: &Thing) -> bool {
        terms(&thing.also).iter().any(|word| self.said.contains(word))
    }
}
