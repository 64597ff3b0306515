//! Each CLI's output: a line goes in; an answer or a failure may come out. Unknown events and fields are tolerated.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Cli, CliAnswer, ReasoningError};
use crate::{
    agent::tells_of_limit,
    drivers::{error_text, text_of, tokens},
};

const TOKENS: [&str; 2] = ["input_tokens", "output_tokens"];
const KEPT_REMARKS: usize = 2000;
const LONGEST_CAUSE: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    Claude,
    Codex,
    Gemini,
    Qwen,
    Copilot,
    Grok,
    #[default]
    Cursor,
}

/// Whether the answer is complete.
type Progress = Result<bool, ReasoningError>;

pub struct Reader {
    cli: &'static Cli,
    answer: CliAnswer,
    api_billed: bool,
    /// The end of what it printed besides events.
    remarks: String,
}

impl Reader {
    pub fn new(cli: &'static Cli) -> Self {
        Self { cli, answer: CliAnswer::default(), api_billed: false, remarks: String::new() }
    }

    /// A line of its standard output.
    pub fn event(&mut self, line: &str) -> Result<Option<CliAnswer>, ReasoningError> {
        let Ok(event @ Value::Object(_)) = serde_json::from_str(line) else { return self.remark(line).map(|()| None) };
        let kind = event["type"].as_str().unwrap_or_default();
        let complete = match self.cli.stream {
            Stream::Claude | Stream::Qwen | Stream::Grok | Stream::Cursor => self.messages(kind, &event),
            Stream::Codex => self.codex(kind, &event),
            Stream::Gemini => self.gemini(kind, &event),
            Stream::Copilot => self.copilot(kind, &event),
        };
        if !complete? {
            return Ok(None);
        }
        match unfenced(&self.answer.text) {
            "" => Err(self.unanswered()),
            text => Ok(Some(CliAnswer { text: text.to_owned(), ..self.answer.clone() })),
        }
    }

    /// A line of its standard error.
    pub fn remark(&mut self, line: &str) -> Result<(), ReasoningError> {
        let line = line.trim();
        let logged_call = [" ToolCall: ", "::tools::router: error="].iter().find_map(|mark| line.split_once(mark));
        match (self.cli.stream, logged_call) {
            (Stream::Codex, Some((_, call))) => return Err(used(&call.split(" thread_id=").next().into())),
            (Stream::Grok, _) if line.contains("429 Too Many Requests") => return Err(limited("too many requests")),
            // It would go on retrying for minutes.
            (Stream::Gemini, _) if line.starts_with("Attempt ") && tells_of_limit(line) => return Err(limited(line)),
            _ if line.is_empty() || line.starts_with("at ") => {}
            _ => self.remarks = ending(&format!("{} {line}", self.remarks), KEPT_REMARKS).to_owned(),
        }
        Ok(())
    }

    /// Why it ended with no answer.
    pub fn unanswered(&self) -> ReasoningError {
        self.failure(&Value::Null, format!("{} It gave no answer", self.remarks).trim())
    }

    /// Claude Code's stream-json, which three others imitate.
    fn messages(&mut self, kind: &str, event: &Value) -> Progress {
        let (stream, status) = (self.cli.stream, &event["error_status"]);
        match (kind, event["subtype"].as_str().unwrap_or_default()) {
            ("system", "init") => self.api_billed = event["apiKeySource"].as_str().is_some_and(|key| key != "none"),
            // After a first 401 it renews its login.
            ("system", "api_retry") if *status == 429 || (*status == 401 && event["attempt"] != 1) => {
                return Err(self.failure(status, &text_of(&event["error"])));
            }
            ("rate_limit_event", _) => {
                let limit = &event["rate_limit_info"];
                if limit["status"] == "rejected" || limit["isUsingOverage"] == true {
                    return Err(limited(limit["rateLimitType"].as_str().unwrap_or("the plan's allowance")));
                }
            }
            ("tool_call", _) => return Err(used(&event["tool_call"])),
            ("assistant", _) => {
                let answers_by = match stream {
                    Stream::Claude => Some("StructuredOutput"),
                    Stream::Qwen => Some("structured_output"),
                    _ => None,
                };
                let blocks = event["message"]["content"].as_array().into_iter().flatten();
                let mut calls = blocks.filter(|block| text_of(&block["type"]).ends_with("tool_use"));
                if let Some(call) = calls.find(|call| answers_by.is_none_or(|name| call["name"] != name)) {
                    return Err(used(&call["name"]));
                }
                // The others echo their settings here. Its own notices come from a model called "<synthetic>".
                let served = event["message"]["model"].as_str().filter(|model| !model.starts_with('<'));
                if stream == Stream::Claude && served.is_some() {
                    self.answer.served = served.map(str::to_owned);
                }
            }
            ("result", subtype) => return self.result(subtype, event),
            _ => {}
        }
        Ok(false)
    }

