//! Removes Markdown and code from streamed text.
//!
//! Marks are stripped only from the edges of a word, so that a secret reaches the redactor as it was written.

use std::mem;

use wilco_redact::is_han;

use super::vocabulary::{CHINESE, ENGLISH, Vocabulary};

const CODE_SIGNS: [char; 9] = ['(', '{', '[', ';', '<', '>', '=', '|', '&'];

#[derive(Default)]
pub struct MarkdownFilter {
    backticks: usize,
    in_block: bool,
    span: Option<String>,
    word: String,
    line_has_words: bool,
    chinese: bool,
    output: String,
}

impl MarkdownFilter {
    pub fn push(&mut self, text: &str) -> String {
        for c in text.chars() {
            if c == '`' {
                self.backticks += 1;
                continue;
            }
            self.act_on_backticks();
            match &mut self.span {
                _ if self.in_block => {}
                Some(span) if c != '\n' => span.push(c),
                _ => {
                    self.close_span();
                    self.prose(c);
                }
            }
        }
        mem::take(&mut self.output)
    }

    pub fn finish(&mut self) -> String {
        self.act_on_backticks();
        self.close_span();
        self.end_word();
        mem::take(&mut self.output)
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        if self.chinese { &CHINESE } else { &ENGLISH }
    }

    fn act_on_backticks(&mut self) {
        match mem::take(&mut self.backticks) {
            0 => {}
            3.. => {
                self.close_span();
                self.end_word();
                self.in_block = !self.in_block;
                if self.in_block {
                    self.output.push_str(&format!("\n{}\n", self.vocabulary().code_block));
                }
            }
            _ if self.in_block => {}
            _ if self.span.is_some() => self.close_span(),
            _ => self.span = Some(String::new()),
        }
    }

    /// A name is said; an expression is not.
    fn close_span(&mut self) {
        let Some(span) = self.span.take() else { return };
        let name = span.strip_suffix("()").unwrap_or(&span);
        let said = if name.contains(CODE_SIGNS) { &self.vocabulary().code_span } else { name };
        said.chars().for_each(|c| self.prose(c));
    }

    fn prose(&mut self, c: char) {
        let in_link_target = self.word.rsplit_once("](").is_some_and(|(_, target)| !target.contains(')'));
        if !c.is_whitespace() && (in_link_target || !(is_han(c) || "。！？，；：".contains(c))) {
            return self.word.push(c);
        }
        let dropped_a_mark = self.end_word();
        self.chinese |= is_han(c);
        self.line_has_words = c != '\n' && (self.line_has_words || is_han(c));
        if !(dropped_a_mark && c == ' ') {
            self.output.push(c);
        }
    }

    /// Returns whether the word was nothing but markup.
    fn end_word(&mut self) -> bool {
        let word = mem::take(&mut self.word);
        if word.is_empty() {
            return false;
        }
        let only = |marks: &str| word.chars().all(|c| marks.contains(c));
        let list_number = word.len() <= 3 && word.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
        let opens_line = !self.line_has_words && (only("#>+-") || list_number);
        if self.line_has_words && ["*", "**", "===", "||"].contains(&word.as_str()) {
            // Between words these are operators.
            self.output.push_str(&word);
            return false;
        }
        if opens_line || (only("|:=-") && (word.len() >= 3 || word.contains('|'))) {
            return true;
        }
        let unlinked = match word.split_once("](") {
            Some((label, target)) => format!("{label}{}", target.split_once(')').map_or("", |(_, after)| after)),
            None => word,
        };
        let body = unlinked.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let bare =
            body.trim_start_matches(['*', '_', '[']).trim_start_matches("~~").trim_end_matches(['*', '_', '~', ']']);
        let punctuation = &unlinked[body.len()..];
        self.output.extend([bare, punctuation]);
        self.line_has_words |= !bare.is_empty();
        bare.is_empty() && punctuation.is_empty()
    }
}
