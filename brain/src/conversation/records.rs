//! Turns about the ledger and memory: noting, editing, undoing, remembering and forgetting.

use serde_json::{Value, json};
use wilco_daemon::{
    editing::Proposer,
    memory::kind_of,
    spoken::{Expecting, share_of_words, when},
};
use wilco_model::{About, Card, Edit, RecordId, Result};
use wilco_redact::letters;

use super::{Conversation, consulting::ModelRole, routing::Said};
use crate::{
    Responder,
    entries::{Entries, Note, fields, is_personal},
    understanding::{Awaiting, ThingId, keep_if_any},
};

impl Conversation {
    pub(super) async fn note(&self, note: &Note, said: Said<'_>, responder: &Responder) -> Result<()> {
        if note.items.is_empty() {
            let awaiting = Awaiting::Note(when(said.text, &said.situation.now, Expecting::Anything));
            return self.ask(said.turn, &self.narrator().phrases.ask_note, awaiting, responder).await;
        }
        self.put_card(self.propose_entries(said.turn, self.entries(said.turn, said.text, note)), responder).await
    }

    pub(super) async fn propose_entries(&self, turn: u32, Entries { fields, doubtful_date }: Entries) -> Result<Card> {
        {
            let mut state = self.state();
            // A note in the middle of another question does not end it.
            if matches!(state.awaiting.1, Awaiting::Note(_)) {
                state.awaiting.1 = Awaiting::Nothing;
            }
            state.history.edit(Some(turn)).recorded = true;
        }
        let card = self.brain.access.propose_entries(fields, self.session.to_string(), doubtful_date).await?;
        self.state().last_entries = Some((turn, card.id.clone()));
        Ok(card)
    }

    pub(super) async fn put_entry(&self, turn: u32, entry: Value, responder: &Responder) -> Result<()> {
        self.put_card(
            self.propose_entries(turn, Entries { fields: vec![fields(entry)], doubtful_date: false }),
            responder,
        )
        .await
    }

    pub(super) async fn put_edit(&self, edit: Edit, responder: &Responder) -> Result<()> {
        self.put_card(self.brain.access.propose_edit(edit, Proposer::User), responder).await
    }

    pub(super) async fn open_focus(&self, title: &str, said: Said<'_>, responder: &Responder) -> Result<()> {
        let projects = Vec::from_iter(self.project_named(said.text));
        self.put_entry(said.turn, json!({"kind": "focus", "title": title, "projects": projects}), responder).await
    }

    pub(super) async fn expect(&self, focus: &RecordId, title: &str, turn: u32, responder: &Responder) -> Result<()> {
        self.put_entry(turn, json!({"kind": "expectation", "title": title, "focus": focus}), responder).await
    }

    pub(super) async fn undo(&self, turn: u32, responder: &Responder) -> Result<()> {
        let undone = self.brain.access.last_changed().await?;
        self.put_edit(Edit::Undo { batch: None }, responder).await?;
        self.state().recalled = undone.map(|id| (turn, id));
        Ok(())
    }

    pub(super) async fn tell_of_an_item(&self, turn: u32, id: RecordId, responder: &Responder) -> Result<()> {
        responder.say(self.narrator().item(&self.brain.access.record(id.clone()).await?)).await;
        if responder.may_act().await {
            self.now_about(ThingId::Record(id), Some(turn));
        }
        Ok(())
    }

    /// What is about the user goes to their profile, unless they named a project. The rest is the project's in hand.
    pub(crate) fn memory(&self, turn: u32, said: &str, text: &str) -> Value {
        let project = match kind_of(text) {
            About::Preference => self.project_named(said),
            About::Fact if is_personal(text) => self.project_named(said),
            _ => self.project_for(said),
        };
        json!({"kind": "memory", "text": text, "about": kind_of(text), "project": project, "source": self.source(turn)})
    }

    /// "This" is what the last turn recalled, undid or recorded, or else its own words.
    async fn what_was_just_said(&self, turn: u32) -> Result<Option<Edit>> {
        let named = |turn| (self.session.to_string(), self.exchange(turn));
        let record = |id| Edit::Forget { id, turns: vec![named(turn)] };
        let (before, recalled, last_entries) = {
            let state = self.state();
            (state.history.last_remark(turn), state.recalled.clone(), state.last_entries.clone())
        };
        let is_of_that_turn = |when: u32| before.as_ref().is_some_and(|(turn, _)| *turn == when);
        let card = last_entries.filter(|(when, _)| is_of_that_turn(*when)).map(|(_, id)| id);
        Ok(match (recalled.filter(|(when, _)| is_of_that_turn(*when)), before.clone()) {
            (Some((_, id)), _) => Some(record(id)),
            (None, Some((said_in, text))) => {
                // A turn from before this connection has no number in it.
                let turns = [said_in, turn].into_iter().filter(|turn| *turn > 0).map(named).collect();
                Some(Edit::ForgetWords { text, card, turns })
            }
            (None, None) => self.brain.access.last_changed().await?.map(record),
        })
    }

    /// It cannot be undone, so what is meant is found by its words alone.
    pub(super) async fn forget(&self, name: Option<&str>, said: Said<'_>, responder: &Responder) -> Result<()> {
        let edit = match name {
            None => self.what_was_just_said(said.turn).await?,
            Some(name) => {
                let mut found = self.brain.access.forgettable(name.to_owned(), self.project_for(said.text)).await?;
                // A piece of writing may hold the words too, somewhere in its text.
                keep_if_any(&mut found, |(_, title)| share_of_words(name, title) == 1.0);
                keep_if_any(&mut found, |(_, title)| letters(title) == letters(name));
                if found.iter().any(|(_, title)| letters(title) != letters(&found[0].1)) {
                    responder.say(self.narrator().ask_which(found.iter().map(|(_, title)| title.as_str()))).await;
                    return Ok(());
                }
                let turns = vec![(self.session.to_string(), self.exchange(said.turn))];
                found.into_iter().next().map(|(id, _)| Edit::Forget { id, turns })
            }
        };
        match (edit, self.dialog_model(said.text)) {
            (Some(edit), _) => self.put_edit(edit, responder).await?,
            (None, Some(model)) => self.consult(model, ModelRole::Talks, said.turn, said.text, responder).await?,
            (None, None) => responder.say(self.narrator().recalled(&[])).await,
        }
        Ok(())
    }
}
