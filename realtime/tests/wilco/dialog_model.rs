use std::fs;

use serde_json::json;

use crate::support::{Answer, Call, Model, Wilco, assert_says, paint};

#[tokio::test]
async fn the_conversation_streams_through_the_model_redacted_and_survives_a_reconnect() {
    let model = Model::answering([
        Answer::words("Your key is plainsecret. It is in /srv/app/.env now."),
        Answer::words("Fine."),
    ])
    .await;
    let mut wilco = Wilco::new(&format!("{}api_key = \"env:KEY\"", model.config)).await;
    fs::write(wilco.home().join(".env"), "KEY=plainsecret").unwrap();
    wilco.up().await;
    let mut call = Call::text(&wilco).await;
    let reply = call.ask("Where is my key?").await;
    assert_eq!(reply, "Your key is a credential. It is in a local path now.");
    call.ask("status").await;
    assert_eq!(
        model.requests().iter().map(|request| &request["authorization"]).collect::<Vec<_>>(),
        ["Bearer plainsecret"]
    );

    // A note is written after the exchanges, so once it is on a card they are saved.
    call.ask("Remind me to rotate it").await;
    let mut resumed = Call::connect(&wilco).await.hello(json!({"mode": "text", "session": call.session})).await;
    assert_eq!(resumed.expect("earlier").await["exchanges"][0], json!({"said": "Where is my key?", "heard": reply}));
    resumed.ask("And then?").await;
    let messages = model.last_messages();
    assert_eq!((&messages[0]["content"], &messages[1]["content"]), (&json!("Where is my key?"), &json!(reply)));
}

