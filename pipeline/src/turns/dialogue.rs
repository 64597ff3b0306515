//! Who has the floor: joins the listener to the speaker, and keeps early work from having effects.

use std::{
    collections::VecDeque,
    mem,
    time::{Duration, Instant},
};

use wilco_engines::Transcript;
use wilco_redact::Redactor;

use super::{
    Activity, Effect, Ending, Event, Input, Mode, Output, Timeline, judge,
    listener::{Listener, Signal},
    speaker::{Origin, Speaker},
};

const IDLE_LIMIT: Duration = Duration::from_secs(45);
/// Our last word can still be on its way back through the microphone for this long.
const ECHO_TAIL: Duration = Duration::from_millis(300);
/// Sound that has lasted this long without a word is noise, and no longer holds a reply up.
const NOISE_AFTER_MS: u64 = 1400;
/// Someone who speaks this soon after an answer began had not heard it yet, and is going on with their turn.
const JUST_AS_IT_BEGAN: Duration = Duration::from_millis(600);
const MOST_TYPED_WAITING: usize = 16;

pub struct Dialogue {
    mode: Mode,
    listener: Listener,
    speaker: Speaker,
    user: Option<UserTurn>,
    /// Kept until it has ended and all of its speech has been released.
    thought: Option<Thought>,
    /// The last spoken turn, while more words can still join it.
    reopenable: Option<Reopenable>,
    /// Each with whether Wilco had something left to say when it was typed.
    typed: VecDeque<(String, bool)>,
    /// The last thing heard from Wilco, and when it ended.
    last_said: (String, Instant),
    session_open: bool,
    /// Speech has come to no words, and none has come to any since.
    has_just_missed: bool,
    busy_at: Option<Instant>,
    activity: Activity,
    turns: u32,
    thoughts: u32,
    effects: Vec<Effect>,
}

/// A sound from the user that has not ended yet.
#[derive(Default)]
struct UserTurn {
    held: bool,
    loud: bool,
    /// It has gone on without words.
    noise: bool,
    /// It began before the answer to the last turn did, or just as that began.
    is_in_time_to_join: bool,
    /// Set by its first real words, which take the floor.
    number: Option<u32>,
    /// What Wilco was saying when it began.
    over: Option<String>,
    /// What Wilco had only just finished saying.
    just_after: Option<String>,
    /// The words already committed, if it reopened a turn.
    earlier: String,
    earlier_over_speech: bool,
    /// It stopped an answer, or was plainly speech.
    wanted_the_floor: bool,
}

struct Reopenable {
    turn: u32,
    text: String,
    over_speech: bool,
    /// When its answer first made a sound.
    sounded_at: Option<Instant>,
}

struct Thought {
    id: u32,
    turn: u32,
    text: String,
    committed: bool,
    can_be_taken_back: bool,
    wants_to_act: bool,
    /// The last thing that it said was a statement, after which it usually ends.
    made_a_statement: bool,
    ended: bool,
    began_at: Instant,
    first_token_at: Option<Instant>,
    /// The end of speech and the commit, until the timeline has been reported.
    timed_from: Option<(Instant, Instant)>,
}

impl Dialogue {
    pub fn new(redactor: Redactor, now: Instant) -> Self {
        Self {
            mode: Mode::Text,
            listener: Listener::new(now),
            speaker: Speaker::new(redactor, now),
            user: None,
            thought: None,
            reopenable: None,
            typed: VecDeque::new(),
            last_said: (String::new(), now),
            session_open: false,
            has_just_missed: false,
            busy_at: None,
            activity: Activity::Idle,
            turns: 0,
            thoughts: 0,
            effects: Vec::new(),
        }
    }

    /// Speech that is under way still becomes a turn. Whatever is playing stops, unless `keep_playing`.
    pub fn set_mode(&mut self, mode: Mode, keep_playing: bool, now: Instant) -> Vec<Effect> {
        self.mode = mode;
        self.listener.close(Ending::Send);
        if !keep_playing && self.speaker.is_audible() {
            self.interrupt();
        } else if !keep_playing {
            self.speaker.lose_voice(&mut self.effects);
        }
        self.handle(Input::Tick, now)
    }

