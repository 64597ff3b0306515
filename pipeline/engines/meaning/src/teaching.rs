//! Fits the network to examples, the same way each time. The encoder stays as it is.

use std::io;

use fastrand::Rng;
use rayon::prelude::*;
use wilco_kernels::{add, multiply, strided};

use crate::{
    Encoder, Example,
    encoder::WIDTH,
    features::{Features, Scale},
    marks::{TAGS, tags},
    network::{LABEL_UNITS, LABEL_WEIGHT, Layer, Network, TAG_UNITS, UNITS, log_softmax, summary, widened},
};

const PASSES: usize = 6;
const BATCH: usize = 32;
const RATE: f32 = 2e-3;
/// For `by_place`, whose rows are too seldom used for Adam.
const PLACE_RATE: f32 = 3.0;
const DECAY: f32 = 0.05;
/// Of 256, so many inputs are left out at each step, so that no answer hangs on a few.
const LEFT_OUT: u8 = 77;
/// Every so-manieth example tells how the channels are spread.
const SAMPLE_STEP: usize = 24;

struct Lesson {
    features: Features,
    label: usize,
    tags: Vec<usize>,
}

/// The running means of a layer's gradient, and of its square.
struct Adam(Vec<f32>, Vec<f32>);

impl Adam {
    fn step(&mut self, layer: &mut Layer, gradient: &[f32], rate: f32, step: i32) {
        let [first, second] = [0.9_f32, 0.999].map(|keep| 1.0 / (1.0 - keep.powi(step)));
        for (((weight, gradient), mean), square) in
            layer.weights.iter_mut().zip(gradient).zip(&mut self.0).zip(&mut self.1)
        {
            // The floor keeps an unused weight's means out of the slow subnormal range.
            *mean = 0.9 * *mean + 0.1 * gradient + 1e-20;
            *square = 0.999 * *square + 0.001 * gradient * gradient + 1e-20;
            *weight -= rate * (first * *mean / ((second * *square).sqrt() + 1e-8) + DECAY * *weight);
        }
    }
}

impl Layer {
    /// For the weights and then the bias, from the input and the gradient of the output.
    fn gradient(&self, input: &[f32], stride: usize, output: &[f32]) -> Vec<f32> {
        let rows = output.len() / self.outputs;
        let (input, of_output) =
            (strided(input, [rows, self.inputs()], stride), strided(output, [rows, self.outputs], self.outputs));
        let mut bias = vec![0.0; self.outputs];
        output.chunks_exact(self.outputs).for_each(|row| add(&mut bias, row));
        [multiply(input.transposed(), of_output, 1.0, None), bias].concat()
    }

    /// For the first `inputs` of each row of the input.
    fn passed_back(&self, output: &[f32], inputs: usize) -> Vec<f32> {
        let output = strided(output, [output.len() / self.outputs, self.outputs], self.outputs);
        multiply(output, strided(&self.weights, [inputs, self.outputs], self.outputs).transposed(), 1.0, None)
    }
}

const KEPT_WEIGHT: f32 = 256.0 / (256 - LEFT_OUT as u16) as f32;

fn leave_some_out(values: &mut [f32], random: &mut Rng) {
    let mut dice = vec![0; values.len()];
    random.fill(&mut dice);
    values.iter_mut().zip(dice).for_each(|(value, die)| *value *= if die < LEFT_OUT { 0.0 } else { KEPT_WEIGHT });
}

/// From log probabilities to the gradient of the cross entropy.
fn to_error(scores: &mut [f32], right: usize, weight: f32) {
    scores
        .iter_mut()
        .enumerate()
        .for_each(|(index, score)| *score = weight * (score.max(-30.0).exp() - f32::from(index == right)));
}

impl Network {
    /// Takes some twenty seconds of two cores for 10,000 examples.
    pub fn taught(encoder: &Encoder, labels: usize, examples: &[Example]) -> io::Result<Self> {
        let sample = examples.par_iter().step_by(SAMPLE_STEP).map(|example| encoder.encode(&example.text));
        let (scale, mut random) = (Scale::of(&sample.collect::<io::Result<Vec<_>>>()?), Rng::with_seed(1));
        let lesson = |Example { text, hint, label, marks }: &Example| {
            let encoded = encoder.encode(text)?;
            Ok(Lesson { features: scale.features(&encoded, *hint), label: *label, tags: tags(&encoded.tokens, marks) })
        };
        let mut lessons = examples.par_iter().map(lesson).collect::<io::Result<Vec<_>>>()?;
        let mut network = Self::blank(labels, scale);
        for layer in [&mut network.window, &mut network.to_tags] {
            let spread = 2.0 / (layer.inputs() as f32).sqrt();
            layer.weights.fill_with(|| spread * (random.f32() - 0.5));
        }
        let mut means = network.dense_layers().map(|it| Adam(vec![0.0; it.weights.len()], vec![0.0; it.weights.len()]));
        let (steps, mut step) = (PASSES * lessons.len().div_ceil(BATCH), 0);
        for _ in 0..PASSES {
            random.shuffle(&mut lessons);
            for batch in lessons.chunks(BATCH) {
                let (gradients, rate) =
                    (network.learn_from(batch, &mut random), RATE * (1.0 - step as f32 / steps as f32));
                step += 1;
                for ((layer, gradient), means) in network.dense_layers().into_iter().zip(gradients).zip(&mut means) {
                    means.step(layer, &gradient, rate, step);
                }
            }
        }
        Ok(network)
    }

