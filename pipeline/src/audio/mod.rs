//! Signal handling: codecs, resampling and voice activity.

mod codec;
mod echo;
pub mod file;
mod filter;
mod microphone;
mod pitch;
mod quiet;
mod recorder;
mod resample;
mod vad;

pub use codec::{Codec, Decoder, Encoder, Format};
pub(crate) use microphone::Microphone;
pub(crate) use quiet::Quiet;
pub(crate) use recorder::Recorder;
pub use resample::{Resampler, resample};
pub use vad::{Detector, FRAME, FRAME_MS, Judgement, VadKind, loud_frames};
use wilco_engines::to_i16;

#[derive(Debug, thiserror::Error)]
pub enum AudioError {
    #[error("a sample rate of {0} Hz is not supported. Use one from 8000 to 48000")]
    Rate(u32),
    #[error("the audio frame is not valid Opus ({0}). Send one raw packet in each binary frame")]
    Opus(#[from] opus::Error),
    #[error("the audio could not be resampled: {0}")]
    Resample(String),
    #[error(
        "{path} could not be read: {cause}. Check the path, and that it is a WAV, m4a, mp3, flac, ogg or opus file"
    )]
    Unread { path: String, cause: String },
    #[error("{path} could not be written: {cause}. Check its folder, and the free space")]
    Unwritten { path: String, cause: String },
}

#[cfg(test)]
pub(crate) fn tone(hertz: f32, rate: u32, samples: usize) -> Vec<f32> {
    (0..samples).map(|i| 0.5 * (i as f32 * hertz / rate as f32 * std::f32::consts::TAU).sin()).collect()
}
