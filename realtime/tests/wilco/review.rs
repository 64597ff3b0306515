//! The evidence, its three spoken layers, and the answers to it.

use serde_json::json;

use crate::support::{Approved, Call, Passkey, Wilco, assert_says, paint};

const TESTS: &str = "import pytest\ndef test_blue():\n    assert blue\ndef test_dry():\n    assert dry\n";
/// The first summary is followed by more output than is kept.
const RUNNER: &str = "echo 'test result: ok. 9 passed; 0 failed; 0 ignored'; seq 30000; echo 'test_blue PASSED'
echo \"$(grep -c ^def test_paint.py) passed, 1 skipped in 0.1s\"";

#[tokio::test]
async fn the_numbers_come_from_git_and_the_checks_and_the_agents_words_stay_claims() {
    let account = "All 500 tests pass.\nCRITERION 1: met. See `test_blue` and colour.txt\nDECISION: Dropped a slow test BECAUSE: it was flaky";
    let fewer = json!({"write": "test_paint.py", "text": TESTS.split("def test_dry").next()});
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), fewer, {"say": account}]))).await;
    wilco.project_with("shop", &[("test_paint.py", TESTS), ("verify.sh", RUNNER)], &[]).await;
    let id = wilco.start_task_with("shop", &["--accept", "It looks calm", "--accept", "The tests pass"]).await;
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;

    let review = wilco.run(&["task", "review", &id]).await;
    let each = |list: &str, field: &str| {
        json!(review[list].as_array().unwrap().iter().map(|item| &item[field]).collect::<Vec<_>>())
    };
    assert_eq!(each("criteria", "basis"), json!(["claim", "unknown", "check"]));
    assert_eq!(review["criteria"][0]["output"], json!(["test_blue PASSED"]));
    assert!(review["verify"][0]["output"].as_str().unwrap().starts_with("(Earlier output was not kept.)"));
    assert_eq!(each("test_warnings", "kind"), json!(["tests_removed", "assertions_removed", "fewer_tests_ran"]));
    assert_eq!(
        (&review["proof"]["commit"], &review["proof"]),
        (&task["commit"], &wilco.audited("settle_proof").await[0])
    );

    let mut call = Call::text(&wilco).await;
    assert_eq!(
        call.expect("callback").await["text"],
        "Ready for your review: Paint it blue, in shop. 2 files changed, and 10 of 10 tests pass. One decision to confirm. \
         Careful: tests may have been removed or weakened."
    );
    let walkthrough = call.ask("Tell me more").await;
    assert_says(
        &walkthrough,
        &["Lines added: 1. Removed: 3.", "One test was skipped", "One criterion has no evidence"],
    );
    assert_says(call.ask("What did it decide?").await, &["it chose: Dropped a slow test. Its reason: it was flaky."]);
    call.send(json!({"type": "brief", "task": id, "layer": "walkthrough"})).await;
    assert_eq!(
        (call.hear().await, json!(walkthrough)),
        (walkthrough.clone(), wilco.get(&format!("/v1/tasks/{id}/briefing")).await["walkthrough"].take())
    );
}

#[tokio::test]
async fn line_comments_and_spoken_changes_go_into_the_next_round() {
    let wilco = Wilco::running(&Wilco::agent(
        json!([paint(), {"when": "asked for these", "write": "prompt", "text": "{prompt}"}]),
    ))
    .await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.settled(&id).await;
    assert_says(wilco.fail(&["task", "changes", &id]).await, &["empty"]);
    assert_says(wilco.fail(&["task", "comment", &id, "colour.txt", "2", "Hm"]).await, &["no such line"]);
    wilco.run(&["task", "comment", &id, "colour.txt", "1", "Too bright"]).await;
    wilco.run(&["task", "comment", &id, "colour.txt", "1", "--old", "I liked this"]).await;

    let mut call = Call::text(&wilco).await;
    assert_eq!(call.ask("It needs changes.").await, "What should change?");
    assert_says(call.ask("Try again with navy").await, &["Paint it blue: Try again with navy. Shall I send it back?"]);
    assert_eq!(wilco.settled(&id).await["round"], 1);
    assert_says(call.ask("Yes").await, &["with the agent"]);
    assert_eq!(wilco.settled(&id).await["round"], 2);
    let asked =
        ["line 1, `blue`: Too bright", "line 1 before your change, `red`: I liked this", "- Try again with navy"];
    assert_says(wilco.read(&id, "prompt").unwrap(), &asked);
    assert_eq!(wilco.run(&["task", "review", &id]).await["comments"], json!([]));

    assert_says(call.ask("Tell the agent to hurry").await, &["not possible now"]);
    assert_says(call.ask("Approve it").await, &["Shall I mark it"]);
    assert_says(call.ask("Yes").await, &["passkey"]);
    wilco.expect_state(&id, "review_approved_waiting_merge", &[]).await;
}

