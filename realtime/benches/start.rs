//! From signing a task to the agent's first prompt, in each of the repositories that `WILCO_REPOSITORIES` names.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "this needs only a part of the tests' harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{
    env,
    time::{Duration, SystemTime},
};

use serde_json::json;
use support::Wilco;

const TASKS: usize = 6;
/// What setup needs to reach its registries.
const PASSED_ON: [&str; 6] =
    ["PATH", "HTTPS_PROXY", "SSL_CERT_FILE", "PIP_CERT", "PIP_INDEX_URL", "NODE_EXTRA_CA_CERTS"];

async fn measure(repository: &str) {
    let mut wilco = Wilco::new(&Wilco::agent(json!([{"write": "prompt.txt", "text": "{prompt}"}]))).await;
    wilco.env.extend(PASSED_ON.into_iter().filter_map(|name| Some((name, env::var(name).ok()?))));
    wilco.up().await;
    let clone = wilco.user.path().join("project");
    wilco.git(".".as_ref(), &["clone", repository, clone.to_str().unwrap()]).await;
    wilco.add(&clone, &[]).await;
    let (mut waits, mut base_runs) = (Vec::new(), Vec::new());
    for number in 0..TASKS {
        let pack = json!({"project": "project", "goal": format!("Write note {number}")});
        let (card, signed_at) = (wilco.post("/v1/packs", pack).await.unwrap(), SystemTime::now());
        let answer = format!("/v1/cards/{}/answer", card["id"].as_str().unwrap());
        wilco.post(&answer, json!({"answer": "accept"})).await.unwrap();
        let id = wilco.get("/v1/tasks").await[0]["id"].as_str().unwrap().to_owned();
        // Asking often would compete with the start.
        let task = loop {
            tokio::time::sleep(Duration::from_secs(2)).await;
            let task = wilco.get(&format!("/v1/tasks/{id}")).await;
            if task["state"] != "queued" && task["state"] != "running" {
                break task;
            }
        };
        assert!(task["state"] == "ready_for_review" || task["may_waive"] == true, "{}", task["reason"]);
        let prompt = wilco.in_worktree(&id, "prompt.txt").metadata().unwrap();
        waits.push(prompt.created().unwrap().duration_since(signed_at).unwrap().as_millis());
        let is_a_run = |line: &&String| line.starts_with("Before the task") && !line.contains("an earlier run");
        base_runs.push(wilco.log(&id, "verify").await.iter().filter(is_a_run).count());
    }
    println!("{repository}: ms from signing to the prompt {waits:?}; checks run on the base {base_runs:?}");
}

#[tokio::main]
async fn main() {
    let repositories = env::var("WILCO_REPOSITORIES").expect("name the repositories, by their whole paths or URLs");
    for repository in repositories.split_whitespace() {
        measure(repository).await;
    }
}
