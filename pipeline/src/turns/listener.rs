//! Finds the user's turns in a stream of judged frames, and asks for their words as early as it can.
//!
//! Silence is counted in frames, so network jitter cannot end a turn. The clock matters only when frames stop.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use wilco_engines::{Transcript, Urgency};

use super::{
    Ending, Frame, Job, Pass, frames,
    intonation::Intonation,
    judge::{self, Cues},
    pause::{Pause, Room},
};
use crate::audio::FRAME_MS;

/// Shorter runs of speech frames are clicks.
const LEAST_RUN: u64 = frames(48);
/// Speaking over Wilco takes more than answering it in silence.
const LOUD: u64 = frames(80);
/// Less speech than this never reaches the recogniser, which would invent words for it.
const LEAST_SPEECH: u64 = frames(80);
/// Detectors are late, and miss soft first consonants.
const PRE_ROLL: u64 = frames(320);
const POST_ROLL: u64 = frames(240);
/// Recognition starts after this much silence, long before the turn can end.
const EARLY: u64 = frames(80);
/// How long before the end of the turn each early start of an answer is made. One may be a paid model call, and speech
/// has many short pauses, so each that is thrown away keeps the next for a likelier end.
const HEAD_STARTS: [u64; 4] = [frames(480), frames(208), frames(112), frames(64)];
/// If the words need more silence than this, the user will probably go on, and no answer is started.
const MOST_SILENCE_FOR_A_HEAD_START_MS: u64 = 900;
const ONE_WORD: u64 = frames(1000);
const FIRST_CAPTION: u64 = frames(560);
const CAPTION_INTERVAL: u64 = frames(800);
/// Long speech is recognised in pieces, so that the delay at its end does not grow with its length.
const SHORTEST_PIECE: u64 = frames(5000);
const LONGEST_PIECE: u64 = frames(9000);
const PAUSE_BETWEEN_PIECES: u64 = frames(240);
/// With no pause, a piece is cut at the quietest moment of this many last frames.
const CUT_SEARCH: usize = frames(3000) as usize;
/// Someone who is thinking aloud pauses between sentences.
const PATIENCE_WITH_LONG_TURN_MS: u64 = 100;
/// Someone who goes on this soon after their turn was ended had not finished. They are given longer for a while.
const HAD_NOT_FINISHED: u64 = frames(500);
const PATIENCE_STEP_MS: u64 = 100;
const MOST_PATIENCE_MS: u64 = 600;
/// With less voice than this, a few words were probably made of a noise.
const LEAST_VOICE: u64 = frames(48);
/// So much voice was meant as words, even if none came of it. After a question, a syllable's worth was.
const SURELY_SPEECH: u64 = frames(640);
const SURELY_AN_ANSWER: u64 = frames(160);
const LONG_SILENCE: u64 = frames(3000);
const LONGEST_TURN: u64 = frames(15 * 60_000);
/// Speech is ignored while this many turns await their words.
const MOST_TURNS: usize = 4;
const FRAMES_STOPPED: Duration = Duration::from_secs(1);
/// A browser may be asking for the microphone while the button is held.
const FRAMES_STOPPED_WHILE_HELD: Duration = Duration::from_secs(30);

/// All but the first two are about the oldest unfinished turn.
#[derive(Debug, PartialEq)]
pub enum Signal {
    Recognise(Pass),
    Cancel(Job),
    Began,
    /// A button is held for it.
    Held,
    /// Enough speech to pause a reply.
    Loud,
    /// The words so far, while the user is still speaking.
    Partial {
        heard: Transcript,
        lasted_ms: u64,
    },
    /// The user has paused, and these are all the words.
    Settled(Transcript),
    /// The pause will soon end the turn, so an answer to these words is worth starting.
    NearlyOver(String),
    /// Speech went on after `Settled`.
    Resumed,
    Ended {
        text: String,
        ending: Ending,
        speech_ended_at: Instant,
        was_speech: bool,
    },
}

