//! How long a speaker has been silent, in frames. The detector alone is late at both ends of a pause: it holds on while
//! a voice dies away, for a time that varies with the room, and it misses the breath and soft consonant that come next.

use super::frames;

/// The speaker's level falls by about 3 dB a second.
const LEVEL_KEPT_PER_FRAME: f32 = 0.99;
/// Speech that ends 20 dB under that level was dying away, and counts towards the pause once that has come.
const FADED: f32 = 0.01;
const LONGEST_FADE: u64 = frames(144);
/// The "s" of a "yes" passes for a fade, and must leave time for a "but".
const LEAST_WITHOUT_SPEECH: u64 = frames(160);
/// Sound that is 4 dB over the quietest of the pause, and within 45 dB of the level, may be the speaker about to go on.
const RISEN: f32 = 2.5;
const FAINTEST_STIR: f32 = 0.000_03;
/// It may as well be the room, which must not hold a turn open.
const LONGEST_STIR: u64 = frames(224);
/// A breath in is the surest sign of more to come, so it holds the turn for twice as long as it lasts.
const HELD_BY_A_STIR: u64 = 2;

#[derive(Default)]
pub struct Pause {
    level: f32,
    quietest: f32,
    fade: u64,
    since_speech: u64,
    stir: u64,
    /// The energy of the last frames, since that of a room varies from one to the next.
    recent: [f32; 3],
}

impl Pause {
    pub fn speech(&mut self, energy: f32) {
        let level = energy.max(self.level * LEVEL_KEPT_PER_FRAME);
        let fade = if energy < level * FADED { LONGEST_FADE.min(self.fade + 1) } else { 0 };
        *self = Self { level, quietest: f32::MAX, fade, since_speech: 0, stir: 0, recent: [energy; 3] };
    }

    pub fn no_speech(&mut self, energy: f32) {
        self.since_speech += 1;
        self.recent = [self.recent[1], self.recent[2], energy];
        let energy = self.recent.iter().sum::<f32>() / 3.0;
        self.quietest = self.quietest.min(energy);
        if energy > (self.quietest * RISEN).max(self.level * FAINTEST_STIR) {
            self.stir = LONGEST_STIR.min(self.stir + HELD_BY_A_STIR);
        }
    }

    /// How many of the last frames of speech were only the voice dying away.
    pub fn fade(&self) -> u64 {
        self.fade
    }

    /// 0 while the detector hears speech, however soft.
    pub fn length(&self) -> u64 {
        if self.since_speech == 0 { 0 } else { self.since_speech + self.fade }
    }

    /// Frames in which something stirred do not count.
    pub fn has_lasted(&self, needed: u64) -> bool {
        self.length().saturating_sub(self.stir) >= needed && self.since_speech >= needed.min(LEAST_WITHOUT_SPEECH)
    }
}
