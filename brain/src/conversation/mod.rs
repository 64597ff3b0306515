//! One session's talk: routes each turn to a reflex, the interview or the model.

mod consulting;
mod follow_up;
mod interviewing;
mod later;
mod records;
mod scope;
mod speaking;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use wilco_daemon::{
    Result,
    cards::{Answer, Card},
    projects::Project,
    tasks::Order,
};
use wilco_redact::is_han;

pub use self::records::{WishWords, warm};
use self::{consulting::Role, follow_up::Topic};
use crate::{
    Brain, Cue, Narrator, Permit, Stage,
    history::{History, MOST_EXCHANGES},
    interview::is_a_question,
    model::Spare,
    reflexes::{self, AboutTask, Reflex},
};

#[derive(Clone)]
pub struct Conversation {
    brain: Brain,
    session: Arc<str>,
    /// Never held across an await.
    state: Arc<Mutex<State>>,
    /// Held for a whole answer, so that the next one sees the tools that this one ran.
    answering: Arc<tokio::sync::Mutex<()>>,
    spare: Spare,
}

#[derive(Default)]
struct State {
    history: History,
    awaiting: Awaiting,
    /// A yes or no is then for the model.
    model_spoke_last: bool,
    user_spoke_chinese: bool,
    topic: Option<Topic>,
    projects: Vec<Project>,
    /// The ids of what the talk is about.
    project: Option<String>,
    focus: Option<String>,
    /// The turn that last recalled something, and its record.
    recalled: Option<(u32, String)>,
    /// The turn that last raised a card of entries, and that card.
    last_entries: Option<(u32, String)>,
    /// Turns in a row that had no words, or that corrected the one before.
    mishearings: u32,
    /// Its replies are spoken.
    aloud: bool,
    voiced: bool,
    resting: bool,
    /// For the slow work that is under way.
    later: Option<Permit>,
    /// The last card that was answered on this call was accepted, and the model has said nothing since.
    just_accepted: bool,
}

/// What Wilco's last question asked for.
#[derive(Clone, Default, PartialEq)]
enum Awaiting {
    #[default]
    Nothing,
    Note,
    /// A few things to do, after the greeting.
    FirstNotes,
    /// What should change in this task.
    Changes(String),
}

impl Conversation {
    /// How many saved exchanges [`Self::resume`] can use.
    pub const REMEMBERED: u32 = MOST_EXCHANGES;

    pub fn resume(brain: Brain, session: &str, saved: Vec<(u32, Value)>) -> Self {
        let history = History::resume(saved);
        let state = State { project: history.last_project(), history, ..State::default() };
        Self {
            brain,
            session: session.into(),
            state: Arc::new(state.into()),
            answering: Arc::default(),
            spare: Spare::default(),
        }
    }

    pub fn narrator(&self) -> Narrator {
        let state = self.state();
        self.brain.narrator_after(state.user_spoke_chinese, state.voiced)
    }

    /// `voiced` by Wilco's own voice, and `aloud` by that or the client's. `in_chinese` holds until the user has spoken.
    pub fn set_client(&self, voiced: bool, aloud: bool, in_chinese: bool) {
        let mut state = self.state();
        (state.voiced, state.aloud) = (voiced, aloud);
        state.user_spoke_chinese |= in_chinese;
    }

    /// For a ledger that has never held anything. None if the user has spoken first.
    pub fn greeting(&self) -> Option<String> {
        let narrator = self.narrator();
        let mut state = self.state();
        let is_new = state.history.last_remark(u32::MAX / 2).is_none() && state.awaiting == Awaiting::Nothing;
        is_new.then(|| state.awaiting = Awaiting::FirstNotes).map(|()| narrator.phrases.greeting.clone())
    }

