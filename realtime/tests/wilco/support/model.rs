//! A scripted OpenAI-compatible chat server.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{Json, Router, http::HeaderMap, http::StatusCode, routing::post};
use serde_json::{Value, json};

use super::serve;

pub struct Answer(StatusCode, String);

impl Answer {
    pub fn raw(status: u16, body: &str) -> Self {
        Self(StatusCode::from_u16(status).unwrap(), body.to_owned())
    }

    pub fn stream(deltas: impl IntoIterator<Item = Value>, finish_reason: Option<&str>) -> Self {
        let last = json!({"delta": {}, "finish_reason": finish_reason});
        let choices = deltas.into_iter().map(|delta| json!({"delta": delta})).chain([last]);
        Self(
            StatusCode::OK,
            choices.map(|choice| format!(": comment\n\ndata: {}\n\n", json!({"choices": [choice]}))).collect(),
        )
    }

    /// One character a chunk.
    pub fn words(text: &str) -> Self {
        Self::stream(text.chars().map(|c| json!({"content": c})), Some("stop"))
    }

    pub fn call(name: &str, arguments: &str, finish_reason: Option<&str>) -> Self {
        let opening = json!({"index": 0, "id": "call-1", "function": {"name": name}});
        let pieces = arguments.chars().map(|c| json!({"index": 0, "function": {"arguments": c}}));
        Self::stream([opening].into_iter().chain(pieces).map(|call| json!({"tool_calls": [call]})), finish_reason)
    }
}

pub struct Model {
    pub address: String,
    pub config: String,
    answers: Arc<Mutex<VecDeque<Answer>>>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Model {
    /// Gives the answers in order, and then the last one again.
    pub async fn answering(answers: impl IntoIterator<Item = Answer>) -> Self {
        let (answers, requests) =
            (Arc::new(Mutex::new(VecDeque::from_iter(answers))), Arc::<Mutex<Vec<Value>>>::default());
        let (seen, left) = (requests.clone(), answers.clone());
        let chat = async move |headers: HeaderMap, Json(mut request): Json<Value>| {
            request["authorization"] = headers.get("authorization").map(|value| value.to_str().unwrap()).into();
            seen.lock().unwrap().push(request);
            let mut answers = left.lock().unwrap();
            let Answer(status, body) = &answers[0];
            let response = (*status, [("content-type", "text/event-stream")], body.clone());
            if answers.len() > 1 {
                answers.pop_front();
            }
            response
        };
        let address = serve(Router::new().route("/v1/chat/completions", post(chat))).await;
        Self { config: Self::config_for(&address), address, answers, requests }
    }

    pub fn now_answering(&self, answers: impl IntoIterator<Item = Answer>) {
        *self.answers.lock().unwrap() = answers.into_iter().collect();
    }

    /// After these it refuses.
    pub fn only_answering(&self, answers: impl IntoIterator<Item = Answer>) {
        self.now_answering(answers.into_iter().chain([Answer::raw(418, "The script has no answer for this")]));
    }

    /// Not counting the last, which is never used up.
    pub fn unused(&self) -> usize {
        self.answers.lock().unwrap().len().saturating_sub(1)
    }

    /// Ends in the provider's table, so that a key can be appended.
    pub fn config_for(address: &str) -> String {
        format!(
            "[models]\ndialog = {{ provider = \"api\", via = \"test\", model = \"m\" }}\n[providers.api.test]\nbase_url = \"{address}/v1\"\n"
        )
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The messages of the latest request, after the system prompt.
    pub fn last_messages(&self) -> Value {
        self.requests().pop().unwrap()["messages"].as_array().unwrap()[1..].into()
    }
}
