//! A real ACP agent, Gemini CLI, through a whole task against a scripted model.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, unused_imports, reason = "these tests need only a part of the shared harness")]
#[path = "../tests/wilco/support/mod.rs"]
mod support;

use std::{
    collections::VecDeque,
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use axum::{Router, routing::post};
use serde_json::{Value, json};
use support::{Call, Wilco, assert_says, in_repository, serve};

/// Makes Gemini CLI ask about every command and edit. docs/agents.md gives the same rule.
const ASK_ALWAYS: &str = r#"[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch"]
argsPattern = ".*"
decision = "ask_user"
priority = 999
"#;

/// Plays one tool call for each request that offers tools, and returns the address and the requests.
async fn scripted_gemini(calls: Vec<Value>) -> (String, Arc<Mutex<Vec<String>>>) {
    let (calls, requests) = (Arc::new(Mutex::new(VecDeque::from(calls))), Arc::<Mutex<Vec<String>>>::default());
    let seen = requests.clone();
    let generate = async move |request: String| {
        let next = request.contains("functionDeclarations").then(|| calls.lock().unwrap().pop_front()).flatten();
        seen.lock().unwrap().push(request);
        let part = next.map_or(json!({"text": "The colour is blue now."}), |call| json!({"functionCall": call}));
        let event = json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]});
        ([("content-type", "text/event-stream")], format!("data: {event}\n\n"))
    };
    (serve(Router::new().route("/v1beta/models/{method}", post(generate))).await, requests)
}

async fn with_gemini(model: &str) -> Wilco {
    let interfaces = fs::read_to_string("/proc/net/route").unwrap();
    assert_eq!(interfaces.lines().skip(1).count(), 0, "run this through `make interop`, which cuts the network");
    let mut wilco = Wilco::new("").await;
    let (user, programs) = (wilco.user.path(), in_repository("realtime/interop/node_modules"));
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false},
    });
    fs::create_dir(user.join(".gemini")).unwrap();
    fs::write(user.join(".gemini/settings.json"), settings.to_string()).unwrap();
    fs::write(user.join("ask.toml"), ASK_ALWAYS).unwrap();
    let command = json!([
        "env",
        "GEMINI_CLI_TRUST_WORKSPACE=false",
        "GEMINI_API_KEY=scripted",
        format!("GOOGLE_GEMINI_BASE_URL={model}"),
        Wilco::node(),
        programs.join(".bin/gemini"),
        "--acp",
        "-m",
        "gemini-2.5-flash",
        "--approval-mode",
        "default",
        "--admin-policy",
        user.join("ask.toml"),
    ]);
    fs::write(wilco.home().join("config.toml"), format!("[models.dev]\nagent = \"acp\"\ncommand = {command}\n"))
        .unwrap();
    wilco.up().await;
    wilco
}

#[tokio::test]
async fn gemini_cli_is_allowed_asked_and_refused_on_its_way_to_review() {
    let shell = |command| json!({"name": "run_shell_command", "args": {"command": command, "description": "A step"}});
    let write = json!({"name": "write_file", "args": {"file_path": "colour.txt", "content": "blue\n"}});
    let (model, requests) =
        scripted_gemini(vec![shell("ls"), shell("uname > approved"), shell("git push; touch refused"), write]).await;
    let wilco = with_gemini(&model).await;
    wilco.project("shop").await;
    let (id, mut call) = (wilco.start_task("shop").await, Call::text(&wilco).await);

    let card = call.expect_where(|message| message["type"] == "card" || message["type"] == "callback").await;
    assert_eq!(card["action"], "uname > approved", "{}", wilco.get(&format!("/v1/tasks/{id}")).await);
    call.send(json!({"type": "card_answer", "id": card["id"], "answer": "accept"})).await;
    let task = wilco.settled(&id).await;
    assert_eq!(task["state"], "ready_for_review", "{task}");
    let worktree = Path::new(task["worktree"].as_str().unwrap());
    assert!(worktree.join("approved").exists() && !worktree.join("refused").exists());
    assert_says(&wilco.run(&["task", "review", &id]).await["agent_said"], &["blue now"]);
    assert_says(requests.lock().unwrap().last().unwrap(), &["Paint it blue", "colour.txt says blue", "never pushes"]);
}
