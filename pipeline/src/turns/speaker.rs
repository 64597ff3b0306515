//! What Wilco says, from streamed text to the report that it was played.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use wilco_engines::Sound;
use wilco_redact::{Redacted, Redactor};

use super::{Effect, Finished, Job, Output};
use crate::text::Script;

/// Reports are rounded, and codecs shift the audio a little.
const PLAYED_TOLERANCE_MS: f64 = 40.0;
/// Someone who starts to speak this near the end is answering, not interrupting.
const NEARLY_OVER_MS: f64 = 300.0;
/// How long after its audio should have run out an unreported utterance is given up as unheard.
const PLAYBACK_GRACE: Duration = Duration::from_secs(3);
const PAUSE_AFTER_SENTENCE_MS: u32 = 160;
const KEPT_FOR_REPLAY: usize = 4;

/// Whose utterance it is. All of it comes back in [`Finished`].
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub turn: Option<u32>,
    pub tag: Option<u32>,
}

pub struct Speaker {
    redactor: Redactor,
    /// False in text mode, and while there is no voice: words then count as heard once they are sent.
    pub has_voice: bool,
    queue: VecDeque<Utterance>,
    /// The last utterances that began, with their sound.
    recent: VecDeque<Utterance>,
    next_number: u32,
    /// The running job, and the utterance whose first unfinished clause it is making.
    synthesis: Option<(Job, u32)>,
    next_job: Job,
    /// When the playback of the first utterance last moved, or had a reason not to.
    moved_at: Instant,
}

struct Utterance {
    number: u32,
    origin: Origin,
    voiced: bool,
    /// None once the text is complete.
    script: Option<Script>,
    clauses: Vec<Clause>,
    /// The client knows of it.
    released: bool,
    end_sent: bool,
    paused: bool,

    sent_ms: f64,
    played_ms: f64,
}

struct Clause {
    text: Redacted,
    sounds: Vec<Sound>,
    synthesised: bool,
    /// The voice could not say it, so neither it nor what follows counts as heard.
    failed: bool,
    text_sent: bool,
    sounds_sent: usize,
    /// Where it ends in the utterance, once all of it is sent.
    end_ms: Option<f64>,
}

