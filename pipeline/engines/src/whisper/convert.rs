//! Turns Whisper's published safetensors into a ggml file, whisper.cpp's format.

use std::{
    collections::HashMap,
    error::Error,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

use half::f16;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::Deserialize;

use wilco_kernels::mel_filters;

pub const FILE_NAME: &str = "ggml-f16.bin";
const MAGIC: usize = 0x6767_6d6c;
const FREQUENCY_BINS: usize = 201;

/// Applied in order to a published tensor name, these give whisper.cpp's.
const RENAMES: [(&str, &str); 16] = [
    ("layers.", "blocks."),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("embed_tokens", "token_embedding"),
    ("embed_positions.weight", "positional_embedding"),
];

#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    max_source_positions: usize,
    max_target_positions: usize,
    d_model: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    decoder_attention_heads: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
}

/// Reads `config.json`, `vocab.json` and `model.safetensors` in `folder`, and writes `target`.
pub fn to_ggml(folder: &Path, target: &Path) -> Result<(), Box<dyn Error>> {
    let c: Config = serde_json::from_slice(&fs::read(folder.join("config.json"))?)?;
    let vocabulary: HashMap<String, usize> = serde_json::from_slice(&fs::read(folder.join("vocab.json"))?)?;
    let weights = fs::read(folder.join("model.safetensors"))?;
    let mut out = BufWriter::new(File::create(target)?);

    integers(&mut out, [MAGIC, c.vocab_size])?;
    integers(&mut out, [c.max_source_positions, c.d_model, c.encoder_attention_heads, c.encoder_layers])?;
    integers(&mut out, [c.max_target_positions, c.d_model, c.decoder_attention_heads, c.decoder_layers])?;
    let half_precision = 1;
    integers(&mut out, [c.num_mel_bins, half_precision, c.num_mel_bins, FREQUENCY_BINS])?;
    mel_filters(c.num_mel_bins, FREQUENCY_BINS).try_for_each(|weight| out.write_all(&weight.to_le_bytes()))?;

    let mut tokens: Vec<_> = vocabulary.iter().filter(|(token, _)| *token != "<|endoftext|>").collect();
    tokens.sort_by_key(|&(_, id)| id);
    let bytes_of = token_bytes();
    integers(&mut out, [tokens.len()])?;
    for (token, _) in tokens {
        let bytes: Vec<u8> = token.chars().filter_map(|c| bytes_of.get(&c).copied()).collect();
        integers(&mut out, [bytes.len()])?;
        out.write_all(&bytes)?;
    }

    let mut tensors = SafeTensors::deserialize(&weights)?.tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, view) in tensors {
        if let Some(name) = name.strip_prefix("model.") {
            tensor(&mut out, &RENAMES.iter().fold(name.to_owned(), |name, (from, to)| name.replace(from, to)), &view)?;
        }
    }
    Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?)
}

fn tensor(out: &mut impl Write, name: &str, view: &TensorView<'_>) -> Result<(), Box<dyn Error>> {
    if view.dtype() != Dtype::F32 {
        return Err(format!("{name} is not 32-bit floating point").into());
    }
    let mut shape = view.shape().to_vec();
    let halve = shape.len() > 1 && !name.ends_with("positional_embedding");
    if name.starts_with("encoder.conv") && name.ends_with("bias") {
        shape.push(1);
    }
    integers(out, [shape.len(), name.len(), usize::from(halve)])?;
    integers(out, shape.into_iter().rev())?;
    out.write_all(name.as_bytes())?;
    if !halve {
        return Ok(out.write_all(view.data())?);
    }
    let halves = view.data().as_chunks().0.iter().map(|&bytes| f16::from_f32(f32::from_le_bytes(bytes)).to_le_bytes());
    Ok(out.write_all(halves.collect::<Vec<_>>().as_flattened())?)
}

fn integers(out: &mut impl Write, values: impl IntoIterator<Item = usize>) -> io::Result<()> {
    values.into_iter().try_for_each(|value| out.write_all(&(value as u32).to_le_bytes()))
}

/// The vocabulary writes printable bytes as themselves, and numbers the others from U+0100.
fn token_bytes() -> HashMap<char, u8> {
    let (printable, others): (Vec<u8>, Vec<u8>) = (0..=255).partition(|b| matches!(b, 33..=126 | 161..=172 | 174..));
    printable.into_iter().map(|byte| (char::from(byte), byte)).chain(('\u{100}'..).zip(others)).collect()
}
