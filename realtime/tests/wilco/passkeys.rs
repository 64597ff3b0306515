//! Who can enrol a passkey, and what its signature is good for.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Approved, Call, Passkey, Wilco, assert_says, paint};

#[tokio::test]
async fn the_first_passkey_takes_the_terminals_code_and_later_ones_a_vouch() {
    let (wilco, [first, second]) = (Wilco::running("").await, [1, 2].map(Passkey::new));
    let code = wilco.run(&["passkey", "code"]).await["code"].take();
    for wrong in [Value::Null, "0000-0000-0000".into()] {
        assert_says(
            first.enrol(&wilco, json!({"name": "Laptop", "code": wrong})).await.unwrap_err(),
            &["wilco passkey code"],
        );
    }
    let id = first.enrol(&wilco, json!({"name": "Laptop", "code": code})).await.unwrap()["id"].take();
    assert_says(wilco.fail(&["passkey", "code"]).await, &["vouches"]);
    for request in [json!({"name": "Key", "code": code}), json!({"name": "Key", "vouch": second.vouch(&wilco).await})] {
        second.enrol(&wilco, request).await.unwrap_err();
    }
    second.enrol(&wilco, json!({"name": "Key", "vouch": first.vouch(&wilco).await})).await.unwrap();

    let (remove, too_late) = (format!("/v1/passkeys/{}/remove", id.as_str().unwrap()), first.vouch(&wilco).await);
    wilco.post(&remove, second.vouch(&wilco).await).await.unwrap();
    Passkey::new(3).enrol(&wilco, json!({"name": "Third", "vouch": too_late})).await.unwrap_err();
    assert_eq!(wilco.run(&["passkey", "list"]).await[0]["name"], "Key");

    wilco.post("/v1/passkeys/reset", json!({"code": code})).await.unwrap_err();
    wilco.run(&["passkey", "reset", "--yes"]).await;
    assert_eq!((wilco.run(&["passkey", "list"]).await, wilco.audited("passkeys_reset").await.len()), (json!([]), 1));
}

#[tokio::test]
async fn every_other_way_to_merge_is_refused_and_audited() {
    let mut task = Approved::new(json!([paint()]), &[]).await;
    let route = format!("/v1/tasks/{}/merge", task.id);
    let signed = async |task: &Approved| task.passkey.sign_merge(&task.wilco, &task.id).await.unwrap();

    task.passkey.verifies_the_user = false;
    assert_says(task.sign().await.unwrap_err(), &["did not verify you"]);
    task.passkey.verifies_the_user = true;
    task.wilco.post(&route, json!({"ceremony": signed(&task).await["ceremony"]})).await.unwrap_err();
    task.wilco.post(&route, task.passkey.vouch(&task.wilco).await).await.unwrap_err();

    let (before_the_edit, edited) = (signed(&task).await, task.wilco.in_worktree(&task.id, "colour.txt"));
    fs::write(&edited, "blue, and more\n").unwrap();
    assert_says(task.wilco.post(&route, before_the_edit.clone()).await.unwrap_err(), &["changed since"]);
    fs::write(&edited, "blue\n").unwrap();
    task.wilco.post(&route, before_the_edit).await.unwrap_err();
    task.wilco.post(&format!("{route}/challenge"), json!({"tree": "0".repeat(40)})).await.unwrap_err();

    assert_says(Call::text(&task.wilco).await.ask("Yes, merge it.").await, &["passkey"]);
    for (header, value) in [("X-Forwarded-For", "192.168.1.9"), ("Host", "desk.example:47100")] {
        let request = || task.wilco.request(Method::POST, &route).header(header, value);
        assert_eq!(
            request().bearer_auth(&task.wilco.token).json(&signed(&task).await).send().await.unwrap().status(),
            403
        );
        assert_eq!(request().send().await.unwrap().status(), 401);
    }
    assert_eq!(task.git("log --format=%s").await, "Start");

    let good = signed(&task).await;
    task.wilco.post(&route, good.clone()).await.unwrap();
    task.expect("task_done", &[]).await;
    task.wilco.post(&route, good).await.unwrap_err();
    let refusals = task.wilco.audited("merge_refused").await;
    assert!(refusals.iter().all(|refusal| refusal["task"] == task.id));
    assert_eq!(
        refusals.iter().map(|refusal| refusal["why"].as_str().unwrap()).collect::<Vec<_>>().join(" "),
        "bad_signature not_signed replayed changed_tree replayed changed_tree spoken not_local not_local replayed"
    );
}

#[tokio::test]
async fn a_signature_is_for_one_task_and_one_round() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let other = task.wilco.start_task("My Café").await;
    task.wilco.settled(&other).await;
    task.wilco.run(&["task", "approve", &other]).await;
    let signed = async || task.passkey.sign_merge(&task.wilco, &task.id).await.unwrap();
    task.wilco.post(&format!("/v1/tasks/{other}/merge"), signed().await).await.unwrap_err();

    let (tree, in_round_one) = (task.plan().await["tree"].take(), signed().await);
    task.wilco.run(&["task", "changes", &task.id, "Look again"]).await;
    task.approve().await;
    assert_eq!(task.plan().await["tree"], tree);
    assert_says(
        task.wilco.post(&format!("/v1/tasks/{}/merge", task.id), in_round_one).await.unwrap_err(),
        &["Review it again"],
    );
}

#[tokio::test]
async fn a_restore_brings_back_no_passkey_that_was_removed() {
    let mut wilco = Wilco::running("").await;
    let (lost, new) = (Passkey::enrolled(&wilco).await, Passkey::new(7));
    let backup = wilco.run(&["backup"]).await["path"].take();
    let remove = format!("/v1/passkeys/{}/remove", wilco.get("/v1/passkeys").await[0]["id"].as_str().unwrap());
    new.enrol(&wilco, json!({"name": "New", "vouch": lost.vouch(&wilco).await})).await.unwrap();
    wilco.post(&remove, new.vouch(&wilco).await).await.unwrap();
    wilco.run(&["passkey", "rename", wilco.get("/v1/passkeys").await[0]["id"].as_str().unwrap(), "Newer"]).await;
    let enrolled = wilco.get("/v1/passkeys").await;
    assert_eq!(enrolled[0]["name"], "Newer");
    for (is_damaged, expected) in [(false, enrolled), (true, json!([]))] {
        wilco.stop(rustix::process::Signal::TERM).await;
        if is_damaged {
            fs::write(wilco.home().join("wilco.db"), "x").unwrap();
        }
        let restored = wilco.run(&["restore", "--yes", backup.as_str().unwrap()]).await;
        wilco.up().await;
        assert_eq!((wilco.get("/v1/passkeys").await, &restored["has_lost_passkeys"]), (expected, &json!(is_damaged)));
    }
}
