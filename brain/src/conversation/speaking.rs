//! Checks a model's words before they are said: a claim that the records do not bear out gives way to the truth.

use std::time::Duration;

use tokio::time::Instant;
use wilco_daemon::spoken::share_of_words;
use wilco_model::{Task, TaskState};

use super::Conversation;
use crate::{
    BrainEvent, Responder,
    discipline::{Brevity, Claims, Piece, StatusClaim, is_about_work},
};

/// Silence after which a holding phrase is said: once a tool has been called, and before.
const HOLD_FOR_A_TOOL: Duration = Duration::from_millis(1200);
const HOLD_FOR_THE_MODEL: Duration = Duration::from_secs(4);
const TASKS_LOOKED_AT: u32 = 3;

pub struct ReplyWriter<'a> {
    conversation: &'a Conversation,
    responder: &'a Responder,
    /// The user's turn.
    said: &'a str,
    claims: Claims,
    brevity: Brevity,
    /// All that the model has said.
    reply: String,
    corrected: bool,
    /// The model's reply stopped at a limit.
    pub was_cut: bool,
    /// None once something has been said.
    hold_at: Option<Instant>,
}

impl<'a> ReplyWriter<'a> {
    pub fn new(conversation: &'a Conversation, said: &'a str, responder: &'a Responder) -> Self {
        let mut brevity = Brevity::default();
        brevity.aloud = conversation.state().aloud;
        Self {
            conversation,
            responder,
            said,
            claims: Claims::default(),
            brevity,
            reply: String::new(),
            corrected: false,
            was_cut: false,
            hold_at: Some(Instant::now() + HOLD_FOR_THE_MODEL),
        }
    }

    /// Code asks an interview's questions, so that each is counted and its answer filed.
    pub fn ask_nothing(&mut self) {
        self.claims.no_questions = true;
    }

    pub fn a_tool_is_at_work(&mut self) {
        self.hold_at = self.hold_at.map(|at| at.min(Instant::now() + HOLD_FOR_A_TOOL));
    }

    /// Says a holding phrase if the work keeps the user waiting in silence.
    pub async fn waiting_for<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        if let Some(at) = self.hold_at {
            if let Ok(done) = tokio::time::timeout_at(at, &mut work).await {
                return done;
            }
            self.hold_at = None;
            self.responder.send(BrainEvent::Holding(self.conversation.narrator().phrases.holding.clone())).await;
        }
        work.await
    }

    pub async fn say(&mut self, words: &str) {
        self.reply += words;
        let pieces = self.claims.push(words);
        self.pass_on(pieces).await;
    }

    pub async fn end_sentence(&mut self) {
        let mut pieces = self.claims.finish();
        pieces.push(Piece::Words("\n".into()));
        self.pass_on(pieces).await;
    }

    /// Returns whether a claim of the model's gave way to the truth.
    pub async fn finish(mut self) -> bool {
        self.end_sentence().await;
        let records = self.conversation.records_for(&format!("{} {}", self.said, self.reply));
        if !records.is_empty() && !self.reply.trim().is_empty() {
            self.responder.send(BrainEvent::Records(records)).await;
        }
        let (overflowed, whole) = self.brevity.finish();
        if overflowed {
            self.responder.say(format!("\n{}\n", self.conversation.narrator().phrases.rest_on_screen)).await;
        }
        let mark = if self.was_cut {
            format!("\n{}\n", self.conversation.narrator().phrases.reply_cut)
        } else {
            String::new()
        };
        if self.was_cut {
            self.responder.say(&mark).await;
        }
        if let Some(whole) = whole.map(|whole| whole + &mark) {
            self.responder.send(BrainEvent::Show(whole.trim().to_owned())).await;
        }
        self.corrected
    }

    async fn pass_on(&mut self, pieces: Vec<Piece>) {
        for piece in pieces {
            let words = match piece {
                Piece::Words(words) => words,
                Piece::Claim(claim, words) => {
                    match self.conversation.truth_about(claim, self.said, &self.reply).await {
                        None => words,
                        Some(_) if std::mem::replace(&mut self.corrected, true) => "\n".into(),
                        Some(truth) => format!("\n{truth}\n"),
                    }
                }
            };
            let words = self.brevity.push(&words);
            self.hold_at.take_if(|_| !words.trim().is_empty());
            if !words.is_empty() {
                self.responder.say(words).await;
            }
        }
    }
}

impl Conversation {
    /// What to say instead, or None if the claim may stand. What cannot be looked up is not borne out.
    async fn truth_about(&self, claim: StatusClaim, said: &str, reply: &str) -> Option<String> {
        let (access, narrator) = (&self.brain.access, self.narrator());
        let tasks: Vec<Task> = access.latest_tasks(TASKS_LOOKED_AT).await.unwrap_or_default();
        let a_card_waits = access.open_cards().await.is_ok_and(|cards| !cards.is_empty());
        let (just_accepted, has_a_job) = {
            let state = self.state();
            (state.just_accepted, state.history.job().is_some())
        };
        let work_is_in_play = has_a_job || a_card_waits || tasks.iter().any(|task| !task.state.is_closed());
        let is_the_subject = has_a_job
            || self.is_on_a_task()
            || is_about_work(said)
            || tasks.iter().any(|task| share_of_words(&task.pack.goal, said) > 0.0);
        let phrases = narrator.phrases;
        let unchanged = if a_card_waits { &phrases.card_still_waits } else { &phrases.nothing_changed };

        let meant = self.tasks_spoken_of(&format!("{said} {reply}"));
        let is_delivered = !meant.is_empty() && meant.iter().all(|task| task.state == TaskState::TaskDone);
        let latest = tasks.iter().find(|task| !task.state.is_closed()).or(tasks.first().filter(|_| !work_is_in_play));
        match claim {
            StatusClaim::Acted if just_accepted && !a_card_waits => None,
            StatusClaim::Consented if (just_accepted || !tasks.is_empty()) && !a_card_waits => None,
            StatusClaim::Done | StatusClaim::ItIsDone if is_delivered => None,
            StatusClaim::ItIsDone | StatusClaim::TimeLeft if !work_is_in_play || !is_the_subject => None,
            StatusClaim::Overstepped | StatusClaim::Acted | StatusClaim::Consented => Some(unchanged.clone()),
            StatusClaim::Done | StatusClaim::ItIsDone => {
                Some(meant.first().or(latest).map_or_else(|| unchanged.clone(), |task| narrator.task(task)))
            }
            StatusClaim::TimeLeft => Some(phrases.no_estimate.clone()),
        }
    }
}
