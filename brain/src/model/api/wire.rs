//! A stream's chunks. Servers differ, so every field is optional.

use serde::Deserialize;
use serde_json::{Map, Value};
use wilco_daemon::costs::Used;

use crate::model::ToolCall;

const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_details"];
/// llama.cpp passes these on for a model whose chat template does not show it what a call looks like.
pub const TOOL_CALL: [&str; 2] = ["<tool_call>", "</tool_call>"];
pub const THINK: [&str; 2] = ["<think>", "</think>"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Chunk {
    pub error: Option<Value>,
    pub choices: Option<Vec<Choice>>,
    pub model: Value,
    usage: Value,
}

impl Chunk {
    pub fn used(&self) -> Option<Used> {
        let usage = &self.usage;
        let cached =
            usage["prompt_tokens_details"]["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64());
        let input_tokens = usage["prompt_tokens"].as_u64().filter(|count| *count > 0)?;
        // Gemini counts its thinking only in the total.
        let rest = usage["total_tokens"].as_u64().map(|total| total.saturating_sub(input_tokens));
        Some(Used {
            input_tokens,
            cached_tokens: cached.unwrap_or_default(),
            output_tokens: usage["completion_tokens"].as_u64().max(rest).unwrap_or_default(),
            dollars: usage["cost"].as_f64(),
            ..Used::default()
        })
    }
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
    #[serde(flatten)]
    others: Map<String, Value>,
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
pub struct ToolCallParts {
    by_index: Vec<(Option<u64>, ToolCall)>,
    reasoning: Map<String, Value>,
}

impl ToolCallParts {
    /// A new id starts a call. Otherwise the delta continues the call with its index, or else the latest one.
    /// Returns the arguments that it added.
    pub fn add(&mut self, delta: CallDelta) -> String {
        let (id, FunctionDelta { name, arguments }) =
            (delta.id.filter(|id| !id.is_empty()), delta.function.unwrap_or_default());
        let (name, arguments) = (name.filter(|name| !name.is_empty()), arguments.unwrap_or_default());
        let continued = self.by_index.iter().rposition(|(index, call)| match &id {
            Some(id) => call.id == *id,
            None => delta.index.is_none() || *index == delta.index,
        });
        // Where calls come whole and with no ids, a name after complete arguments is the next call.
        let is_whole = |at: &usize| serde_json::from_str::<Value>(&self.by_index[*at].1.function.arguments).is_ok();
        let position = continued.filter(|at| id.is_some() || name.is_none() || !is_whole(at)).unwrap_or_else(|| {
            self.by_index.push((delta.index, ToolCall::with_id(id)));
            self.by_index.len() - 1
        });
        let call = &mut self.by_index[position].1;
        call.function.name = name.unwrap_or(std::mem::take(&mut call.function.name));
        call.function.arguments += &arguments;
        call.extra_content = delta.extra_content.or(call.extra_content.take());
        arguments
    }

    /// One that is not JSON keeps no name, and is refused like any call of an unknown tool.
    pub fn add_written(&mut self, text: &str) {
        let mut call = ToolCall { was_written: true, ..ToolCall::with_id(None) };
        let written: Value = serde_json::from_str(text).unwrap_or_default();
        call.function.name = written["name"].as_str().unwrap_or_default().to_owned();
        call.function.arguments = match &written["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            object => object.to_string(),
        };
        self.by_index.push((None, call));
    }

    /// Returns the text that it added.
    pub fn add_reasoning(&mut self, delta: &mut Delta) -> String {
        let mut added = String::new();
        for (field, more) in REASONING_FIELDS.iter().filter_map(|field| delta.others.remove_entry(*field)) {
            added += more.as_str().unwrap_or_default();
            match (self.reasoning.get_mut(&field), more) {
                (Some(Value::String(text)), Value::String(more)) => *text += &more,
                (Some(Value::Array(parts)), Value::Array(more)) => parts.extend(more),
                (_, Value::Null) => {}
                (_, first) => drop(self.reasoning.insert(field, first)),
            }
        }
        added
    }

    pub fn finish(mut self, issuer: &str) -> Vec<ToolCall> {
        let complete = |(_, mut call): (_, ToolCall)| {
            if call.function.arguments.trim().is_empty() {
                call.function.arguments = "{}".into();
            }
            ToolCall { issuer: issuer.to_owned(), reasoning: std::mem::take(&mut self.reasoning), ..call }
        };
        self.by_index.into_iter().map(complete).collect()
    }
}

/// Takes out what some servers leave in the content between two tags.
pub struct TagFilter {
    tags: [&'static str; 2],
    inside: bool,
    /// What may be the start of a tag.
    held: String,
    /// What stood between each pair.
    pub taken: Vec<String>,
}

impl TagFilter {
    pub fn new(tags: [&'static str; 2]) -> Self {
        Self { tags, inside: false, held: String::new(), taken: Vec::new() }
    }

    pub fn without(&mut self, content: &str, is_last: bool) -> String {
        let (mut rest, mut kept) = (std::mem::take(&mut self.held) + content, String::new());
        loop {
            let tag = self.tags[usize::from(self.inside)];
            let partial = (1..tag.len()).rev().find(|length| !is_last && rest.ends_with(&tag[..*length])).unwrap_or(0);
            let found = rest.find(tag);
            let after = rest.split_off(found.unwrap_or(rest.len() - partial));
            *self.taken.last_mut().filter(|_| self.inside).unwrap_or(&mut kept) += &rest;
            if found.is_none() {
                self.held = after;
                return kept;
            }
            (self.inside, rest) = (!self.inside, after[tag.len()..].to_owned());
            self.taken.extend(self.inside.then(String::new));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fuzzed_chunks_give_each_call_an_id_and_no_more_words_than_they_held() {
        let call = json!({"index": 0, "id": "a", "function": {"name": "note", "arguments": "{\"text\":"}});
        let delta = json!({"content": "<think>Hm</think>茶 <th", "tool_calls": [call, call], "reasoning_details": [{"index": 0, "text": "a"}]});
        let usage = json!({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 12, "prompt_tokens_details": {"cached_tokens": 3}});
        let sample = json!({"model": "m", "choices": [{"delta": delta, "finish_reason": "stop"}], "usage": usage});
        wilco_fuzz::check(
            2000,
            |with| [with.json(&sample), with.json(&sample)],
            |chunks| {
                let (mut calls, mut thoughts, mut given, mut said) =
                    (ToolCallParts::default(), TagFilter::new(THINK), 0, 0);
                for chunk in chunks.iter().filter_map(|chunk| Chunk::deserialize(chunk).ok()) {
                    chunk.used();
                    for mut delta in chunk.choices.into_iter().flatten().filter_map(|choice| choice.delta) {
                        calls.add_reasoning(&mut delta);
                        delta.tool_calls.into_iter().flatten().for_each(|call| drop(calls.add(call)));
                        let content = delta.content.unwrap_or_default();
                        (given, said) = (given + content.len(), said + thoughts.without(&content, false).len());
                    }
                }
                assert!(said + thoughts.without("", true).len() <= given);
                assert!(calls.finish("issuer").iter().all(|call| !call.id.is_empty()));
            },
        );
    }
}
