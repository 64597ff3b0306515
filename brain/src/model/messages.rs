//! A conversation as a model is given it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const DIALOG_PROMPT: &str = include_str!("../prompts/dialog.txt");

#[derive(Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(String),
    /// One round of tool calls, each with its result.
    Calls(Vec<(ToolCall, String)>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub id: String,
    pub function: Function,
    /// The endpoint and model that made it. What follows is opaque, and goes back to them alone.
    pub(super) issuer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) extra_content: Option<Value>,
    /// It came as text in the reply, so it goes back as text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) was_written: bool,
    /// The reasoning that led to the round, by the field that it came in. Only the first call has it.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(super) reasoning: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub arguments: String,
}

impl ToolCall {
    pub(super) fn with_id(id: Option<String>) -> Self {
        Self { id: id.unwrap_or_else(|| format!("call_{}", wilco_daemon::new_id(12))), ..Self::default() }
    }
}
