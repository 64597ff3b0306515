//! A turn that goes to the dialog model, with its context and its rounds of tools.

use std::{mem::discriminant, time::Duration};

use serde_json::{Value, json};
use wilco_daemon::spoken::share_of_words;
use wilco_model::{Card, ProjectId, Result};

use super::{Conversation, speaking::ReplyWriter};
use crate::{
    BrainEvent, Responder,
    conversation::tools::{self, Setting, ToolFailure, ToolOutcome},
    entries::{Entries, are_own_words},
    interview::{InterviewQuestion, Job},
    model::{Model, ModelError, ToolCall},
    responder::SlowWork,
};

/// Rounds of tools in a row, after which it is the user's move.
const MOST_STEPS: usize = 3;
/// If the disk is held up for longer, the turn goes ahead without its context.
pub const CONTEXT_WAIT: Duration = Duration::from_secs(2);
/// Words that will not be spoken are read only in case a tool call follows them.
const MOST_UNSPOKEN: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub enum ModelRole {
    Talks,
    /// It answers a question of the user's, and the interview then goes on.
    Helps,
    /// It may word the next question, or sort out an answer. Its own words are not spoken.
    Interviews,
}

/// How the model's part in a turn ended.
pub enum ConsultationEnd {
    Spoke,
    Proposed(Box<Card>),
    Asks(InterviewQuestion),
    /// It is the checklist's move.
    Checklist,
    OutOfSteps,
    Abandoned,
}

#[derive(Default)]
struct Round {
    ending: Option<ConsultationEnd>,
    touched_the_job: bool,
    malformed: Option<String>,
}

fn is_a_correction_of(new: &Card, old: &Card) -> bool {
    new.id != old.id
        && discriminant(&new.subject) == discriminant(&old.subject)
        && share_of_words(&old.title, &new.title) >= 0.5
}

impl Conversation {
    /// A slow model answers apart from the turn, so that what Wilco takes itself stays instant while it thinks.
    pub(super) async fn consult(
        &self,
        model: Model,
        role: ModelRole,
        turn: u32,
        text: &str,
        responder: &Responder,
    ) -> Result<()> {
        if !model.supply.is_slow() {
            return self.see_through(&model, role, turn, text, responder).await;
        }
        if responder.may_act().await {
            responder.send(BrainEvent::Holding(self.narrator().phrases.slow_holding.clone())).await;
            let (this, text) = (self.clone(), text.to_owned());
            self.later(SlowWork::Answering, responder, |responder| async move {
                let outcome = this.see_through(&model, role, turn, &text, &responder).await;
                this.report(outcome, &responder).await;
                drop(responder);
                this.get_ready();
            });
        }
        Ok(())
    }

