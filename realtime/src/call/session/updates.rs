//! What changed in the daemon.

use std::{collections::BTreeMap, time::Instant};

use wilco_brain::{CallText, Late};
use wilco_daemon::{callbacks::Callback, grounding::LearningProgress};
use wilco_model::{CallbackId, Card, ProjectId};
use wilco_pipeline::Mode;
use wilco_redact::letters;

use super::{Session, Statement, WorkerRequest};
use crate::{
    call::worker::Update,
    wire::{CallSound, ServerMessage},
};

impl Session {
    pub(super) fn on_update(&mut self, update: Update) {
        let narrator = self.conversation.narrator();
        match update {
            Update::Changed(topics) => self.send(ServerMessage::Changed { topics }),
            Update::Card(card) => self.send(ServerMessage::Card(card)),
            Update::CardClosed(card, outcome) => {
                self.conversation.card_closed(&card, outcome);
                let Card { id, title, .. } = card;
                self.unprompted
                    .late
                    .retain(|late| late.announces.as_ref().is_none_or(|announcement| announcement.card != id));
                if self.consent.countdown().is_some_and(|(card, _)| *card == id) {
                    self.stop_countdown();
                }
                self.hush(|statement| statement.announces.as_ref().is_some_and(|announcement| announcement.card == id));
                self.send(ServerMessage::CardClosed { id, outcome, title });
            }
            Update::Callbacks(pending) => self.on_callbacks(pending),
            Update::Blank => {
                self.conversation.greeting().into_iter().for_each(|text| self.say(None, text, Statement::default()))
            }
            Update::News => self.offer_a_briefing(),
            Update::Snoozed(until) => self.say(None, narrator.snoozed(until), Statement::default()),
            Update::Held(until) => self.say(None, narrator.held(until), Statement::default()),
            Update::Away(is_away, quiet_until) => {
                self.say(None, narrator.away(is_away, quiet_until), Statement::default())
            }
            Update::Briefing(review, layer) => {
                self.conversation.told_about(&review.task.id, true);
                self.say(None, narrator.layer(&review, layer), Statement::default());
            }
            Update::Answered(card, answer, extent) => {
                let Late { text, announces } = self.conversation.answered(&card, answer, extent, "");
                self.say(None, text, Statement::default());
                self.keep_for_later(Late { text: String::new(), announces });
            }
            Update::Projects(projects) => {
                self.conversation.set_projects(projects);
                self.follow_project();
            }
            Update::Forgotten(erasure, forgets) => {
                self.conversation.forget_words(&erasure);
                self.repeatable = None;
                self.send(ServerMessage::Forgotten { forgets, records: erasure.records.iter().cloned().collect() });
                self.tell_earlier();
            }
            Update::Learning(all) => self.on_learning(all),
            Update::LearningBegan(progress) => {
                self.commentary.asked_for(&progress, Instant::now());
                self.say(None, narrator.learning(&progress), Statement::default());
                // A quick one can be over before its progress is next looked at.
                self.send(ServerMessage::Learning { projects: vec![progress] });
            }
            Update::Learned { name, knowledge } => self.remark(narrator.learned(&name, &knowledge)),
            Update::ClosingStatus(today) if self.line.is_quiet() => {
                self.say(
                    None,
                    narrator.closing(&today, false),
                    Statement { closes_session: true, ..Statement::default() },
                );
            }
            Update::ClosingStatus(_) => {}
            Update::HotWords(words) => self.line.set_hot_words(words),
            Update::Terms(terms) => self.line.set_terms(terms),
            Update::Failed(error) => self.send(ServerMessage::Error(error.into())),
        }
    }

    fn on_learning(&mut self, all: BTreeMap<ProjectId, LearningProgress>) {
        let (worth_saying, ended) = self.commentary.update(&all, Instant::now());
        if let Some(progress) = worth_saying {
            self.remark(self.conversation.narrator().learning(progress));
        }
        ended.into_iter().for_each(|(project, name)| self.request(WorkerRequest::FetchLearned { project, name }));
        self.send(ServerMessage::Learning { projects: all.into_values().collect() });
    }

