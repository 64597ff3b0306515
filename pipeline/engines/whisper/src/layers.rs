//! The parts that the encoder and the decoder share. Every matrix is a flat run of rows.

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, prelude::*};
use rten_vecmath::{Gelu, Softmax, Sum, SumSquareSub};

use crate::{
    file::{LoadError, ModelFile},
    linear::Linear,
};

const HEAD_WIDTH: usize = 64;

pub struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    pub fn load(file: &ModelFile, name: &str) -> Result<Self, LoadError> {
        let part = |part| file.tensor(&format!("{name}.{part}"), file.shape.width);
        Ok(Self { gain: part("weight")?, bias: part("bias")? })
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let (mut output, width) = (rows.to_vec(), self.gain.len());
        for row in output.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let scale = 1.0 / (variance + 1e-5).sqrt();
            for ((value, gain), bias) in row.iter_mut().zip(&self.gain).zip(&self.bias) {
                *value = (*value - mean) * scale * gain + bias;
            }
        }
        output
    }
}

/// What comes before and after one attention.
pub struct Projections {
    norm: Norm,
    inward: Linear,
    outward: Linear,
}

impl Projections {
    /// `parts` are those of query, key and value that come from the layer's own input.
    pub fn load(file: &ModelFile, name: &str, parts: &[&str]) -> Result<Self, LoadError> {
        let square = |parts: &[&str]| {
            let names: Vec<String> = parts.iter().map(|part| format!("{name}.{part}")).collect();
            Linear::load(file, &names, file.shape.width, file.shape.width)
        };
        Ok(Self { norm: Norm::load(file, &format!("{name}_ln"))?, inward: square(parts)?, outward: square(&["out"])? })
    }

    pub fn project(&self, state: &[f32]) -> Vec<f32> {
        self.inward.apply(self.norm.apply(state))
    }

    pub fn add_result(&self, state: &mut [f32], attended: Vec<f32>) {
        add(state, &self.outward.apply(attended));
    }
}

pub struct FeedForward {
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl FeedForward {
    pub fn load(file: &ModelFile, block: &str) -> Result<Self, LoadError> {
        let width = file.shape.width;
        Ok(Self {
            norm: Norm::load(file, &format!("{block}.mlp_ln"))?,
            widen: Linear::load(file, &[format!("{block}.mlp.0")], width, 4 * width)?,
            narrow: Linear::load(file, &[format!("{block}.mlp.2")], 4 * width, width)?,
        })
    }

    pub fn add_to(&self, state: &mut [f32]) {
        add(state, &self.narrow.apply(gelu(self.widen.apply(self.norm.apply(state)))));
    }
}

pub fn gelu(mut values: Vec<f32>) -> Vec<f32> {
    Gelu {}.map_mut(&mut values);
    values
}

pub fn add(sum: &mut [f32], more: &[f32]) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// `scale * left * right`, with `bias` added to each row.
pub fn multiply(left: Matrix<'_>, right: Matrix<'_>, scale: f32, bias: Option<&[f32]>) -> Vec<f32> {
    let mut product = vec![0.0; left.size(0) * right.size(1)];
    let options = GemmOptions { alpha: scale, bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GemmExecutor::<f32>::new()
        .gemm(&mut product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .expect("the sizes agree");
    product
}

/// Rows that start `stride` values apart.
pub fn strided(data: &[f32], shape: [usize; 2], stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides(shape, data, [stride, 1]).expect("the rows are within the data")
}

/// Queries, keys or values: `width` columns of wider rows.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    rows: &'a [f32],
    stride: usize,
    start: usize,
}

impl<'a> Columns<'a> {
    /// The `N` equal parts of each row.
    pub fn split<const N: usize>(rows: &'a [f32], width: usize) -> [Self; N] {
        std::array::from_fn(|part| Self { rows, stride: N * width, start: part * width })
    }

    pub fn last_rows(self, count: usize) -> Self {
        Self { rows: &self.rows[self.rows.len() - count * self.stride..], ..self }
    }

    fn len(self) -> usize {
        self.rows.len() / self.stride
    }

    fn head(self, head: usize) -> Matrix<'a> {
        strided(&self.rows[self.start + head * HEAD_WIDTH..], [self.len(), HEAD_WIDTH], self.stride)
    }
}

#[derive(Clone, Copy)]
pub enum Sight<'a> {
    /// Every key, each counted as many times as the exponential of its entry.
    Weighted(&'a [f32]),
    /// The queries are those of the last keys, and none sees a later one.
    Backward,
}

pub fn attend([queries, keys, values]: [Columns<'_>; 3], heads: usize, sight: Sight<'_>) -> Vec<f32> {
    let one_head = |head| {
        let log_weights = if let Sight::Weighted(log_weights) = sight { Some(log_weights) } else { None };
        let scale = 1.0 / (HEAD_WIDTH as f32).sqrt();
        let mut scores = multiply(queries.head(head), keys.head(head).transposed(), scale, log_weights);
        for (index, row) in scores.chunks_exact_mut(keys.len()).enumerate() {
            let hidden = if log_weights.is_some() { 0 } else { queries.len() - 1 - index };
            let (seen, unseen) = row.split_at_mut(keys.len() - hidden);
            Softmax::new_mut(seen).dispatch();
            unseen.fill(0.0);
        }
        multiply(strided(&scores, [queries.len(), keys.len()], keys.len()), values.head(head), 1.0, None)
    };
    let by_head: Vec<Vec<f32>> = (0..heads).into_par_iter().map(one_head).collect();
    let mut joined = Vec::with_capacity(queries.len() * heads * HEAD_WIDTH);
    for row in 0..queries.len() {
        by_head.iter().for_each(|head| joined.extend_from_slice(&head[row * HEAD_WIDTH..][..HEAD_WIDTH]));
    }
    joined
}
