//! Tokens and their text.

use std::{collections::HashMap, ops::Range};

use crate::Token;

const ENGLISH_ONLY_TOKENS: usize = 51_864;
const TIMESTAMPS: usize = 1501;
const SENTENCE_ENDS: [&str; 9] = [".", "?", "!", ".\"", "?\"", "!\"", "。", "？", "！"];

pub struct Vocabulary {
    pub size: usize,
    bytes: Vec<Vec<u8>>,
    by_bytes: HashMap<Vec<u8>, Token>,
    /// Every token below it is text.
    pub end: Token,
    pub start: Token,
    /// English, then Chinese, then the others. Empty for a model that knows only English.
    pub languages: Range<Token>,
    pub transcribe: Token,
    pub earlier_text: Token,

    pub no_timestamps: Token,
    pub sentence_ends: Vec<Token>,
}

impl Vocabulary {
    pub fn new(mut bytes: Vec<Vec<u8>>, size: usize) -> Self {
        let multilingual = size > ENGLISH_ONLY_TOKENS;
        let (end, timestamps) = (50_256 + usize::from(multilingual), size - TIMESTAMPS);
        bytes.resize(end, Vec::new());
        let by_bytes: HashMap<Vec<u8>, Token> = bytes.iter().cloned().zip(0..).collect();
        Self {
            size,
            sentence_ends: SENTENCE_ENDS.iter().filter_map(|mark| by_bytes.get(mark.as_bytes()).copied()).collect(),
            by_bytes,
            bytes,
            end,
            start: end + 1,
            languages: if multilingual { end + 2..timestamps - 6 } else { 0..0 },
            transcribe: timestamps - 5,
            earlier_text: timestamps - 3,

            no_timestamps: timestamps - 1,
        }
    }

    pub fn text(&self, tokens: &[Token]) -> String {
        let bytes: Vec<u8> = tokens.iter().filter_map(|&token| self.bytes.get(token)).flatten().copied().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Byte-pair encoding: a lower token is an earlier merge. A space begins a word.
    pub fn tokens(&self, text: &str) -> Vec<Token> {
        let bytes = text.as_bytes();
        let mut edges: Vec<usize> = (0..=bytes.len()).collect();
        let merge = |edges: &[usize], i: usize| {
            let joined = &bytes[edges[i]..edges[i + 2]];
            self.by_bytes.get(joined).filter(|_| !joined[1..].contains(&b' ')).map(|&token| (token, i))
        };
        while let Some((_, i)) = (0..edges.len().saturating_sub(2)).filter_map(|i| merge(&edges, i)).min() {
            edges.remove(i + 1);
        }
        edges.windows(2).filter_map(|edge| self.by_bytes.get(&bytes[edge[0]..edge[1]]).copied()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earliest_merge_goes_first_and_no_word_joins_the_one_before() {
        let pieces = ["a", "b", " ", "c ", "c", "bc", "ab", " a"];
        let vocabulary = Vocabulary::new(pieces.map(|piece| piece.into()).to_vec(), 51_865);
        let tokens = vocabulary.tokens("abc ab c a");
        assert_eq!(tokens.iter().map(|&t| pieces[t]).collect::<Vec<_>>(), ["a", "bc", " ", "ab", " ", "c", " a"]);
        assert_eq!(vocabulary.text(&tokens), "abc ab c a");
        assert_eq!((vocabulary.end, vocabulary.languages, vocabulary.no_timestamps), (50_257, 50_259..50_358, 50_363));
    }
}
