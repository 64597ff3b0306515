//! Small measures of text that every crate shares.

use regex::Regex;

/// What a Chinese character takes to say, in words.
const HAN_CHARACTER: f32 = 0.6;

/// Whether `c` is a Chinese character, and so a word of its own with no space around it.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

/// Lower-case letters and digits only.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// In words.
pub fn spoken_length(text: &str) -> f32 {
    let words =
        text.split(|c: char| c.is_whitespace() || is_han(c)).filter(|word| word.contains(char::is_alphanumeric));
    words.count() as f32 + HAN_CHARACTER * text.chars().filter(|&c| is_han(c)).count() as f32
}

/// A regular expression that is part of the program. Panics if it is not valid, which any test that uses it shows.
pub fn pattern(built_in: &str) -> Regex {
    Regex::new(built_in).expect("the built-in patterns are valid")
}

/// The innermost cause, which is the one that says what happened.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