pub struct Listener {
    /// Set while a yes or no is likely.
    pub answer_expected: bool,
    /// Favoured if the turn is a single word.
    pub likely_answers: &'static [String],
    frame: u64,
    run: u64,
    energies: VecDeque<f32>,
    room: Room,
    last_frame_at: Instant,
    /// Frames before this belong to earlier turns.
    floor: u64,
    /// Only the last one can still be taking audio.
    turns: VecDeque<Turn>,
    /// The frame at which silence last ended a turn with words.
    timed_out_at: Option<u64>,
    patience_ms: u64,
    /// The user's setting.
    pub extra_patience_ms: i64,
    next_job: Job,
    signals: Vec<Signal>,
}

struct Turn {
    /// A button is held, so silence does not end it.
    held: bool,
    /// How and at which frame the audio stopped.
    closed: Option<(Ending, u64)>,
    began: u64,
    speech: u64,
    last_speech: u64,
    last_speech_at: Instant,
    pause: Pause,
    intonation: Intonation,
    pieces: Vec<Piece>,
    /// The open piece, after the closed ones.
    tail: Tail,
    told: Told,
}

struct Piece {
    job: Option<Job>,
    text: String,
    /// The text covers all of the piece, though a running job may yet improve it.
    whole: bool,
}

#[derive(Default)]
struct Tail {
    start: u64,
    speech: u64,
    running: Option<(Job, Coverage)>,
    known: Option<(Transcript, Coverage)>,
    last_asked: Option<u64>,
}

/// `Some(last_speech)` for a pass made in a pause, which holds until speech goes on; `None` for one made mid-word.
type Coverage = Option<u64>;

#[derive(Default)]
struct Told {
    began: bool,
    held: bool,
    loud: bool,
    news: bool,
    silence_needed: Option<u64>,
    /// The words of this pause, until they are told as `NearlyOver`.
    unanswered: Option<String>,
    early_starts: usize,
}

