//! Tokens and their text.

use std::ops::Range;

use wilco_kernels::{Pieces, Token};

use crate::marks::MarkTokens;

const ENGLISH_ONLY_TOKENS: usize = 51_864;
const TIMESTAMPS: usize = 1501;

pub struct Vocabulary {
    pub size: usize,
    pub pieces: Pieces,
    /// Every token below it is text.
    pub end: Token,
    pub start: Token,
    /// English, then Chinese, then the others. Empty for a model that knows only English.
    pub languages: Range<Token>,
    pub transcribe: Token,
    pub earlier_text: Token,
    pub no_timestamps: Token,
    pub marks: MarkTokens,
}

impl Vocabulary {
    pub fn new(mut bytes: Vec<Vec<u8>>, size: usize) -> Self {
        let multilingual = size > ENGLISH_ONLY_TOKENS;
        let (end, timestamps) = (50_256 + usize::from(multilingual), size - TIMESTAMPS);
        bytes.resize(end, Vec::new());
        let pieces = Pieces::new(bytes);
        Self {
            size,
            marks: MarkTokens::new(&pieces),
            pieces,
            end,
            start: end + 1,
            languages: if multilingual { end + 2..timestamps - 6 } else { 0..0 },
            transcribe: timestamps - 5,
            earlier_text: timestamps - 3,
            no_timestamps: timestamps - 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_special_tokens_follow_the_text() {
        let vocabulary = Vocabulary::new(Vec::new(), 51_865);
        assert_eq!((vocabulary.end, vocabulary.languages, vocabulary.no_timestamps), (50_257, 50_259..50_358, 50_363));
    }
}
