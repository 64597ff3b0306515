//! A turn that goes to the dialog model, with its context and its rounds of tools.

use std::time::Duration;

use serde_json::{Value, json};
use wilco_daemon::cards::Card;

use super::Conversation;
use crate::{
    Cue, Stage,
    entries::{Entries, are_own_words},
    model::{Model, ModelError, ToolCall},
    tools::{self, Outcome, Setting},
};

const MOST_TOOL_ROUNDS: usize = 4;
/// If the disk is held up for longer, the turn goes ahead without its context.
const CONTEXT_WAIT: Duration = Duration::from_secs(2);

impl Conversation {
    pub(super) async fn consult(&self, model: &Model, turn: u32, text: &str, stage: &Stage) {
        if let Err(error) = self.use_model(model, turn, text, stage).await {
            let message = self.brain.redactor.redact(&error.to_string()).into_string();
            tracing::warn!("{message}");
            stage.cue(Cue::Problem { code: "model", message }).await;
            stage.say(format!("\n{}", self.narrator().phrases.model_failed)).await;
        }
    }

    async fn use_model(&self, model: &Model, turn: u32, text: &str, stage: &Stage) -> Result<(), ModelError> {
        let project = self.project_for(text);
        let context =
            tokio::time::timeout(CONTEXT_WAIT, self.brain.desk.context(project.clone(), text.to_owned())).await;
        let context = context.ok().and_then(Result::ok).unwrap_or_default();
        self.state().history.answered_with(turn, &context.version);
        for _ in 0..MOST_TOOL_ROUNDS {
            let messages = self.state().history.messages(turn, text, project.as_deref(), &context.text);
            let calls = tokio::select! {
                biased;
                () = stage.abandoned() => return Ok(()),
                calls = model.reply(messages, stage) => calls?,
            };
            self.state().model_spoke_last = true;
            if calls.is_empty() {
                return Ok(());
            }
            // Ends any sentence that came before the calls.
            stage.say("\n").await;
            if !stage.may_act().await {
                return Ok(());
            }
            // Code reads the card out, so that what is agreed to is what is on it.
            if let Some(card) = self.run_tools(calls, turn, text).await {
                let mut announcement = self.narrator().announce(&card);
                // Silence is no consent to words that the user never said.
                announcement.counts_down &= are_own_words(&card.title, &[text.to_owned()]);
                self.state().model_spoke_last = false;
                stage.cue(Cue::Announce(announcement)).await;
                return Ok(());
            }
        }
        Err(ModelError::BrokeOff("it kept calling tools without answering".into()))
    }

    /// Returns the card to put to the user. All of a round's new entries share one.
    async fn run_tools(&self, calls: Vec<ToolCall>, turn: u32, said: &str) -> Option<Card> {
        let words = self.state().history.words_on_this_subject();
        let setting = Setting { desk: &self.brain.desk, conversation: self, turn, said, words: &words };
        let on_a_card = json!({"status": "shown on a card, and waiting for the user's answer"});
        let (mut results, mut proposed, mut new): (Vec<Option<Value>>, _, _) = (Vec::new(), None, Entries::default());
        for call in &calls {
            results.push(match tools::run(call, setting).await {
                Ok(Outcome::Data(data)) => Some(data),
                Ok(Outcome::Proposed(card)) => {
                    proposed.get_or_insert(*card);
                    Some(on_a_card.clone())
                }
                Ok(Outcome::Entries(entries)) => {
                    new.fields.extend(entries.fields);
                    new.doubtful_date |= entries.doubtful_date;
                    None
                }
                Err(message) => Some(json!({"error": message})),
            });
        }
        let mut for_entries = on_a_card;
        if results.contains(&None) {
            match self.brain.desk.propose_entries(new.fields, self.session.to_string(), new.doubtful_date).await {
                Ok(card) => {
                    self.state().last_entries = Some((turn, card.id.clone()));
                    proposed.get_or_insert(card);
                }
                Err(error) => for_entries = json!({"error": error.message}),
            }
        }
        let results = results.iter().map(|result| result.as_ref().unwrap_or(&for_entries).to_string());
        let mut state = self.state();
        let exchange = state.history.edit(Some(turn));
        exchange.tools.push(calls.into_iter().zip(results).collect());
        exchange.recorded |= proposed.is_some();
        proposed
    }
}
