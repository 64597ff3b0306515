//! The control plane: scripts and agents under one policy, one store of approvals and one kind of chain.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Call, Plane, Wilco, assert_says, paint, policy};

const RULES: [(&str, &str, &str); 3] = [("read", "allow", ""), ("wipe", "deny", ""), ("deploy.site", "suspend", "")];

async fn governed(config: &str) -> Wilco {
    let mut wilco = Wilco::new(config).await;
    wilco.set_rules(&RULES);
    wilco.up().await;
    wilco
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[tokio::test]
async fn denied_and_could_not_ask_never_look_alike() {
    let mut wilco = governed("").await;
    assert_eq!(fs::metadata(wilco.socket()).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(wilco.exits(0, &["ask", "read"]).await["reason"], "policy_allows");
    assert_eq!(wilco.exits(1, &["ask", "--capability", "wipe"]).await["rule_id"], "r1");
    assert_eq!(wilco.exits(1, &["ask", "read", "--scope", "ci"]).await["reason"], "policy_absent");
    assert_eq!(wilco.exits(5, &["ask", "deploy.site"]).await["outcome"], "suspend");
    assert_says(wilco.exits(2, &["ask"]).await, &["CAPABILITY"]);
    assert_says(wilco.exits(3, &["ask", "Not-One"]).await, &["lowercase words"]);
    assert_says(wilco.exits(3, &["ask", "agent.exec", "--scope", "tasks"]).await, &["scope_refused"]);
    assert_says(wilco.exits(3, &["explain", "../status"]).await, &["decision_not_found"]);
    assert_eq!(wilco.exits(0, &["whoami"]).await["integrity_grade"]["grade"], "observability");
    fs::write(wilco.home().join("policy.toml"), policy(&RULES).replace("[revision]", "[revisions]")).unwrap();
    assert_says(wilco.exits(4, &["ask", "read"]).await, &["could not ask", "policy.toml: line 2"]);
    wilco.stop(Signal::KILL).await;
    assert_says(wilco.exits(4, &["ask", "wipe"]).await, &["could not ask", "wilco up"]);
}

#[tokio::test]
async fn a_decision_is_on_disk_before_its_answer_and_can_be_traced() {
    let mut wilco = governed("").await;
    let asked =
        wilco.exits(1, &["ask", "wipe", "--arguments", r#"{"b": "茶", "a": 1}"#, "--correlation", "run 7"]).await;
    wilco.set_rules(&[]);
    wilco.crash_and_restart().await;
    let explained = wilco.exits(0, &["explain", "--scope", "local", "--decision", text(&asked["decision_ref"])]).await;
    assert_eq!((text(&explained["rule_reason"]), text(&explained["correlation"])), ("Because of r1", "run 7"));
    let digest = wilco_daemon::audit::digest(&json!({"a": 1, "b": "茶"}));
    assert_eq!(
        (&explained["arguments_digest"], &explained["policy_version"]),
        (&json!(digest), &asked["policy_version"])
    );
    let traced = wilco.exits(0, &["trace", text(&asked["decision_ref"])]).await;
    let history = wilco.exits(0, &["evidence", "history", "--all", "--page-size", "1"]).await;
    let entries = history["entries"].as_array().unwrap();
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| text(&entry["kind"]))), ["grade", "effect", "recovery"]);
    assert_eq!(
        (&traced["chain"]["entry_hash"], text(&entries[2]["body"]["event"])),
        (&entries[1]["entry_hash"], "unclean_stop")
    );
}

#[tokio::test]
async fn a_waiting_script_outlasts_a_crash_and_is_let_through_by_a_spoken_yes_with_speech() {
    let mut wilco = governed("").await;
    let ask = ["ask", "deploy.site", "--description", "Deploy the shop", "--wait"];
    let waiting = wilco.command(&ask).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let card = wilco.card().await;
    wilco.crash_and_restart().await;
    assert_eq!(wilco.titles("orange").await, ["Deploy the shop"]);
    assert_eq!(wilco.exits(0, &["approvals", "list"]).await[0]["approval_ref"], card["id"]);
    // It was run by this test, whose name is "wilco-" and a hash.
    assert!(
        card["program"].as_str().unwrap().starts_with("wilco-") && card["rule_reason"] == "Because of r2",
        "{card}"
    );

    wilco.stop(Signal::TERM).await;
    wilco.models = Wilco::with_models("").await.models;
    wilco.up_with_voice().await;
    let mut call = Call::hands_free(&wilco).await;
    assert_eq!(call.expect("callback").await["task"], json!(null));
    assert_says(call.hear().await, &["A program asks for deploy site, and says: Deploy the shop. Shall I"]);
    assert_eq!(call.ask("yes").await, "Allowed, this once.");
    let output = waiting.wait_with_output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_says(String::from_utf8(output.stdout).unwrap(), &["allow: deploy.site", "approval_granted"]);
    wilco.exits(5, &ask[..4]).await;
}

#[tokio::test]
async fn a_wait_outlasts_the_loss_of_its_first_answers() {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, copy, copy_bidirectional},
        net::{UnixListener, UnixStream},
    };
    let wilco = governed("").await;
    let (real, lossy) = (wilco.home().join("control.sock"), wilco.user.path().join("lossy.sock"));
    let listener = UnixListener::bind(&lossy).unwrap();
    let connect = async || (listener.accept().await.unwrap().0, UnixStream::connect(&real).await.unwrap());
    let relay = async {
        // First the decision is lost, and then the approval that it names.
        for lost in [1, 2] {
            let (mut client, mut server) = connect().await;
            let ((mut requests, mut to_client), (mut answers, mut to_server)) = (client.split(), server.split());
            let answer_until_lost = async {
                let (mut bytes, mut begun) = (vec![0; 65_536], 0);
                loop {
                    let length = answers.read(&mut bytes).await.unwrap();
                    begun += usize::from(bytes[..length].starts_with(b"HTTP/"));
                    if begun == lost || length == 0 {
                        break;
                    }
                    to_client.write_all(&bytes[..length]).await.unwrap();
                }
            };
            tokio::select! { _ = copy(&mut requests, &mut to_server) => {}, () = answer_until_lost => {} }
        }
        let pending = wilco.exits(0, &["approvals", "list"]).await;
        assert_eq!(pending.as_array().unwrap().len(), 1);
        wilco.exits(0, &["approvals", "approve", text(&pending[0]["approval_ref"])]).await;
        let (mut client, mut server) = connect().await;
        let _ = copy_bidirectional(&mut client, &mut server).await;
    };
    let ask = ["ask", "deploy.site", "--wait", "--socket", lossy.to_str().unwrap()];
    assert_eq!(tokio::join!(wilco.exits(0, &ask), relay).0["reason"], "approval_granted");
}