    pub fn set_patience(&mut self, ms: i64) {
        self.listener.extra_patience_ms = ms;
    }

    /// The user may speak at any moment.
    pub fn is_listening(&self) -> bool {
        self.session_open && self.mode != Mode::Text
    }

    /// Nobody is speaking or about to, so Wilco may speak up.
    pub fn is_quiet(&self) -> bool {
        !self.holds_floor() && self.thought.is_none() && self.speaker.is_idle()
    }

    pub fn deadline(&self) -> Option<Instant> {
        [self.listener.deadline(), self.speaker.deadline(), self.idle_deadline()].into_iter().flatten().min()
    }

    pub fn handle(&mut self, input: Input, now: Instant) -> Vec<Effect> {
        match input {
            Input::Event(event) => self.event(event, now),
            Input::Frame(frame) => self.listener.frame(frame, self.mode == Mode::HandsFree && self.session_open, now),
            Input::Recognised { job, transcript } => self.listener.recognised(job, &transcript),
            Input::Sound { job, sound } => self.speaker.sound(job, sound),
            Input::Synthesised { job, succeeded } => self.speaker.synthesised(job, succeeded),
            Input::VoiceReady(ready) => self.speaker.has_voice = ready,
            Input::Tick => {}
        }
        loop {
            let signals = self.listener.advance(now);
            if signals.is_empty() {
                break;
            }
            signals.into_iter().for_each(|signal| self.signal(signal, now));
        }
        self.advance(now);
        mem::take(&mut self.effects)
    }

    fn emit(&mut self, output: Output) {
        self.effects.push(output.into());
    }

    fn holds_floor(&self) -> bool {
        self.user.as_ref().is_some_and(|user| !user.noise)
    }

    fn idle_deadline(&self) -> Option<Instant> {
        self.busy_at.filter(|_| self.session_open && self.is_quiet()).map(|at| at + IDLE_LIMIT)
    }

    fn current(&mut self, id: u32) -> Option<&mut Thought> {
        self.thought.as_mut().filter(|thought| thought.id == id && !thought.ended)
    }

    /// The turn that a thought is answering, if it still is.
    fn speaks(&mut self, id: u32, now: Instant) -> Option<u32> {
        let thought = self.current(id)?;
        thought.first_token_at.get_or_insert(now);
        Some(thought.turn)
    }

    fn event(&mut self, event: Event, now: Instant) {
        match event {
            Event::Typed(text) => self.take_typed(text, false),
            Event::TypedOverSpeech(text) => self.take_typed(text, true),
            Event::TalkStart => self.listener.press(now),
            Event::TalkEnd(ending) => self.listener.close(ending),
            Event::Played { utterance, ms } => self.speaker.played(utterance, ms, now),
            Event::Words { thought, text } => {
                if let turn @ Some(_) = self.speaks(thought, now) {
                    self.thought.iter_mut().for_each(|thought| thought.made_a_statement = false);
                    self.speaker.write(Origin { turn, tag: None }, &text);
                }
            }
            Event::Statement { thought, text, tag } => {
                let turn = thought.and_then(|thought| self.speaks(thought, now));
                let stale = thought.is_some() && turn.is_none();
                self.thought.iter_mut().filter(|_| turn.is_some()).for_each(|t| t.made_a_statement = true);
                // A stale one is queued empty, so that its tag still comes back.
                self.speaker.end_text(turn);
                self.speaker.write(Origin { turn, tag }, if stale { "" } else { &text });
                self.speaker.end_text(turn);
            }
            Event::Replay { thought, utterance, otherwise, tag } => {
                let origin = Origin { turn: self.speaks(thought, now), tag: Some(tag) };
                let replayed =
                    origin.turn.is_some() && utterance.is_some_and(|number| self.speaker.replay(number, origin));
                // The tag stands for the replay, so words that take its place do not carry it.
                if !replayed {
                    self.event(Event::Statement { thought: Some(thought), text: String::new(), tag: Some(tag) }, now);
                    self.event(Event::Words { thought, text: otherwise }, now);
                }
            }
            Event::WantsToAct { thought } => self.current(thought).into_iter().for_each(|t| t.wants_to_act = true),
            Event::CanBeTakenBack { thought } => {
                self.current(thought).into_iter().for_each(|t| t.can_be_taken_back = true)
            }
            Event::ThoughtEnded { thought } => {
                if let Some(thought) = self.current(thought) {
                    thought.ended = true;
                    let turn = thought.turn;
                    self.speaker.end_text(Some(turn));
                }
            }
            Event::Hush { tag: None } => self.interrupt(),
            Event::Hush { tag } => self.speaker.flush(|origin| origin.tag == tag, &mut self.effects),
            Event::SessionOpen(open) => (self.session_open, self.busy_at) = (open, Some(now)),
        }
    }

