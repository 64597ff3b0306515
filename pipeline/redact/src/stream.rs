//! Redaction of text that arrives in pieces.
//!
//! Text is judged one whole word at a time, so the result cannot depend on where the pieces were cut. What might
//! still become a secret is held back, and dropping the stream never releases it.

use std::{mem, sync::Arc};

use crate::{
    Redacted, is_han,
    placeholders::{CHINESE, ENGLISH, Placeholders},
    rules,
};

/// Nothing longer is a word. The excess is dropped and the rest is hidden.
const LONGEST_WORD: usize = 2048;

/// What the words so far say about the next one.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Plain,
    AfterLabel { assigned: bool },
    AfterPath,
    InPem { closing: bool },
}

pub struct RedactingStream {
    known: Arc<Vec<String>>,
    say: &'static Placeholders,
    context: Context,
    word: String,
    /// Digit groups and the spaces between them, until it is clear how long the number is.
    number: String,
    last_han: char,
    released: String,
}

impl RedactingStream {
    pub(crate) fn new(known: Arc<Vec<String>>) -> Self {
        let (word, number, released) = Default::default();
        Self { known, say: &ENGLISH, context: Context::Plain, word, number, last_han: ' ', released }
    }

    /// Returns the text that has become safe to use, which may be none.
    pub fn push(&mut self, text: &str) -> Redacted {
        for c in text.chars() {
            if self.ends_word(c) {
                self.judge_word();
                self.separator(c);
            } else if self.word.len() < LONGEST_WORD {
                self.word.push(c);
            }
        }
        Redacted(mem::take(&mut self.released))
    }

    /// The text is complete: returns what was held back.
    pub fn finish(&mut self) -> Redacted {
        self.judge_word();
        self.release_number();
        Redacted(mem::take(&mut self.released))
    }

    fn ends_word(&self, c: char) -> bool {
        let full_width_punctuation = matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff20}' | '“' | '”');
        // Folders may have Chinese names.
        let in_path = || self.word.starts_with(['/', '~']) && self.word.len() > 1 || rules::holds_path(&self.word);
        c.is_whitespace() || full_width_punctuation || (is_han(c) && !in_path())
    }

    fn separator(&mut self, c: char) {
        if matches!(self.context, Context::InPem { .. }) {
            return;
        }
        if c == ' ' && !self.number.is_empty() && self.number.len() < LONGEST_WORD {
            return self.number.push(c);
        }
        self.release_number();
        self.released.push(c);
        if is_han(c) {
            self.say = &CHINESE;
            let pair = String::from_iter([mem::replace(&mut self.last_han, c), c]);
            if CHINESE.labels.contains(&pair) {
                self.context = Context::AfterLabel { assigned: false };
            } else if !matches!(c, '是' | '为') {
                self.context = Context::Plain;
            }
        } else if c == '\n' && self.context == Context::AfterPath {
            self.context = Context::Plain;
        }
    }

    fn judge_word(&mut self) {
        let word = mem::take(&mut self.word);
        if word.is_empty() {
            return;
        }
        match mem::replace(&mut self.context, Context::Plain) {
            Context::InPem { closing } => return self.skip_pem(&word, closing),
            Context::AfterLabel { assigned } if ["is", "was", "to", "=", ":"].contains(&word.as_str()) => {
                self.context = Context::AfterLabel { assigned: assigned || word == "=" };
                return self.released.push_str(&word);
            }
            Context::AfterLabel { assigned } if assigned || rules::looks_like_a_value(&word) => {
                let closing_punctuation = &word[word.trim_end_matches(['.', ',', ';', ')']).len()..];
                self.released.push_str(&self.say.credential);
                return self.released.push_str(closing_punctuation);
            }
            // A folder's name may hold a space.
            Context::AfterPath if word.contains(['/', '\\']) && word != "and/or" && !rules::holds_path(&word) => {
                self.context = Context::AfterPath;
                return self.released.push_str(&word[word.trim_end_matches(['.', ',', ';', '!', '?']).len()..]);
            }
            _ => {}
        }
        if let Some(after) = rules::digit_group(&word) {
            self.number.push_str(&word);
            if !after.is_empty() {
                self.release_number();
            }
            return;
        }
        self.release_number();
        if let Some(at) = word.find("-----BEGIN") {
            self.released.push_str(&rules::redact_word(&word[..at], &self.known, self.say));
            self.released.push_str(&self.say.credential);
            return self.skip_pem(&word[at..], false);
        }
        if word.len() >= LONGEST_WORD {
            return self.released.push_str(&self.say.credential);
        }
        self.released.push_str(&rules::redact_word(&word, &self.known, self.say));
        if rules::holds_path(&word) && !word.ends_with([',', '.', ';']) {
            self.context = Context::AfterPath;
        } else if rules::is_label(&word) {
            let assigned = word.ends_with('=') || (word.ends_with(':') && word.to_lowercase().contains("pass"));
            self.context = Context::AfterLabel { assigned };
        }
    }

    /// A block runs to the dashes after `-----END`, or to the end of the text.
    fn skip_pem(&mut self, word: &str, closing: bool) {
        let end_line = if closing { Some(word) } else { word.split_once("-----END").map(|(_, rest)| rest) };
        match end_line.and_then(|rest| rest.split_once("-----")) {
            Some((_, after)) => self.released.push_str(&rules::redact_word(after, &self.known, self.say)),
            None => self.context = Context::InPem { closing: end_line.is_some() },
        }
    }

    fn release_number(&mut self) {
        let number = mem::take(&mut self.number);
        if number.bytes().filter(u8::is_ascii_digit).count() < rules::LONG_NUMBER_DIGITS {
            return self.released.push_str(&rules::redact_word(&number, &self.known, self.say));
        }
        let after_digits = number.trim_end_matches(|c: char| !c.is_ascii_digit()).len();
        self.released.push_str(&self.say.number);
        self.released.push_str(&number[after_digits..]);
    }
}
