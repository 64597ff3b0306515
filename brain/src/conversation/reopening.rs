//! A user who goes on just as Wilco answers had not finished. What the first part of their turn proposed is taken back,
//! and the whole turn is then answered as though that had not happened.

use wilco_model::{CardId, RecordId, Result};

use super::{Conversation, follow_up::FollowUpSubject, routing::Said};
use crate::{BrainEvent, Responder, interview::Job, understanding::Awaiting};

/// How things stood before a turn was answered.
pub struct Checkpoint {
    turn: u32,
    awaiting: (u32, Awaiting),
    job: Option<Job>,

    job_came_last: bool,
    model_spoke_last: bool,
    topic: Option<FollowUpSubject>,
    last_entries: Option<(u32, CardId)>,
    recalled: Option<(u32, RecordId)>,
    /// The cards that the answer has raised since.
    raised: Vec<CardId>,
}

impl Conversation {
    /// For an answer that only asks or proposes. With a card in hand or slow work under way it might end those, which
    /// could not be taken back.
    pub(super) async fn allow_reopening(&self, said: Said<'_>, responder: &Responder) {
        if said.situation.card.is_some() || self.is_working() || self.state().job_card.is_some() {
            return;
        }
        {
            let mut state = self.state();
            state.checkpoint = Some(Checkpoint {
                turn: said.turn,
                awaiting: state.awaiting.clone(),
                job: state.history.job(),

                job_came_last: state.job_came_last,
                model_spoke_last: state.model_spoke_last,
                topic: state.topic.clone(),
                last_entries: state.last_entries.clone(),
                recalled: state.recalled.clone(),
                raised: Vec::new(),
            });
        }
        responder.send(BrainEvent::CanBeTakenBack).await;
    }

    pub(super) fn was_raised(&self, card: &CardId) {
        self.state().checkpoint.iter_mut().for_each(|before| before.raised.push(card.clone()));
    }

    /// Does nothing unless this turn has been answered before.
    pub(super) async fn take_back_the_first_answer(&self, turn: u32, responder: &Responder) -> Result<()> {
        let Some(before) = self.state().checkpoint.take().filter(|before| before.turn == turn) else { return Ok(()) };
        self.stop_later(responder).await;
        for card in self.brain.access.open_cards().await?.into_iter().filter(|card| before.raised.contains(&card.id)) {
            match card.subject.job() {
                Some(job) => self.brain.access.withdraw_job(job.clone()).await?,
                None => self.brain.access.supersede_card(card.id).await?,
            }
        }
        let mut state = self.state();
        state.history.edit(Some(turn)).tools.clear();
        if state.history.job() != before.job {
            state.history.set_job(before.job);
        }
        (state.awaiting, state.job_card, state.job_came_last) = (before.awaiting, None, before.job_came_last);
        (state.model_spoke_last, state.topic) = (before.model_spoke_last, before.topic);
        (state.last_entries, state.recalled) = (before.last_entries, before.recalled);
        Ok(())
    }
}
