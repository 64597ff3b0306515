//! What the network is shown of a text. The encoder's last layer keeps the subject and loses the grammar, so that "I sent
//! it" and "send it" come out alike. The lower layers keep the grammar.

use crate::encoder::{Encoded, LAYERS, WIDTH};

/// The layer whose rows are shown token by token.
const TOKEN_LAYER: usize = 1;
/// Those whose mean row is shown. The last layer's first row follows them.
const MEAN_LAYERS: [usize; 3] = [1, 3, 5];
pub const SENTENCE_WIDTH: usize = (MEAN_LAYERS.len() + 1) * WIDTH;
/// The pieces and their pairs are hashed into so many places.
pub const PLACES: usize = 1 << 15;
/// A value is kept in a byte, in this many steps of its channel's deviation.
pub const STEPS: f32 = 25.0;

pub struct Features {
    pub tokens: Vec<i8>,
    pub sentence: Vec<i8>,
    pub places: Vec<u32>,
}

/// The mean and the deviation of each channel: those of the tokens, and then those of the sentence.
pub struct Scale(pub Vec<f32>);

fn mean(rows: &[f32], width: usize) -> Vec<f32> {
    let mut mean = vec![0.0; width];
    rows.chunks_exact(width).for_each(|row| wilco_kernels::add(&mut mean, row));
    mean.into_iter().map(|sum| sum * width as f32 / rows.len() as f32).collect()
}

fn sentence(Encoded { states, .. }: &Encoded) -> Vec<f32> {
    let means = MEAN_LAYERS.iter().flat_map(|layer| mean(&states[*layer], WIDTH));
    means.chain(states[LAYERS - 1][..WIDTH].iter().copied()).collect()
}

impl Scale {
    pub const LENGTH: usize = 2 * (WIDTH + SENTENCE_WIDTH);

    pub fn of(sample: &[Encoded]) -> Self {
        let of_rows = |rows: Vec<f32>, width| {
            let means = mean(&rows, width);
            let squares =
                Vec::from_iter(rows.iter().zip(means.iter().cycle()).map(|(value, mean)| (value - mean).powi(2)));
            [means, mean(&squares, width).into_iter().map(|variance| variance.sqrt() + 1e-6).collect()].concat()
        };
        let tokens = of_rows(sample.iter().flat_map(|it| &it.states[TOKEN_LAYER]).copied().collect(), WIDTH);
        Self([tokens, of_rows(sample.iter().flat_map(sentence).collect(), SENTENCE_WIDTH)].concat())
    }

    pub fn features(&self, encoded: &Encoded, hint: bool) -> Features {
        let scaled = |rows: &[f32], scale: &[f32]| {
            let (means, deviations) = scale.split_at(scale.len() / 2);
            let row = |row| <[f32]>::iter(row).zip(means).zip(deviations);
            let steps = rows.chunks_exact(means.len()).flat_map(row);
            steps.map(|((value, mean), deviation)| (STEPS * (value - mean) / deviation).round() as i8).collect()
        };
        let ids =
            Vec::from_iter([0].into_iter().chain(encoded.tokens.iter().map(|token| u64::from(token.id))).chain([2]));
        let pairs = ids.windows(2).map(|pair| ((pair[0] + 1) << 20) + pair[1]);
        let keys = ids.iter().copied().chain(pairs).chain([u64::MAX - u64::from(hint)]);
        let mut places =
            Vec::from_iter(keys.map(|key| (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2())) as u32));
        places.sort_unstable();
        places.dedup();
        let (of_tokens, of_the_sentence) = self.0.split_at(2 * WIDTH);
        Features {
            tokens: scaled(&encoded.states[TOKEN_LAYER], of_tokens),
            sentence: scaled(&sentence(encoded), of_the_sentence),
            places,
        }
    }
}
