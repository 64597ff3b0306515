//! What changed in the daemon.

use wilco_daemon::cards::Card;
use wilco_pipeline::Mode;

use super::{Call, Purpose};
use crate::{call::clerk::News, wire::ServerMessage};

impl Call {
    pub(super) fn on_news(&mut self, news: News) {
        let narrator = self.conversation.narrator();
        match news {
            News::Changed => self.socket.send(ServerMessage::Changed),
            News::Card(card) => self.socket.send(ServerMessage::Card(card)),
            News::CardClosed(Card { id, title, .. }, outcome) => {
                self.hush(|purpose| purpose.announces.as_ref().is_some_and(|announcement| announcement.card == id));
                self.socket.send(ServerMessage::CardClosed { id, outcome, title });
            }
            News::Callbacks(pending) => {
                let (new, gone) = self.unprompted.update(pending);
                self.hush(|purpose| purpose.callback.as_ref().is_some_and(|id| gone.contains(id)));
                for callback in new {
                    let text = self.app.daemon.settings().redactor.redact(&narrator.callback(&callback)).into_string();
                    let reason = callback.reason();
                    self.socket.send(ServerMessage::Callback { id: callback.id, reason, task: callback.task.id, text });
                }
            }
            News::Tapped(card, answer) => self.state(None, narrator.answered(&card, answer).into(), Purpose::default()),
            News::ClosingStatus(today) if self.line.is_quiet() => {
                self.state(
                    None,
                    narrator.closing(&today, false),
                    Purpose { closes_session: true, ..Purpose::default() },
                );
            }
            News::ClosingStatus(_) => {}
            News::HotWords(words) => self.line.set_hot_words(words),
            News::Failed(error) => self.socket.send(ServerMessage::Error(error.into())),
        }
    }

    pub(super) fn speak_up(&mut self) {
        if let Some(notice) = self.unprompted.notice.take() {
            return self.state(None, notice, Purpose { aside: true, ..Purpose::default() });
        }
        let Some(callback) = self.unprompted.begin_next() else { return };
        if self.mode == Mode::HandsFree {
            self.open_session();
        }
        let narrator = self.conversation.narrator();
        let announces = callback.card.as_ref().map(|card| narrator.announce(card));
        self.state(
            None,
            narrator.callback(&callback),
            Purpose { announces, callback: Some(callback.id), ..Purpose::default() },
        );
    }
}