    fn take_typed(&mut self, text: String, over_speech: bool) {
        if self.typed.len() == MOST_TYPED_WAITING {
            return self.emit(Output::Refused(text));
        }
        let more_to_say = self.thought.as_ref().is_some_and(|t| !t.made_a_statement) || !self.speaker.is_idle();
        self.typed.push_back((text, over_speech || more_to_say || !self.typed.is_empty()));
        if self.speaker.is_audible() {
            self.interrupt();
        }
    }

    fn signal(&mut self, signal: Signal, now: Instant) {
        match signal {
            Signal::Recognise(pass) => self.effects.push(Effect::Recognise(pass)),
            Signal::Cancel(job) => self.effects.push(Effect::CancelRecognition(job)),
            Signal::Began => {
                let (said, ended_at) = &self.last_said;
                let just_after = (now < *ended_at + ECHO_TAIL).then(|| said.clone());
                let is_in_time_to_join = self.reopenable.as_ref().is_some_and(|last| match last.sounded_at {
                    Some(at) => self.speaker.played_so_far().max(now - at) < JUST_AS_IT_BEGAN,
                    None => self.thought.is_some(),
                });
                let over = self.speaker.words_in_the_air();
                self.user = Some(UserTurn { over, just_after, is_in_time_to_join, ..UserTurn::default() });
            }
            Signal::Held => self.user.iter_mut().for_each(|user| (user.held, user.noise) = (true, false)),
            Signal::Loud => self.user.iter_mut().for_each(|user| user.loud = true),
            Signal::Partial { heard, lasted_ms } => {
                if self.take_words(&heard).is_none() && lasted_ms >= NOISE_AFTER_MS {
                    self.user
                        .iter_mut()
                        .filter(|user| !user.held)
                        .for_each(|user| (user.noise, user.is_in_time_to_join) = (true, false));
                }
            }
            Signal::Settled(heard) => _ = self.take_words(&heard),
            Signal::NearlyOver(words) => {
                if let Some(user @ &UserTurn { number: Some(turn), .. }) = self.user.as_ref() {
                    let (text, over_speech) = user.whole(&words);
                    self.think(turn, text, over_speech, now);
                }
            }
            Signal::Resumed => self.drop_early_start(),
            Signal::Ended { text, ending, speech_ended_at, was_speech } => {
                // Only once in a row, since a radio or a crying child would keep it up.
                let is_owed_a_word = was_speech && text.is_empty() && !self.has_just_missed;
                self.user.iter_mut().for_each(|user| user.wanted_the_floor |= is_owed_a_word && user.over.is_none());
                self.user_ended(text, ending, speech_ended_at, now)
            }
        }
    }

