//! Greedy decoding that checks a draft.
//!
//! A step's time goes on reading the weights, so scoring several tokens costs little more than scoring one. The
//! draft only proposes: the tokens chosen are those that would have been chosen without it.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::{LogSoftmax, MaxNum};

use crate::{Heard, Language, Pass, Proceed, Token, decoder::Decoding, vocabulary::Vocabulary};

const LONGEST_GUESS: usize = 12;
/// Whisper's own limit: half of its context.
const LONGEST_PROMPT: usize = 223;

pub fn search(
    vocabulary: &Vocabulary,
    mut decoding: Decoding<'_>,
    pass: &Pass<'_>,
    proceed: Proceed<'_>,
) -> Option<Heard> {
    let mut pending = opening(vocabulary, &mut decoding, pass);
    let longest = pass.most_tokens.min(decoding.room() - pending.len() - LONGEST_GUESS);
    let (mut tokens, mut log_probability, mut sentence_ended, mut after_word) = (Vec::new(), 0.0, 0.0, false);
    'steps: while tokens.len() < longest {
        proceed().then_some(())?;
        let guess = continuation(pass.draft, &tokens);
        let mut scores = decoding.feed(&[&pending, guess].concat(), guess.len() + 1);
        for (index, scores) in scores.chunks_exact_mut(vocabulary.size).enumerate() {
            // It may not end before it has written something, even if that is only a tag for noise.
            let scores =
                LogSoftmax::new_mut(&mut scores[..vocabulary.end + usize::from(!tokens.is_empty())]).dispatch();
            let token = best(scores);
            if after_word {
                sentence_ended = vocabulary.sentence_ends.iter().map(|&mark| scores[mark].exp()).sum();
            }
            after_word = vocabulary.text(&[token]).contains(|c: char| c.is_alphanumeric() || c == '\u{fffd}');
            if token == vocabulary.end || tokens.len() == longest {
                break 'steps;
            }
            log_probability += scores[token];
            tokens.push(token);
            if guess.get(index) != Some(&token) {
                decoding.take_back(guess.len() - index);
                pending = vec![token];
                break;
            }
        }
    }
    Some(Heard {
        text: vocabulary.text(&tokens),
        mean_log_probability: log_probability / tokens.len().max(1) as f32,
        sentence_ended,
        tokens,
    })
}

/// The tokens that come before the transcript.
fn opening(vocabulary: &Vocabulary, decoding: &mut Decoding<'_>, pass: &Pass<'_>) -> Vec<Token> {
    let Range { start: english, end } = vocabulary.languages;
    let chinese = english + 1;
    let language = (english < end).then(|| match pass.language {
        Some(Language::English) => english,
        Some(Language::Chinese) => chinese,
        None => {
            let scores = decoding.feed(&[vocabulary.start], 1);
            decoding.take_back(1);
            english + best(&scores[english..end])
        }
    });
    let example = if language == Some(chinese) { pass.chinese_prompt } else { "" };
    let mut tokens = vocabulary.tokens(&format!("{}{example}", pass.prompt));
    tokens.drain(..tokens.len().saturating_sub(LONGEST_PROMPT));
    if !tokens.is_empty() {
        tokens.insert(0, vocabulary.earlier_text);
    }
    tokens.push(vocabulary.start);
    tokens.extend(language.into_iter().flat_map(|language| [language, vocabulary.transcribe]));
    tokens.push(vocabulary.no_timestamps);
    tokens
}

fn best(scores: &[f32]) -> usize {
    let most = MaxNum::new(scores).dispatch();
    scores.iter().position(|&score| score == most).unwrap_or_default()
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
        assert_eq!(continuation(&draft, &[1, 9]), []);
        assert_eq!(continuation(&draft, &[1, 9, 3, 2]), [4, 5]);
        assert_eq!(continuation(&[], &[1]), []);
    }
}