    fn dense_layers(&mut self) -> [&mut Layer; 4] {
        [&mut self.window, &mut self.to_labels, &mut self.to_tags, &mut self.by_label]
    }

    /// Moves `by_place`, and returns the gradients of the other layers.
    fn learn_from(&mut self, batch: &[Lesson], random: &mut Rng) -> [Vec<f32>; 4] {
        let mut rows = Vec::with_capacity(batch.iter().map(|lesson| lesson.features.tokens.len()).sum());
        batch.iter().for_each(|lesson| rows.extend(widened(&lesson.features.tokens)));
        leave_some_out(&mut rows, random);
        let hidden = self.window.apply(&rows, WIDTH);
        // The two windows that span a pair of texts belong to neither.
        let own_rows = batch.iter().scan(0, |next, lesson| {
            let first = std::mem::replace(next, *next + lesson.tags.len() + 2);
            Some(first..first + lesson.tags.len())
        });
        let own_rows = Vec::from_iter(own_rows);
        let own = |index: usize| &hidden[own_rows[index].start * UNITS..own_rows[index].end * UNITS];
        let (summaries, strongest): (Vec<_>, Vec<_>) =
            batch.iter().enumerate().map(|(index, it)| summary(own(index), &it.features)).unzip();
        let (mut summaries, width, labels) = (summaries.concat(), self.to_labels.inputs(), self.to_labels.outputs);
        leave_some_out(&mut summaries, random);
        let mut label_errors = self.to_labels.apply(&summaries, width);
        for (lesson, errors) in batch.iter().zip(label_errors.chunks_exact_mut(labels)) {
            self.finish_scores(errors, &lesson.features);
            to_error(errors, lesson.label, 1.0 / BATCH as f32);
            for place in &lesson.features.places {
                let row = self.by_place.weights[*place as usize * labels..].iter_mut();
                row.zip(&*errors).for_each(|(weight, error)| *weight -= PLACE_RATE * error);
            }
        }
        let mut errors = vec![0.0; hidden.len()];
        for (index, passed) in
            self.to_labels.passed_back(&label_errors, LABEL_UNITS).chunks_exact(LABEL_UNITS).enumerate()
        {
            for unit in (0..LABEL_UNITS).filter(|unit| summaries[index * width + unit] > 0.0) {
                errors[(own_rows[index].start + strongest[index][unit]) * UNITS + unit] = KEPT_WEIGHT * passed[unit];
            }
        }

        let units =
            Vec::from_iter(batch.iter().enumerate().map(|(index, it)| self.tag_units(own(index), it.label))).concat();
        let (mut tag_errors, weight) = (self.to_tags.apply(&units, TAG_UNITS), TAG_UNITS as f32 / units.len() as f32);
        for (errors, tag) in tag_errors.chunks_exact_mut(TAGS).zip(batch.iter().flat_map(|lesson| &lesson.tags)) {
            log_softmax(errors);
            to_error(errors, *tag, weight);
        }
        let (passed, mut by_label) =
            (self.to_tags.passed_back(&tag_errors, TAG_UNITS), vec![0.0; self.by_label.weights.len()]);
        let tokens = batch.iter().zip(&own_rows).flat_map(|(lesson, rows)| rows.clone().map(|row| (lesson.label, row)));
        for (((label, row), passed), units) in
            tokens.zip(passed.chunks_exact(TAG_UNITS)).zip(units.chunks_exact(TAG_UNITS))
        {
            for unit in (0..TAG_UNITS).filter(|unit| units[*unit] > 0.0) {
                errors[row * UNITS + LABEL_UNITS + unit] = passed[unit];
                by_label[label * TAG_UNITS + unit] += LABEL_WEIGHT * passed[unit];
            }
        }
        [
            self.window.gradient(&rows, WIDTH, &errors),
            self.to_labels.gradient(&summaries, width, &label_errors),
            self.to_tags.gradient(&units, TAG_UNITS, &tag_errors),
            by_label,
        ]
    }
}
