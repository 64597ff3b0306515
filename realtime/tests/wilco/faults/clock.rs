//! A wall clock that jumps, through libfaketime. In a sleep, too, it leaps while the steady clock stands still.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Wilco, assert_says, paint};

#[tokio::test]
async fn neither_a_sleep_nor_a_wrong_clock_loses_or_repeats_work() {
    let mut wilco =
        Wilco::new(&Wilco::agent(json!([{"write": "began", "text": "yes"}, {"await": "go"}, paint()]))).await;
    wilco.fake_clocks().await;
    wilco.env.push(("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()));
    wilco.up().await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.wait_for_file(&id, "began").await;

    wilco.signal(Signal::STOP);
    wilco.set_clock("+9h");
    wilco.signal(Signal::CONT);
    wilco.run(&["note", "After a night's sleep"]).await;
    wilco.set_clock("-400d");
    wilco.run(&["note", "Last year"]).await;
    wilco.set_clock("+10h");
    fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert!(task["spent"]["active_seconds"].as_f64().unwrap() < 3600.0);
    assert_eq!(wilco.audited("task_step").await.iter().filter(|step| step["step"] == "dispatch").count(), 1);

    wilco.set_clock("+400d");
    wilco.run(&["note", "Next year"]).await;
    // A change of settings has the tasks looked at now, and not at the next half minute.
    wilco.post("/v1/settings", json!({"budget.monthly": 9})).await.unwrap();
    assert_says(&wilco.task_when(&id, |task| task["state"] == "cancel_settled").await["reason"], &["work is kept"]);
    wilco.set_clock("+11h");
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.titles("blue").await.len(), 3);
    wilco.expect_no_orphan().await;
    super::expect_sound_records(&wilco).await;
}