#[tokio::test]
async fn a_wait_ends_with_a_no_or_at_the_deadline() {
    let wilco = governed("").await;
    let reject = async {
        let id = wilco.card().await["id"].take();
        let rejected = wilco.exits(0, &["approvals", "reject", text(&id), "--reason", "Not on a Friday"]).await;
        assert_eq!((text(&rejected["state"]), text(&rejected["resolution_reason"])), ("rejected", "Not on a Friday"));
        assert_says(wilco.exits(3, &["approvals", "approve", "--approval", text(&id)]).await, &["rejected already"]);
    };
    let (denied, ()) = tokio::join!(wilco.exits(1, &["ask", "deploy.site", "--wait"]), reject);
    assert_eq!(denied["reason"], "approval_rejected");

    wilco.set_rules(&[("soon", "suspend", "review_deadline_seconds = 1")]);
    let lapsed = wilco.exits(5, &["ask", "soon", "--wait"]).await;
    assert_eq!(wilco.exits(0, &["approvals", "show", text(&lapsed["approval_ref"])]).await["state"], "expired");
    wilco.calls_when(|calls| *calls == json!([])).await;
}

#[tokio::test]
async fn with_card_only_no_command_resolves_an_ask() {
    let wilco = governed("[control]\ncard_only = true").await;
    let id = wilco.exits(5, &["ask", "deploy.site"]).await["approval_ref"].take();
    assert_says(wilco.exits(3, &["approvals", "approve", text(&id)]).await, &["card_only"]);
    assert_says(wilco.fail(&["card", "accept", text(&id)]).await, &["card_only"]);
    let tap = wilco.request(reqwest::Method::POST, &format!("/v1/cards/{}/answer", text(&id)));
    let tap = tap.bearer_auth(&wilco.token).header("origin", format!("http://127.0.0.1:{}", wilco.port));
    assert!(tap.json(&json!({"answer": "accept"})).send().await.unwrap().status().is_success());
    wilco.exits(0, &["ask", "deploy.site"]).await;
}

