//! The least energy that the microphone has lately heard, which is the room's own.

use std::collections::VecDeque;

use super::FRAME_MS;

/// Speech has a gap in this long.
const KEPT: usize = 3200 / FRAME_MS as usize;
/// The energy of a room varies from one frame to the next.
const SMOOTHED: usize = 3;

#[derive(Default)]
pub struct Quiet(VecDeque<f32>);

impl Quiet {
    pub fn hear(&mut self, energy: f32) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back(energy);
    }

    pub fn frames_heard(&self) -> usize {
        self.0.len()
    }

    /// Infinite until enough has been heard.
    pub fn least(&self) -> f32 {
        (SMOOTHED..=self.0.len()).map(|end| self.smoothed(end)).fold(f32::INFINITY, f32::min)
    }

    pub fn latest(&self) -> f32 {
        self.smoothed(self.0.len())
    }

    fn smoothed(&self, end: usize) -> f32 {
        self.0.range(end.saturating_sub(SMOOTHED)..end).sum::<f32>() / SMOOTHED as f32
    }
}
