//! A subscription CLI as a model: one confined process for each call, which answers with an envelope.

use std::{sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{sync::Mutex, time::Instant};
use wilco_agents::reasoning::{ReasoningError, Waiting};
use wilco_daemon::{costs::Used, settings::CliModel, supply::family_of};

use super::{
    Message, Model, ModelAnswer, ModelError, PendingCharge, ToolCall, Written,
    messages::{DIALOG_PROMPT, Function},
    structured::{again, parse, strict_schema_of},
};
use crate::responder::AttemptWatch;

const CALL_LIMIT: Duration = Duration::from_secs(120);
/// A login that a waiting process renews goes back to the user only when it ends.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const MOST_ACTIONS: usize = 8;

#[derive(Deserialize, JsonSchema)]
struct Envelope {
    reply: String,
    #[serde(default)]
    actions: Vec<Action>,
}

#[derive(Deserialize, JsonSchema)]
struct Action {
    tool: String,
    /// A JSON object, written as a string.
    #[schemars(with = "String")]
    #[serde(default)]
    arguments: Value,
}

/// A process that has been started for a conversation's next turn. It ends when the last clone is dropped.
#[derive(Clone, Default)]
pub struct WarmProcess(Arc<Mutex<Option<(CliModel, Waiting, Instant)>>>);

impl WarmProcess {
    pub(super) async fn start(&self, model: &Model, cli: &CliModel) {
        let mut warm_process = self.0.lock().await;
        if !warm_process.as_mut().is_some_and(|(its, waiting, _)| its == cli && waiting.is_alive()) {
            *warm_process = start(model, cli).await.ok().map(|waiting| (cli.clone(), waiting, Instant::now()));
            let kept = Arc::downgrade(&self.0);
            tokio::spawn(async move {
                tokio::time::sleep(LONGEST_WAIT).await;
                kept.upgrade()?.lock().await.take_if(|(.., since)| since.elapsed() >= LONGEST_WAIT).map(drop)
            });
        }
    }

    pub async fn stop(&self) {
        self.0.lock().await.take();
    }

    async fn take(&self, model: &Model, cli: &CliModel) -> Result<Waiting, ReasoningError> {
        let warm_process = self.0.lock().await.take_if(|(its, waiting, _)| its == cli && waiting.is_alive());
        match warm_process {
            Some((_, waiting, _)) => Ok(waiting),
            None => start(model, cli).await,
        }
    }
}

async fn start(model: &Model, cli: &CliModel) -> Result<Waiting, ReasoningError> {
    model.access.cli_options(cli).start(&instructions(model), &strict_schema_of::<Envelope>()).await
}

/// A name of no known family is not taken for the right one.
pub(super) async fn ask(
    model: &Model,
    process: Waiting,
    instructions: &str,
    prompt: &str,
    mut charge: PendingCharge,
) -> Result<Written, ModelError> {
    charge.sent(&format!("{instructions}{prompt}"));
    // Until it has answered, since a newer turn may drop it.
    charge.set_discarded(true);
    let answer = process.ask(prompt, CALL_LIMIT).await;
    if let Err(ReasoningError::Start(_) | ReasoningError::LoggedOut(_) | ReasoningError::Limited(_)) = answer {
        charge.refused();
    }
    let answer = answer?;
    charge.set_discarded(false);
    charge.received(&answer.text);
    charge.served_by(answer.served.clone());
    let usage = answer.usage;
    if usage.input_tokens > 0 {
        charge.counted(Used {
            input_tokens: usage.input_tokens,
            output_tokens: usage.output_tokens,
            dollars: usage.cost,
            ..Used::default()
        });
    }
    match answer.served.clone().zip(model.supply.family()) {
        Some((served, family)) if family_of(&served) != Some(&family) => {
            charge.set_discarded(true);
            Err(ModelError::OtherFamily { served, family })
        }
        _ => Ok(Written { text: answer.text, served: answer.served }),
    }
}

fn transcript(messages: &[Message]) -> String {
    let result = |(call, result): &(ToolCall, String)| json!({"tool": call.function.name, "arguments": call.function.arguments, "result": result});
    let turns = messages.iter().map(|message| match message {
        Message::User(text) => json!({"user": text}),
        Message::Assistant(text) => json!({"you": text}),
        Message::Calls(round) => json!({"your_actions": Vec::from_iter(round.iter().map(result))}),
    });
    json!({"conversation": Vec::from_iter(turns)}).to_string()
}

fn opened(Written { text, served }: Written) -> Result<ModelAnswer, String> {
    let Envelope { reply, actions } = parse(&text)?;
    if actions.len() > MOST_ACTIONS {
        return Err(format!("it has {} actions, and the most is {MOST_ACTIONS}", actions.len()));
    }
    if reply.trim().is_empty() && actions.is_empty() {
        return Err("it has neither a reply nor an action".into());
    }
    let call = |Action { tool, arguments }| {
        let arguments = match arguments {
            Value::String(text) if !text.trim().is_empty() => text,
            Value::String(_) | Value::Null => "{}".into(),
            object => object.to_string(),
        };
        ToolCall { function: Function { name: tool, arguments }, ..ToolCall::with_id(None) }
    };
    Ok(ModelAnswer::Whole { words: Some(reply), calls: actions.into_iter().map(call).collect(), served })
}

pub(super) async fn converse(
    model: &Model,
    cli: &CliModel,
    messages: &[Message],
    warm_process: &WarmProcess,
    attempt_watch: Option<AttemptWatch>,
) -> Result<ModelAnswer, ModelError> {
    let (mut prompt, mut retried) = (transcript(messages), false);
    loop {
        let charge = PendingCharge::open(model, attempt_watch.clone())?;
        match opened(ask(model, warm_process.take(model, cli).await?, &instructions(model), &prompt, charge).await?) {
            Ok(answer) => return Ok(answer),
            Err(fault) if retried => return Err(ModelError::Malformed(fault)),
            Err(fault) => (prompt, retried) = (again(&prompt, &fault), true),
        }
    }
}

fn instructions(model: &Model) -> String {
    let tools: String = (model.tools)().iter().map(|tool| format!("{}\n", tool["function"])).collect();
    format!("{DIALOG_PROMPT}\n{}{tools}", include_str!("../prompts/envelope.txt"))
}
