//! Streaming conversion between any two rates.

use rubato::{
    Async, FixedAsync, Resampler as _, SincInterpolationParameters, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};

use super::AudioError;

/// Gives the same samples however the input is cut, with the filter's own delay removed.
pub struct Resampler {
    /// None when the rates are equal.
    filter: Option<Async<f32>>,
    ratio: f64,
    waiting: Vec<f32>,
    delay_left: usize,
    taken: usize,
    given: usize,
}

impl Resampler {
    pub fn new(from: u32, to: u32) -> Result<Self, AudioError> {
        let ratio = f64::from(to) / f64::from(from);
        let four_milliseconds = (from as usize / 250).max(1);
        let sinc = SincInterpolationParameters::new(96, WindowFunction::Blackman2);
        let filter = (from != to).then(|| Async::new_sinc(ratio, 1.0, &sinc, four_milliseconds, 1, FixedAsync::Input));
        let filter = filter.transpose().map_err(failed)?;
        let delay_left = filter.as_ref().map_or(0, |filter| filter.output_delay());
        Ok(Self { filter, ratio, waiting: Vec::new(), delay_left, taken: 0, given: 0 })
    }

    pub fn push(&mut self, samples: &[f32]) -> Result<Vec<f32>, AudioError> {
        let Some(filter) = &mut self.filter else { return Ok(samples.to_vec()) };
        self.taken += samples.len();
        self.waiting.extend_from_slice(samples);
        let (chunk_size, room) = (filter.input_frames_next(), filter.output_frames_max());
        let (mut output, mut scratch) = (Vec::new(), vec![0.0; room]);
        for chunk in self.waiting.chunks_exact(chunk_size) {
            let from = InterleavedSlice::new(chunk, 1, chunk_size).map_err(failed)?;
            let mut to = InterleavedSlice::new_mut(&mut scratch, 1, room).map_err(failed)?;
            let (_, written) = filter.process_into_buffer(&from, &mut to, None).map_err(failed)?;
            let skipped = self.delay_left.min(written);
            self.delay_left -= skipped;
            output.extend_from_slice(&scratch[skipped..written]);
        }
        self.waiting.drain(..self.waiting.len() / chunk_size * chunk_size);
        self.given += output.len();
        Ok(output)
    }

    /// Returns the samples still inside the filter.
    pub fn finish(mut self) -> Result<Vec<f32>, AudioError> {
        let owed = ((self.taken as f64 * self.ratio).round() as usize).saturating_sub(self.given);
        let mut tail = Vec::new();
        while tail.len() < owed {
            tail.extend(self.push(&[0.0; 256])?);
        }
        tail.truncate(owed);
        Ok(tail)
    }
}

pub fn resample(samples: &[f32], from: u32, to: u32) -> Result<Vec<f32>, AudioError> {
    let mut resampler = Resampler::new(from, to)?;
    let mut output = resampler.push(samples)?;
    output.extend(resampler.finish()?);
    Ok(output)
}

fn failed(cause: impl ToString) -> AudioError {
    AudioError::Resample(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::tone;

    #[test]
    fn a_tone_keeps_its_length_and_pitch_at_every_rate() {
        for rate in [8000, 11_025, 16_000, 22_050, 44_100, 47_999, 48_000] {
            for (from, to) in [(rate, 16_000), (22_050, rate)] {
                let output = resample(&tone(440.0, from, from as usize), from, to).unwrap();
                assert_eq!(output.len(), to as usize);
                let middle = &output[to as usize / 4..to as usize * 3 / 4];
                let cycles = middle.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
                assert!((219..=221).contains(&cycles), "{from} to {to}: {cycles}");
                let steepest = 0.5 * 440.0 * std::f32::consts::TAU / to as f32;
                assert!(middle.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 1.05 * steepest), "a click");
            }
        }
    }

    #[test]
    fn streamed_equals_whole() {
        let input = tone(440.0, 44_100, 9000);
        for size in [1, 127, 882, 4063] {
            let mut resampler = Resampler::new(44_100, 16_000).unwrap();
            let mut output: Vec<f32> = input.chunks(size).flat_map(|chunk| resampler.push(chunk).unwrap()).collect();
            output.extend(resampler.finish().unwrap());
            assert_eq!(output, resample(&input, 44_100, 16_000).unwrap());
        }
    }
}
