//! A hard forget: what it reaches, and what it leaves alone.

use std::{fs, path::PathBuf};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Answer, Call, Model, Wilco, assert_says, eventually, files_holding, paint};

fn id(record: &Value) -> &str {
    record["id"].as_str().unwrap()
}

#[tokio::test]
async fn after_a_hard_forget_no_byte_of_the_data_folder_holds_the_words() {
    let model = Model::answering([
        Answer::call("recall", r#"{"subject": "supplier"}"#, Some("tool_calls")),
        Answer::words("Noted before."),
    ])
    .await;
    let steps = json!([paint(), {"write": "told", "text": "{prompt}"}, {"say": "We decided on Zanz"}, {"say": "ibarite as our supplier, I see."}]);
    let mut wilco = Wilco::running(&format!("{}{}", model.config, Wilco::agent(steps))).await;
    wilco.project("shop").await;
    let mut call = Call::text(&wilco).await;
    call.ask("Remember that we decided on Zanzibarite as our supplier").await;
    call.ask("yes").await;
    call.ask("Who supplies us?").await;
    let id = wilco.start_task("shop").await;
    wilco.settled(&id).await;
    // Where a real agent keeps its conversation.
    fs::rename(wilco.in_worktree(&id, "told"), wilco.home().join("cells").join(&id).join("conversation")).unwrap();
    for filler in 0..50 {
        wilco.post("/v1/notes", json!({"text": format!("Filler {filler} {}", "word ".repeat(99))})).await.unwrap();
    }
    assert_says(call.ask("What did we decide about the supplier?").await, &["you said: We decided on Zanzibarite"]);
    eventually("the Markdown", async || files_holding(&wilco.home().join("memory"), "zanzibar").pop()).await;
    assert!(!files_holding(&wilco.home().join("cells"), "zanzibar").is_empty());

    assert_says(call.ask("Forget that.").await, &["Zanzibarite", "Shall I forget it?"]);
    assert_eq!(call.ask("yes").await, "Forgotten.");
    assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0]);

    call.ask("And who else is there?").await;
    assert!(!model.last_messages().to_string().to_lowercase().contains("zanzibar"));
    call.ask("wrap up").await;
    wilco.crash_and_restart().await;
    wilco.run(&["memory", "rebuild"]).await;
    assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn forget_this_takes_all_that_the_last_turn_raised_and_a_short_note_takes_nothing_else_along() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    wilco.run(&["note", "Pay tax by March"]).await;
    for (said, answer) in [
        ("Remember that my biopsy is at Zanzibar clinic", Some("no")),
        ("Note this: phone Zanzibar", None),
        ("Note this: call Zanzibar, and pay Zanzibar", Some("yes")),
        ("Note this: tax", Some("yes")),
    ] {
        for turn in [Some(said), answer, Some("Forget this.")].into_iter().flatten() {
            call.ask(turn).await;
        }
        assert_eq!(call.ask("yes").await, "Forgotten.");
        assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0], "{said}");
        assert_eq!(
            (wilco.titles("blue").await, wilco.get("/v1/cards").await),
            (vec!["Pay tax by March".into()], json!([]))
        );
    }
}

#[tokio::test]
async fn audio_is_written_only_when_asked_for_and_goes_with_what_was_said_with_speech() {
    for store_audio in [false, true] {
        let wilco = Wilco::with_voice(&format!("[privacy]\nstore_audio = {store_audio}")).await;
        let mut call = Call::hands_free(&wilco).await;
        call.say("question").await;
        call.hear().await;
        assert_says(call.ask("Forget this.").await, &["weather on the moon"]);
        call.expect("card").await;
        if store_audio {
            let recording = eventually("the audio", async || files_holding(&wilco.home(), "wavefmt").pop()).await;
            assert_says(
                wilco.run(&["speech", "transcribe", recording.to_str().unwrap()]).await,
                &["weather on the moon"],
            );
        } else {
            assert!(files_holding(&wilco.home(), "wavefmt").is_empty());
        }
        assert_eq!(call.ask("yes").await, "Forgotten.");
        assert_eq!(
            [files_holding(&wilco.home(), "wavefmt"), files_holding(&wilco.home(), "on the moon")].concat(),
            [] as [PathBuf; 0]
        );
    }
}

