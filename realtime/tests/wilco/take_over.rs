//! The user works on a task by hand.

use std::fs;

use serde_json::json;

use crate::support::{Wilco, assert_says, eventually, paint, write_program};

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

#[tokio::test]
async fn what_the_user_saves_during_the_checks_is_kept_and_a_conflict_is_not_verified() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let check = "test ! -e slow || { touch began.log; until [ -e go.log ]; do sleep 0.05; done; }";
    let shop = wilco.project_with("shop", &[("verify.sh", check), (".gitignore", "*.log\n")], &[]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    let worktree = wilco.in_worktree(&id, "");
    let save = |file: &str, text: &str| fs::write(worktree.join(file), text).unwrap();
    save("slow", "");
    wilco.run(&["task", "verify", &id]).await;
    wilco.wait_for_file(&id, "began.log").await;
    [("colour.txt", "navy"), ("new.txt", "mine"), ("go.log", "")].into_iter().for_each(|(file, text)| save(file, text));
    let task = wilco.expect_state(&id, "ready_for_review", &["colour.txt", "new.txt"]).await;
    let command = task["reason"].as_str().unwrap().split('`').nth(1).unwrap().replace("FILE", ".");
    wilco.git(&worktree, &Vec::from_iter(command.split(' ').skip(1))).await;
    assert_eq!(["colour.txt", "new.txt"].map(|file| wilco.read(&id, file).unwrap()), ["navy", "mine"]);

    fs::write(shop.join("colour.txt"), "green").unwrap();
    for folder in [&shop, &worktree] {
        wilco.git(folder, &["commit", "-am", "Mine"]).await;
    }
    assert!(
        !wilco.program("git").args(["rebase", "main"]).current_dir(&worktree).output().await.unwrap().status.success()
    );
    assert_says(wilco.fail(&["task", "verify", &id]).await, &["in a rebase"]);
}

#[tokio::test]
async fn work_that_the_user_finishes_and_merges_by_hand_is_delivered_but_a_branch_that_only_moved_is_not() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"await": "never"}]))).await;
    let shop = wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    eventually("the paint", async || wilco.read(&id, "colour.txt").filter(|text| text == "blue\n")).await;
    wilco.run(&["task", "open", &id, "--yes"]).await;
    let worktree = wilco.in_worktree(&id, "");
    fs::write(shop.join("other.txt"), "mine").unwrap();
    wilco.git(&shop, &["add", "-A"]).await;
    wilco.git(&shop, &["commit", "-m", "Other"]).await;
    wilco.git(&worktree, &["rebase", "--autostash", "main"]).await;
    assert_says(wilco.fail(&["task", "merged", &id]).await, &["does not hold", "wilco task verify"]);

    wilco.git(&worktree, &["commit", "-am", "Paint it"]).await;
    wilco.git(&shop, &["merge", &format!("wilco/{id}")]).await;
    assert_eq!(wilco.run(&["task", "merged", &id]).await["unreviewed"], true);
}
