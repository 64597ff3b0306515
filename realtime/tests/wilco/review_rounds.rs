//! A review over several rounds: what was asked, where comments are now, and what changed since.

use serde_json::{Value, json};

use crate::support::{Approved, Wilco, assert_says, eventually, paint};

fn numbered(lines: std::ops::RangeInclusive<u32>) -> String {
    lines.map(|n| format!("line {n}\n")).collect()
}

fn each(list: &Value, fields: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|item| Value::from_iter(fields.iter().map(|key| item[key].clone()))).collect()
}

#[tokio::test]
async fn comments_stay_with_their_round_and_follow_their_lines() {
    let first = numbered(1..=30).replace("line 20\n", "twenty\n");
    let second = format!("a\nb\n{}", first.replace("twenty", "XX"));
    let steps = json!([
           paint(),
           {"write": "list.txt", "text": first},
           {"write": "draft.txt", "text": "draft\n"},
           {"write": "kept.txt", "text": "touched\n"},
    {"when": "asked for these", "write": "kept.txt", "text": "kept\n"},
    {"when": "asked for these", "write": "list.txt", "text": second},
           {"when": "asked for these", "run": "rm draft.txt && mv list.txt renamed.txt"},
       ]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    wilco.project_with("shop", &[("list.txt", &numbered(1..=30)), ("kept.txt", "kept\n")], &[]).await;
    let id = wilco.start_task("shop").await;
    let task = format!("/v1/tasks/{id}");
    wilco.settled(&id).await;
    let places = [("list.txt", "new", 5), ("list.txt", "new", 20), ("list.txt", "old", 20), ("draft.txt", "new", 1)];
    for (path, side, line) in places.into_iter().chain([places[0]]) {
        let comment = json!({"path": path, "side": side, "line": line, "text": "Hm"});
        wilco.post(&format!("{task}/comments"), comment).await.unwrap();
    }
    let unsent = wilco.get(&format!("{task}/review")).await["comments"].take();
    let reword = format!("{task}/comments/{}", unsent[0]["id"].as_str().unwrap());
    wilco.post(&reword, json!({"text": "Far from any change"})).await.unwrap();
    wilco.run(&["task", "changes", &id, "Tidy it"]).await;
    wilco.task_when(&id, |task| task["round"] == 2 && task["state"] == "ready_for_review").await;

    let review = wilco.get(&format!("{task}/review")).await;
    assert_eq!(
        (each(&review["rounds"], &["round", "request"]), &review["comments"]),
        (json!([[1, "Tidy it"]]), &json!([]))
    );
    assert_eq!(
        each(&review["rounds"][0]["comments"], &["path", "line", "outdated", "quote", "text"]),
        json!([
            ["renamed.txt", 7, false, "line 5", "Far from any change"],
            ["list.txt", 20, true, "twenty", "Hm"],
            ["renamed.txt", 20, false, "line 20", "Hm"],
            ["draft.txt", 1, true, "draft", "Hm"],
        ])
    );
    assert_says(wilco.post(&reword, json!({"text": "Late"})).await.unwrap_err(), &["was sent"]);
    let since = wilco.get(&format!("{task}/review?since=1")).await["files"].take();
    assert_eq!(
        each(&since, &["path", "added", "removed"]),
        json!([["draft.txt", 0, 1], ["kept.txt", 1, 1], ["renamed.txt", 3, 1]])
    );
    assert_ne!(since[2]["digest"], review["files"][1]["digest"]);
    let by_both_names = wilco.get(&format!("{task}/file?path=renamed.txt&old_path=list.txt&since=1")).await;
    assert_eq!(by_both_names, since[2]);
    let on_a_restored_file = json!({"path": "kept.txt", "side": "new", "line": 1, "text": "Why?"});
    wilco.post(&format!("{task}/comments"), on_a_restored_file).await.unwrap();
    let whole = wilco.get(&format!("{task}/file?path=renamed.txt&since=1&whole=true")).await["patch"].take();
    assert!(whole.as_str().unwrap().starts_with("@@ -1,30 +1,32 @@\n"), "{whole}");
    assert_eq!(wilco.get(&format!("{task}/review?since=2")).await["code"], "not_found");
}

#[tokio::test]
async fn what_a_moved_target_brought_in_is_no_change_since_the_last_round() {
    let steps = json!([paint(), {"when": "asked for these", "write": "trim.txt", "text": "white\n"}]);
    let task = Approved::new(steps, &[]).await;
    task.wilco.run(&["task", "changes", &task.id, "Add a trim"]).await;
    task.wilco.task_when(&task.id, |task| task["round"] == 2 && task["state"] == "ready_for_review").await;
    task.approve().await;
    task.commit("theirs.txt", "meanwhile\n").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.expect("review_approved_waiting_merge", &[]).await;
    let review = task.wilco.get(&format!("/v1/tasks/{}/review?since=1", task.id)).await;
    assert_ne!(review["rounds"][0]["base"], review["proof"]["base"]);
    assert_eq!(each(&review["files"], &["path"]), json!([["trim.txt"]]));
}

#[tokio::test]
async fn a_lean_review_leaves_out_generated_and_long_files_and_the_clock_runs_while_the_agent_is_quiet() {
    let steps = json!([paint(), {"run": "seq 20000 > long.txt; echo 1 > Cargo.lock; touch begun"}, {"await": "go"}]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    wilco.project_with("shop", &[(".gitignore", "go\nbegun\n")], &[]).await;
    let id = wilco.start_task("shop").await;
    let task = format!("/v1/tasks/{id}");
    wilco.wait_for_file(&id, "begun").await;
    eventually("the clock", async || wilco.get(&task).await["spent"]["working_since"].as_str().map(drop)).await;
    std::fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    assert!(wilco.expect_state(&id, "ready_for_review", &[]).await["spent"]["working_since"].is_null());

    let files = wilco.get(&format!("{task}/review?lean=true")).await["files"].take();
    assert_eq!(
        each(&files, &["path", "generated", "truncated", "added"]),
        json!([["Cargo.lock", true, true, 1], ["colour.txt", false, false, 1], ["long.txt", false, true, 20000]])
    );
    assert_eq!(files[2]["patch"], "");
    assert_says(&wilco.get(&format!("{task}/file?path=long.txt")).await["patch"], &["+20000"]);
}

#[tokio::test]
async fn a_hard_forget_reaches_what_was_asked_in_an_earlier_round() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let (wilco, words) = (&task.wilco, "Use the warehouse address in Tromsdalen");
    let comment = json!({"path": "colour.txt", "side": "new", "line": 1, "text": words});
    wilco.post(&format!("/v1/tasks/{}/comments", task.id), comment).await.unwrap();
    wilco.run(&["task", "changes", &task.id, words]).await;
    wilco.settled(&task.id).await;
    let note = wilco.run(&["note", words]).await["id"].take();
    wilco.run(&["memory", "forget", note.as_str().unwrap(), "--hard", "--yes", "--also", &task.id]).await;
    let round = wilco.get(&format!("/v1/tasks/{}/review", task.id)).await["rounds"][0].take();
    assert_eq!([&round["request"], &round["comments"][0]["text"]], ["[forgotten]"; 2]);
}