impl Speaker {
    pub fn new(redactor: Redactor, now: Instant) -> Self {
        Self {
            redactor,
            has_voice: false,
            queue: VecDeque::new(),
            recent: VecDeque::new(),
            next_number: 1,
            synthesis: None,
            next_job: 0,
            moved_at: now,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn is_audible(&self) -> bool {
        self.queue.iter().any(|utterance| utterance.released && utterance.voiced)
    }

    pub fn played_so_far(&self) -> Duration {
        Duration::from_secs_f64(self.queue.front().map_or(0.0, |playing| playing.played_ms / 1000.0))
    }

    pub fn holds_back(&self, turn: u32) -> bool {
        self.queue.iter().any(|utterance| !utterance.released && utterance.origin.turn == Some(turn))
    }

    /// The words around the playback position, unless what is being said is nearly over.
    pub fn words_in_the_air(&self) -> Option<String> {
        let playing = self.queue.front().filter(|utterance| utterance.released && utterance.voiced)?;
        let nearly_over = playing.end_sent && playing.sent_ms - playing.played_ms < NEARLY_OVER_MS;
        let around = playing.clauses.iter().skip(playing.clauses_heard().saturating_sub(1)).take(3);
        (!nearly_over || self.queue.len() > 1).then(|| text_of(around))
    }

    pub fn deadline(&self) -> Option<Instant> {
        let playing = self.queue.front().filter(|utterance| !utterance.paused && !utterance.is_drained())?;
        Some(self.moved_at + Duration::from_secs_f64((playing.sent_ms - playing.played_ms) / 1000.0) + PLAYBACK_GRACE)
    }

    /// Adds text to the unfinished utterance of that origin, or starts one.
    pub fn write(&mut self, origin: Origin, text: &str) {
        let open = |u: &Utterance| u.script.is_some() && (u.origin.turn, u.origin.tag) == (origin.turn, origin.tag);
        if !self.queue.iter().any(open) {
            self.queue.push_back(Utterance::new(self.next_number, origin, self.has_voice, Script::new(&self.redactor)));
            self.next_number = self.next_number.wrapping_add(1);
        }
        if let Some(Utterance { script: Some(script), clauses, .. }) = self.queue.iter_mut().find(|u| open(u)) {
            clauses.extend(script.push(text).into_iter().map(Clause::new));
        }
    }

    /// Queues a recent utterance again, making only the sound that it never had. False if it is not kept.
    pub fn replay(&mut self, number: u32, origin: Origin) -> bool {
        let Some(original) = self.recent.iter().find(|utterance| utterance.number == number) else { return false };
        let again = |clause: &Clause| match self.has_voice && clause.synthesised && !clause.failed {
            true => Clause { sounds: clause.sounds.clone(), synthesised: true, ..Clause::new(clause.text.clone()) },
            false => Clause::new(clause.text.clone()),
        };
        let clauses = original.clauses.iter().map(again).collect();
        self.write(origin, "");
        if let Some(utterance) = self.queue.back_mut() {
            (utterance.script, utterance.clauses) = (None, clauses);
        }
        true
    }

    /// No more text comes for the unfinished utterances of this turn.
    pub fn end_text(&mut self, turn: Option<u32>) {
        for utterance in self.queue.iter_mut().filter(|utterance| utterance.origin.turn == turn) {
            utterance.clauses.extend(utterance.script.take().into_iter().flat_map(Script::finish).map(Clause::new));
        }
    }

    pub fn sound(&mut self, job: Job, sound: Sound) {
        let Some(utterance) = self.being_made(job) else { return };
        let Some(index) = utterance.clauses.iter().position(|clause| !clause.synthesised) else { return };
        let after_sentence =
            utterance.clauses[..index].last().is_some_and(|c| c.text.as_str().ends_with(['.', '!', '?']));
        let sounds = &mut utterance.clauses[index].sounds;
        if after_sentence && sounds.is_empty() {
            let pause = vec![0.0; (sound.rate * PAUSE_AFTER_SENTENCE_MS / 1000) as usize];
            sounds.push(Sound { rate: sound.rate, samples: pause });
        }
        sounds.push(sound);
    }

    pub fn synthesised(&mut self, job: Job, succeeded: bool) {
        let Some(utterance) = self.being_made(job) else { return };
        if let Some(clause) = utterance.clauses.iter_mut().find(|clause| !clause.synthesised) {
            (clause.synthesised, clause.failed) = (true, !succeeded || clause.sounds.is_empty());
        }
        self.synthesis = None;
    }

    pub fn played(&mut self, number: u32, ms: f64, now: Instant) {
        if let Some(utterance) = self.queue.iter_mut().find(|utterance| utterance.number == number) {
            let position = ms.min(utterance.sent_ms);
            if position > utterance.played_ms {
                (utterance.played_ms, self.moved_at) = (position, now);
            }
        }
    }

    /// What has not begun to play is sent as text instead.
    pub fn lose_voice(&mut self, effects: &mut Vec<Effect>) {
        effects.extend(self.synthesis.take().map(|_| Effect::StopSynthesis));
        for utterance in &mut self.queue {
            utterance.voiced = false;
            utterance.clauses.iter_mut().for_each(|clause| clause.sounds.clear());
        }
    }

    /// Stops and forgets the utterances whose origin matches.
    pub fn flush(&mut self, matches: impl Fn(Origin) -> bool, effects: &mut Vec<Effect>) {
        while let Some(index) = self.queue.iter().position(|utterance| matches(utterance.origin)) {
            self.remove(index, false, effects);
        }
    }

    /// Sends what may be sent. Nothing new is released while `hold` is set. Returns the turns that first sounded.
    pub fn advance(&mut self, hold: bool, pause: bool, now: Instant, effects: &mut Vec<Effect>) -> Vec<u32> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.remove(0, false, effects);
            self.moved_at = now;
        }
        if self.deadline().is_none() {
            self.moved_at = now;
        }
        let mut sounded = Vec::new();
        for utterance in &mut self.queue {
            if !utterance.released && !hold && utterance.has_something_to_send() {
                utterance.released = true;
                sounded.extend(utterance.origin.turn);
            }
            if utterance.released {
                utterance.send(effects);
            }
            if !utterance.end_sent && !utterance.is_empty() {
                break;
            }
        }
        while let Some(index) = self.queue.iter().position(|u| u.is_empty() || (u.end_sent && u.is_drained())) {
            self.remove(index, true, effects);
        }
        for utterance in self.queue.iter_mut().filter(|u| u.released && u.voiced && u.paused != pause) {
            utterance.paused = pause;
            let number = utterance.number;
            effects.push(if pause { Output::Pause(number) } else { Output::Resume(number) }.into());
        }
        self.synthesise_next(effects);
        sounded
    }

