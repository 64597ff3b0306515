//! From a spectrogram to what the decoder attends to.
//!
//! Whisper was trained on 30 s, with silence after shorter speech, and it errs and loops without that silence. Here a
//! few positions spread over the silence stand for all of it, each counted as many times as those it replaces.

use std::ops::Range;

use rayon::prelude::*;
use wilco_kernels::{Columns, Linear, Norm, Sight, add, attend, gelu, multiply, strided};

use crate::{
    Context, Proceed,
    file::{LoadError, ModelFile, Shape},
    layers::{FeedForward, Projections, norm},
    mel::{HOP, Spectrogram},
};

/// Positions are shared between threads in batches of this many, a multiple of what the kernels take at once.
const BATCH: usize = 48;
/// Silence straight after the sound, which is kept whole.
const MARGIN: usize = 24;

pub struct Encoder {
    shape: Shape,
    spectrogram: Spectrogram,
    first_convolution: (Vec<f32>, Vec<f32>),
    second_convolution: Linear,
    positions: Vec<f32>,
    blocks: Vec<(Projections, FeedForward)>,
    norm: Norm,
}

pub struct Encoded {
    pub rows: Vec<f32>,
    /// The logarithm of how many positions each row stands for.
    pub log_weights: Vec<f32>,
}

impl Encoder {
    pub fn load(file: &ModelFile) -> Result<Self, LoadError> {
        let Shape { width, mel_bands, audio_positions, encoder_layers, .. } = file.shape;
        // Reordered so that a convolution's input is three whole rows in a run.
        let convolution = |name: &str, inputs: usize| {
            let stored = file.tensor(&format!("encoder.{name}.weight"), width * inputs * 3)?;
            let by_step = |row| (0..3).flat_map(move |step| <[f32]>::iter(row).skip(step).step_by(3).copied());
            let weights: Vec<f32> = stored.chunks_exact(3 * inputs).flat_map(by_step).collect();
            Ok::<_, LoadError>((weights, file.tensor(&format!("encoder.{name}.bias"), width)?))
        };
        let block = |index| {
            let name = format!("encoder.blocks.{index}");
            let attention = Projections::load(file, &format!("{name}.attn"), &["query", "key", "value"])?;
            Ok((attention, FeedForward::load(file, &name)?))
        };
        Ok(Self {
            shape: file.shape,
            spectrogram: Spectrogram::new(&file.mel_filters),
            first_convolution: convolution("conv1", mel_bands)?,
            second_convolution: convolution("conv2", width).map(|(weights, bias)| Linear::new(weights, bias))?,
            positions: file.tensor("encoder.positional_embedding", audio_positions * width)?,
            blocks: (0..encoder_layers).map(block).collect::<Result<_, LoadError>>()?,
            norm: norm(file, "encoder.ln_post")?,
        })
    }

    pub fn encode(&self, samples: &[f32], context: Context, proceed: Proceed<'_>) -> Option<Encoded> {
        let Shape { width, heads, audio_positions, .. } = self.shape;
        let sounding = (samples.len().div_ceil(2 * HOP) + MARGIN).min(audio_positions);
        let mut state = self.convolve(samples, sounding);
        let silence = state[state.len() - width..].to_vec();
        add(&mut state, &self.positions);
        let mut log_weights = vec![0.0; sounding];
        for (position, weight) in stand_ins(sounding..audio_positions, context) {
            state.extend(silence.iter().zip(&self.positions[position * width..]).map(|(a, b)| a + b));
            log_weights.push((weight as f32).ln());
        }
        for (attention, feed_forward) in &self.blocks {
            proceed().then_some(())?;
            let projected = in_batches(&state, width, |rows| attention.project(rows));
            let attended = attend(Columns::split(&projected, width), heads, Sight::Weighted(&log_weights));
            proceed().then_some(())?;
            state.par_chunks_mut(BATCH * width).zip(attended.par_chunks(BATCH * width)).for_each(|(rows, attended)| {
                attention.add_result(rows, attended.to_vec());
                feed_forward.add_to(rows);
            });
        }
        Some(Encoded { rows: self.norm.apply(&state), log_weights })
    }

    /// Two hops make one position. Each convolution sees a row of zeros before the first row.
    fn convolve(&self, samples: &[f32], positions: usize) -> Vec<f32> {
        let Shape { width, mel_bands, .. } = self.shape;
        let mel = [vec![0.0; mel_bands], self.spectrogram.of(samples, 2 * positions + 1)].concat();
        let (weights, bias) = &self.first_convolution;
        let windows = strided(&mel, [2 * positions, 3 * mel_bands], mel_bands);
        let first =
            multiply(windows, strided(weights, [width, 3 * mel_bands], 3 * mel_bands).transposed(), 1.0, Some(bias));
        let first = [vec![0.0; width], gelu(first)].concat();
        let windows = first.windows(3 * width).step_by(2 * width).collect::<Vec<_>>().concat();
        in_batches(&windows, 3 * width, |rows| gelu(self.second_convolution.apply(rows.to_vec())))
    }
}

pub fn in_batches(rows: &[f32], width: usize, work: impl Fn(&[f32]) -> Vec<f32> + Sync + Send) -> Vec<f32> {
    rows.par_chunks(BATCH * width).map(work).collect::<Vec<_>>().concat()
}

/// Cuts `silence` into stretches that grow longer with their distance from the sound. Yields each one's middle and
/// length.
fn stand_ins(silence: Range<usize>, context: Context) -> impl Iterator<Item = (usize, usize)> {
    let count = context.stand_ins().min(silence.len());
    let edge = move |index: usize| silence.start + index + (silence.len() - count) * index.pow(2) / count.pow(2);
    (0..count).map(move |index| ((edge(index) + edge(index + 1)) / 2, edge(index + 1) - edge(index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stand_ins_count_for_exactly_the_silence() {
        for start in [24, 700, 1450, 1500] {
            let quick: Vec<_> = stand_ins(start..1500, Context::Quick).collect();
            assert_eq!(quick.iter().map(|(_, weight)| weight).sum::<usize>(), 1500 - start);
            assert!(quick.is_sorted_by(|a, b| a.0 < b.0) && quick.iter().all(|(at, _)| (start..1500).contains(at)));
            assert!(stand_ins(start..1500, Context::Full).eq((start..1500).map(|position| (position, 1))));
        }
    }
}
