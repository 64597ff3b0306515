//! A model behind any OpenAI-compatible endpoint.

mod request;
mod stream;
mod transport;
mod wire;

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use async_openai::{Client, config::OpenAIConfig};
use reqwest::StatusCode;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use wilco_daemon::settings::{ApiModel, Server};

pub use self::stream::Streaming;
use self::{stream::StreamLimits, transport::Transport};
use super::{Message, ModelError, PendingCharge, Written};

/// For an answer that nobody is waiting to hear.
const THINKING_LIMIT: Duration = Duration::from_secs(180);
/// In bytes: a dozen pages. A model that goes on past this has run away.
const LONGEST_REPLY: usize = 40_000;
const LONGEST_WRITING: usize = 80_000;
/// What a strict server may not know.
const EXTRAS: [&str; 2] = ["stream_options", "response_format"];

pub struct EndpointClient {
    pub model: ApiModel,
    client: Client<OpenAIConfig>,
    transport: Transport,
    /// It has refused the extras, and answered without them.
    wants_plain: AtomicBool,
    /// Its server has said that this model cannot call tools.
    lacks_tools: AtomicBool,
}

impl EndpointClient {
    pub fn new(model: &ApiModel) -> Result<Self, ModelError> {
        let transport = Transport::new(model)?;
        let (config, sender) = (
            OpenAIConfig::new().with_api_base(&model.base_url).with_api_key("").with_org_id("").with_project_id(""),
            transport.clone(),
        );
        let client = Client::build(transport.client.clone(), config)
            .with_http_service(tower::service_fn(move |request| sender.clone().send(request)));
        Ok(Self { model: model.clone(), client, transport, wants_plain: false.into(), lacks_tools: false.into() })
    }

    /// llama.cpp ignores tools that a model's template has no place for, and says so only when it is asked.
    pub async fn warm(&self) {
        let base_url = &self.model.base_url;
        if self.model.server != Server::LlamaCpp {
            let Some(mut listing) = self.transport.warm(&format!("{base_url}/models")).await else { return };
            // HTTP/1 frees the connection only once the body has been read.
            while listing.version() < reqwest::Version::HTTP_2 && matches!(listing.chunk().await, Ok(Some(_))) {}
        } else if let Some(props) = self.transport.warm(&format!("{}/props", base_url.trim_end_matches("/v1"))).await {
            let props: Value = props.json().await.unwrap_or_default();
            self.lacks_tools.store(props["chat_template_caps"]["supports_tools"] == false, Relaxed);
        }
    }

    pub fn lacks_tools(&self) -> bool {
        self.lacks_tools.load(Relaxed)
    }

    pub async fn converse(&self, messages: &[Message], charge: PendingCharge) -> Result<Streaming, ModelError> {
        let limits = StreamLimits { silence: self.model.patience, longest: LONGEST_REPLY, may_call_tools: true };
        let open = async |charge: PendingCharge| {
            let tools = if self.lacks_tools() { &[] } else { charge.tools() };
            self.open(request::for_a_turn(&self.model, messages, tools), limits, charge).await
        };
        let again = charge.another();
        match open(charge).await {
            // As Ollama words it.
            Err(ModelError::Refused { said, .. })
                if said.contains("does not support tools") && !self.lacks_tools.swap(true, Relaxed) =>
            {
                open(again).await
            }
            opened => opened,
        }
    }

    pub(super) async fn complete(
        &self,
        instructions: &str,
        content: &str,
        schema: &Value,
        charge: PendingCharge,
    ) -> Result<Written, ModelError> {
        let limits = StreamLimits {
            silence: THINKING_LIMIT.max(self.model.patience),
            longest: LONGEST_WRITING,
            may_call_tools: false,
        };
        let mut stream =
            self.open(request::for_an_object(&self.model, instructions, content, schema), limits, charge).await?;
        let mut text = String::new();
        while let Some(words) = stream.next_words().await? {
            text += &words;
        }
        let served = stream.served();
        stream.finish();
        Ok(Written { text, served })
    }

    async fn open(
        &self,
        mut body: Value,
        limits: StreamLimits,
        mut charge: PendingCharge,
    ) -> Result<Streaming, ModelError> {
        let (deadline, mut plain) = (Instant::now() + limits.silence, self.wants_plain.load(Relaxed));
        loop {
            if let Some(members) = body.as_object_mut().filter(|_| plain) {
                members.retain(|name, _| !EXTRAS.contains(&name.as_str()));
            }
            charge.sent(&format!("{}{}", body["messages"], body["tools"]));
            let sent = timeout_at(deadline, self.client.chat().create_stream_byot(&body)).await;
            match sent.map_err(|_| ModelError::Stalled(limits.silence.as_secs()))?.map_err(ModelError::from) {
                Ok(chunks) => {
                    self.wants_plain.store(plain, Relaxed);
                    return Ok(Streaming::new(chunks, request::issuer(&self.model), limits, deadline, charge));
                }
                Err(ModelError::Refused {
                    status: StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY, ..
                }) if !plain => plain = true,
                Err(error) => {
                    charge.refused();
                    return Err(error);
                }
            }
        }
    }
}
