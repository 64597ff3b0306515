//! The wizard's routes, and `wilco doctor`.

use std::fs;

use axum::{Json, Router, routing::get};
use serde_json::{Value, json};

use crate::support::{Answer, Call, Cli, Model, Wilco, assert_says, eventually, serve, write_program};

async fn checked(wilco: &Wilco, choice: &Value) -> Value {
    assert_eq!(wilco.post("/v1/models", choice.clone()).await.unwrap()["run"]["state"], "running");
    eventually("the self-check", async || {
        Some(wilco.get("/v1/models").await).filter(|view| view["run"]["state"] != "running")
    })
    .await
}

#[tokio::test]
async fn a_choice_applies_to_an_open_call_only_once_it_has_passed_and_its_key_never_comes_back() {
    let model =
        Model::answering([Answer::raw(401, "plainsecret is a bad key"), Answer::words("Your key is plainsecret.")])
            .await;
    let wilco = Wilco::running("# Mine").await;
    let mut call = Call::text(&wilco).await;
    assert_says(
        wilco.post("/v1/models/keys", json!({"name": "A=1\nB", "value": "x"})).await.unwrap_err(),
        &["letters"],
    );
    assert_says(
        wilco.post("/v1/models/keys", json!({"name": "A", "value": "x\nB=1"})).await.unwrap_err(),
        &["Paste it alone"],
    );
    wilco.post("/v1/models/keys", json!({"name": "BOX_KEY", "value": "plainsecret"})).await.unwrap();
    let choice = json!({
        "models": {"dialog": {"provider": "api", "via": "box", "model": "m"}},
        "endpoints": {"box": {"base_url": format!("{}/v1", model.address), "key": "BOX_KEY"}},
    });
    let failed = checked(&wilco, &choice).await;
    assert_eq!((&failed["run"]["state"], &failed["slots"][0]["state"]), (&json!("failed"), &json!("unset")));
    assert_says(&failed["run"]["slots"][0]["check"]["problem"], &["401", "bad key"]);
    assert_says(call.ask("Hello?").await, &["no dialog model"]);

    let applied = checked(&wilco, &choice).await;
    assert_eq!(
        (&applied["run"]["state"], &applied["slots"][1]["state"]),
        (&json!("applied"), &json!("fallback_dialog"))
    );
    assert_eq!(call.ask("Hello?").await, "Your key is a credential.");
    assert_eq!(model.requests()[2]["authorization"], "Bearer plainsecret");
    let (inventory, config) = (
        wilco.post("/v1/models/inventory", json!({})).await.unwrap(),
        fs::read_to_string(wilco.home().join("config.toml")).unwrap(),
    );
    assert!(inventory["endpoints"][0]["ready"] == true && config.contains("# Mine"));
    let shown =
        json!([failed, applied, inventory, config, wilco.get("/v1/audit/ledger").await, wilco.run(&["doctor"]).await]);
    assert!(!shown.to_string().contains("plainsecret"), "{shown}");
}

#[tokio::test]
async fn the_plan_for_one_cli_checks_every_slot_and_ticks_nothing_for_the_user() {
    let cli = Cli::new().await;
    let wilco = Wilco::running(&format!("{}{}", cli.config, Wilco::agent(json!([{"say": "ready"}])))).await;
    let inventory = wilco.post("/v1/models/inventory", json!({})).await.unwrap();
    assert_eq!(
        (&inventory["clis"][0]["name"], &inventory["clis"][0]["login"]),
        (&json!("claude"), &json!("subscription"))
    );
    let cursor = inventory["clis"].as_array().unwrap().iter().find(|found| found["name"] == "cursor").unwrap();
    assert!(cursor["tested_with"].is_null() && cursor["login"].is_null() && cursor["fix"].is_string());
    let mut choice = inventory["plans"][0]["choice"].clone();
    choice["dev"] = wilco.get("/v1/models").await["choice"]["dev"].take();
    // The later slots are checked at once, in any order.
    let suits_all =
        json!({"reply": "Ready.", "actions": [], "result": "A flag", "steps": [], "decisions": [], "ready": true});
    (0..4).for_each(|_| cli.will_answer(suits_all.clone()));
    let view = checked(&wilco, &choice).await;
    assert_eq!(view["run"]["state"], "applied", "{}", view["run"]);
    let states = Vec::from_iter(
        view["slots"]
            .as_array()
            .unwrap()
            .iter()
            .map(|slot| (slot["state"].as_str().unwrap(), slot["check"]["outcome"].as_str().unwrap())),
    );
    assert_eq!(states, ["active", "active", "active", "unarmed", "active"].map(|state| (state, "passed")));
    assert_eq!(
        (&view["slots"][3]["reason"], &view["slots"][3]["check"]["served"]),
        (&json!("same_family_blocked"), &json!("claude-test"))
    );
}

