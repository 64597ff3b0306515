//! Mel bands, for the recognisers' spectrograms.

use std::ops::Range;

/// Triangles of equal area from 0 to 8 kHz on Slaney's scale, which is linear below 1 kHz and logarithmic above.
pub fn mel_filters(bands: usize, bins: usize) -> impl Iterator<Item = f32> {
    let log_step = 6.4_f64.ln() / 27.0;
    let top = 15.0 + 8.0_f64.ln() / log_step;
    let edge = move |i: usize| match top * i as f64 / (bands + 1) as f64 {
        mel if mel < 15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * (log_step * (mel - 15.0)).exp(),
    };
    (0..bands).flat_map(move |band| {
        let (low, centre, high) = (edge(band), edge(band + 1), edge(band + 2));
        (0..bins).map(move |bin| {
            let hertz = bin as f64 * 8000.0 / (bins - 1) as f64;
            let height = ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre)).max(0.0);
            (height * 2.0 / (high - low)) as f32
        })
    })
}

/// The weights of each band, for the few bins where they are not zero.
pub struct MelBands(Vec<(Range<usize>, Vec<f32>)>);

impl MelBands {
    pub fn new(filters: &[f32], bins: usize) -> Self {
        let band = |weights: &[f32]| {
            let used = |weight: &f32| *weight != 0.0;
            let bins = weights.iter().position(used).unwrap_or(0)..weights.iter().rposition(used).map_or(0, |i| i + 1);
            (bins.clone(), weights[bins].to_vec())
        };
        Self(filters.chunks_exact(bins).map(band).collect())
    }

    pub fn powers(&self, power_of_bin: impl Fn(usize) -> f32) -> impl Iterator<Item = f32> {
        self.0.iter().map(move |(bins, weights)| bins.clone().zip(weights).map(|(bin, w)| power_of_bin(bin) * w).sum())
    }
}
