//! The caller's audio: cut into judged frames, and kept for the recogniser.

use std::{collections::VecDeque, ops::Range};

use super::{Detector, FRAME, FRAME_MS, VadKind};
use crate::turns::Frame;

/// Longer than any piece of a turn. The oldest frames are overwritten.
const KEPT_FRAMES: usize = 30_000 / FRAME_MS as usize;

pub struct Microphone {
    detector: Detector,
    unframed: VecDeque<f32>,
    kept: VecDeque<[f32; FRAME]>,
    /// Frames are numbered from 0, and this is the number of the oldest one kept.
    first_kept: u64,
}

impl Microphone {
    pub fn new(vad: VadKind) -> Self {
        Self { detector: Detector::new(vad), unframed: VecDeque::new(), kept: VecDeque::new(), first_kept: 0 }
    }

    pub fn receive(&mut self, samples: Vec<f32>) {
        self.unframed.extend(samples);
    }

    pub fn next_frame(&mut self) -> Option<Frame> {
        self.unframed.get(FRAME - 1)?;
        let samples: [f32; FRAME] = std::array::from_fn(|i| self.unframed[i]);
        self.unframed.drain(..FRAME);
        if self.kept.len() == KEPT_FRAMES {
            self.kept.pop_front();
            self.first_kept += 1;
        }
        self.kept.push_back(samples);
        Some(Frame { speech: self.detector.is_speech(&samples), energy: samples.iter().map(|s| s * s).sum() })
    }

    pub fn samples(&self, frames: Range<u64>) -> Vec<f32> {
        let index = |frame: u64| (frame.saturating_sub(self.first_kept) as usize).min(self.kept.len());
        self.kept.range(index(frames.start)..index(frames.end)).flatten().copied().collect()
    }
}
