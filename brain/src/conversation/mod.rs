//! One session's talk, and what it remembers from turn to turn.

mod cards;
mod consulting;
mod corrections;
mod follow_up;
mod interviewing;
mod later;
mod recalling;
mod records;
mod reopening;
mod routing;
mod scope;
mod situation;
mod speaking;
mod task_records;
mod terminals;
pub(crate) mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use wilco_daemon::spoken::when_alone;
use wilco_model::{Card, CardId, Project, ProjectId, RecordId, Result};
use wilco_redact::is_han;

use self::{cards::CardInHand, follow_up::FollowUpSubject, routing::Said};
use crate::{
    AttemptControl, Brain, BrainEvent, Narrator, Responder,
    history::{History, MOST_EXCHANGES},
    model::WarmProcess,
    understanding::{self, AboutCard, Awaiting, Intent},
};

#[derive(Clone)]
pub struct Conversation {
    brain: Brain,
    session: Arc<str>,
    /// Never held across an await.
    state: Arc<Mutex<State>>,
    /// Held for a whole answer, so that the next one sees the tools that this one ran.
    answering: Arc<tokio::sync::Mutex<()>>,
    warm_process: WarmProcess,
}

#[derive(Default)]
struct State {
    history: History,
    /// With the exchange that asked for it.
    awaiting: (u32, Awaiting),
    card: Option<CardInHand>,
    /// The open interview's card, to go back to after another.
    job_card: Option<Card>,
    /// The interview has changed since the ledger last did, so "that" is about the interview.
    job_came_last: bool,
    is_on_a_device: bool,
    tasks_read: task_records::TasksRead,
    /// A yes or no is then for the model.
    model_spoke_last: bool,
    user_spoke_chinese: bool,
    page_is_chinese: bool,
    topic: Option<FollowUpSubject>,
    projects: Vec<Project>,
    /// The ids of what the talk is about.
    project: Option<ProjectId>,
    focus: Option<RecordId>,
    /// The turn that last recalled something, and its record.
    recalled: Option<(u32, RecordId)>,
    /// The turn that last raised a card of entries, and that card.
    last_entries: Option<(u32, CardId)>,
    /// Turns in a row that had no words, or that corrected the one before.
    mishearings: u32,
    /// Its replies are spoken.
    aloud: bool,
    voiced: bool,
    resting: bool,
    /// For the slow work that is under way.
    later: Option<AttemptControl>,
    /// The last card that was answered on this call was accepted, and the model has said nothing since.
    just_accepted: bool,
    checkpoint: Option<reopening::Checkpoint>,
}

/// Begins with the first conversation, so that its first turn need not wait, and a daemon without calls saves the memory.
fn compile_patterns() {
    static BEGUN: std::sync::Once = std::sync::Once::new();
    let each = [
        understanding::warm,
        crate::interview::warm,
        crate::discipline::warm,
        crate::entries::warm,
        wilco_daemon::spoken::warm,
    ];
    BEGUN.call_once(|| drop(std::thread::spawn(move || each.map(|warm| warm()))));
}

impl Conversation {
    /// How many saved exchanges [`Self::resume`] can use.
    pub const REMEMBERED: u32 = MOST_EXCHANGES;

    pub fn resume(brain: Brain, session: &str, saved: Vec<(u32, Value)>, is_on_a_device: bool) -> Self {
        compile_patterns();
        let history = History::resume(saved);
        let state = State { project: history.last_project(), history, is_on_a_device, ..State::default() };
        Self {
            brain,
            session: session.into(),
            state: Arc::new(state.into()),
            answering: Arc::default(),
            warm_process: WarmProcess::default(),
        }
    }

    /// What the user said and then heard in each remembered exchange, oldest first.
    pub fn words_so_far(&self) -> Vec<(String, String)> {
        self.state().history.words()
    }

    pub fn narrator(&self) -> Narrator {
        let state = self.state();
        self.brain.narrator_after(state.user_spoke_chinese, state.voiced)
    }

    /// `voiced` by Wilco's own voice, and `aloud` by that or the client's. A change of `in_chinese`, which is the page's
    /// language, holds until the user next speaks.
    pub fn set_client(&self, voiced: bool, aloud: bool, in_chinese: bool) {
        let mut state = self.state();
        (state.voiced, state.aloud) = (voiced, aloud);
        if std::mem::replace(&mut state.page_is_chinese, in_chinese) != in_chinese {
            state.user_spoke_chinese = in_chinese;
        }
    }

    /// For a ledger that has never held anything. None if the user has spoken first.
    pub fn greeting(&self) -> Option<String> {
        let is_new = self.state().history.last_remark(u32::MAX / 2).is_none();
        (is_new && self.opens_with(Awaiting::FirstNotes)).then(|| self.narrator().phrases.greeting.clone())
    }

