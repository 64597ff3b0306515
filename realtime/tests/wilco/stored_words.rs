//! What is stored is what was given, but for a sure secret, and it cannot steer a terminal.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::support::{Approved, Call, Passkey, Wilco, assert_says, files_holding, paint};

const KEY: &str = "sk-ant-api03-Zq7inventedKeyW9xK2mP4vB8nR1tY6uL3cD5fG0hJ";

/// What a command that must succeed prints, on both streams.
async fn printed(wilco: &Wilco, arguments: &[&str]) -> String {
    let output = wilco.command(arguments).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[tokio::test]
async fn code_and_words_that_only_look_like_secrets_are_stored_as_they_are() {
    let wilco = Wilco::running("").await;
    let code =
        "const token = getToken();\npassword: string\nmax_tokens = 4096\nprocess.env.API_KEY\nBearer tokens expire";
    let saved = wilco.post("/v1/records", json!({"entries": [{"kind": "artifact", "title": "Login", "text": code}]}));
    assert_eq!(saved.await.unwrap()[0]["text"], code);
    let told = printed(&wilco, &["note", "Change the password: Monday"]).await;
    assert!(!told.contains("secret"), "{told}");

    assert_says(printed(&wilco, &["note", &format!("Revoke {KEY} soon")]).await, &["A secret was taken out"]);
    let mut titles = wilco.titles("blue").await;
    titles.sort();
    assert_eq!(titles, ["Change the password: Monday", "Revoke [secret removed] soon"]);
    assert_says(Call::text(&wilco).await.ask(&format!("Remind me to rotate {KEY}")).await, &["took a secret out"]);
    wilco.set_rules(&[("deploy.site", "suspend", "")]);
    wilco.exits(5, &["ask", "deploy.site", "--description", &format!("Run deploy --auth {KEY}")]).await;
    assert_says(wilco.get("/v1/cards").await, &["Run deploy --auth [secret removed]"]);
    assert_eq!(files_holding(&wilco.home(), "inventedkey"), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn a_key_in_a_goal_or_a_later_request_reaches_no_commit_prompt_log_or_backup() {
    let again = json!({"when": "asked for these", "write": "told", "text": "{prompt}"});
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"write": "told", "text": "{prompt}"}, again]))).await;
    let (shop, goal) = (wilco.project("shop").await, format!("Call the API with the key {KEY}"));
    let new = ["task", "new", "--project", "shop", "--goal", &goal, "--accept", &format!("{KEY} works"), "--yes"];
    assert_says(printed(&wilco, &new).await, &["A secret was taken out", "[sandbox] env", ".env"]);
    let id = wilco.get("/v1/tasks").await[0]["id"].as_str().unwrap().to_owned();
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    wilco.run(&["task", "comment", &id, "colour.txt", "1", &format!("Use {KEY} here")]).await;
    wilco.run(&["task", "changes", &id, &format!("The key is {KEY}")]).await;
    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
    task.approve().await;
    task.sign_and_expect("task_done", &[]).await;
    task.wilco.run(&["backup"]).await;

    let history = task.git("log --all --patch").await;
    assert_says(&history, &["Call the API with the key [secret removed]", "The key is [secret removed]"]);
    assert!(!history.contains("inventedKey"), "{history}");
    assert_eq!(files_holding(&task.wilco.home(), "inventedkey"), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn escapes_and_direction_marks_are_shown_in_commits_and_on_the_terminal() {
    let steps = json!([paint(), {"write": "a.js", "text": "if (admin) { /* \u{202e} } \u{2066} */\n"}]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let shop = wilco.project("shop").await;
    let pack = json!({"project": "shop", "goal": "Paint \u{1b}[2J it", "acceptance": ["It is \u{9b}31m blue"]});
    let id = wilco.post("/v1/tasks", pack).await.unwrap()["id"].as_str().unwrap().to_owned();
    let task = wilco.expect_state(&id, "ready_for_review", &[]).await;
    let message = wilco.git(&shop, &["log", "-1", "--format=%B", task["commit"].as_str().unwrap()]).await;
    let review = printed(&wilco, &["task", "review", &id]).await;
    assert_says(&message, &[r"Paint \u{1b}[2J it"]);
    assert_says(&review, &[r"/* \u{202e} } \u{2066} */"]);
    let shown = [message, review, printed(&wilco, &["--json", "task", "review", &id]).await].concat();
    assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\u{2066}']), "{shown:?}");
    assert_says(fs::read_to_string(wilco.in_worktree(&id, "a.js")).unwrap(), &["\u{202e}"]);
}

#[tokio::test]
async fn every_field_has_a_limit_and_the_largest_pack_commits() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project("shop").await;
    let (long, item) = ("x".repeat(1 << 20), wilco.run(&["note", "Buy paint"]).await["id"].take());
    let item = format!("/v1/records/{}", item.as_str().unwrap());
    for (route, body) in [
        (
            "/v1/records",
            json!({"entries": [{"kind": "obligation", "title": "A", "owner": "other", "waiting_on": long}]}),
        ),
        (&item, json!({"owner": "other", "waiting_on": long})),
        ("/v1/records", json!({"entries": [{"kind": "focus", "title": "A", "space": long}]})),
        ("/v1/packs", json!({"project": "shop", "goal": "A", "acceptance": ["B"], "words": [long]})),
        ("/v1/settings", json!({"voice.language": long})),
    ] {
        let refusal = wilco.post(route, body).await.unwrap_err();
        assert!(refusal.contains("characters") && refusal.len() < 300, "{route}: {refusal:.300}");
    }

    let acceptance = Vec::from_iter((1..=7).map(|n| format!("{n} {}", "word ".repeat(3899))));
    let pack = json!({"project": "shop", "goal": "Paint it", "acceptance": acceptance});
    let id = wilco.post("/v1/tasks", pack).await.unwrap()["id"].as_str().unwrap().to_owned();
    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop, id };
    task.approve().await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(task.git("log -1 --format=%B").await.matches("word").count(), 7 * 3899);
}
