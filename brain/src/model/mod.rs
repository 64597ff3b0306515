//! A slot's model, behind an API or a caged CLI. Every call is checked against the budget, and goes in the cost ledger.

mod api;
mod cli;
mod error;
mod messages;
mod structured;
mod tab;

use std::sync::{Arc, Mutex, PoisonError};

use wilco_daemon::{
    Desk,
    costs::Purpose,
    settings::{ApiModel, Supply},
};

use self::{api::Endpoint, tab::Tab};
pub use self::{
    cli::Spare,
    error::ModelError,
    messages::{Message, ToolCall},
    structured::schema_of,
};
use crate::stage::Fate;

/// More than all slots and a few projects have.
const MOST_ENDPOINTS: usize = 16;

/// Each keeps its connections open.
#[derive(Clone, Default)]
pub struct Endpoints(Arc<Mutex<Vec<Arc<Endpoint>>>>);

impl Endpoints {
    fn get(&self, model: &ApiModel) -> Result<Arc<Endpoint>, ModelError> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = all.iter().find(|endpoint| endpoint.model == *model) {
            return Ok(known.clone());
        }
        let new = Arc::new(Endpoint::new(model)?);
        all.truncate(MOST_ENDPOINTS);
        all.insert(0, new.clone());
        Ok(new)
    }
}

#[derive(Clone)]
pub struct Model {
    pub desk: Desk,
    pub endpoints: Endpoints,
    pub supply: Supply,
    pub purpose: Purpose,
}

/// The dialog model's answer to a turn. Dropping it ends the call.
pub enum Answer {
    Streamed(Box<api::Streaming>),
    Whole { words: Option<String>, calls: Vec<ToolCall>, served: Option<String> },
}

impl Answer {
    pub async fn next_words(&mut self) -> Result<Option<String>, ModelError> {
        match self {
            Self::Streamed(stream) => stream.next_words().await,
            Self::Whole { words, .. } => Ok(words.take()),
        }
    }

    /// The model that the server named.
    pub fn served(&self) -> Option<String> {
        match self {
            Self::Streamed(stream) => stream.served(),
            Self::Whole { served, .. } => served.clone(),
        }
    }

    /// It stopped at a limit, the server's or ours.
    pub fn was_cut(&self) -> bool {
        matches!(self, Self::Streamed(stream) if stream.was_cut)
    }

    /// Only once its words have ended.
    pub fn into_calls(self) -> Vec<ToolCall> {
        match self {
            Self::Streamed(stream) => stream.finish(),
            Self::Whole { calls, .. } => calls,
        }
    }
}

impl Model {
    /// Opens the connection, or starts the CLI, ahead of a turn. It costs nothing.
    pub async fn get_ready(&self, spare: &Spare) {
        match &self.supply {
            Supply::Api(api) => {
                if let Ok(endpoint) = self.endpoints.get(api) {
                    endpoint.warm().await;
                }
            }
            Supply::Cli(cli) => spare.start(self, cli).await,
        }
    }

    pub fn lacks_tools(&self) -> bool {
        matches!(&self.supply, Supply::Api(api) if self.endpoints.get(api).is_ok_and(|endpoint| endpoint.lacks_tools()))
    }

    /// It is quick enough, and has the tools, to take part in an interview.
    pub fn can_interview(&self) -> bool {
        !self.supply.is_slow() && !self.lacks_tools()
    }

    /// `fate` tells the cost ledger whether the answer was of use.
    pub async fn reply(&self, messages: &[Message], spare: &Spare, fate: Option<Fate>) -> Result<Answer, ModelError> {
        match &self.supply {
            Supply::Api(api) => {
                let endpoint = self.endpoints.get(api)?;
                Ok(Answer::Streamed(endpoint.converse(messages, Tab::open(self, fate)?).await?.into()))
            }
            Supply::Cli(cli) => cli::converse(self, cli, messages, spare, fate).await,
        }
    }

    /// One answer with no tools, and the model that the server named.
    async fn complete(
        &self,
        instructions: &str,
        content: &str,
        schema: &serde_json::Value,
    ) -> Result<Written, ModelError> {
        match &self.supply {
            Supply::Api(api) => {
                self.endpoints.get(api)?.complete(instructions, content, schema, Tab::open(self, None)?).await
            }
            Supply::Cli(cli) => {
                let tab = Tab::open(self, None)?;
                cli::ask(self, self.desk.cage(cli).start(instructions, schema).await?, instructions, content, tab).await
            }
        }
    }
}

struct Written {
    text: String,
    served: Option<String>,
}
