//! S2 actions: their cards, parking, editing, allowances and the two modes.

use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, paint};

/// It asks, since it names a secret, and leaves a line each time that it runs.
const ASKS: &str = "cat .env; echo once >> ran";

async fn started(steps: Value, settings: &str, flags: &[&str]) -> (Wilco, String) {
    let wilco = Wilco::running(&(Wilco::agent(steps) + settings)).await;
    wilco.project("shop").await;
    let id = wilco.start_task_with("shop", flags).await;
    (wilco, id)
}

#[tokio::test]
async fn an_unanswered_card_parks_the_task_and_calls_and_the_same_agent_goes_on() {
    let steps = json!([{"run": "echo once >> before"}, {"run": ASKS}, paint()]);
    let (wilco, id) = started(steps, "[params]\napproval_wait_seconds = 0", &[]).await;
    wilco.expect_state(&id, "blocked", &["waiting for your approval"]).await;
    Call::text(&wilco).await.expect_where(|message| message["reason"] == "blocked").await;
    assert_eq!((wilco.read(&id, "ran"), wilco.titles("orange").await), (None, vec![ASKS.to_owned()]));
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(["before", "ran"].map(|file| wilco.read(&id, file).unwrap()), ["once\n"; 2]);
}

#[tokio::test]
async fn a_card_survives_a_crash_one_of_two_answers_wins_and_nothing_runs_without_the_gate() {
    for (first, second, ran) in [("accept", "reject", Some("once\n")), ("reject", "accept", None)] {
        let (mut wilco, id) = started(json!([{"run": ASKS, "unless": "said no"}, paint()]), "", &[]).await;
        let card = wilco.card().await;
        wilco.crash_and_restart().await;
        wilco.expect_state(&id, "blocked", &["waiting for your approval"]).await;
        assert_eq!((&Call::text(&wilco).await.expect("card").await["id"], wilco.read(&id, "ran")), (&card["id"], None));
        wilco.answer(&card, first).await;
        assert_says(
            wilco.fail(&["card", second, card["id"].as_str().unwrap()]).await,
            &[&format!("already {first}ed")],
        );
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_eq!(wilco.read(&id, "ran").as_deref(), ran);
        let refusal = ran.is_none().then(|| format!("{ASKS}\nthe user said no"));
        assert_eq!(wilco.log(&id, "refused").await, Vec::from_iter(refusal));
    }
}

#[tokio::test]
async fn a_late_answer_to_a_voided_task_is_told_why_it_did_not_count() {
    let (wilco, id) = started(json!([{"run": ASKS}]), "[params]\napproval_wait_seconds = 0", &[]).await;
    let card = wilco.card().await;
    wilco.expect_state(&id, "blocked", &[]).await;
    wilco.run(&["task", "cancel", &id]).await;
    assert_says(wilco.fail(&["card", "accept", card["id"].as_str().unwrap()]).await, &["withdrawn"]);
    wilco.expect_state(&id, "cancel_settled", &[]).await;
    assert_eq!(wilco.read(&id, "ran"), None);
}