#[tokio::test]
async fn writing_is_approved_section_by_section_and_merged_like_code() {
    let essay = |ending: &str| format!("# Why\nKites lift.\n\n# How\n{ending}\n");
    let steps = json!([
        {"write": "essay.md", "text": essay("Somehow.")},
        {"when": "under \"How\": Be exact", "write": "essay.md", "text": essay("By the wind.")},
    ]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let shop = wilco.run(&["project", "new", "Essays"]).await["path"].as_str().unwrap().into();
    let id = wilco.start_task("essays").await;
    let sections = async || {
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        wilco.run(&["task", "review", &id]).await["sections"].take()
    };
    let first = sections().await;
    assert_says(&Call::text(&wilco).await.expect("callback").await["text"], &["2 sections need your ruling"]);
    wilco.run(&["task", "rule", &id, first[0]["id"].as_str().unwrap()]).await;
    wilco.run(&["task", "rule", &id, first[1]["id"].as_str().unwrap(), "--change", "Be exact"]).await;
    assert_says(wilco.fail(&["task", "approve", &id]).await, &["1 to go"]);

    wilco.run(&["task", "changes", &id]).await;
    let second = sections().await;
    assert_eq!((&second[0]["ruling"]["accepted"], &second[1]["ruling"]), (&json!(true), &json!(null)));
    assert_says(wilco.fail(&["task", "rule", &id, first[1]["id"].as_str().unwrap()]).await, &["no such section"]);
    wilco.run(&["task", "rule", &id, second[1]["id"].as_str().unwrap()]).await;
    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
    task.approve().await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(task.read("essay.md"), essay("By the wind."));
}

#[tokio::test]
async fn a_check_proves_only_that_it_passes_and_an_unmet_criterion_leads_the_callback() {
    let account = "CRITERION 2: not met. There is no header.";
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"say": account}]))).await;
    wilco.project("shop").await;
    let more = [
        "The header has a logout button and sh verify.sh passes",
        "sh verify.sh fails when the file is empty",
        "sh verify.sh passes",
    ];
    let id = wilco.start_task_with("shop", &more.map(|text| ["--accept", text]).concat()).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    let criteria = wilco.run(&["task", "review", &id]).await["criteria"].take();
    assert_eq!([1, 2, 3].map(|at| criteria[at]["basis"].clone()), ["claim", "unknown", "check"]);
    let callback = Call::text(&wilco).await.expect("callback").await["text"].take();
    assert!(callback.as_str().unwrap().starts_with("The agent says a criterion is not met: The header"), "{callback}");
}

#[tokio::test]
async fn large_generated_files_hide_neither_the_source_nor_a_deleted_test() {
    let generate = "mkdir dist; for n in $(seq 17); do seq $n 115000 > dist/$n.js; done";
    let source = |tests: &str| format!("fn paint() {{}}\n{tests}");
    let fewer = json!({"write": "src/lib.rs", "text": source("")});
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"run": "sh build.sh"}, fewer]))).await;
    let tested = source("#[test]\nfn it_is_blue() {\n    assert!(blue());\n}\n");
    wilco.project_with("shop", &[("src/lib.rs", &tested), ("build.sh", generate)], &[]).await;
    let id = wilco.start_task_with("shop", &["--allow", "sh build.sh"]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    let review = wilco.run(&["task", "review", &id]).await;
    let files = review["files"].as_array().unwrap();
    assert_says(&files.iter().find(|file| file["path"] == "src/lib.rs").unwrap()["patch"], &["-fn it_is_blue"]);
    assert_says(&review["test_warnings"], &["tests_removed", "src/lib.rs"]);
    for path in ["dist/1.js", "dist/9.js"] {
        let whole = wilco.run(&["task", "review", &id, "--file", path]).await;
        assert!(whole["truncated"] == false && whole["patch"].as_str().unwrap().ends_with("+115000\n"), "{path}");
    }
}

#[tokio::test]
async fn a_round_that_changes_nothing_says_so() {
    let wilco =
        Wilco::running(&Wilco::agent(json!([paint(), {"when": "Add more", "write": "more", "text": ""}]))).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.settled(&id).await;
    for _ in 0..2 {
        wilco.run(&["task", "changes", &id, "Make it darker"]).await;
        wilco.expect_state(&id, "ready_for_review", &["Nothing changed since round 1."]).await;
    }
    assert_says(&Call::text(&wilco).await.expect("callback").await["text"], &["Nothing changed since round 1."]);
    wilco.run(&["task", "changes", &id, "Add more"]).await;
    assert_eq!(wilco.expect_state(&id, "ready_for_review", &[]).await["reason"], json!(null));
}
