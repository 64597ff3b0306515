//! A model behind any OpenAI-compatible endpoint.

mod transport;
mod wire;

use std::time::Duration;

use async_openai::{Client, config::OpenAIConfig, error::OpenAIError};
use futures_util::StreamExt;
use reqwest::StatusCode;
use serde_json::{Value, json};
use wilco_daemon::settings::ApiModel;

pub use self::wire::{Message, ToolCall};
use self::{
    transport::Transport,
    wire::{Calls, Chunk},
};
use crate::{Stage, tools};

/// Measured between chunks, since keep-alive comments would defeat a socket's timeout.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);
const THINKING_LIMIT: Duration = Duration::from_secs(180);
/// Minutes of speech. A model that goes on past this has run away.
const LONGEST_REPLY: usize = 6000;
const LONGEST_TOOL_CALLS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("The model's API key holds characters that cannot be sent. Correct it in .env, then restart Wilco.")]
    BadKey,
    #[error("Could not reach the model: {0}. Start its server, or correct base_url in config.toml.")]
    Unreachable(String),
    #[error("The model answered {status}: {said}. {}", next_step(*status))]
    Refused { status: StatusCode, said: String },
    #[error("The model sent nothing for {0} seconds. Check its server, then ask again.")]
    Stalled(u64),
    #[error("The model broke off: {0}. Ask again, and check that base_url is an OpenAI-compatible endpoint.")]
    BrokeOff(String),
}

fn next_step(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 | 403 => "Check its API key in .env.",
        402 | 429 => "Check your credit and rate limit, then ask again.",
        500.. => "Ask again in a moment.",
        _ => "Check base_url and the model's name in config.toml.",
    }
}

impl From<OpenAIError> for ModelError {
    fn from(error: OpenAIError) -> Self {
        match error {
            OpenAIError::Boxed(boxed) => {
                boxed.downcast().map_or_else(|other| Self::BrokeOff(other.to_string()), |ours| *ours)
            }
            OpenAIError::JSONDeserialize(..) => Self::BrokeOff("it sent something that is not a chat chunk".into()),
            other => Self::BrokeOff(other.to_string()),
        }
    }
}

pub struct Model {
    client: Client<OpenAIConfig>,
    name: String,
}

impl Model {
    pub fn new(model: &ApiModel) -> Result<Self, ModelError> {
        let transport = Transport::new(model)?;
        let config =
            OpenAIConfig::new().with_api_base(&model.base_url).with_api_key("").with_org_id("").with_project_id("");
        let client = Client::build(transport.client.clone(), config)
            .with_http_service(tower::service_fn(move |request| transport.clone().send(request)));
        Ok(Self { client, name: model.model.clone() })
    }

    /// Streams the reply's words to the stage, and returns its tool calls. Dropping the future ends the request.
    pub async fn reply(&self, mut messages: Vec<Message>, stage: &Stage) -> Result<Vec<ToolCall>, ModelError> {
        messages.insert(0, Message::System { content: include_str!("../system_prompt.txt") });
        let request = json!({"model": self.name, "stream": true, "messages": messages, "tools": *tools::DEFINITIONS});
        self.stream(request, SILENCE_LIMIT, Some(stage)).await.map(|(_, calls)| calls)
    }

    /// One answer with no tools, which nobody is waiting to hear.
    pub async fn write(&self, instructions: &'static str, content: String) -> Result<String, ModelError> {
        let messages = [Message::System { content: instructions }, Message::User { content }];
        let request = json!({"model": self.name, "stream": true, "messages": messages});
        self.stream(request, THINKING_LIMIT, None).await.map(|(text, _)| text)
    }

    async fn stream(
        &self,
        request: Value,
        limit: Duration,
        stage: Option<&Stage>,
    ) -> Result<(String, Vec<ToolCall>), ModelError> {
        let mut chunks = patiently(limit, self.client.chat().create_stream_byot::<_, Chunk>(request)).await??;
        let mut text = String::new();
        let (mut calls, mut said, mut called) = (Calls::default(), 0, 0);
        while let Some(chunk) = patiently(limit, chunks.next()).await? {
            let chunk = chunk?;
            if let Some(error) = chunk.error {
                return Err(ModelError::BrokeOff(transport::error_message(&error)));
            }
            let Some(choice) = chunk.choices.into_iter().flatten().next() else { continue };
            let delta = choice.delta.unwrap_or_default();
            if let Some(words) = delta.content.filter(|words| !words.is_empty()) {
                let room = words.floor_char_boundary(LONGEST_REPLY - said);
                said = LONGEST_REPLY.min(said + words.len());
                match stage {
                    Some(stage) => stage.say(&words[..room]).await,
                    None => text += &words[..room],
                }
            }
            called += delta.tool_calls.into_iter().flatten().map(|delta| calls.add(delta)).sum::<usize>();
            let ran_away = said == LONGEST_REPLY || called > LONGEST_TOOL_CALLS;
            match if ran_away { "length" } else { choice.finish_reason.as_deref().unwrap_or_default() } {
                "" => {}
                // What was said stands, but a call that was cut short must not run.
                "length" if said > 0 && called == 0 => return Ok((text, Vec::new())),
                reason @ ("length" | "error" | "content_filter") => {
                    return Err(ModelError::BrokeOff(format!("it stopped for {reason}")));
                }
                _ if said + called == 0 => return Err(ModelError::BrokeOff("its reply was empty".into())),
                _ => {
                    // Reading to the end lets the connection be used again.
                    tokio::spawn(patiently(limit, chunks.count()));
                    return Ok((text, calls.finish()));
                }
            }
        }
        Err(ModelError::BrokeOff("the stream ended early".into()))
    }
}

async fn patiently<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T, ModelError> {
    tokio::time::timeout(limit, work).await.map_err(|_| ModelError::Stalled(limit.as_secs()))
}
