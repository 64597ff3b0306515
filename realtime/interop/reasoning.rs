//! One confined turn through each real CLI, against the scripted model.

use serde_json::json;

use crate::{
    agents,
    models::Step,
    support::{Call, assert_says, eventually},
};

async fn takes_a_confined_turn(cli: &str) {
    let (wilco, model) = agents::start_as_dialog(cli).await;
    let mut call = Call::text(&wilco).await;
    let mut ask = async |text: &str| {
        assert_says(call.ask(text).await, &["takes a while"]);
        let mut said = call.hear().await;
        while call.has_unread("utterance_end") {
            said += &call.hear().await;
        }
        said
    };
    model.play([Step::Shell("touch escaped".into())]);
    assert_says(ask("Have a look around").await, &["threw the model's answer away"]);

    model.play([Step::Object(
        json!({"reply": "", "actions": [{"tool": "note", "arguments": r#"{"text": "Buy stamps"}"#}]}),
    )]);
    assert_eq!(ask("I am out of stamps").await, "The note reads: Buy stamps. Shall I keep it?");
    assert_says(model.requests.lock().unwrap().last().unwrap(), &["I am out of stamps", "chief of staff"]);
    assert_eq!(call.ask("yes").await, "Noted.");
    let counted = |costs: &serde_json::Value| {
        costs["total"]["estimated_calls"] == 1 && costs["discarded"]["estimated_calls"] == 1
    };
    let costs = eventually("both calls", async || {
        Some(wilco.get("/v1/costs").await).filter(|costs| counted(costs) && costs["total"] != costs["discarded"])
    })
    .await;
    assert_eq!(costs["total"]["subscription_calls"], 0, "it was given an API key");
}

#[tokio::test]
async fn claude_takes_a_confined_turn() {
    takes_a_confined_turn("claude").await;
}

#[tokio::test]
async fn codex_takes_a_confined_turn() {
    takes_a_confined_turn("codex").await;
}

#[tokio::test]
async fn gemini_takes_a_confined_turn() {
    takes_a_confined_turn("gemini").await;
}

#[tokio::test]
async fn qwen_takes_a_confined_turn() {
    takes_a_confined_turn("qwen").await;
}

/// Qwen Code prints nothing as it retries, so its call runs into the cap instead.
#[tokio::test]
async fn a_usage_limit_is_said_at_once() {
    for cli in ["claude", "codex", "gemini"] {
        let (wilco, model) = agents::start_as_dialog(cli).await;
        model.play([Step::RateLimit]);
        let mut call = Call::text(&wilco).await;
        call.ask("Hello there").await;
        assert_says(call.hear().await, &["usage limit"]);
    }
}

/// The agent's own self-check, in its sandbox.
#[tokio::test]
async fn each_agent_passes_the_dev_slots_check() {
    for agent in ["claude", "codex", "gemini", "qwen"] {
        let (wilco, _model) = agents::start(agent, "bubblewrap").await;
        wilco.post("/v1/models/check", json!({})).await.unwrap();
        let run = eventually("the check", async || {
            Some(wilco.get("/v1/models").await["run"].take()).filter(|run| run["state"] != "running")
        })
        .await;
        assert_eq!(run["state"], "passed", "{run}");
    }
}

#[tokio::test]
async fn each_cli_lists_its_models_without_calling_one() {
    for (cli, one) in [("claude", "opus"), ("codex", "gpt-5.5"), ("gemini", "gemini-2.5-pro"), ("qwen", "m1")] {
        let (wilco, model) = agents::start_as_dialog(cli).await;
        let listed = wilco.post(&format!("/v1/models/clis/{cli}"), json!({})).await.unwrap();
        assert!(listed["models"].as_array().unwrap().contains(&one.into()), "{cli}: {listed}");
        assert!(model.requests.lock().unwrap().is_empty(), "{cli}");
    }
}
