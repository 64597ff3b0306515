//! WAV files, for the commands that run the engines on files.

use std::{fs::File, io::BufWriter, path::Path};

use hound::{SampleFormat, WavReader};
use wilco_engines::{Sound, write_wav};

use super::AudioError;

/// Reads integer or floating-point samples, mixing the channels to mono.
pub fn read(path: &Path) -> Result<Sound, AudioError> {
    let read = || {
        let reader = WavReader::open(path)?;
        let spec = reader.spec();
        if !(4000..=384_000).contains(&spec.sample_rate) {
            return Err(hound::Error::FormatError("its sample rate is out of range"));
        }
        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        let samples: hound::Result<Vec<f32>> = match spec.sample_format {
            SampleFormat::Float => reader.into_samples().collect(),
            SampleFormat::Int => reader.into_samples::<i32>().map(|s| s.map(|s| s as f32 / full_scale)).collect(),
        };
        let mix = |channels: &[f32]| channels.iter().sum::<f32>() / channels.len() as f32;
        Ok(Sound { rate: spec.sample_rate, samples: samples?.chunks(spec.channels.max(1).into()).map(mix).collect() })
    };
    read().map_err(|cause| AudioError::Wav { path: path.display().to_string(), cause })
}

/// Writes 16-bit mono.
pub fn write(path: &Path, sound: &Sound) -> Result<(), AudioError> {
    let write = || write_wav(BufWriter::new(File::create(path)?), sound.rate, &sound.samples);
    write().map_err(|cause| AudioError::Wav { path: path.display().to_string(), cause })
}
