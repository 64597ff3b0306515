//! What Whisper would write after a word.

use wilco_kernels::{Pieces, Token};

const FULL_STOPS: [&str; 7] = [".", "?", "!", ".\"", "?\"", "!\"", "。"];
const COMMAS: [&str; 3] = [",", ",\"", "、"];
const DOTS: [&str; 6] = ["...", "-", "--", "…", "……", "—"];
/// These have no token of their own, and begin with the same one as "，".
const WIDE_FULL_STOPS: [char; 2] = ['？', '！'];

/// The probability of each kind of mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    /// Or another that closes a sentence.
    pub full_stop: f32,
    pub comma: f32,
    /// Or a dash: the speaker trailed off.
    pub dots: f32,
    wide: f32,
}

pub struct MarkTokens {
    full_stops: Vec<Token>,
    commas: Vec<Token>,
    dots: Vec<Token>,
    wide: Option<Token>,
}

impl MarkTokens {
    pub fn new(pieces: &Pieces) -> Self {
        let tokens = |marks: &[&str]| Vec::from_iter(marks.iter().filter_map(|mark| pieces.token(mark)));
        let wide = pieces.tokens("，").first().copied();
        Self { full_stops: tokens(&FULL_STOPS), commas: tokens(&COMMAS), dots: tokens(&DOTS), wide }
    }

    pub fn marks(&self, log_probabilities: &[f32]) -> Marks {
        let of = |tokens: &[Token]| tokens.iter().map(|&token| log_probabilities[token].exp()).sum();
        Marks {
            full_stop: of(&self.full_stops),
            comma: of(&self.commas),
            dots: of(&self.dots),
            wide: of(self.wide.as_slice()),
        }
    }
}

impl Marks {
    /// Which wide mark was meant shows only in the `text` that came of it.
    pub(crate) fn at_the_end_of(mut self, text: &str) -> Self {
        let kind = if text.ends_with(WIDE_FULL_STOPS) { &mut self.full_stop } else { &mut self.comma };
        *kind += std::mem::take(&mut self.wide);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_mark_counts_as_the_one_that_was_written() {
        let pieces = Pieces::new([&b"."[..], b",", b"...", b"\xef"].map(Vec::from));
        let marks = MarkTokens::new(&pieces).marks(&[0.125, 0.0625, 0.25, 0.5].map(f32::ln));
        let after = |text| {
            let Marks { full_stop, comma, dots, .. } = marks.at_the_end_of(text);
            [full_stop, comma, dots].map(|probability| (32.0 * probability).round())
        };
        assert_eq!(["好吗？", "然后，"].map(after), [[20.0, 2.0, 8.0], [4.0, 18.0, 8.0]]);
    }
}