impl Listener {
    pub fn new(now: Instant) -> Self {
        let (energies, room, turns, signals) = Default::default();
        Self {
            answer_expected: false,
            likely_answers: &[],
            frame: 0,
            run: 0,
            energies,
            room,
            last_frame_at: now,
            floor: 0,
            turns,
            timed_out_at: None,
            patience_ms: 0,
            extra_patience_ms: 0,
            next_job: 0,
            signals,
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let open = self.turns.back().filter(|turn| turn.closed.is_none())?;
        Some(self.last_frame_at + if open.held { FRAMES_STOPPED_WHILE_HELD } else { FRAMES_STOPPED })
    }

    /// `may_begin` is false when only a button can start a turn.
    pub fn frame(&mut self, frame: Frame, may_begin: bool, now: Instant) {
        self.frame += 1;
        self.last_frame_at = now;
        // Someone who holds the button or has begun to talk may drop to a whisper, or be drowned by a noise. The first
        // word is given its time too, so that one with a faint vowel is not cut short.
        let at = self.frame;
        let is_talking =
            self.open_turn().is_some_and(|turn| turn.held || at - turn.began < ONE_WORD || turn.has_words());
        self.run = if frame.speech || (frame.like_speech && is_talking) { self.run + 1 } else { 0 };
        self.room.hear(frame.breath_energy);
        self.energies.push_back(frame.energy);
        if self.energies.len() > CUT_SEARCH {
            self.energies.pop_front();
        }
        if self.run >= LEAST_RUN && may_begin {
            self.open(now);
        }
        let run = self.run;
        let Some(turn) = self.open_turn() else { return };
        let (silence, length) = (at - turn.last_speech, at - turn.tail.start);
        let goes_on = run == LEAST_RUN && silence >= PAUSE_BETWEEN_PIECES + LEAST_RUN && length >= SHORTEST_PIECE;
        if turn.tail.speech == 0 {
            turn.tail.start = turn.tail.start.max(at.saturating_sub(PRE_ROLL + LEAST_RUN));
        } else if goes_on || silence >= LONG_SILENCE {
            let end = turn.last_speech + POST_ROLL.min(silence / 2);
            self.close_piece(end);
        } else if length >= LONGEST_PIECE && run >= LEAST_RUN {
            self.close_piece(self.quietest_recent_frame());
        }
        let Some(turn) = self.turns.back_mut().filter(|turn| turn.closed.is_none()) else { return };
        frame.pitch.into_iter().filter(|_| run > 0).for_each(|hertz| turn.intonation.voiced(hertz, frame.energy));
        if run >= LEAST_RUN {
            let new = if run == LEAST_RUN { run } else { 1 };
            (turn.speech, turn.tail.speech) = (turn.speech + new, turn.tail.speech + new);
            turn.pause.speech(frame.energy);
            (turn.last_speech, turn.last_speech_at) = (at, now - Duration::from_millis(turn.pause.fade() * FRAME_MS));
        } else {
            turn.pause.no_speech(&self.room);
        }
        if at - turn.began >= LONGEST_TURN {
            self.close(Ending::Send);
        }
    }

    pub fn press(&mut self, now: Instant) {
        self.last_frame_at = now;
        self.open(now);
        if let Some(turn) = self.open_turn() {
            turn.held = true;
        }
    }

    /// Stops taking audio for the open turn, which ends as soon as its words are known.
    pub fn close(&mut self, ending: Ending) {
        let at = self.frame;
        if let Some(turn) = self.open_turn() {
            turn.closed = Some((ending, at));
            (self.floor, self.run) = (at, 0);
        }
    }

    /// The last turn was sent, and its words are not known yet.
    pub fn is_transcribing(&self) -> bool {
        self.turns.back().and_then(|turn| turn.closed).is_some_and(|(ending, _)| !matches!(ending, Ending::Cancel))
    }

    pub fn recognised(&mut self, job: Job, transcript: &Transcript) {
        let text = &transcript.text;
        for turn in &mut self.turns {
            if let Some((_, coverage)) = turn.tail.running.take_if(|(running, _)| *running == job) {
                turn.tail.known = Some((transcript.clone(), coverage));
                turn.told.news = true;
            }
            if let Some(piece) = turn.pieces.iter_mut().find(|piece| piece.job == Some(job)) {
                // A second pass that fails or hears nothing must not erase words.
                let text = if text.is_empty() { std::mem::take(&mut piece.text) } else { text.to_owned() };
                *piece = Piece { job: None, text, whole: true };
                turn.told.news = true;
            }
        }
    }

    /// Works out what follows from the inputs since the last call.
    pub fn advance(&mut self, now: Instant) -> Vec<Signal> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.close(Ending::Send);
        }
        for index in 0..self.turns.len() {
            self.ask_for_words(index);
        }
        self.tell();
        std::mem::take(&mut self.signals)
    }

    fn open_turn(&mut self) -> Option<&mut Turn> {
        self.turns.back_mut().filter(|turn| turn.closed.is_none())
    }

    fn open(&mut self, now: Instant) {
        if self.open_turn().is_none() && self.turns.len() < MOST_TURNS {
            let tail =
                Tail { start: self.floor.max(self.frame.saturating_sub(PRE_ROLL + LEAST_RUN)), ..Tail::default() };
            let (began, last_speech) = (self.frame, self.frame);
            let (held, closed, speech, pause, intonation, pieces, told) = Default::default();
            self.turns.push_back(Turn {
                held,
                closed,
                began,
                speech,
                last_speech,
                last_speech_at: now,
                pause,
                intonation,
                pieces,
                tail,
                told,
            });
        }
    }

    fn quietest_recent_frame(&self) -> u64 {
        const SPAN: usize = 5;
        let energy = |&start: &usize| self.energies.range(start..start + SPAN).sum::<f32>();
        let starts = 0..self.energies.len().saturating_sub(2 * SPAN);
        let quietest = starts.min_by(|a, b| energy(a).total_cmp(&energy(b))).unwrap_or_default();
        self.frame - (self.energies.len() - quietest - SPAN / 2) as u64
    }

    /// The piece is recognised again in the background, where there is time to be thorough.
    fn close_piece(&mut self, end: u64) {
        let Some(turn) = self.turns.back_mut() else { return };
        let rest = Tail {
            start: if end < turn.last_speech { end } else { end.max(self.frame.saturating_sub(PRE_ROLL + LEAST_RUN)) },
            speech: turn.last_speech.saturating_sub(end),
            last_asked: Some(self.frame),
            ..Tail::default()
        };
        let whole = turn.tail_is_known() && end >= turn.last_speech;
        let tail = std::mem::replace(&mut turn.tail, rest);
        self.signals.extend(tail.running.map(|(job, _)| Signal::Cancel(job)));
        if tail.speech >= LEAST_SPEECH {
            self.next_job += 1;
            let (job, earlier) = (self.next_job, turn.last_piece());
            turn.pieces.push(Piece { job: Some(job), text: tail.known.unwrap_or_default().0.text, whole });
            self.signals.push(Signal::Recognise(Pass {
                job,
                frames: tail.start..end,
                urgency: Urgency::Background,
                more_to_come: false,
                likely_words: &[],
                earlier,
            }));
        }
    }

    fn ask_for_words(&mut self, index: usize) {
        let turn = &mut self.turns[index];
        if turn.tail.speech < LEAST_SPEECH || turn.tail_is_known() || matches!(turn.closed, Some((Ending::Cancel, _))) {
            return;
        }
        let end = turn.closed.map_or(self.frame, |(_, end)| end);
        let paused = turn.is_paused();
        let coverage = paused.then_some(turn.last_speech);
        let caption_due = turn.tail.last_asked.map_or(turn.began + FIRST_CAPTION, |asked| asked + CAPTION_INTERVAL);
        match turn.tail.running {
            Some((_, running)) if !paused || running == coverage => return,
            Some((outdated, _)) => self.signals.push(Signal::Cancel(outdated)),
            None if !paused && end < caption_due => return,
            None => {}
        }
        // The first words decide whether a paused reply goes on.
        let awaited = paused || (turn.tail.known.is_none() && turn.pieces.is_empty());
        self.next_job += 1;
        (turn.tail.running, turn.tail.last_asked) = (Some((self.next_job, coverage)), Some(end));
        self.signals.push(Signal::Recognise(Pass {
            job: self.next_job,
            frames: turn.tail.start..end.min(turn.last_speech + POST_ROLL),
            urgency: if awaited { Urgency::Waiting } else { Urgency::Background },
            more_to_come: !paused,
            likely_words: if paused && turn.speech <= ONE_WORD { self.likely_answers } else { &[] },
            earlier: turn.last_piece(),
        }));
    }

    fn tell(&mut self) {
        let Some(turn) = self.turns.front_mut() else { return };
        if !std::mem::replace(&mut turn.told.began, true) {
            self.signals.push(Signal::Began);
        }
        if turn.held && !std::mem::replace(&mut turn.told.held, true) {
            self.signals.push(Signal::Held);
        }
        if (turn.held || turn.speech >= LOUD) && !std::mem::replace(&mut turn.told.loud, true) {
            self.signals.push(Signal::Loud);
        }
        let settled = turn.is_paused() && turn.words_are_known();
        let news = std::mem::take(&mut turn.told.news);
        if !settled && turn.told.silence_needed.take().is_some() {
            self.signals.push(Signal::Resumed);
        }
        if settled && turn.told.silence_needed.is_none() {
            // The reply is about to be built on these words, so they may no longer change.
            self.signals.extend(turn.pieces.iter_mut().filter_map(|piece| piece.job.take()).map(Signal::Cancel));
            let cut_off = self.timed_out_at.is_some_and(|at| turn.began <= at + HAD_NOT_FINISHED);
            let mut heard = turn.heard();
            // What follows so closely is the rest of what was being said.
            heard.doubtful &= !cut_off;
            if !judge::is_murmur(&heard.text) && self.timed_out_at.take().is_some() {
                let more = MOST_PATIENCE_MS.min(self.patience_ms + PATIENCE_STEP_MS);
                self.patience_ms = if cut_off { more } else { self.patience_ms / 2 };
            }
            let patience_ms = self.patience_ms + if turn.pieces.is_empty() { 0 } else { PATIENCE_WITH_LONG_TURN_MS };
            let cues = Cues { cadence: turn.intonation.cadence(), answer_expected: self.answer_expected, patience_ms };
            let needed_ms = judge::silence_needed_ms(&heard, cues);
            let extra_ms = if needed_ms == 0 { 0 } else { self.extra_patience_ms };
            turn.told.silence_needed = Some(frames(needed_ms.saturating_add_signed(extra_ms)));
            heard.text.truncate(judge::without_sign_off(&heard.text).len());
            turn.told.unanswered = Some(heard.text.clone())
                .filter(|text| needed_ms <= MOST_SILENCE_FOR_A_HEAD_START_MS && !judge::is_murmur(text));
            self.signals.push(Signal::Settled(heard));
        } else if news && !settled {
            let lasted_ms = (self.frame - turn.began) * FRAME_MS;
            self.signals.push(Signal::Partial { heard: turn.heard(), lasted_ms });
        }
        if self.run == 0 {
            self.signals.extend(turn.take_early_start().map(Signal::NearlyOver));
        }
        let has_lasted = |needed| turn.pause.has_lasted(needed, turn.speech <= ONE_WORD);
        let ending = match (turn.closed, turn.told.silence_needed) {
            (Some((Ending::Cancel, _)), _) => Ending::Cancel,
            (Some((ending, _)), Some(_)) => ending,
            (None, Some(needed)) if !turn.held && has_lasted(needed) && self.run == 0 => Ending::Send,
            _ => return,
        };
        let jobs = turn.pieces.iter().filter_map(|piece| piece.job).chain(turn.tail.running.map(|(job, _)| job));
        self.signals.extend(jobs.map(Signal::Cancel));
        let text = judge::without_sign_off(&turn.heard().text).to_owned();
        if turn.closed.is_none() && !judge::is_murmur(&text) {
            self.timed_out_at = Some(self.frame);
        }
        let least_voice = if self.answer_expected { SURELY_AN_ANSWER } else { SURELY_SPEECH };
        let was_speech = turn.intonation.voiced_frames() >= least_voice;
        self.signals.push(Signal::Ended { text, ending, speech_ended_at: turn.last_speech_at, was_speech });
        self.floor = self.floor.max(turn.last_speech);
        self.turns.pop_front();
    }
}

