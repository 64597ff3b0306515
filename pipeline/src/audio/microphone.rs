//! The caller's audio: cut into judged frames, and kept for the recogniser.

use std::{collections::VecDeque, ops::Range};

use super::{
    Detector, FRAME, FRAME_MS, Judgement, VadKind,
    echo::{EchoGuard, Verdict},
    filter::{Band, band, through},
};
use crate::turns::Frame;

/// Longer than any piece of a turn. The oldest frames are overwritten.
const KEPT_FRAMES: usize = 30_000 / FRAME_MS as usize;
/// Fans and reverberation lie mostly under this band, and hiss over it.
const BREATH_HERTZ: (u32, u32) = (800, 3500);

pub struct Microphone {
    /// It has to be told what is being played.
    pub echo: EchoGuard,
    detector: Detector,
    breath_band: Band,
    unframed: VecDeque<f32>,
    kept: VecDeque<[f32; FRAME]>,
    /// Frames are numbered from 0, and this is the number of the oldest one kept.
    first_kept: u64,
}

impl Microphone {
    pub fn new(vad: VadKind) -> Self {
        let (echo, unframed, kept, first_kept) = Default::default();
        Self { echo, detector: Detector::new(vad), breath_band: band(BREATH_HERTZ), unframed, kept, first_kept }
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
        let Judgement { speech, like_speech, pitch, energy } = self.detector.judge(&samples);
        let verdict = self.echo.judge(&samples, like_speech);
        // Our own words must not open the transcript of someone who cuts in.
        self.kept.push_back(if verdict == Verdict::Echo { [0.0; FRAME] } else { samples });
        let breath_energy = samples.iter().map(|&sample| through(&mut self.breath_band, sample).powi(2)).sum();
        let is_theirs = verdict == Verdict::Other;
        Some(Frame { speech: speech && is_theirs, like_speech: like_speech && is_theirs, energy, breath_energy, pitch })
    }

    pub fn samples(&self, frames: Range<u64>) -> Vec<f32> {
        let index = |frame: u64| (frame.saturating_sub(self.first_kept) as usize).min(self.kept.len());
        self.kept.range(index(frames.start)..index(frames.end)).flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use wilco_engines::{RECOGNITION_RATE, Sound};

    use super::*;
    use crate::audio::{file, tone};

    const MS: usize = RECOGNITION_RATE as usize / 1000;
    /// Each path's delay in samples, and its gain.
    const DIRECT: &[(usize, f32)] = &[(150 * MS, 0.178)];
    const ROOM: &[(usize, f32)] =
        &[(400 * MS, -0.3), (403 * MS + 5, 0.1), (411 * MS + 3, -0.1), (427 * MS + 9, 0.07), (460 * MS + 1, 0.05)];

    fn clip(name: &str) -> Vec<f32> {
        file::read(format!("{}/../audio-fixtures/{name}.wav", env!("CARGO_MANIFEST_DIR")).as_ref()).unwrap().samples
    }

    /// Which frames count as speech while `reply` comes back by `paths`, and `user` starts at 1 s.
    fn speech(reply: &[f32], paths: &[(usize, f32)], user: &[f32]) -> Vec<bool> {
        let mut microphone = Microphone::new(VadKind::Both);
        microphone.echo.sent(1, &Sound { rate: RECOGNITION_RATE, samples: reply.to_vec() }).unwrap();
        let late = |sound: &[f32], at: usize, by| at.checked_sub(by).and_then(|at| sound.get(at)).map_or(0.0, |s| *s);
        let heard =
            |at| late(user, at, 1000 * MS) + paths.iter().map(|&(by, gain)| gain * late(reply, at, by)).sum::<f32>();
        let frame = |start: usize| {
            if start.is_multiple_of(12 * FRAME) {
                microphone.echo.played(1, (start / MS) as f64);
            }
            if start / FRAME == reply.len() / FRAME {
                microphone.echo.played(1, f64::MAX);
                microphone.echo.finished(1);
            }
            microphone.receive((start..start + FRAME).map(heard).collect());
            microphone.next_frame().unwrap().speech
        };
        (0..3600 * MS).step_by(FRAME).map(frame).collect()
    }

    /// The first frame of the first run that would begin a turn.
    fn turn_begins(speech: &[bool]) -> Option<usize> {
        speech.windows(3).position(|run| run == [true; 3])
    }

    #[test]
    fn hum_has_little_of_a_frames_energy() {
        let [hum, voice] = [50.0, 500.0].map(|hertz| {
            let mut microphone = Microphone::new(VadKind::Both);
            microphone.receive(tone(hertz, RECOGNITION_RATE, 10 * FRAME));
            std::iter::from_fn(|| microphone.next_frame()).last().unwrap().energy
        });
        assert!(voice > 30.0 && hum < voice / 100.0, "{hum} and {voice}");
    }

    #[test]
    fn echo_begins_no_turn_from_its_first_word_to_its_tail() {
        for (reply, paths) in [("note", DIRECT), ("change", DIRECT), ("note", ROOM), ("hot-word", ROOM)] {
            assert_eq!(turn_begins(&speech(&clip(reply), paths, &[])), None, "{reply} by {paths:?}");
        }
    }

    #[test]
    fn speech_in_the_same_voice_is_heard_as_soon_over_a_reply_and_its_echo() {
        for (user, paths) in [("interrupt", DIRECT), ("no", ROOM), ("question", &[]), ("yes", &[])] {
            let alone = turn_begins(&speech(&[], &[], &clip(user))).unwrap();
            let over = turn_begins(&speech(&clip("note"), paths, &clip(user))).unwrap();
            assert!(over.abs_diff(alone) <= 3, "{user}: frame {over} instead of {alone}");
        }
    }
}