    /// For a quiet moment of an open voice session. The screen shows it anyway.
    fn remark(&mut self, text: String) {
        if self.line.has_voice() && !self.suspended {
            self.unprompted.notice = Some(text);
        }
    }

    fn on_callbacks(&mut self, pending: Vec<Callback>) {
        self.reword_callbacks();
        let new = self.unprompted.update(pending);
        let all_gone =
            |statement: &Statement| statement.callbacks.iter().all(|(id, _)| !self.unprompted.is_pending(id));
        let outdated: Vec<_> =
            self.statements.values().filter(|p| all_gone(p)).filter_map(|p| p.callbacks.first().cloned()).collect();
        self.hush(|statement| statement.callbacks.first().is_some_and(|first| outdated.contains(first)));
        let is_only_shown = |call: &&Callback| !self.line.has_voice() || self.unprompted.silent || call.is_put_off();
        if let Some(call) = new.first().filter(is_only_shown) {
            self.now_about(call, false);
            // A yes to what was only shown has its card put.
            call.card.iter().for_each(|card| self.conversation.card_was_put(&card.id, false));
        }
        for callback in new {
            let sound = match (callback.is_put_off(), self.unprompted.silent) {
                (true, _) => CallSound::None,
                (false, true) => CallSound::Chime,
                (false, false) => CallSound::Speech,
            };
            self.show_callback(callback, sound);
        }
    }

    fn show_callback(&mut self, callback: Callback, sound: CallSound) {
        let text = self.conversation.narrator().callback(&callback);
        let text = self.shared.daemon.settings().redactor.redact(&text).into_string();
        let (reason, task) = (callback.reason(), callback.task.map(|task| task.id));
        let (record, card) = (callback.reminder.map(|reminder| reminder.id), callback.card.map(|card| card.id));
        self.send(ServerMessage::Callback { id: callback.id, reason, task, record, card, text, sound });
    }

    /// After a change of language, the client gets each open callback again, silently.
    pub(super) fn reword_callbacks(&mut self) {
        for callback in self.unprompted.in_another_language(self.conversation.narrator().language()) {
            self.show_callback(callback, CallSound::None);
        }
    }

    fn now_about(&self, call: &Callback, alone_and_aloud: bool) {
        call.task_id().inspect(|id| self.conversation.told_about(id, alone_and_aloud));
        call.reminder.iter().for_each(|reminder| self.conversation.reminded_of(&reminder.id));
    }

    /// Callbacks that are waiting follow it, once there has been time for an answer.
    fn offer_a_briefing(&mut self) {
        if let Some(offer) = self.conversation.offer_a_briefing() {
            self.say(None, offer, Statement::default());
        }
    }

    pub(super) fn speak_up(&mut self) {
        if self.say_what_is_late() {
            return;
        }
        if let Some(notice) = self.unprompted.notice.take() {
            return self.say(None, notice, Statement { aside: true, ..Statement::default() });
        }
        let due: Vec<Callback> = self.unprompted.unsaid().cloned().collect();
        let Some(first) = due.first() else { return };
        if self.client.mode == Mode::HandsFree {
            self.open_session();
        }
        let CallText { text, announces, covers } = self.conversation.narrator().call(&due);
        covers.iter().for_each(|(id, _)| self.unprompted.attempted(id));
        self.now_about(first, due.len() == 1);
        self.say(None, text, Statement { announces, callbacks: covers, ..Statement::default() });
    }

    /// The reason comes first, so someone who cuts in on a lone callback has been told. Of several, only those whose
    /// own words were played count.
    pub(super) fn on_callbacks_played(&mut self, covers: Vec<(CallbackId, String)>, heard: &str, whole: bool) {
        let (alone, redactor) = (covers.len() == 1, self.shared.daemon.settings().redactor.clone());
        for (id, words) in covers {
            if alone || whole || letters(heard).contains(&letters(redactor.redact(&words).as_str())) {
                self.unprompted.delivered(&id);
                self.request(WorkerRequest::CallbackHeard(id));
            }
        }
    }
}
