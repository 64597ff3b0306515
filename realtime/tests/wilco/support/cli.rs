//! Plays the scripted stand-in for Claude Code, as a reasoning supply.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Wilco, eventually, in_repository, serve};

pub struct Cli {
    /// Dotted keys, so it goes before any table.
    pub config: String,
    replies: mpsc::UnboundedSender<Value>,
    calls: Arc<Mutex<Vec<Value>>>,
    starts: Arc<AtomicUsize>,
}

impl Cli {
    pub async fn new() -> Self {
        Self::exiting_at_first(0).await
    }

    /// That many of its processes exit as soon as they have started.
    pub async fn exiting_at_first(exits: usize) -> Self {
        let ((replies, queued), calls, starts) =
            (mpsc::unbounded_channel(), Arc::<Mutex<Vec<Value>>>::default(), Arc::<AtomicUsize>::default());
        let (queued, seen, started) = (Arc::new(tokio::sync::Mutex::new(queued)), calls.clone(), starts.clone());
        let call = async move |Json(call): Json<Value>| {
            seen.lock().unwrap().push(call);
            Json(queued.lock().await.recv().await)
        };
        let routes = Router::new()
            .route("/cli", post(call))
            .route("/cli/started", post(async move || Json(started.fetch_add(1, SeqCst) >= exits)));
        let command = json!([
            Wilco::node(),
            in_repository("daemon/agents/tests/scripted-cli.mjs").canonicalize().unwrap(),
            format!("{}/cli", serve(routes).await)
        ]);
        Self { config: format!("providers.cli.claude.command = {command}\n"), replies, calls, starts }
    }

    /// A call waits until it has one.
    pub fn will(&self, reply: Value) {
        self.replies.send(reply).unwrap();
    }

    pub fn will_answer(&self, answer: Value) {
        self.will(json!({"answer": answer, "model": "claude-test"}));
    }

    pub fn calls(&self) -> Vec<Value> {
        self.calls.lock().unwrap().clone()
    }

    pub async fn wait_for_calls(&self, count: usize) {
        eventually("a call of the CLI", async || (self.calls().len() >= count).then_some(())).await;
    }

    pub async fn wait_for_starts(&self, count: usize) {
        eventually("the CLI's start", async || (self.starts.load(SeqCst) >= count).then_some(())).await;
    }
}
