//! Greedy decoding, and how well other words would fit the same sound.

use std::ops::Range;

use wilco_kernels::{Token, best};

use crate::transducer::{BLANK, Prediction, SCORES, SKIPS, Transducer, WIDTH};

const MOST_TOKENS_A_FRAME: usize = 10;
/// Other words may end this many frames later than those that were heard.
const SLACK: usize = 3;

pub struct Heard<'a> {
    pub text: String,
    pub mean_log_probability: f32,
    /// That of the last word's first piece.
    pub last_word_probability: f32,
    /// The probability that the last word closes a sentence.
    pub sentence_ended: f32,
    transducer: &'a Transducer,
    frames: Vec<f32>,
    tokens: Vec<Token>,
    /// Before each token, and after the last: the frame that it had come to, and its prediction.
    states: Vec<(usize, Prediction)>,
}

pub fn search(transducer: &Transducer, frames: Vec<f32>, only_english: bool) -> Heard<'_> {
    let sentence_ends = Vec::from_iter([".", "?", "!"].into_iter().filter_map(|mark| transducer.pieces.token(mark)));
    let (mut tokens, mut states) = (Vec::new(), vec![(0, transducer.start())]);
    let (mut frame, mut at_this_frame, mut log_probability) = (0, 0, 0.0);
    let (mut goes_on, mut after_word, mut last_word_probability) = (1.0, false, 1.0);
    while let Some(sound) = frames.get(frame * WIDTH..(frame + 1) * WIDTH) {
        let prediction = &states[tokens.len()].1;
        let mut scores = transducer.scores(prediction, sound);
        transducer.foreign.iter().filter(|_| only_english).for_each(|&token| scores[token] = f32::MIN);
        let (token, mut skip) = (best(&scores[..=BLANK]), best(&scores[BLANK + 1..]));
        if after_word {
            goes_on *= 1.0 - sentence_ends.iter().map(|&mark| scores[mark].exp()).sum::<f32>();
        }
        at_this_frame = if skip == 0 { at_this_frame + 1 } else { 0 };
        if skip == 0 && (token == BLANK || at_this_frame == MOST_TOKENS_A_FRAME) {
            (skip, at_this_frame) = (1, 0);
        }
        frame += skip;
        if token != BLANK {
            states.push((frame, transducer.after(prediction, token)));
            tokens.push(token);
            log_probability += scores[token];
            let piece = transducer.pieces.text(&[token]);
            if piece.starts_with(' ') {
                last_word_probability = scores[token].exp();
            }
            after_word = piece.contains(char::is_alphanumeric);
            goes_on = if after_word { 1.0 } else { goes_on };
        }
    }
    Heard {
        text: transducer.pieces.text(&tokens),
        mean_log_probability: log_probability / tokens.len().max(1) as f32,
        last_word_probability,
        sentence_ended: 1.0 - goes_on,
        transducer,
        frames,
        tokens,
        states,
    }
}

impl Heard<'_> {
    /// How much likelier `new` is than the bytes `old` of the text, as a logarithm. The token after them counts too.
    pub fn gain(&self, old: Range<usize>, new: &str) -> Option<f32> {
        let (old, new) = self.transducer.pieces.respelled(&self.tokens, old, new)?;
        let (next, count) = (self.tokens.get(old.end), self.frames.len() / WIDTH);
        let (first, prediction) = &self.states[old.start];
        let end = self.states.get(old.end + 1).map_or(count, |(frame, _)| count.min(frame + SLACK));
        let frames = self.frames.get(first * WIDTH..end * WIDTH)?;
        let chance = |tokens: &[Token]| {
            self.chance(prediction.clone(), frames, tokens.iter().chain(next).copied(), next.is_none())
        };
        Some((chance(&new) / chance(&self.tokens[old])).ln() as f32)
    }

    /// That these tokens come next, summed over all the frames at which they could. With `are_last`, none may follow.
    fn chance(
        &self,
        mut before: Prediction,
        frames: &[f32],
        tokens: impl Iterator<Item = Token>,
        are_last: bool,
    ) -> f64 {
        // The chance of having come to each frame, or past the last.
        let mut arrived = vec![0.0; frames.len() / WIDTH + SKIPS];
        arrived[0] = 1.0;
        for token in tokens.map(Some).chain(are_last.then_some(None)) {
            let mut with_it = vec![0.0; arrived.len()];
            for (frame, scores) in self.transducer.scores(&before, frames).chunks_exact(SCORES).enumerate() {
                let here = std::mem::take(&mut arrived[frame]);
                for skip in 0..SKIPS {
                    let by = |token: Token| here * f64::from(scores[token] + scores[BLANK + 1 + skip]).exp();
                    arrived[frame + skip.max(1)] += by(BLANK);
                    with_it[frame + skip] += token.map_or(0.0, by);
                }
            }
            if let Some(token) = token {
                (arrived, before) = (with_it, self.transducer.after(&before, token));
            }
        }
        arrived.iter().sum()
    }
}
