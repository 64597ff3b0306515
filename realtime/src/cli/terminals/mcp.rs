//! `mcp`. Its tools read and propose. None can answer a card.

use std::env;

use anyhow::{Result, bail};
use rmcp::{
    RoleServer, ServerHandler, ServiceExt,
    handler::server::wrapper::Parameters,
    model::{Implementation, ServerCapabilities, ServerConfig},
    service::RequestContext,
    tool, tool_handler, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_agents::hooks::STARTED_BY_WILCO;
use wilco_daemon::{DeskRequest, Home, new_id};
use wilco_model::{Reporter, TerminalEvent, TerminalQuestion, TerminalVerdict};

use super::{VERSION, parent_process};
use crate::{cli::client::Client, wire::DeskCall};

/// Some clients give up on a tool after a minute.
const WAIT_SECONDS: u64 = 50;
const INSTRUCTIONS: &str = "Wilco reaches the user by voice or on their phone, and keeps their to-dos and decisions. \
    Use ask_user and notify when the user may not be looking at this terminal.";

type Call = RequestContext<RoleServer>;
/// An error is a result too, which the model reads.
type Told = Result<String, String>;

#[derive(Clone)]
struct Server {
    home: Home,
    /// For a client that names no conversation.
    session: String,
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    /// One or two short sentences. They are read aloud.
    question: String,
    /// Answers to choose from. The user may give another.
    #[serde(default)]
    options: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Pending {
    /// As ask_user gave it.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Text {
    /// One or two short sentences.
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Subject {
    /// A few words, such as "database migrations".
    subject: String,
}

#[derive(Deserialize, JsonSchema)]
struct Goal {
    /// What is to be true when it is done.
    goal: String,
}

#[tool_router]
impl Server {
    #[tool(
        description = "Ask the user aloud, and get their answer. If none has come in 50 seconds, this gives an id for wait_for_answer."
    )]
    async fn ask_user(&self, Parameters(Question { question, options }): Parameters<Question>, call: Call) -> Told {
        let questions = vec![TerminalQuestion { text: question, options }];
        match self.report(TerminalEvent::AsksQuestions { call: new_id(16), questions }, &call).await.map_err(told)? {
            TerminalVerdict::Pending { id } => self.wait(id, &call).await.map_err(told),
            _ => Err("The question could not be put. Ask in the terminal.".into()),
        }
    }

    #[tool(description = "Wait up to 50 seconds more for the answer to a pending question.")]
    async fn wait_for_answer(&self, Parameters(Pending { id }): Parameters<Pending>, call: Call) -> Told {
        self.wait(id, &call).await.map_err(told)
    }

    #[tool(description = "Tell the user something aloud. It does not wait.")]
    async fn notify(&self, Parameters(Text { text }): Parameters<Text>, call: Call) -> Told {
        self.report(TerminalEvent::Notifies { text }, &call)
            .await
            .map(|_| "The user will be told.".into())
            .map_err(told)
    }

    #[tool(description = "Propose a to-do for the user's list. They confirm it.")]
    async fn note(&self, Parameters(Text { text }): Parameters<Text>, call: Call) -> Told {
        self.desk(DeskRequest::Note { text }, &call).await.map_err(told)
    }

    #[tool(description = "List the user's open items, by whose move each is.", annotations(read_only_hint = true))]
    async fn today(&self, call: Call) -> Told {
        self.desk(DeskRequest::Today, &call).await.map_err(told)
    }

    #[tool(
        description = "Look up what the user has decided or wants remembered on a subject, for themselves and for this project.",
        annotations(read_only_hint = true)
    )]
    async fn recall(&self, Parameters(Subject { subject }): Parameters<Subject>, call: Call) -> Told {
        self.desk(DeskRequest::Recall { subject }, &call).await.map_err(told)
    }

    #[tool(description = "Propose a separate coding task in this project. It starts only if the user signs it.")]
    async fn propose_task(&self, Parameters(Goal { goal }): Parameters<Goal>, call: Call) -> Told {
        self.desk(DeskRequest::ProposeTask { goal }, &call).await.map_err(told)
    }

    #[tool(description = "List Wilco's latest tasks, and how each stands.", annotations(read_only_hint = true))]
    async fn task_status(&self, call: Call) -> Told {
        self.desk(DeskRequest::TaskStatus, &call).await.map_err(told)
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.with_server_info(Implementation::new("wilco", VERSION)).with_instructions(INSTRUCTIONS)
    }
}

fn told(error: anyhow::Error) -> String {
    format!("{error:#}")
}

impl Server {
    /// Afresh for each call, since the daemon may have started or restarted.
    async fn client(&self) -> Result<Client> {
        if env::var_os(STARTED_BY_WILCO).is_some() {
            bail!("Wilco started this agent itself. Put any question in your reply");
        }
        Client::connect(&self.home).await
    }

    fn reporter(&self, call: &Call) -> Result<Reporter> {
        let named = call.meta.get("sessionId").and_then(Value::as_str).map(str::to_owned);
        let client =
            call.peer.peer_info().map(|peer| peer.client_info.title.clone().unwrap_or(peer.client_info.name.clone()));
        Ok(Reporter {
            hooked: None,
            client,
            session: named.unwrap_or(self.session.clone()),
            folder: env::current_dir()?,
            process: parent_process(),
            status_file: None,
        })
    }

    async fn report(&self, event: TerminalEvent, call: &Call) -> Result<TerminalVerdict> {
        self.client().await?.report(self.reporter(call)?, event).await
    }

    async fn desk(&self, request: DeskRequest, call: &Call) -> Result<String> {
        let body = DeskCall { version: VERSION.into(), from: self.reporter(call)?, request };
        let answer: Value = self.client().await?.post(&["terminals", "desk"], &body).await?;
        Ok(answer.as_str().map_or_else(|| answer.to_string(), str::to_owned))
    }

    /// A call that is cancelled takes its question back.
    async fn wait(&self, id: String, call: &Call) -> Result<String> {
        let client = self.client().await?;
        let Some(verdict) = call.ct.run_until_cancelled(client.wait_for_verdict(id.clone(), WAIT_SECONDS)).await else {
            // A dropped connection says so too, but there may have been none yet.
            client.post::<Value>(&["terminals", "waits", &id, "abandon"], &json!({})).await?;
            bail!("The call was cancelled");
        };
        let answer = match verdict? {
            TerminalVerdict::Answers { answers } => json!({"status": "answered", "answer": answers.concat()}),
            TerminalVerdict::Pending { id } => {
                json!({"status": "pending", "id": id, "next": "Call wait_for_answer with this id."})
            }
            TerminalVerdict::Deny => json!({"status": "declined"}),
            _ => bail!("That question is no longer open. Ask again if you still need the answer"),
        };
        Ok(answer.to_string())
    }
}

pub async fn serve_mcp(home: Home) -> Result<()> {
    let service = Server { home, session: new_id(16) }.serve(rmcp::transport::stdio()).await?;
    service.waiting().await?;
    // A read of standard input cannot be called off.
    std::process::exit(0)
}
