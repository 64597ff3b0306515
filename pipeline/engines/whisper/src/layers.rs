//! The parts that the encoder and the decoder share.

use wilco_kernels::{Linear, Norm, add, gelu};

use crate::file::{LoadError, ModelFile};

pub fn norm(file: &ModelFile, name: &str) -> Result<Norm, LoadError> {
    let part = |part| file.tensor(&format!("{name}.{part}"), file.shape.width);
    Ok(Norm { gain: part("weight")?, bias: part("bias")?, epsilon: 1e-5 })
}

/// Several stored layers of one size that take the same input, as one. Whisper's keys have no bias.
pub fn linear(file: &ModelFile, names: &[String], inputs: usize, outputs: usize) -> Result<Linear, LoadError> {
    let (mut weights, mut bias) = (Vec::new(), Vec::new());
    for name in names {
        weights.extend(file.tensor(&format!("{name}.weight"), inputs * outputs)?);
        bias.extend(match name.ends_with(".key") {
            true => vec![0.0; outputs],
            false => file.tensor(&format!("{name}.bias"), outputs)?,
        });
    }
    Ok(Linear::new(weights, bias))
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
            linear(file, &names, file.shape.width, file.shape.width)
        };
        Ok(Self { norm: norm(file, &format!("{name}_ln"))?, inward: square(parts)?, outward: square(&["out"])? })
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
            norm: norm(file, &format!("{block}.mlp_ln"))?,
            widen: linear(file, &[format!("{block}.mlp.0")], width, 4 * width)?,
            narrow: linear(file, &[format!("{block}.mlp.2")], 4 * width, width)?,
        })
    }

    pub fn add_to(&self, state: &mut [f32]) {
        add(state, &self.narrow.apply(gelu(self.widen.apply(self.norm.apply(state)))));
    }
}
