//! Recognises Wilco's own voice coming back through the microphone, where the browser has not cancelled it.
//!
//! The microphone's last moments are matched against what was being played. Once they match, a frame is echo unless
//! it is well above the level that the match predicts, so speech on top of the echo still counts.

use std::{collections::VecDeque, ops::Range};

use realfft::RealFftPlanner;
use wilco_engines::{RECOGNITION_RATE, Sound};

use super::{AudioError, FRAME, Resampler};

const fn samples(ms: usize) -> usize {
    ms * RECOGNITION_RATE as usize / 1000
}

const WINDOW: usize = samples(128);
/// Around the last report of playback: the way back may be slow, and the report may be old.
const LATEST: usize = samples(1000);
const EARLIEST: usize = samples(600);
/// Correlations. Two different sentences in the same voice stay under the first.
const FOUND: f32 = 0.6;
const STILL_THERE: f32 = 0.35;
/// A match lasts this long without being seen again, which covers a room's reverberation.
const HOLD: usize = samples(192);
/// In energy: 6 dB.
const LOUDER_THAN_ECHO: f32 = 4.0;
const REVERBERATION_KEPT_PER_FRAME: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Other,
    /// It matches, but so far for so short a time that it may be chance.
    ProbablyEcho,
    Echo,
}

#[derive(Default)]
pub struct EchoGuard {
    /// Oldest first.
    tapes: Vec<Tape>,
    window: VecDeque<f32>,
    emphasis: Emphasis,
    /// How many samples the microphone has given. It is the only clock here.
    now: usize,
    matched: Option<Match>,
    transforms: Option<RealFftPlanner<f32>>,
}

/// The sound of one utterance.
struct Tape {
    utterance: u32,
    samples: Vec<f32>,
    resampler: (u32, Resampler),
    emphasis: Emphasis,
    played: usize,
    moved_at: usize,
    finished: bool,
}

struct Match {
    utterance: u32,
    /// Where on the tape the window ends.
    end: usize,
    gain: f32,
    predicted: f32,
    found_at: usize,
    seen_at: usize,
}

/// Flattens the spectrum of speech. Otherwise any two vowels of one pitch would match.
#[derive(Default)]
struct Emphasis(f32);

impl Emphasis {
    fn of(&mut self, sample: f32) -> f32 {
        sample - 0.97 * std::mem::replace(&mut self.0, sample)
    }
}

impl EchoGuard {
    pub fn sent(&mut self, utterance: u32, sound: &Sound) -> Result<(), AudioError> {
        let resampler = || Resampler::new(sound.rate, RECOGNITION_RATE).map(|resampler| (sound.rate, resampler));
        if self.tapes.last().is_none_or(|tape| tape.utterance != utterance) {
            let (samples, emphasis, played, finished) = Default::default();
            let (resampler, moved_at) = (resampler()?, self.now);
            self.tapes.push(Tape { utterance, samples, resampler, emphasis, played, moved_at, finished });
        }
        let Some(tape) = self.tapes.last_mut() else { return Ok(()) };
        if tape.resampler.0 != sound.rate {
            tape.resampler = resampler()?;
        }
        tape.samples.extend(tape.resampler.1.push(&sound.samples)?.into_iter().map(|sample| tape.emphasis.of(sample)));
        Ok(())
    }

    pub fn played(&mut self, utterance: u32, ms: f64) {
        for tape in self.tapes.iter_mut().filter(|tape| tape.utterance == utterance) {
            let played = tape.samples.len().min((ms * samples(1) as f64) as usize);
            if played > tape.played {
                (tape.played, tape.moved_at) = (played, self.now);
            }
        }
    }

    /// Only the last one to finish can still be in the air. The next one starts now.
    pub fn finished(&mut self, utterance: u32) {
        if self.tapes.iter().any(|tape| tape.utterance == utterance) {
            self.tapes.retain(|tape| !tape.finished);
            for tape in &mut self.tapes {
                (tape.finished, tape.moved_at) = (tape.utterance == utterance, self.now);
            }
        }
    }

    /// Takes every frame. The costly search is made only for those that sound like `speech`.
    pub fn judge(&mut self, frame: &[f32; FRAME], speech: bool) -> Verdict {
        self.now += FRAME;
        self.window.extend(frame.iter().map(|&sample| self.emphasis.of(sample)));
        self.window.drain(..self.window.len().saturating_sub(WINDOW));
        self.tapes.retain(|tape| !tape.finished || self.now - tape.moved_at < LATEST);
        self.matched.take_if(|matched| self.now - matched.seen_at > HOLD);
        if self.tapes.is_empty() {
            return Verdict::Other;
        }
        let window = self.window.make_contiguous().to_vec();
        if let Some(matched) = &mut self.matched {
            matched.end += FRAME;
        }
        match self.follow(&window) {
            Verdict::Other if speech && self.search(&window) => self.follow(&window),
            verdict => verdict,
        }
    }

