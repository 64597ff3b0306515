//! Timed to-dos and the briefing, with a wall clock that the test sets.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, paint};

/// In New York, whose clocks go forward on Sunday, 14 March 2027.
async fn at(mut wilco: Wilco, time: &str) -> Wilco {
    wilco.fake_clocks().await;
    wilco.env.extend([("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()), ("TZ", "EST5EDT,M3.2.0,M11.1.0".into())]);
    wilco.set_time(time);
    wilco
}

/// A change of settings has the outbox looked at now, and not at the next half minute.
async fn pass_to(wilco: &Wilco, time: &str) {
    wilco.set_time(time);
    let budget = wilco.get("/v1/settings").await["values"]["budget.monthly"].as_f64().unwrap();
    wilco.post("/v1/settings", json!({"budget.monthly": budget + 1.0})).await.unwrap();
}

/// Waits until just these are calling.
async fn calling(wilco: &Wilco, titles: &[&str]) -> Value {
    let goals = |calls: &Value| Value::from_iter(calls.as_array().unwrap().iter().map(|call| call["goal"].clone()));
    wilco.calls_when(|calls| goals(calls) == json!(titles)).await
}

#[tokio::test]
async fn a_reminder_calls_after_a_restart_and_a_sleep_and_again_after_a_snooze() {
    let mut wilco = at(Wilco::new("").await, "2027-03-12T12:00-05:00").await;
    wilco.up().await;
    let mut call = Call::text(&wilco).await;
    for (said, read_back) in [("Remind me at 3 pm to call Priya", "3 pm"), ("Remind me at 6 pm to cook", "6 pm")] {
        assert_says(call.ask(said).await, &[read_back]);
        call.ask("yes").await;
    }
    wilco.stop(Signal::KILL).await;
    wilco.set_time("2027-03-12T15:05-05:00");
    wilco.up().await;
    let mut call = Call::text(&wilco).await;
    let first = call.expect("callback").await;
    assert_says(&first["text"], &["reminder", "Call Priya"]);
    assert_eq!((&first["reason"], &first["task"]), (&json!("reminder"), &Value::Null));
    assert_says(call.ask("Snooze it for 20 minutes").await, &["3:25 pm"]);
    calling(&wilco, &[]).await;

    pass_to(&wilco, "2027-03-12T15:26-05:00").await;
    assert_eq!(call.expect("callback").await["record"], first["record"]);
    call.ask("Mark it as done").await;
    call.ask("yes").await;
    calling(&wilco, &[]).await;

    wilco.signal(Signal::STOP);
    wilco.set_time("2027-03-13T08:00-05:00");
    wilco.signal(Signal::CONT);
    pass_to(&wilco, "2027-03-13T08:00-05:00").await;
    assert_says(&call.expect("callback").await["text"], &["A reminder that was due", "Cook"]);
    let id = calling(&wilco, &["Cook"]).await[0]["record"].take();
    assert_says(wilco.fail(&["ledger", "snooze", id.as_str().unwrap(), "0m"]).await, &["within the next year"]);
    assert_eq!(wilco.run(&["ledger", "snooze", id.as_str().unwrap(), "2h"]).await["due"], "2027-03-13");
    calling(&wilco, &[]).await;
}

#[tokio::test]
async fn a_repeat_keeps_its_hour_across_a_clock_change_and_a_length_of_time_its_length() {
    let mut wilco = at(Wilco::new("").await, "2027-03-14T01:30-05:00").await;
    wilco.up().await;
    for text in ["Stand up every day at 9 am", "Take the bread out in 2 hours"] {
        wilco.run(&["note", text]).await;
    }
    let (stand_up, bread) = ("Stand up every day at 9 am", "Take the bread out in 2 hours");
    // It marks that the outbox has been looked at, since nothing else would show that.
    wilco.run(&["note", "Mark at 4 am"]).await;
    pass_to(&wilco, "2027-03-14T04:01-04:00").await;
    calling(&wilco, &["Mark at 4 am"]).await;
    pass_to(&wilco, "2027-03-14T04:31-04:00").await;
    calling(&wilco, &["Mark at 4 am", bread]).await;
    pass_to(&wilco, "2027-03-14T09:01-04:00").await;
    for call in calling(&wilco, &["Mark at 4 am", bread, stand_up]).await.as_array().unwrap() {
        wilco.post(&format!("/v1/callbacks/{}/ack", call["id"].as_str().unwrap()), json!({})).await.unwrap();
    }
    calling(&wilco, &[]).await;
    // Three days were slept through, and make one call.
    pass_to(&wilco, "2027-03-17T09:01-04:00").await;
    calling(&wilco, &[stand_up]).await;
}

#[tokio::test]
async fn the_briefing_puts_what_is_stuck_first_and_the_first_voice_call_of_a_day_offers_it_with_speech() {
    let steps = json!([paint(), {"when": "Goal: Ask", "say": "QUESTION: Which blue?"}]);
    let mut wilco = at(Wilco::new(&Wilco::agent(steps)).await, "2027-03-11T17:00-05:00").await;
    wilco.up().await;
    wilco.project("shop").await;
    assert_says(wilco.text(&["brief"]).await, &["Nothing has happened"]);
    wilco.run(&["note", "Pay the rent today"]).await;
    wilco.settled(&wilco.start_task("shop").await).await;
    wilco.settled(&wilco.start_quick_task("shop", "Ask first", &[]).await).await;
    wilco.run(&["task", "void", &wilco.start_quick_task("shop", "Never mind", &[]).await]).await;
    wilco.run(&["calls", "hold", "48h"]).await;

    wilco.stop(Signal::TERM).await;
    wilco.set_time("2027-03-12T09:00-05:00");
    wilco.keep_the_clock();
    wilco.models = Wilco::with_models("").await.models;
    wilco.up_with_voice().await;
    let lines = [
        "3 things need you.",
        "A task is blocked and needs you: Ask first.",
        "Overdue: Pay the rent.",
        "Ready for your review: Paint it blue, in shop.",
        "Void: Never mind.",
    ];
    assert_eq!(Vec::from_iter(wilco.text(&["brief"]).await.lines()), lines);
    let mut call = Call::hands_free(&wilco).await;
    assert_says(call.hear().await, &["Shall I catch you up"]);
    assert_eq!(wilco.get("/v1/cards").await, json!([]));
    assert_eq!(call.ask("yes").await, lines.join(" "));
    assert_eq!(Call::hands_free(&wilco).await.ask("Catch me up").await, lines.join(" "));
}