    fn being_made(&mut self, job: Job) -> Option<&mut Utterance> {
        let (_, number) = self.synthesis.filter(|(running, _)| *running == job)?;
        self.queue.iter_mut().find(|utterance| utterance.number == number)
    }

    /// Held speech is made only up to its second clause, since it may be thrown away.
    fn synthesise_next(&mut self, effects: &mut Vec<Effect>) {
        let next = self.queue.iter().filter(|utterance| utterance.voiced).find_map(|utterance| {
            let limit = if utterance.released || !utterance.has_something_to_send() { usize::MAX } else { 2 };
            Some((utterance.number, utterance.clauses.iter().take(limit).find(|clause| !clause.synthesised)?))
        });
        if let (None, Some((number, clause))) = (self.synthesis, next) {
            self.next_job += 1;
            self.synthesis = Some((self.next_job, number));
            effects.push(Effect::Synthesise { job: self.next_job, text: clause.text.clone() });
        }
    }

    fn remove(&mut self, index: usize, played_out: bool, effects: &mut Vec<Effect>) {
        let Some(utterance) = self.queue.remove(index) else { return };
        if self.synthesis.take_if(|(_, number)| *number == utterance.number).is_some() {
            effects.push(Effect::StopSynthesis);
        }
        let heard = text_of(utterance.clauses.iter().take(utterance.clauses_heard()));
        if utterance.released && !played_out {
            effects.push(Output::Flush { utterance: utterance.number, heard: heard.clone() }.into());
        } else if utterance.paused {
            // Its last few milliseconds would otherwise block the client's queue.
            effects.push(Output::Resume(utterance.number).into());
        }
        let (Origin { turn, tag }, began, voiced) = (utterance.origin, utterance.released, utterance.voiced);
        let whole = played_out && began && utterance.clauses_heard() == utterance.clauses.len();
        effects.push(
            Output::Finished(Finished { utterance: utterance.number, turn, tag, heard, began, whole, voiced }).into(),
        );
        if began {
            self.recent.push_front(utterance);
            self.recent.truncate(KEPT_FOR_REPLAY);
        }
    }
}

impl Utterance {
    fn new(number: u32, origin: Origin, voiced: bool, script: Script) -> Self {
        let (clauses, released, end_sent, paused, sent_ms, played_ms) = Default::default();
        Self { number, origin, voiced, script: Some(script), clauses, released, end_sent, paused, sent_ms, played_ms }
    }

    fn is_empty(&self) -> bool {
        self.script.is_none() && self.clauses.is_empty()
    }

    fn is_drained(&self) -> bool {
        self.played_ms >= self.sent_ms - PLAYED_TOLERANCE_MS
    }

    fn has_something_to_send(&self) -> bool {
        self.clauses.first().is_some_and(|first| !self.voiced || first.synthesised || !first.sounds.is_empty())
    }

    /// Voices give no word timings, so this rounds down to whole clauses.
    fn clauses_heard(&self) -> usize {
        let played = |clause: &&Clause| clause.end_ms.is_some_and(|end| self.played_ms >= end - PLAYED_TOLERANCE_MS);
        self.clauses.iter().take_while(|clause| !clause.failed).take_while(played).count()
    }

    fn send(&mut self, effects: &mut Vec<Effect>) {
        let utterance = self.number;
        for clause in self.clauses.iter_mut().filter(|clause| clause.end_ms.is_none()) {
            if !std::mem::replace(&mut clause.text_sent, true) {
                effects.push(Output::Reply { utterance, text: clause.text.to_string() }.into());
            }
            for sound in &clause.sounds[clause.sounds_sent..] {
                self.sent_ms += 1000.0 * sound.samples.len() as f64 / f64::from(sound.rate);
                effects.push(Effect::Play { utterance, sound: sound.clone() });
            }
            clause.sounds_sent = clause.sounds.len();
            if self.voiced && !clause.synthesised {
                return;
            }
            clause.end_ms = Some(self.sent_ms);
        }
        if self.script.is_none() && !std::mem::replace(&mut self.end_sent, true) {
            effects.push(Output::UtteranceEnd(utterance).into());
        }
    }
}

impl Clause {
    fn new(text: Redacted) -> Self {
        Self {
            text,
            sounds: Vec::new(),
            synthesised: false,
            failed: false,
            text_sent: false,
            sounds_sent: 0,
            end_ms: None,
        }
    }
}

fn text_of<'a>(clauses: impl Iterator<Item = &'a Clause>) -> String {
    clauses.map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(" ")
}
