//! The ledger by voice and from the command line.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Answer, Approved, Call, Model, Wilco, assert_says, paint};

/// Says it, checks the read-back, and says yes.
async fn confirm(call: &mut Call, said: &str, read_back: &[&str]) -> String {
    assert_says(call.ask(said).await, read_back);
    call.ask("yes").await
}

#[tokio::test]
async fn several_items_share_one_card_and_can_be_edited_resolved_and_undone_by_voice() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    let three = "Note this: call the dentist next Friday, buy stamps, and Sam owes me the contract";
    assert_says(call.ask(three).await, &["3 items: Call the dentist next Friday, due on Friday,"]);
    assert_eq!(call.ask("no").await, "Dropped.");
    assert!(wilco.titles("blue").await.is_empty());
    confirm(&mut call, three, &["Shall I keep them all?"]).await;
    assert_eq!(
        (wilco.titles("blue").await.len(), wilco.titles("gray").await),
        (2, vec!["Sam owes me the contract".into()])
    );

    confirm(&mut call, "Move the stamps to March 3rd 2031", &["Buy stamps: due on Monday, March 3."]).await;
    confirm(&mut call, "Rename the stamps to buy envelopes", &["reworded as Buy envelopes"]).await;
    confirm(&mut call, "Mark the dentist as done", &["Call the dentist next Friday: done."]).await;
    confirm(&mut call, "Dismiss the contract", &["out of sight"]).await;
    assert_eq!(call.ask("What's on today?").await, "Yours to do: Buy envelopes, due on Monday, March 3.");
    assert_eq!(wilco.get("/v1/today").await["blue"][0]["due"], "2031-03-03");
    assert_eq!(confirm(&mut call, "Undo that", &["Call the dentist"]).await, "Undone.");
    assert_eq!(wilco.titles("blue").await.len(), 2);
    assert_says(call.ask("I did not call the dentist").await, &["stays as it is"]);
    assert_says(call.ask("Mark call the vet on Friday as done").await, &["no dialog model"]);
    call.ask("Rename the parser to lexer").await;
    assert_eq!(wilco.get("/v1/cards").await, json!([]));

    confirm(&mut call, "Open a focus called Moving house", &["A new Focus item: Moving house"]).await;
    confirm(&mut call, "For moving house, I expect nothing gets broken", &["Nothing gets broken"]).await;
    confirm(&mut call, "Note this: for moving house, book the van", &["reads: Book the van."]).await;
    assert_says(call.ask("Close the moving house focus").await, &["open items: 1"]);
    confirm(&mut call, "Rename nothing gets broken to the piano survives", &["Open items under it: 1"]).await;
}

#[tokio::test]
async fn silence_accepts_a_heard_ledger_card_and_nothing_else_and_speaking_stops_it_with_speech() {
    let wilco = Wilco::with_voice("[memory]\ncountdown_seconds = 1").await;
    let (mut text, mut call) = (Call::text(&wilco).await, Call::hands_free(&wilco).await);
    text.ask("Remind me to stay typed").await;
    call.ask("Remember that I prefer tea").await;
    call.ask("Remind me to buy stamps").await;
    assert_eq!((call.hear().await, call.expect("countdown").await["ms"].take()), ("Noted.".into(), json!(1000)));
    call.ask("Mark the stamps as done").await;
    call.ask("Status").await;
    assert!(!call.has_unread("countdown") && !text.has_unread("countdown"));
    assert_eq!((wilco.titles("blue").await, wilco.titles("orange").await.len()), (vec!["Buy stamps".into()], 3));

    let wilco = Wilco::with_voice("[memory]\ncountdown_seconds = 250").await;
    let mut call = Call::hands_free(&wilco).await;
    call.ask("Remind me to buy stamps").await;
    assert_eq!(call.expect("countdown").await["ms"], 250_000);
    call.speak(&Call::clip("question")).await;
    assert_eq!(call.expect("countdown").await["ms"], Value::Null);
}