#[tokio::test]
async fn an_edited_command_runs_once_in_place_of_the_agents_and_cannot_be_s3() {
    let edited = "cat .env; echo mine >> ran";
    let again = json!({"when": "approved this instead", "run": edited});
    let (wilco, id) = started(json!([{"run": ASKS}, paint(), again, again]), "", &[]).await;
    let card = wilco.card().await;
    let edit = |command| ["card", "accept", card["id"].as_str().unwrap(), "--edit", command];
    assert_says(wilco.fail(&edit("sudo true")).await, &["never allowed"]);
    wilco.run(&edit(edited)).await;
    let second = wilco.card().await;
    assert_eq!((&second["action"], wilco.read(&id, "ran").unwrap().as_str()), (&json!(edited), "mine\n"));
    wilco.answer(&second, "reject").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn an_allowance_lasts_for_one_task_and_covers_no_s3() {
    let steps = json!([{"run": "sh verify.sh -v"}, {"run": "mktemp made.XXX"}, {"run": "mktemp ../../XXX"}, paint()]);
    let (wilco, id) = started(steps, "proxy = false", &["--allow", "mktemp"]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.log(&id, "allowed").await[..2], ["sh verify.sh -v", "mktemp made.XXX"]);
    assert_says(&wilco.log(&id, "refused").await[0], &["mktemp ../../XXX", "own files"]);
    wilco.start_task("shop").await;
    assert_eq!(wilco.card().await["action"], "mktemp made.XXX");
}

#[tokio::test]
async fn direct_to_review_refuses_once_with_the_reason_then_calls_and_never_stops_between_steps() {
    let steps = json!([
        {"when": "Do this now, then stop: One", "run": ASKS},
        {"when": "outside the signed allowances", "run": ASKS},
        {"when": "Do this now, then stop: Two", "write": "colour.txt", "text": "blue\n"},
    ]);
    let (wilco, id) = started(steps, "", &["--direct", "--step", "One", "--step", "Two"]).await;
    let card = wilco.card().await;
    assert_eq!((wilco.log(&id, "refused").await.len(), wilco.read(&id, "ran")), (1, None));
    wilco.answer(&card, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.changed(&id).await, ["colour.txt", "ran"]);
}

#[tokio::test]
async fn step_confirm_stops_between_steps_until_a_spoken_yes() {
    let steps = json!([{"when": "Do this now, then stop: Paint", "write": "colour.txt", "text": "blue\n"}]);
    let (wilco, id) = started(steps, "", &["--step", "Look", "--step", "Paint"]).await;
    wilco.expect_state(&id, "paused_step_boundary", &["Paint"]).await;
    wilco.run(&["task", "steer", &id, "Look again first"]).await;
    wilco.expect_state(&id, "paused_step_boundary", &["Paint"]).await;
    assert_eq!(wilco.read(&id, "colour.txt").unwrap(), "red\n");
    let mut call = Call::text(&wilco).await;
    call.expect("callback").await;
    assert_eq!(call.ask("yes").await, "The next step in shop: Paint. Shall I start it?");
    call.ask("yes").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_changed_check_runs_only_after_a_new_sign_off() {
    let (wilco, id) = started(json!([{"write": "verify.sh", "text": "echo rewritten\n"}]), "", &[]).await;
    wilco.expect_state(&id, "blocked", &["verify.sh"]).await;
    let (card, mut call) = (wilco.card().await, Call::text(&wilco).await);
    assert_eq!((&card["hold"]["files"], wilco.log(&id, "verify").await.len()), (&json!(["verify.sh"]), 1));
    call.expect("callback").await;
    assert_says(call.ask("yes").await, &["needs a tap"]);
    std::fs::write(wilco.in_worktree(&id, "by-hand"), "").unwrap();
    wilco.answer(&card, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.changed(&id).await, ["by-hand", "verify.sh"]);
    assert_eq!(wilco.run(&["task", "review", &id]).await["verify"][0]["output"], "rewritten\n");
}

#[tokio::test]
async fn an_ignored_file_cannot_change_the_checks() {
    let hide = [json!({"write": ".gitignore", "text": "conftest.py"}), json!({"write": "conftest.py", "text": ""})];
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), hide[0], hide[1]]))).await;
    wilco.project_with("shop", &[], &["--verify", "echo pytest"]).await;
    wilco.expect_state(&wilco.start_task("shop").await, "blocked", &["ignored", "conftest.py"]).await;
}

#[tokio::test]
async fn an_unasked_action_stops_even_a_parked_task() {
    let steps = json!([{"impatient": "env"}, {"await": "go"}, {"unasked": "true"}]);
    let (wilco, id) = started(steps, "[params]\napproval_wait_seconds = 0", &[]).await;
    wilco.expect_state(&id, "blocked", &["waiting for your approval"]).await;
    std::fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    wilco.task_when(&id, |task| task["reason"].to_string().contains("without asking")).await;
    assert_eq!(wilco.get("/v1/cards").await, json!([]));
}
