//! The log-mel spectrogram that Parakeet listens to.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use wilco_kernels::{MelBands, mel_filters};

pub const HOP: usize = 160;
pub const BANDS: usize = 128;
const WINDOW: usize = 400;
const TRANSFORM: usize = 512;
const BINS: usize = TRANSFORM / 2 + 1;
const PRE_EMPHASIS: f32 = 0.97;
const LEAST_POWER: f32 = 1.0 / (1 << 24) as f32;

pub struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    bands: MelBands,
}

impl Spectrogram {
    pub fn new() -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(TRANSFORM),
            hann: (0..WINDOW).map(|i| (std::f32::consts::PI * i as f32 / (WINDOW - 1) as f32).sin().powi(2)).collect(),
            bands: MelBands::new(&Vec::from_iter(mel_filters(BANDS, BINS)), BINS),
        }
    }

    /// One row for each whole hop, of which there must be two. Each band has a mean of 0 and a deviation of 1.
    pub fn of(&self, samples: &[f32]) -> Vec<f32> {
        let (frames, mut before) = (samples.len() / HOP, 0.0);
        let emphasised = samples.iter().map(|sample| {
            let sample = if sample.is_finite() { sample.clamp(-1.0, 1.0) } else { 0.0 };
            sample - PRE_EMPHASIS * std::mem::replace(&mut before, sample)
        });
        let padded = Vec::from_iter([0.0; WINDOW / 2].into_iter().chain(emphasised).chain([0.0; WINDOW / 2]));
        let (mut window, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut mel = Vec::with_capacity(frames * BANDS);
        for sound in padded.windows(WINDOW).step_by(HOP).take(frames) {
            window.fill(0.0);
            window.iter_mut().zip(sound).zip(&self.hann).for_each(|((value, sample), hann)| *value = sample * hann);
            self.fft.process(&mut window, &mut spectrum).expect("the transform made its own buffers");
            mel.extend(self.bands.powers(|bin| spectrum[bin].norm_sqr()).map(|power| (power + LEAST_POWER).ln()));
        }
        for band in 0..BANDS {
            let values = || mel[band..].iter().step_by(BANDS);
            let mean = values().sum::<f32>() / frames as f32;
            let deviation = (values().map(|value| (value - mean).powi(2)).sum::<f32>() / (frames - 1) as f32).sqrt();
            mel[band..].iter_mut().step_by(BANDS).for_each(|value| *value = (*value - mean) / (deviation + 1e-5));
        }
        mel
    }
}
