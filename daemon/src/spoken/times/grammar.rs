//! One language's phrases for times of day, lengths of time and repeats, built from its word file.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;

use crate::spoken::{LANGUAGES, Words, amounts, words_pattern};

#[derive(Deserialize)]
pub struct TimeWords {
    clock: Vec<String>,
    faint_clock: Vec<String>,
    bare_clock: Vec<String>,
    follows: String,
    part_of_day: Vec<String>,
    from_now: Vec<String>,
    length: Vec<String>,
    repeat: Vec<String>,
    not_a_repeat: String,
    /// Patterns that the others may use by name.
    parts: BTreeMap<String, String>,
    words: BTreeMap<Word, Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    Morning,
    Noon,
    Afternoon,
    Evening,
    Night,
    Midnight,
    Half,
    Quarter,
    Other,
    Day,
    Week,
    Fortnight,
    Month,
    Year,
    WorkingDays,
}

pub struct Grammar {
    pub clock: Vec<Regex>,
    pub faint_clock: Vec<Regex>,
    pub bare_clock: Vec<Regex>,
    pub follows: Regex,
    pub part_of_day: Vec<Regex>,
    pub from_now: Vec<Regex>,
    pub length: Vec<Regex>,
    pub repeat: Vec<Regex>,
    pub not_a_repeat: Regex,
}

pub static GRAMMARS: LazyLock<[Grammar; 2]> = LazyLock::new(|| LANGUAGES.each_ref().map(Grammar::of));

impl Grammar {
    fn of(Words { times, dates, .. }: &Words) -> Self {
        let (number, weekday) = (amounts::counting_pattern(), dates.weekdays().join("|"));
        let built = |text: &String| {
            let text = times
                .parts
                .iter()
                .fold(text.clone(), |text, (name, part)| text.replace(&format!("{{{name}}}"), &format!("(?:{part})")));
            let [number, weekday] = [&number, &weekday].map(|forms| format!("(?:{forms})"));
            words_pattern(&text.replace("{number}", &number).replace("{weekday}", &weekday))
        };
        let all = |rules: &[String]| rules.iter().map(built).collect();
        Self {
            clock: all(&times.clock),
            faint_clock: all(&times.faint_clock),
            bare_clock: all(&times.bare_clock),
            follows: built(&times.follows),
            part_of_day: all(&times.part_of_day),
            from_now: all(&times.from_now),
            length: all(&times.length),
            repeat: all(&times.repeat),
            not_a_repeat: built(&times.not_a_repeat),
        }
    }
}

pub fn word(said: &str) -> Option<Word> {
    let is_it = |(_, forms): &(&Word, &Vec<String>)| forms.iter().any(|form| form.eq_ignore_ascii_case(said));
    LANGUAGES.iter().flat_map(|words| &words.times.words).find(is_it).map(|(word, _)| *word)
}

/// With Monday as 0.
pub fn weekdays_in(said: &str) -> Vec<u8> {
    let said = said.to_lowercase();
    let is_named = |day: &u8| {
        LANGUAGES
            .iter()
            .any(|words| words.dates.weekdays()[usize::from(*day)].split('|').any(|form| said.contains(form)))
    };
    (0..7).filter(is_named).collect()
}
