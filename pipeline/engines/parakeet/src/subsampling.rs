//! Three convolutions over time and frequency, each of which halves both. A row is one moment, with the channels of
//! each band together.

use std::io;

use rayon::prelude::*;
use wilco_kernels::{Linear, TensorFile, multiply, strided, vectorised};

use crate::{WIDTH, mel::BANDS};

pub const CHANNELS: usize = 256;
pub const LAST_BANDS: usize = BANDS / 8;

pub struct Subsampling {
    first: Taps,
    later: [(Taps, Pointwise); 2],
    project: Linear,
}

/// Three by three for each channel, stored tap by tap.
struct Taps {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

struct Pointwise {
    /// One row for each input.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Subsampling {
    pub fn load(file: &TensorFile) -> io::Result<Self> {
        let read = |layer, rows| {
            let part = |part, rows| file.floats(&format!("subsampling.{layer}.{part}"), rows * CHANNELS);
            io::Result::Ok((part("weight", rows)?, part("bias", 1)?))
        };
        let taps = |layer| read(layer, 9).map(|(weights, bias)| Taps { weights, bias });
        let pointwise = |layer| read(layer, CHANNELS).map(|(weights, bias)| Pointwise { weights, bias });
        Ok(Self {
            first: taps(0)?,
            later: [(taps(2)?, pointwise(3)?), (taps(5)?, pointwise(6)?)],
            project: file.linear("subsampling.project", LAST_BANDS * CHANNELS, WIDTH)?,
        })
    }

    pub fn apply(&self, mel: &[f32]) -> Vec<f32> {
        let (mel, [second, third]) = (Vec::from_iter(mel.chunks_exact(BANDS)), &self.later);
        let first_rows = mel.len().div_ceil(2);
        // The first layer's rows are large, so each is made where it is used.
        let second_row = |row: usize| {
            let first = |row: usize| relu(self.first.apply::<1>(around(row, mel.len()).map(|at| Some(mel[at?]))));
            let inputs = around(row, first_rows).map(|at| at.map(first));
            second.1.apply(&second.0.apply::<CHANNELS>(inputs.each_ref().map(Option::as_deref)))
        };
        let rows: Vec<Vec<f32>> = (0..first_rows.div_ceil(2)).into_par_iter().map(second_row).collect();
        let third_row =
            |row| third.1.apply(&third.0.apply::<CHANNELS>(around(row, rows.len()).map(|at| Some(&rows[at?][..]))));
        self.project.apply((0..rows.len().div_ceil(2)).into_par_iter().map(third_row).collect::<Vec<_>>().concat())
    }
}

/// The three places that an output sees, of so many.
fn around(output: usize, inputs: usize) -> [Option<usize>; 3] {
    [0, 1, 2].map(|tap| (2 * output + tap).checked_sub(1).filter(|&at| at < inputs))
}

fn relu(mut values: Vec<f32>) -> Vec<f32> {
    values.iter_mut().for_each(|value| *value = value.max(0.0));
    values
}

impl Taps {
    /// With one input channel, every output channel sees it.
    fn apply<const INPUTS: usize>(&self, rows: [Option<&[f32]>; 3]) -> Vec<f32> {
        let bands = rows[1].map_or(0, |row| row.len() / INPUTS);
        let mut output = self.bias.repeat(bands / 2);
        vectorised(
            #[inline(always)]
            || {
                for (band, sums) in output.as_chunks_mut::<CHANNELS>().0.iter_mut().enumerate() {
                    for (tap, weights) in self.weights.as_chunks::<CHANNELS>().0.iter().enumerate() {
                        let Some((row, at)) = rows[tap / 3].zip(around(band, bands)[tap % 3]) else { continue };
                        let input = &row.as_chunks::<INPUTS>().0[at];
                        for channel in 0..CHANNELS {
                            sums[channel] += weights[channel] * input[channel % INPUTS];
                        }
                    }
                }
            },
        );
        output
    }
}

impl Pointwise {
    fn apply(&self, row: &[f32]) -> Vec<f32> {
        let matrix = |values| strided(values, [<[f32]>::len(values) / CHANNELS, CHANNELS], CHANNELS);
        relu(multiply(matrix(row), matrix(&self.weights), 1.0, Some(&self.bias)))
    }
}
