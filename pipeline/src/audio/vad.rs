//! Voice activity, one frame at a time.

use std::collections::BTreeSet;

use biquad::{Biquad, Type};
use webrtc_vad::{SampleRate, Vad, VadMode};

use super::{
    Quiet,
    filter::{Filter, filter},
    pitch::PitchTracker,
    to_i16,
};

/// Samples in a frame, at the recognisers' rate.
pub const FRAME: usize = 256;
pub const FRAME_MS: u64 = 16;
const WEBRTC_FRAME: usize = 160;
/// Hum and rumble lie under this, and would hide the end of a voice.
const LOWEST_HERTZ: u32 = 200;
const LEAST_EARSHOT_SCORE: f32 = 0.5;
/// A vowel scores higher, and has about the same pitch for two frames in a row.
const LEAST_SCORE_OF_A_VOWEL: f32 = 0.7;
const WIDEST_GLIDE: f32 = 1.22;
/// Above it are cries and squeaks.
const HIGHEST_VOICE: f32 = 400.0;
/// Speech never goes long without a vowel. These are the frames that it may: at its start, and after one.
const BEFORE_A_VOWEL: f32 = 8.0;
const AFTER_A_VOWEL: f32 = 20.0;
/// What a frame that is too high costs of those, and what one of silence gives back.
const TOO_HIGH: f32 = 3.0;
const SILENT: f32 = 0.125;
const DEEPEST_DOUBT: f32 = -4.0;
/// The chatter of a café and the drone of an engine have a pitch too, but stay within 9 dB of their quietest.
const OVER_THE_ROOM: f32 = 8.0;
/// Sooner, all that was heard may be the first word.
const FRAMES_TO_KNOW_THE_ROOM: usize = 16;
/// What is also 12 dB under the speaker's vowels is the room going on after them, once it has lasted so many frames.
const UNDER_THE_SPEAKER: f32 = 0.063;
const LONGEST_DIP: u32 = 3;
/// The speaker's level falls by about 1 dB a second.
const LEVEL_KEPT_PER_FRAME: f32 = 0.997;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VadKind {
    /// A frame is speech when the two detectors agree that it is, and a voice stands out in it or near it.
    #[default]
    Both,
    Earshot,
    Webrtc,
}

pub struct Detector {
    earshot: Option<Box<earshot::Detector>>,
    webrtc: Option<Webrtc>,
    tracker: PitchTracker,
    high_pass: Filter,
    /// None if the detectors alone decide.
    voice: Option<Voice>,
}

/// Whether a sound that is like speech is the voice of someone at the microphone.
#[derive(Default)]
struct Voice {
    room: Quiet,
    /// The energy of their loudest recent vowel.
    level: f32,
    /// Frames since the sound was last more than the room's.
    dip: u32,
    /// For how many more frames a sound with no vowel passes for speech.
    credit: f32,
    last_pitch: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Judgement {
    pub speech: bool,
    /// It is speech, or would be but for its lack of a voice, as a whisper is.
    pub like_speech: bool,
    /// In hertz, if it has a human voice's.
    pub pitch: Option<f32>,
    /// Without hum.
    pub energy: f32,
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
            tracker: PitchTracker::new(),
            high_pass: without_hum(),
            voice: (kind == VadKind::Both).then(|| Voice { credit: BEFORE_A_VOWEL, ..Voice::default() }),
        }
    }

    pub fn is_speech(&mut self, frame: &[f32; FRAME]) -> bool {
        self.judge(frame).speech
    }

    pub fn judge(&mut self, frame: &[f32; FRAME]) -> Judgement {
        self.tracker.hear(frame);
        let energy = frame.iter().map(|&sample| self.high_pass.run(sample).powi(2)).sum();
        let frame = frame.map(to_i16);
        let score = self.earshot.as_mut().map_or(1.0, |earshot| earshot.predict_i16(&frame));
        let like_speech =
            self.webrtc.as_mut().is_none_or(|webrtc| webrtc.is_speech(&frame)) && score > LEAST_EARSHOT_SCORE;
        let pitch = like_speech.then(|| self.tracker.pitch()).flatten();
        let sound = Judgement { speech: like_speech, like_speech, pitch, energy };
        let judged = self.voice.as_mut().map_or(sound, |voice| voice.judge(sound, score));
        Judgement { pitch: pitch.filter(|hertz| judged.like_speech && *hertz <= HIGHEST_VOICE), ..judged }
    }
}

impl Voice {
    fn judge(&mut self, sound: Judgement, score: f32) -> Judgement {
        self.room.hear(sound.energy);
        self.level *= LEVEL_KEPT_PER_FRAME;
        let stands_out =
            self.room.frames_heard() <= FRAMES_TO_KNOW_THE_ROOM || sound.energy > OVER_THE_ROOM * self.room.least();
        self.dip =
            if stands_out || sound.energy > UNDER_THE_SPEAKER * self.level { 0 } else { self.dip.saturating_add(1) };
        let like_speech = sound.like_speech && self.dip <= LONGEST_DIP;
        let is_steady =
            sound.pitch.zip(self.last_pitch).is_some_and(|(now, last)| now.max(last) < WIDEST_GLIDE * now.min(last));
        self.credit = match sound.pitch {
            _ if !like_speech => self.credit.max(BEFORE_A_VOWEL.min(self.credit + SILENT)),
            Some(..=HIGHEST_VOICE) if is_steady && stands_out && score > LEAST_SCORE_OF_A_VOWEL => {
                self.level = self.level.max(sound.energy);
                AFTER_A_VOWEL
            }
            Some(..=HIGHEST_VOICE) | None => DEEPEST_DOUBT.max(self.credit - 1.0),
            Some(_) => DEEPEST_DOUBT.max(self.credit - TOO_HIGH),
        };
        self.last_pitch = sound.pitch.filter(|hertz| like_speech && *hertz <= HIGHEST_VOICE);
        Judgement { speech: like_speech && self.credit > 0.0, like_speech, ..sound }
    }
}

