//! Checks that were failing before the task began.

use serde_json::{Value, json};

use crate::support::{Approved, Call, Passkey, Wilco, assert_says, paint};

const CHECK: &str = "python3 -B -m unittest -v";

fn suite(tests: &[(&str, &str)]) -> String {
    let each = tests.iter().map(|(name, holds)| format!("    def test_{name}(self):\n        assert {holds}\n"));
    format!("import unittest\nclass Shop(unittest.TestCase):\n{}", String::from_iter(each))
}

const OLD: [(&str, &str); 3] =
    [("ancient", "False"), ("elderly", "False"), ("has_a_colour", "__import__('os').path.getsize('colour.txt')")];

async fn shop_with(steps: Value) -> (Wilco, std::path::PathBuf) {
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let shop = wilco.repository("shop", &[("test_shop.py", &suite(&OLD))]).await;
    wilco.add(&shop, &["--verify", CHECK]).await;
    (wilco, shop)
}

#[tokio::test]
async fn only_a_new_failure_goes_back_and_old_ones_reach_the_review_and_pass_the_merge() {
    let steps = json!([
        {"unless": "Mend the work", "write": "colour.txt", "text": ""},
        {"when": "Mend the work", "write": "colour.txt", "text": "{prompt}"},
    ]);
    let (wilco, shop) = shop_with(steps).await;
    let id = wilco.start_quick_task("shop", "Paint it blue", &[]).await;
    wilco.expect_state(&id, "ready_for_review", &["2 tests fail, as they did before"]).await;
    let prompt = wilco.read(&id, "colour.txt").unwrap();
    assert_says(&prompt, &["did not before:\n- test_has_a_colour", "failed before you began (2)"]);
    assert!(!prompt.contains("FAIL: test_ancient"), "{prompt}");
    assert_says(
        &Call::text(&wilco).await.expect("callback").await["text"],
        &["2 tests fail, as they did before. One file changed, and 1 of 3 tests pass."],
    );

    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
    task.approve().await;
    let excused = json!([{"name": "verify", "excuse": "as_before", "failing_tests": 2, "hides_the_rest": false}]);
    assert_eq!(
        (&task.plan().await["excused"], &task.wilco.audited("settle_proof").await[0]["excused"]),
        (&excused, &excused)
    );
    task.sign_and_expect("task_done", &[]).await;
}

#[tokio::test]
async fn old_failures_excuse_neither_a_swapped_test_nor_a_criterion_that_names_the_tests() {
    let swapped = suite(&[OLD[0], OLD[1], ("nothing", "True")]);
    let (wilco, _) =
        shop_with(json!([{"when": "Goal: Swap", "write": "test_shop.py", "text": swapped}, paint()])).await;
    let swap = wilco.start_quick_task("shop", "Swap them", &[]).await;
    let strict = wilco.start_quick_task("shop", "Paint it", &["--accept", "The unit tests are green"]).await;
    for (id, accepts) in [(&swap, true), (&strict, false)] {
        let task = wilco.expect_state(id, "blocked", &["also fails on the base"]).await;
        assert_eq!(task["pack"]["accepts_old_failures"], accepts);
    }
    assert_says(
        wilco.text(&["task", "review", &swap]).await,
        &["Passed before, and did not run:\n  test_has_a_colour"],
    );

    // A waiver covers the failures that the user saw, and no later one.
    wilco.run(&["task", "waive", &strict, CHECK]).await;
    std::fs::write(wilco.in_worktree(&strict, "colour.txt"), "").unwrap();
    wilco.run(&["task", "verify", &strict]).await;
    wilco.expect_state(&strict, "blocked", &["still fails"]).await;
}

#[tokio::test]
async fn a_check_that_names_no_tests_is_waived_by_the_user_and_the_waiver_lasts_to_the_merge() {
    let wilco = Wilco::running(&Wilco::agent(json!([{"write": "other.txt", "text": "new\n"}]))).await;
    let shop = wilco.project_with("shop", &[], &["--verify", "test -e missing"]).await;
    let id = wilco.start_quick_task("shop", "Add a file", &[]).await;
    wilco.expect_state(&id, "blocked", &["also fails on the base", "waive"]).await;
    assert_says(
        wilco.fail(&["task", "waive", &id, "tests"]).await,
        &["one failing check", r#""verify" (sh verify.sh)"#, r#""verify 2" (test -e missing)"#],
    );
    assert_eq!(wilco.run(&["task", "waive", &id, "sh verify.sh"]).await["state"], "blocked");
    assert_eq!(wilco.run(&["task", "waive", &id, "verify 2"]).await["state"], "ready_for_review");
    assert_says(wilco.fail(&["task", "waive", &id, "verify"]).await, &["none to waive"]);
    assert_says(wilco.text(&["task", "review", &id]).await, &["you waived it"]);
    assert_says(
        &Call::text(&wilco).await.expect("callback").await["text"],
        &["you waived it", "not every check passed"],
    );

    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
    task.approve().await;
    task.commit("later.txt", "mine\n").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.expect("review_approved_waiting_merge", &[]).await;
    assert_eq!(task.plan().await["excused"][1]["excuse"], "waived");
    task.sign_and_expect("task_done", &[]).await;
}

#[tokio::test]
async fn a_retry_takes_the_corrected_commands_with_a_new_sign_off() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project_with("shop", &[], &["--setup", "no-such-installer"]).await;
    let id = wilco.start_task("shop").await;
    let signed = wilco.expect_state(&id, "blocked", &["Setup failed"]).await;
    wilco.add(&shop, &["--verify", "grep blue colour.txt", "--setup", "true"]).await;
    assert_says(wilco.text(&["task", "retry", &id]).await, &["grep blue colour.txt", "commands have changed"]);
    wilco.answer(&wilco.card().await, "accept").await;
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!((&task["pack"]["verify"][0]["argv"][0], &task["pack_digest"]), (&json!("grep"), &signed["pack_digest"]));
    assert_eq!(wilco.audited("commands_replaced").await.len(), 1);
}

#[tokio::test]
async fn a_waiver_ends_with_the_work_that_it_was_given_for_and_steps_behind_old_failures_are_not_vouched_for() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"when": "More", "write": "new.txt", "text": ""}]))).await;
    let shop = wilco.repository("shop", &[("test_shop.py", &suite(&OLD))]).await;
    wilco.add(&shop, &["--verify", &format!("{CHECK} && ls"), "--verify", "false"]).await;
    let id = wilco.start_quick_task("shop", "Paint it", &[]).await;
    wilco.expect_state(&id, "blocked", &["also fails on the base"]).await;
    let task = wilco.run(&["task", "waive", &id, "false"]).await;
    assert_says(&task["reason"], &["later steps of that check may not have run"]);

    wilco.run(&["task", "changes", &id, "More"]).await;
    let turns = wilco.expect_state(&id, "blocked", &["also fails on the base"]).await["spent"]["turns"].as_u64();
    assert!(turns <= task["spent"]["turns"].as_u64().map(|before| before + 3), "the agent was sent to mend it");
    assert_eq!(wilco.run(&["task", "waive", &id, "false"]).await["state"], "ready_for_review");
}
