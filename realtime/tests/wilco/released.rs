//! Each folder under `tests/released` is a release's data folder, with what that release answered. They are never edited.
//!
//! `WILCO_WRITE_RELEASE=1` adds this version's.

use std::{collections::BTreeSet, fs, path::Path};

use rustix::process::Signal;
use serde_json::{Map, Value, json};

use crate::support::{Answer, Approved, Call, Model, Wilco, assert_says, in_repository, paint};

const RELEASES: &str = "realtime/tests/released";
/// So that nothing in it ages.
const SETTINGS: &str = "[params]\npark_aging_hours = 1000000\nproposed_ttl_hours = 1000000\n[budget]\nmonthly = 75\n";
const SAID: &str = "Why is the sky blue?";
const SHELVES: [&str; 7] = ["obligations", "settled", "focuses", "expectations", "trusted", "hot_words", "artifacts"];

/// A later version may add members, and add to the end of a list.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() >= then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

async fn answer(wilco: &Wilco, route: &str) -> Value {
    wilco.get(route).await.to_string().replace(wilco.home().to_str().unwrap(), "HOME").parse().unwrap()
}

async fn copy(wilco: &Wilco, from: &Path, to: &Path) {
    assert!(wilco.program("cp").arg("-R").args([from, to]).status().await.unwrap().success());
}

#[tokio::test]
async fn every_released_data_folder_opens_whole() {
    let own = in_repository(RELEASES).join(env!("CARGO_PKG_VERSION"));
    if std::env::var_os("WILCO_WRITE_RELEASE").is_some() {
        write_release(&own).await;
    }
    assert!(own.exists(), "this version has no data folder yet");
    for release in fs::read_dir(in_repository(RELEASES)).unwrap().map(|folder| folder.unwrap().path()) {
        let (mut wilco, model) = (Wilco::new("").await, Model::answering([Answer::words("Yes.")]).await);
        copy(&wilco, &release.join("home/."), &wilco.home()).await;
        fs::write(
            wilco.home().join("config.toml"),
            fs::read_to_string(release.join("home/config.toml")).unwrap() + &model.config,
        )
        .unwrap();
        wilco.up().await;
        let then: Value = fs::read_to_string(release.join("answers.json")).unwrap().parse().unwrap();
        for (route, expected) in then["routes"].as_object().unwrap() {
            let now = answer(&wilco, route).await;
            assert!(holds(&now, expected), "{route} of {release:?} was {expected:#}, and is {now:#}");
        }
        let digests = |all: &[Value]| BTreeSet::from_iter(all.iter().map(|it| it["pack_digest"].to_string()));
        let (tasks, signed) = (wilco.get("/v1/tasks").await, wilco.audited("task_created").await);
        assert!(signed.iter().all(|entry| entry["pack_digest"].is_string()));
        assert_eq!(digests(tasks.as_array().unwrap()), digests(&signed));
        let settings = wilco.get("/v1/settings").await;
        assert_eq!(
            json!([settings["problem"], settings["warnings"], settings["values"]["budget.monthly"]]),
            json!([null, [], 75.0])
        );
        wilco.exits(0, &["evidence", "audit", "--scope", "local"]).await;
        Call::connect(&wilco)
            .await
            .hello(json!({"mode": "text", "session": then["session"]}))
            .await
            .ask("Are you sure?")
            .await;
        assert_says(model.last_messages(), &[SAID]);
        wilco.run(&["memory", "rebuild"]).await;
        assert_says(wilco.run(&["memory", "search", "tea"]).await, &["茶"]);
    }
}

async fn write_release(folder: &Path) {
    let model = Model::answering([Answer::words("Scattering.")]).await;
    let step = json!({"write": "colour.txt", "text": "blue\nagain\n", "when": "Second"});
    let wilco = Wilco::running(&format!("{SETTINGS}{}{}", Wilco::agent(json!([paint(), step])), model.config)).await;
    let shop = wilco.project("shop").await;
    let delivered = Approved::start(wilco, shop).await;
    delivered.sign_and_expect("task_done", &[]).await;
    let mut wilco = delivered.wilco;
    let pack = json!({"project": "shop", "goal": "Second coat", "acceptance": ["It is still blue"]});
    let waiting = wilco.post("/v1/tasks", pack.clone()).await.unwrap()["id"].as_str().unwrap().to_owned();
    wilco.expect_state(&waiting, "ready_for_review", &[]).await;
    wilco.run(&["task", "comment", &waiting, "colour.txt", "2", "Why again?"]).await;
    wilco.post("/v1/packs", pack).await.unwrap();

    let focus = wilco.run(&["ledger", "focus", "Open the shop", "--project", "shop"]).await["id"].take();
    wilco.run(&["ledger", "expect", focus.as_str().unwrap(), "The lease is signed"]).await;
    wilco.run(&["note", "Call the dentist on 5 March 2031"]).await;
    wilco.run(&["ledger", "resolve", wilco.run(&["note", "Buy paint"]).await["id"].as_str().unwrap()]).await;
    wilco.run(&["memory", "add", "I take tea, or 茶, without milk"]).await;
    wilco.set_rules(&[("deploy.site", "allow", "")]);
    wilco.exits(0, &["ask", "deploy.site"]).await;
    wilco.exits(1, &["ask", "mail.send"]).await;
    let mut call = Call::text(&wilco).await;
    call.ask(SAID).await;
    call.ask("What's on today?").await;
    wilco.stop(Signal::TERM).await;
    fs::write(wilco.home().join("config.toml"), SETTINGS).unwrap();
    wilco.up().await;

    let (project, month) = (wilco.get("/v1/projects").await[0]["id"].take(), jiff::Timestamp::now().strftime("%Y-%m"));
    let fixed =
        ["projects", "tasks", "cards", "passkeys", "audit/tasks", "audit/ledger", "audit/local"].map(String::from);
    let named = [
        format!("tasks/{}/log", delivered.id),
        format!("tasks/{waiting}/log"),
        format!("projects/{}/knowledge", project.as_str().unwrap()),
        format!("costs?month={month}"),
    ];
    let mut routes = Map::new();
    for route in fixed.into_iter().chain(named).chain(SHELVES.map(|shelf| format!("records?shelf={shelf}"))) {
        let mut answered = answer(&wilco, &format!("/v1/{route}")).await;
        assert!(answered.get("code").is_none(), "{route}: {answered}");
        // These speak of the present.
        answered
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|key, _| !["budget", "progress"].contains(&&**key)));
        routes.insert(format!("/v1/{route}"), answered);
    }
    wilco.stop(Signal::TERM).await;
    rusqlite::Connection::open(wilco.home().join("wilco.db")).unwrap().execute_batch("VACUUM").unwrap();
    fs::create_dir_all(folder.parent().unwrap()).and_then(|()| fs::create_dir(folder)).unwrap();
    fs::create_dir(folder.join("home")).unwrap();
    for name in ["wilco.db", "config.toml", "policy.toml", "knowledge", "memory", "artifacts"] {
        copy(&wilco, &wilco.home().join(name), &folder.join("home")).await;
    }
    fs::write(folder.join("answers.json"), format!("{:#}\n", json!({"session": call.session, "routes": routes})))
        .unwrap();
}