    fn result(&mut self, subtype: &str, result: &Value) -> Progress {
        let first = |places: &[&str]| places.iter().filter_map(|at| result.pointer(at)).find(|value| !value.is_null());
        // A failed result can still have the subtype "success".
        if subtype != "success" || result["is_error"] == true {
            let said = first(&["/error", "/errors/0", "/result"]).map_or(subtype.to_owned(), error_text);
            // Qwen Code goes on to quote the model.
            let said = said.split(" Output preview").next().unwrap_or_default();
            return Err(self.failure(&result["api_error_status"], said));
        }
        self.answer.text = first(&["/structured_output", "/structured_result"])
            .map_or_else(|| result["result"].as_str().unwrap_or_default().to_owned(), Value::to_string);
        self.answer.usage = tokens(&result["usage"], TOKENS).unwrap_or_default();
        match self.cli.stream {
            Stream::Claude if self.api_billed => self.answer.usage.cost = result["total_cost_usd"].as_f64(),
            Stream::Grok => self.answer.served = only_author(&result["modelUsage"], "outputTokens"),
            _ => {}
        }
        Ok(true)
    }

    fn codex(&mut self, kind: &str, event: &Value) -> Progress {
        let item = &event["item"];
        match (kind, item["type"].as_str()) {
            (_, Some("agent_message")) => self.answer.text = item["text"].as_str().unwrap_or_default().to_owned(),
            (_, Some("reasoning" | "error")) => {}
            (_, Some(_)) => return Err(used(&item["type"])),
            // Other errors are retried, and end in a failed turn.
            ("error", _) if tells_of_limit(&error_text(event)) => return Err(limited(&error_text(event))),
            ("turn.failed", _) => return Err(self.failure(&Value::Null, &error_text(&event["error"]))),
            ("turn.completed", _) => self.answer.usage = tokens(&event["usage"], TOKENS).unwrap_or_default(),
            _ => {}
        }
        Ok(kind == "turn.completed")
    }

    fn gemini(&mut self, kind: &str, event: &Value) -> Progress {
        match kind {
            "message" if event["role"] == "assistant" => self.answer.text.extend(event["content"].as_str()),
            "tool_use" | "tool_result" => return Err(used(&event["tool_name"])),
            "error" => self.remark(&error_text(event))?,
            "result" if event["status"] != "success" => {
                let error = event.get("error");
                return Err(error.map_or_else(|| self.unanswered(), |e| self.failure(&Value::Null, &error_text(e))));
            }
            "result" => {
                self.answer.usage = tokens(&event["stats"], TOKENS).unwrap_or_default();
                self.answer.served = only_author(&event["stats"]["models"], "output_tokens");
            }
            _ => {}
        }
        Ok(kind == "result")
    }

    fn copilot(&mut self, kind: &str, event: &Value) -> Progress {
        let data = &event["data"];
        if let Some(tool) = data.get("toolName").or(data.pointer("/toolRequests/0/name")) {
            return Err(used(tool));
        }
        match kind {
            "assistant.message" => self.answer.text = data["content"].as_str().unwrap_or_default().to_owned(),
            "model.call_failure" if data["statusCode"] == 429 => return Err(limited(&text_of(&data["errorMessage"]))),
            "session.error" => return Err(self.failure(&data["statusCode"], &error_text(data))),
            "result" if event["exitCode"] != 0 => return Err(self.unanswered()),
            _ => {}
        }
        Ok(kind == "result")
    }

    /// `said` is the CLI's or the server's, and never the model's.
    fn failure(&self, status: &Value, said: &str) -> ReasoningError {
        static LOGGED_OUT: LazyLock<Regex> = LazyLock::new(|| {
            let ways = [
                r"not (logged|signed) in|(log|sign) in again|set an auth method|no auth(entication)? (type|information)",
                r"authenticat\w+[ _](required|failed|error)|manual authorization|unauthorized|invalid.grant",
                r#"(error|status|code)\W{1,4}401\b|credentials? (have |has )?expired|api key not valid|invalid authentication"#,
            ];
            wilco_redact::pattern(&format!("(?i){}", ways.join("|")))
        });
        let Cli { title, login_command, .. } = self.cli;
        // An error code such as `usage_limit_reached` counts as its words.
        if *status == 429 || tells_of_limit(&said.replace('_', " ")) {
            limited(said)
        } else if *status == 401 || LOGGED_OUT.is_match(said) {
            ReasoningError::LoggedOut(format!("{title} is not logged in. Run `{login_command}` and sign in."))
        } else {
            ReasoningError::Failed(ending(said, LONGEST_CAUSE).to_owned())
        }
    }
}

fn used(tool: &Value) -> ReasoningError {
    ReasoningError::UsedATool(text_of(tool).chars().take(80).collect())
}

fn limited(said: &str) -> ReasoningError {
    ReasoningError::Limited(ending(said, LONGEST_CAUSE).to_owned())
}

fn ending(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// If several models wrote something, nothing says which of them wrote the answer.
fn only_author(models: &Value, output_tokens: &str) -> Option<String> {
    let mut authors = models.as_object()?.iter().filter(|(_, usage)| usage[output_tokens].as_u64() > Some(0));
    authors.next().filter(|_| authors.next().is_none()).map(|(name, _)| name.clone())
}

/// A model that is only asked for JSON often puts it in a Markdown block.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.trim_start_matches("json").trim())
}
