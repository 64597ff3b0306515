use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, eventually, paint};

async fn started(steps: Value) -> (Wilco, PathBuf, String) {
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let repository = wilco.project("My Café").await;
    let id = wilco.start_task("my café").await;
    (wilco, repository, id)
}

fn in_worktree(task: &Value, file: &str) -> PathBuf {
    Path::new(task["worktree"].as_str().unwrap()).join(file)
}

#[tokio::test]
async fn a_task_goes_from_the_pack_to_delivery_and_leaves_the_checkout_alone() {
    let steps = json!([{"run": "ls"}, paint(), {"write": "résumé 提出.md", "text": "{prompt}"}, {"say": "All done!"}]);
    let (mut wilco, repository, id) = started(steps).await;
    assert_eq!(wilco.settled(&id).await["state"], "ready_for_review");
    wilco.crash_and_restart().await;

    let mut call = Call::text(&wilco).await;
    let callback = call.expect("callback").await;
    assert_eq!((&callback["reason"], &callback["task"]), (&json!("ready_for_review"), &json!(id)));
    assert_eq!(
        callback["text"],
        "Ready for your review: Paint it blue, in My Café. 2 files changed, and the checks passed, with no test count."
    );
    let review = wilco.run(&["task", "review", &id]).await;
    assert_eq!(
        (&review["files"][0]["patch"], &review["files"][1]["path"]),
        (&json!("@@ -1 +1 @@\n-red\n+blue\n"), &json!("résumé 提出.md"))
    );
    assert_says(&review["files"][1]["patch"], &["Paint it blue", "colour.txt says blue", "sh verify.sh"]);
    assert_eq!((&review["verify"][0]["output"], &review["agent_said"]), (&json!("blue\n"), &json!("All done!")));
    assert_eq!(review["base_verify"][0]["passed"], false);
    assert_says(&review["merge_command"], &["My Café' merge wilco/"]);

    assert_says(wilco.fail(&["task", "merged", &id]).await, &["Approve it"]);
    wilco.run(&["task", "approve", &id]).await;
    assert_says(call.ask("I merged it").await, &["does not hold"]);
    assert_eq!(
        (wilco.git(&repository, &["status", "-s"]).await, fs::read_to_string(repository.join("colour.txt")).unwrap()),
        (String::new(), "red\n".into())
    );
    wilco.git(&repository, &["commit", "--allow-empty", "-m", "Main moves"]).await;
    wilco.git(&repository, &["merge", "--no-edit", &format!("wilco/{id}")]).await;
    call.type_in("I merged it").await;
    assert_eq!(call.expect("callback").await["text"], "Delivered to main: Paint it blue.");
    assert_eq!(wilco.run(&["task", "merged", &id]).await["state"], "task_done");
    assert!(wilco.titles("orange").await.is_empty());
}

#[tokio::test]
async fn a_command_that_touches_a_secret_waits_for_its_card_and_a_forbidden_one_never_runs() {
    let steps = json!([
        {"run": "sudo true; touch forbidden"},
        {"run": "env >> refused"},
        {"run": "cat .env; echo >> approved"},
        {"when": "were refused", "write": "reminder", "text": "{prompt}"},
        paint(),
    ]);
    let (wilco, _, id) = started(steps).await;
    for (action, answer) in [("env >> refused", "reject"), ("cat .env; echo >> approved", "accept")] {
        let mut call = Call::text(&wilco).await;
        let card = call.expect_where(|message| message["action"] == action).await;
        assert_eq!(call.expect_where(|message| message["reason"] == "approval").await["task"], id);
        assert!(!in_worktree(&wilco.run(&["task", "show", &id]).await, "approved").exists());
        for _ in 0..2 {
            call.send(json!({"type": "card_answer", "id": card["id"], "answer": answer})).await;
        }
        assert_says(&call.expect("error").await["message"], &["already"]);
    }
    let task = wilco.settled(&id).await;
    let read = |file| fs::read_to_string(in_worktree(&task, file)).ok();
    assert_eq!((read("forbidden"), read("refused"), read("approved").unwrap().lines().count()), (None, None, 1));
    assert_says(read("reminder").unwrap(), &["another user", "the user said no"]);

    let audit = rusqlite::Connection::open(wilco.home().join("wilco.db")).unwrap();
    let sql = "SELECT group_concat(body ->> 'outcome', ' ') FROM (SELECT body FROM audit WHERE kind = 'effect' ORDER BY sequence)";
    assert_eq!(
        audit.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap(),
        "deny suspend deny suspend allow allow allow"
    );
}

