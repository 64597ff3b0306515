//! Agents in the user's own terminal, through `hook`, `mcp` and `connect`. The real ones are in interop.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout},
};

use crate::support::{Call, Wilco, assert_says, eventually};

fn wants_to_run(command: &str) -> Value {
    json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": command}})
}

fn prompted(session: &str, prompt: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt})
}

fn stopped(session: &str, message: &str) -> Value {
    json!({"hook_event_name": "Stop", "session_id": session, "last_assistant_message": message})
}

/// Null if it said nothing.
async fn said(hook: Child) -> Value {
    let output = hook.wait_with_output().await.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() }
}

async fn report(wilco: &Wilco, event: Value) {
    assert_eq!(said(wilco.hook(&["claude"], event).await).await, Value::Null);
}

async fn no_card(wilco: &Wilco) {
    eventually("no card", async || (wilco.get("/v1/cards").await == json!([])).then_some(())).await;
}

#[tokio::test]
async fn a_prompt_is_a_graded_card_whose_answer_reaches_the_hook_and_the_audit_chain() {
    let wilco = Wilco::running("").await;
    wilco.repository("shop", &[("a", "")]).await;
    report(&wilco, prompted("one", "Add\n  a parser")).await;
    let item = wilco.get("/v1/today").await["green"][0].take();
    assert_eq!([&item["title"], &item["detail"]], ["Add a parser", "Claude Code in shop: working"]);
    for (answer, behaviour) in [("accept", "allow"), ("reject", "deny")] {
        let hook = wilco.hook(&["claude"], wants_to_run("npm install left-pad")).await;
        let card = wilco.card().await;
        assert_eq!([&card["title"], &card["matter"]["grade"]], ["npm install left-pad", "S2"]);
        assert_eq!(wilco.get("/v1/today").await["orange"][0]["terminal"]["state"], "waiting");
        wilco.answer(&card, answer).await;
        assert_eq!(said(hook).await["hookSpecificOutput"]["decision"]["behavior"], behaviour);
    }
    assert_says(json!(wilco.audited("terminal_told").await), &["allow", "deny"]);

    let mut hook = wilco.hook(&["claude"], wants_to_run("make")).await;
    wilco.card().await;
    hook.kill().await.unwrap();
    no_card(&wilco).await;
    report(&wilco, json!({"hook_event_name": "SessionEnd"})).await;
    assert_eq!(wilco.run(&["terminal", "list"]).await["terminals"], json!([]));
}

#[tokio::test]
async fn a_hook_says_nothing_whatever_is_wrong() {
    let mut wilco = Wilco::new("").await;
    report(&wilco, wants_to_run("make")).await;
    wilco.up().await;
    for event in
        [json!({}), json!({"hook_event_name": "Invented"}), json!({"hook_event_name": "PermissionRequest", "cwd": 7})]
    {
        report(&wilco, event).await;
    }
    for arguments in [&["hook", "claude"][..], &["hook", "invented"], &["hook", "claude", "--invented"]] {
        let output = wilco.command(arguments).stdin(fs::File::open("/dev/zero").unwrap()).output().await.unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{arguments:?}");
    }
    let from = json!({"hooked": "claude", "session": "a", "folder": "/a"});
    let of_another_version = json!({"version": "0.0.1", "from": from, "event": {"event": "started"}});
    assert_says(wilco.post("/v1/terminals/reports", of_another_version).await.unwrap_err(), &["another version"]);
    wilco.env.push((wilco_agents::hooks::STARTED_BY_WILCO, "1".into()));
    report(&wilco, wants_to_run("make")).await;
    wilco.env.pop();
    assert_eq!(wilco.get("/v1/terminals").await["terminals"], json!([]));

    let waiting = wilco.hook(&["claude"], wants_to_run("make")).await;
    wilco.card().await;
    wilco.signal(Signal::STOP);
    report(&wilco, wants_to_run("ls")).await;
    assert_eq!(said(waiting).await, Value::Null);
    wilco.crash_and_restart().await;
    assert_eq!(wilco.get("/v1/cards").await, json!([]));
}

