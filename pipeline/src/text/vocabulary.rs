//! The word lists in `words/`.

use std::sync::LazyLock;

use serde::Deserialize;
use wilco_redact::is_han;

#[derive(Deserialize)]
pub struct Vocabulary {
    pub unfinished: Vec<String>,
    pub leading_on: Vec<String>,
    pub finished: Vec<String>,
    pub answers: Vec<String>,
    pub polar: Vec<String>,
    pub likely_answers: Vec<String>,
    pub acknowledgements: Vec<String>,
    pub objections: Vec<String>,
    pub murmurs: Vec<String>,
    pub done: Vec<String>,
    pub abbreviations: Vec<String>,
    pub joiners: Vec<String>,
    pub code_block: String,
    pub code_span: String,
}

pub static ENGLISH: LazyLock<Vocabulary> = LazyLock::new(|| load(include_str!("../../words/en.toml")));
pub static CHINESE: LazyLock<Vocabulary> = LazyLock::new(|| load(include_str!("../../words/zh.toml")));

fn load(file: &str) -> Vocabulary {
    toml::from_str(file).expect("the built-in word files are valid")
}

/// One list, in every language: people mix them.
pub fn phrases(list: fn(&Vocabulary) -> &Vec<String>) -> impl Iterator<Item = Vec<String>> {
    list(&ENGLISH).iter().chain(list(&CHINESE)).map(|phrase| words(phrase))
}

/// Lower-case words without punctuation. Each Chinese character is a word.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text.to_lowercase().chars() {
        match c {
            '\'' | '’' => spaced.push('\''),
            c if is_han(c) => spaced.extend([' ', c, ' ']),
            c if c.is_alphanumeric() => spaced.push(c),
            _ => spaced.push(' '),
        }
    }
    spaced.split_whitespace().map(|word| word.trim_matches('\'').to_owned()).filter(|word| !word.is_empty()).collect()
}
