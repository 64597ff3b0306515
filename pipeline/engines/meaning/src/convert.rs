//! Turns the encoder's published weights into 8 bits.

use std::{error::Error, fs, path::Path};

use half::bf16;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::Deserialize;
use wilco_kernels::Quantised;

use crate::{
    encoder::{LAYERS, LINEAR_LAYERS, NORMS, WIDTH},
    file::bytes_of,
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
pub fn convert(folder: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let Tokenizer { model } = serde_json::from_slice(&fs::read(folder.join("tokenizer.json"))?)?;
    let mut made = vec![("vocabulary".to_owned(), vocabulary::pack(model.vocab))];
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
    made.push(("words".into(), words.data().chunks_exact(2 * WIDTH).flat_map(row).collect()));
    let (positions, kinds) = (
        read("embeddings.position_embeddings.weight".into())?,
        read("embeddings.token_type_embeddings.weight".into())?,
    );
    let positions = positions.iter().skip(FIRST_POSITION * WIDTH).zip(kinds.iter().take(WIDTH).cycle());
    made.push(("positions".into(), bytes_of(&Vec::from_iter(positions.map(|(a, b)| a + b)))));

    let mut norms = vec!["embeddings.LayerNorm".to_owned()];
    for layer in (0..LAYERS).map(|index| format!("encoder.layer.{index}")) {
        for (parts, inputs, _) in LINEAR_LAYERS {
            let joined =
                |what| parts.iter().map(|part| read(format!("{layer}.{part}.{what}"))).collect::<Result<Vec<_>, _>>();
            let (Quantised { integers, scales }, name) =
                (Quantised::new(joined("weight")?.concat(), inputs), format!("{layer}.{}", parts[0]));
            made.push((format!("{name}.weight"), integers.into_iter().map(|it| it as u8).collect()));
            made.push((format!("{name}.scales"), bytes_of(&scales)));
            made.push((format!("{name}.bias"), bytes_of(&joined("bias")?.concat())));
        }
        norms.extend(NORMS.map(|norm| format!("{layer}.{norm}")));
    }
    for name in norms.iter().flat_map(|norm| ["weight", "bias"].map(|what| format!("{norm}.{what}"))) {
        made.push((name.clone(), bytes_of(&read(name)?)));
    }
    drop(tensors);
    drop(published);
    let views = made.iter().map(|(name, bytes)| Ok((name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes)?)));
    Ok(safetensors::serialize(views.collect::<Result<Vec<_>, safetensors::SafeTensorError>>()?, None)?)
}
