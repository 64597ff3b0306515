//! A recogniser's tokens and their text.

use std::{collections::HashMap, ops::Range};

pub type Token = usize;

/// A space begins a word.
pub struct Pieces {
    bytes: Vec<Box<[u8]>>,
    by_bytes: HashMap<Box<[u8]>, Token>,
}

impl Pieces {
    pub fn new(pieces: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let bytes = Vec::from_iter(pieces.into_iter().map(Vec::into_boxed_slice));
        Self { by_bytes: bytes.iter().cloned().zip(0..).collect(), bytes }
    }

    pub fn token(&self, text: &str) -> Option<Token> {
        self.by_bytes.get(text.as_bytes()).copied()
    }

    fn bytes(&self, tokens: &[Token]) -> Vec<u8> {
        tokens.iter().filter_map(|&token| self.bytes.get(token)).flatten().copied().collect()
    }

    pub fn text(&self, tokens: &[Token]) -> String {
        String::from_utf8_lossy(&self.bytes(tokens)).into_owned()
    }

    /// Byte-pair encoding: a lower token is an earlier merge.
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

    /// Which of `tokens` hold the bytes `old` of their text, and what takes their place if those bytes become `new`.
    pub fn respelled(&self, tokens: &[Token], old: Range<usize>, new: &str) -> Option<(Range<usize>, Vec<Token>)> {
        let text = String::from_utf8(self.bytes(tokens)).ok()?;
        let edges = Vec::from_iter((0..=tokens.len()).map(|count| self.bytes(&tokens[..count]).len()));
        let with_its_space = text.get(..old.start)?.trim_end_matches(' ').len();
        let first = edges.iter().rposition(|&edge| edge <= with_its_space)?;
        let end = edges.iter().position(|&edge| edge >= old.end)?;
        let respelled = [text.get(edges[first]..old.start)?, new, text.get(old.end..edges[end])?].concat();
        Some((first..end, self.tokens(&respelled)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [&str; 8] = ["a", "b", " ", "c ", "c", "bc", "ab", " a"];

    #[test]
    fn the_earliest_merge_goes_first_and_no_word_joins_the_one_before() {
        let pieces = Pieces::new(PIECES.map(Into::into));
        let tokens = pieces.tokens("abc ab c a");
        assert_eq!(tokens.iter().map(|&t| PIECES[t]).collect::<Vec<_>>(), ["a", "bc", " ", "ab", " ", "c", " a"]);
        assert_eq!(pieces.text(&tokens), "abc ab c a");
    }

    #[test]
    fn a_word_is_respelled_with_the_space_before_it() {
        let pieces = Pieces::new(PIECES.map(Into::into));
        let (old, new) = pieces.respelled(&pieces.tokens("abc ab c a"), 4..6, "ac").unwrap();
        assert_eq!((old, pieces.text(&new)), (2..4, " ac".into()));
    }
}
