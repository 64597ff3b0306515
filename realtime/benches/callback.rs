//! From the transaction that settles a task to the first audio of its callback, at an open console.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use support::{Call, Wilco, paint};

const GOALS: [&str; 4] = [
    "Paint it blue",
    "Stop the checkout page from charging twice",
    "Add an export to the monthly report",
    "Fix the login",
];
const TASKS: usize = 20;
/// Longer than the pause that Wilco leaves between two things that it says.
const REST: Duration = Duration::from_secs(1);

#[tokio::main]
async fn main() {
    let wilco = Wilco::with_voice(&Wilco::agent(json!([paint()]))).await;
    wilco.project("shop").await;
    let (mut call, mut delays) = (Call::hands_free(&wilco).await, Vec::new());
    for goal in GOALS.iter().cycle().take(TASKS) {
        tokio::time::sleep(REST).await;
        let task =
            wilco.post("/v1/tasks", json!({"project": "shop", "goal": goal, "acceptance": ["Blue"]})).await.unwrap();
        let utterance = call.receive().await;
        call.play(&utterance, 1.0).await;
        let settled = wilco.run(&["task", "review", task["id"].as_str().unwrap()]).await["proof"]["settled_at"].take();
        let settled: Timestamp = serde_json::from_value(settled).unwrap();
        delays.push(settled.duration_until(utterance.first_sound_at.unwrap()).as_millis());
    }
    delays.sort_unstable();
    println!("{TASKS} callbacks: median {} ms, worst {} ms", delays[TASKS / 2], delays[TASKS - 1]);
}
