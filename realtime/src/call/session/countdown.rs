//! A ledger card that was heard to its end is accepted after a few seconds of silence.

use std::time::{Duration, Instant};

use super::{Session, WorkerRequest};
use crate::wire::ServerMessage;

impl Session {
    pub(super) fn start_countdown(&mut self) {
        let length = Duration::from_secs(self.shared.daemon.settings().memory.countdown_seconds.into());
        if self.client.is_attended && self.line.is_quiet() && self.consent.start_countdown(length) {
            self.show_countdown(Some(length.as_millis() as u32));
        }
    }

    pub(super) fn stop_countdown(&mut self) {
        self.show_countdown(None);
        self.consent.stop_countdown();
    }

    pub(super) fn end_countdown(&mut self) {
        match self.line.is_quiet().then(|| self.consent.counted_down(Instant::now())).flatten() {
            Some(answer) => self.request(WorkerRequest::CountedDown(answer)),
            None => self.stop_countdown(),
        }
    }

    fn show_countdown(&mut self, ms: Option<u32>) {
        if let Some((card, _)) = self.consent.countdown() {
            self.send(ServerMessage::Countdown { id: card.to_owned(), ms });
        }
    }
}
