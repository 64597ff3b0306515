//! The log-mel spectrogram that Whisper listens to.

use std::{ops::Range, sync::Arc};

use realfft::{RealFftPlanner, RealToComplex};

const WINDOW: usize = 400;
pub const HOP: usize = 160;
pub const FREQUENCY_BINS: usize = WINDOW / 2 + 1;
/// In powers of ten under the loudest value.
const RANGE: f32 = 8.0;

pub struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    /// The weights of each band, for the few bins where they are not zero.
    bands: Vec<(Range<usize>, Vec<f32>)>,
}

impl Spectrogram {
    pub fn new(filters: &[f32]) -> Self {
        let band = |weights: &[f32]| {
            let used = |weight: &f32| *weight != 0.0;
            let bins = weights.iter().position(used).unwrap_or(0)..weights.iter().rposition(used).map_or(0, |i| i + 1);
            (bins.clone(), weights[bins].to_vec())
        };
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(WINDOW),
            hann: (0..WINDOW).map(|i| (std::f32::consts::PI * i as f32 / WINDOW as f32).sin().powi(2)).collect(),
            bands: filters.chunks_exact(FREQUENCY_BINS).map(band).collect(),
        }
    }

    /// One row of bands for each of `frames` hops. The sound is followed by silence.
    pub fn of(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let (mut window, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut mel = Vec::with_capacity(frames * self.bands.len());
        for frame in 0..frames {
            for (i, (value, hann)) in window.iter_mut().zip(&self.hann).enumerate() {
                let sample = samples.get((frame * HOP + i).abs_diff(WINDOW / 2)).filter(|sample| sample.is_finite());
                *value = hann * sample.map_or(0.0, |sample| sample.clamp(-1.0, 1.0));
            }
            self.fft.process(&mut window, &mut spectrum).expect("the transform made its own buffers");
            mel.extend(self.bands.iter().map(|(bins, weights)| {
                let power: f32 = spectrum[bins.clone()].iter().zip(weights).map(|(bin, w)| bin.norm_sqr() * w).sum();
                power.max(1e-10).log10()
            }));
        }
        let floor = mel.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        mel.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        mel
    }
}
