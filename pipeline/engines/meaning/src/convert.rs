//! Turns the encoder's published weights into 8 bits.

use std::{error::Error, fs, path::Path};

use half::bf16;
use safetensors::SafeTensors;
use serde::Deserialize;
use wilco_kernels::Tensors;

use crate::{
    encoder::{LAYERS, LINEAR_LAYERS, NORMS, WIDTH},
    vocabulary,
};

/// In XLM-RoBERTa, positions count from after the padding's id.
const FIRST_POSITION: usize = 2;

#[derive(Deserialize)]
struct Tokenizer {
    model: Unigram,
}

#[derive(Deserialize)]
struct Unigram {
    vocab: Vec<(String, f32)>,
}

/// Reads `tokenizer.json` and `model.safetensors` in `folder`. Returns the file for [`crate::Encoder::load`].
pub fn convert(folder: &Path) -> Result<Tensors, Box<dyn Error>> {
    let Tokenizer { model } = serde_json::from_slice(&fs::read(folder.join("tokenizer.json"))?)?;
    let mut made = Tensors::default();
    made.bytes("vocabulary", vocabulary::pack(model.vocab));
    let published = fs::read(folder.join("model.safetensors"))?;
    let tensors = SafeTensors::deserialize(&published)?;
    let widened = |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| bf16::from_le_bytes(it).to_f32()));
    let read = |name: String| tensors.tensor(&name).map(|tensor| widened(tensor.data()));

    // Each row has its scale before it, so that one read fetches a piece.
    let row = |bytes: &[u8]| {
        let values = widened(bytes);
        let scale = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
        scale.to_le_bytes().into_iter().chain(values.into_iter().map(move |value| (value / scale).round() as i8 as u8))
    };
    let words = tensors.tensor("embeddings.word_embeddings.weight")?;
    made.bytes("words", words.data().chunks_exact(2 * WIDTH).flat_map(row).collect());
    let (positions, kinds) = (
        read("embeddings.position_embeddings.weight".into())?,
        read("embeddings.token_type_embeddings.weight".into())?,
    );
    let positions = positions.iter().skip(FIRST_POSITION * WIDTH).zip(kinds.iter().take(WIDTH).cycle());
    made.floats("positions", &Vec::from_iter(positions.map(|(a, b)| a + b)));

    let mut norms = vec!["embeddings.LayerNorm".to_owned()];
    for layer in (0..LAYERS).map(|index| format!("encoder.layer.{index}")) {
        for (parts, ..) in LINEAR_LAYERS {
            let joined =
                |what| parts.iter().map(|part| read(format!("{layer}.{part}.{what}"))).collect::<Result<Vec<_>, _>>();
            made.linear(&format!("{layer}.{}", parts[0]), joined("weight")?.concat(), &joined("bias")?.concat());
        }
        norms.extend(NORMS.map(|norm| format!("{layer}.{norm}")));
    }
    for name in norms.iter().flat_map(|norm| ["weight", "bias"].map(|what| format!("{norm}.{what}"))) {
        made.floats(&name, &read(name.clone())?);
    }
    Ok(made)
}
