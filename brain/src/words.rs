//! The language files in `words/`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::{
    conversation::WishWords,
    discipline::ClaimWords,
    entries::EntryWords,
    interview::InterviewWords,
    narrator::{BriefingPhrases, JobPhrases, Phrases, RecordPhrases},
    reflexes::Patterns,
};

#[derive(Deserialize)]
pub struct Words {
    pub reflexes: Patterns,
    pub phrases: Phrases,
    pub briefing: BriefingPhrases,
    pub records: RecordPhrases,
    pub entries: EntryWords,
    pub wishes: WishWords,
    pub interview: InterviewWords,
    pub jobs: JobPhrases,
    pub claims: ClaimWords,
}

pub static ENGLISH: LazyLock<Words> = LazyLock::new(|| load(include_str!("../words/en.toml")));
pub static CHINESE: LazyLock<Words> = LazyLock::new(|| load(include_str!("../words/zh.toml")));

/// A pattern for every language at once, without regard to case.
pub fn in_any_language(pick: impl Fn(&'static Words) -> String) -> regex::Regex {
    wilco_redact::pattern(&format!("(?is)(?:{})|(?:{})", pick(&ENGLISH), pick(&CHINESE)))
}

fn load(file: &str) -> Words {
    toml::from_str(file).expect("the built-in word files are valid")
}
