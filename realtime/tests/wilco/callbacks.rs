//! Being called once, for a good reason. The timing itself is tested in the daemon, and real servers in interop.

use std::fs;

use axum::{Json, Router, routing::post};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::{Call, Wilco, assert_says, paint, serve};

/// Sets a topic on a stand-in for ntfy, and returns what is pushed to it.
async fn with_pushes(wilco: &Wilco) -> mpsc::Receiver<Value> {
    let (pushed, pushes) = mpsc::channel(100);
    let take = async move |Json(push): Json<Value>| pushed.send(push).await.map(|()| Json(json!({"id": "a"}))).unwrap();
    let server = serve(Router::new().route("/", post(take))).await;
    fs::write(wilco.home().join(".env"), format!("NTFY_TOPIC=mine\nNTFY_SERVER={server}/\n")).unwrap();
    pushes
}

/// Everything that was pushed up to now: a test push marks the end.
async fn pushed(wilco: &Wilco, pushes: &mut mpsc::Receiver<Value>) -> Vec<Value> {
    wilco.run(&["calls", "test"]).await;
    let mut all = Vec::from_iter(std::iter::from_fn(|| pushes.try_recv().ok()));
    assert_says(&all.pop().unwrap()["message"], &["This is a test"]);
    all
}

#[tokio::test]
async fn fifty_progress_events_one_ready_event_and_a_restart_make_one_push() {
    let steps: Vec<_> = (0..25)
        .flat_map(|n| [json!({"say": format!("Step {n}.")}), json!({"run": format!("echo {n}")})])
        .chain([paint()])
        .collect();
    let config = format!("{}[callbacks]\nphone_address = \"https://desk.example/\"", Wilco::agent(steps.into()));
    let mut wilco = Wilco::new(&config).await;
    let mut pushes = with_pushes(&wilco).await;
    wilco.up().await;
    wilco.project("shop").await;
    let goal = "Rotate sk-invented0Key in /home/ada/shop/keys";
    let id =
        wilco.post("/v1/tasks", json!({"project": "shop", "goal": goal, "acceptance": ["Blue"]})).await.unwrap()["id"]
            .take();
    wilco.calls_when(|calls| calls[0]["state"] == "notified").await;
    wilco.crash_and_restart().await;
    wilco.run(&["note", "Wakes the outbox"]).await;

    let [push] = &pushed(&wilco, &mut pushes).await[..] else { panic!("there should be one push") };
    let link = format!("https://desk.example/#/tasks/{}/briefing", id.as_str().unwrap());
    assert_eq!((&push["topic"], &push["priority"], &push["click"]), (&json!("mine"), &json!(3), &json!(link)));
    assert_says(&push["message"], &["Ready for your review: Rotate [secret removed] in a local path"]);
    assert!(["sk-", "ada", &wilco.token].iter().all(|secret| !push.to_string().contains(secret)), "{push}");
    wilco.run(&["task", "approve", id.as_str().unwrap()]).await;
    assert_eq!(wilco.run(&["calls", "list"]).await["calls"], json!([]));
}

#[tokio::test]
async fn an_approval_is_pushed_once_without_its_command_although_its_task_then_parks() {
    let mut wilco = Wilco::new(&(Wilco::agent(json!([{"run": "npm install left-pad"}])) + "proxy = false")).await;
    let mut pushes = with_pushes(&wilco).await;
    wilco.up().await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.calls_when(|calls| calls[0]["state"] == "notified").await;
    wilco.crash_and_restart().await;
    wilco.expect_state(&id, "blocked", &["waiting for your approval"]).await;
    let [push] = &pushed(&wilco, &mut pushes).await[..] else { panic!("there should be one push") };
    assert!(push["priority"] == 4 && !push.to_string().contains("left-pad"), "{push}");
}

#[tokio::test]
async fn held_calls_make_no_sound_and_come_as_one_briefing_most_urgent_first_with_speech() {
    let steps = json!([paint(), {"when": "Goal: Ask", "say": "QUESTION: Which blue?"}]);
    let mut wilco = Wilco::with_models(&Wilco::agent(steps)).await;
    let mut pushes = with_pushes(&wilco).await;
    wilco.up_with_voice().await;
    wilco.project("shop").await;
    let mut call = Call::hands_free(&wilco).await;
    assert_says(call.ask("Hold my calls for an hour").await, &["hold your calls until"]);
    wilco.start_task("shop").await;
    wilco.post("/v1/tasks", json!({"project": "shop", "goal": "Ask first", "acceptance": ["Blue"]})).await.unwrap();
    for reason in ["ready_for_review", "blocked"] {
        assert_eq!(call.expect_where(|message| message["reason"] == reason).await["sound"], "none");
    }
    wilco
        .calls_when(|calls| calls[0]["delivered"] == json!(["ntfy"]) && calls[1]["delivered"] == json!(["ntfy"]))
        .await;
    let quiet = pushed(&wilco, &mut pushes).await;
    assert!(
        !quiet.is_empty()
            && quiet.iter().all(|push| push["priority"] == 2 && push["title"] == "Wilco, in your quiet hours")
    );
    assert!(!call.has_unread("reply"));

    wilco.run(&["calls", "resume"]).await;
    assert_eq!(
        call.hear().await,
        "2 things for you. A task is blocked and needs you: Ask first. Ready for your review: Paint it blue, in shop."
    );
    wilco.calls_when(|calls| calls[0]["heard"] == true && calls[1]["heard"] == true).await;
    assert_says(call.ask("Tell me more").await, &["Ask first", "Which blue?"]);
    wilco.calls_when(|calls| calls[0]["state"] == "acked" && calls[1]["state"] == "acked").await;
    assert_eq!(pushed(&wilco, &mut pushes).await, [] as [Value; 0]);
}

