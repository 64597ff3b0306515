//! What slow work has to say once its turn is over.

use wilco_brain::{Drafting, Late};
use wilco_pipeline::Mode;

use super::{Session, Statement};

/// More than one piece of slow work and a draft can leave.
const MOST_WAITING: usize = 4;

impl Session {
    pub(super) fn on_drafting(&mut self, drafting: Drafting) {
        self.conversation.drafted(drafting).into_iter().for_each(|event| self.on_brain_event(0, event));
    }

    pub(super) fn keep_for_later(&mut self, Late { text, announces }: Late) {
        let card =
            announces.map(|announcement| Late { text: announcement.text.clone(), announces: Some(announcement) });
        let words = Some(Late { text, announces: None }).filter(|late| !late.text.trim().is_empty());
        let waiting = &mut self.unprompted.late;
        waiting.extend(words.into_iter().chain(card));
        waiting.drain(..waiting.len().saturating_sub(MOST_WAITING));
    }

    /// Returns false if nothing was waiting.
    pub(super) fn say_what_is_late(&mut self) -> bool {
        let Some(Late { text, announces }) = self.unprompted.late.pop_front() else { return false };
        if self.client.mode == Mode::HandsFree && self.client.holds_floor {
            self.open_session();
        }
        self.say(None, text, Statement { announces, late: true, ..Statement::default() });
        true
    }
}
