//! Who takes a turn.

use wilco_model::{Answer, Order, Result};

use super::{Awaiting, Conversation, consulting::ModelRole};
use crate::{
    BrainEvent, Responder,
    interview::is_a_question,
    reflexes::{self, AboutTask, Reflex},
};

impl Conversation {
    /// The first that applies takes the turn: an agent's question, the interview, the ledger, a reflex, and the model.
    pub(super) async fn route(&self, turn: u32, text: &str, responder: &Responder) -> Result<()> {
        let (awaiting, reflex) = (self.state().awaiting.clone(), reflexes::recognise(text));
        let is_open_talk = matches!(reflex, None | Some(Reflex::Change(_)));
        if is_open_talk && let Some(task) = self.task_asking().await? {
            return self.put_order(task, Order::Steer { text: text.to_owned() }, responder).await;
        }
        if awaiting == Awaiting::FirstNotes {
            return match self.now_awaiting(Awaiting::Nothing, responder).await {
                true => self.first_notes(turn, text, is_open_talk, responder).await,
                false => Ok(()),
            };
        }
        let may_be_an_answer = matches!(reflex, Some(Reflex::Answer(_)))
            || (matches!(reflex, Some(Reflex::Task(_))) && !self.is_on_a_task());
        if awaiting == Awaiting::Nothing
            && (((is_open_talk || may_be_an_answer) && self.hear_for_job(turn, text, responder).await?)
                || (is_open_talk
                    && (self.grant_wish(turn, text, responder).await?
                        || self.begin_job(turn, text, responder).await?)))
        {
            return Ok(());
        }
        self.react(turn, text, reflex, awaiting, responder).await
    }

    async fn react(
        &self,
        turn: u32,
        text: &str,
        reflex: Option<Reflex>,
        awaiting: Awaiting,
        responder: &Responder,
    ) -> Result<()> {
        let (access, narrator, model) = (&self.brain.access, self.narrator(), self.dialog_model(text));
        let is_meant = |about: &AboutTask| match awaiting {
            Awaiting::Changes(_) => false,
            _ if self.is_on_a_task() => true,
            Awaiting::Nothing if *about == AboutTask::GotIt => false,
            Awaiting::Nothing => !about.is_vague() || self.dialog_model(text).is_none(),
            _ => false,
        };
        match (reflex, awaiting.clone(), model) {
            (Some(Reflex::Task(about)), ..) if is_meant(&about) => self.follow_up(turn, about, responder).await?,
            (Some(Reflex::HoldCalls(None)), ..) => responder.say(&narrator.phrases.ask_hold).await,
            (Some(Reflex::HoldCalls(minutes)), ..) => hold_calls(minutes, responder).await,
            (Some(Reflex::ResumeCalls), ..) => hold_calls(None, responder).await,
            (Some(Reflex::Today), ..) => {
                responder.say(narrator.today(&access.today().await?, access.local_time())).await
            }
            (Some(Reflex::Status), ..) => responder.say(narrator.status(&access.unfinished_tasks().await?)).await,
            (Some(Reflex::WrapUp), ..) => {
                if self.now_awaiting(Awaiting::Nothing, responder).await {
                    self.change_job(|job| job.asked = None);
                    responder.send(BrainEvent::Close(narrator.closing(&access.today().await?, true))).await;
                }
            }
            (Some(Reflex::Repeat), ..) => {
                responder.send(BrainEvent::Replay(narrator.phrases.nothing_to_repeat.clone())).await
            }
            (Some(Reflex::Merged), ..) => self.check_merges(responder).await?,
            (Some(Reflex::Note(note)), ..) => self.note(turn, text, &note, responder).await?,
            (Some(Reflex::Answer(Answer::Reject)), Awaiting::Note | Awaiting::Changes(_), _) => {
                if self.now_awaiting(Awaiting::Nothing, responder).await {
                    responder.say(&narrator.phrases.dropped).await;
                }
            }
            (Some(Reflex::Answer(_)), Awaiting::Note, _) => self.note(turn, text, "", responder).await?,
            (_, Awaiting::Note, _) => self.note(turn, text, text, responder).await?,
            (_, Awaiting::Changes(task), _) => {
                self.put_order(task, Order::Changes { text: text.to_owned() }, responder).await?
            }
            (Some(Reflex::Answer(_)), _, model) if model.is_none() || !self.model_has_asked(turn) => {
                // It came too late, or over the announcement, so the card is put again.
                match (access.open_cards().await?.last(), model) {
                    (Some(card), _) => self.announce(card, responder).await,
                    (None, Some(model)) => self.consult(model, ModelRole::Talks, turn, text, responder).await?,
                    (None, None) => responder.say(&narrator.phrases.nothing_asked).await,
                }
            }
            (_, _, Some(model)) => self.consult(model, ModelRole::Talks, turn, text, responder).await?,
            (_, _, None) => match self.card_of_our_job().await? {
                Some(card) => {
                    responder.say(&narrator.phrases.how_to_answer).await;
                    self.announce(&card, responder).await;
                }
                None => responder.say(&narrator.phrases.no_model).await,
            },
        }
        Ok(())
    }

    fn model_has_asked(&self, turn: u32) -> bool {
        let state = self.state();
        state.model_spoke_last && state.history.follows_a_question(turn)
    }

    /// The user may have ignored the greeting, so only a list is taken for its answer.
    async fn first_notes(&self, turn: u32, text: &str, is_open_talk: bool, responder: &Responder) -> Result<()> {
        let listed = self.entries(turn, text, &crate::entries::as_a_list(text)).await?;
        match is_open_talk && listed.fields.len() > 1 && !is_a_question(text) {
            true => self.put_entries(turn, listed, responder).await,
            false => Box::pin(self.route(turn, text, responder)).await,
        }
    }

    /// Each delivery is then confirmed by its callback.
    async fn check_merges(&self, responder: &Responder) -> Result<()> {
        let mut approved = self.brain.access.unfinished_tasks().await?;
        approved.retain(|task| task.state.is_approved());
        let mut outcomes = Vec::new();
        if approved.is_empty() {
            responder.say(&self.narrator().phrases.nothing_approved).await;
        } else if responder.may_act().await {
            for task in approved {
                outcomes.push(self.brain.access.check_merged(task.id).await.map(drop));
            }
        }
        outcomes.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }
}

/// The call says so once it is durable.
async fn hold_calls(minutes: Option<f64>, responder: &Responder) {
    if responder.may_act().await {
        responder.send(BrainEvent::HoldCalls(minutes)).await;
    }
}
