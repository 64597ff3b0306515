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

/// Whether `c` steers a terminal, reorders the text around it, or takes no room.
pub fn is_unseen(c: char) -> bool {
    let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let takes_no_room =
        matches!(c, '\u{200b}' | '\u{2028}' | '\u{2029}' | '\u{2060}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    reorders || takes_no_room || c.is_control() && c != '\n' && c != '\t'
}

/// With each such character written as an escape, as in `\u{202e}`.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unseen(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}
