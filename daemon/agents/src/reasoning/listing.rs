//! Asks a CLI which models it offers. No prompt is sent, so no model is called.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{CliOptions, ReasoningError, cli_sandbox::CliSandbox};
use crate::{
    AgentError,
    drivers::{client, error_text},
    json_lines::Peer,
    run_to_end,
};

const LIMIT: Duration = Duration::from_secs(20);
const MOST_MODELS: usize = 500;
const LONGEST_NAME: usize = 200;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelListing {
    arguments: Vec<String>,
    by: Way,
    /// Its first group picks the name that `--model` takes out of an entry. Other entries are dropped.
    pattern: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    /// Each line that it prints is an entry.
    #[default]
    Printing,
    Claude,
    Codex,
    Acp,
}

impl CliOptions {
    /// In the CLI's own order. It may ask its vendor.
    pub async fn models(&self) -> Result<Vec<String>, ReasoningError> {
        // Gemini CLI opens no session unless the file of instructions that its environment names exists.
        let (listing, cli_sandbox) =
            (&self.cli.listing, CliSandbox::new(self, vec![("instructions.md", String::new())]).await?);
        let argv = [&self.command[..], &listing.arguments].concat();
        let entries = tokio::time::timeout(LIMIT, listing.entries(&cli_sandbox, &argv)).await;
        let entries = entries.unwrap_or_else(|_| Err(format!("no answer within {} seconds", LIMIT.as_secs())));
        entries.map(|entries| listing.names(&entries)).map_err(|cause| {
            ReasoningError::Start(format!(
                "{} did not list its models ({cause}). Log in with `{}`, or type a model's name.",
                self.cli.title, self.cli.login_command
            ))
        })
    }
}

impl ModelListing {
    async fn entries(&self, cli_sandbox: &CliSandbox, argv: &[String]) -> Result<Vec<String>, String> {
        if self.by == Way::Printing {
            let finished = run_to_end(cli_sandbox.cell(), argv, LIMIT).await.map_err(|error| error.to_string())?;
            let lines = Vec::from_iter(finished.output.trim().lines().map(str::to_owned));
            let failure = lines.last().cloned().unwrap_or("it failed, and said nothing".into());
            return if finished.exit_code == Some(0) { Ok(lines) } else { Err(failure) };
        }
        let mut peer = Peer::start(cli_sandbox.cell(), argv).map_err(|error| error.to_string())?;
        let answer = self.ask(&mut peer, cli_sandbox).await;
        peer.stop().await;
        answer.map(|answer| self.by.entries(&answer)).map_err(|error| match error {
            AgentError::Reported(said) => said,
            AgentError::Exited(said) => format!("it exited{said}"),
            other => other.to_string(),
        })
    }

    async fn ask(&self, peer: &mut Peer, cli_sandbox: &CliSandbox) -> Result<Value, AgentError> {
        match self.by {
            Way::Codex => {
                call(peer, "initialize", json!({"clientInfo": client()})).await?;
                peer.send(json!({"method": "initialized"}))?;
                call(peer, "model/list", json!({"limit": MOST_MODELS})).await
            }
            Way::Acp => {
                call(peer, "initialize", json!({"protocolVersion": 1, "clientCapabilities": {}})).await?;
                call(
                    peer,
                    "session/new",
                    json!({"cwd": cli_sandbox.cell().worktree.to_string_lossy(), "mcpServers": []}),
                )
                .await
            }
            _ => {
                let request = json!({"subtype": "initialize"});
                peer.send(json!({"type": "control_request", "request_id": "models", "request": request}))?;
                answer(peer, |message| message.get("response"), "response").await
            }
        }
    }

    fn names(&self, entries: &[String]) -> Vec<String> {
        let pattern = wilco_redact::pattern(self.pattern.as_deref().unwrap_or("(?s)(.+)"));
        let is_a_name = |name: &&str| {
            name.len() <= LONGEST_NAME && !name.starts_with('-') && name.chars().all(|letter| letter.is_ascii_graphic())
        };
        let mut seen = std::collections::HashSet::new();
        let names =
            entries.iter().filter_map(|entry| Some(pattern.captures(entry)?.get(1)?.as_str())).filter(is_a_name);
        names.filter(|name| seen.insert(*name)).take(MOST_MODELS).map(str::to_owned).collect()
    }
}

impl Way {
    fn entries(self, answer: &Value) -> Vec<String> {
        let options = answer["configOptions"].as_array().into_iter().flatten().find(|one| one["category"] == "model");
        let (list, key) = match (self, options) {
            (Self::Claude, _) => (&answer["models"], "value"),
            (Self::Codex, _) => (&answer["data"], "model"),
            (_, Some(model)) => (&model["options"], "value"),
            (_, None) => (&answer["models"]["availableModels"], "modelId"),
        };
        list.as_array().into_iter().flatten().filter_map(|entry| Some(entry[key].as_str()?.to_owned())).collect()
    }
}

async fn call(peer: &mut Peer, method: &str, params: Value) -> Result<Value, AgentError> {
    peer.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))?;
    answer(peer, |message| (message["id"] == method && message["method"].is_null()).then_some(message), "result").await
}

/// Skips messages until `reply` finds one, which holds an error or the answer under `key`.
async fn answer(peer: &mut Peer, reply: impl Fn(&Value) -> Option<&Value>, key: &str) -> Result<Value, AgentError> {
    loop {
        let message = peer.receive().await?;
        match reply(&message) {
            Some(reply) if reply["error"].is_null() => return Ok(reply[key].clone()),
            Some(reply) => return Err(AgentError::Reported(error_text(&reply["error"]))),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reasoning::Cli;

    fn names(cli: &str, entries: &[&str]) -> Vec<String> {
        Cli::all()[cli].listing.names(&Vec::from_iter(entries.iter().map(|entry| entry.to_string())))
    }

    #[test]
    fn only_what_can_be_a_models_name_is_kept() {
        let grok =
            ["You are using XAI_API_KEY.", "Default model: m1", "Available models:", "  - g-4", "  * m1 (default)"];
        assert_eq!(names("grok", &grok), ["g-4", "m1"]);
        let cursor =
            ["Available models", "", "auto - Auto (default)", "bare-2", "--force - No", "Tip: use --model <id>"];
        assert_eq!(names("cursor", &cursor), ["auto", "bare-2"]);
        assert_eq!(names("qwen", &["$runtime|openai|m1(openai)", "m1(qwen-oauth)", "plain"]), ["m1", "plain"]);
        assert_eq!(
            names("claude", &["opus[1m]", "", "two words", "a\nb", "\u{1b}[1m", &"x".repeat(201)]),
            ["opus[1m]"]
        );
        assert!(Cli::all().values().all(|cli| !cli.listing.arguments.is_empty()));
    }

    #[test]
    fn an_acp_agent_lists_in_either_of_two_places_or_in_neither() {
        let mode = json!({"category": "mode", "options": [{"value": "yolo"}]});
        let model = json!({"category": "model", "options": [{"value": "new"}, {"value": 3}]});
        let older = json!({"availableModels": [{"modelId": "old"}]});
        assert_eq!(Way::Acp.entries(&json!({"configOptions": [mode, model], "models": older})), ["new"]);
        assert_eq!(Way::Acp.entries(&json!({"configOptions": [mode], "models": older})), ["old"]);
        assert!(Way::Acp.entries(&json!({"configOptions": [mode], "models": 1})).is_empty());
    }
}
