//! From a typed turn leaving the client to the model's server having read the whole request, over loopback.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use serde_json::json;
use support::{Answer, Call, Model, Wilco};

const MEMORIES: usize = 1000;
const TURNS: usize = 500;
const SUBJECTS: [&str; 5] = ["checkout page", "monthly report", "login flow", "search box", "upload step"];
/// A person cannot answer sooner, and the last turn's writes have ended by then.
const REST: Duration = Duration::from_millis(50);

#[tokio::main]
async fn main() {
    let model = Model::answering([Answer::words("It is slow because each row makes a query of its own.")]).await;
    let wilco = Wilco::running(&format!("pricing.m = [1, 1]\n{}", model.config)).await;
    wilco.project("shop").await;
    for (n, subject) in SUBJECTS.iter().cycle().take(MEMORIES).enumerate() {
        let memory = json!({"kind": "memory", "project": "shop", "text": format!("The {subject} has part {n}")});
        let to_do = json!({"kind": "obligation", "title": format!("Look at part {n}")});
        wilco.post("/v1/records", json!({"entries": [memory, to_do]})).await.unwrap();
    }
    let (mut call, mut delays) = (Call::text(&wilco).await, Vec::new());
    for subject in SUBJECTS.iter().cycle().take(TURNS) {
        tokio::time::sleep(REST).await;
        let sent = Instant::now();
        call.ask(&format!("Why is the {subject} in shop so slow on large accounts?")).await;
        delays.push(1000.0 * (model.last_asked_at() - sent).as_secs_f64());
        call.unread.clear();
    }
    let (first, size) = (delays[0], model.requests().pop().unwrap().to_string().len());
    delays.sort_by(f64::total_cmp);
    let [median, p99, worst] = [50, 99, 100].map(|percent| delays[(TURNS * percent).div_ceil(100) - 1]);
    println!(
        "{TURNS} turns of up to {size} bytes: first {first:.2} ms, median {median:.2}, 99th percentile {p99:.2}, worst {worst:.2}"
    );
}
