//! A wall clock that jumps, through libfaketime. In a sleep, too, it leaps while the steady clock stands still.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Wilco, assert_says, paint};

fn set_clock(wilco: &Wilco, offset: &str) {
    let draft = wilco.user.path().join("offset.new");
    fs::write(&draft, offset).and_then(|()| fs::rename(&draft, draft.with_extension(""))).unwrap();
}

#[tokio::test]
async fn neither_a_sleep_nor_a_wrong_clock_loses_or_repeats_work() {
    let mut wilco =
        Wilco::new(&Wilco::agent(json!([{"write": "began", "text": "yes"}, {"await": "go"}, paint()]))).await;
    let library = wilco.program("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output().await.unwrap();
    wilco.env.extend([
        ("LD_PRELOAD", String::from_utf8(library.stdout).unwrap().trim().to_owned()),
        ("FAKETIME_TIMESTAMP_FILE", wilco.user.path().join("offset").display().to_string()),
        ("FAKETIME_NO_CACHE", "1".into()),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
    ]);
    set_clock(&wilco, "+0");
    wilco.up().await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.wait_for_file(&id, "began").await;

    wilco.signal(Signal::STOP);
    set_clock(&wilco, "+9h");
    wilco.signal(Signal::CONT);
    wilco.run(&["note", "After a night's sleep"]).await;
    set_clock(&wilco, "-400d");
    wilco.run(&["note", "Last year"]).await;
    set_clock(&wilco, "+10h");
    fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert!(task["spent"]["active_seconds"].as_f64().unwrap() < 3600.0);
    assert_eq!(wilco.audited("task_step").await.iter().filter(|step| step["step"] == "dispatch").count(), 1);

    set_clock(&wilco, "+400d");
    wilco.run(&["note", "Next year"]).await;
    assert_says(&wilco.task_when(&id, |task| task["state"] == "cancel_settled").await["reason"], &["work is kept"]);
    set_clock(&wilco, "+11h");
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.titles("blue").await.len(), 3);
    wilco.expect_no_orphan().await;
    super::expect_sound_records(&wilco).await;
}
