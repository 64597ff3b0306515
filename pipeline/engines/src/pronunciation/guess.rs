//! A pronunciation for English words that are in no dictionary, so that none is dropped.

use std::{collections::HashMap, sync::LazyLock};

use misaki_rs::{Fallback, fallback::FallbackError};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Words {
    pub months: [String; 12],
    pub abbreviations: HashMap<String, String>,
    pub symbols: HashMap<String, String>,
    pub units: HashMap<String, String>,
    pub scales: HashMap<String, String>,
    pub currencies: HashMap<String, Vec<String>>,
    pub fractions: HashMap<String, [String; 2]>,
    pub versioned: Vec<String>,
    pub tallied: Vec<String>,
    pub before_a_date: Vec<String>,
    pub agreeing: Vec<String>,
    pub written_for_noise: Vec<String>,
    pub small_numbers: Vec<String>,
    pub code_nouns: Vec<String>,
    pub said_signs: HashMap<String, String>,
    pub pronunciations: HashMap<String, String>,
    names: HashMap<char, String>,
    spellings: HashMap<String, String>,
}

pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../words/en.toml")).expect("the built-in word file is valid"));

const VOWEL_SOUNDS: &str = "aɑɒɔəɛɜiɪuʊʌAIQWY";
const LONGEST_SPELLING: usize = 4;

pub struct Guesser;

impl Fallback for Guesser {
    fn phonemize(&self, word: &str) -> Result<String, FallbackError> {
        let runs = word.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
        Ok(runs.map(guess).collect::<Vec<_>>().join(" "))
    }
}

fn guess(word: &str) -> String {
    let lower = word.to_lowercase();
    let initials = word.len() <= 4 && word.chars().all(char::is_uppercase);
    if initials || !lower.contains(['a', 'e', 'i', 'o', 'u', 'y']) || lower.contains(char::is_numeric) {
        let names = lower.chars().filter_map(|c| WORDS.names.get(&c).or(WORDS.spellings.get(&c.to_string())));
        return names.map(String::as_str).collect::<Vec<_>>().join(" ");
    }
    let letters: Vec<char> = lower.chars().chain(['$']).collect();
    let (mut sounds, mut at) = (String::new(), 0);
    while at < letters.len() {
        let longest = (1..=LONGEST_SPELLING.min(letters.len() - at)).rev();
        let mut matches =
            longest.filter_map(|n| Some((n, WORDS.spellings.get(&String::from_iter(&letters[at..at + n]))?)));
        let (length, sound) = matches.next().map_or((1, ""), |(length, sound)| (length, sound.as_str()));
        if !sounds.ends_with(sound) {
            sounds.push_str(sound);
        }
        at += length;
    }
    if let Some(first_vowel) = sounds.find(|c| VOWEL_SOUNDS.contains(c)) {
        sounds.insert(first_vowel, 'ˈ');
    }
    sounds
}
