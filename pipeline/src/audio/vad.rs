//! Voice activity, one frame at a time.

use webrtc_vad::{SampleRate, Vad, VadMode};

use super::to_i16;

/// Samples in a frame, at the recognisers' rate.
pub const FRAME: usize = 256;
pub const FRAME_MS: u64 = 16;
const WEBRTC_FRAME: usize = 160;
const LEAST_EARSHOT_SCORE: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VadKind {
    /// A frame is speech when the two detectors agree that it is.
    #[default]
    Both,
    Earshot,
    Webrtc,
}

pub struct Detector {
    earshot: Option<Box<earshot::Detector>>,
    webrtc: Option<Webrtc>,
}

struct Webrtc {
    vad: Vad,
    waiting: Vec<i16>,
}

// SAFETY: `Vad` holds the only pointer to a libfvad instance, which is plain memory tied to no thread.
#[allow(unsafe_code)]
unsafe impl Send for Webrtc {}

impl Detector {
    pub fn new(kind: VadKind) -> Self {
        let webrtc = || Webrtc {
            vad: Vad::new_with_rate_and_mode(SampleRate::Rate16kHz, VadMode::Aggressive),
            waiting: Vec::new(),
        };
        Self {
            earshot: (kind != VadKind::Webrtc).then(earshot::Detector::default_boxed),
            webrtc: (kind != VadKind::Earshot).then(webrtc),
        }
    }

    pub fn is_speech(&mut self, frame: &[f32; FRAME]) -> bool {
        let frame = frame.map(to_i16);
        let earshot_says =
            self.earshot.as_mut().is_none_or(|earshot| earshot.predict_i16(&frame) > LEAST_EARSHOT_SCORE);
        let webrtc_says = self.webrtc.as_mut().is_none_or(|webrtc| webrtc.is_speech(&frame));
        earshot_says && webrtc_says
    }
}

impl Webrtc {
    /// Its frames are shorter than ours: the latest decides.
    fn is_speech(&mut self, frame: &[i16]) -> bool {
        self.waiting.extend_from_slice(frame);
        let mut speech = false;
        while self.waiting.len() >= WEBRTC_FRAME {
            speech = self.vad.is_voice_segment(&self.waiting[..WEBRTC_FRAME]) == Ok(true);
            self.waiting.drain(..WEBRTC_FRAME);
        }
        speech
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::wav;

    #[test]
    fn every_kind_tells_speech_from_silence() {
        let clip = wav::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../audio-fixtures/note.wav").as_ref()).unwrap();
        for kind in [VadKind::Both, VadKind::Earshot, VadKind::Webrtc] {
            let mut detector = Detector::new(kind);
            assert!((0..50).all(|_| !detector.is_speech(&[0.0; FRAME])), "{kind:?}");
            let frames = clip.samples.as_chunks().0;
            let speech = frames.iter().filter(|frame| detector.is_speech(frame)).count();
            assert!(speech * 2 > frames.len(), "{kind:?}: {speech} of {}", frames.len());
        }
    }
}
