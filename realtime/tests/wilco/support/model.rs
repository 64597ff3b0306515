//! A scripted OpenAI-compatible chat server.

use std::{
    collections::{BTreeSet, VecDeque},
    convert::Infallible,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::ConnectInfo,
    http::HeaderMap,
    response::Response,
    routing::{get, post},
};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::serve;

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    /// None for keep-alives without end.
    body: Option<String>,
    retry_after: Option<u32>,
    held: Option<watch::Receiver<()>>,
}

impl Answer {
    pub fn raw(status: u16, body: &str) -> Self {
        Self { status, body: Some(body.to_owned()), ..Self::default() }
    }

    pub fn only_keep_alives() -> Self {
        Self { status: 200, ..Self::default() }
    }

    /// With one more chunk.
    pub fn then(self, chunk: Value) -> Self {
        Self { body: self.body.map(|body| format!("{body}data: {chunk}\n\n")), ..self }
    }

    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    /// It is sent once the other half is dropped.
    pub fn held(self) -> (Self, watch::Sender<()>) {
        let (release, held) = watch::channel(());
        (Self { held: Some(held), ..self }, release)
    }

    async fn send(self) -> Response {
        if let Some(mut held) = self.held {
            let _ = held.changed().await;
        }
        let keep_alives = futures_util::stream::unfold((), async |()| {
            tokio::time::sleep(Duration::from_millis(100)).await;
            Some((
                Ok::<_, Infallible>(": keep-alive\n\ndata: {\"choices\": [{\"delta\": {\"content\": \"\"}}]}\n\n"),
                (),
            ))
        });
        let mut response = Response::builder().status(self.status).header("content-type", "text/event-stream");
        if let Some(seconds) = self.retry_after {
            response = response.header("retry-after", seconds);
        }
        response.body(self.body.map_or_else(|| Body::from_stream(keep_alives), Body::from)).unwrap()
    }

    pub fn stream(deltas: impl IntoIterator<Item = Value>, finish_reason: Option<&str>) -> Self {
        let last = json!({"delta": {}, "finish_reason": finish_reason});
        let choices = deltas.into_iter().map(|delta| json!({"delta": delta})).chain([last]);
        choices.fold(Self::raw(200, ": comment\n\n"), |answer, choice| answer.then(json!({"choices": [choice]})))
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
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    answers: VecDeque<Answer>,
    requests: Vec<Value>,
    peers: BTreeSet<SocketAddr>,
    asked_at: Option<Instant>,
}

impl Model {
    /// Gives the answers in order, and then the last one again.
    pub async fn answering(answers: impl IntoIterator<Item = Answer>) -> Self {
        let state = Arc::new(Mutex::new(State { answers: answers.into_iter().collect(), ..State::default() }));
        let (for_chat, for_list) = (state.clone(), state.clone());
        let chat = async move |ConnectInfo(peer), headers: HeaderMap, body: Bytes| {
            let (now, mut request): (_, Value) = (Instant::now(), serde_json::from_slice(&body).unwrap());
            request["authorization"] = headers.get("authorization").map(|value| value.to_str().unwrap()).into();
            let answer = {
                let mut state = for_chat.lock().unwrap();
                state.requests.push(request);
                state.peers.insert(peer);
                state.asked_at = Some(now);
                if state.answers.len() > 1 { state.answers.pop_front().unwrap() } else { state.answers[0].clone() }
            };
            answer.send().await
        };
        let list = async move |ConnectInfo(peer)| _ = for_list.lock().unwrap().peers.insert(peer);
        let address =
            serve(Router::new().route("/v1/chat/completions", post(chat)).route("/v1/models", get(list))).await;
        Self { config: Self::config_for(&address), address, state }
    }

    pub fn connections(&self) -> Vec<SocketAddr> {
        self.state.lock().unwrap().peers.iter().copied().collect()
    }

    #[allow(dead_code, reason = "only a benchmark reads it")]
    pub fn last_asked_at(&self) -> Option<Instant> {
        self.state.lock().unwrap().asked_at
    }

    pub fn now_answering(&self, answers: impl IntoIterator<Item = Answer>) {
        self.state.lock().unwrap().answers = answers.into_iter().collect();
    }

    /// After these it refuses.
    pub fn only_answering(&self, answers: impl IntoIterator<Item = Answer>) {
        self.now_answering(answers.into_iter().chain([Answer::raw(418, "The script has no answer for this")]));
    }

    /// Not counting the last, which is never used up.
    pub fn unused(&self) -> usize {
        self.state.lock().unwrap().answers.len().saturating_sub(1)
    }

    /// Ends in the provider's table, so that a key can be appended.
    pub fn config_for(address: &str) -> String {
        format!(
            "[models]\ndialog = {{ provider = \"api\", via = \"test\", model = \"m\" }}\n[providers.api.test]\nbase_url = \"{address}/v1\"\n"
        )
    }

    pub fn requests(&self) -> Vec<Value> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The messages of the latest request, after the system prompt.
    pub fn last_messages(&self) -> Value {
        self.requests().pop().unwrap()["messages"].as_array().unwrap()[1..].into()
    }
}
