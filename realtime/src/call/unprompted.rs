//! What to say unprompted on this connection, and when. A plain state machine.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use wilco_brain::Late;
use wilco_daemon::{callbacks::Callback, cards::ANSWER_WINDOW};
use wilco_model::{CallbackId, Language};

/// A speaker that never reports playing is not tried for ever.
const MOST_ATTEMPTS: u8 = 2;
const AFTER_STATEMENT: Duration = Duration::from_millis(700);
const AFTER_QUESTION: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Unprompted {
    /// Answers that took their time. They come first, and in text mode too.
    pub late: VecDeque<Late>,
    /// Said before any callback.
    pub notice: Option<String>,
    /// The client chimes instead.
    pub silent: bool,
    pending: Vec<Callback>,
    /// That of the callbacks which the client shows.
    shown_in: Language,
    attempts: HashMap<CallbackId, u8>,
    /// Played here, and not yet answered.
    unanswered: Vec<CallbackId>,
    not_before: Option<Instant>,
    /// The last thing said was a question.
    asked: bool,
}

impl Unprompted {
    pub fn new(silent: bool) -> Self {
        Self { silent, ..Self::default() }
    }

    /// Takes the daemon's list. Returns the callbacks that are new or due again.
    pub fn update(&mut self, pending: Vec<Callback>) -> Vec<Callback> {
        let calling = |call: &Callback| (call.id.clone(), call.restarts(), call.is_put_off());
        let known: Vec<_> = self.pending.iter().map(calling).collect();
        let new: Vec<Callback> = pending.iter().filter(|call| !known.contains(&calling(call))).cloned().collect();
        self.attempts.retain(|id, _| pending.iter().any(|call| call.id == *id));
        self.attempts.extend(new.iter().map(|call| (call.id.clone(), 0)));
        self.pending = pending;
        new
    }

    /// The callbacks that the client shows in another language, which it now has to be sent again.
    pub fn in_another_language(&mut self, language: Language) -> Vec<Callback> {
        if std::mem::replace(&mut self.shown_in, language) == language { Vec::new() } else { self.pending.clone() }
    }

    pub fn is_pending(&self, id: &CallbackId) -> bool {
        self.attempts.contains_key(id)
    }

    /// Wilco has stopped speaking. After a card, it waits out the answer window, so that a yes meant for that card
    /// cannot land on the next.
    pub fn spoke(&mut self, heard: &str, announced_a_card: bool, now: Instant) {
        let question = if announced_a_card { ANSWER_WINDOW } else { AFTER_QUESTION };
        self.asked = heard.ends_with(['?', '？']);
        self.not_before = Some(now + if self.asked { question } else { AFTER_STATEMENT });
    }

    pub fn attempted(&mut self, id: &CallbackId) {
        self.attempts.entry(id.to_owned()).and_modify(|attempts| *attempts += 1);
    }

    pub fn delivered(&mut self, id: &CallbackId) {
        self.attempts.entry(id.to_owned()).and_modify(|attempts| *attempts = MOST_ATTEMPTS);
        self.unanswered.push(id.to_owned());
    }

    /// Speaking after a callback answers it.
    pub fn user_spoke(&mut self) -> Vec<CallbackId> {
        std::mem::take(&mut self.unanswered)
    }

    /// When the next thing may be said, if there is one.
    pub fn due_at(&self, now: Instant, has_voice: bool) -> Option<Instant> {
        if !self.late.is_empty() && !self.asked {
            return Some(now);
        }
        let has_news = has_voice && (self.notice.is_some() || self.unsaid().next().is_some());
        (has_news || !self.late.is_empty()).then(|| self.not_before.map_or(now, |at| at.max(now)))
    }

    /// Most urgent first.
    pub fn unsaid(&self) -> impl Iterator<Item = &Callback> {
        let may_try = |call: &Callback| self.attempts.get(&call.id).is_some_and(|&made| made < MOST_ATTEMPTS);
        self.pending.iter().filter(move |call| !self.silent && !call.is_put_off() && may_try(call))
    }
}
