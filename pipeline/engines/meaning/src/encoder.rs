//! `granite-embedding-107m-multilingual`: six layers of XLM-RoBERTa. Its table of pieces stays on disk.

use std::{io, path::Path};

use wilco_kernels::{Columns, Linear, Norm, Sight, TensorFile, add, attend, damaged, floats, gelu};

use crate::vocabulary::{FIRST, LAST, Token, Vocabulary};

pub const WIDTH: usize = 384;
pub const LAYERS: usize = 6;
const HEADS: usize = 12;
/// About a minute of speech. What follows is not read.
pub const MOST_TOKENS: usize = 190;
/// Each with the published layers that it joins, its inputs and its outputs.
pub const LINEAR_LAYERS: [(&[&str], usize, usize); 4] = [
    (&["attention.self.query", "attention.self.key", "attention.self.value"], WIDTH, 3 * WIDTH),
    (&["attention.output.dense"], WIDTH, WIDTH),
    (&["intermediate.dense"], WIDTH, 4 * WIDTH),
    (&["output.dense"], 4 * WIDTH, WIDTH),
];
pub const NORMS: [&str; 2] = ["attention.output.LayerNorm", "output.LayerNorm"];

pub struct Encoder {
    file: TensorFile,
    vocabulary: Vocabulary,
    positions: Vec<f32>,
    norm: Norm,
    blocks: Vec<([Linear; 4], [Norm; 2])>,
}

pub(crate) struct Encoded {
    pub tokens: Vec<Token>,
    /// After each layer, a row for each token, and one more at either end.
    pub states: Vec<Vec<f32>>,
}

impl Encoded {
    /// Of length 1, so that the product of two says how alike they are.
    pub fn meaning(&self) -> Vec<f32> {
        let first = &self.states[LAYERS - 1][..WIDTH];
        let length = first.iter().map(|value| value * value).sum::<f32>().sqrt();
        first.iter().map(|value| value / length).collect()
    }
}

impl Encoder {
    pub fn load(path: &Path) -> io::Result<Self> {
        let file = TensorFile::open(path)?;
        let norm = |name: &str| file.norm(name, WIDTH, 1e-12);
        let block = |index| {
            let [a, b, c, d] = LINEAR_LAYERS.map(|(parts, inputs, outputs)| {
                file.linear(&format!("encoder.layer.{index}.{}", parts[0]), inputs, outputs)
            });
            let [first, second] = NORMS.map(|name| norm(&format!("encoder.layer.{index}.{name}")));
            io::Result::Ok(([a?, b?, c?, d?], [first?, second?]))
        };
        Ok(Self {
            vocabulary: Vocabulary::unpack(file.bytes("vocabulary")?).ok_or_else(|| damaged("its vocabulary"))?,
            positions: file.floats("positions", (MOST_TOKENS + 2) * WIDTH)?,
            norm: norm("embeddings.LayerNorm")?,
            blocks: (0..LAYERS).map(block).collect::<io::Result<_>>()?,
            file,
        })
    }

    /// Whether the file has its full length. It reads no weights.
    pub fn is_whole(path: &Path) -> bool {
        TensorFile::open(path).is_ok()
    }

    pub fn meaning(&self, text: &str) -> io::Result<Vec<f32>> {
        Ok(self.encode(text)?.meaning())
    }

    pub(crate) fn encode(&self, text: &str) -> io::Result<Encoded> {
        let (tokens, mut state) = (self.vocabulary.tokens(text, MOST_TOKENS), Vec::new());
        for id in [FIRST].into_iter().chain(tokens.iter().map(|token| token.id)).chain([LAST]) {
            let row = self.file.row("words", id as usize, 4 + WIDTH)?;
            let scale = floats(&row[..4])[0];
            state.extend(row[4..].iter().map(|&byte| f32::from(byte as i8) * scale));
        }
        add(&mut state, &self.positions);
        let (mut state, mut states, evenly) = (self.norm.apply(&state), Vec::new(), vec![0.0; tokens.len() + 2]);
        for ([inward, outward, widen, narrow], [first, second]) in &self.blocks {
            let attended = attend(Columns::split(&inward.apply(state.clone()), WIDTH), HEADS, Sight::Weighted(&evenly));
            add(&mut state, &outward.apply(attended));
            state = first.apply(&state);
            let widened = gelu(widen.apply(state.clone()));
            add(&mut state, &narrow.apply(widened));
            state = second.apply(&state);
            states.push(state.clone());
        }
        Ok(Encoded { tokens, states })
    }
}
