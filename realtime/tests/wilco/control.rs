//! Steering, questions, limits, running in parallel, and cleaning.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Wilco, assert_says, paint};

async fn started(steps: Value, settings: &str) -> (Wilco, String) {
    let wilco = Wilco::running(&(Wilco::agent(steps) + settings)).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    (wilco, id)
}

#[tokio::test]
async fn steering_cancels_and_resumes_an_acp_turn_even_one_that_waits_for_a_card() {
    for waiting in [json!({"await": "never"}), json!({"run": "env"})] {
        let steer = json!({"when": "Make it navy", "write": "colour.txt", "text": "navy blue\n"});
        let (wilco, id) = started(json!([{"run": "touch began"}, waiting, steer]), "").await;
        wilco.wait_for_file(&id, "began").await;
        if waiting.get("run").is_some() {
            wilco.card().await;
        }
        assert_eq!(wilco.run(&["task", "steer", &id, "Make it navy"]).await["how"], "cancel_and_resume");
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_eq!(
            (wilco.read(&id, "colour.txt").unwrap(), wilco.get("/v1/cards").await),
            ("navy blue\n".into(), json!([]))
        );
        assert_says(wilco.fail(&["task", "steer", &id, "More"]).await, &["ready for your review"]);
    }
}

#[tokio::test]
async fn a_question_blocks_the_task_until_it_is_answered() {
    let steps = json!([
        {"when": "The answer: Blue", "write": "colour.txt", "text": "blue\n"},
        {"when": "The answer: Blue", "stop": "end_turn"},
        {"say": "I looked.\n**QUESTION:** Which colour?"},
    ]);
    let (wilco, id) = started(steps, "").await;
    assert_eq!(wilco.expect_state(&id, "blocked", &["question"]).await["question"], "Which colour?");
    assert_eq!(wilco.run(&["task", "answer", &id, "Blue"]).await["how"], "next_run");
    assert!(wilco.expect_state(&id, "ready_for_review", &[]).await["question"].is_null());
}

#[tokio::test]
async fn each_breaker_a_wrong_model_and_a_wrong_version_block_the_task() {
    let usage = json!({"update": {"sessionUpdate": "usage_update", "cost": {"amount": 2.5, "currency": "USD"}, "_meta": {"_claude/model": "small-1"}}});
    for (settings, reason) in [
        ("[params]\nmax_turns = 2", "2 turns"),
        ("[params]\nactive_minutes = 0.01", "active minutes"),
        ("[budget]\ntask_max_default = 2", "cost cap of 2 USD"),
        ("model = \"large\"", "small-1 instead of large"),
        ("version = \"1.2\"", "scripted 1.2.3"),
    ] {
        let (wilco, id) = started(json!([{"run": "touch a"}, paint(), usage, {"await": "never"}]), settings).await;
        wilco.expect_state(&id, "blocked", &[reason]).await;
    }
    let (wilco, id) = started(json!([paint(), usage]), "model = \"Small\"\nversion = \"1.2.3\"").await;
    let spent = wilco.expect_state(&id, "ready_for_review", &[]).await["spent"].take();
    assert_eq!((&spent["turns"], &spent["cost"]), (&json!(2), &json!(2.5)));
}

#[tokio::test]
async fn projects_run_in_parallel_up_to_the_limit() {
    let steps = json!([{"run": "touch began"}, {"await": "go"}, paint()]);
    let (wilco, mut ids) = (Wilco::running(&(Wilco::agent(steps) + "[params]\nparallel_tasks = 2")).await, Vec::new());
    for name in ["one", "two", "three"] {
        wilco.project(name).await;
        ids.push(wilco.start_task(name).await);
    }
    for id in &ids[..2] {
        wilco.wait_for_file(id, "began").await;
    }
    assert_says(&wilco.task_when(&ids[2], |task| task["reason"].is_string()).await["reason"], &["at once"]);
    fs::write(wilco.in_worktree(&ids[0], "go"), "").unwrap();
    wilco.wait_for_file(&ids[2], "began").await;
}

#[tokio::test]
async fn cleaning_removes_merged_work_and_asks_about_the_rest() {
    let (wilco, merged) =
        started(json!([{"write": "colour.txt", "text": "blue\n"}, {"when": "Wait", "await": "never"}]), "").await;
    let repository = wilco.user.path().join("shop");
    let (committed, uncommitted) =
        (wilco.start_task("shop").await, wilco.start_task_with("shop", &["--step", "Wait"]).await);
    wilco.expect_state(&committed, "ready_for_review", &[]).await;
    assert_says(wilco.fail(&["task", "clean", &committed]).await, &["Deliver or void it"]);
    crate::support::eventually("the edit", async || {
        wilco.read(&uncommitted, "colour.txt").filter(|text| text == "blue\n")
    })
    .await;
    for id in [&committed, &uncommitted] {
        wilco.run(&["task", "cancel", id]).await;
        wilco.expect_state(id, "cancel_settled", &[]).await;
    }
    wilco.git(&wilco.in_worktree(&uncommitted, ""), &["add", "-A"]).await;
    wilco.run(&["task", "approve", &merged]).await;
    wilco.git(&repository, &["merge", &format!("wilco/{merged}")]).await;
    wilco.run(&["task", "merged", &merged]).await;

    let cleaned = wilco.run(&["task", "clean"]).await;
    assert_eq!((cleaned.as_array().unwrap().len(), &cleaned[0]["id"]), (1, &json!(merged)));
    for id in [&committed, &uncommitted] {
        assert_says(wilco.fail(&["task", "clean", id]).await, &["--discard"]);
        assert_eq!(wilco.read(id, "colour.txt").unwrap(), "blue\n");
        wilco.run(&["task", "clean", id, "--discard"]).await;
    }
    assert_eq!(wilco.git(&repository, &["branch", "--format=%(refname:short)"]).await, "main");
    assert_eq!(fs::read_dir(wilco.home().join("worktrees")).unwrap().count(), 0);
}