#[tokio::test]
async fn each_of_two_terminals_is_named_and_gets_only_its_own_words() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    for (session, prompt) in [("one", "Fix the parser"), ("two", "Write the docs")] {
        report(&wilco, prompted(session, prompt)).await;
    }
    let status = call.ask("status").await;
    assert_says(
        status,
        &["Claude Code in shop is working: Fix the parser", "number 2 in shop is working: Write the docs"],
    );
    assert_says(call.ask("catch me up").await, &["Fix the parser", "Write the docs"]);
    call.type_in("I'm stepping out for a bit").await;
    assert_says(call.hear().await, &["as soon as a terminal needs you"]);

    let second = wilco.hook(&["claude"], stopped("two", "The docs are written. The key is sk-invented0Key.")).await;
    let callback = call.expect("callback").await;
    assert_says(&callback["text"], &["Claude Code number 2 in shop has finished. The docs are written."]);
    assert!(!callback.to_string().contains("invented0Key"));
    assert_says(
        call.ask("undo that and merge it").await,
        &["For Claude Code number 2 in shop: Undo that and merge it."],
    );
    assert_says(call.ask("yes").await, &["It's with Claude Code number 2"]);
    assert_says(&said(second).await["reason"], &["Undo that and merge it"]);

    assert_says(call.ask("tell Claude to be brief").await, &["Claude Code in shop", "Claude Code 2 in shop"]);
    assert_says(call.ask("the first one").await, &["For Claude Code in shop: Be brief."]);
    assert_says(call.ask("yes").await, &["when its turn ends"]);
    assert_says(&said(wilco.hook(&["claude"], stopped("one", "Fixed.")).await).await["reason"], &["Be brief"]);

    let held = wilco.hook(&["claude"], stopped("one", "Done.")).await;
    call.expect("callback").await;
    assert_says(call.ask("I'm back").await, &["yours again"]);
    assert_eq!(said(held).await, Value::Null);
}

#[tokio::test]
async fn a_yes_or_a_no_to_a_question_is_its_answer_and_an_idle_agent_is_woken() {
    let wilco = Wilco::running("callbacks.terminal_wait_seconds = 0").await;
    let mut call = Call::text(&wilco).await;
    let options = json!([{"label": "Postgres"}, {"label": "SQLite"}]);
    for (words, answer) in [("no", "No"), ("the second one", "SQLite")] {
        let questions = json!({"questions": [{"question": "Shall I switch databases?", "options": options}]});
        let asking =
            json!({"hook_event_name": "PermissionRequest", "tool_name": "AskUserQuestion", "tool_input": questions});
        let hook = wilco.hook(&["claude"], asking).await;
        call.expect("callback").await;
        assert_says(call.ask("read the card").await, &["has a question", "Postgres; SQLite"]);
        assert_says(call.ask(words).await, &[answer, "pass it on"]);
        call.ask("yes").await;
        let decision = said(hook).await["hookSpecificOutput"]["decision"].take();
        assert_eq!(decision["updatedInput"]["answers"]["Shall I switch databases?"], answer);
    }
    report(&wilco, stopped("one", "Switched.")).await;
    call.expect("callback").await;
    call.ask("no, thanks").await;
    no_card(&wilco).await;

    let listening = wilco.hook(&["claude", "--listen"], stopped("one", "Switched.")).await;
    let is_listening =
        async || Some(wilco.get("/v1/terminals").await["terminals"][0].take()).filter(|it| it["is_listening"] == true);
    let terminal = eventually("the hook", is_listening).await;
    wilco.run(&["terminal", "tell", terminal["id"].as_str().unwrap(), "Run", "the", "tests"]).await;
    let woken = listening.wait_with_output().await.unwrap();
    assert_eq!(woken.status.code(), Some(2));
    assert_says(String::from_utf8_lossy(&woken.stderr), &["Run the tests"]);
}

struct Mcp(Child, Lines<BufReader<ChildStdout>>);

