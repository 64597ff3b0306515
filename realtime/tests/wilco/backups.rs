use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{PATIENCE, Wilco, assert_says, paint};

#[tokio::test]
async fn a_restore_goes_back_and_can_itself_be_taken_back() {
    let mut wilco = Wilco::running("").await;
    assert_says(wilco.fail(&["restore", "--yes"]).await, &["no backup", "--list"]);
    wilco.run(&["note", "Before"]).await;
    wilco.run(&["backup"]).await;
    wilco.run(&["note", "After"]).await;
    assert_says(wilco.fail(&["restore", "--yes"]).await, &["running", "wilco down"]);
    // Its last note is then only in the database's log.
    wilco.stop(Signal::KILL).await;
    assert_says(wilco.fail(&["restore"]).await, &["--yes"]);
    let (token, replaced) = (wilco.token.clone(), wilco.run(&["restore", "--yes"]).await["replaced"]["path"].take());
    wilco.up().await;
    assert_eq!((wilco.titles("blue").await, &wilco.token), (vec!["Before".into()], &token));

    wilco.stop(Signal::TERM).await;
    fs::write(wilco.home().join("wilco.db"), "Not a database, and long enough for SQLite to look at").unwrap();
    let _ = fs::remove_file(wilco.home().join("wilco.db-wal"));
    assert_says(wilco.fail(&["up", "--no-open", "--port", "0"]).await, &["wilco.db", "wilco restore"]);
    wilco.run(&["restore", "--yes", replaced.as_str().unwrap()]).await;
    wilco.up().await;
    assert_eq!(wilco.titles("blue").await, ["Before", "After"]);
    assert_eq!(wilco.run(&["backup", "--list"]).await.as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn another_folder_gets_everything_but_the_keys_and_runs_nothing_unasked() {
    let steps = json!([{"await": "never"}]);
    let mut old = Wilco::new(&Wilco::agent(steps)).await;
    fs::write(old.home().join(".env"), "KEY=plainsecret").unwrap();
    old.up().await;
    old.project("shop").await;
    old.run(&["memory", "add", "Prices are in cents", "--project", "shop"]).await;
    old.run(&["project", "new", "Essays"]).await;
    let id = old.start_task("shop").await;
    old.wait_for_file(&id, "colour.txt").await;
    let usb = old.user.path().join("my usb");
    let backup = old.run(&["backup", "--to", usb.to_str().unwrap()]).await["path"].take();
    let secrets = old.program("grep").args(["-rF", "-e", "plainsecret", "-e", &old.token]).arg(&usb).status().await;
    assert_eq!(secrets.unwrap().code(), Some(1));
    old.stop(Signal::TERM).await;

    let (mut new, backup) = (Wilco::new("").await, backup.as_str().unwrap());
    assert_says(
        old.fail(&["restore", backup, "--yes", "--into", new.user.path().to_str().unwrap()]).await,
        &["other files"],
    );
    fs::remove_dir_all(new.home()).unwrap();
    let restored = old.run(&["restore", backup, "--into", new.home().to_str().unwrap()]).await;
    assert_eq!(restored["held_tasks"], json!([id]));
    fs::remove_dir_all(old.home()).unwrap();
    new.configure(&Wilco::agent(json!([paint()])));
    new.up().await;
    new.expect_state(&id, "blocked", &["backup", "retry"]).await;
    assert_says(new.run(&["memory", "search", "prices", "--project", "shop"]).await, &["cents"]);
    new.run(&["task", "retry", &id]).await;
    new.answer(&new.card().await, "accept").await;
    for task in [&id, &new.start_task("Essays").await] {
        new.expect_state(task, "ready_for_review", &[]).await;
    }
    assert_eq!(new.audited("restored").await.len(), 1);
}

#[tokio::test]
async fn after_a_clean_stop_the_one_file_holds_everything_and_a_cut_one_is_refused() {
    let (mut old, mut new) = (Wilco::running("").await, Wilco::new("").await);
    old.run(&["note", "Buy paint"]).await;
    old.run(&["backup"]).await;
    old.run(&["down"]).await;
    old.died().await;
    fs::copy(old.home().join("wilco.db"), new.home().join("wilco.db")).unwrap();
    new.up().await;
    assert_eq!(new.titles("blue").await, ["Buy paint"]);

    let whole = fs::read(old.home().join("wilco.db")).unwrap();
    for length in [0, 1, 99, 4096, whole.len() / 2] {
        fs::write(old.home().join("wilco.db"), &whole[..length]).unwrap();
        let refusal = tokio::time::timeout(PATIENCE, old.fail(&["up", "--no-open", "--port", "0"])).await;
        assert_says(refusal.expect("it started"), &["wilco restore"]);
    }
}