#[tokio::test]
async fn another_task_and_the_users_own_file_keep_the_words_that_they_share_with_a_forgotten_plan() {
    const SHARED: &str = "All existing tests still pass and the linter is clean";
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    wilco.project("shop").await;
    let mine = wilco.home().join("knowledge").join(id(&wilco.get("/v1/projects").await[0])).join("mine.md");
    fs::create_dir_all(mine.parent().unwrap()).and_then(|()| fs::write(&mine, SHARED)).unwrap();
    let mut tasks = Vec::new();
    for goal in ["Paint it Zanzibar blue", "Paint the door"] {
        let task = wilco.post("/v1/tasks", json!({"project": "shop", "goal": goal, "acceptance": [SHARED]})).await;
        tasks.push(wilco.settled(id(&task.unwrap())).await);
    }
    let plans = wilco.run(&["artifact", "list"]).await;
    let plan = plans.as_array().unwrap().iter().find(|plan| plan["source"]["task"] == tasks[0]["id"]).unwrap();
    let forgotten = wilco.run(&["memory", "forget", id(plan), "--hard", "--yes"]).await;

    tasks[1]["overlaps"][0]["name"] = json!("forgotten");
    assert_eq!(wilco.settled(id(&tasks[1])).await, tasks[1]);
    assert_eq!(fs::read_to_string(mine).unwrap(), SHARED);
    assert_eq!(wilco.settled(id(&tasks[0])).await["pack"]["goal"], "[forgotten]");
    assert_says(&forgotten["kept"], &[id(&tasks[1]), "mine.md"]);
}

#[tokio::test]
async fn a_twin_and_a_quotation_are_listed_first_and_lose_the_words_only_if_chosen() {
    const WORDS: &str = "We decided on Zanzibarite as our supplier";
    let wilco = Wilco::running("").await;
    let (first, twin) = (wilco.run(&["note", WORDS]).await, wilco.run(&["note", WORDS]).await);
    let quote = wilco.run(&["note", &format!("Tell Ada: {}.", WORDS.to_uppercase())]).await;
    wilco.run(&["memory", "forget", id(&first), "--hard", "--yes"]).await;
    assert_eq!(wilco.titles("blue").await, [&twin["title"], &quote["title"]].map(|title| title.as_str().unwrap()));

    let plan = wilco.get(&format!("/v1/records/{}/forget", id(&twin))).await;
    assert_eq!(plan["elsewhere"], json!([{"id": quote["id"], "place": "record", "title": quote["title"]}]));
    wilco.run(&["memory", "forget", id(&twin), "--hard", "--also", id(&quote), "--yes"]).await;
    assert_eq!(wilco.titles("blue").await, ["Tell Ada: [forgotten]."]);
    assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn it_reaches_the_backups_names_those_elsewhere_and_outlasts_a_restore_of_any() {
    let mut wilco = Wilco::running("").await;
    let memory = wilco.run(&["memory", "add", "My biopsy is at the Zanzibar clinic"]).await;
    wilco.run(&["note", "Buy paint"]).await;
    let usb = wilco.user.path().join("usb");
    let backups = [wilco.run(&["backup"]).await, wilco.run(&["backup", "--to", usb.to_str().unwrap()]).await];
    let forgotten = wilco.run(&["memory", "forget", id(&memory), "--hard", "--yes"]).await;
    assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0]);
    assert_eq!(forgotten["copies"], json!([backups[1]["path"]]));
    for backup in backups {
        wilco.stop(Signal::TERM).await;
        wilco.run(&["restore", "--yes", backup["path"].as_str().unwrap()]).await;
        wilco.up().await;
        assert_eq!(wilco.titles("blue").await, ["Buy paint"]);
        assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0]);
    }
}

#[tokio::test]
async fn what_was_undone_can_be_forgotten_another_page_is_told_and_a_near_miss_is_no_match() {
    let wilco = Wilco::running("").await;
    let (mut call, mut other) = (Call::text(&wilco).await, Call::text(&wilco).await);
    for name in ["it", "the Zanzibar clinic"] {
        for said in ["Remember that my biopsy is at the Zanzibar clinic", "yes", "Undo that", "yes"] {
            call.ask(said).await;
        }
        assert_says(call.ask(&format!("Forget what I said about {name}")).await, &["Zanzibar", "Shall I forget it?"]);
        assert_eq!(call.ask("yes").await, "Forgotten.");
        assert_eq!(other.expect("forgotten").await["records"].as_array().unwrap().len(), 1);
        assert_eq!(files_holding(&wilco.home(), "zanzibar"), [] as [PathBuf; 0], "{name}");
    }
    for decision in ["We decided that the starter plan is free", "We decided that the team plan costs ten"] {
        wilco.run(&["memory", "add", decision]).await;
    }
    assert_says(call.ask("Forget what I said about the enterprise plan").await, &["nothing on that"]);
    assert_says(call.ask("Forget what I said about the team plan").await, &["costs ten", "Shall I forget it?"]);
}