#[tokio::test]
async fn unfit_work_never_reaches_review() {
    for (steps, state, reason) in [
        (json!([{"write": "colour.txt", "text": "green\n"}]), "blocked", "still fails"),
        (json!([{"write": "verify.sh", "text": "true\n"}]), "blocked", "changed verify.sh"),
        (json!([{"say": "All done!"}]), "blocked", "changed nothing"),
        (json!([paint(), {"unasked": "touch x"}]), "blocked", "without asking"),
        (json!([paint(), {"stop": "refusal"}]), "blocked", "refusal"),
        (json!([paint(), {"say": "You've hit your usage limit."}]), "blocked", "usage limit"),
        (json!([paint(), {"say": "Rate limit reached."}, {"exit": 0}]), "blocked", "usage limit"),
        (json!([paint(), {"exit": 0}]), "failed", "exited"),
    ] {
        let (wilco, _, id) = started(steps).await;
        let task = wilco.settled(&id).await;
        assert_eq!(task["state"], state, "{reason}");
        assert_says(&task["reason"], &[reason]);
        assert_eq!(Call::text(&wilco).await.expect("callback").await["reason"], state);
        assert_says(wilco.fail(&["task", "approve", &id]).await, &["not possible"]);
    }
}

#[tokio::test]
async fn a_red_check_and_requested_changes_go_back_to_the_agent() {
    let steps = json!([
        {"write": "colour.txt", "text": "green\n"},
        {"when": "failed. Mend the work", "write": "colour.txt", "text": "blue\n"},
        {"when": "A shade darker", "write": "colour.txt", "text": "dark blue\n"},
    ]);
    let (wilco, repository, id) = started(steps).await;
    let first = wilco.settled(&id).await;
    assert_eq!(first["state"], "ready_for_review");
    wilco.run(&["task", "changes", &id, "A shade darker"]).await;
    assert_eq!(wilco.settled(&id).await["round"], 2);
    let files = wilco.run(&["task", "review", &id]).await["files"].take();
    assert_eq!((files.as_array().unwrap().len(), &files[0]["patch"]), (1, &json!("@@ -1 +1 @@\n-red\n+dark blue\n")));

    let stale = wilco
        .request(reqwest::Method::POST, &format!("/v1/tasks/{id}/approve"))
        .json(&json!({"commit": first["commit"]}));
    assert_says(stale.bearer_auth(&wilco.token).send().await.unwrap().text().await.unwrap(), &["Review it again"]);
    wilco.git(&repository, &["update-ref", &format!("refs/heads/wilco/{id}"), "main"]).await;
    assert_says(wilco.fail(&["task", "approve", &id]).await, &["moved since it was verified"]);
}

#[tokio::test]
async fn the_commit_runs_no_hook_and_the_agent_gets_no_secret() {
    let mut wilco = Wilco::new(&Wilco::agent(json!([paint(), {"run": "env > seen"}]))).await;
    wilco.up().await;
    let repository = wilco.project("shop").await;
    let hook = repository.join(".git/hooks/post-commit");
    fs::write(&hook, "#!/bin/sh\ntouch \"$HOME/hook-ran\"\n").unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let (id, mut call) = (wilco.start_task("shop").await, Call::text(&wilco).await);
    let card = call.expect("card").await;
    call.send(json!({"type": "card_answer", "id": card["id"], "answer": "accept"})).await;
    let seen = fs::read_to_string(in_worktree(&wilco.settled(&id).await, "seen")).unwrap();
    assert!(seen.contains("PATH=") && !seen.contains("HF_ENDPOINT") && !wilco.user.path().join("hook-ran").exists());
}

#[tokio::test]
async fn a_task_goes_on_after_a_crash_and_a_void_stops_it() {
    let (mut wilco, _, id) = started(json!([paint(), {"await": "go"}])).await;
    let painted = async |task: Value| {
        let file = in_worktree(&task, "colour.txt");
        eventually("the edit", async || fs::read_to_string(&file).ok().filter(|text| text == "blue\n")).await
    };
    let second = wilco.start_task("My Café").await;
    painted(wilco.run(&["task", "show", &id]).await).await;
    wilco.run(&["task", "void", &id]).await;
    assert_eq!(wilco.settled(&id).await["state"], "cancel_settled");

    painted(wilco.run(&["task", "show", &second]).await).await;
    wilco.crash_and_restart().await;
    fs::write(wilco.in_worktree(&second, "go"), "").unwrap();
    assert_eq!(wilco.settled(&second).await["state"], "ready_for_review");
    assert_eq!(wilco.titles("orange").await.len(), 1);
}

#[tokio::test]
async fn a_missing_agent_program_fails_the_task_with_the_next_step() {
    let wilco = Wilco::running("[models.dev]\nagent = \"acp\"\ncommand = [\"no-such-agent\"]").await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    assert_says(&wilco.settled(&id).await["reason"], &["no-such-agent", "config.toml"]);
    assert_eq!(wilco.run(&["task", "retry", &id]).await["state"], "queued");
}

#[tokio::test]
async fn a_request_that_its_turn_left_behind_cannot_be_answered_in_the_next() {
    let steps = json!([
        {"when": "failed. Mend the work", "run": "env > second"},
        {"write": "colour.txt", "text": "green\n"},
        {"impatient": "env"},
    ]);
    let (wilco, ..) = started(steps).await;
    Call::text(&wilco).await.expect_where(|message| message["action"] == "env > second").await;
    assert_eq!(wilco.titles("orange").await, ["env > second"]);
}
