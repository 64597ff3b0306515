//! A ledger card that was heard to its end is accepted after a few seconds of silence.

use std::time::{Duration, Instant};

use super::{Call, Errand};
use crate::wire::ServerMessage;

impl Call {
    pub(super) fn start_countdown(&mut self) {
        let length = Duration::from_secs(self.shared.daemon.settings().memory.countdown_seconds.into());
        if self.is_attended && self.line.is_quiet() && self.consent.start_countdown(length) {
            self.show_countdown(Some(length.as_millis() as u32));
        }
    }

    pub(super) fn stop_countdown(&mut self) {
        self.show_countdown(None);
        self.consent.stop_countdown();
    }

    pub(super) fn end_countdown(&mut self) {
        match self.line.is_quiet().then(|| self.consent.counted_down(Instant::now())).flatten() {
            Some(answer) => self.errand(Errand::CountedDown(answer)),
            None => self.stop_countdown(),
        }
    }

    fn show_countdown(&mut self, ms: Option<u32>) {
        if let Some((card, _)) = self.consent.countdown() {
            self.socket.send(ServerMessage::Countdown { id: card.to_owned(), ms });
        }
    }
}
