//! The control plane against the real sayfirst client, its conformance kit and its daemon.

use std::{fs, path::Path};

use rustix::process::Signal;
use serde_json::Value;

use crate::{
    real_plane::{RealDaemon, sayfirst},
    support::{Plane, Wilco, assert_says, policy},
};

const EFFECT: &str = "example.effect";
const RULES: [(&str, &str, &str); 4] =
    [("read", "allow", ""), ("wipe", "deny", ""), ("deploy", "suspend", ""), ("process.spawn", "allow", "")];

/// Runs the real client, which must end with this code.
async fn theirs(wilco: &Wilco, socket: Option<&Path>, code: i32, line: &str) -> String {
    let (options, program) = line.split_once(" -- ").unwrap_or((line, ""));
    let mut command = sayfirst(wilco, "sayfirst");
    command.args(options.split(' '));
    socket.map(|socket| command.args(["--scope", "local", "--socket"]).arg(socket));
    if !program.is_empty() {
        command.arg("--").args(program.split(' '));
    }
    let output = command.output().await.unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}: {said}");
    said
}

#[tokio::test]
async fn all_eleven_server_scenarios_of_the_conformance_kit_are_proven() {
    let only = |outcome| vec![(EFFECT, outcome, "")];
    let scenarios = [
        ("allow", only("allow")),
        ("deny", only("deny")),
        ("no_grant_on_deny", only("deny")),
        ("missing_policy", Vec::new()),
        ("no_grant_without_signal_channel", only("allow")),
        ("strictest_rule_wins", [only("allow"), only("suspend"), only("deny")].concat()),
        ("review_approve", only("suspend")),
        ("review_reject", only("suspend")),
        ("review_expire", vec![(EFFECT, "suspend", "review_deadline_seconds = 3")]),
        ("policy_unavailable_is_could_not_ask", only("allow")),
        ("grant_miss_after_policy_version_change", only("allow")),
    ];
    let (mut servers, mut sockets) = (Vec::new(), Vec::new());
    for (scenario, rules) in &scenarios {
        let wilco = Wilco::running("").await;
        wilco.set_rules(rules);
        sockets.push(format!("--socket={scenario}={}", wilco.socket().display()));
        servers.push(wilco);
    }
    let [.., unavailable, changing] = &servers[..] else { unreachable!() };
    fs::remove_file(unavailable.home().join("policy.toml")).unwrap();
    fs::write(changing.user.path().join("deny.toml"), policy(&only("deny"))).unwrap();
    let mut kit = sayfirst(changing, "sayfirst-conformance");
    kit.args(["replay", "--deadline-wait-seconds", "4", "--change-policy-command", "cp deny.toml .wilco/policy.toml"]);
    let output = kit.args(sockets).output().await.unwrap();
    assert_says(String::from_utf8(output.stdout).unwrap(), &["run\tproven\t11 scenarios proven"]);
    assert!(output.status.success());
}

#[tokio::test]
async fn the_real_client_asks_resolves_reads_and_instruments() {
    let wilco = Wilco::running("").await;
    wilco.set_rules(&RULES);
    let run = async |code, line: &str| theirs(&wilco, Some(&wilco.socket()), code, line).await;
    run(0, "ask --capability read").await;
    run(1, "ask --capability wipe").await;
    run(5, "ask --capability deploy").await;
    let pending = wilco.exits(0, &["approvals", "list"]).await[0].take();
    let [approval, decision] = ["approval_ref", "decision_ref"].map(|member| pending[member].as_str().unwrap());
    assert_says(run(0, &format!("approvals show --approval {approval}")).await, &["pending"]);
    assert_says(run(0, &format!("approvals approve --approval {approval} --reason Fine")).await, &["approved", "Fine"]);
    run(3, &format!("approvals reject --approval {approval}")).await;
    assert_says(run(0, "ask --capability deploy").await, &["approval_granted"]);
    assert_says(run(0, &format!("explain --decision {decision}")).await, &["policy_requires_review", "r2"]);
    assert_says(run(0, &format!("trace --decision {decision}")).await, &["observability"]);
    assert_says(run(0, "evidence history --from 1 --all --page-size 2").await, &["effect", "next_from: none"]);
    assert_says(run(0, "evidence audit --from 1").await, &["local_check: intact"]);

    fs::write(wilco.user.path().join("app.py"), "import subprocess\nsubprocess.run(['echo', 'hello'])\n").unwrap();
    let python = crate::support::in_repository("target/interop-sayfirst/bin/python");
    for verb in ["run", "verify"] {
        assert_says(
            run(0, &format!("instrument {verb} --pack subprocess -- {} app.py", python.display())).await,
            &["hello"],
        );
    }
    fs::remove_file(wilco.home().join("policy.toml")).unwrap();
    run(4, "ask --capability read").await;
}