#[tokio::test]
async fn the_doctor_needs_no_daemon_and_looks_for_local_servers_only_when_asked() {
    let looks = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counted = looks.clone();
    let list = async move || {
        counted.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        Json(json!({"object": "list", "data": [{"id": "qwen3:8b"}]}))
    };
    let (ollama, other) = (serve(Router::new().route("/v1/models", get(list))).await, serve(Router::new()).await);
    let model = Model::answering([Answer::raw(404, "No such model")]).await;
    let mut wilco = Wilco::new(&model.config).await;
    wilco.env.extend([("OLLAMA_HOST", ollama), ("LLAMA_ARG_PORT", other.rsplit(':').next().unwrap().to_owned())]);
    let doctor = async |flags: &[&str]| {
        let output = wilco.command(&["doctor"]).args(flags).output().await.unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let (code, text) = doctor(&[]).await;
    assert_says(
        &text,
        &["Cursor (untried): not installed", "OPENROUTER_API_KEY is not set", "unarmed: no model is set"],
    );
    assert_eq!((code, looks.load(std::sync::atomic::Ordering::SeqCst), model.requests().len()), (Some(0), 0, 0));
    let (code, text) = doctor(&["--local", "--check"]).await;
    assert_says(&text, &["Ollama: running at", "qwen3:8b", "dialog, m: failed", "No such model"]);
    assert!(code == Some(1) && !text.contains("llama.cpp: running"), "{text}");
}

#[tokio::test]
async fn a_hand_edit_is_taken_up_and_so_is_its_correction() {
    let wilco = Wilco::running("").await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.configure("[models");
    wilco.task_when(&id, |task| task["reason"].to_string().contains("config.toml: line 1")).await;
    wilco.configure(&Wilco::agent(json!([crate::support::paint()])));
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_cli_lists_its_models_only_when_asked_and_one_with_no_cage_is_named_but_never_run() {
    let (cli, mut wilco) = (Cli::new().await, Wilco::new("").await);
    let bin = wilco.user.path().join("bin");
    write_program(&bin.join("kimi"), &format!("touch {}", bin.join("ran").display()));
    write_program(&bin.join("grok"), "echo \"The key $XAI_API_KEY is bad\"; exit 1");
    fs::write(wilco.home().join(".env"), "XAI=plainsecret").unwrap();
    wilco.configure(&format!("{}providers.cli.grok.env.XAI_API_KEY = 'env:XAI'", cli.config));
    wilco.env.push(("PATH", format!("{}:/usr/bin:/bin", bin.display())));
    assert_eq!(wilco.run(&["doctor"]).await["cli_models"], json!({}));
    let stopped = wilco.run(&["doctor", "--models"]).await;
    wilco.up().await;
    for report in [stopped, wilco.run(&["doctor", "--models"]).await] {
        assert_eq!(report["uncaged"], json!(["Kimi Code"]));
        assert_eq!(report["cli_models"]["claude"]["models"], json!(["claude-test", "claude-other"]));
        assert_says(&report["cli_models"]["grok"]["error"], &["is bad", "grok login"]);
        assert!(!report.to_string().contains("plainsecret"), "{report}");
    }
    assert!(cli.calls().is_empty() && !bin.join("ran").exists());
    assert_says(wilco.post("/v1/models/clis/kimi", json!({})).await.unwrap_err(), &["one of claude"]);
    assert_says(wilco.post("/v1/models/clis/codex", json!({})).await.unwrap_err(), &["npm install"]);
}

#[tokio::test]
async fn a_key_in_use_gives_way_only_to_one_that_works() {
    let model = Model::answering([Answer::raw(401, "A bad key")]).await;
    let mut wilco = Wilco::new(&format!("{}api_key = 'env:KEY'", model.config)).await;
    fs::write(wilco.home().join(".env"), "KEY=goodsecret\n").unwrap();
    wilco.up().await;
    let replace = async |value: &str| wilco.post("/v1/models/keys", json!({"name": "KEY", "value": value})).await;
    assert_says(replace("wrongsecret").await.unwrap_err(), &["old key was kept", "401"]);
    assert_eq!(model.requests()[0]["authorization"], "Bearer wrongsecret");
    assert_says(fs::read_to_string(wilco.home().join(".env")).unwrap(), &["goodsecret"]);
    model.now_answering([Answer::words("Ready.")]);
    replace("newsecret").await.unwrap();
    Call::text(&wilco).await.ask("Hello?").await;
    assert_eq!(model.requests().pop().unwrap()["authorization"], "Bearer newsecret");
}

#[tokio::test]
async fn an_endpoint_and_its_key_are_added_corrected_and_removed_together() {
    let list = async |headers: axum::http::HeaderMap| match headers
        .get("authorization")
        .is_some_and(|key| key == "Bearer right")
    {
        true => Ok(Json(json!({"data": [{"id": "small-chat"}]}))),
        false => Err(axum::http::StatusCode::UNAUTHORIZED),
    };
    let base_url = serve(Router::new().route("/v1/models", get(list))).await + "/v1";
    let (wilco, route) = (Wilco::running("").await, "/v1/models/endpoints/my%20box");
    let env = || fs::read_to_string(wilco.home().join(".env")).unwrap_or_default().trim().to_owned();
    let looked = wilco.post("/v1/models/endpoints", json!({"base_url": base_url, "secret": "right"})).await.unwrap();
    assert_eq!(looked["models"], json!(["small-chat"]));
    for (form, field) in [
        (json!({"base_url": "box:80", "secret": "right"}), "base_url"),
        (json!({"base_url": base_url, "secret": "two words"}), "secret"),
    ] {
        assert_eq!(wilco.refusal(route, form).await["field"], field);
    }
    assert_eq!(env(), "");

    let wrong = wilco.post(route, json!({"base_url": base_url, "secret": "wrong"})).await.unwrap();
    assert!(wrong["problem"].is_string() && wrong["configured"] == true, "{wrong}");
    wilco.post(route, json!({"base_url": base_url, "secret": " right\n"})).await.unwrap();
    let kept = wilco.post(route, json!({"base_url": base_url, "family": "acme"})).await.unwrap();
    assert_eq!((&kept["models"], &*env()), (&json!(["small-chat"]), "WILCO_MYBOX_KEY='right'"));
    let plans = wilco.post("/v1/models/inventory", json!({})).await.unwrap()["plans"].take();
    assert_eq!(plans[0]["choice"]["models"]["dialog"]["model"], "small-chat");

    wilco.post("/v1/models/endpoints/mybox", json!({"base_url": base_url, "secret": "other"})).await.unwrap();
    wilco.post(&format!("{route}/remove"), json!({})).await.unwrap();
    assert_eq!(env(), "WILCO_MYBOX_2_KEY='other'");
    assert!(!fs::read_to_string(wilco.home().join("config.toml")).unwrap().contains("my box"));
}

#[tokio::test]
async fn an_endpoint_in_use_is_neither_removed_nor_changed_to_one_that_fails() {
    let wilco = Wilco::running(&Model::config_for("http://127.0.0.1:1")).await;
    let before = fs::read_to_string(wilco.home().join("config.toml")).unwrap();
    assert_says(wilco.post("/v1/models/endpoints/test/remove", json!({})).await.unwrap_err(), &["the dialog model"]);
    let model = Model::answering([Answer::raw(401, "Bad key")]).await;
    let form = json!({"base_url": format!("{}/v1", model.address), "secret": "plainsecret"});
    assert_says(
        wilco.post("/v1/models/endpoints/test", form).await.unwrap_err(),
        &["old endpoint was kept", "Bad key"],
    );
    assert_eq!(fs::read_to_string(wilco.home().join("config.toml")).unwrap(), before);
    assert!(!wilco.home().join(".env").exists());
}

#[tokio::test]
async fn a_new_key_reaches_no_other_endpoint() {
    let shared =
        |name| format!("[providers.api.{name}]\nbase_url = \"http://127.0.0.1:1\"\napi_key = \"env:SHARED\"\n");
    let wilco = Wilco::running(&(shared("a") + &shared("b"))).await;
    wilco.post("/v1/models/keys", json!({"name": "SHARED", "value": "old"})).await.unwrap();
    for name in ["b", "OpenAI"] {
        let form = json!({"base_url": "http://127.0.0.1:1", "secret": name});
        wilco.post(&format!("/v1/models/endpoints/{name}"), form).await.unwrap();
    }
    let env = fs::read_to_string(wilco.home().join(".env")).unwrap();
    assert_eq!(env, "SHARED='old'\nWILCO_B_KEY='b'\nWILCO_OPENAI_KEY='OpenAI'\n");
}
