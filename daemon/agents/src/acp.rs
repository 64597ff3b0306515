//! The Agent Client Protocol, version 1. Unknown messages and fields are tolerated.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Map, Value, json};

use crate::{Action, AgentError, AgentEvent, ProcessId, json_lines::Peer};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(120);
const METHOD_NOT_FOUND: i32 = -32601;

/// A permission request that has not been answered.
#[derive(Debug)]
pub struct Request {
    id: Value,
    tool_call: String,
    options: Vec<Value>,
}

/// Dropping it kills the agent and its process group.
pub struct Agent {
    peer: Peer,
    session: Value,
    requests_sent: u64,
    /// What is known of each unfinished tool call. Its input may come before or after the request.
    tool_calls: HashMap<String, Map<String, Value>>,
    allowed: HashSet<String>,
}

impl Agent {
    pub fn start(argv: &[String], cwd: &Path) -> Result<Self, AgentError> {
        let (tool_calls, allowed) = Default::default();
        Ok(Self { peer: Peer::start(argv, cwd)?, session: Value::Null, requests_sent: 0, tool_calls, allowed })
    }

    pub fn process(&self) -> &ProcessId {
        self.peer.id()
    }

    pub async fn open_session(&mut self, cwd: &Path) -> Result<(), AgentError> {
        let capabilities = json!({"fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false});
        let client = json!({"name": "wilco", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": 1, "clientCapabilities": capabilities, "clientInfo": client});
        let version = self.call("initialize", hello).await?["protocolVersion"].take();
        if version != 1 {
            return Err(AgentError::Protocol(format!("it speaks ACP version {version}, not 1")));
        }
        let session = json!({"cwd": cwd.to_string_lossy(), "mcpServers": []});
        self.session = self.call("session/new", session).await?["sessionId"].take();
        Ok(())
    }

    /// Starts a turn, whose events come from [`Self::next`].
    pub fn prompt(&mut self, text: &str) -> Result<(), AgentError> {
        self.request("session/prompt", json!({"sessionId": self.session, "prompt": [{"type": "text", "text": text}]}))
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> Result<AgentEvent, AgentError> {
        loop {
            let message = self.peer.receive().await?;
            let event = match message["method"].as_str() {
                Some("session/update") => self.update(&message["params"]["update"]),
                Some("session/request_permission") => Some(self.permission(&message)),
                _ => self.response(&message)?.map(|result| {
                    let reason = result["stopReason"].as_str().unwrap_or("none given");
                    AgentEvent::TurnEnded { gave_up: (reason != "end_turn").then(|| reason.to_owned()) }
                }),
            };
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    /// An answer is always for this once: "always" would switch the gate off.
    pub fn answer(&mut self, request: Request, allow: bool) -> Result<(), AgentError> {
        let kind = if allow { "allow_once" } else { "reject_once" };
        let outcome = match request.options.iter().find(|option| option["kind"] == kind) {
            Some(option) => json!({"outcome": "selected", "optionId": option["optionId"]}),
            None => json!({"outcome": "cancelled"}),
        };
        if allow {
            self.allowed.insert(request.tool_call);
        }
        self.peer.send(json!({"jsonrpc": "2.0", "id": request.id, "result": {"outcome": outcome}}))
    }

    pub async fn stop(mut self) {
        self.peer.stop().await;
    }

    fn request(&mut self, method: &str, params: Value) -> Result<(), AgentError> {
        self.requests_sent += 1;
        self.peer.send(json!({"jsonrpc": "2.0", "id": self.requests_sent, "method": method, "params": params}))
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value, AgentError> {
        self.request(method, params)?;
        let result = async {
            loop {
                let message = self.peer.receive().await?;
                if let Some(result) = self.response(&message)? {
                    return Ok(result);
                }
            }
        };
        let silent = |_| Err(AgentError::Protocol(format!("it did not answer {method}")));
        tokio::time::timeout(HANDSHAKE_LIMIT, result).await.unwrap_or_else(silent)
    }

    /// The result of our latest request, if this is it. Requests that we do not serve are declined.
    fn response(&self, message: &Value) -> Result<Option<Value>, AgentError> {
        match (message.get("method"), message.get("id"), message.get("error").filter(|error| !error.is_null())) {
            (Some(_), Some(id), _) => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                self.peer.send(json!({"jsonrpc": "2.0", "id": id, "error": error})).map(|()| None)
            }
            (None, Some(id), None) if *id == self.requests_sent => Ok(Some(message["result"].clone())),
            (None, Some(id), Some(error)) if *id == self.requests_sent => {
                Err(AgentError::Reported(error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned)))
            }
            _ => Ok(None),
        }
    }

    fn update(&mut self, update: &Value) -> Option<AgentEvent> {
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk" => Some(AgentEvent::Said(update["content"]["text"].as_str()?.to_owned())),
            "tool_call" | "tool_call_update" => {
                let id = self.merge(update);
                let status = update["status"].as_str().filter(|status| ["completed", "failed"].contains(status))?;
                let (call, allowed) = (self.tool_calls.remove(&id)?, self.allowed.remove(&id));
                let has_effects = matches!(call.get("kind")?.as_str()?, "execute" | "edit" | "delete" | "move");
                (status == "completed" && has_effects && !allowed)
                    .then(|| AgentEvent::ActedUnasked(action(&call.into())))
            }
            _ => None,
        }
    }

    fn permission(&mut self, message: &Value) -> AgentEvent {
        let tool_call = self.merge(&message["params"]["toolCall"]);
        let action = action(&self.tool_calls[&tool_call].clone().into());
        let options = message["params"]["options"].as_array().cloned().unwrap_or_default();
        AgentEvent::Asks(Request { id: message["id"].clone(), tool_call, options }, action)
    }

    fn merge(&mut self, news: &Value) -> String {
        let id = news["toolCallId"].to_string();
        let fields = news.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        self.tool_calls.entry(id.clone()).or_default().extend(fields.map(|(key, value)| (key.clone(), value.clone())));
        id
    }
}

fn action(call: &Value) -> Action {
    let (input, title) = (&call["rawInput"], call["title"].as_str().unwrap_or("an unnamed tool"));
    let listed =
        ["locations", "content"].iter().filter_map(|list| call[list].as_array()).flatten().map(|item| &item["path"]);
    let named = ["file_path", "filePath", "path", "source", "destination"].iter().map(|key| &input[key]);
    let mut paths: Vec<PathBuf> = listed.chain(named).filter_map(Value::as_str).map(PathBuf::from).collect();
    paths.sort();
    paths.dedup();
    match (call["kind"].as_str(), input["command"].as_str()) {
        (Some("execute"), Some(command)) => {
            let cwd = ["cwd", "workdir", "directory", "dir_path"].iter().find_map(|key| input[key].as_str());
            Action::Run { command: command.to_owned(), cwd: cwd.map(PathBuf::from) }
        }
        // Some agents send no input, and put the command in the title.
        (Some("execute"), None) if input.is_null() => Action::Run { command: title.to_owned(), cwd: None },
        (Some("edit" | "delete" | "move"), _) if !paths.is_empty() => Action::Write(paths),
        (Some("read" | "search"), _) if !paths.is_empty() => Action::Read(paths),
        _ if input.is_null() => Action::Other(title.to_owned()),
        _ => Action::Other(format!("{title} {input}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_input_outranks_the_title_and_unknown_shapes_are_not_guessed() {
        let run = |command: &str| Action::Run { command: command.into(), cwd: None };
        for (call, expected) in [
            (json!({"kind": "execute", "title": "ls", "rawInput": {"command": "rm x"}}), run("rm x")),
            (json!({"kind": "execute", "title": "ls -l"}), run("ls -l")),
            (
                json!({"kind": "execute", "title": "ls", "rawInput": {"cmd": "x"}}),
                Action::Other(r#"ls {"cmd":"x"}"#.into()),
            ),
            (
                json!({"kind": "edit", "locations": [{"path": "/a"}], "rawInput": {"file_path": "/b"}}),
                Action::Write(vec!["/a".into(), "/b".into()]),
            ),
            (json!({"kind": "edit", "title": "Patch"}), Action::Other("Patch".into())),
            (json!(7), Action::Other("an unnamed tool".into())),
        ] {
            assert_eq!(action(&call), expected);
        }
    }
}
