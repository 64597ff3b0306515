//! Cuts text into the encoder's pieces: SentencePiece's unigram model, on lower-case text.
//!
//! The pieces are one sorted run of bytes, since a trie of a quarter of a million takes more memory than the whole encoder.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

pub const FIRST: u32 = 0;
pub const LAST: u32 = 2;
const UNKNOWN: u32 = 3;
/// Below any piece's.
const UNKNOWN_SCORE: f32 = -30.0;
/// It stands before each word.
const SPACE: &str = "\u{2581}";
/// A longer word is cut as several, so that the time stays bounded.
const LONGEST_WORD: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub id: u32,
    /// The bytes of the text that it stands for.
    pub place: Range<usize>,
}

struct Piece {
    bytes: Range<u32>,
    id: u32,
    score: f32,
}

pub struct Vocabulary {
    /// Each piece as its id, its score, its length and its bytes, in the order of the bytes.
    packed: Vec<u8>,
    pieces: Vec<Piece>,
}

/// `pieces` are in the order of their ids. Those that stand for no text, such as `<s>`, score nothing.
pub fn pack(pieces: Vec<(String, f32)>) -> Vec<u8> {
    let mut sorted = Vec::from_iter(pieces.into_iter().zip(0_u32..).filter(|((_, score), _)| *score < 0.0));
    sorted.sort_by(|a, b| a.0.0.cmp(&b.0.0));
    let record = |((text, score), id): ((String, f32), u32)| {
        [&id.to_le_bytes()[..], &score.to_le_bytes(), &[text.len() as u8], text.as_bytes()].concat()
    };
    sorted.into_iter().flat_map(record).collect()
}

impl Vocabulary {
    /// None if it is damaged.
    pub fn unpack(packed: Vec<u8>) -> Option<Self> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        while let Some((id, rest)) = packed.get(at..)?.split_first_chunk() {
            let (score, rest) = rest.split_first_chunk()?;
            let bytes = at as u32 + 9..at as u32 + 9 + u32::from(*rest.first()?);
            at = bytes.end as usize;
            pieces.push(Piece { bytes, id: u32::from_le_bytes(*id), score: f32::from_le_bytes(*score) });
        }
        pieces.shrink_to_fit();
        Some(Self { packed, pieces })
    }

    /// At most the first `most`.
    pub fn tokens(&self, text: &str, most: usize) -> Vec<Token> {
        let (mut tokens, mut word, mut places) = (Vec::new(), String::new(), Vec::new());
        for (at, character) in text.char_indices().chain([(text.len(), ' ')]) {
            if (character.is_whitespace() || word.len() > LONGEST_WORD) && !word.is_empty() {
                tokens.extend(self.cut(word.as_bytes(), &places));
                word.clear();
            }
            if tokens.len() >= most {
                break;
            }
            if character.is_whitespace() || character.is_control() {
                continue;
            }
            if word.is_empty() {
                (word, places) = (SPACE.to_owned(), vec![at..at; SPACE.len()]);
            }
            word.extend(character.to_lowercase().map(|it| if it == '’' { '\'' } else { it }).nfkc());
            places.resize(word.len(), at..at + character.len_utf8());
        }
        tokens.truncate(most);
        tokens
    }

    /// The likeliest way to cut a word. `places` has the source of each of its bytes.
    fn cut(&self, word: &[u8], places: &[Range<usize>]) -> Vec<Token> {
        // For each length of the word's start: its best score, and where its last piece starts, with that piece.
        let mut best = vec![(f32::NEG_INFINITY, 0, UNKNOWN); word.len() + 1];
        best[0].0 = 0.0;
        let starts_a_character = |at: &usize| word.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
        for start in (0..word.len()).filter(starts_a_character) {
            let before = best[start].0;
            let mut offer = |end: usize, score: f32, id| {
                if before + score > best[end].0 {
                    best[end] = (before + score, start, id);
                }
            };
            offer((start + 1..).find(starts_a_character).unwrap_or(word.len()), UNKNOWN_SCORE, UNKNOWN);
            let mut fitting = &self.pieces[..];
            for (depth, byte) in word[start..].iter().enumerate() {
                let at_depth =
                    |piece: &Piece| self.packed[piece.bytes.start as usize..piece.bytes.end as usize].get(depth);
                fitting = &fitting[fitting.partition_point(|piece| at_depth(piece) < Some(byte))..];
                fitting = &fitting[..fitting.partition_point(|piece| at_depth(piece) == Some(byte))];
                match fitting.first() {
                    None => break,
                    Some(piece) if piece.bytes.len() == depth + 1 => offer(start + depth + 1, piece.score, piece.id),
                    Some(_) => {}
                }
            }
        }
        let ends = std::iter::successors(Some(word.len()), |end| Some(best[*end].1).filter(|start| *start > 0));
        let token = |end: usize| Token { id: best[end].2, place: places[best[end].1].start..places[end - 1].end };
        Vec::from_iter(ends.map(token)).into_iter().rev().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_the_likeliest_way_and_each_piece_knows_its_place() {
        let pieces = [
            ("<s>", 0.0),
            ("<pad>", 0.0),
            ("</s>", 0.0),
            ("<unk>", 0.0),
            ("▁", -2.0),
            ("▁un", -3.0),
            ("do", -3.0),
            ("▁und", -5.0),
            ("o", -2.0),
            (",", -1.0),
            ("好", -4.0),
        ];
        let vocabulary = Vocabulary::unpack(pack(pieces.map(|(text, score)| (text.to_owned(), score)).into())).unwrap();
        let text = " UNDO，好 <s>";
        let cut = Vec::from_iter(vocabulary.tokens(text, 7).into_iter().map(|token| (token.id, &text[token.place])));
        assert_eq!(cut, [(5, "UN"), (6, "DO"), (9, "，"), (10, "好"), (4, ""), (3, "<"), (3, "s")]);
        assert!(Vocabulary::unpack(vocabulary.packed[..vocabulary.packed.len() - 1].to_vec()).is_none());
    }
}
