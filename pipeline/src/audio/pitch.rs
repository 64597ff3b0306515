//! The pitch of a voice, by de Cheveigné and Kawahara's YIN.

use wilco_engines::RECOGNITION_RATE;

use super::{
    FRAME,
    filter::{Band, band, through},
};

/// Only the first few harmonics matter, so every other sample is left out.
const RATE: f32 = RECOGNITION_RATE as f32 / 2.0;
const HARMONICS_HERTZ: (u32, u32) = (100, 1200);
const WINDOW: usize = 192;
/// From 60 Hz to 1 kHz. That is wider than speech, so that a cry or a squeak is not taken for its lower octave.
const LONGEST_PERIOD: usize = 133;
const SHORTEST_PERIOD: usize = 8;
/// How much of a sound's power may fail to repeat.
const CLEARLY_PERIODIC: f32 = 0.15;
const BARELY_PERIODIC: f32 = 0.3;

pub struct PitchTracker {
    band: Band,
    recent: [f32; WINDOW + LONGEST_PERIOD],
}

impl PitchTracker {
    pub fn new() -> Self {
        Self { band: band(HARMONICS_HERTZ), recent: [0.0; WINDOW + LONGEST_PERIOD] }
    }

    pub fn hear(&mut self, frame: &[f32; FRAME]) {
        let filtered = frame.map(|sample| through(&mut self.band, sample));
        self.recent.rotate_left(FRAME / 2);
        self.recent.iter_mut().rev().zip(filtered.iter().rev().step_by(2)).for_each(|(kept, sample)| *kept = *sample);
    }

    /// In hertz. None if the latest sound has none.
    pub fn pitch(&self) -> Option<f32> {
        let (latest, mut total, mut best) = (&self.recent[LONGEST_PERIOD..], 0.0, (1, 1.0));
        for period in 1..=LONGEST_PERIOD {
            let difference: f32 =
                latest.iter().zip(&self.recent[LONGEST_PERIOD - period..]).map(|(a, b)| (a - b) * (a - b)).sum();
            total += difference;
            let roughness = difference * period as f32 / total;
            if period >= SHORTEST_PERIOD && roughness < best.1 {
                best = (period, roughness);
            } else if best.1 < CLEARLY_PERIODIC {
                break;
            }
        }
        (best.1 < BARELY_PERIODIC).then_some(RATE / best.0 as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::tone;

    fn pitch_of(samples: &[f32]) -> Option<f32> {
        let mut tracker = PitchTracker::new();
        samples.as_chunks().0.iter().for_each(|frame| tracker.hear(frame));
        tracker.pitch()
    }

    #[test]
    fn a_voice_has_the_pitch_of_its_lowest_harmonic_and_hiss_has_none() {
        for hertz in [85.0, 140.0, 230.0, 500.0] {
            let [low, high] = [hertz, 2.0 * hertz].map(|hertz| tone(hertz, RECOGNITION_RATE, 8 * FRAME));
            let found = pitch_of(&Vec::from_iter(low.iter().zip(high).map(|(low, high)| low + high))).unwrap();
            assert!((found / hertz - 1.0).abs() < 0.03, "{found} for {hertz}");
        }
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(pitch_of(&Vec::from_iter((0..8 * FRAME).map(|_| random.f32() - 0.5))), None);
        assert_eq!(pitch_of(&[0.0; 8 * FRAME]), None);
    }
}
