//! A subscription CLI as a model.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Answer, Call, Cli, Model, Wilco, assert_says, eventually};

const DIALOG: &str = "models.dialog = { provider = 'claude_cli' }\n";

fn envelope(reply: &str, actions: &[(&str, Value)]) -> Value {
    let actions = actions.iter().map(|(tool, arguments)| json!({"tool": tool, "arguments": arguments.to_string()}));
    json!({"reply": reply, "actions": Vec::from_iter(actions)})
}

async fn ask_slowly(call: &mut Call, text: &str) -> String {
    assert_says(call.ask(text).await, &["takes a while"]);
    call.hear().await
}

#[tokio::test]
async fn it_is_started_ahead_in_an_empty_cage_and_reflexes_answer_while_it_thinks() {
    let cli = Cli::new().await;
    let mut wilco = Wilco::new(&format!("{}{DIALOG}", cli.config)).await;
    wilco.env.push(("ANTHROPIC_API_KEY", "would-be-billed".into()));
    wilco.up().await;
    wilco.project("shop").await;
    let mut call = Call::text(&wilco).await;
    cli.wait_for_starts(1).await;
    assert_eq!((cli.calls().len(), &wilco.get("/v1/status").await["slow"]), (0, &json!(true)));

    assert_says(call.ask("Why is the sky blue?").await, &["takes a while"]);
    assert_eq!(call.expect("working").await["work"], "answering");
    cli.wait_for_calls(1).await;
    assert_eq!(call.ask("status").await, "No tasks are under way.");
    call.ask("Remind me to buy stamps").await;
    cli.will_answer(envelope("Because of scattering.", &[]));
    assert_eq!(call.ask("yes").await, "Noted.");
    assert_eq!(call.hear().await, "Because of scattering.");
    let seen = cli.calls().remove(0);
    assert!(seen["files"] == json!([]) && seen["env"]["ANTHROPIC_API_KEY"].is_null(), "{seen}");
    assert_says(&seen["prompt"], &["Why is the sky blue?"]);

    // The checklist stays in front of it too.
    assert_eq!(call.ask("Make the page blue").await, "How will you know that it worked?");
    assert_eq!(cli.calls().len(), 1);
    cli.wait_for_starts(2).await;
    drop(call);
    eventually("the spare to end", async || {
        (fs::read_dir(wilco.home().join("cages")).ok()?.count() == 0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_envelope_holds_up_to_eight_actions_and_goes_back_once() {
    let cli = Cli::new().await;
    let wilco = Wilco::running(&format!("{}{DIALOG}", cli.config)).await;
    let mut call = Call::text(&wilco).await;
    let notes =
        |count| envelope("", &Vec::from_iter((0..count).map(|n| ("note", json!({"text": format!("Buy item {n}")})))));
    [9, 8, 9, 9].into_iter().for_each(|count| cli.will_answer(notes(count)));
    assert_says(ask_slowly(&mut call, "I am out of everything").await, &["8 items"]);
    assert_says(&cli.calls()[1]["prompt"], &["9 actions, and the most is 8"]);
    assert_eq!(call.ask("yes").await, "Noted.");
    assert_says(ask_slowly(&mut call, "And more").await, &["threw the model's answer away"]);
    assert_eq!((cli.calls().len(), wilco.titles("blue").await.len()), (4, 8));
}

#[tokio::test]
async fn a_tool_call_or_another_familys_answer_voids_the_call_and_a_newer_turn_replaces_it() {
    let cli = Cli::new().await;
    let wilco = Wilco::running(&format!("{}{DIALOG}", cli.config)).await;
    let mut call = Call::text(&wilco).await;
    let foreign = json!({"answer": envelope("Hi.", &[("note", json!({"text": "Never"}))]), "model": "gpt-5"});
    for (reply, cause) in [(json!({"tool": "Bash"}), "Bash"), (foreign, "not of the claude family")] {
        cli.will(reply);
        assert_says(ask_slowly(&mut call, "Hello there").await, &["threw the model's answer away"]);
        assert_says(&call.expect("error").await["message"], &[cause]);
    }
    assert_eq!(wilco.get("/v1/cards").await, json!([]));
    call.ask("First thought").await;
    cli.wait_for_calls(3).await;
    call.ask("Second thought").await;
    cli.wait_for_calls(4).await;
    assert_says(&cli.calls()[3]["prompt"], &["First thought", "Second thought"]);
    let thrown_away = async || (wilco.get("/v1/costs").await["discarded"]["subscription_calls"] == 3).then_some(());
    eventually("three discarded calls", thrown_away).await;
}

#[tokio::test]
async fn a_usage_limit_never_turns_into_a_paid_call() {
    let (cli, paid) = (Cli::new().await, Model::answering([Answer::words("Ready.")]).await);
    let config = paid.config.replace("[models]\n", "[models]\nthinking = { provider = 'claude_cli' }\n");
    let wilco = Wilco::running(&format!("{}{config}", cli.config)).await;
    cli.will_answer(json!({"result": "It has a flag", "steps": [], "preview": ""}));
    wilco.run(&["doctor", "--check"]).await;
    // The project's first reading asks the thinking model too.
    (0..2).for_each(|_| cli.will(json!({"limited": true})));
    wilco.project("shop").await;
    cli.wait_for_calls(2).await;
    let mut call = Call::text(&wilco).await;
    for said in ["I want a change", "Paint it blue", "colour.txt says blue", "That's all"] {
        call.ask(said).await;
    }
    let asked = paid.requests().len();
    assert_eq!(call.ask("yes").await, "I'm drafting the plan.");
    assert_says(call.hear().await, &["in your own words"]);
    assert_says(&wilco.card().await["pack"]["warnings"], &["limit"]);
    assert_eq!(paid.requests().len(), asked);
    let thinking = &wilco.get("/v1/models").await["slots"][1];
    assert_eq!((&thinking["state"], &thinking["subscription"]), (&json!("active"), &json!(true)));
}

#[tokio::test]
async fn a_process_that_died_waiting_costs_no_turn() {
    let cli = Cli::exiting_at_first(1).await;
    let wilco = Wilco::running(&format!("{}{DIALOG}", cli.config)).await;
    let mut call = Call::text(&wilco).await;
    cli.wait_for_starts(1).await;
    wilco.expect_no_orphan().await;
    cli.will_answer(envelope("Because of scattering.", &[]));
    assert_eq!(ask_slowly(&mut call, "Why is the sky blue?").await, "Because of scattering.");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_call_is_given_up_after_two_minutes() {
    let cli = Cli::new().await;
    let mut wilco = Wilco::new(&format!("{}{DIALOG}", cli.config)).await;
    wilco.fake_clocks().await;
    wilco.up().await;
    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Why is the sky blue?").await, &["takes a while"]);
    cli.wait_for_calls(1).await;
    for seconds in [30, 60, 90] {
        wilco.set_clock(&format!("+{seconds}"));
        assert_eq!(call.ask("status").await, "No tasks are under way.");
    }
    wilco.set_clock("+121");
    // The daemon looks at its timers when it is woken.
    wilco.get("/v1/status").await;
    assert_says(&call.expect("error").await["message"], &["120 seconds"]);
    drop(call);
    wilco.expect_no_orphan().await;
}
