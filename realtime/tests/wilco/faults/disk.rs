//! A real file system with no room left.

use std::{fs, io::Write};

use serde_json::json;

use crate::support::{Wilco, assert_says, paint};

#[tokio::test]
async fn a_full_disk_refuses_clearly_and_work_goes_on_once_there_is_room() {
    let mut wilco = Wilco::new("").await;
    wilco.mount_small_disk("32m").await;
    wilco.configure(&Wilco::agent(json!([{"write": "began", "text": "yes"}, {"await": "go"}, paint()])));
    wilco.up().await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.wait_for_file(&id, "began").await;

    let (path, mut noted) = (wilco.home().join("filler"), Vec::new());
    let mut filler = fs::File::create(&path).unwrap();
    while filler.write_all(&[0; 4096]).is_ok() {}
    let refusal = loop {
        let text = format!("Note n{}", noted.len());
        match wilco.post("/v1/notes", json!({"text": text})).await {
            Ok(_) => noted.push(text),
            Err(refusal) => break refusal,
        }
    };
    assert_says(refusal, &["full", "free space"]);
    assert_says(wilco.fail(&["backup"]).await, &["free space"]);
    assert_says(wilco.post("/v1/settings", json!({"budget.monthly": 9})).await.unwrap_err(), &["free space"]);
    assert_eq!((wilco.titles("blue").await, wilco.run(&["backup", "--list"]).await), (noted.clone(), json!([])));
    fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    // The gate cannot record its ruling, so the agent is stopped without one.
    wilco.expect_no_orphan().await;
    assert_eq!(wilco.read(&id, "colour.txt").unwrap(), "red\n");

    drop((filler, fs::remove_file(path)));
    noted.push(wilco.post("/v1/notes", json!({"text": "Room again"})).await.map(|_| "Room again".into()).unwrap());
    if wilco.settled(&id).await["state"] == "failed" {
        wilco.run(&["task", "retry", &id]).await;
    }
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    wilco.crash_and_restart().await;
    assert_eq!(wilco.titles("blue").await, noted);
    super::expect_sound_records(&wilco).await;
}
