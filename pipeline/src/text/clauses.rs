//! Cuts redacted text into clauses: a short first one, which the listener is waiting for, and longer ones after.

use wilco_redact::{Redacted, is_han, spoken_length};

use super::vocabulary::ENGLISH;

/// How long a clause must be, in words' worth of speaking time, before it is cut at each kind of place.
struct Lengths {
    at_comma: f32,
    before_joiner: f32,
    anywhere: f32,
}

const FIRST: Lengths = Lengths { at_comma: 3.0, before_joiner: 5.0, anywhere: 16.0 };
const LATER: Lengths = Lengths { at_comma: 9.0, before_joiner: 16.0, anywhere: 32.0 };
const CLOSERS: [char; 7] = ['"', '\'', ')', ']', '”', '’', '）'];

#[derive(Default)]
pub struct ClauseCutter {
    pending: Redacted,
    /// Bytes of `pending` in which no cut was found.
    scanned: usize,
    past_first: bool,
}

impl ClauseCutter {
    pub fn push(&mut self, text: &Redacted) -> Vec<Redacted> {
        self.pending.append(text);
        let mut clauses = Vec::new();
        while let Some(c) = self.pending.as_str()[self.scanned..].chars().next() {
            self.scanned += c.len_utf8();
            if let Some(at) = self.cut_after(c) {
                self.scanned -= at;
                clauses.extend(self.take(at));
            }
        }
        clauses
    }

    pub fn finish(mut self) -> Option<Redacted> {
        self.take(self.pending.as_str().len())
    }

    fn take(&mut self, bytes: usize) -> Option<Redacted> {
        let clause =
            Some(self.pending.take_front(bytes)).filter(|clause| clause.as_str().contains(char::is_alphanumeric));
        self.past_first |= clause.is_some();
        clause
    }

    /// Where to cut, now that `c` has been read.
    fn cut_after(&self, c: char) -> Option<usize> {
        let text = &self.pending.as_str()[..self.scanned];
        let lengths = if self.past_first { LATER } else { FIRST };
        let cut_here = match c {
            '\n' | '。' | '！' | '？' | '；' => true,
            '，' | '：' => spoken_length(text) >= lengths.at_comma,
            c if is_han(c) => spoken_length(text) >= lengths.anywhere,
            c if c.is_whitespace() => {
                let word = text.split_whitespace().next_back().unwrap_or_default();
                let before_word = text.trim_end().len() - word.len();
                if ENGLISH.joiners.iter().any(|joiner| joiner == word)
                    && spoken_length(&text[..before_word]) >= lengths.before_joiner
                {
                    return Some(before_word);
                }
                let needed = if word.ends_with([',', ';', ':', '—']) { lengths.at_comma } else { lengths.anywhere };
                ends_sentence(word) || spoken_length(text) >= needed
            }
            _ => false,
        };
        cut_here.then_some(self.scanned)
    }
}

fn ends_sentence(word: &str) -> bool {
    let word = word.trim_end_matches(CLOSERS);
    let Some(stem) = word.strip_suffix('.') else { return word.ends_with(['!', '?', '…']) };
    let stem = stem.trim_start_matches(['(', '"']);
    let initial = stem.len() == 1 && stem.chars().all(|c| c.is_ascii_uppercase());
    !initial && !ENGLISH.abbreviations.contains(&stem.to_lowercase())
}
