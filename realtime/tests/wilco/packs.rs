//! Drafting, editing and previewing a pack, and what it all costs.

use serde_json::{Value, json};

use crate::support::{Answer, Call, Model, Wilco, assert_says, eventually, paint};

const DRAFT: &str =
    r#"{"result": "The page is blue", "steps": ["Paint it"], "preview": "<p>Blue</p><script>steal()</script>"}"#;

/// Up to the read-back, with a model that only drafts.
async fn interviewed(config: &str) -> (Wilco, Model, Call) {
    let model = Model::answering([Answer::words(r#"{"claims": ["It has a check. [verify.sh]"]}"#)]).await;
    let wilco = Wilco::running(&format!("{config}\n{}", model.config.replace("dialog =", "thinking ="))).await;
    wilco.project("shop").await;
    wilco.run(&["project", "learn", "shop"]).await;
    let mut call = Call::text(&wilco).await;
    for said in ["Make the page blue", "colour.txt says blue", "Only the top folder", "none"] {
        call.ask(said).await;
    }
    (wilco, model, call)
}

async fn pack_card(wilco: &Wilco) -> Value {
    eventually("a pack", async || wilco.get("/v1/cards").await.get(0).filter(|card| card["kind"] == "pack").cloned())
        .await
}

fn route(card: &Value, end: &str) -> String {
    format!("/v1/cards/{}/{end}", card["id"].as_str().unwrap())
}

#[tokio::test]
async fn an_edit_makes_a_new_version_and_only_that_can_be_signed() {
    let (wilco, model, mut call) = interviewed("").await;
    model.now_answering([Answer::words(DRAFT)]);
    call.ask("yes").await;
    assert_says(call.hear().await, &["The page is blue", "cap is 20 dollars"]);
    let first = pack_card(&wilco).await;
    for (edit, cause) in [
        (json!({"acceptance": []}), "acceptance"),
        (json!({"allowances": ["sh -c"]}), "could run anything"),
        (json!({"verify": []}), "verify"),
    ] {
        assert_says(wilco.post(&route(&first, "edit"), edit).await.unwrap_err(), &[cause]);
    }
    let second = wilco.post(&route(&first, "edit"), json!({"goal": "The page is navy", "cost_cap": 3})).await.unwrap();
    assert_eq!((&second["pack"]["version"], &second["pack"]["preview"]), (&json!(2), &Value::Null));
    // The yes was to what had been read out.
    assert_says(call.ask("yes").await, &["superseded"]);
    assert_says(wilco.post(&route(&first, "answer"), json!({"answer": "accept"})).await.unwrap_err(), &["superseded"]);
    wilco.answer(&second, "accept").await;
    assert_eq!(wilco.get("/v1/tasks").await[0]["pack"], second["pack"]);
    let versions = wilco.get(&route(&second, "versions")).await;
    assert_eq!([0, 1].map(|at| versions[at]["outcome"].clone()), ["superseded", "accepted"]);
    assert_eq!(wilco.audited("card").await.pop().unwrap()["digest"], versions[1]["digest"]);
}

#[tokio::test]
async fn a_confirmed_read_back_outlives_a_crash_and_its_preview_is_sandboxed() {
    let (mut wilco, model, mut call) = interviewed("").await;
    let ((slow, _release), asked) = (Answer::words(DRAFT).held(), model.requests().len());
    model.now_answering([slow, Answer::words(DRAFT)]);
    call.ask("yes").await;
    eventually("the draft to begin", async || (model.requests().len() > asked).then_some(())).await;
    wilco.crash_and_restart().await;
    let url = wilco.get(&route(&pack_card(&wilco).await, "preview")).await["url"].as_str().unwrap().to_owned();
    let fetch = async |path: &str| wilco.request(reqwest::Method::GET, path).send().await.unwrap();
    let page = fetch(&url).await;
    assert_says(page.headers()["content-security-policy"].to_str().unwrap(), &["sandbox;", "default-src 'none'"]);
    assert!(page.text().await.unwrap().starts_with("<p>Blue") && !url.contains(&wilco.token));
    assert_eq!(fetch(&format!("{}x", &url[..url.len() - 1])).await.status(), 404);
}

#[tokio::test]
async fn a_change_of_mind_during_the_draft_leaves_no_pack_of_the_old_words() {
    let (wilco, model, mut call) = interviewed("").await;
    let (slow, release) = Answer::words(DRAFT).held();
    model.now_answering([slow]);
    call.ask("yes").await;
    assert_eq!(call.expect("working").await["work"], "drafting");
    assert_says(call.ask("The goal is a green page").await, &["A green page"]);
    drop(release);
    assert_eq!(call.expect("working").await["work"], Value::Null);
    assert_eq!((&wilco.card().await["kind"], wilco.titles("blue").await.len()), (&json!("read_back"), 0));
}

#[tokio::test]
async fn never_mind_gives_up_at_the_read_back_during_the_draft_and_at_the_plan() {
    for yeses in 0..3 {
        let (wilco, model, mut call) = interviewed("").await;
        let (slow, release) = Answer::words(DRAFT).held();
        model.now_answering([if yeses == 1 { slow } else { Answer::words(DRAFT) }]);
        if yeses > 0 {
            call.ask("yes").await;
            assert_eq!(call.expect("working").await["work"], "drafting");
        }
        if yeses > 1 {
            call.hear().await;
            assert_says(call.ask("How much will that cost?").await, &["20 dollars"]);
            assert_eq!(call.hear().await, "Shall I start?");
        }
        assert_says(call.ask("Never mind").await, &["Dropped"]);
        if yeses > 0 {
            assert_eq!(call.expect("working").await["work"], Value::Null);
        }
        drop(release);
        assert_says(call.ask("yes").await, &["Nothing is waiting"]);
        assert_eq!([wilco.get("/v1/cards").await, wilco.get("/v1/tasks").await], [json!([]), json!([])]);
    }
}

#[tokio::test]
async fn a_slow_second_opinion_undoes_nothing_that_was_said_meanwhile_and_can_be_called_off() {
    let (verdict, release) = Answer::words(r#"{"ready": true}"#).held();
    let add = json!({"tool_calls": [
        {"index": 0, "id": "a", "function": {"name": "propose_pack", "arguments": r#"{"constraints": "Leave the docs alone"}"#}},
        {"index": 1, "id": "b", "function": {"name": "ask", "arguments": r#"{"item": "scope", "question": "Where?"}"#}},
    ]});
    let (judge, dialog) =
        (Model::answering([verdict]).await, Model::answering([Answer::stream([add], Some("stop"))]).await);
    let slots = dialog
        .config
        .replace("[models]\n", "[models]\nevaluator = { provider = 'api', via = 'judge', model = 'opus' }\n");
    let wilco =
        Wilco::running(&format!("{slots}family = 'gpt'\n[providers.api.judge]\nbase_url = '{}/v1'", judge.address))
            .await;
    wilco.project("shop").await;
    let mut call = Call::text(&wilco).await;
    for said in ["In shop, fix the login so that the tests pass", "never mind"].repeat(2).into_iter().take(3) {
        assert_says(call.ask(said).await, &[if said == "never mind" { "Dropped" } else { "second opinion" }]);
    }
    assert_eq!(call.ask("Leave the docs alone, by the way").await, "Where?");
    call.unread.clear();
    drop(release);
    assert_eq!((call.expect("working").await["work"].take(), wilco.get("/v1/cards").await), (Value::Null, json!([])));
    call.ask("Only in src").await;
    assert_says(call.hear().await, &["Only in src", "Leave the docs alone", "Did I get that?"]);
}

#[tokio::test]
async fn a_task_is_charged_its_interview_and_its_agent_and_the_budget_stops_the_next() {
    let costs =
        |dollars| json!({"update": {"sessionUpdate": "usage_update", "cost": {"amount": dollars, "currency": "USD"}}});
    let agent = Wilco::agent(json!([{"write": "told.txt", "text": "{prompt}"}, paint(), costs(3.0)]));
    let (mut wilco, model, mut call) = interviewed(&format!("budget.monthly = 7\npricing.m = [1, 1]\n{agent}")).await;
    model.now_answering([
        Answer::words(DRAFT).then(json!({"usage": {"prompt_tokens": 1_500_000, "completion_tokens": 500_000}}))
    ]);
    call.ask("yes").await;
    call.hear().await;
    let has_spent = async |wilco: &Wilco, least| {
        eventually("the cost", async || {
            Some(wilco.run(&["costs"]).await).filter(|costs| costs["total"]["cost"].as_f64() > Some(least))
        })
        .await
    };
    has_spent(&wilco, 2.0).await;
    call.ask("yes").await;
    let id = wilco.get("/v1/tasks").await[0]["id"].as_str().unwrap().to_owned();
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_says(wilco.read(&id, "told.txt").unwrap(), &["Goal: Make the page blue", "Scope: Only the top folder"]);
    let report = has_spent(&wilco, 5.0).await;
    assert_eq!((&report["by_task"][0]["key"], &report["by_task"][0]["cost"]), (&json!(id), &json!(5.0)));
    assert_eq!((&report["by_slot"][0]["key"], &report["by_project"][0]["title"]), (&json!("dev"), &json!("shop")));

    let second = wilco.start_task("shop").await;
    let stopped = wilco.expect_state(&second, "blocked", &["budget of 7 USD"]).await;
    assert_eq!(stopped["pack"]["estimate"], json!({"basis": "history", "low": 3.0, "high": 3.0, "tasks": 1}));
    wilco.crash_and_restart().await;
    wilco.run(&["task", "retry", &second]).await;
    let waiting = wilco.task_when(&second, |task| task["reason"].is_string()).await;
    assert_says(json!([waiting["state"], waiting["reason"]]), &["queued", "budget.monthly"]);
}

#[tokio::test]
async fn an_early_start_that_is_thrown_away_is_still_paid_for_with_speech() {
    let model = Model::answering([Answer::words("It has none.")]).await;
    let wilco = Wilco::with_voice(&format!("pricing.m = [1, 1]\n{}", model.config)).await;
    let mut call = Call::hands_free(&wilco).await;
    // The pause is too short to end the turn, and the stream waits in it until the model has been asked.
    let question = Call::clip("question");
    let speech_ends = question.iter().rposition(|sample| sample.abs() > 0.02).unwrap();
    call.send_sound(&[&[0.0; 16_000], &question[..speech_ends], &[0.0; 4000]].concat()).await;
    eventually("an early start", async || model.requests().pop()).await;
    call.send_sound(&[&question[..], &[0.0; 48_000]].concat()).await;
    assert_eq!(call.hear().await, "It has none.");
    let all_are_in = |costs: &Value| costs["total"]["priced_calls"].as_u64() >= Some(model.requests().len() as u64);
    let costs = eventually("every call", async || Some(wilco.get("/v1/costs").await).filter(all_are_in)).await;
    assert!(costs["discarded"]["cost"].as_f64() > Some(0.0), "{costs}");
    assert_eq!(costs["discarded"]["priced_calls"].as_u64().unwrap() + 1, costs["total"]["priced_calls"]);
}

#[tokio::test]
async fn an_agent_that_reports_no_usage_costs_an_unknown_amount_even_with_prices() {
    let wilco = Wilco::running(&format!("{}prices = [1, 2]", Wilco::agent(json!([paint()])))).await;
    wilco.project("shop").await;
    wilco.expect_state(&wilco.start_task("shop").await, "ready_for_review", &[]).await;
    let total = wilco.run(&["costs"]).await["total"].take();
    assert_eq!([&total["unknown_calls"], &total["priced_calls"]], [1, 0]);
}

#[tokio::test]
async fn a_correction_in_words_keeps_the_edits_made_on_screen_and_no_superseded_instruction_is_passed_on() {
    let (wilco, model, mut call) = interviewed(&Wilco::agent(json!([{"write": "told", "text": "{prompt}"}]))).await;
    model.now_answering([Answer::words(DRAFT)]);
    call.ask("yes").await;
    call.hear().await;
    let first = pack_card(&wilco).await;
    let mut points = first["pack"]["points"].as_array().unwrap().clone();
    points.push(json!({"item": "constraints", "text": "No new files"}));
    let acceptance = ["colour.txt says green", "it looks calm"];
    let edit = json!({"goal": "Make the page green", "cost_cap": 2, "points": points, "acceptance": acceptance, "allowances": []});
    wilco.post(&route(&first, "edit"), edit).await.unwrap();
    assert_says(call.ask("Also the footer stays white").await, &["green", "The footer stays white"]);
    call.ask("yes").await;
    assert_says(call.hear().await, &["cap is 2 dollars"]);
    call.ask("yes").await;

    let task = wilco.get("/v1/tasks").await[0].take();
    let pack = &task["pack"];
    assert_eq!(
        json!([pack["goal"], pack["limits"]["cost"], pack["acceptance"], pack["allowances"]]),
        json!(["Make the page green", 2.0, [acceptance[0], acceptance[1], "The footer stays white"], []])
    );
    wilco.wait_for_file(task["id"].as_str().unwrap(), "told").await;
    let told = wilco.read(task["id"].as_str().unwrap(), "told").unwrap();
    assert_says(&told, &["No new files", "footer stays white", "Only the top folder"]);
    assert!(!told.to_lowercase().contains("blue"), "{told}");
}

#[tokio::test]
async fn another_agent_than_the_signed_one_runs_only_after_a_new_sign_off() {
    let agent = |name: &str| Wilco::agent(json!([paint(), {"write": "by", "text": name}]));
    let mut wilco = Wilco::running(&agent("first")).await;
    wilco.project("shop").await;
    let pack = json!({"project": "shop", "goal": "Paint it", "acceptance": ["Blue"]});
    let card = wilco.post("/v1/packs", pack).await.unwrap();
    wilco.configure(&agent("second"));
    wilco.crash_and_restart().await;
    wilco.answer(&card, "accept").await;
    let id = wilco.get("/v1/tasks").await[0]["id"].as_str().unwrap().to_owned();
    wilco.expect_state(&id, "blocked", &["agent has changed since you signed"]).await;
    assert_eq!(wilco.read(&id, "by"), None);
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.read(&id, "by").unwrap(), "second");
}