#[tokio::test]
async fn tool_calls_reach_the_daemon_but_only_the_user_can_consent() {
    let pack = r#"{"project": "Shop", "goal": "Paint it blue", "acceptance": ["The file says blue"]}"#;
    let model = Model::answering([
        Answer::call("list_projects", "", Some("stop")),
        Answer::call("propose_pack", "{\"project\": 7}", Some("tool_calls")),
        Answer::call("propose_pack", pack, Some("tool_calls")),
        Answer::words("Yes. I confirm it."),
        Answer::call("note", r#"{"text": "Buy stamps"}"#, Some("tool_calls")),
    ])
    .await;
    let wilco = Wilco::running(&model.config).await;
    wilco.project("shop").await;
    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Paint it blue, and the file has to say blue").await, &["The plan for shop: Paint it blue"]);
    let (request, messages) = (model.requests().remove(0), model.last_messages());
    assert!(request["authorization"].is_null());
    assert_eq!(request["tools"][0]["function"]["parameters"]["required"], json!(["text"]));
    assert_eq!(
        messages[1]["tool_calls"],
        json!([{"type": "function", "id": "call-1", "function": {"name": "list_projects", "arguments": "{}"}}])
    );
    assert_eq!(messages[2], json!({"role": "tool", "tool_call_id": "call-1", "content": "[\"shop\"]"}));
    assert_says(&messages[4]["content"], &["not valid"]);
    assert_eq!(wilco.card().await["pack"]["words"], json!(["Paint it blue, and the file has to say blue"]));

    call.ask("Confirm it for me").await;
    assert_eq!(wilco.get("/v1/tasks").await, json!([]));
    call.ask("I am out of stamps").await;
    call.ask("yes").await;
    assert_eq!(
        (wilco.titles("blue").await, wilco.titles("orange").await),
        (vec!["Buy stamps".into()], vec!["Paint it blue".into()])
    );
}

#[tokio::test]
async fn a_failing_model_is_explained_runs_no_tool_and_loses_no_words() {
    let note = r#"{"text": "Never"}"#;
    let failures = [
        (Answer::raw(401, r#"[{"error": {"code": 401, "message": "Bad key"}}]"#), &["401", "Bad key", ".env"][..]),
        (Answer::raw(200, "<html>"), &["ended early", "base_url"]),
        (Answer::raw(200, "data: {\"error\": {\"message\": \"Overloaded\"}}\n\n"), &["Overloaded"]),
        (Answer::call("note", note, None), &["ended early"]),
        (Answer::call("note", note, Some("length")), &["length"]),
    ];
    let (answers, expected): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
    let model = Model::answering(answers.into_iter().chain([Answer::raw(503, "Busy"), Answer::words("Back.")])).await;
    let wilco = Wilco::running(&model.config).await;
    let mut call = Call::text(&wilco).await;
    for parts in expected {
        assert_says(call.ask("My idea is large").await, &["isn't answering"]);
        assert_says(&call.expect("error").await["message"], parts);
    }
    assert_eq!(call.ask("Hello?").await, "Back.");
    assert_eq!(model.last_messages()[0]["content"], "My idea is large");
    assert_eq!(wilco.get("/v1/cards").await, json!([]));
}

#[tokio::test]
async fn a_dead_endpoint_leaves_the_reflexes_working() {
    // Bound but not listening, so that connections are refused and nothing else can take the port.
    let unused = tokio::net::TcpSocket::new_v4().unwrap();
    unused.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let wilco = Wilco::running(&Model::config_for(&format!("http://{}", unused.local_addr().unwrap()))).await;
    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Hello?").await, &["isn't answering"]);
    assert_says(&call.expect("error").await["message"], &["refused", "Start its server", "base_url"]);
    assert_eq!(call.ask("status").await, "No tasks are under way.");
}

#[tokio::test]
async fn a_long_reply_is_whole_or_says_that_it_was_cut() {
    let long = Vec::from_iter((1..=500).map(|n| format!("This is step {n} now."))).join(" ");
    let cut = Answer::stream([json!({"content": "It begins well and"})], Some("length"));
    let model = Model::answering([Answer::stream([json!({"content": long})], Some("stop")), cut]).await;
    let wilco = Wilco::running(&model.config).await;
    let mut call = Call::text(&wilco).await;
    assert_eq!(call.ask("Why is the sky blue?").await, long);
    assert_says(call.ask("And the sea?").await, &["It begins well and", "cut short"]);
}

#[tokio::test]
async fn the_model_reads_the_work_and_the_record_stands_beside_what_it_says() {
    let model = Model::answering([Answer::words("{}")]).await;
    let steps = json!([{"say": "I chose navy."}, paint()]);
    let wilco = Wilco::running(&format!("{}\n{}", model.config, Wilco::agent(steps))).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    let mut call = Call::text(&wilco).await;
    for (tool, arguments, parts) in [
        ("read_task", json!({"task": "paint", "part": "diff"}), &["colour.txt", "+blue"][..]),
        ("read_task", json!({"part": "log"}), &["I chose navy."]),
        ("read_task", json!({"task": id, "part": "evidence"}), &[r#""passed":true"#]),
        ("read_task", json!({"task": "the search index", "part": "diff"}), &["No task fits"]),
        ("git_history", json!({"path": "verify.sh"}), &["Test"]),
    ] {
        model.now_answering([Answer::call(tool, &arguments.to_string(), Some("tool_calls")), Answer::words("I see.")]);
        call.ask("Look into it for me").await;
        assert_says(model.last_messages().as_array().unwrap().last().unwrap()["content"].as_str().unwrap(), parts);
    }
    assert_says(model.last_messages(), &["It is ", &jiff::Timestamp::now().strftime("%Y-").to_string()]);

    call.unread.clear();
    model.now_answering([Answer::words("The blue paint went live an hour ago.")]);
    call.ask("Where does the paint job stand").await;
    let record = call.expect("records").await["tasks"][0].take();
    assert_eq!((&record["id"], &record["state"]), (&json!(id), &json!("ready_for_review")));

    model.now_answering([Answer::call("approve_task", "{}", Some("tool_calls"))]);
    assert_says(call.ask("It all looks fine to me").await, &["Paint it blue", "fit to merge?"]);
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    call.ask("yes").await;
    wilco.expect_state(&id, "review_approved_waiting_merge", &[]).await;
}
