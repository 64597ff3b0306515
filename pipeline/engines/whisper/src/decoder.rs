//! From the tokens so far to the scores of the next.

use half::{f16, slice::HalfFloatSliceExt, vec::HalfFloatVecExt};
use wilco_kernels::{Columns, Linear, Norm, Sight, add, attend};

use crate::{
    Proceed, Token,
    encoder::{Encoded, in_batches},
    file::{LoadError, ModelFile, Shape},
    layers::{FeedForward, Projections, linear, norm},
};

pub struct Decoder {
    shape: Shape,
    embeddings: Vec<f16>,
    positions: Vec<f32>,
    blocks: Vec<Block>,
    norm: Norm,
    scores: Linear,
}

struct Block {
    to_text: Projections,
    to_sound: Projections,
    sound_keys_and_values: Linear,
    feed_forward: FeedForward,
}

/// One pass over one sound.
pub struct Decoding<'a> {
    decoder: &'a Decoder,
    log_weights: Vec<f32>,
    /// For each block: the sound's keys and values, and the queries, keys and values of the tokens so far.
    memory: Vec<(Vec<f32>, Vec<f32>)>,
    length: usize,
}

impl Decoder {
    pub fn load(file: &ModelFile) -> Result<Self, LoadError> {
        let Shape { tokens, width, text_positions, decoder_layers, .. } = file.shape;
        let block = |index| {
            let name = format!("decoder.blocks.{index}");
            let from_sound = ["key", "value"].map(|part| format!("{name}.cross_attn.{part}"));
            Ok(Block {
                to_text: Projections::load(file, &format!("{name}.attn"), &["query", "key", "value"])?,
                to_sound: Projections::load(file, &format!("{name}.cross_attn"), &["query"])?,
                sound_keys_and_values: linear(file, &from_sound, width, width)?,
                feed_forward: FeedForward::load(file, &name)?,
            })
        };
        let embeddings = file.tensor("decoder.token_embedding.weight", tokens * width)?;
        Ok(Self {
            shape: file.shape,
            embeddings: Vec::from_f32_slice(&embeddings),
            scores: Linear::new(embeddings, vec![0.0; tokens]),
            positions: file.tensor("decoder.positional_embedding", text_positions * width)?,
            blocks: (0..decoder_layers).map(block).collect::<Result<_, LoadError>>()?,
            norm: norm(file, "decoder.ln")?,
        })
    }

    pub fn begin(&self, sound: Encoded, proceed: Proceed<'_>) -> Option<Decoding<'_>> {
        let remember = |block: &Block| {
            let project = |rows: &[f32]| block.sound_keys_and_values.apply(rows.to_vec());
            proceed().then(|| (in_batches(&sound.rows, self.shape.width, project), Vec::new()))
        };
        let memory = self.blocks.iter().map(remember).collect::<Option<_>>()?;
        Some(Decoding { decoder: self, log_weights: sound.log_weights, memory, length: 0 })
    }
}

impl Decoding<'_> {
    /// How many more tokens fit.
    pub fn room(&self) -> usize {
        self.decoder.shape.text_positions - self.length
    }

    /// Appends `tokens`, and returns the scores of what follows each of the last `scored` of them.
    pub fn feed(&mut self, tokens: &[Token], scored: usize) -> Vec<f32> {
        let Decoder { shape: Shape { width, heads, .. }, embeddings, positions, blocks, norm, scores } = self.decoder;
        let (width, heads) = (*width, *heads);
        let mut state: Vec<f32> = tokens.iter().flat_map(|t| embeddings[t * width..][..width].to_f32_vec()).collect();
        add(&mut state, &positions[self.length * width..]);
        self.length += tokens.len();
        for (block, (sound, text)) in blocks.iter().zip(&mut self.memory) {
            text.extend(block.to_text.project(&state));
            let [queries, keys, values] = Columns::split(text, width);
            let attended = attend([queries.last_rows(tokens.len()), keys, values], heads, Sight::Backward);
            block.to_text.add_result(&mut state, attended);

            let queries = block.to_sound.project(&state);
            let ([queries], [keys, values]) = (Columns::split(&queries, width), Columns::split(sound, width));
            let attended = attend([queries, keys, values], heads, Sight::Weighted(&self.log_weights));
            block.to_sound.add_result(&mut state, attended);
            block.feed_forward.add_to(&mut state);
        }
        scores.apply(norm.apply(&state[(tokens.len() - scored) * width..]))
    }

    /// Forgets the last `count` tokens.
    pub fn take_back(&mut self, count: usize) {
        self.length -= count;
        self.memory.iter_mut().for_each(|(_, text)| text.truncate(self.length * 3 * self.decoder.shape.width));
    }
}
