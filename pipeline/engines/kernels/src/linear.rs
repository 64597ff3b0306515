//! A linear layer in 8-bit integers.
//!
//! A few of a transformer's channels are far larger than the rest, and would leave them no precision. So the weights and
//! the input are turned by the same rotation first, which spreads those channels out and leaves the product as it is.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::{Isa, SimdOp};
use rten_tensor::NdTensorView;

thread_local! {
    /// Kept, since making one asks the processor what it can do, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// AVX2 adds pairs of products in 16 bits, which larger weights would overflow.
const LARGEST_WEIGHT: f32 = 64.0;
const LARGEST_INPUT: f32 = 127.0;
const INPUT_ZERO: u8 = 128;
/// The rotation mixes only channels at least this far apart, so that it runs in whole vectors.
const LANES: usize = 8;

/// The matrix kernel. Every build has them all, and the processor decides among them.
pub struct Kernel {
    pub name: String,
    pub is_fast: bool,
}

impl Kernel {
    pub fn in_use() -> Self {
        let name = GEMM.with(|gemm| gemm.kernel_name().to_owned());
        Self { is_fast: !name.starts_with("generic"), name }
    }
}

pub struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    /// They keep an input with a large mean from being rotated into a few channels.
    signs: Vec<f32>,
}

/// Rotated weights in 8 bits, with one row of inputs and one scale for each output.
#[derive(Default)]
pub struct Quantised {
    pub integers: Vec<i8>,
    pub scales: Vec<f32>,
}

fn signs(inputs: usize) -> Vec<f32> {
    let sign = |i: u32| if i.wrapping_mul(i).wrapping_mul(0x9e37_79b1) >> 31 == 0 { 1.0 } else { -1.0 };
    (0..inputs as u32).map(sign).collect()
}

impl Quantised {
    pub fn new(mut weights: Vec<f32>, inputs: usize) -> Self {
        let (signs, mut integers) = (signs(inputs), vec![0_i8; weights.len()]);
        let quantise = |(row, integers): (&mut [f32], &mut [i8])| {
            let (scale, gain) = Quantise { row, signs: &signs, largest: LARGEST_WEIGHT }.dispatch();
            integers.iter_mut().zip(row).for_each(|(integer, weight)| *integer = low_byte(*weight) as i8);
            scale / gain
        };
        let scales = weights.par_chunks_mut(inputs).zip(integers.par_chunks_mut(inputs)).map(quantise).collect();
        Self { integers, scales }
    }
}

impl Linear {
    /// `weights` has one row of inputs for each output.
    pub fn new(weights: Vec<f32>, bias: Vec<f32>) -> Self {
        let inputs = weights.len() / bias.len();
        Self::of(Quantised::new(weights, inputs), bias)
    }

    pub fn of(Quantised { integers, scales }: Quantised, bias: Vec<f32>) -> Self {
        let inputs = integers.len() / bias.len();
        let right = NdTensorView::from_data([bias.len(), inputs], &integers[..]).transposed();
        Self { weights: GEMM.with(|gemm| gemm.prepack_b(right)), scales, bias, signs: signs(inputs) }
    }

    /// Each row is scaled by itself, so its result does not depend on the others.
    pub fn apply(&self, mut input: Vec<f32>) -> Vec<f32> {
        let (inputs, outputs) = (self.signs.len(), self.bias.len());
        let rows = input.len() / inputs;
        let (mut integers, mut row_scales) = (Vec::with_capacity(input.len()), Vec::with_capacity(rows));
        for row in input.chunks_exact_mut(inputs) {
            row_scales.push(Quantise { row, signs: &self.signs, largest: LARGEST_INPUT }.dispatch().0);
            integers.extend(row.iter().map(|&value| low_byte(value) ^ INPUT_ZERO));
        }
        let (mut sums, zeros) = (vec![0; rows * outputs], vec![INPUT_ZERO; rows]);
        let left = GemmInputA::Unpacked(NdTensorView::from_data([rows, inputs], &integers[..]));
        let options = GemmOptions { a_quant: Some(QuantParams { zero_point: &zeros }), ..GemmOptions::default() };
        GEMM.with(|gemm| gemm.gemm(&mut sums, left, GemmInputB::Packed(&self.weights), options))
            .expect("the sizes were checked");
        let mut output = Vec::with_capacity(sums.len());
        for (sums, row_scale) in sums.chunks_exact(outputs).zip(row_scales) {
            let columns = sums.iter().zip(&self.scales).zip(&self.bias);
            output.extend(columns.map(|((&sum, scale), bias)| sum as f32 * scale * row_scale + bias));
        }
        output
    }
}

/// Rotates a row by a Walsh-Hadamard transform, and scales it so that its largest value is `largest`.
struct Quantise<'a> {
    row: &'a mut [f32],
    signs: &'a [f32],
    largest: f32,
}

impl SimdOp for Quantise<'_> {
    /// What one step of the result is worth, and the factor by which the rotation multiplies the product of two rows.
    type Output = (f32, f32);

    // Plain loops: being inlined here compiles them for each instruction set.
    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> (f32, f32) {
        for (value, sign) in self.row.iter_mut().zip(self.signs) {
            *value *= sign;
        }
        let mut span = LANES;
        while self.row.len().is_multiple_of(2 * span) {
            for pair in self.row.chunks_exact_mut(2 * span) {
                let (low, high) = pair.split_at_mut(span);
                for (a, b) in low.as_chunks_mut::<LANES>().0.iter_mut().zip(high.as_chunks_mut::<LANES>().0) {
                    let (mut sum, mut difference) = (*a, *a);
                    for lane in 0..LANES {
                        sum[lane] += b[lane];
                        difference[lane] -= b[lane];
                    }
                    (*a, *b) = (sum, difference);
                }
            }
            span *= 2;
        }
        // Positive floats are ordered as their bits are.
        let mut most = 1e-20_f32.to_bits();
        for value in self.row.iter() {
            most = most.max(value.abs().to_bits());
        }
        let steps = self.largest / f32::from_bits(most);
        for value in self.row.iter_mut() {
            *value *= steps;
        }
        (1.0 / steps, (span / LANES) as f32)
    }
}

/// Of the nearest integer. Adding 1.5 * 2^23 leaves that in the low bits, and vectorises where `round` does not.
fn low_byte(value: f32) -> u8 {
    (value + 12_582_912.0).to_bits() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_channel_leaves_the_others_their_precision() {
        let wave = |step: f32, length: usize| (0..length).map(|i| (step * (i * i % 997) as f32).sin()).collect();
        for inputs in [384, 512, 2048] {
            let (mut weights, mut input): (Vec<f32>, Vec<f32>) = (wave(0.7, 40 * inputs), wave(1.3, 3 * inputs));
            weights.chunks_mut(inputs).for_each(|row| row[5] = 0.0);
            input.chunks_mut(inputs).for_each(|row| row[5] = 60.0);
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let exact: Vec<f32> =
                input.chunks(inputs).flat_map(|x| weights.chunks(inputs).map(move |w| dot(x, w) + 1.0)).collect();
            let output = Linear::new(weights, vec![1.0; 40]).apply(input);
            let error: Vec<f32> = output.iter().zip(&exact).map(|(a, b)| a - b).collect();
            let relative = (dot(&error, &error) / dot(&exact, &exact)).sqrt();
            assert!(relative < 0.1, "{relative} with {inputs} inputs");
        }
    }
}