    /// If these are real words, they take the floor and are shown. Returns the turn's number once it has one.
    fn take_words(&mut self, heard: &Transcript) -> Option<u32> {
        let mut user = self.user.take()?;
        if let Some(in_the_air) = self.speaker.words_in_the_air() {
            user.over = Some(in_the_air);
        }
        if user.number.is_none() && user.means_something(heard) {
            (user.noise, user.wanted_the_floor, self.has_just_missed) = (false, self.speaker.is_audible(), false);
            // Over an answer, a "stop" or a press of the button is about that answer.
            let joins = |last: &Reopenable| {
                user.is_in_time_to_join
                    && (last.sounded_at.is_none() || !(user.held || judge::is_objection(&heard.text)))
            };
            if let Some(reopened) = self.reopenable.take().filter(joins) {
                (user.number, user.earlier) = (Some(reopened.turn), reopened.text);
                user.earlier_over_speech = reopened.over_speech;
            } else {
                self.turns += 1;
                user.number = Some(self.turns);
            }
            self.interrupt();
        }
        let number = self.user.insert(user).number?;
        self.emit(Output::Caption { turn: number, text: heard.text.clone() });
        Some(number)
    }

    fn user_ended(&mut self, text: String, ending: Ending, speech_ended_at: Instant, now: Instant) {
        let Some(user) = self.user.take() else { return };
        let heard = user.number.is_some() && !judge::is_murmur(&text);
        let sent = heard && ending == Ending::Send;
        if let (Some(turn), false) = (user.number, sent) {
            self.drop_early_start();
            self.emit(Output::Caption { turn, text: String::new() });
        }
        if heard && ending == Ending::Edit {
            self.emit(Output::Draft(text.clone()));
        }
        let wanted_the_floor = user.held || user.wanted_the_floor;
        if !heard && ending != Ending::Cancel && wanted_the_floor && user.earlier.is_empty() && self.is_quiet() {
            self.has_just_missed = true;
            self.emit(Output::Missed);
        }
        // The words that were committed before it reopened are still owed an answer.
        let Some(turn) = user.number.filter(|_| sent || !user.earlier.is_empty()) else { return };
        let (whole, over_speech) = user.whole(if sent { &text } else { "" });
        if sent {
            self.emit(Output::Commit { turn, new_words: text, text: whole.clone() });
        }
        if self.thought.as_ref().is_none_or(|early| early.text != whole) {
            self.think(turn, whole, over_speech, now);
        }
        if let Some(thought) = &mut self.thought {
            (thought.committed, thought.timed_from) = (true, Some((speech_ended_at, now)));
            self.reopenable = Some(Reopenable { turn, text: thought.text.clone(), over_speech, sounded_at: None });
        }
    }

    fn think(&mut self, turn: u32, text: String, over_speech: bool, now: Instant) {
        self.drop_early_start();
        self.thoughts += 1;
        self.emit(Output::Think { thought: self.thoughts, turn, text: text.clone(), over_speech });
        self.thought = Some(Thought {
            id: self.thoughts,
            turn,
            text,
            committed: false,
            can_be_taken_back: false,
            wants_to_act: false,
            made_a_statement: false,
            ended: false,
            began_at: now,
            first_token_at: None,
            timed_from: None,
        });
    }

    fn drop_early_start(&mut self) {
        if let Some(early) = self.thought.take_if(|thought| !thought.committed) {
            self.emit(Output::Abandon { thought: early.id });
            self.speaker.flush(|origin| origin.turn == Some(early.turn), &mut self.effects);
        }
    }

    fn interrupt(&mut self) {
        self.reopenable = None;
        if let Some(thought) = self.thought.take() {
            self.emit(Output::Abandon { thought: thought.id });
        }
        self.speaker.flush(|_| true, &mut self.effects);
    }