fn without_hum() -> Filter {
    filter(Type::HighPass, LOWEST_HERTZ)
}

/// Where a clip's speech is, judged by level alone so that no detector has a say in it: the frames that are among three
/// in a row within 25 dB of the loudest.
pub fn loud_frames<const N: usize>(frames: &[[f32; N]]) -> Vec<usize> {
    const LOUD_SHARE: f32 = 1.0 / 316.0;
    const LEAST_RUN: usize = 3;
    let mut filter = without_hum();
    let energies =
        Vec::from_iter(frames.iter().map(|frame| frame.iter().map(|&sample| filter.run(sample).powi(2)).sum::<f32>()));
    let loud = energies.iter().copied().fold(0.0, f32::max) * LOUD_SHARE;
    let runs = energies.windows(LEAST_RUN).enumerate().filter(|(_, run)| run.iter().all(|&energy| energy > loud));
    BTreeSet::from_iter(runs.flat_map(|(first, _)| first..first + LEAST_RUN)).into_iter().collect()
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
    use crate::audio::{file, tone};

    #[test]
    fn speech_ends_before_hum_and_clicks() {
        let [voice, hum] = [500.0, 20.0].map(|hertz| tone(hertz, 16_000, 4 * 800));
        let sound = [&hum[..], &voice, &hum, &voice[..800], &hum].concat();
        // The filter rings into the frame after the voice.
        assert_eq!(loud_frames(sound.as_chunks::<800>().0), [4, 5, 6, 7, 8]);
    }

    #[test]
    fn what_has_the_shape_of_speech_and_no_voice_is_soon_dropped() {
        let clip = file::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../audio-fixtures/note.wav").as_ref()).unwrap();
        // Each millisecond takes a random sign, which keeps the spectrum's outline and ends the pitch.
        let mut random = fastrand::Rng::with_seed(1);
        let scramble = |run: &[f32]| {
            let sign = if random.bool() { 1.0 } else { -1.0 };
            Vec::from_iter(run.iter().map(|sample| sign * sample))
        };
        let scrambled = Vec::from_iter(clip.samples.chunks(16).flat_map(scramble));
        let kept = |samples: &[f32]| {
            let mut detector = Detector::new(VadKind::Both);
            let judged = Vec::from_iter(samples.as_chunks().0.iter().map(|frame| detector.judge(frame)));
            judged.iter().filter(|it| it.speech).count() as f32
                / judged.iter().filter(|it| it.like_speech).count() as f32
        };
        assert!(kept(&clip.samples) > 0.95 && kept(&scrambled) < 0.5, "{} {}", kept(&clip.samples), kept(&scrambled));
    }

    #[test]
    fn chatter_is_not_speech_and_does_not_go_on_for_someone_who_has_finished() {
        let clip = |name| {
            file::read(format!("{}/../audio-fixtures/{name}.wav", env!("CARGO_MANIFEST_DIR")).as_ref()).unwrap().samples
        };
        let talk = ["goal", "change", "acceptance", "question", "hot-word"].map(clip).concat();
        let chatter = |at: usize| 0.06 * (0..12).map(|talker| talk[(at + talker * 17_011) % talk.len()]).sum::<f32>();
        let (user, begins) = (clip("note"), 250);
        let ends = begins + loud_frames(user.as_chunks::<FRAME>().0).pop().unwrap();
        let heard =
            |at: usize| chatter(at) + at.checked_sub(begins * FRAME).and_then(|at| user.get(at)).unwrap_or(&0.0);
        let mut detector = Detector::new(VadKind::Both);
        let judged =
            Vec::from_iter((0..ends + 120).map(|at| detector.judge(&std::array::from_fn(|i| heard(at * FRAME + i)))));
        let percent =
            |frames: &[Judgement], is: fn(&&Judgement) -> bool| 100 * frames.iter().filter(is).count() / frames.len();
        let [before, during] = [30..begins, begins..ends].map(|frames| percent(&judged[frames], |it| it.speech));
        let after = percent(&judged[ends + 10..], |it| it.like_speech);
        assert!(before < 10 && during > 80 && after < 10, "{before} {during} {after}");
    }

    #[test]
    fn every_kind_tells_speech_from_silence() {
        let clip = file::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../audio-fixtures/note.wav").as_ref()).unwrap();
        for kind in [VadKind::Both, VadKind::Earshot, VadKind::Webrtc] {
            let mut detector = Detector::new(kind);
            assert!((0..50).all(|_| !detector.is_speech(&[0.0; FRAME])), "{kind:?}");
            let frames = clip.samples.as_chunks().0;
            let speech = frames.iter().filter(|frame| detector.is_speech(frame)).count();
            assert!(speech * 2 > frames.len(), "{kind:?}: {speech} of {}", frames.len());
        }
    }
}
