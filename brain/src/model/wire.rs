//! Chat messages and stream chunks. Servers differ, so every field of a chunk is optional.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wilco_daemon::new_id;

#[derive(Debug, Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum Message {
    System {
        content: &'static str,
    },
    User {
        content: String,
    },
    Assistant {
        content: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<ToolCall>,
    },
    Tool {
        tool_call_id: String,
        content: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "function")]
pub struct ToolCall {
    pub id: String,
    pub function: Function,
    /// Opaque, and some providers refuse the call's result without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extra_content: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub arguments: String,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub error: Option<Value>,
    pub choices: Option<Vec<Choice>>,
}

#[derive(Deserialize)]
pub struct Choice {
    pub delta: Option<Delta>,
    pub finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Delta {
    pub content: Option<String>,
    pub tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
pub struct CallDelta {
    index: Option<u64>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<String>,
}

/// Puts tool calls together from their deltas.
#[derive(Default)]
pub struct Calls(Vec<(Option<u64>, ToolCall)>);

impl Calls {
    /// A new id starts a call. Otherwise the delta continues the call with its index, or else the latest one.
    /// Returns how many bytes it added.
    pub fn add(&mut self, delta: CallDelta) -> usize {
        let id = delta.id.filter(|id| !id.is_empty());
        let continued = self.0.iter().rposition(|(index, call)| match &id {
            Some(id) => call.id == *id,
            None => delta.index.is_none() || *index == delta.index,
        });
        let position = continued.unwrap_or_else(|| {
            let id = id.unwrap_or_else(|| format!("call_{}", new_id(12)));
            self.0.push((delta.index, ToolCall { id, ..ToolCall::default() }));
            self.0.len() - 1
        });
        let (call, FunctionDelta { name, arguments }) = (&mut self.0[position].1, delta.function.unwrap_or_default());
        call.function.name = name.filter(|name| !name.is_empty()).unwrap_or(std::mem::take(&mut call.function.name));
        call.function.arguments.push_str(arguments.as_deref().unwrap_or_default());
        call.extra_content = delta.extra_content.or(call.extra_content.take());
        1 + arguments.map_or(0, |arguments| arguments.len())
    }

    pub fn finish(mut self) -> Vec<ToolCall> {
        for (_, call) in self.0.iter_mut().filter(|(_, call)| call.function.arguments.trim().is_empty()) {
            call.function.arguments = "{}".into();
        }
        self.0.into_iter().map(|(_, call)| call).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn assembled(deltas: Value) -> Vec<String> {
        let mut calls = Calls::default();
        for delta in serde_json::from_value::<Vec<CallDelta>>(deltas).unwrap() {
            calls.add(delta);
        }
        let calls = calls.finish();
        assert!(calls.iter().all(|call| !call.id.is_empty()));
        calls.iter().map(|call| format!("{} {}", call.function.name, call.function.arguments)).collect()
    }

    #[test]
    fn calls_are_assembled_with_or_without_indexes_and_ids() {
        let part = |name: &str, arguments: &str| json!({"name": name, "arguments": arguments});
        let interleaved = json!([
            {"index": 0, "id": "a", "function": part("note", "{\"te")},
            {"index": 1, "id": "b", "function": part("today", "")},
            {"index": 0, "id": "", "function": {"arguments": "xt\":1}"}},
        ]);
        let unindexed = json!([{"id": "a", "function": part("note", "{\"text\":1}")}, {"id": "b", "function": part("today", "{}")}]);
        let unnamed = json!([{"index": 0, "function": part("note", "{\"text\":1}")}, {"index": 1, "function": part("today", "")}]);
        for deltas in [interleaved, unindexed, unnamed] {
            assert_eq!(assembled(deltas), ["note {\"text\":1}", "today {}"]);
        }
    }
}