    fn advance(&mut self, now: Instant) {
        let hold = self.holds_floor();
        let pause = hold && self.user.as_ref().is_some_and(|user| user.loud);
        for turn in self.speaker.advance(hold, pause, now, &mut self.effects) {
            self.sounded(turn, now);
        }
        self.note_what_was_heard(now);
        if let Some(thought) = &mut self.thought
            && thought.committed
            && !(hold && self.reopenable.as_ref().is_some_and(|last| last.sounded_at.is_none()))
            && mem::take(&mut thought.wants_to_act)
        {
            self.reopenable.take_if(|_| !thought.can_be_taken_back);
            self.effects.push(Output::Act { thought: thought.id }.into());
        }
        self.thought.take_if(|t| t.ended && t.committed && !self.speaker.holds_back(t.turn));
        self.start_typed_turn(now);

        let activity = match () {
            () if self.listener.is_transcribing() => Activity::Transcribing,
            () if pause => Activity::Hearing,
            () if self.speaker.is_audible() => Activity::Speaking,
            () if self.thought.is_some() || !self.speaker.is_idle() => Activity::Thinking,
            () => Activity::Idle,
        };
        // A click or a door is not activity, but words and replies are.
        let busy = |activity| matches!(activity, Activity::Speaking | Activity::Thinking);
        if busy(activity) || busy(self.activity) || self.user.as_ref().is_some_and(|u| u.number.is_some() || u.held) {
            self.busy_at = Some(now);
        }
        if mem::replace(&mut self.activity, activity) != activity {
            self.emit(Output::Activity(activity));
        }
        if self.idle_deadline().is_some_and(|deadline| now >= deadline) {
            self.busy_at = None;
            self.emit(Output::Idle);
        }
    }

    fn sounded(&mut self, turn: u32, now: Instant) {
        let Some(thought) = self.thought.as_mut().filter(|thought| thought.turn == turn) else { return };
        self.reopenable.iter_mut().for_each(|last| _ = last.sounded_at.get_or_insert(now));
        if let Some((speech_ended_at, committed_at)) = thought.timed_from.take() {
            let since = |at: Instant| at.saturating_duration_since(speech_ended_at);
            let timeline = Timeline {
                turn,
                transcript: since(thought.began_at),
                first_token: since(thought.first_token_at.unwrap_or(now)),
                commit: since(committed_at),
                first_audio: since(now),
            };
            self.emit(Output::Timeline(timeline));
        }
    }

    fn note_what_was_heard(&mut self, now: Instant) {
        for effect in &self.effects {
            if let Effect::Output(Output::Finished(finished)) = effect
                && !finished.heard.is_empty()
            {
                self.reopenable.take_if(|last| finished.turn == Some(last.turn));
                self.listener.answer_expected = finished.heard.ends_with(['?', '？']);
                // A statement may have put a card, and favouring "yes" could turn a noise into consent.
                self.listener.likely_answers =
                    if finished.tag.is_none() { judge::likely_answers(&finished.heard) } else { &[] };
                if finished.voiced {
                    self.last_said = (finished.heard.clone(), now);
                }
            }
        }
    }

    /// Typed turns wait for the answer in progress, so that each gets its own.
    fn start_typed_turn(&mut self, now: Instant) {
        let user_has_the_floor = self.user.as_ref().is_some_and(|user| user.number.is_some());
        if let Some((text, over_speech)) = self.typed.pop_front_if(|_| self.thought.is_none() && !user_has_the_floor) {
            self.turns += 1;
            self.emit(Output::Commit { turn: self.turns, new_words: text.clone(), text: text.clone() });
            self.think(self.turns, text, over_speech, now);
            self.thought.iter_mut().for_each(|thought| thought.committed = true);
            self.reopenable = None;
        }
    }
}

impl UserTurn {
    fn means_something(&self, heard: &Transcript) -> bool {
        let text = heard.text.as_str();
        // Stopping a reply takes more than answering in silence.
        let perhaps_noise = heard.doubtful && !judge::is_insistent(text);
        let following = |ours: &String| perhaps_noise || judge::is_acknowledgement(text) || judge::is_echo(text, ours);
        let echo_tail = |ours: &String| judge::is_echo_of_ending(text, ours);
        let not_for_us = self.over.as_ref().is_some_and(following) || self.just_after.as_ref().is_some_and(echo_tail);
        !judge::is_murmur(text) && (self.held || !not_for_us)
    }

    /// All of the turn's words, and whether any were spoken over Wilco.
    fn whole(&self, text: &str) -> (String, bool) {
        (judge::join([self.earlier.as_str(), text]), self.over.is_some() || self.earlier_over_speech)
    }
}
