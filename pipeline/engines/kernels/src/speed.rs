//! How fast this machine multiplies, which decides the models that it is offered.

use std::time::Instant;

use crate::{Linear, Quantised};

const ROWS: usize = 64;
const INPUTS: usize = 1024;
const OUTPUTS: usize = 2048;
/// The best is taken, since other programs only ever slow one down.
const TRIES: usize = 12;

/// Billions of 8-bit multiplications a second, on the rayon pool that it is called in.
pub fn multiplications_a_second() -> f64 {
    let weights = Quantised { integers: vec![1; INPUTS * OUTPUTS], scales: vec![1.0; OUTPUTS] };
    let layer = Linear::of(weights, vec![0.0; OUTPUTS]);
    let seconds = |_| {
        let (input, began) = (vec![1.0; ROWS * INPUTS], Instant::now());
        std::hint::black_box(layer.apply(input));
        began.elapsed().as_secs_f64()
    };
    (ROWS * INPUTS * OUTPUTS) as f64 / (0..TRIES).map(seconds).fold(f64::MAX, f64::min) / 1e9
}
