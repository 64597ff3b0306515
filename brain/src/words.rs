//! The language files in `words/`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::{
    conversation::WishWords,
    entries::EntryWords,
    narrator::{BriefingPhrases, Phrases, RecordPhrases},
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
}

pub static ENGLISH: LazyLock<Words> = LazyLock::new(|| load(include_str!("../words/en.toml")));
pub static CHINESE: LazyLock<Words> = LazyLock::new(|| load(include_str!("../words/zh.toml")));

fn load(file: &str) -> Words {
    toml::from_str(file).expect("the built-in word files are valid")
}