#[tokio::test]
async fn a_malformed_request_is_refused_by_name_and_the_connection_lives_on() {
    let wilco = governed("").await;
    let mut plane = Plane::connect(&wilco.socket()).await;
    let ask = |more: &str| format!(r#"{{"contract_generation": 1, "capability": "read"{more}}}"#);
    let page = "GET /scopes/local/evidence?contract_generation=1";
    for (route, body, status, code) in [
        ("POST /decisions", "[".to_owned(), 400, "request_malformed"),
        ("POST /decisions", "{}".into(), 400, "generation_missing"),
        ("POST /decisions", r#"{"contract_generation": "1"}"#.into(), 400, "generation_unreadable"),
        ("POST /decisions", r#"{"contract_generation": 2}"#.into(), 409, "generation_unsupported"),
        ("POST /decisions", ask(r#", "command": "ls""#), 400, "member_unknown"),
        ("POST /decisions", ask(r#", "scope": "a b""#), 400, "scope_invalid"),
        ("POST /decisions", ask(r#", "scope": "local\n""#), 400, "scope_invalid"),
        ("POST /decisions", ask(r#", "arguments_digest": "abc""#), 400, "request_malformed"),
        ("POST /decisions", ask(r#", "correlation": 7"#), 400, "request_malformed"),
        ("POST /decisions", ask(&format!(r#", "description": "{}""#, "é".repeat(1001))), 400, "request_malformed"),
        ("POST /decisions", ask(r#", "delegation": {"chain": []}"#), 400, "delegation_invalid"),
        ("POST /decisions", ask(r#", "delegation": 3"#), 400, "delegation_invalid"),
        ("GET /decisions/a?contract_generation=1", String::new(), 400, "scope_required"),
        ("GET /decisions/%ff?contract_generation=1&scope=local", String::new(), 400, "request_malformed"),
        ("GET /approvals/a?contract_generation=1&scope=local", String::new(), 404, "approval_unknown"),
        ("GET /policy/status", String::new(), 400, "generation_missing"),
        (page, String::new(), 400, "evidence_range_invalid"),
        (&format!("{page}&from_sequence=1&page_size=101"), String::new(), 400, "evidence_range_invalid"),
        (&format!("{page}&from_sequence=1&size=1"), String::new(), 400, "member_unknown"),
        ("DELETE /decisions", String::new(), 404, "operation_unknown"),
    ] {
        let (answered, problem) = plane.send(route, &body).await;
        assert_eq!(
            (answered, text(&problem["code"]), &problem["retryable"]),
            (status, code, &json!(false)),
            "{route} {body}"
        );
    }
    let delegated =
        ask(r#", "delegation": {"chain": [{"kind": "user", "name": "ada", "uid": 7, "via": "privilege_tool"}]}"#);
    assert_eq!(plane.send("POST /decisions", &delegated).await.1["grant"], json!(null));
    let entries = plane.send(&format!("{page}&from_sequence=1"), "").await.1["entries"].take();
    assert_eq!((entries.as_array().unwrap().len(), text(&entries[1]["principal"]["via"][0]["id"])), (2, "ada"));
    assert_eq!(plane.ask("wipe").await["outcome"], "deny");
    assert_eq!(plane.send("GET /whoami", "").await.1["peer"]["pid"], std::process::id());
    assert_says(&plane.send("POST /decisions", &" ".repeat(65_537)).await.1["message"], &["64 KiB"]);
}

#[tokio::test]
async fn a_grant_ends_when_the_policy_changes_or_wilco_stops() {
    let mut wilco = governed("").await;
    let hold = async |wilco: &Wilco, capability: &str| {
        let (mut plane, ask) =
            (Plane::connect(&wilco.socket()).await, json!({"contract_generation": 1, "capability": capability}));
        let head = plane.begin("POST /decisions", "text/event-stream, application/json", &ask.to_string()).await;
        assert!(
            head.contains("text/event-stream") && head.contains("connection: close") && !head.contains("chunked"),
            "{head}"
        );
        (plane.event().await.unwrap()["grant"].take(), plane)
    };
    let ending = async |mut plane: Plane| {
        let mut last = json!(null);
        while let Some(signal) = plane.event().await {
            last = signal;
        }
        last
    };
    let (none, plane) = hold(&wilco, "wipe").await;
    assert_eq!((none, ending(plane).await), (json!(null), json!(null)));
    let (grant, plane) = hold(&wilco, "read").await;
    wilco.set_rules(&RULES[..1]);
    let signal = ending(plane).await;
    assert_eq!((&signal["grant_id"], text(&signal["reason"])), (&grant["grant_id"], "policy_version_changed"));
    let (_, plane) = hold(&wilco, "read").await;
    assert!(wilco.stop(Signal::TERM).await && !wilco.socket().exists());
    assert_eq!(ending(plane).await["reason"], "daemon_stopping");
}

#[tokio::test]
async fn an_open_epoch_exits_7_a_closed_one_0_and_a_damaged_one_6() {
    let mut wilco = governed("").await;
    let folder = wilco.user.path().join("saved");
    fs::create_dir(&folder).unwrap();
    wilco.exits(7, &["evidence", "exports", "saved"]).await;
    wilco.exits(7, &["evidence", "audit"]).await;
    wilco.exits(0, &["ask", "read"]).await;
    wilco.exits(1, &["ask", "wipe"]).await;
    assert_says(wilco.exits(7, &["evidence", "export", "--out", "open.json"]).await, &["still open"]);
    assert_says(wilco.exits(64, &["evidence", "export", "--out", "open.json"]).await, &["exists"]);
    wilco.exits(0, &["evidence", "export", "--close", "--out", "saved/a.json"]).await;
    wilco.exits(0, &["ask", "read"]).await;
    wilco.stop(Signal::TERM).await;
    wilco.up().await;
    wilco.exits(0, &["evidence", "export", "--from", "6", "--out", "saved/b.json"]).await;
    wilco.exits(0, &["evidence", "audit"]).await;

    let database = rusqlite::Connection::open(wilco.home().join("wilco.db")).unwrap();
    let forge = "UPDATE audit SET body = replace(body, 'deny', 'allow') WHERE scope = 'local'";
    assert_says(database.execute_batch(forge).unwrap_err(), &["append-only"]);
    database.execute_batch(&format!("DROP TRIGGER audit_is_never_updated; {forge}")).unwrap();
    assert_eq!(wilco.exits(6, &["evidence", "audit"]).await["local_check"]["sequence"], 4);
    wilco.stop(Signal::TERM).await;

    wilco.exits(0, &["evidence", "exports", "saved"]).await;
    wilco.exits(2, &["evidence", "audit", "--file", "saved/a.json", "--scope", "local"]).await;
    wilco.exits(64, &["evidence", "audit", "--file", "saved/none.json"]).await;
    let saved = fs::read_to_string(folder.join("a.json")).unwrap();
    fs::write(folder.join("a.json"), saved.replace(r#""outcome":"deny""#, r#""outcome":"allow""#)).unwrap();
    for check in [&["evidence", "audit", "--file", "saved/a.json"][..], &["evidence", "exports", "saved"]] {
        assert_eq!(wilco.exits(6, check).await["bundles"][0]["first_bad_entry"], 4);
    }
}

#[tokio::test]
async fn a_rule_can_only_tighten_an_agents_ruling_and_the_socket_cannot_answer_for_it() {
    let steps = json!([{"run": "sudo touch never"}, {"run": "touch reviewed"}, {"run": "touch forbidden"}, paint()]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let only =
        |command: &str| format!("scope = 'tasks'\narguments_digest = '{}'", wilco_daemon::audit::digest(&command));
    let (reviewed, forbidden) = (only("touch reviewed"), only("touch forbidden"));
    let exec = "agent.exec";
    wilco.set_rules(&[
        (exec, "allow", "scope = 'tasks'"),
        (exec, "suspend", &reviewed),
        (exec, "deny", &forbidden),
        ("agent.write", "deny", ""),
    ]);
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    let card = wilco.card().await;
    assert_says(&card["reason"], &["your policy", "Because of r1"]);
    let listed = wilco.exits(0, &["approvals", "list"]).await;
    assert_eq!((&listed[0]["approval_ref"], text(&listed[0]["scope"])), (&card["id"], "tasks"));
    assert_says(wilco.exits(3, &["approvals", "approve", text(&card["id"])]).await, &["Answer its card"]);
    wilco.exits(3, &["approvals", "approve", text(&card["id"]), "--scope", "local"]).await;
    wilco.answer(&card, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.changed(&id).await, ["colour.txt", "reviewed"]);

    let rulings = wilco.audited("effect").await;
    let told = |it: &Value| {
        format!("{} {} {} {}", text(&it["capability"]), text(&it["grade"]), text(&it["reason"]), it["rule_id"])
    };
    assert_eq!(
        Vec::from_iter(rulings.iter().map(told)),
        [
            r#"agent.exec S3 policy_denies "r0""#,
            r#"agent.exec S1 policy_requires_review "r1""#,
            r#"agent.exec S1 approval_granted "r1""#,
            r#"agent.exec S1 policy_denies "r2""#,
            "agent.write S1 policy_allows null",
        ]
    );
    let traced = wilco.exits(0, &["trace", "--scope", "tasks", text(&listed[0]["decision_ref"])]).await;
    assert_eq!((text(&traced["principal"]["name"]), text(&traced["approval"]["state"])), (id.as_str(), "approved"));
    let exported = wilco.exits(7, &["evidence", "export", "--scope", "tasks", "--close", "--out", "tasks.json"]).await;
    assert_eq!(
        exported["bundles"][0]["doubts"],
        json!(["5 of the decisions rest on more than the policy, as the agents' gate does"])
    );
    assert!(!fs::read_to_string(wilco.user.path().join("tasks.json")).unwrap().contains("touch"));
}

#[tokio::test]
async fn an_unreadable_policy_stops_an_agent_until_it_is_mended() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    fs::write(wilco.home().join("policy.toml"), "format =").unwrap();
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "blocked", &["policy.toml: line 1", "retry"]).await;
    assert_eq!(wilco.read(&id, "colour.txt").unwrap(), "red\n");
    wilco.set_rules(&[]);
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_process_that_wilco_started_cannot_approve_even_unconfined_and_detached() {
    let wilco = governed(&format!("{}[sandbox]\nkind = 'none'", Wilco::agent(json!([paint()])))).await;
    let id = wilco.exits(5, &["ask", "deploy.site"]).await["approval_ref"].take();
    let (program, home, out) = (env!("CARGO_BIN_EXE_wilco"), wilco.home(), wilco.user.path().join("out"));
    let approve = format!("{program} --home {} approvals approve --scope local {}", home.display(), text(&id));
    let out = out.display();
    let script = format!(
        "( setsid sh -c '{approve} 2>{out}.new; mv {out}.new {out}' & )\nuntil [ -e {out} ]; do sleep 0.1; done\n"
    );
    wilco.project_with("shop", &[("verify.sh", &script)], &[]).await;
    wilco.expect_state(&wilco.start_task("shop").await, "ready_for_review", &[]).await;
    assert_says(fs::read_to_string(out.to_string()).unwrap(), &["A process that Wilco started can only ask"]);
    assert_eq!(wilco.exits(0, &["approvals", "approve", text(&id)]).await["state"], "approved");
}
