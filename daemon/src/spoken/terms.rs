//! The words that tell one text from another.

use std::{collections::HashSet, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};
use wilco_redact::is_han;

use super::VOCABULARY;

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));

/// Each once, in order.
pub fn terms(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().flat_map(char::to_lowercase).collect();
    let runs = characters.chunk_by(|a, b| (is_han(*a), a.is_alphanumeric()) == (is_han(*b), b.is_alphanumeric()));
    let words = runs
        .filter(|run| run[0].is_alphanumeric())
        .flat_map(|run| run.windows(if is_han(run[0]) { run.len().min(2) } else { run.len() }).map(String::from_iter));
    let mut seen = HashSet::new();
    let telling = words.filter(|word| !VOCABULARY.common.contains(word));
    telling.map(|word| STEMMER.stem(&word).into_owned()).filter(|term| seen.insert(term.clone())).collect()
}

/// How much of `text` is also in `other`, from 0 to 1, leaving out common words.
pub fn share_of_words(text: &str, other: &str) -> f64 {
    let (own, other) = (terms(text), HashSet::<String>::from_iter(terms(other)));
    own.iter().filter(|term| other.contains(*term)).count() as f64 / own.len().max(1) as f64
}
