//! From the tokens so far and one frame, to the next token and how many frames to skip.

use std::io;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{LogSoftmax, Sigmoid, Tanh};
use wilco_kernels::{Linear, Pieces, TensorFile, Token};

pub const WIDTH: usize = 640;
/// It writes nothing. Every token below it is text.
pub const BLANK: Token = 8192;
/// From no frames to four.
pub const SKIPS: usize = 5;
pub const SCORES: usize = BLANK + 1 + SKIPS;

pub struct Transducer {
    pub pieces: Pieces,
    /// The tokens with a letter that English does not have.
    pub foreign: Vec<Token>,
    embeddings: Vec<f32>,
    lstm: [Linear; 2],
    project: Linear,
    joint: Linear,
}

/// What it makes of the tokens so far.
#[derive(Clone)]
pub struct Prediction {
    /// The output and the cell of each layer.
    memory: [[Vec<f32>; 2]; 2],
    output: Vec<f32>,
}

impl Transducer {
    pub fn load(file: &TensorFile) -> io::Result<Self> {
        let pieces: Vec<String> = serde_json::from_slice(&file.bytes("pieces")?)?;
        let is_foreign = |token: &Token| pieces[*token].contains(|c: char| c.is_alphabetic() && !c.is_ascii());
        let lstm = |layer| file.linear(&format!("lstm.{layer}"), 2 * WIDTH, 4 * WIDTH);
        Ok(Self {
            foreign: (0..pieces.len().min(BLANK)).filter(is_foreign).collect(),
            pieces: Pieces::new(pieces.into_iter().map(String::into_bytes)),
            embeddings: file.floats("embeddings", (BLANK + 1) * WIDTH)?,
            lstm: [lstm(0)?, lstm(1)?],
            project: file.linear("prediction", WIDTH, WIDTH)?,
            joint: file.linear("joint", WIDTH, SCORES)?,
        })
    }

    pub fn start(&self) -> Prediction {
        let layer = || [vec![0.0; WIDTH], vec![0.0; WIDTH]];
        self.after(&Prediction { memory: [layer(), layer()], output: Vec::new() }, BLANK)
    }

    pub fn after(&self, before: &Prediction, token: Token) -> Prediction {
        let (mut memory, mut input) = (before.memory.clone(), self.embeddings[token * WIDTH..][..WIDTH].to_vec());
        for (layer, [output, cell]) in self.lstm.iter().zip(&mut memory) {
            let mut gates = layer.apply([&input[..], output].concat());
            let [admit, keep, news, show] = gates.as_chunks_mut::<WIDTH>().0 else { unreachable!("it has four gates") };
            [&mut *admit, &mut *keep, &mut *show].into_iter().for_each(|gate| Sigmoid {}.map_mut(gate));
            Tanh {}.map_mut(news);
            (0..WIDTH).for_each(|i| cell[i] = keep[i] * cell[i] + admit[i] * news[i]);
            output.copy_from_slice(cell);
            Tanh {}.map_mut(output);
            output.iter_mut().zip(show).for_each(|(output, show)| *output *= *show);
            input.copy_from_slice(output);
        }
        Prediction { memory, output: self.project.apply(input) }
    }

    /// For each of `frames`, the log-probabilities of the tokens and then those of the skips.
    pub fn scores(&self, prediction: &Prediction, frames: &[f32]) -> Vec<f32> {
        let joined = frames.iter().zip(prediction.output.iter().cycle()).map(|(a, b)| (a + b).max(0.0));
        let mut scores = self.joint.apply(joined.collect());
        for row in scores.chunks_exact_mut(SCORES) {
            let (tokens, skips) = row.split_at_mut(BLANK + 1);
            LogSoftmax::new_mut(tokens).dispatch();
            LogSoftmax::new_mut(skips).dispatch();
        }
        scores
    }
}
