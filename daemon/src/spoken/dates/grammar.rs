//! One language's date phrases, built from its word file.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde::Deserialize;

use crate::spoken::{LANGUAGES, amounts, words_pattern};

#[derive(Deserialize)]
pub struct DateWords {
    /// For each slot, the forms of its first value, its second and so on.
    slots: BTreeMap<String, Vec<String>>,
    /// Patterns that the others may use by name.
    parts: BTreeMap<String, String>,
    rules: BTreeMap<Tier, Vec<String>>,
    shift_before: String,
    shift_after: String,
    lead: String,
    deadline: String,
    unfit_before: String,
    unfit_after: String,
    ends: String,
    follower: String,
    only_a_time: String,
}

impl DateWords {
    /// The forms of each, from Monday.
    pub fn weekdays(&self) -> &[String] {
        &self.slots["weekday"]
    }
}

/// How much the words around a phrase must show that it is a date. The word files say what each takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Sure,
    Likely,
    Plain,
    Faint,
    Alone,
}

pub struct Grammar {
    words: &'static DateWords,
    pub rules: Vec<(Tier, Regex)>,
    pub shift_before: Regex,
    pub shift_after: Regex,
    pub lead: Regex,
    pub deadline: Regex,
    pub unfit_before: Regex,
    pub unfit_after: Regex,
    pub ends: Regex,
    pub follower: Regex,
    pub only_a_time: Regex,
}

/// What a phrase says: the place of each word in its slot's list, and the value of each number.
pub type Slots<'a> = BTreeMap<&'a str, i64>;

pub static GRAMMARS: LazyLock<[Grammar; 2]> =
    LazyLock::new(|| LANGUAGES.each_ref().map(|words| Grammar::of(&words.dates)));

impl Grammar {
    fn of(words: &'static DateWords) -> Self {
        let mut names = BTreeMap::from([("number".to_owned(), amounts::number_pattern())]);
        for (slot, values) in &words.slots {
            let mut forms: Vec<&str> = values.iter().flat_map(|forms| forms.split_terminator('|')).collect();
            forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
            names.insert(slot.clone(), forms.join("|"));
        }
        // `{slot}` captures it, and `{:slot}` only matches.
        let built = |text: &String| {
            let text =
                words.parts.iter().fold(text.clone(), |text, (name, part)| text.replace(&format!("{{{name}}}"), part));
            words_pattern(&names.iter().fold(text, |text, (name, forms)| {
                text.replace(&format!("{{{name}}}"), &format!("(?<{name}>{forms})"))
                    .replace(&format!("{{:{name}}}"), &format!("(?:{forms})"))
            }))
        };
        Self {
            words,
            rules: words.rules.iter().flat_map(|(tier, rules)| rules.iter().map(|rule| (*tier, built(rule)))).collect(),
            shift_before: built(&words.shift_before),
            shift_after: built(&words.shift_after),
            lead: built(&words.lead),
            deadline: built(&words.deadline),
            unfit_before: built(&words.unfit_before),
            unfit_after: built(&words.unfit_after),
            ends: built(&words.ends),
            follower: built(&words.follower),
            only_a_time: built(&words.only_a_time),
        }
    }

    pub fn slots(&self, found: &Captures<'_>) -> Slots<'static> {
        let listed = self.words.slots.iter().filter_map(|(slot, values)| {
            let said = found.name(slot)?.as_str().to_lowercase();
            Some((slot.as_str(), values.iter().position(|forms| forms.split('|').any(|form| form == said))? as i64))
        });
        let numbers = ["number", "day", "month_number", "either", "other", "year"];
        // One that cannot be read must not pass for one that was not said.
        let value = |name| Some((name, amounts::whole_number(found.name(name)?.as_str()).unwrap_or(i64::MAX)));
        listed.chain(numbers.into_iter().filter_map(value)).collect()
    }
}