    async fn see_through(
        &self,
        model: &Model,
        role: ModelRole,
        turn: u32,
        text: &str,
        responder: &Responder,
    ) -> Result<()> {
        let (mut writer, mut role) = (ReplyWriter::new(self, text, responder), role);
        let ending = self.use_model(model, &mut role, turn, text, &mut writer, responder).await;
        let is_about_a_card = ending.is_ok() && writer.finish().await;
        self.state().just_accepted &= matches!(ending, Ok(ConsultationEnd::Abandoned));
        let narrator = self.narrator();
        match ending {
            Ok(ConsultationEnd::Abandoned) => {}
            // Code reads the card out, so that what is agreed to is what is on it.
            Ok(ConsultationEnd::Proposed(card)) => {
                let mut announcement = narrator.announce(&card);
                // Silence is no consent to words that the user never said.
                announcement.counts_down &= are_own_words(&card.title, &[text.to_owned()]);
                self.state().model_spoke_last = false;
                // It stands in for the card that it corrects.
                if let Some(old) = self.card_just_put(turn).await?.filter(|old| is_a_correction_of(&card, old)) {
                    self.brain.access.supersede_card(old.id).await?;
                }
                responder.send(BrainEvent::Announce(announcement)).await;
            }
            Ok(ConsultationEnd::Asks(question)) => self.put_question(question, true, responder).await,
            // The user was told that it still waits, so their next yes is about it.
            Ok(ConsultationEnd::Spoke) if role == ModelRole::Talks && is_about_a_card => {
                self.keep_the_card_in_hand(turn)
            }
            Ok(ConsultationEnd::Spoke) if role == ModelRole::Talks => {}
            Ok(ConsultationEnd::OutOfSteps) if role == ModelRole::Talks => {
                responder.say(&narrator.phrases.out_of_steps).await
            }
            Ok(_) if role == ModelRole::Helps => self.repeat_question(text, responder).await?,
            // Waiting for a model that only talks would slow every question down for nothing.
            Ok(ConsultationEnd::Spoke) => {
                self.change_job(|job| job.unaided = true);
                self.move_on(text, responder).await?;
            }
            Ok(_) => self.move_on(text, responder).await?,
            Err(error) => {
                let message = self.brain.explain(&error);
                // What a model's server says may quote the conversation.
                tracing::warn!("The dialog model gave no answer: {}.", error.in_a_word());
                responder.send(BrainEvent::Problem { code: "model", message }).await;
                responder.say(format!("\n{}\n", narrator.model_trouble(&error))).await;
                if role != ModelRole::Talks && responder.may_act().await {
                    self.change_job(|job| job.unaided = true);
                    self.move_on(text, responder).await?;
                }
            }
        }
        Ok(())
    }

    async fn context(&self, project: Option<ProjectId>, turn: u32, text: &str, role: ModelRole) -> String {
        let both =
            async { tokio::join!(self.brain.access.context(project, text.to_owned()), self.read_the_tasks(text)) };
        let (context, tasks) = tokio::time::timeout(CONTEXT_WAIT, both).await.ok().unzip();
        let context = context.and_then(Result::ok).unwrap_or_default();
        let time = format!("It is {}.\n", self.brain.access.now().strftime("%A %F, %R"));
        let card = self.card_just_put(turn).await.ok().flatten().filter(|card| card.subject.job().is_none());
        let card = card.map(|card| {
            format!("\nThis card waits for the user's own yes or no: {}\n", self.narrator().announce(&card).text)
        });
        self.state().history.answered_with(turn, &context.version);
        let told = |job: Job| {
            let wanted = match role {
                ModelRole::Talks => "To change it, call propose_pack.",
                ModelRole::Helps => "Answer the user briefly. Wilco then asks its question again, unless you call ask.",
                ModelRole::Interviews => {
                    "If the user's words cover more, call propose_pack. Then call ask for what is missing. Say nothing else."
                }
            };
            format!("\nThe open interview: {}\n{wanted}\n", job.summary(self.question_budget()))
        };
        time + &context.text
            + &tasks.unwrap_or_default()
            + &card.unwrap_or_default()
            + &self.job().map(told).unwrap_or_default()
    }

