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

/// The tables that `T` has fields for.
pub fn load<T: DeserializeOwned>() -> [T; 2] {
    FILES.clone().map(|file| file.try_into().expect("the built-in word files are valid"))
}

/// A pattern for every language at once, without regard to case.
pub fn in_any_language<T>([english, chinese]: &'static [T; 2], pick: impl Fn(&'static T) -> String) -> Regex {
    pattern(&format!("(?is)(?:{})|(?:{})", pick(english), pick(chinese)))
}
