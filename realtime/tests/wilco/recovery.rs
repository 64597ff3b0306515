//! Invalid settings, and files as people really save them.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Approved, Wilco, assert_says, eventually, paint, policy};

async fn broken(wilco: &Wilco, file: &str, text: impl AsRef<[u8]>) -> Value {
    fs::write(wilco.home().join(file), text).unwrap();
    eventually("the problem", async || Some(wilco.get("/v1/settings").await).filter(|form| form["problem"].is_string()))
        .await
}

#[tokio::test]
async fn the_settings_page_leads_out_of_recovery_mode_and_keeps_the_broken_file() {
    let wilco = Wilco::running("[budget]\nmonthly = 7\nmontly = 9").await;
    assert_says(&wilco.run(&["doctor"]).await["settings_warnings"], &["line 3", "Did you mean budget.monthly?"]);
    let rescue = async |to: &str| wilco.post("/v1/settings/rescue", json!({"to": to})).await.unwrap();

    let form = broken(&wilco, "config.toml", "# Mine\n[budget\n").await;
    assert_says(&form["problem"], &["config.toml: line 2", "expected `]`"]);
    assert_eq!(
        (&form["has_last_good"], &rescue("last_good").await["values"]["budget.monthly"]),
        (&json!(true), &json!(7.0))
    );
    let files = fs::read_dir(wilco.home()).unwrap().map(|file| file.unwrap().path());
    let kept = Vec::from_iter(files.filter(|file| file.to_str().unwrap().contains("config.toml.broken-")));
    assert_eq!(fs::read_to_string(&kept[0]).unwrap(), "# Mine\n[budget\n");

    broken(&wilco, ".env", "KEY=kept\npasted by mistake\n").await;
    assert_eq!(rescue("defaults").await["values"]["budget.monthly"], 7.0);
    assert_eq!(fs::read_to_string(wilco.home().join(".env")).unwrap(), "KEY=kept\n# pasted by mistake\n");

    assert_says(&broken(&wilco, ".env", b"A=1\nB=\xe9").await["problem"], &["line 2", "UTF-8"]);
    assert!(rescue("last_good").await["problem"].is_null());

    broken(&wilco, "config.toml", "[budget]\nmonthly = -1\n").await;
    assert!(wilco.post("/v1/settings", json!({"budget.monthly": 9})).await.unwrap()["problem"].is_null());
    broken(&wilco, "config.toml", "[").await;
    assert_eq!(rescue("defaults").await["values"]["budget.monthly"], 200.0);
    wilco.run(&["task", "list"]).await;
}

#[tokio::test]
async fn files_as_people_save_them_give_the_same_result_as_clean_ones() {
    let config = "[budget]\nmonthly = 7\n[models]\ndialog = { provider = \"api\", via = \"box\", model = \"m\" }\n\
                  [providers.api.box]\nbase_url = \"http://127.0.0.1:1/v1\"\napi_key = \"env:KEY\"\n";
    let project = "[[verify.entries]]\nname = \"test\"\nsource = \"command\"\nargv = [\"sh\", \"verify.sh\"]\n";
    let saved: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r"),
        str::to_owned,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('"', "'").trim_end().to_owned(),
        |text| format!("\n  {}", text.replace('\n', " \t\n\t").replace('=', "  =\t")),
        |text| text.replace("KEY=", "export KEY=").replace('\n', " # Why\n"),
    ];
    for save in saved {
        let mut wilco = Wilco::new("").await;
        fs::write(wilco.home().join("config.toml"), save(config)).unwrap();
        fs::write(
            wilco.home().join(".env"),
            save("KEY=\"plainsecret\"\nNTFY_TOPIC=mine\nNTFY_SERVER=http://127.0.0.1:1\n"),
        )
        .unwrap();
        wilco.up().await;
        let form = wilco.get("/v1/settings").await;
        let read =
            json!([form["problem"], form["warnings"], form["values"]["budget.monthly"], form["keys"]["NTFY_TOPIC"]]);
        assert_eq!(read, json!([null, [], 7.0, true]));

        let shop = wilco.repository("shop", &[(".wilco/project.toml", &save(project))]).await;
        let preview = wilco.post("/v1/projects/inspect", json!({"path": shop})).await.unwrap();
        assert_eq!(preview["verify"], json!([{"name": "test", "argv": ["sh", "verify.sh"]}]));

        fs::write(wilco.home().join("policy.toml"), save(&policy(&[("deploy.site", "allow", "")]))).unwrap();
        wilco.exits(0, &["ask", "deploy.site"]).await;
    }
}

