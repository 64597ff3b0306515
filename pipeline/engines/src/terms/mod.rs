//! The projects' own words, which a recogniser would otherwise get wrong or write as prose.

mod sounds;
mod spelling;

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::Range,
    sync::LazyLock,
};

use heck::ToSnakeCase;
use misaki_rs::data::{load_us_gold, load_us_silver};
use regex::Regex;
use wilco_redact::letters;

use self::sounds::{Unusual, consonants};

/// Each is compared with every few words of a turn.
const MOST_UNUSUAL: usize = 1000;
/// A shorter word sounds like too many others.
const SHORTEST_UNUSUAL: usize = 4;

#[derive(Default)]
pub struct Terms {
    /// Every way in which a name is written, by its letters.
    names: HashMap<String, Vec<String>>,
    /// Those letters, by how they sound.
    by_consonants: HashMap<String, Vec<String>>,
    unusual: Vec<Unusual>,
}

impl Terms {
    /// `names` are as the repository writes them, with those that matter most first. Blocks.
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let (mut terms, mut seen) = (Self::default(), HashSet::new());
        // A name with no letter would change a number that was said.
        for name in names.into_iter().filter(|name| name.contains(char::is_alphabetic)) {
            let parts = name.to_snake_case();
            let parts = parts.split('_').filter(|part| !is_ordinary(part) && part.len() >= SHORTEST_UNUSUAL);
            let parts =
                parts.filter(|part| part.chars().all(|c| c.is_ascii_alphabetic()) && seen.insert(part.to_string()));
            terms.unusual.extend(parts.map(Unusual::new));
            terms.by_consonants.entry(consonants(&letters(&name))).or_default().push(letters(&name));
            terms.names.entry(letters(&name)).or_default().push(name);
        }
        terms.unusual.truncate(MOST_UNUSUAL);
        terms
    }
}

/// Whether the voice's dictionary has the word. Only hashes are kept, which take a fortieth of its memory.
fn is_ordinary(word: &str) -> bool {
    fn hash(word: &str) -> u32 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(word.to_lowercase()) as u32
    }
    static KNOWN: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let words = [load_us_gold, load_us_silver].into_iter().flat_map(|load| load().into_keys());
        let mut hashes = Vec::from_iter(words.map(|word| hash(&word)));
        hashes.sort_unstable();
        hashes
    });
    const ENDINGS: [(&str, &str); 11] = [
        ("", ""),
        ("s", ""),
        ("'s", ""),
        ("es", ""),
        ("ies", "y"),
        ("d", ""),
        ("ed", ""),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
        ("ly", ""),
    ];
    let stems =
        ENDINGS.into_iter().filter_map(|(ending, instead)| Some(word.strip_suffix(ending)?.to_owned() + instead));
    // As in "stopped" and "running".
    let undoubled = |stem: String| {
        let mut letters = Vec::from_iter(stem.chars());
        letters.dedup();
        [String::from_iter(letters), stem]
    };
    word.chars().all(char::is_numeric)
        || stems
            .flat_map(|stem| if stem == word { vec![stem] } else { undoubled(stem).into() })
            .any(|stem| KNOWN.binary_search(&hash(&stem)).is_ok())
}

/// Where each word in Latin letters stands.
fn words(text: &str) -> Vec<Range<usize>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"[\p{Latin}0-9]+(?:'\p{Latin}+)?"));
    WORD.find_iter(text).map(|word| word.range()).collect()
}

/// Runs of up to `most` words from the start of `words`, longest first, that no comma or full stop parts.
fn runs<'a>(text: &str, words: &'a [Range<usize>], most: usize) -> impl Iterator<Item = &'a [Range<usize>]> + use<'a> {
    let is_joined = |pair: &&[Range<usize>]| matches!(&text[pair[0].end..pair[1].start], " " | "-" | "_" | "." | "/");
    let longest = words.len().min(1 + words.windows(2).take(most - 1).take_while(is_joined).count());
    (1..=longest).rev().map(|length| &words[..length])
}

fn span(run: &[Range<usize>]) -> Range<usize> {
    run.first().map_or(0, |first| first.start)..run.last().map_or(0, |last| last.end)
}