    async fn use_model(
        &self,
        model: &Model,
        role: &mut ModelRole,
        turn: u32,
        text: &str,
        writer: &mut ReplyWriter<'_>,
        responder: &Responder,
    ) -> Result<ConsultationEnd, ModelError> {
        let project = self.project_for(text);
        let (context, mut malformed_before) = (self.context(project.clone(), turn, text, *role).await, false);
        for step in 0..=MOST_STEPS {
            let messages = self.state().history.messages(turn, text, project.as_ref(), &context);
            let listen = async {
                let mut answer = writer
                    .waiting_for(model.reply(&messages, &self.warm_process, Some(responder.attempt_watch())))
                    .await?;
                let mut unspoken = 0;
                while let Some(words) = writer.waiting_for(answer.next_words()).await? {
                    match role {
                        ModelRole::Interviews if unspoken + words.len() > MOST_UNSPOKEN && !model.supply.is_slow() => {
                            return Ok(Vec::new());
                        }
                        ModelRole::Interviews => unspoken += words.len(),
                        ModelRole::Helps => {
                            writer.ask_nothing();
                            writer.say(&words).await;
                        }
                        ModelRole::Talks => writer.say(&words).await,
                    }
                }
                writer.was_cut = answer.was_cut() && *role != ModelRole::Interviews;
                Ok::<_, ModelError>(answer.into_calls())
            };
            let Some(calls) = responder.unless_abandoned(listen).await.transpose()? else {
                return Ok(ConsultationEnd::Abandoned);
            };
            self.state().model_spoke_last = true;
            if calls.is_empty() {
                return Ok(ConsultationEnd::Spoke);
            }
            writer.end_sentence().await;
            if step == MOST_STEPS {
                break;
            }
            if !responder.may_act().await {
                return Ok(ConsultationEnd::Abandoned);
            }
            writer.a_tool_is_at_work();
            let round = writer.waiting_for(self.run_tools(calls, turn, text)).await;
            if round.touched_the_job {
                *role = ModelRole::Interviews;
            }
            match round {
                Round { ending: Some(ending), .. } => return Ok(ending),
                Round { malformed: Some(fault), .. } if malformed_before => return Err(ModelError::Malformed(fault)),
                Round { malformed: Some(_), .. } => malformed_before = true,
                Round { touched_the_job: true, .. } if model.supply.is_slow() || !self.has_a_question_to_word(text) => {
                    return Ok(ConsultationEnd::Checklist);
                }
                _ => {}
            }
        }
        Ok(ConsultationEnd::OutOfSteps)
    }

    /// All of a round's new entries share one card, and the first card is the one that is put to the user.
    async fn run_tools(&self, calls: Vec<ToolCall>, turn: u32, said: &str) -> Round {
        let words = self.state().history.words_on_this_subject();
        let setting = Setting { access: &self.brain.access, conversation: self, turn, said, words: &words };
        let on_a_card = json!({"status": "shown on a card, and waiting for the user's answer"});
        let (mut results, mut proposed, mut asks, mut new): (Vec<Option<Value>>, _, _, _) =
            (Vec::new(), None, None, Entries::default());
        let mut round = Round::default();
        for call in &calls {
            results.push(match tools::run(call, setting).await {
                Ok(ToolOutcome::Data(data)) => Some(data),
                Ok(ToolOutcome::Proposed(card)) => {
                    self.was_raised(&card.id);
                    proposed.get_or_insert(card);
                    Some(on_a_card.clone())
                }
                Ok(ToolOutcome::Entries(entries)) => {
                    new.fields.extend(entries.fields);
                    new.doubtful_date |= entries.doubtful_date;
                    None
                }
                Ok(ToolOutcome::Covered(state)) => {
                    round.touched_the_job = true;
                    Some(state)
                }
                Ok(ToolOutcome::Asks(_)) if asks.is_some() => {
                    Some(json!({"error": "Only one question is asked at a time."}))
                }
                Ok(ToolOutcome::Asks(question)) => {
                    asks = Some(question);
                    Some(json!({"status": "asked"}))
                }
                Err(ToolFailure::Refused(message)) => Some(json!({"error": message})),
                Err(ToolFailure::Malformed(fault)) => {
                    Some(json!({"error": format!("{}. Correct the call.", round.malformed.insert(fault))}))
                }
            });
        }
        let mut for_entries = on_a_card;
        if results.contains(&None) {
            let propose = async {
                tools::drop_invented_focuses(setting.access, &mut new.fields).await?;
                setting.access.propose_entries(new.fields, self.session.to_string(), new.doubtful_date).await
            };
            match propose.await {
                Ok(card) => {
                    self.was_raised(&card.id);
                    self.state().last_entries = Some((turn, card.id.clone()));
                    proposed.get_or_insert(card.into());
                }
                Err(error) => for_entries = json!({"error": error.message}),
            }
        }
        let results = results.iter().map(|result| result.as_ref().unwrap_or(&for_entries).to_string());
        let mut state = self.state();
        let exchange = state.history.edit(Some(turn));
        exchange.tools.push(calls.into_iter().zip(results).collect());
        exchange.recorded |= proposed.is_some();
        Round { ending: proposed.map(ConsultationEnd::Proposed).or(asks.map(ConsultationEnd::Asks)), ..round }
    }
}
