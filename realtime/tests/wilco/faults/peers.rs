//! Clients, agents and models that misbehave.

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Answer, Call, Model, Wilco, assert_says};

#[tokio::test]
async fn a_client_that_never_reads_is_dropped_and_holds_up_no_other() {
    let wilco = Wilco::running("").await;
    let (mut deaf, mut other) = (Call::text(&wilco).await, Call::text(&wilco).await);
    // Each is handed back as a draft.
    let too_long = Message::text(json!({"type": "text", "text": "a".repeat(1 << 20)}).to_string());
    let mut megabytes = 0;
    while deaf.is_taken(too_long.clone()).await {
        megabytes += 1;
        assert!(megabytes < 150, "the daemon keeps all that is not read");
        assert_eq!(other.ask("What's on today?").await, "Nothing is on today.");
    }
}

#[tokio::test]
async fn an_agent_that_floods_or_hangs_is_stopped_and_leaves_no_process() {
    let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "More. "}});
    let chatter = format!("{}\n", json!({"method": "session/update", "params": {"update": update}}));
    for (step, minutes, state, reason) in [
        (json!({"flood": chatter}), 0.03, "blocked", "active minutes"),
        (json!({"flood": "not JSON\n"}), 0.03, "blocked", "active minutes"),
        (json!({"flood": "one line ".repeat(100)}), 45.0, "failed", "over 32 MB"),
        (json!({"await": "never"}), 0.03, "blocked", "active minutes"),
    ] {
        let wilco =
            Wilco::running(&format!("{}[params]\nactive_minutes = {minutes}", Wilco::agent(json!([step])))).await;
        wilco.project("shop").await;
        let id = wilco.start_task("shop").await;
        wilco.wait_for_file(&id, "colour.txt").await;
        wilco.run(&["note", "Meanwhile"]).await;
        wilco.expect_state(&id, state, &[reason]).await;
        assert!(wilco.log(&id, "said").await.concat().len() < 10_000);
        wilco.expect_no_orphan().await;
    }
}

#[tokio::test]
async fn a_model_that_stalls_is_given_up_and_the_words_are_kept() {
    let model = Model::answering([Answer::only_keep_alives()]).await;
    let wilco = Wilco::running(&format!("{}timeout_seconds = 1", model.config)).await;
    let mut call = Call::text(&wilco).await;
    call.type_in("Why is the sky blue?").await;
    wilco.run(&["note", "Meanwhile"]).await;
    assert_says(&call.expect("error").await["message"], &["sent nothing", "ask again"]);
    call.hear().await;
    model.now_answering([Answer::words("Scattering.")]);
    call.type_in("Well?").await;
    while call.hear().await != "Scattering." {}
    assert_says(model.last_messages(), &["Why is the sky blue?"]);
}
