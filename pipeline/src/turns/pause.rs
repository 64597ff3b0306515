//! How long a speaker has been silent, in frames. The detector alone is late at both ends of a pause: it holds on while
//! a voice dies away, for a time that varies with the room, and it misses the breath and soft consonant that come next.

use super::frames;
use crate::audio::Quiet;

/// The speaker's level falls by about 3 dB a second.
const LEVEL_KEPT_PER_FRAME: f32 = 0.99;
/// Speech that ends 20 dB under that level was dying away, and counts towards the pause once that has come.
const FADED: f32 = 0.01;
const LONGEST_FADE: u64 = frames(144);
/// A fade may have been a soft syllable, with the closed lips of a "p" or a "b" after it.
const LEAST_WITHOUT_SPEECH: u64 = frames(80);
/// The "s" of a "yes" passes for a fade too, and must leave time for a "but".
const LEAST_AFTER_ONE_WORD: u64 = frames(160);
/// By then the room of someone who has finished is quiet again. Someone who will go on is drawing breath.
const ROOM_SETTLES: u64 = frames(176);
/// Decibels over the room's quiet: where a frame begins to count as a stir, and where it counts in full.
const STIR: (f32, f32) = (3.0, 8.0);
/// More than it lasts, so that the turn is still open when the breath gives way to speech.
const HELD_BY_A_STIR: f32 = 1.5;
/// It may as well be a noise, which must not hold a turn open.
const LONGEST_HOLD: u64 = frames(208);
/// Nothing that is 70 dB under the speaker's level is a breath.
const QUIETEST_ROOM: f32 = 1e-7;
/// About that of a 16-bit sample's last bit. Less comes from a muted or gated microphone, and says nothing of the room.
const MUTED: f32 = 1e-8;

/// What the microphone has lately heard in the band of a breath.
#[derive(Default)]
pub struct Room(Quiet);

impl Room {
    pub fn hear(&mut self, breath_energy: f32) {
        self.0.hear(if breath_energy > MUTED { breath_energy } else { f32::INFINITY });
    }

    /// From 0 to 1.
    fn stir(&self, level: f32) -> f32 {
        let decibels = 10.0 * (self.0.latest() / self.0.least().max(level * QUIETEST_ROOM)).log10();
        if decibels.is_finite() { ((decibels - STIR.0) / (STIR.1 - STIR.0)).clamp(0.0, 1.0) } else { 0.0 }
    }
}

#[derive(Default)]
pub struct Pause {
    level: f32,
    fade: u64,
    since_speech: u64,
    /// In frames.
    hold: f32,
}

impl Pause {
    pub fn speech(&mut self, energy: f32) {
        let level = energy.max(self.level * LEVEL_KEPT_PER_FRAME);
        let fade = if energy < level * FADED { LONGEST_FADE.min(self.fade + 1) } else { 0 };
        *self = Self { level, fade, ..Self::default() };
    }

    pub fn no_speech(&mut self, room: &Room) {
        self.since_speech += 1;
        if self.length() > ROOM_SETTLES {
            self.hold += HELD_BY_A_STIR * room.stir(self.level);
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
    pub fn has_lasted(&self, needed: u64, is_after_one_word: bool) -> bool {
        let hold = LONGEST_HOLD.min(self.hold.round() as u64);
        let least = if is_after_one_word { LEAST_AFTER_ONE_WORD } else { LEAST_WITHOUT_SPEECH };
        self.length().saturating_sub(hold) >= needed && self.since_speech >= needed.min(least)
    }
}
