//! Greedy decoding that checks a draft.
//!
//! A step's time goes on reading the weights, so scoring several tokens costs little more than scoring one. The
//! draft only proposes: the tokens chosen are those that would have been chosen without it.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;
use wilco_kernels::best;

use crate::{Language, Marks, Pass, Proceed, Token, decoder::Decoding, vocabulary::Vocabulary};

const LONGEST_GUESS: usize = 12;
/// Whisper's own limit: half of its context.
const LONGEST_PROMPT: usize = 223;

/// A word that was written wrongly also makes those after it less likely.
const TOKENS_AFTER: usize = 2;

pub struct Heard<'a> {
    pub text: String,
    pub tokens: Vec<Token>,
    pub mean_log_probability: f32,
    /// It wrote as many tokens as it may, which speech does not come to.
    pub ran_away: bool,
    pub after_last_word: Marks,
    log_probabilities: Vec<f32>,
    opening: Vec<Token>,
    vocabulary: &'a Vocabulary,
    decoding: Decoding<'a>,
}

impl Heard<'_> {
    /// How much likelier `new` is than the bytes `old` of the text, as a logarithm.
    pub fn gain(&mut self, old: Range<usize>, new: &str) -> Option<f32> {
        let (old, new) = self.vocabulary.pieces.respelled(&self.tokens, old, new)?;
        let after = &self.tokens[old.end..self.tokens.len().min(old.end + TOKENS_AFTER)];
        let (before, scored) = ([&self.opening, &self.tokens[..old.start]].concat(), [&new, after].concat());
        let fed = [&before, &scored[..scored.len().checked_sub(1)?]].concat();
        let kept = self.decoding.tokens().iter().zip(&before[..before.len() - 1]).take_while(|(a, b)| a == b).count();
        self.decoding.take_back(self.decoding.tokens().len() - kept);
        let rest = Some(&fed[kept..]).filter(|rest| rest.len() <= self.decoding.room())?;
        let mut scores = self.decoding.feed(rest, scored.len())?;
        let of_token = |(scores, token): (&mut [f32], &Token)| {
            LogSoftmax::new_mut(&mut scores[..=self.vocabulary.end]).dispatch()[*token]
        };
        let total: f32 = scores.chunks_exact_mut(self.vocabulary.size).zip(&scored).map(of_token).sum();
        Some(total - self.log_probabilities[old.start..old.end + after.len()].iter().sum::<f32>())
    }
}

pub fn search<'a>(
    vocabulary: &'a Vocabulary,
    mut decoding: Decoding<'a>,
    pass: &Pass<'_>,
    proceed: Proceed<'_>,
) -> Option<Heard<'a>> {
    let opening = opening(vocabulary, &mut decoding, pass)?;
    let mut pending = opening.clone();
    let longest = pass.most_tokens.min(decoding.room() - pending.len() - LONGEST_GUESS);
    let (mut tokens, mut log_probabilities, mut marks) = (Vec::new(), Vec::new(), Marks::default());
    'steps: while tokens.len() < longest {
        proceed().then_some(())?;
        let guess = continuation(pass.draft, &tokens);
        let mut scores = decoding.feed(&[&pending, guess].concat(), guess.len() + 1)?;
        for (index, scores) in scores.chunks_exact_mut(vocabulary.size).enumerate() {
            // It may not end before it has written something, even if that is only a tag for noise.
            let scores =
                LogSoftmax::new_mut(&mut scores[..vocabulary.end + usize::from(!tokens.is_empty())]).dispatch();
            let token = best(scores);
            let latest = vocabulary.pieces.text(&tokens[tokens.len().saturating_sub(char::MAX_LEN_UTF8)..]);
            if latest.ends_with(char::is_alphanumeric) {
                marks = vocabulary.marks.marks(scores);
            }
            if token == vocabulary.end || tokens.len() == longest {
                break 'steps;
            }
            log_probabilities.push(scores[token]);
            tokens.push(token);
            if guess.get(index) != Some(&token) {
                decoding.take_back(guess.len() - index);
                pending = vec![token];
                break;
            }
        }
    }
    let text = vocabulary.pieces.text(&tokens);
    Some(Heard {
        after_last_word: marks.at_the_end_of(&text),
        text,
        mean_log_probability: log_probabilities.iter().sum::<f32>() / tokens.len().max(1) as f32,
        ran_away: tokens.len() == longest,
        tokens,
        log_probabilities,
        opening,
        vocabulary,
        decoding,
    })
}

/// The tokens that come before the transcript.
fn opening(vocabulary: &Vocabulary, decoding: &mut Decoding<'_>, pass: &Pass<'_>) -> Option<Vec<Token>> {
    let Range { start: english, end } = vocabulary.languages;
    let chinese = english + 1;
    let language = match pass.language {
        _ if english == end => None,
        Some(Language::English) => Some(english),
        Some(Language::Chinese) => Some(chinese),
        None => {
            let scores = decoding.feed(&[vocabulary.start], 1)?;
            decoding.take_back(1);
            Some(english + best(&scores[english..end]))
        }
    };
    let example = if language == Some(chinese) { pass.chinese_prompt } else { "" };
    let mut tokens = vocabulary.pieces.tokens(&format!("{}{example}", pass.prompt));
    tokens.drain(..tokens.len().saturating_sub(LONGEST_PROMPT));
    if !tokens.is_empty() {
        tokens.insert(0, vocabulary.earlier_text);
    }
    tokens.push(vocabulary.start);
    tokens.extend(language.into_iter().flat_map(|language| [language, vocabulary.transcribe]));
    tokens.push(vocabulary.no_timestamps);
    Some(tokens)
}

/// What follows in `draft` after the place that is most like the end of `tokens`.
fn continuation<'a>(draft: &'a [Token], tokens: &[Token]) -> &'a [Token] {
    let shared = |end: usize| draft[..end].iter().rev().zip(tokens.iter().rev()).take_while(|(a, b)| a == b).count();
    let place =
        (0..=draft.len()).filter(|&end| shared(end) > 0 || end + tokens.len() == 0).max_by_key(|&end| shared(end));
    place.map_or(&[], |end| &draft[end..draft.len().min(end + LONGEST_GUESS)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_followed_again_after_a_word_that_differs() {
        let draft = [1, 2, 3, 2, 4, 5];
        assert_eq!(continuation(&draft, &[]), draft);
        assert_eq!(continuation(&draft, &[1, 2]), [3, 2, 4, 5]);
        assert_eq!(continuation(&draft, &[1, 9]), [0_usize; 0]);
        assert_eq!(continuation(&draft, &[1, 9, 3, 2]), [4, 5]);
        assert_eq!(continuation(&[], &[1]), [0_usize; 0]);
    }
}