    /// All the words of a committed turn.
    pub fn user_said(&self, turn: u32, text: String) {
        let (named, project) = (self.project_named(&text), self.project_for(&text));
        let mut state = self.state();
        if reflexes::correction(&text).is_none() {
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
    pub async fn answer(self, turn: u32, text: String, stage: Stage) {
        let _one_at_a_time = self.answering.lock().await;
        self.state().user_spoke_chinese = text.contains(is_han);
        let outcome = match self.learn_from_correction(turn, &text, &stage).await {
            Ok(false) => self.route(turn, &text, &stage).await,
            ended => ended.map(drop),
        };
        self.report(outcome, &stage).await;
    }

    async fn report(&self, outcome: Result<()>, stage: &Stage) {
        if let Err(error) = outcome {
            stage.cue(Cue::Problem { code: error.kind.code(), message: error.message.clone() }).await;
            stage.say(format!("\n{}", error.message)).await;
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
    async fn learn_from_correction(&self, turn: u32, text: &str, stage: &Stage) -> Result<bool> {
        let corrects_us = |[misheard, _]: &[String; 2]| self.state().history.user_recently_said(turn, misheard);
        let Some([misheard_as, word]) = reflexes::correction(text).filter(corrects_us) else { return Ok(false) };
        if !stage.may_act().await {
            return Ok(true);
        }
        let reply = self.narrator().misheard(Some(&word), self.count_mishearing());
        let changed_the_job = self.correct_job(&misheard_as, &word, stage).await?;
        stage.cue(Cue::HotWord { word, misheard_as }).await;
        let is_all = changed_the_job || !self.has_a_fast_model();
        if is_all {
            stage.say(reply).await;
        }
        if changed_the_job {
            self.repeat_question(text, stage).await?;
        }
        Ok(is_all)
    }

    /// The first that applies takes the turn: an agent's question, the interview, the ledger, a reflex, and the model.
    async fn route(&self, turn: u32, text: &str, stage: &Stage) -> Result<()> {
        let (awaiting, reflex) = (self.state().awaiting.clone(), reflexes::recognise(text));
        let is_open_talk = matches!(reflex, None | Some(Reflex::Change(_)));
        if is_open_talk && let Some(task) = self.task_asking().await? {
            return self.put_order(task, Order::Steer { text: text.to_owned() }, stage).await;
        }
        if awaiting == Awaiting::FirstNotes {
            return match self.now_awaiting(Awaiting::Nothing, stage).await {
                true => self.first_notes(turn, text, is_open_talk, stage).await,
                false => Ok(()),
            };
        }
        let may_be_an_answer = matches!(reflex, Some(Reflex::Answer(_)))
            || (matches!(reflex, Some(Reflex::Task(_))) && !self.is_on_a_task());
        if awaiting == Awaiting::Nothing
            && (((is_open_talk || may_be_an_answer) && self.hear_for_job(turn, text, stage).await?)
                || (is_open_talk
                    && (self.grant_wish(turn, text, stage).await? || self.begin_job(turn, text, stage).await?)))
        {
            return Ok(());
        }
        self.react(turn, text, reflex, awaiting, stage).await
    }

    async fn react(
        &self,
        turn: u32,
        text: &str,
        reflex: Option<Reflex>,
        awaiting: Awaiting,
        stage: &Stage,
    ) -> Result<()> {
        let (desk, narrator, model) = (&self.brain.desk, self.narrator(), self.dialog_model(text));
        let is_meant = |about: &AboutTask| match awaiting {
            Awaiting::Changes(_) => false,
            _ if self.is_on_a_task() => true,
            Awaiting::Nothing if *about == AboutTask::GotIt => false,
            Awaiting::Nothing => !about.is_vague() || self.dialog_model(text).is_none(),
            _ => false,
        };
        match (reflex, awaiting.clone(), model) {
            (Some(Reflex::Task(about)), ..) if is_meant(&about) => self.follow_up(turn, about, stage).await?,
            (Some(Reflex::HoldCalls(None)), ..) => stage.say(&narrator.phrases.ask_hold).await,
            (Some(Reflex::HoldCalls(minutes)), ..) => hold_calls(minutes, stage).await,
            (Some(Reflex::ResumeCalls), ..) => hold_calls(None, stage).await,
            (Some(Reflex::Today), ..) => stage.say(narrator.today(&desk.today().await?)).await,
            (Some(Reflex::Status), ..) => stage.say(narrator.status(&desk.unfinished_tasks().await?)).await,
            (Some(Reflex::WrapUp), ..) => {
                if self.now_awaiting(Awaiting::Nothing, stage).await {
                    self.change_job(|job| job.asked = None);
                    stage.cue(Cue::Close(narrator.closing(&desk.today().await?, true))).await;
                }
            }
            (Some(Reflex::Repeat), ..) => stage.cue(Cue::Replay(narrator.phrases.nothing_to_repeat.clone())).await,
            (Some(Reflex::Merged), ..) => self.check_merges(stage).await?,
            (Some(Reflex::Note(note)), ..) => self.note(turn, text, &note, stage).await?,
            (Some(Reflex::Answer(Answer::Reject)), Awaiting::Note | Awaiting::Changes(_), _) => {
                if self.now_awaiting(Awaiting::Nothing, stage).await {
                    stage.say(&narrator.phrases.dropped).await;
                }
            }
            (Some(Reflex::Answer(_)), Awaiting::Note, _) => self.note(turn, text, "", stage).await?,
            (_, Awaiting::Note, _) => self.note(turn, text, text, stage).await?,
            (_, Awaiting::Changes(task), _) => {
                self.put_order(task, Order::Changes { text: text.to_owned() }, stage).await?
            }
            (Some(Reflex::Answer(_)), _, model) if model.is_none() || !self.model_has_asked(turn) => {
                // It came too late, or over the announcement, so the card is put again.
                match (desk.open_cards().await?.last(), model) {
                    (Some(card), _) => self.announce(card, stage).await,
                    (None, Some(model)) => self.consult(model, Role::Talks, turn, text, stage).await?,
                    (None, None) => stage.say(&narrator.phrases.nothing_asked).await,
                }
            }
            (_, _, Some(model)) => self.consult(model, Role::Talks, turn, text, stage).await?,
            (_, _, None) => match self.card_of_our_job().await? {
                Some(card) => {
                    stage.say(&narrator.phrases.how_to_answer).await;
                    self.announce(&card, stage).await;
                }
                None => stage.say(&narrator.phrases.no_model).await,
            },
        }
        Ok(())
    }

    fn model_has_asked(&self, turn: u32) -> bool {
        let state = self.state();
        state.model_spoke_last && state.history.follows_a_question(turn)
    }

    /// The user may have ignored the greeting, so only a list is taken for its answer.
    async fn first_notes(&self, turn: u32, text: &str, is_open_talk: bool, stage: &Stage) -> Result<()> {
        let listed = self.entries(turn, text, &crate::entries::as_a_list(text)).await?;
        match is_open_talk && listed.fields.len() > 1 && !is_a_question(text) {
            true => self.put_entries(turn, listed, stage).await,
            false => Box::pin(self.route(turn, text, stage)).await,
        }
    }

    /// Returns false if the answer was abandoned before it could change anything.
    async fn now_awaiting(&self, awaiting: Awaiting, stage: &Stage) -> bool {
        let allowed = stage.may_act().await;
        if allowed {
            self.state().awaiting = awaiting;
        }
        allowed
    }

    async fn ask(&self, question: String, awaiting: Awaiting, stage: &Stage) {
        if self.now_awaiting(awaiting, stage).await {
            stage.say(question).await;
        }
    }

    async fn announce(&self, card: &Card, stage: &Stage) {
        self.state().model_spoke_last = false;
        stage.cue(Cue::Announce(self.narrator().announce(card))).await;
    }

    async fn note(&self, turn: u32, said: &str, text: &str, stage: &Stage) -> Result<()> {
        if text.is_empty() {
            self.ask(self.narrator().phrases.ask_note.clone(), Awaiting::Note, stage).await;
            return Ok(());
        }
        self.put_entries(turn, self.entries(turn, said, text).await?, stage).await
    }

    /// Each delivery is then confirmed by its callback.
    async fn check_merges(&self, stage: &Stage) -> Result<()> {
        let mut approved = self.brain.desk.unfinished_tasks().await?;
        approved.retain(|task| task.state.is_approved());
        let mut outcomes = Vec::new();
        if approved.is_empty() {
            stage.say(&self.narrator().phrases.nothing_approved).await;
        } else if stage.may_act().await {
            for task in approved {
                outcomes.push(self.brain.desk.check_merged(task.id).await.map(drop));
            }
        }
        outcomes.into_iter().reduce(Result::or).unwrap_or(Ok(()))
    }
}

/// The call says so once it is durable.
async fn hold_calls(minutes: Option<f64>, stage: &Stage) {
    if stage.may_act().await {
        stage.cue(Cue::HoldCalls(minutes)).await;
    }
}
