//! What works with no model.

use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says};

#[tokio::test]
async fn a_confirmed_note_and_an_open_card_survive_a_crash() {
    let mut wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Note this for me, call the dentist on Friday").await, &["Call the dentist on Friday", "?"]);
    assert_eq!(call.expect("card").await["kind"], "note");
    assert!(wilco.titles("blue").await.is_empty());
    assert_eq!(call.ask("yes").await, "Noted.");
    assert_eq!(call.ask("Note this for me.").await, "What should I note?");
    call.ask("Buy stamps").await;
    let open = call.expect("card").await;
    wilco.run(&["note", "Renew", "the domain"]).await;

    wilco.crash_and_restart().await;
    let mut call = Call::text(&wilco).await;
    assert_eq!(call.expect("card").await, open);
    assert_eq!(wilco.run(&["today"]).await, wilco.get("/v1/today").await);
    assert_eq!(
        call.ask("What's on today?").await,
        "Waiting for you: Buy stamps. Yours to do: Call the dentist on Friday; Renew the domain."
    );
}

#[tokio::test]
async fn the_checklist_leads_to_a_pack_and_the_task_waits_for_an_agent() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("I want a change").await, &["no projects"]);
    wilco.project("shop").await;
    wilco.project("blog").await;
    assert_eq!(call.ask("I want a change").await, "Which project is it for: blog or shop?");
    assert_eq!(call.expect("choices").await["choices"], json!(["blog", "shop"]));
    assert_eq!(call.ask("The shop.").await, "What should change in shop?");
    assert_eq!(call.ask("Make the page blue.").await, "How will you know that it worked?");
    call.ask("colour.txt says blue").await;
    assert_says(call.ask("That's all").await, &["shop", "Make the page blue", "colour.txt says blue"]);
    assert_eq!(call.ask("yes").await, "I'm drafting the plan.");
    assert_says(call.hear().await, &["The plan for shop"]);
    let pack = wilco.card().await["pack"].take();
    assert_eq!((&pack["target"], &pack["verify"][0]["argv"]), (&json!("main"), &json!(["sh", "verify.sh"])));
    assert_eq!(wilco.get("/v1/tasks").await, json!([]));
    assert_says(call.ask("yes").await, &["signed"]);
    let id = wilco.get("/v1/tasks").await[0]["id"].take();
    let task = wilco.task_when(id.as_str().unwrap(), |task| task["reason"].is_string()).await;
    assert_eq!((&task["state"], &task["pack"]), (&json!("queued"), &pack));
    assert_says(call.ask("status").await, &["Queued", "No coding agent is set"]);
    assert_says(call.ask("状态").await, &["排队中", "还没有设置编码代理。"]);
}

#[tokio::test]
async fn the_split_of_a_list_is_mended_on_its_card_and_an_old_card_does_not_return_at_a_stray_yes() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    call.ask("Remind me on 4 March 2099 to wash the car and post the letter").await;
    call.ask("Status").await;
    assert_says(call.ask("yes").await, &["I haven't just asked you anything"]);
    let route = format!("/v1/cards/{}/answer", wilco.card().await["id"].as_str().unwrap());
    let answer = async |lines: &str| wilco.post(&route, json!({"answer": "accept", "edited": lines})).await;
    assert!(answer(" \n").await.is_err() && answer(&"An item\n".repeat(500)).await.is_err());
    answer("Wash the car\r\n\r\n Post the letter \nVote on 5 May 2099").await.unwrap();
    let items = wilco.get("/v1/today").await["blue"].take();
    assert_eq!(
        Value::from_iter(items.as_array().unwrap().iter().map(|item| json!([item["title"], item["due"]]))),
        json!([
            ["Wash the car", "2099-03-04"],
            ["Post the letter", "2099-03-04"],
            ["Vote on 5 May 2099", "2099-05-05"]
        ])
    );
}

#[tokio::test]
async fn an_entry_that_is_edited_on_its_card_keeps_its_kind() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    call.ask("Remember that the staging server is in Dublin").await;
    let route = format!("/v1/cards/{}/answer", wilco.card().await["id"].as_str().unwrap());
    wilco.post(&route, json!({"answer": "accept", "edited": "The staging server is in Cork\nBuy milk"})).await.unwrap();
    assert_eq!(wilco.titles("blue").await, ["Buy milk"]);
    let found = wilco.get("/v1/search?q=stag%20CORK").await;
    assert_eq!(
        json!([found[0]["kind"], found[0]["text"], found[1]]),
        json!(["memory", "The staging server is in Cork", null])
    );
}

#[tokio::test]
async fn a_newcomers_first_request_is_understood_also_after_the_greeting_with_speech() {
    let wilco = Wilco::with_voice("").await;
    wilco.project("shop").await;
    for (greeted, said, reply) in [
        (true, "I want a change", "What should change in shop?"),
        (true, "Start a new task", "What should change in shop?"),
        (false, "Fix the spelling of the greeting.", "spelling of the greeting"),
    ] {
        let mut call = Call::text(&wilco).await;
        if greeted {
            call.send(json!({"type": "greet"})).await;
            call.hear().await;
        }
        let answer = call.ask(said).await;
        assert_says(if answer.contains("drafting") { call.hear().await } else { answer }, &[reply]);
        call.ask("Never mind").await;
    }
}
