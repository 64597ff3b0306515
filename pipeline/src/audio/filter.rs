//! Butterworth filters at the recognisers' rate.

use biquad::{Biquad, Coefficients, DirectForm2Transposed, Q_BUTTERWORTH_F32, ToHertz, Type};
use wilco_engines::RECOGNITION_RATE;

pub type Filter = DirectForm2Transposed<f32>;
pub type Band = [Filter; 2];

pub fn filter(kind: Type<f32>, hertz: u32) -> Filter {
    let coefficients = Coefficients::from_params(kind, RECOGNITION_RATE.hz(), hertz.hz(), Q_BUTTERWORTH_F32);
    Filter::new(coefficients.expect("the cut is under half the rate"))
}

pub fn band((lowest, highest): (u32, u32)) -> Band {
    [filter(Type::HighPass, lowest), filter(Type::LowPass, highest)]
}

pub fn through(band: &mut Band, sample: f32) -> f32 {
    band.iter_mut().fold(sample, |sample, filter| filter.run(sample))
}
