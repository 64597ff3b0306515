//! What the daemon understands of people's own words. The words themselves are in `words/`.

mod amounts;
mod dates;
mod terms;
mod times;

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;
use serde::Deserialize;
use wilco_model::Language;
use wilco_redact::pattern;

pub use self::{
    amounts::{minutes, number},
    dates::{Due, date_alone, due_date, without_outdated_day},
    terms::{share_of_words, terms},
    times::{Expecting, USUAL_TIME, When, when, when_alone},
};

#[derive(Deserialize)]
pub(crate) struct Words {
    pub accept: Vec<String>,
    pub reject: Vec<String>,
    pub courtesy: Vec<String>,
    pub for_the_task: Vec<String>,
    not_again: String,
    all_tests_pass: String,
    check_passes: String,
    names_the_checks: String,
    mends_the_checks: String,
    amounts: amounts::AmountWords,
    dates: dates::DateWords,
    times: times::TimeWords,
    memory: MemoryWords,
    today: HashMap<String, String>,
}

#[derive(Deserialize)]
struct MemoryWords {
    common: String,
    decision: String,
    preference: String,
    about_the_user: String,
    side_effect: String,
}

/// Of every language at once.
pub(crate) struct Vocabulary {
    pub common: HashSet<String>,
    pub decision: Regex,
    pub preference: Regex,
    pub about_the_user: Regex,
    pub side_effect: Regex,
    /// For the end of a yes, in each language.
    pub not_again: [Regex; 2],
    pub all_tests_pass: Regex,
    /// For a criterion in which `§` stands for each verify command.
    pub check_passes: Regex,
    pub names_the_checks: Regex,
    pub mends_the_checks: Regex,
}

pub(crate) static LANGUAGES: LazyLock<[Words; 2]> = LazyLock::new(|| {
    let files = [include_str!("../../words/en.toml"), include_str!("../../words/zh.toml")];
    files.map(|file| toml::from_str(file).expect("the built-in word files are valid"))
});

/// One of the remarks under an item of Today, with a value for each `{}`.
pub(crate) fn detail(language: Language, name: &str, values: &[&str]) -> String {
    let phrase = &LANGUAGES[usize::from(language == Language::Zh)].today[name];
    phrase.split("{}").zip(values.iter().copied().chain([""])).flat_map(<[&str; 2]>::from).collect()
}

pub(crate) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let any = |pick: fn(&MemoryWords) -> &str| {
        words_pattern(&LANGUAGES.each_ref().map(|words| pick(&words.memory)).join("|"))
    };
    let anywhere = |pick: fn(&Words) -> &str| words_pattern(&LANGUAGES.each_ref().map(pick).join("|"));
    let whole =
        |pick: fn(&Words) -> &str| words_pattern(&format!(r"^(?:{})\W*$", LANGUAGES.each_ref().map(pick).join("|")));
    Vocabulary {
        common: LANGUAGES.iter().flat_map(|words| words.memory.common.split_whitespace()).map(str::to_owned).collect(),
        decision: any(|words| &words.decision),
        preference: any(|words| &words.preference),
        about_the_user: any(|words| &words.about_the_user),
        side_effect: any(|words| &words.side_effect),
        not_again: LANGUAGES.each_ref().map(|words| words_pattern(&format!(r"(?:{})\W*$", words.not_again))),
        all_tests_pass: whole(|words| &words.all_tests_pass),
        check_passes: whole(|words| &words.check_passes),
        names_the_checks: anywhere(|words| &words.names_the_checks),
        mends_the_checks: anywhere(|words| &words.mends_the_checks),
    }
});

/// Without regard to case. A word ends where ASCII does, so that English stands out of Chinese with no space.
fn words_pattern(text: &str) -> Regex {
    pattern(&format!("(?i){}", text.replace(r"\b", r"(?-u:\b)")))
}

/// Builds the patterns ahead of the first turn that needs them.
pub fn warm() {
    LazyLock::force(&VOCABULARY);
    dates::warm();
    times::warm();
}