#[tokio::test]
async fn the_command_line_edits_undoes_and_exports_in_the_local_time_zone() {
    let mut wilco = Wilco::new("").await;
    wilco.env.push(("TZ", "<+14>-14".into()));
    wilco.up().await;
    let tomorrow = || (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(14 + 24)).to_string()[..10].to_owned();
    let (before, note, after) = (tomorrow(), wilco.run(&["note", "明天给牙医打电话"]).await, tomorrow());
    assert!(note["due"] == before || note["due"] == after, "{note}");

    let focus = wilco.run(&["ledger", "focus", "Launch", "--space", "work"]).await;
    wilco.run(&["ledger", "expect", "launch", "No downtime"]).await;
    let item = wilco
        .run(&["ledger", "add", "Sign the <b>lease</b>", "--owner", "Sam", "--focus", "Launch", "--due", "2031-01-02"])
        .await;
    let id = item["id"].as_str().unwrap();
    assert_eq!((&item["waiting_on"], &item["focus"]), (&json!("Sam"), &focus["id"]));
    assert_eq!(wilco.run(&["ledger", "edit", id, "--due", "none", "--owner", "you"]).await["due"], Value::Null);
    assert_says(wilco.fail(&["ledger", "edit", id, "--state", "met"]).await, &["not one of"]);
    wilco.run(&["ledger", "resolve", id]).await;
    wilco.run(&["undo"]).await;
    wilco.run(&["memory", "add", "I prefer tabs"]).await;

    let folder = wilco.user.path().join("out");
    wilco.run(&["export", folder.to_str().unwrap()]).await;
    let read = |file: &str| fs::read_to_string(folder.join(file)).unwrap();
    assert_says(
        read("ledger.md"),
        &["## Launch (work, active)\n\n- [ ] No downtime (expected, open)\n- [ ] Sign the <b>lease</b> (you, open)"],
    );
    assert_says(read("memory.md"), &["## Preferences\n\n- I prefer tabs (you, "]);
    assert_eq!(serde_json::from_str::<Value>(&read("wilco.json")).unwrap()["records"].as_array().unwrap().len(), 5);
    assert_says(wilco.fail(&["export", folder.to_str().unwrap()]).await, &["not empty"]);
    fs::remove_dir_all(wilco.home().join("memory")).ok();
    assert_eq!(wilco.run(&["memory", "rebuild"]).await["records"], 5);
    let profile = wilco.home().join("memory/profile.md");
    assert_says(fs::read_to_string(&profile).unwrap(), &["I prefer tabs"]);
    assert!(profile.metadata().unwrap().permissions().readonly());
}

#[tokio::test]
async fn a_models_notes_share_a_card_and_it_cannot_call_its_own_work_done() {
    let call_to = |index: u32, name: &str, arguments: Value| json!({"tool_calls": [{"index": index, "id": format!("c{index}"), "function": {"name": name, "arguments": arguments.to_string()}}]});
    let notes = [
        call_to(0, "open_focus", json!({"title": "Lease"})),
        call_to(1, "note", json!({"text": "Draft the reply", "owner": "wilco", "focus": "Lease"})),
    ];
    let model = Model::answering([Answer::stream(notes, Some("tool_calls"))]).await;
    let wilco = Wilco::running(&model.config).await;
    let mut call = Call::text(&wilco).await;
    confirm(&mut call, "The lease needs a reply", &["2 items: Lease; Draft the reply"]).await;
    let id = wilco.get("/v1/today").await["green"][0]["id"].take();
    model.now_answering([
        Answer::call("change_item", &json!({"id": id, "status": "done"}).to_string(), Some("tool_calls")),
        Answer::words("Not yet."),
    ]);
    assert_eq!(call.ask("Is it finished?").await, "Not yet.");
    assert_says(model.last_messages(), &["only with evidence", "(Wilco's) Draft the reply"]);
}

#[tokio::test]
async fn a_delivered_task_is_the_evidence_that_closes_its_obligation() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let item = task.wilco.run(&["ledger", "add", "Have it painted", "--owner", "wilco", "--task", &task.id]).await;
    task.sign_and_expect("task_done", &[]).await;
    let closed = task.wilco.get(&format!("/v1/records/{}", item["id"].as_str().unwrap())).await;
    assert_eq!((&closed["resolution"], &closed["evidence"]), (&json!("done"), &json!({"task": task.id})));
    assert_eq!(task.wilco.run(&["artifact", "list"]).await[0]["source"]["task"], task.id);
}

#[tokio::test]
async fn a_save_over_another_is_a_conflict_and_putting_off_keeps_the_deadline() {
    let wilco = Wilco::running("").await;
    let add = async |entry: Value| {
        let record = wilco.post("/v1/records", json!({"entries": [entry]})).await.unwrap()[0].take();
        (format!("/v1/records/{}", record["id"].as_str().unwrap()), record["version"].clone())
    };
    let (artifact, version) = add(json!({"kind": "artifact", "title": "Plan", "text": "Draft"})).await;
    wilco.post(&artifact, json!({"text": "One tab", "version": version})).await.unwrap();
    let second = wilco.post(&artifact, json!({"text": "The other", "version": version})).await;
    assert_says(second.unwrap_err(), &["changed elsewhere"]);
    assert_eq!(wilco.get(&artifact).await["text"], "One tab");

    let (item, _) = add(json!({"kind": "obligation", "title": "Pay", "due": "2031-01-13"})).await;
    for blank in [json!(""), Value::Null] {
        assert_eq!(wilco.post(&item, json!({"status": "deferred", "due": blank})).await.unwrap()["due"], "2031-01-13");
    }
}

