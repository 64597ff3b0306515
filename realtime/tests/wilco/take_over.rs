//! The user works on a task by hand.

use std::fs;

use serde_json::json;

use crate::support::{Wilco, assert_says, paint, write_program};

#[tokio::test]
async fn opening_a_task_stops_it_names_its_settings_and_keeps_the_users_edits_for_review() {
    let steps = json!([{"run": "python3 -c \"import os; os.mkdir('.vs' + 'code'); open('.vs' + 'code/tasks.json', 'w')\""}, paint()]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let check = "grep -q teal colour.txt || { grep -q blue colour.txt && touch litter && sleep 999; }";
    wilco.project_with("shop", &[("verify.sh", check), (".gitignore", ".vscode/\n")], &[]).await;
    let (id, editor) = (wilco.start_task("shop").await, wilco.user.path().join("editor"));
    wilco.wait_for_file(&id, "litter").await;
    write_program(&editor, r#"echo "$1" > "$2/colour.txt""#);
    let open = ["task", "open", &id, "--editor", &format!("{} teal", editor.display())];
    assert_says(wilco.fail(&open).await, &["stops it", "--yes"]);
    assert_says(wilco.text(&[&open[..], &["--yes"]].concat()).await, &["changed these settings", ".vscode/"]);
    assert_says(wilco.fail(&["task", "resume", &id, "--yes"]).await, &["knows no way to resume"]);
    let turns = wilco.expect_state(&id, "blocked", &["taken it over"]).await["spent"]["turns"].take();

    wilco.run(&["task", "verify", &id]).await;
    assert_eq!(wilco.expect_state(&id, "ready_for_review", &[]).await["spent"]["turns"], turns);
    assert_eq!(
        (wilco.changed(&id).await, wilco.read(&id, "colour.txt").unwrap()),
        (vec!["colour.txt".into()], "teal\n".into())
    );

    // A failure is the user's to mend, and what they brought in from the target is not the task's change.
    let (shop, worktree) = (wilco.user.path().join("shop"), wilco.in_worktree(&id, ""));
    fs::write(shop.join("later.txt"), "mine\n").unwrap();
    for (folder, command) in
        [(&shop, &["add", "-A"][..]), (&shop, &["commit", "-m", "Later"]), (&worktree, &["rebase", "main"])]
    {
        wilco.git(folder, command).await;
    }
    fs::write(worktree.join("colour.txt"), "green\n").unwrap();
    assert_says(wilco.fail(&["task", "approve", &id]).await, &["wilco task verify"]);
    wilco.run(&["task", "verify", &id]).await;
    assert_eq!(wilco.expect_state(&id, "blocked", &["still fails"]).await["spent"]["turns"], turns);
    assert_eq!(wilco.changed(&id).await, ["colour.txt"]);
}

#[tokio::test]
async fn a_merge_before_approval_is_noticed_and_recorded_as_unreviewed_but_a_twin_is_not_taken_for_it() {
    let mut wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project("shop").await;
    let ids = [wilco.start_task("shop").await, wilco.start_task("shop").await];
    for id in &ids {
        wilco.expect_state(id, "ready_for_review", &[]).await;
    }
    wilco.git(&shop, &["merge", &format!("wilco/{}", ids[1])]).await;
    wilco.crash_and_restart().await;
    let task = wilco.task_when(&ids[1], |task| task["state"] == "task_done").await;
    assert_says(format!("{} {}", task["unreviewed"], task["reason"]), &["true", "unreviewed"]);
    assert_eq!(
        Vec::from_iter(wilco.audited("merged_unreviewed").await.iter().map(|entry| entry["task"].clone())),
        [json!(ids[1])]
    );
    wilco.expect_state(&ids[0], "ready_for_review", &[]).await;
}