    /// The offer of a briefing, which a yes takes up. None if the user has spoken first.
    pub fn offer_a_briefing(&self) -> Option<String> {
        let offer = Awaiting::Choice { said: String::new(), choices: vec![(String::new(), Intent::Brief)] };
        self.opens_with(offer).then(|| self.narrator().offer())
    }

    fn opens_with(&self, awaiting: Awaiting) -> bool {
        let mut state = self.state();
        let start = state.history.number(0);
        let is_free = state.history.last_turn_before(u32::MAX / 2) <= start && state.awaiting.1 == Awaiting::Nothing;
        is_free.then(|| state.awaiting = (start, awaiting)).is_some()
    }

    /// All the words of a committed turn.
    pub fn user_said(&self, turn: u32, text: String) {
        let (named, project) = (self.project_named(&text), self.project_for(&text));
        let mut state = self.state();
        if understanding::correction(&text).is_none() {
            state.mishearings = 0;
        }
        let exchange = state.history.edit(Some(turn));
        (exchange.user, exchange.project, exchange.named) = (text, project, named.is_some());
        state.project = named.or(state.project.take());
    }

    /// What to say when the user spoke and no words came of it.
    pub fn missed(&self) -> String {
        self.narrator().misheard(None, self.count_mishearing())
    }

    /// Words of Wilco's that reached the user. With no turn, it spoke unprompted.
    pub fn user_heard(&self, turn: Option<u32>, text: &str) {
        let mut state = self.state();
        state.model_spoke_last &= turn.is_some();
        state.topic.iter_mut().for_each(|topic| topic.wilco_spoke(turn));
        let heard = &mut state.history.edit(turn).heard;
        *heard = format!("{heard} {text}").trim().to_owned();
    }

    /// Words that slow work had to say, which may be the model's question.
    pub fn user_heard_late(&self, text: &str) {
        let model_spoke_last = self.state().model_spoke_last;
        self.user_heard(None, text);
        self.state().model_spoke_last = model_spoke_last;
    }

    /// The exchanges that changed since the last call, for the daemon to keep.
    pub fn take_unsaved(&self) -> Vec<(u32, Value)> {
        self.state().history.take_unsaved()
    }

    /// Answers a turn, which may not be committed yet. Spawn it: it ends by itself when it is abandoned.
    pub async fn answer(self, turn: u32, text: String, responder: Responder) {
        let _one_at_a_time = self.answering.lock().await;
        self.state().user_spoke_chinese = text.contains(is_han);
        let outcome = async {
            self.take_back_the_first_answer(turn, &responder).await?;
            self.follow_edits().await?;
            self.follow_the_focus().await?;
            match self.learn_from_correction(turn, &text, &responder).await? {
                false => self.route(turn, &text, &responder).await,
                true => Ok(()),
            }
        };
        self.report(outcome.await, &responder).await;
    }

    async fn report(&self, outcome: Result<()>, responder: &Responder) {
        if let Err(error) = outcome {
            responder.send(BrainEvent::Problem { code: error.kind.code(), message: error.message.clone() }).await;
            responder.say(format!("\n{}", error.message)).await;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count_mishearing(&self) -> u32 {
        let mut state = self.state();
        state.mishearings += 1;
        state.mishearings
    }

    /// Returns true if that is all there is to do for the turn. A fast model is still told, since the meaning changed too.
    async fn learn_from_correction(&self, turn: u32, text: &str, responder: &Responder) -> Result<bool> {
        let corrects_us = |[misheard, _]: &[String; 2]| self.state().history.user_recently_said(turn, misheard);
        let Some([misheard_as, word]) = understanding::correction(text).filter(corrects_us) else { return Ok(false) };
        let situation = self.situation(turn, false).await?;
        // "Not Tuesday, I meant Wednesday" puts a day right, and teaches no word.
        let is_a_time = when_alone(&word, &situation.now).is_some();
        if is_a_time && situation.card.is_some() {
            return Ok(false);
        }
        if !responder.may_act().await {
            return Ok(true);
        }
        let (reply, said) = (
            self.narrator().misheard(Some(&word), self.count_mishearing()),
            Said { turn, text, meaning: None, situation: &situation },
        );
        let card = self.card_in_hand(said).await?.filter(|card| card.subject.is_the_users_own());
        let changed_the_job = card.is_none() && self.correct_job(&misheard_as, &word, responder).await?;
        responder.send(BrainEvent::HotWord { word: word.clone(), misheard_as: misheard_as.clone() }).await;
        let is_all = card.is_some() || changed_the_job || !self.has_a_fast_model();
        if is_all {
            responder.say(reply).await;
        }
        match card {
            Some(card) => drop(
                self.correct_card(&card, AboutCard::Reword { old: Some(misheard_as), new: word }, said, responder)
                    .await?,
            ),
            None if changed_the_job => self.repeat_question(text, responder).await?,
            None => {}
        }
        Ok(is_all)
    }
}