#[tokio::test]
async fn a_spoken_question_is_answered_straight_back_with_speech() {
    let steps = json!([{"say": "QUESTION: Which blue?", "unless": "The answer"}, {"when": "The answer: The dark one", "write": "colour.txt", "text": "blue\n"}]);
    let wilco = Wilco::with_voice(&Wilco::agent(steps)).await;
    wilco.project("shop").await;
    let (mut call, id) = (Call::hands_free(&wilco).await, wilco.start_task("shop").await);
    assert_says(call.hear().await, &["Which blue?"]);
    assert_says(call.ask("The dark one").await, &["The dark one. Shall I pass it on?"]);
    call.ask("Yes").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_spoken_approval_prompt_that_is_fed_back_approves_nothing_with_speech() {
    let wilco = Wilco::with_voice(&(Wilco::agent(json!([{"run": "npm install left-pad"}])) + "proxy = false")).await;
    wilco.project("shop").await;
    let (mut call, id) = (Call::hands_free(&wilco).await, wilco.start_task("shop").await);
    let prompt = call.receive().await;
    assert_says(&prompt.text, &["npm install left-pad. Shall I let it?"]);
    call.play(&prompt, 1.0).await;
    call.speak(&prompt.sound).await;
    call.ask("Status").await;
    assert_eq!((wilco.card().await["kind"].take(), wilco.log(&id, "allowed").await), ("approval".into(), Vec::new()));
}

#[tokio::test]
async fn a_chime_says_nothing_until_asked_and_an_ack_that_resolves_nothing_calls_again_with_speech() {
    let settings = "[callbacks]\nannounce = \"chime\"\n[params]\ncallback_resolution_timeout_min = 0";
    let wilco = Wilco::with_voice(&format!("{}{settings}", Wilco::agent(json!([paint()])))).await;
    wilco.project("shop").await;
    let mut call = Call::hands_free(&wilco).await;
    wilco.start_task("shop").await;
    let first = call.expect("callback").await;
    assert_eq!(first["sound"], "chime");
    call.send(json!({"type": "callback_ack", "id": first["id"]})).await;
    assert_eq!(call.expect("callback").await, first);
    assert_says(call.ask("What is it?").await, &["Lines added: 1."]);
}

#[tokio::test]
async fn a_notifier_that_fails_is_shown_and_tried_again() {
    let mut wilco = Wilco::new(&Wilco::agent(json!([paint()]))).await;
    let not_ntfy = serve(Router::new().route("/", post(async || "<html>Welcome</html>"))).await;
    let no_bus = format!("unix:path={}", wilco.user.path().join("bus").display());
    wilco.env.extend([("NTFY_TOPIC", "mine".into()), ("NTFY_SERVER", not_ntfy), ("DBUS_SESSION_BUS_ADDRESS", no_bus)]);
    wilco.up().await;
    wilco.project("shop").await;
    wilco.start_task("shop").await;
    let calls = wilco.calls_when(|calls| calls[0]["failures"][1]["attempts"].as_u64() > Some(1)).await;
    assert_eq!(calls[0]["state"], "pending");
    assert_says(&calls[0]["failures"], &["callbacks.desktop", "NTFY_SERVER"]);
    assert_says(
        wilco.fail(&["calls", "test"]).await,
        &["desktop: The desktop took no", "ntfy: The server did not take"],
    );
    assert_eq!(wilco.run(&["calls", "hold", "90m"]).await["quiet"]["why"], "held");
    assert_says(wilco.fail(&["calls", "hold", "9999h"]).await, &["up to 30 days"]);
}

#[tokio::test]
async fn a_question_is_spoken_whole_and_a_status_begins_with_what_is_stuck() {
    let asks = json!({"when": "Goal: Ask", "say": "QUESTION: There are two configs. Which should I change?"});
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), asks, {"when": "Goal: Wait", "await": "never"}]))).await;
    wilco.project("shop").await;
    let start = async |goal: &str| {
        let task = wilco.post("/v1/tasks", json!({"project": "shop", "goal": goal, "acceptance": ["Blue"]})).await;
        task.unwrap()["id"].as_str().unwrap().to_owned()
    };
    wilco.settled(&start("Ask first").await).await;
    let mut call = Call::text(&wilco).await;
    assert_says(&call.expect("callback").await["text"], &["There are two configs. Which should I change?"]);
    for goal in ["Paint the door", "Paint the wall"] {
        wilco.settled(&start(goal).await).await;
    }
    wilco.task_when(&start("Wait for the paint").await, |task| task["state"] == "running").await;
    let status = call.ask("Status").await;
    assert!(status.starts_with("A task is blocked and needs you: Ask first."), "{status}");
    assert_says(status, &["Paint the door", "Paint the wall", "1 more"]);
}
