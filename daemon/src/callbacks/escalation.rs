//! How one callback gets louder until it is answered. A plain state machine.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Notifier;

const ANSWER_WAIT: SignedDuration = SignedDuration::from_secs(30);
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(2);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_mins(5);
/// News that asks nothing of the user is not worth hearing after this.
const NEWS_LIFE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallState {
    #[default]
    Pending,
    /// It was played, or a notifier took it.
    Notified,
    /// The user answered, which stops the escalation for a while and permits nothing.
    Acked,
    Resolved,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Escalation {
    /// It has a column of its own.
    #[serde(skip)]
    pub state: CallState,
    /// How often it has begun again: after quiet hours, or after an ack that resolved nothing.
    pub restarts: u32,
    /// When it began, was heard or was acked, whichever came last.
    pub since: Timestamp,
    pub heard: bool,
    pub snoozed: bool,
    pub delivered: Vec<Notifier>,
    pub failures: BTreeMap<Notifier, DeliveryFailure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeliveryFailure {
    pub notifier: Notifier,
    pub message: String,
    pub attempts: u32,
    #[schemars(with = "String")]
    pub retry_at: Timestamp,
}

#[derive(Clone, Copy)]
pub struct CallbackSituation<'a> {
    pub now: Timestamp,
    pub quiet_until: Option<Timestamp>,
    pub console_is_open: bool,
    /// False for news, such as a delivery, which is never pushed.
    pub needs_the_user: bool,
    pub notifiers: &'a [Notifier],
    pub resolution_wait: SignedDuration,
}

#[derive(Debug, Default, PartialEq)]
pub struct PushesDue {
    pub send: Vec<Notifier>,
    pub look_again: Option<Timestamp>,
}

impl PushesDue {
    fn at(time: Timestamp) -> Self {
        Self { send: Vec::new(), look_again: Some(time) }
    }
}

impl Escalation {
    pub fn begun(state: CallState, since: Timestamp) -> Self {
        Self { state, since, ..Self::default() }
    }

    pub fn played(&mut self, now: Timestamp) {
        if !self.heard && matches!(self.state, CallState::Pending | CallState::Notified) {
            (self.state, self.heard, self.since) = (CallState::Notified, true, now);
        }
    }

    pub fn acked(&mut self, now: Timestamp) {
        if self.state != CallState::Resolved {
            (self.state, self.since) = (CallState::Acked, now);
            self.failures.clear();
        }
    }

    pub fn sent(&mut self, notifier: Notifier, outcome: Result<(), String>, now: Timestamp) {
        let attempts = self.failures.remove(&notifier).map_or(0, |failure| failure.attempts) + 1;
        match (outcome, self.state) {
            (_, CallState::Acked | CallState::Resolved) => {}
            (Ok(()), _) => {
                self.delivered.push(notifier);
                // A quiet push wakes nobody, so the call is still owed.
                self.state = if self.snoozed { self.state } else { CallState::Notified };
            }
            (Err(message), _) => {
                let retry_at = now + (FIRST_RETRY * (1 << (attempts - 1).min(16))).min(LONGEST_RETRY);
                self.failures.insert(notifier, DeliveryFailure { notifier, message, attempts, retry_at });
            }
        }
    }

    /// Takes the steps that time has made due, and says what to send now.
    pub fn advance(&mut self, situation: CallbackSituation<'_>) -> PushesDue {
        let CallbackSituation { now, quiet_until, .. } = situation;
        // A clock that was set back must not put the call off.
        self.since = self.since.min(now);
        if !situation.needs_the_user && (self.state != CallState::Pending || now >= self.since + NEWS_LIFE) {
            self.state = CallState::Resolved;
        }
        let call_again_at = (self.since + situation.resolution_wait).max(quiet_until.unwrap_or(Timestamp::MIN));
        match (self.state, quiet_until) {
            (CallState::Resolved, _) => return PushesDue::default(),
            _ if !situation.needs_the_user => return PushesDue::at(self.since + NEWS_LIFE),
            (CallState::Acked, _) if now < call_again_at => return PushesDue::at(call_again_at),
            (CallState::Acked, _) => self.restart(now),
            (CallState::Notified, Some(end)) => return PushesDue::at(end),
            (CallState::Pending, Some(end)) => {
                self.snoozed = true;
                let due = self.unsent(situation.notifiers.iter().filter(|&&n| n == Notifier::Ntfy), now);
                return PushesDue { look_again: due.look_again.into_iter().chain([end]).min(), ..due };
            }
            (_, None) if self.snoozed => self.restart(now),
            (_, None) => {}
        }
        let has_begun_pushing = !self.delivered.is_empty() || !self.failures.is_empty();
        if situation.console_is_open && !has_begun_pushing && now < self.since + ANSWER_WAIT {
            return PushesDue::at(self.since + ANSWER_WAIT);
        }
        self.unsent(situation.notifiers.iter(), now)
    }

    fn restart(&mut self, now: Timestamp) {
        *self = Self { restarts: self.restarts + 1, ..Self::begun(CallState::Pending, now) };
    }

    fn unsent<'a>(&self, notifiers: impl Iterator<Item = &'a Notifier>, now: Timestamp) -> PushesDue {
        let mut due = PushesDue::default();
        for notifier in notifiers.filter(|notifier| !self.delivered.contains(notifier)) {
            match self.failures.get(notifier).map(|failure| failure.retry_at) {
                Some(at) if at > now && at <= now + LONGEST_RETRY => {
                    due.look_again = due.look_again.into_iter().chain([at]).min()
                }
                _ => due.send.push(*notifier),
            }
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::{Notifier::*, *};

    fn at(seconds: i64) -> Timestamp {
        Timestamp::from_second(seconds).unwrap()
    }

    fn away(seconds: i64) -> CallbackSituation<'static> {
        CallbackSituation {
            now: at(seconds),
            quiet_until: None,
            console_is_open: false,
            needs_the_user: true,
            notifiers: &[Desktop, Ntfy],
            resolution_wait: SignedDuration::from_mins(30),
        }
    }

    fn at_the_console(seconds: i64) -> CallbackSituation<'static> {
        CallbackSituation { console_is_open: true, ..away(seconds) }
    }

    fn quiet(seconds: i64, until: i64) -> CallbackSituation<'static> {
        CallbackSituation { quiet_until: Some(at(until)), ..away(seconds) }
    }

    #[test]
    fn with_no_console_it_is_pushed_at_once_and_only_once() {
        let mut call = Escalation::default();
        assert_eq!(call.advance(away(0)).send, [Desktop, Ntfy]);
        [Desktop, Ntfy].into_iter().for_each(|notifier| call.sent(notifier, Ok(()), at(1)));
        assert_eq!((call.advance(away(99_999)), call.state), (PushesDue::default(), CallState::Notified));
    }

    #[test]
    fn an_open_console_has_thirty_seconds_from_the_playing() {
        let mut call = Escalation::default();
        assert_eq!(call.advance(at_the_console(0)), PushesDue::at(at(30)));
        assert_eq!(call.clone().advance(at_the_console(30)).send, [Desktop, Ntfy]);
        call.played(at(8));
        assert_eq!(call.advance(at_the_console(30)), PushesDue::at(at(38)));
        assert_eq!(call.advance(at_the_console(38)).send, [Desktop, Ntfy]);
    }

    #[test]
    fn an_ack_that_resolves_nothing_is_called_again_after_half_an_hour_but_not_in_quiet_hours() {
        let mut call = Escalation::default();
        call.played(at(5));
        call.acked(at(10));
        assert_eq!(call.advance(away(1809)), PushesDue::at(at(1810)));
        assert_eq!(call.advance(quiet(1810, 5000)), PushesDue::at(at(5000)));
        assert_eq!(call.advance(away(5000)).send, [Desktop, Ntfy]);
        assert_eq!((call.state, call.heard, call.restarts), (CallState::Pending, false, 1));
    }

    #[test]
    fn a_failure_is_retried_ever_more_slowly_even_if_the_other_notifier_worked() {
        let (mut call, mut now, mut waits) = (Escalation::default(), 0, Vec::new());
        call.sent(Desktop, Ok(()), at(0));
        for _ in 0..40 {
            assert_eq!(call.advance(at_the_console(now)).send, [Ntfy]);
            call.sent(Ntfy, Err("down".into()), at(now));
            waits.push(call.advance(away(now)).look_again.unwrap().as_second() - now);
            now += waits.last().unwrap();
        }
        assert_eq!((&waits[..10], waits[39]), (&[2, 4, 8, 16, 32, 64, 128, 256, 300, 300][..], 300));
        call.sent(Ntfy, Ok(()), at(now));
        assert!(call.failures.is_empty() && call.advance(away(now)).send.is_empty());
    }

    #[test]
    fn quiet_hours_send_one_push_and_put_the_call_off_to_their_end() {
        let mut call = Escalation::default();
        assert_eq!(call.advance(quiet(0, 900)).send, [Ntfy]);
        call.sent(Ntfy, Ok(()), at(1));
        assert_eq!((call.advance(quiet(500, 900)), call.state), (PushesDue::at(at(900)), CallState::Pending));
        assert_eq!(call.advance(at_the_console(900)), PushesDue::at(at(930)));
        assert_eq!(call.advance(at_the_console(930)).send, [Desktop, Ntfy]);
    }

    #[test]
    fn a_call_that_was_made_before_quiet_hours_is_not_made_again_after_them() {
        let mut call = Escalation::default();
        [Desktop, Ntfy].into_iter().for_each(|notifier| call.sent(notifier, Ok(()), at(1)));
        assert!(call.advance(quiet(2, 900)).send.is_empty() && call.advance(away(900)).send.is_empty());
    }

    #[test]
    fn news_is_never_pushed_and_ends_when_it_is_heard_or_stale() {
        let (news, mut call) =
            (|seconds| CallbackSituation { needs_the_user: false, ..away(seconds) }, Escalation::default());
        assert_eq!(call.advance(news(0)), PushesDue::at(at(1800)));
        let mut heard = call.clone();
        heard.played(at(1));
        assert_eq!([call.advance(news(1800)), heard.advance(news(1))], [PushesDue::default(), PushesDue::default()]);
        assert_eq!([call.state, heard.state], [CallState::Resolved; 2]);
    }

    #[test]
    fn a_clock_that_is_set_back_delays_nothing() {
        let mut call = Escalation::begun(CallState::Pending, at(90_000));
        assert_eq!(call.advance(at_the_console(0)), PushesDue::at(at(30)));
        call.sent(Ntfy, Err("down".into()), at(90_000));
        assert_eq!(call.advance(away(0)).send, [Desktop, Ntfy]);
    }
}
