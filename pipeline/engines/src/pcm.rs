//! 16-bit samples.

use std::io::{Seek, Write};

use hound::{SampleFormat, WavSpec, WavWriter};

/// For little-endian samples that arrive in pieces of any length.
#[derive(Default)]
pub struct Pcm16Reader {
    odd_byte: Option<u8>,
}

impl Pcm16Reader {
    pub fn samples(&mut self, bytes: &[u8]) -> Vec<f32> {
        let joined = [self.odd_byte.as_slice(), bytes].concat();
        let (pairs, rest) = joined.as_chunks();
        self.odd_byte = rest.first().copied();
        pairs.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32768.0).collect()
    }
}

pub fn to_i16(sample: f32) -> i16 {
    (sample * 32768.0).round() as i16
}

pub fn write_wav(output: impl Write + Seek, sample_rate: u32, samples: &[f32]) -> hound::Result<()> {
    let spec = WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut writer = WavWriter::new(output, spec)?;
    samples.iter().try_for_each(|&sample| writer.write_sample(to_i16(sample)))?;
    writer.finalize()
}

/// What is inaudible at the start of a clause is only delay.
pub(crate) fn without_opening_silence(mut samples: Vec<f32>) -> Vec<f32> {
    const AUDIBLE: f32 = 0.004;
    samples.drain(..samples.iter().position(|sample| sample.abs() > AUDIBLE).unwrap_or(samples.len()));
    samples
}
