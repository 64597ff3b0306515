//! The language files in `words/`. Each module reads its own tables from them.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use wilco_redact::pattern;

/// English, and then Chinese.
pub type Bilingual<T> = LazyLock<[T; 2]>;

static FILES: Bilingual<toml::Table> = LazyLock::new(|| {
    [include_str!("../words/en.toml"), include_str!("../words/zh.toml")]
        .map(|file| file.parse().expect("the built-in word files are valid"))
});

pub const EXAMPLES: [&str; 2] = [include_str!("../words/examples/en.txt"), include_str!("../words/examples/zh.txt")];

/// The tables that `T` has fields for.
pub fn load<T: DeserializeOwned>() -> [T; 2] {
    FILES.clone().map(|file| file.try_into().expect("the built-in word files are valid"))
}

/// A pattern for every language at once, without regard to case.
pub fn in_any_language<T>([english, chinese]: &'static [T; 2], pick: impl Fn(&'static T) -> String) -> Regex {
    pattern(&format!("(?is)(?:{})|(?:{})", pick(english), pick(chinese)))
}

/// With one kind of apostrophe, and no space at its ends.
pub fn plain(text: &str) -> String {
    text.trim().replace('’', "'")
}

/// Names such as `iOS` and `main.rs` keep their case.
pub fn capitalised(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    match first_word.chars().next().filter(|_| first_word.chars().all(|c| c.is_ascii_lowercase())) {
        Some(first) => format!("{}{}", first.to_ascii_uppercase(), &text[1..]),
        None => text.to_owned(),
    }
}

/// `text` with `new` wherever `old` stands as whole words, in any case. None if it stands nowhere.
pub fn replaced(text: &str, old: &str, new: &str) -> Option<String> {
    let edge =
        |character: Option<char>| if character.is_some_and(|it| it.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
    let rule = format!("(?i){}{}{}", edge(old.chars().next()), regex::escape(old), edge(old.chars().next_back()));
    let rule = Regex::new(&rule).ok().filter(|rule| !old.is_empty() && rule.is_match(text))?;
    Some(rule.replace_all(text, regex::NoExpand(new)).into())
}
