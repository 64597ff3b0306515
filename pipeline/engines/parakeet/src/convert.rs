//! Turns the published weights into 8 bits, one tensor at a time, and lays them out as the layers read them.

use std::{collections::HashMap, fs, io, path::Path};

use serde::Deserialize;
use wilco_kernels::{TensorFile, Tensors, floats, multiply, strided};

use crate::{
    LAYERS, MOST_FRAMES, WIDTH,
    conformer::{DISTANCES, TAPS},
    subsampling::{CHANNELS, LAST_BANDS},
    transducer::{self, BLANK},
};

#[derive(Deserialize)]
struct Tokenizer {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: HashMap<String, usize>,
}

struct Conversion {
    published: TensorFile,
    made: Tensors,
}

/// Reads `tokenizer.json` and `model.safetensors` in `folder`. Returns the file for [`crate::Model::load`].
pub fn convert(folder: &Path) -> io::Result<Tensors> {
    let published = TensorFile::open(&folder.join("model.safetensors"))?;
    let (mut conversion, distances) = (Conversion { published, made: Tensors::default() }, distances());
    conversion.subsampling()?;
    (0..LAYERS).try_for_each(|layer| conversion.block(layer, &distances))?;
    conversion.transducer()?;
    let Tokenizer { model } = serde_json::from_slice(&fs::read(folder.join("tokenizer.json"))?)?;
    let text_of: HashMap<usize, String> = model.vocab.into_iter().map(|(piece, token)| (token, piece)).collect();
    // Those in angle brackets are marks for other tasks.
    let is_text = |piece: &&String| !piece.starts_with('<') || !piece.ends_with('>');
    let piece = |token| text_of.get(&token).filter(is_text).map_or(String::new(), |piece| piece.replace('▁', " "));
    conversion.made.bytes("pieces", serde_json::to_vec(&Vec::from_iter((0..BLANK).map(piece)))?);
    Ok(conversion.made)
}

/// A row of sines and cosines for each distance.
fn distances() -> Vec<f32> {
    let value = |at: usize| {
        let (distance, column) = ((MOST_FRAMES - 1) as f64 - (at / WIDTH) as f64, at % WIDTH);
        let angle = distance / 10_000_f64.powf((column / 2 * 2) as f64 / WIDTH as f64);
        (if column % 2 == 0 { angle.sin() } else { angle.cos() }) as f32
    };
    (0..DISTANCES * WIDTH).map(value).collect()
}

fn transposed(values: &[f32], columns: usize) -> Vec<f32> {
    (0..columns).flat_map(|column| values[column..].iter().step_by(columns).copied()).collect()
}

impl Conversion {
    fn read(&self, name: &str) -> io::Result<Vec<f32>> {
        self.published.bytes(name).map(|bytes| floats(&bytes))
    }

    fn subsampling(&mut self) -> io::Result<()> {
        for (layer, inputs) in [(0, 9), (2, 9), (3, CHANNELS), (5, 9), (6, CHANNELS)] {
            let [weights, bias] =
                ["weight", "bias"].map(|part| self.read(&format!("encoder.subsampling.layers.{layer}.{part}")));
            self.made.floats(&format!("subsampling.{layer}.weight"), &transposed(&weights?, inputs));
            self.made.floats(&format!("subsampling.{layer}.bias"), &bias?);
        }
        let by_channel = self.read("encoder.subsampling.linear.weight")?;
        let by_band = by_channel.chunks(CHANNELS * LAST_BANDS).flat_map(|row| transposed(row, LAST_BANDS));
        self.made.linear("subsampling.project", by_band.collect(), &self.read("encoder.subsampling.linear.bias")?);
        Ok(())
    }

    fn block(&mut self, layer: usize, distances: &[f32]) -> io::Result<()> {
        let Self { published, made } = self;
        let read = |name: &str| published.bytes(&format!("encoder.layers.{layer}.{name}")).map(|bytes| floats(&bytes));
        let mut linear = |name: &str, parts: &[&str], outputs: usize, factor: f32| {
            let parts = parts.iter().map(|part| read(&format!("{part}.weight"))).collect::<io::Result<Vec<_>>>()?;
            let weights = parts.iter().flatten().map(|weight| weight * factor).collect();
            made.linear(&format!("{layer}.{name}"), weights, &vec![0.0; outputs * WIDTH]);
            io::Result::Ok(())
        };
        for half in ["feed_forward1", "feed_forward2"] {
            linear(&format!("{half}.widen"), &[&format!("{half}.linear1")], 4, 1.0)?;
            linear(&format!("{half}.narrow"), &[&format!("{half}.linear2")], 1, 0.5)?;
        }
        linear("attention.inward", &["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"], 3, 1.0)?;
        linear("attention.outward", &["self_attn.o_proj"], 1, 1.0)?;
        linear("convolution.gated", &["conv.pointwise_conv1"], 2, 1.0)?;
        linear("convolution.outward", &["conv.pointwise_conv2"], 1, 1.0)?;

        let mut keep = |name: &str, values: Vec<f32>| made.floats(&format!("{layer}.{name}"), &values);
        for norm in ["feed_forward1", "self_att", "conv", "feed_forward2", "out"] {
            for name in ["weight", "bias"].map(|part| format!("norm_{norm}.{part}")) {
                keep(&name, read(&name)?);
            }
        }
        keep("attention.bias_u", read("self_attn.bias_u")?);
        keep("attention.bias_v", read("self_attn.bias_v")?);
        let to_keys = read("self_attn.relative_k_proj.weight")?;
        let to_keys = strided(&to_keys, [WIDTH, WIDTH], WIDTH).transposed();
        keep("attention.distances", multiply(strided(distances, [DISTANCES, WIDTH], WIDTH), to_keys, 1.0, None));

        let [gain, bias, mean, variance] =
            ["weight", "bias", "running_mean", "running_var"].map(|part| read(&format!("conv.norm.{part}")));
        let scales =
            Vec::from_iter(gain?.iter().zip(variance?).map(|(gain, variance)| gain / (variance + 1e-5).sqrt()));
        let taps = transposed(&read("conv.depthwise_conv.weight")?, TAPS);
        keep("convolution.taps", taps.iter().zip(scales.iter().cycle()).map(|(tap, scale)| tap * scale).collect());
        keep("convolution.bias", bias?.iter().zip(mean?).zip(&scales).map(|((b, mean), s)| b - mean * s).collect());
        Ok(())
    }

    fn transducer(&mut self) -> io::Result<()> {
        for (name, published) in [
            ("to_transducer", "encoder_projector"),
            ("prediction", "decoder.decoder_projector"),
            ("joint", "joint.head"),
        ] {
            let [weights, bias] = ["weight", "bias"].map(|part| self.read(&format!("{published}.{part}")));
            self.made.linear(name, weights?, &bias?);
        }
        self.made.floats("embeddings", &self.read("decoder.embedding.weight")?);
        // A layer's input and its own last output go through one product.
        for layer in 0..2 {
            let read = |part| self.read(&format!("decoder.lstm.{part}_l{layer}"));
            let (of_input, of_output, mut bias) = (read("weight_ih")?, read("weight_hh")?, read("bias_ih")?);
            wilco_kernels::add(&mut bias, &read("bias_hh")?);
            let rows = of_input.chunks(transducer::WIDTH).zip(of_output.chunks(transducer::WIDTH));
            self.made.linear(&format!("lstm.{layer}"), rows.flat_map(|(a, b)| [a, b].concat()).collect(), &bias);
        }
        Ok(())
    }
}
