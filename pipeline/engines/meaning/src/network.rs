//! The small network. One hidden layer looks at each token with its two neighbours. The strongest of some of its units,
//! the whole sentence and the pieces themselves give the label. Its other units, told the label, give each token's tag.

use std::io;

use wilco_kernels::{add, bytes_of, floats, multiply, strided};

use crate::{
    Encoder, Reading,
    encoder::WIDTH,
    features::{Features, PLACES, SENTENCE_WIDTH, STEPS, Scale},
    marks::{TAGS, marks},
};

pub const LABEL_UNITS: usize = 160;
pub const TAG_UNITS: usize = 96;
pub const UNITS: usize = LABEL_UNITS + TAG_UNITS;
/// The sentence has many more channels than the units, and would drown them out.
const SENTENCE_WEIGHT: f32 = 0.3;
/// Lets the label outweigh the many channels of a token.
pub const LABEL_WEIGHT: f32 = 10.0;

/// A label that is less likely gets no marks, unless it is the first.
const LEAST_MARKED: f32 = 0.001;

/// Its weights have a row for each input, and then one for the bias.
pub struct Layer {
    pub weights: Vec<f32>,
    pub outputs: usize,
}

impl Layer {
    fn new(inputs: usize, outputs: usize) -> Self {
        Self { weights: vec![0.0; (inputs + 1) * outputs], outputs }
    }

    pub fn inputs(&self) -> usize {
        self.weights.len() / self.outputs - 1
    }

    pub fn row(&self, input: usize) -> &[f32] {
        &self.weights[input * self.outputs..][..self.outputs]
    }

    /// The rows of `input` start `stride` apart, and may overlap.
    pub fn apply(&self, input: &[f32], stride: usize) -> Vec<f32> {
        let inputs = self.inputs();
        let rows = strided(input, [(input.len() - inputs) / stride + 1, inputs], stride);
        multiply(rows, strided(&self.weights, [inputs, self.outputs], self.outputs), 1.0, Some(self.row(inputs)))
    }
}

pub struct Network {
    pub(crate) scale: Scale,
    pub(crate) window: Layer,
    pub(crate) to_labels: Layer,
    pub(crate) to_tags: Layer,
    /// These two are looked up by row: what a label adds to the tags' units, and what a piece adds to the labels.
    pub(crate) by_label: Layer,
    pub(crate) by_place: Layer,
}

pub fn widened(steps: &[i8]) -> impl Iterator<Item = f32> {
    steps.iter().map(|&step| f32::from(step) / STEPS)
}

pub fn log_softmax(scores: &mut [f32]) {
    let most = scores.iter().copied().fold(f32::MIN, f32::max);
    let total = most + scores.iter().map(|score| (score - most).exp()).sum::<f32>().ln();
    scores.iter_mut().for_each(|score| *score -= total);
}

/// The input of `to_labels`, and the row in which each unit was strongest.
pub fn summary(hidden: &[f32], features: &Features) -> (Vec<f32>, [usize; LABEL_UNITS]) {
    let (mut strongest, mut rows) = (vec![0.0; LABEL_UNITS], [0; LABEL_UNITS]);
    for (index, units) in hidden.chunks_exact(UNITS).enumerate() {
        for ((strongest, row), unit) in strongest.iter_mut().zip(&mut rows).zip(units) {
            if unit > strongest {
                (*strongest, *row) = (*unit, index);
            }
        }
    }
    strongest.extend(widened(&features.sentence).map(|value| SENTENCE_WEIGHT * value));
    (strongest, rows)
}

impl Network {
    pub(crate) fn blank(labels: usize, scale: Scale) -> Self {
        Self {
            scale,
            window: Layer::new(3 * WIDTH, UNITS),
            to_labels: Layer::new(LABEL_UNITS + SENTENCE_WIDTH, labels),
            to_tags: Layer::new(TAG_UNITS, TAGS),
            by_label: Layer::new(labels, TAG_UNITS),
            by_place: Layer::new(PLACES, labels),
        }
    }

    fn parts(&mut self) -> [&mut Vec<f32>; 6] {
        let Self { scale, window, to_labels, to_tags, by_label, by_place } = self;
        [
            &mut scale.0,
            &mut window.weights,
            &mut to_labels.weights,
            &mut to_tags.weights,
            &mut by_label.weights,
            &mut by_place.weights,
        ]
    }

    pub fn saved(&mut self) -> Vec<u8> {
        self.parts().into_iter().flat_map(|part| bytes_of(part)).collect()
    }

    /// None if the bytes are not those of a network with so many labels.
    pub fn restored(labels: usize, mut saved: &[u8]) -> Option<Self> {
        let mut network = Self::blank(labels, Scale(vec![0.0; Scale::LENGTH]));
        for part in network.parts() {
            *part = floats(saved.split_off(..4 * part.len())?);
        }
        saved.is_empty().then_some(network)
    }

    /// The input of `to_tags`.
    pub(crate) fn tag_units(&self, hidden: &[f32], label: usize) -> Vec<f32> {
        let row = |units| <[f32]>::iter(units).skip(LABEL_UNITS).zip(self.by_label.row(label));
        hidden.chunks_exact(UNITS).flat_map(row).map(|(unit, more)| (unit + LABEL_WEIGHT * more).max(0.0)).collect()
    }

    /// Turns the output of `to_labels` into log probabilities.
    pub(crate) fn finish_scores(&self, scores: &mut [f32], features: &Features) {
        features.places.iter().for_each(|place| add(scores, self.by_place.row(*place as usize)));
        log_softmax(scores);
    }

    pub fn read(&self, encoder: &Encoder, text: &str, hint: bool) -> io::Result<Reading> {
        let encoded = encoder.encode(text)?;
        if encoded.tokens.is_empty() {
            return Ok(Reading {
                labels: vec![Default::default(); self.to_labels.outputs],
                meaning: encoded.meaning(),
            });
        }
        let features = self.scale.features(&encoded, hint);
        let hidden = self.window.apply(&Vec::from_iter(widened(&features.tokens)), WIDTH);
        let mut scores = self.to_labels.apply(&summary(&hidden, &features).0, self.to_labels.inputs());
        self.finish_scores(&mut scores, &features);
        let label = |(label, score): (usize, f32)| {
            if label > 0 && score.exp() < LEAST_MARKED {
                return (score.exp(), Vec::new());
            }
            let mut tags = self.to_tags.apply(&self.tag_units(&hidden, label), TAG_UNITS);
            tags.chunks_exact_mut(TAGS).for_each(log_softmax);
            (score.exp(), marks(text, &encoded.tokens, tags.as_chunks().0))
        };
        Ok(Reading { labels: scores.into_iter().enumerate().map(label).collect(), meaning: encoded.meaning() })
    }
}
