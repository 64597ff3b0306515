//! How a speaker's voice stood when they paused. Someone who means to go on holds their pitch and their loudness.

use std::collections::VecDeque;

use super::frames;

const KEPT: usize = frames(6400) as usize;
/// The last syllable or so, and the one before it.
const LAST: usize = frames(128) as usize;
const BEFORE: usize = frames(192) as usize;
const ENDING: usize = frames(240) as usize;

/// The pitch in semitones and the energy of each voiced frame.
#[derive(Default)]
pub struct Intonation(VecDeque<(f32, f32)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cadence {
    /// Semitones, up or down.
    pub moved: f32,
    /// Decibels under the rest of the turn.
    pub softened: f32,
}

impl Intonation {
    pub fn voiced(&mut self, hertz: f32, energy: f32) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        self.0.push_back((12.0 * hertz.log2(), energy));
    }

    pub fn voiced_frames(&self) -> u64 {
        self.0.len() as u64
    }

    /// None if there has been too little voice to tell.
    pub fn cadence(&self) -> Option<Cadence> {
        let (end, before) = (self.0.len(), self.0.len().checked_sub(LAST + BEFORE)?);
        // The median, since the tracker slips by an octave now and then.
        let [earlier, last] = [before..end - LAST, end - LAST..end].map(|range| {
            let mut pitches = Vec::from_iter(self.0.range(range).map(|(pitch, _)| *pitch));
            pitches.sort_by(f32::total_cmp);
            pitches[pitches.len() / 2]
        });
        let [usual, ending] = [0, end - ENDING]
            .map(|first| self.0.range(first..).map(|(_, energy)| energy).sum::<f32>() / (end - first) as f32);
        Some(Cadence { moved: (last - earlier).abs(), softened: 10.0 * (usual / ending).log10() })
            .filter(|it| it.softened.is_finite())
    }
}
