//! What to say unprompted on this connection, and when. A plain state machine.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use wilco_daemon::{callbacks::Callback, cards::ANSWER_WINDOW};

/// A speaker that never reports playing is not tried for ever.
const MOST_ATTEMPTS: u8 = 2;
const AFTER_STATEMENT: Duration = Duration::from_millis(700);
const AFTER_QUESTION: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Unprompted {
    /// Said before any callback.
    pub notice: Option<String>,
    pending: Vec<Callback>,
    attempts: HashMap<String, u8>,
    not_before: Option<Instant>,
}

impl Unprompted {
    /// Takes the daemon's list. Returns the callbacks that are new, and the ids of those that are gone.
    pub fn update(&mut self, pending: Vec<Callback>) -> (Vec<Callback>, Vec<String>) {
        let gone = self
            .attempts
            .extract_if(|id, _| pending.iter().all(|callback| callback.id != *id))
            .map(|(id, _)| id)
            .collect();
        let new: Vec<Callback> =
            pending.iter().filter(|callback| !self.attempts.contains_key(&callback.id)).cloned().collect();
        self.attempts.extend(new.iter().map(|callback| (callback.id.clone(), 0)));
        self.pending = pending;
        (new, gone)
    }

    /// Wilco has stopped speaking. After a card, it waits out the answer window, so that a yes meant for that card
    /// cannot land on the next.
    pub fn spoke(&mut self, heard: &str, announced_a_card: bool, now: Instant) {
        let question = if announced_a_card { ANSWER_WINDOW } else { AFTER_QUESTION };
        self.not_before = Some(now + if heard.ends_with(['?', '？']) { question } else { AFTER_STATEMENT });
    }

    pub fn delivered(&mut self, id: &str) {
        self.attempts.entry(id.to_owned()).and_modify(|attempts| *attempts = MOST_ATTEMPTS);
    }

    /// When the next thing may be said, if there is one.
    pub fn due_at(&self, now: Instant) -> Option<Instant> {
        (self.notice.is_some() || self.next().is_some()).then(|| self.not_before.map_or(now, |at| at.max(now)))
    }

    pub fn begin_next(&mut self) -> Option<Callback> {
        let callback = self.next()?.clone();
        *self.attempts.get_mut(&callback.id)? += 1;
        Some(callback)
    }

    fn next(&self) -> Option<&Callback> {
        self.pending.iter().find(|callback| self.attempts.get(&callback.id).is_some_and(|&made| made < MOST_ATTEMPTS))
    }
}
