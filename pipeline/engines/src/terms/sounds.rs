//! Puts a term in the place of words that sound like it, but only if the recogniser finds that it fits the sound.

use std::ops::Range;

use wilco_redact::letters;

use super::{is_ordinary, runs, span, words};
use crate::Recognition;

const MOST_WORDS: usize = 3;
/// Each costs the recogniser a step.
const MOST_TRIED: usize = 3;
/// For what was heard: how alike a term must be, and how much less likely the recogniser may find it, as a logarithm.
/// It has seldom seen one written. The first that fits is taken.
const FOR_WHAT_IS_NO_WORD: &[(f64, f32)] = &[(0.6, 11.0)];
const FOR_SEVERAL_WORDS: &[(f64, f32)] = &[(0.9, 9.5), (0.78, 4.0)];
const FOR_ONE_WORD: &[(f64, f32)] = &[(0.78, 4.0)];
/// For a hot word, which the user has had to correct.
const MORE_IF_HOT: f32 = 6.0;

pub struct Unusual {
    written: String,
    letters: String,
    consonants: String,
}

impl Unusual {
    pub fn new(written: &str) -> Self {
        Self { written: written.to_owned(), letters: letters(written), consonants: consonants(&letters(written)) }
    }

    /// From 0 to 1.
    fn likeness(&self, other: &Self) -> f64 {
        if self.consonants.len().abs_diff(other.consonants.len()) > 1
            || self.consonants.get(..1) != other.consonants.get(..1)
        {
            return 0.0;
        }
        let alike = strsim::normalized_levenshtein;
        (alike(&self.consonants, &other.consonants) + alike(&self.letters, &other.letters)) / 2.0
    }
}

/// The word's consonants, with those that are heard for each other made one. An opening vowel counts as "a".
pub fn consonants(letters: &str) -> String {
    const SPELLINGS: [(&str, &str); 9] = [
        ("ph", "f"),
        ("gh", ""),
        ("ch", "j"),
        ("sh", "j"),
        ("ce", "se"),
        ("ci", "si"),
        ("cy", "si"),
        ("x", "ks"),
        ("wr", "r"),
    ];
    let sounded = SPELLINGS.iter().fold(letters.to_owned(), |word, (from, to)| word.replace(from, to));
    let class = |(at, letter): (usize, char)| match letter {
        'a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'h' | 'w' => (at == 0).then_some('a'),
        'b' | 'p' | 'f' | 'v' => Some('p'),
        'c' | 'g' | 'q' => Some('k'),
        'd' => Some('t'),
        'z' => Some('s'),
        'm' => Some('n'),
        other => Some(other),
    };
    let mut classes = Vec::from_iter(sounded.chars().enumerate().filter_map(class));
    classes.dedup();
    String::from_iter(classes)
}

struct Guess<'a> {
    likeness: f64,
    old: Range<usize>,
    term: &'a Unusual,
    allowance: f32,
}

impl Recognition {
    /// `gain` says how much likelier the recogniser finds other words in the place of some bytes of `text`.
    pub(crate) fn with_its_terms(&self, text: &str, mut gain: impl FnMut(Range<usize>, &str) -> Option<f32>) -> String {
        // No word is ever turned into an ordinary one, which might be an answer to a card.
        let is_the_projects =
            |word: &String| self.terms.names.get(&letters(word)).is_some_and(|all| all.contains(word));
        let hot =
            self.hot_words.iter().filter(|word| !self.more_to_come && !is_ordinary(word) && !is_the_projects(word));
        let hot = Vec::from_iter(hot.map(|word| Unusual::new(word)));
        let known = self.terms.unusual.iter().filter(|_| !self.more_to_come).map(|term| (term, 0.0));
        let terms = Vec::from_iter(hot.iter().map(|term| (term, MORE_IF_HOT)).chain(known));
        let (mut guesses, mut taken) = (guesses(text, &terms), Vec::<(Range<usize>, String)>::new());
        guesses.retain(|guess| {
            let heard = &text[guess.old.clone()];
            !self.terms.names.contains_key(&letters(heard)) || is_ordinary(heard)
        });
        guesses.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        for Guess { old, term, allowance, .. } in guesses.into_iter().take(MOST_TRIED) {
            let capitalised = term.written.get(..1).map(|first| first.to_uppercase() + &term.written[1..]);
            let new = capitalised
                .filter(|_| text[old.start..].starts_with(char::is_uppercase))
                .unwrap_or(term.written.clone());
            let is_free = taken.iter().all(|(other, _)| other.end <= old.start || old.end <= other.start);
            if is_free && gain(old.clone(), &new).is_some_and(|gain| gain > -allowance) {
                taken.push((old, new));
            }
        }
        taken.sort_by_key(|(old, _)| std::cmp::Reverse(old.start));
        let mut text = text.to_owned();
        taken.into_iter().for_each(|(old, new)| text.replace_range(old, &new));
        text
    }
}

fn guesses<'a>(text: &str, terms: &[(&'a Unusual, f32)]) -> Vec<Guess<'a>> {
    let (words, mut guesses) = (if terms.is_empty() { Vec::new() } else { words(text) }, Vec::new());
    let is_a_term =
        |word: &Range<usize>| terms.iter().any(|(term, _)| term.letters.eq_ignore_ascii_case(&text[word.clone()]));
    for run in (0..words.len()).flat_map(|first| runs(text, &words[first..], MOST_WORDS)) {
        let heard = Unusual::new(&text[span(run)]);
        let like = terms.iter().map(|(term, more)| (heard.likeness(term), *term, more));
        let Some((likeness, term, more)) = like.reduce(|best, next| if next.0 > best.0 { next } else { best }) else {
            continue;
        };
        let are_ordinary = run.iter().all(|word| is_ordinary(&text[word.clone()]));
        let limits = match run {
            _ if !are_ordinary => FOR_WHAT_IS_NO_WORD,
            [_] => FOR_ONE_WORD,
            _ => FOR_SEVERAL_WORDS,
        };
        if let Some((_, allowance)) =
            limits.iter().find(|(least, _)| likeness >= *least).filter(|_| !run.iter().any(is_a_term))
        {
            // What is no word at all is the likeliest to be wrong.
            guesses.push(Guess {
                likeness: likeness + f64::from(!are_ordinary),
                old: span(run),
                term,
                allowance: allowance + more,
            });
        }
    }
    guesses
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Terms;

    #[test]
    fn a_term_replaces_what_sounds_like_it_only_if_the_sound_bears_it_out() {
        let terms = Terms::new(["axum", "rusqlite_migration", "report"].map(String::from)).into();
        let request = Recognition { terms, hot_words: vec!["Yes".into()], ..Recognition::default() };
        for (heard, gain, expected) in [
            ("Update Axiom today.", -2.0, "Update Axum today."),
            ("Update axiom today.", -7.0, "Update axiom today."),
            ("Drop ruskalite, and axem.", -7.0, "Drop rusqlite, and axum."),
            ("Drop ruskalite.", -30.0, "Drop ruskalite."),
            ("Send the rapport, yas.", 9.0, "Send the rapport, yas."),
        ] {
            assert_eq!(request.with_its_terms(heard, |_, _| Some(gain)), expected);
        }
    }
}