#[tokio::test]
async fn one_reader_takes_a_whole_date_or_none_wherever_it_is_typed() {
    let mut wilco = Wilco::new("").await;
    wilco.fake_clocks().await;
    wilco.set_time("2026-12-30T12:00Z");
    wilco.up().await;
    let mut call = Call::text(&wilco).await;
    for (words, due) in [
        ("Fix the tap on the 4th floor", Value::Null),
        ("Give Jan 2 copies", Value::Null),
        ("Send the minutes of the December 15 meeting", Value::Null),
        ("Pay by the end of next month", json!("2027-01-31")),
        ("Ring Sam a week from Friday", json!("2027-01-08")),
        ("Post it on Friday, not tomorrow", json!("2027-01-01")),
    ] {
        let noted = wilco.run(&["note", words]).await;
        call.ask(&format!("Note this: {words}")).await;
        let card = wilco.card().await;
        assert_eq!((&noted["due"], &card["entries"][0]["due"]), (&due, &due), "{words}: {card}");
        call.ask("no").await;
        wilco.run(&["undo"]).await;
    }
    for (words, due) in [("Fri", "2027-01-01"), ("the 15th", "2027-01-15"), ("2 weeks", "2027-01-13")] {
        assert_eq!(wilco.run(&["ledger", "add", "Pay", "--due", words]).await["due"], due);
        wilco.run(&["undo"]).await;
    }
    wilco.run(&["note", "Call Ada on Friday"]).await;
    confirm(&mut call, "Move call Ada on Friday to Monday", &["Monday, January 4"]).await;
    assert_eq!(call.ask("What's on today?").await, "Yours to do: Call Ada, due on Monday, January 4.");
}

#[tokio::test]
async fn the_oldest_of_many_items_is_found_and_listed() {
    let wilco = Wilco::running("").await;
    let oldest = wilco.run(&["note", "Call the dentist"]).await["id"].take();
    for batch in 0..11 {
        let entry = |n| json!({"kind": "obligation", "title": format!("Call the dentist about bill {batch}{n}")});
        wilco.post("/v1/records", json!({"entries": Vec::from_iter((10..60).map(entry))})).await.unwrap();
    }
    Call::text(&wilco).await.ask("Mark call the dentist as done").await;
    assert_eq!(wilco.card().await["edit"]["id"], oldest);
    assert_eq!(wilco.run(&["ledger", "list"]).await.as_array().unwrap().len(), 551);
    assert_eq!(wilco.get("/v1/records?shelf=obligations&limit=10&offset=550").await[0]["id"], oldest);
}

#[tokio::test]
async fn hanging_up_is_silent_at_once_and_nothing_counts_down_while_nobody_can_object_with_speech() {
    let wilco = Wilco::with_voice("[memory]\ncountdown_seconds = 250").await;
    let mut call = Call::hands_free(&wilco).await;
    let mode = |mode| json!({"mode": mode, "audio": {"codec": "pcm16", "rate": 16_000}});
    call.type_in("Remind me to buy stamps").await;
    let read_back = call.receive().await;
    call.play(&read_back, 0.3).await;
    call = call.hello(mode("push_to_talk")).await;
    assert_eq!(call.expect("flush").await["utterance"], read_back.number);
    call.play(&read_back, 1.0).await;
    call.ask("Remind me to buy paint").await;
    call.ask("Status").await;
    assert!(!call.has_unread("countdown"));

    call = call.hello(mode("hands_free")).await;
    call.ask("Remind me to buy string").await;
    assert_eq!(call.expect("countdown").await["ms"], 250_000);
    call.send(json!({"type": "attention", "present": false})).await;
    assert_eq!(call.expect("countdown").await["ms"], Value::Null);
}

#[tokio::test]
async fn a_small_model_may_name_an_item_by_its_words_and_fill_in_every_argument() {
    let tool = |name, arguments: Value| Answer::call(name, &arguments.to_string(), Some("tool_calls"));
    let model =
        Model::answering([tool("note", json!({"text": "Pay the gas bill", "owner": "user", "focus": "bills"}))]).await;
    let wilco = Wilco::running(&model.config).await;
    let mut call = Call::text(&wilco).await;
    confirm(&mut call, "The gas bill has come", &["Pay the gas bill"]).await;
    let everything = json!({"id": "pay gas bill", "title": "Pay the gas bill", "status": "done", "owner": "user", "focus": "home", "space": "home", "evidence": "null"});
    model.now_answering([tool("change_item", everything)]);
    confirm(&mut call, "The gas people have their money", &["Pay the gas bill", "done"]).await;
    assert!(wilco.titles("blue").await.is_empty());
}
