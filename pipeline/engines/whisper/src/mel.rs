//! The log-mel spectrogram that Whisper listens to.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use wilco_kernels::MelBands;

const WINDOW: usize = 400;
pub const HOP: usize = 160;
pub const FREQUENCY_BINS: usize = WINDOW / 2 + 1;
/// In powers of ten under the loudest value.
const RANGE: f32 = 8.0;

pub struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    bands: MelBands,
}

impl Spectrogram {
    pub fn new(filters: &[f32]) -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(WINDOW),
            hann: (0..WINDOW).map(|i| (std::f32::consts::PI * i as f32 / WINDOW as f32).sin().powi(2)).collect(),
            bands: MelBands::new(filters, FREQUENCY_BINS),
        }
    }

    /// One row of bands for each of `frames` hops. The sound is followed by silence.
    pub fn of(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let (mut window, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut mel = Vec::new();
        for frame in 0..frames {
            for (i, (value, hann)) in window.iter_mut().zip(&self.hann).enumerate() {
                let sample = samples.get((frame * HOP + i).abs_diff(WINDOW / 2)).filter(|sample| sample.is_finite());
                *value = hann * sample.map_or(0.0, |sample| sample.clamp(-1.0, 1.0));
            }
            self.fft.process(&mut window, &mut spectrum).expect("the transform made its own buffers");
            mel.extend(self.bands.powers(|bin| spectrum[bin].norm_sqr()).map(|power| power.max(1e-10).log10()));
        }
        let floor = mel.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        mel.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        mel
    }
}
