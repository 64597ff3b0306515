//! What changed in the daemon.

use std::{collections::BTreeMap, time::Instant};

use wilco_brain::CallText;
use wilco_daemon::{callbacks::Callback, cards::Card, grounding::Progress};
use wilco_pipeline::Mode;
use wilco_redact::letters;

use super::{Call, Errand, Purpose};
use crate::{
    call::clerk::News,
    wire::{CallSound, ServerMessage},
};

impl Call {
    pub(super) fn on_news(&mut self, news: News) {
        let narrator = self.conversation.narrator();
        match news {
            News::Changed => self.socket.send(ServerMessage::Changed),
            News::Card(card) => self.socket.send(ServerMessage::Card(card)),
            News::CardClosed(card, outcome) => {
                self.conversation.card_closed(&card, outcome);
                let Card { id, title, .. } = card;
                self.unprompted
                    .late
                    .retain(|late| late.announces.as_ref().is_none_or(|announcement| announcement.card != id));
                if self.consent.countdown().is_some_and(|(card, _)| card == id) {
                    self.stop_countdown();
                }
                self.hush(|purpose| purpose.announces.as_ref().is_some_and(|announcement| announcement.card == id));
                self.socket.send(ServerMessage::CardClosed { id, outcome, title });
            }
            News::Callbacks(pending) => self.on_callbacks(pending),
            News::Blank => {
                self.conversation.greeting().into_iter().for_each(|text| self.state(None, text, Purpose::default()))
            }
            News::Held(until) => self.state(None, narrator.held(until), Purpose::default()),
            News::Briefing(review, layer) => {
                self.conversation.told_about(&review.task.id, true);
                self.state(None, narrator.layer(&review, layer), Purpose::default());
            }
            News::Answered(card, answer) => {
                self.state(None, self.conversation.answered(&card, answer), Purpose::default())
            }
            News::Projects(projects) => {
                self.conversation.set_projects(projects);
                self.follow_project();
            }
            News::Forgotten(erasure, forgets) => {
                self.conversation.forget_words(&erasure);
                self.repeatable = None;
                self.socket
                    .send(ServerMessage::Forgotten { forgets, records: erasure.records.iter().cloned().collect() });
                self.tell_earlier();
            }
            News::Learning(all) => self.on_learning(all),
            News::LearningBegan(progress) => {
                self.commentary.asked_for(&progress, Instant::now());
                self.state(None, narrator.learning(&progress), Purpose::default());
                // A quick one can be over before its progress is next looked at.
                self.socket.send(ServerMessage::Learning { projects: vec![progress] });
            }
            News::Learned { name, knowledge } => self.remark(narrator.learned(&name, &knowledge)),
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

    fn on_learning(&mut self, all: BTreeMap<String, Progress>) {
        let (worth_saying, ended) = self.commentary.update(&all, Instant::now());
        if let Some(progress) = worth_saying {
            self.remark(self.conversation.narrator().learning(progress));
        }
        ended.into_iter().for_each(|(project, name)| self.errand(Errand::FetchLearned { project, name }));
        self.socket.send(ServerMessage::Learning { projects: all.into_values().collect() });
    }

    /// For a quiet moment of an open voice session. The screen shows it anyway.
    fn remark(&mut self, text: String) {
        if self.line.has_voice() && !self.suspended {
            self.unprompted.notice = Some(text);
        }
    }

    fn on_callbacks(&mut self, pending: Vec<Callback>) {
        let (new, narrator) = (self.unprompted.update(pending), self.conversation.narrator());
        let all_gone = |purpose: &Purpose| purpose.callbacks.iter().all(|(id, _)| !self.unprompted.is_pending(id));
        let outdated: Vec<_> =
            self.purposes.values().filter(|p| all_gone(p)).filter_map(|p| p.callbacks.first().cloned()).collect();
        self.hush(|purpose| purpose.callbacks.first().is_some_and(|first| outdated.contains(first)));
        let is_only_shown = |call: &&Callback| !self.line.has_voice() || self.unprompted.silent || call.is_put_off();
        new.first()
            .filter(is_only_shown)
            .and_then(Callback::task_id)
            .inspect(|id| self.conversation.told_about(id, false));
        for callback in new {
            let sound = match (callback.is_put_off(), self.unprompted.silent) {
                (true, _) => CallSound::None,
                (false, true) => CallSound::Chime,
                (false, false) => CallSound::Speech,
            };
            let text = self.shared.daemon.settings().redactor.redact(&narrator.callback(&callback)).into_string();
            let (reason, task) = (callback.reason(), callback.task.map(|task| task.id));
            self.socket.send(ServerMessage::Callback { id: callback.id, reason, task, text, sound });
        }
    }

    pub(super) fn speak_up(&mut self) {
        if self.say_what_is_late() {
            return;
        }
        if let Some(notice) = self.unprompted.notice.take() {
            return self.state(None, notice, Purpose { aside: true, ..Purpose::default() });
        }
        let due: Vec<Callback> = self.unprompted.unsaid().cloned().collect();
        let Some(first) = due.first() else { return };
        if self.mode == Mode::HandsFree {
            self.open_session();
        }
        let CallText { text, announces, covers } = self.conversation.narrator().call(&due);
        covers.iter().for_each(|(id, _)| self.unprompted.attempted(id));
        first.task_id().inspect(|id| self.conversation.told_about(id, due.len() == 1));
        self.state(None, text, Purpose { announces, callbacks: covers, ..Purpose::default() });
    }

    /// The reason comes first, so someone who cuts in on a lone callback has been told. Of several, only those whose
    /// own words were played count.
    pub(super) fn on_callbacks_played(&mut self, covers: Vec<(String, String)>, heard: &str, whole: bool) {
        let (alone, redactor) = (covers.len() == 1, self.shared.daemon.settings().redactor.clone());
        for (id, words) in covers {
            if alone || whole || letters(heard).contains(&letters(redactor.redact(&words).as_str())) {
                self.unprompted.delivered(&id);
                self.errand(Errand::CallbackHeard(id));
            }
        }
    }
}