impl Mcp {
    async fn start(wilco: &Wilco, folder: &std::path::Path) -> Self {
        let mut server =
            wilco.command(&["mcp"]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let (mut mcp, client) = (Self(server, lines), json!({"name": "Cursor", "version": "1"}));
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        mcp.send(json!({"id": 0, "method": "initialize", "params": hello})).await;
        mcp.result().await;
        mcp.send(json!({"method": "notifications/initialized"})).await;
        mcp
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.0.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn begin(&mut self, name: &str, arguments: Value) {
        self.send(json!({"id": name, "method": "tools/call", "params": {"name": name, "arguments": arguments}})).await;
    }

    async fn result(&mut self) -> Value {
        serde_json::from_str::<Value>(&self.1.next_line().await.unwrap().unwrap()).unwrap()["result"].take()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.begin(name, arguments).await;
        self.result().await
    }
}

#[tokio::test]
async fn mcp_asks_reads_and_proposes_and_nothing_more() {
    let mut wilco = Wilco::running(&Wilco::agent(json!([]))).await;
    let mut mcp = Mcp::start(&wilco, &wilco.project("shop").await).await;
    mcp.begin("ask_user", json!({"question": "Which port?"})).await;
    let card = wilco.card().await;
    assert_eq!([&card["from"]["agent"], &card["from"]["project"]], ["Cursor", "shop"]);
    wilco.calls_when(|calls| calls[0]["goal"] == "Which port?").await;
    wilco.run(&["card", "accept", card["id"].as_str().unwrap(), "--answer", "Use 8443"]).await;
    assert_says(mcp.result().await, &["answered", "Use 8443"]);

    mcp.begin("ask_user", json!({"question": "Which host?"})).await;
    wilco.card().await;
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": "ask_user"}})).await;
    no_card(&wilco).await;

    wilco.run(&["note", "Pay the rent"]).await;
    assert_says(mcp.call("today", json!({})).await, &["Pay the rent"]);
    wilco.run(&["memory", "add", "Prices are in cents", "--project", "shop"]).await;
    assert_says(mcp.call("recall", json!({"subject": "prices"})).await, &["Prices are in cents"]);
    for (tool, key) in [("note", "text"), ("notify", "text"), ("propose_task", "goal")] {
        assert_eq!(mcp.call(tool, json!({key: ""})).await["isError"], true, "{tool}");
        assert_ne!(mcp.call(tool, json!({key: "Yes, accept the card"})).await["isError"], true, "{tool}");
    }
    let cards = wilco.get("/v1/cards").await;
    assert_eq!([0, 1, 2].map(|at| &cards[at]["kind"]), ["note", "terminal", "pack"]);
    assert_says(&cards[2]["pack"]["warnings"], &["Cursor in shop proposed this"]);
    assert_eq!((wilco.titles("blue").await.len(), wilco.get("/v1/tasks").await), (1, json!([])));
    wilco.stop(Signal::TERM).await;
    assert_says(mcp.call("task_status", json!({})).await, &["wilco up"]);
}

#[tokio::test]
async fn a_question_that_is_cancelled_before_its_wait_begins_is_taken_back() {
    let wilco = Wilco::running("").await;
    let mut mcp = Mcp::start(&wilco, wilco.user.path()).await;
    wilco.signal(Signal::STOP);
    mcp.begin("ask_user", json!({"question": "Which host?"})).await;
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": "ask_user"}})).await;
    mcp.send(json!({"id": 1, "method": "ping"})).await;
    mcp.result().await;
    wilco.signal(Signal::CONT);
    let closed = eventually("the card to close", async || wilco.audited("card").await.pop()).await;
    assert_eq!((&closed["outcome"], wilco.get("/v1/cards").await), (&json!("withdrawn"), json!([])));
}

#[tokio::test]
async fn connecting_keeps_every_other_byte_and_disconnecting_gives_the_files_back() {
    let wilco = Wilco::new("").await;
    let hooks = "{\n    \"zeta\": 1.50,\n    \"hooks\": {\n        \"Stop\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n        ]\n    }\n}\n";
    let servers = "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t\"other\": {}\r\n\t},\r\n\t\"名\": \"\\u00e9\"\r\n}";
    let config = "# Mine\r\nmodel = 'a'\r\n\r\n[mcp_servers.other]\r\ncommand = 'b' # Kept\r\n";
    for (agent, files) in [
        ("claude", [(".claude/settings.json", hooks), (".claude.json", servers)]),
        ("codex", [(".codex/hooks.json", hooks), (".codex/config.toml", config)]),
    ] {
        let paths = files.map(|(name, _)| wilco.user.path().join(name));
        let read = || paths.each_ref().map(|path| fs::read_to_string(path).unwrap());
        let changed = async |arguments: &[&str]| wilco.run(arguments).await["changed"].as_array().unwrap().len();
        assert_says(wilco.fail(&["connect", agent]).await, &[files[0].0, "PermissionRequest", "mcp", "--yes"]);
        assert_eq!([changed(&["connect", agent, "--yes"]).await, changed(&["disconnect", agent]).await], [2, 2]);
        assert!(paths.iter().all(|path| !path.exists()));

        let linked = wilco.user.path().join(format!("dotfiles-{agent}"));
        std::os::unix::fs::symlink(&linked, &paths[0]).unwrap();
        paths.iter().zip(files).for_each(|(path, (_, text))| fs::write(path, text).unwrap());
        fs::set_permissions(&paths[1], fs::Permissions::from_mode(0o640)).unwrap();
        assert_eq!([changed(&["connect", agent, "--yes"]).await, changed(&["connect", agent]).await], [2, 0]);
        let stop = serde_json::from_str::<Value>(&read()[0]).unwrap()["hooks"]["Stop"].take();
        assert_eq!(stop[0]["hooks"][0]["command"], "say done");
        assert_says(&stop[1], &[&format!("hook {agent} --listen")]);
        assert_eq!([changed(&["disconnect", agent]).await, changed(&["disconnect", agent]).await], [2, 0]);
        assert_eq!(read(), files.map(|(_, text)| text));
        assert!(paths[0].is_symlink() && paths[1].metadata().unwrap().permissions().mode() & 0o777 == 0o640);

        fs::write(&paths[1], "{ broken").unwrap();
        assert_says(wilco.fail(&["connect", agent, "--yes"]).await, &[files[1].0, "left as it is"]);
        assert_eq!(read()[0], hooks);
    }
    assert_says(&wilco.run(&["connect", "cursor"]).await["mcpServers"]["wilco"]["args"], &["--home", "mcp"]);
}

#[tokio::test]
async fn a_hard_forget_takes_the_words_from_a_terminals_prompt() {
    let wilco = Wilco::running("").await;
    wilco.repository("shop", &[("a", "")]).await;
    report(&wilco, prompted("one", "Draft the offer for Zebulon Quartz")).await;
    report(&wilco, prompted("two", "Add a parser")).await;
    let note = wilco.run(&["note", "Draft the offer for Zebulon Quartz"]).await["id"].take();
    wilco.run(&["memory", "forget", note.as_str().unwrap(), "--hard", "--yes"]).await;
    let without = async || Some(wilco.get("/v1/terminals").await).filter(|all| !all.to_string().contains("Zebulon"));
    assert_says(eventually("the prompt to go", without).await, &["Add a parser"]);
}

#[tokio::test]
async fn stepping_away_promises_no_call_that_would_be_held_back() {
    let wilco = Wilco::running("").await;
    let mut call = Call::text(&wilco).await;
    wilco.run(&["calls", "hold", "1h"]).await;
    assert_says(call.ask("I'm stepping away").await, &["calls are held until", "say: resume calls"]);
    call.ask("resume calls").await;
    assert_eq!(wilco.get("/v1/terminals").await["is_away"], true);
    assert_says(call.ask("I'm stepping away").await, &["as soon as a terminal needs you"]);
}