    fn follow(&mut self, window: &[f32]) -> Verdict {
        let Some(matched) = &mut self.matched else { return Verdict::Other };
        let Some(tape) = self.tapes.iter().find(|tape| tape.utterance == matched.utterance) else {
            return Verdict::Other;
        };
        let ours = tape.before(matched.end, window.len());
        if correlation(dot(window, &ours), dot(window, window), dot(&ours, &ours)) >= STILL_THERE {
            matched.seen_at = self.now;
        }
        let last_frame = |sound: &[f32]| dot(&sound[sound.len() - FRAME..], &sound[sound.len() - FRAME..]);
        matched.predicted = (matched.gain * last_frame(&ours)).max(matched.predicted * REVERBERATION_KEPT_PER_FRAME);
        match last_frame(window) <= LOUDER_THAN_ECHO * matched.predicted {
            true if matched.seen_at - matched.found_at >= WINDOW => Verdict::Echo,
            true => Verdict::ProbablyEcho,
            false => Verdict::Other,
        }
    }

    /// Returns whether it found a match.
    fn search(&mut self, window: &[f32]) -> bool {
        let playing = self.tapes.iter().take(2).filter(|tape| self.now - tape.moved_at < LATEST);
        let transforms = self.transforms.get_or_insert_with(RealFftPlanner::new);
        let candidates = playing.filter_map(|tape| {
            let ends = tape.played.saturating_sub(LATEST)..tape.played + EARLIEST;
            best_match(window, tape, ends, transforms).map(|(score, end)| (score, end, tape))
        });
        let Some((FOUND.., end, tape)) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)) else { return false };
        let ours = tape.before(end, window.len());
        let same = |matched: &Match| matched.utterance == tape.utterance && matched.end.abs_diff(end) < FRAME;
        let (found_at, predicted) =
            self.matched.take().filter(same).map_or((self.now, 0.0), |m| (m.found_at, m.predicted));
        let gain = dot(window, window) / dot(&ours, &ours);
        self.matched = Some(Match { utterance: tape.utterance, end, gain, predicted, found_at, seen_at: self.now });
        true
    }
}

impl Tape {
    /// With silence where the tape has no sound.
    fn before(&self, end: usize, length: usize) -> Vec<f32> {
        let at = |index: usize| index.checked_sub(length).and_then(|index| self.samples.get(index)).copied();
        (end..end + length).map(|index| at(index).unwrap_or_default()).collect()
    }
}

/// The correlation of `window` with the stretch of tape that is most like it, and where that ends.
fn best_match(window: &[f32], tape: &Tape, ends: Range<usize>, fft: &mut RealFftPlanner<f32>) -> Option<(f32, usize)> {
    let ours = tape.before(ends.end, ends.len() + window.len());
    let size = ours.len().next_power_of_two();
    let (forward, inverse) = (fft.plan_fft_forward(size), fft.plan_fft_inverse(size));
    let spectrum = |sound: &[f32]| {
        let (mut input, mut output) = (sound.to_vec(), forward.make_output_vec());
        input.resize(size, 0.0);
        forward.process(&mut input, &mut output).ok().map(|()| output)
    };
    let mut product: Vec<_> = spectrum(&ours)?.iter().zip(spectrum(window)?).map(|(a, b)| a * b.conj()).collect();
    let mut dots = inverse.make_output_vec();
    inverse.process(&mut product, &mut dots).ok()?;

    let (heard, mut energy) = (dot(window, window), f64::from(dot(&ours[..window.len()], &ours[..window.len()])));
    let scores = ends.enumerate().map(|(start, end)| {
        // An echo is not louder than its source, and faint stretches would only magnify rounding errors.
        let score = correlation(dots[start] / size as f32, heard, heard.max(energy as f32));
        energy += f64::from(ours[start + window.len()]).powi(2) - f64::from(ours[start]).powi(2);
        (score, end)
    });
    scores.max_by(|a, b| a.0.total_cmp(&b.0))
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Of either sign, since a speaker may be wired either way round.
fn correlation(dot: f32, energy: f32, other_energy: f32) -> f32 {
    dot.abs() / (energy * other_energy).sqrt().max(1e-9)
}