impl Turn {
    fn last_piece(&self) -> String {
        self.pieces.last().map(|piece| piece.text.clone()).unwrap_or_default()
    }

    fn has_words(&self) -> bool {
        self.pieces.iter().any(|piece| !piece.text.is_empty())
            || self.tail.known.as_ref().is_some_and(|(heard, _)| !heard.text.is_empty() && !heard.doubtful)
    }

    fn take_early_start(&mut self) -> Option<String> {
        let is_due = self.pause.length() + HEAD_STARTS.get(self.told.early_starts)? >= self.told.silence_needed?;
        self.told.unanswered.take_if(|_| is_due && !self.held).inspect(|_| self.told.early_starts += 1)
    }

    fn is_paused(&self) -> bool {
        self.closed.is_some() || self.pause.length() >= EARLY
    }

    fn tail_is_known(&self) -> bool {
        self.tail.known.as_ref().is_some_and(|(_, coverage)| *coverage == Some(self.last_speech))
    }

    fn words_are_known(&self) -> bool {
        self.pieces.iter().all(|piece| piece.whole) && (self.tail.speech < LEAST_SPEECH || self.tail_is_known())
    }

    /// All of the words, with what the recogniser made of the last of them.
    fn heard(&self) -> Transcript {
        let tail = self.tail.known.as_ref().map(|(tail, _)| tail.clone()).unwrap_or_default();
        let texts = self.pieces.iter().map(|piece| piece.text.as_str()).chain([tail.text.as_str()]);
        let doubtful = tail.doubtful || self.intonation.voiced_frames() < LEAST_VOICE;
        Transcript { text: judge::join(texts), doubtful, ..tail }
    }
}