#[tokio::test]
async fn a_merge_that_was_cut_short_waits_for_valid_settings() {
    let check = "test -e ~/.cache/hold && touch held && sleep 600; grep blue colour.txt";
    let mut task = Approved::new(json!([paint()]), &[("verify.sh", check), (".gitignore", "held")]).await;
    let (wilco, project) = (&task.wilco, task.wilco.get("/v1/projects").await[0]["id"].take());
    let hold = wilco.home().join("caches").join(project.as_str().unwrap()).join("cache/hold");
    fs::write(&hold, "").unwrap();
    task.sign().await.unwrap();
    wilco.wait_for_file(&task.id, "held").await;
    task.wilco.stop(Signal::KILL).await;
    fs::remove_file(hold).unwrap();
    task.wilco.configure("[");
    task.wilco.up().await;
    task.wilco.run(&["note", "Mend the settings"]).await;
    task.wilco.stop(Signal::TERM).await;
    assert_eq!(
        task.wilco.run(&["logs"]).await.to_string().matches(r#"begins. task=\""#).count(),
        2,
        "the round and the merge"
    );
    task.wilco.configure("");
    task.wilco.up().await;
    task.expect("task_done", &[]).await;
}

#[tokio::test]
async fn no_form_saves_what_would_be_refused_or_would_switch_wilco_off() {
    let wilco = Wilco::running("").await;
    let files = || ["config.toml", ".env"].map(|name| fs::read_to_string(wilco.home().join(name)).ok());
    let before = files();
    let (key, form) = ("/v1/models/keys", "/v1/settings");
    for (route, values, field, cause) in [
        (key, json!({"name": "NTFY_TOPIC", "value": "ntfy.sh/my-topic"}), "NTFY_TOPIC", "The value must be only"),
        (key, json!({"name": "NTFY_SERVER", "value": "my-server"}), "NTFY_SERVER", "The value must start with"),
        (form, json!({"voice.asr_model": "whisper-large"}), "voice.asr_model", "whisper-base"),
        (form, json!({"params.max_turns": 0}), "params.max_turns", "Give at least 1."),
        (form, json!({"params.active_minutes": 0}), "params.active_minutes", "every task stops at once"),
        (form, json!({"budget.monthly": 5, "params.parallel_tasks": 0}), "params.parallel_tasks", "from 1 to 255."),
        (form, json!({"budget.monthly": "lots", "params.max_turns": 9}), "budget.monthly", "must be a number."),
        (form, json!({"budget.currency": "EUR"}), "budget.usd_rate", "what a dollar is worth"),
        (form, json!({"voice.speed": 3}), "voice.speed", "The value must be from 0.5 to 2."),
        (form, json!({"dnd.window": "late"}), "dnd.window", "two different times"),
    ] {
        let refusal = wilco.refusal(route, values).await;
        let message = refusal["message"].as_str().unwrap();
        assert!(refusal["field"] == field && message.contains(cause), "{refusal}");
        assert!(!message.contains("line ") && !message.contains(field), "{message}");
    }
    assert_eq!(files(), before);
}

#[tokio::test]
async fn recovery_mends_a_bad_topic_and_never_loosens_privacy() {
    let wilco = Wilco::running("[privacy]\nstore_transcript = false").await;
    let rescue = async |to: &str| wilco.post("/v1/settings/rescue", json!({"to": to})).await.unwrap();
    broken(&wilco, ".env", "NTFY_TOPIC=ntfy.sh/my-topic\n").await;
    assert!(rescue("last_good").await["problem"].is_null());
    for text in ["[privacy]\nstore_transcript = false\n[budget\n", "["] {
        broken(&wilco, "config.toml", text).await;
        let form = rescue("defaults").await;
        assert_eq!(json!([form["problem"], form["values"]["privacy.store_transcript"]]), json!([null, false]));
    }
}

#[tokio::test]
async fn a_key_whose_line_is_broken_is_mended_or_entered_again() {
    let config = crate::support::Model::config_for("http://127.0.0.1:1") + "api_key = \"env:BOX_KEY\"\n";
    let mut wilco = Wilco::new(&config).await;
    let env = wilco.home().join(".env");
    fs::write(&env, "BOX_KEY=plainsecret\n").unwrap();
    wilco.up().await;
    let rescue = async || wilco.post("/v1/settings/rescue", json!({"to": "last_good"})).await.unwrap();
    for line in ["BOX_KEYplainsecret", "export BOX_KEY plainsecret", "BOX_KEY: plainsecret"] {
        assert_eq!(broken(&wilco, ".env", line).await["missing_keys"], json!(["BOX_KEY"]));
        assert!(rescue().await["problem"].is_null());
        assert_eq!(fs::read_to_string(&env).unwrap(), "BOX_KEY=plainsecret\n");
    }
    for line in ["plainsecret", "BOX_KEY='plainsecret"] {
        broken(&wilco, ".env", line).await;
        assert_says(wilco.text(&["status"]).await, &["is running", ".env: line 1"]);
        if !line.starts_with("BOX_KEY") {
            assert_eq!(rescue().await["missing_keys"], json!(["BOX_KEY"]));
        }
        wilco.post("/v1/models/keys", json!({"name": "BOX_KEY", "value": "newsecret"})).await.unwrap();
        assert!(wilco.get("/v1/settings").await["problem"].is_null());
    }
    assert_eq!(fs::read_to_string(&env).unwrap(), "BOX_KEY='newsecret'\n");
}

#[tokio::test]
async fn one_setting_turns_the_page_the_banners_and_the_voice_to_a_language() {
    let wilco =
        Wilco::running(&(Wilco::agent(json!([paint()])) + "[voice]\ntts_voice = \"en_US-john-medium\"\n")).await;
    assert!(wilco.get("/v1/status").await["language"].is_null());
    wilco.project("shop").await;
    wilco.settled(&wilco.start_task("shop").await).await;
    let browser = wilco.request(reqwest::Method::GET, "/v1/today").header("accept-language", "zh-CN,en;q=0.8");
    assert_says(browser.bearer_auth(&wilco.token).send().await.unwrap().text().await.unwrap(), &["shop：等你验收"]);
    let mut call = crate::support::Call::text(&wilco).await;
    let english = call.expect("callback").await;
    let form = wilco.post("/v1/settings", json!({"voice.language": "zh"})).await.unwrap();
    assert_eq!(
        json!([form["values"]["voice.tts_voice"], wilco.get("/v1/status").await["language"]]),
        json!(["auto", "zh"])
    );
    let chinese = call.expect("callback").await;
    assert_eq!(json!([chinese["id"], chinese["sound"]]), json!([english["id"], "none"]));
    assert_says(&chinese["text"], &["验收"]);
    assert_eq!(wilco.get("/v1/today").await["orange"][0]["detail"], "shop：等你验收");
    wilco.post("/v1/settings", json!({"voice.language": "en"})).await.unwrap();
    assert_eq!(call.expect("callback").await["text"], english["text"]);
}
