//! Finds forgotten words wherever they stand, whatever their case, spacing and punctuation.

use std::{ops::Range, sync::Arc};

use aho_corasick::{AhoCorasick, MatchKind};
use serde_json::Value;
use wilco_model::rewrite;
use wilco_redact::{is_han, letters};

pub const FORGOTTEN: &str = "[forgotten]";
/// Bytes of letters. So long a run of a text is taken for a quotation of it.
const FRAGMENT: usize = 30;
/// Members of stored documents that hold people's or agents' words, as opposed to ids, states and commands.
const PROSE: &str = "title text quote waiting_on space goal words acceptance feedback instructions agent_said output note \
    reason request question setback notice message place examples preview doubts";

#[derive(Clone)]
pub struct Quotations(Arc<[AhoCorasick; 2]>);

/// Its letters, and for each of their bytes the character that it came from.
fn reduced(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut letters, mut origins) = (String::new(), Vec::new());
    for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        letters.extend(c.to_lowercase());
        origins.resize(letters.len(), at..at + c.len_utf8());
    }
    (letters, origins)
}

impl Quotations {
    pub fn of(texts: &[String]) -> Self {
        let long_lines = texts.iter().flat_map(|text| text.lines()).map(letters).filter(|line| line.len() >= FRAGMENT);
        let whole: Vec<String> =
            texts.iter().map(|text| letters(text)).chain(long_lines).filter(|n| !n.is_empty()).collect();
        let fragments = whole.iter().flat_map(|needle| {
            let starts = needle.char_indices().map(|(at, _)| at).step_by(3).filter(|at| at + FRAGMENT <= needle.len());
            starts.map(|at| &needle[at..needle.ceil_char_boundary(at + FRAGMENT)])
        });
        let finder = |quotations: Vec<&str>| {
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .build(quotations)
                .expect("a record is far below its limits")
        };
        Self([finder(whole.iter().map(String::as_str).collect()), finder(fragments.collect())].into())
    }

    /// None if they are not in it as whole words.
    pub fn removed_from(&self, text: &str) -> Option<String> {
        self.0[0].find(&letters(text))?;
        let (letters, origins) = reduced(text);
        let joins = |c: char| c.is_alphanumeric() && !is_han(c);
        let is_cut = |at: usize| !(text[..at].ends_with(joins) && text[at..].starts_with(joins));
        let (mut kept, mut from) = (String::new(), 0);
        for found in self.0[0].find_iter(&letters) {
            let (start, end) = (origins[found.start()].start, origins[found.end() - 1].end);
            if start >= from && (found.len() >= FRAGMENT || is_cut(start) && is_cut(end)) {
                kept.extend([&text[from..start], FORGOTTEN]);
                from = end;
            }
        }
        Some(kept + &text[from..]).filter(|kept| kept != text)
    }

    /// Whether it holds them, or a long part of them.
    pub fn touch(&self, text: &str) -> bool {
        self.0[1].is_match(&letters(text)) || self.removed_from(text).is_some()
    }

    /// Takes them out of a stored document's prose. Returns whether it changed.
    pub fn scrub(&self, document: &mut Value) -> bool {
        rewrite(document, "", &|key, text| {
            self.removed_from(text).filter(|_| PROSE.split_whitespace().any(|prose| prose == key))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn words_go_whatever_their_form_and_ids_and_longer_words_stay() {
        let quotations = Quotations::of(&[
            "Open".into(),
            "搬去 İzmir".into(),
            "The merger with Initech closes in early March".into(),
        ]);
        let mut document = json!({"status": "open", "title": "OPEN, not reopened", "words": ["我要搬去İZMIR了"]});
        assert!(quotations.scrub(&mut document));
        assert_eq!(
            document,
            json!({"status": "open", "title": "[forgotten], not reopened", "words": ["我要[forgotten]了"]})
        );
        assert!(
            quotations.touch("You said: the merger with Initech closes in early, and the rest")
                && !quotations.touch("The merger")
        );
    }
}