/// Enough for several epochs of Wilco's.
async fn ask_many(socket: &Path, count: usize) {
    let mut plane = Plane::connect(socket).await;
    for capability in ["read", "wipe", "deploy", "other"].into_iter().cycle().take(count) {
        assert!(plane.ask(capability).await["decision_ref"].is_string());
    }
    let unusual = r#"{"contract_generation": 1, "capability": "read", "correlation": "茶 😀 \u007f"}"#;
    assert_eq!(plane.send("POST /decisions", unusual).await.0, 200);
}

#[tokio::test]
async fn their_verifier_confirms_our_cleanly_closed_export() {
    let mut wilco = Wilco::running("").await;
    wilco.set_rules(&RULES);
    ask_many(&wilco.socket(), 2100).await;
    theirs(&wilco, Some(&wilco.socket()), 7, "evidence export --from 1 --out open.json").await;
    wilco.stop(Signal::TERM).await;
    wilco.up().await;
    theirs(&wilco, Some(&wilco.socket()), 0, "evidence export --from 1 --out fetched.json").await;
    wilco.exits(0, &["evidence", "export", "--out", "whole.json"]).await;
    wilco.exits(0, &["evidence", "export", "--from", "900", "--to", "1100", "--out", "part.json"]).await;
    for file in ["whole.json", "part.json"] {
        assert_says(theirs(&wilco, None, 0, &format!("evidence audit --file {file}")).await, &["confirmed"]);
    }
}

#[tokio::test]
async fn our_verifier_confirms_their_export_and_names_its_damage() {
    let wilco = Wilco::new("").await;
    wilco.set_rules(&RULES);
    let real = RealDaemon::beside(&wilco).await;
    ask_many(&real.socket, 20).await;
    let socket = real.socket.to_str().unwrap().to_owned();
    let denied = wilco.exits(1, &["ask", "wipe", "--socket", &socket]).await;
    wilco.exits(0, &["explain", denied["decision_ref"].as_str().unwrap(), "--socket", &socket]).await;
    real.stop().await;
    let real = RealDaemon::beside(&wilco).await;
    let history = wilco.exits(0, &["evidence", "history", "--socket", &socket]).await;
    let marker = history["entries"].as_array().unwrap().iter().rfind(|entry| entry["body"]["event"] == "clean_stop");
    let export = format!("evidence export --from 1 --to {} --out theirs.json", marker.unwrap()["sequence"]);
    theirs(&wilco, Some(&real.socket), 0, &export).await;
    real.stop().await;

    let check = ["evidence", "audit", "--file", "theirs.json"];
    assert_eq!(wilco.exits(0, &check).await["bundles"][0]["rederived"], 22);
    let file = wilco.user.path().join("theirs.json");
    let mut bundle: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let entry =
        bundle["entries"].as_array_mut().unwrap().iter_mut().find(|entry| entry["body"]["outcome"] == "deny").unwrap();
    entry["body"]["outcome"] = "allow".into();
    let sequence = entry["sequence"].clone();
    fs::write(&file, bundle.to_string()).unwrap();
    assert_eq!(wilco.exits(6, &check).await["bundles"][0]["first_bad_entry"], sequence);
}
