//! From the tokens so far to the scores of the next.

use wilco_kernels::{Columns, Linear, Norm, Quantised, Sight, add, attend};

use crate::{
    Proceed, Token,
    encoder::{Encoded, in_batches},
    file::{LoadError, ModelFile, Shape},
    layers::{FeedForward, Projections, linear, norm},
};

const EMBEDDINGS: &str = "decoder.token_embedding.weight";
/// The embeddings are the largest tensor, and are converted so many rows at a time.
const ROWS_AT_ONCE: usize = 2048;

pub struct Decoder {
    /// A pass needs few of the embeddings, so they stay on disk.
    file: ModelFile,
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
    tokens: Vec<Token>,
}

impl Decoder {
    pub fn load(own_file: ModelFile) -> Result<Self, LoadError> {
        let file = &own_file;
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
        let mut scores = Quantised::default();
        for first in (0..tokens).step_by(ROWS_AT_ONCE) {
            let rows =
                file.part(EMBEDDINGS, tokens * width, first * width..tokens.min(first + ROWS_AT_ONCE) * width)?;
            let Quantised { integers, scales } = Quantised::new(rows, width);
            scores.integers.extend(integers);
            scores.scales.extend(scales);
        }
        Ok(Self {
            scores: Linear::of(scores, vec![0.0; tokens]),
            positions: file.tensor("decoder.positional_embedding", text_positions * width)?,
            blocks: (0..decoder_layers).map(block).collect::<Result<_, LoadError>>()?,
            norm: norm(file, "decoder.ln")?,
            file: own_file,
        })
    }

    pub fn begin(&self, sound: Encoded, proceed: Proceed<'_>) -> Option<Decoding<'_>> {
        let remember = |block: &Block| {
            let project = |rows: &[f32]| block.sound_keys_and_values.apply(rows.to_vec());
            proceed().then(|| (in_batches(&sound.rows, self.file.shape.width, project), Vec::new()))
        };
        let memory = self.blocks.iter().map(remember).collect::<Option<_>>()?;
        Some(Decoding { decoder: self, log_weights: sound.log_weights, memory, tokens: Vec::new() })
    }
}

impl Decoding<'_> {
    /// How many more tokens fit.
    pub fn room(&self) -> usize {
        self.decoder.file.shape.text_positions - self.tokens.len()
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// Appends `tokens`, and returns the scores of what follows each of the last `scored` of them.
    /// None if the file can no longer be read.
    pub fn feed(&mut self, tokens: &[Token], scored: usize) -> Option<Vec<f32>> {
        let Decoder { file, positions, blocks, norm, scores } = self.decoder;
        let Shape { width, heads, tokens: known, .. } = file.shape;
        let embedding = |token: &Token| file.part(EMBEDDINGS, known * width, token * width..(token + 1) * width).ok();
        let mut state = tokens.iter().map(embedding).collect::<Option<Vec<_>>>()?.concat();
        add(&mut state, &positions[self.tokens.len() * width..]);
        self.tokens.extend(tokens);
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
        Some(scores.apply(norm.apply(&state[(tokens.len() - scored) * width..])))
    }

    /// Forgets the last `count` tokens.
    pub fn take_back(&mut self, count: usize) {
        self.tokens.truncate(self.tokens.len() - count);
        self.memory
            .iter_mut()
            .for_each(|(_, text)| text.truncate(self.tokens.len() * 3 * self.decoder.file.shape.width));
    }
}
