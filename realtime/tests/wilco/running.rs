//! Stopping, the token, the log, services, completions, and models from a folder.

use std::{fs, process::Stdio};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::{Answer, Call, Model, PATIENCE, Wilco, assert_says, eventually, paint, write_program};

#[tokio::test]
async fn down_marks_a_running_task_which_then_goes_on() {
    let mut wilco = Wilco::running(&Wilco::agent(json!([paint(), {"await": "go"}]))).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    eventually("the agent", async || wilco.read(&id, "colour.txt").filter(|text| text == "blue\n")).await;
    assert_eq!(wilco.run(&["down"]).await, json!({"was_running": true}));
    wilco.died().await;
    wilco.expect_no_orphan().await;
    assert!(!wilco.home().join("control.sock").exists());
    assert_eq!(wilco.run(&["down"]).await, json!({"was_running": false}));

    let database = rusqlite::Connection::open(wilco.home().join("wilco.db")).unwrap();
    let marked = database.query_row("SELECT state || ': ' || reason FROM tasks", [], |row| row.get::<_, String>(0));
    assert_says(marked.unwrap(), &["queued", "next start"]);
    fs::write(wilco.in_worktree(&id, "go"), "").unwrap();
    wilco.up().await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
}

#[tokio::test]
async fn a_rotated_token_shuts_out_the_old_one_at_once_and_is_never_spoken() {
    let model = Model::answering([]).await;
    let mut wilco = Wilco::running(&model.config).await;
    let mut call = Call::text(&wilco).await;
    wilco.run(&["token", "rotate"]).await;
    assert_says(&call.expect("error").await["message"], &["replaced", "wilco open"]);
    call.expect_the_end().await;
    assert_eq!(wilco.get("/v1/today").await["code"], "unauthorized");

    let read = |wilco: &Wilco| fs::read_to_string(wilco.home().join("token")).unwrap().trim().to_owned();
    wilco.token = read(&wilco);
    model.now_answering([Answer::words(&format!("It is {}.", wilco.token))]);
    assert_eq!(Call::text(&wilco).await.ask("Tell me a secret").await, "It is a credential.");
    wilco.run(&["down"]).await;
    wilco.run(&["token", "rotate"]).await;
    assert_ne!(read(&wilco), wilco.token);
    wilco.up().await;
    assert_eq!(wilco.audited("token_rotated").await.len(), 2);
}

#[tokio::test]
async fn the_log_tells_what_happened_without_keys_or_words() {
    let model = Model::answering([Answer::raw(400, "Cannot parse: my marmalade recipe")]).await;
    let mut wilco = Wilco::new(&format!("{}[privacy]\nplainsecret = 1", model.config)).await;
    fs::write(wilco.home().join(".env"), "KEY=plainsecret").unwrap();
    wilco.env.push(("WILCO_LOG", "trace".into()));
    wilco.up().await;
    let mut follower = wilco.command(&["logs", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    lines.next_line().await.unwrap();
    Call::text(&wilco).await.ask("Tell me my marmalade recipe").await;
    let followed = async { while !lines.next_line().await.unwrap().unwrap().contains("400 Bad Request") {} };
    tokio::time::timeout(PATIENCE, followed).await.unwrap();
    assert_says(wilco.fail(&["up", "--no-open", "--port", "0"]).await, &["already running"]);
    wilco.run(&["down"]).await;

    let log = wilco.run(&["logs"]).await.to_string();
    assert_says(&log, &["is listening", "is not a setting", "did not start", "has stopped"]);
    assert!(["marmalade", "plainsecret", &wilco.token].iter().all(|hidden| !log.contains(hidden)), "{log}");
    assert_eq!(wilco.run(&["logs", "-n", "1"]).await.as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_service_keeps_awkward_paths_as_they_are() {
    let (wilco, home) = (Wilco::new("").await, "/srv/my \"100%\" <$data> & more");
    let print = async |manager| {
        let flags = ["--manager", manager, "--home", home, "--port", "47200", "--lan"];
        wilco.run(&[&["service", "install", "--print"], &flags[..]].concat()).await["text"].as_str().unwrap().to_owned()
    };
    let expected = r#""up" "--no-open" "--home" "/srv/my \"100%%\" <$data> & more" "--port" "47200" "--lan""#;
    assert_says(print("systemd").await, &[expected, "Environment=\"PATH=/usr/bin:/bin\""]);
    let read = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.argv[1].encode())))";
    let parsed = wilco.program("python3").args(["-c", read, &print("launchd").await]).output().await.unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&parsed.stdout).unwrap()["ProgramArguments"][4], home);
}

#[tokio::test]
async fn a_service_is_installed_once_it_answers_and_is_removed_again() {
    for (manager, program, start, stop) in [
        ("systemd", "systemctl", "--user restart", "disable --now"),
        ("launchd", "launchctl", "bootstrap gui/", "bootout"),
    ] {
        let mut wilco = Wilco::running("").await;
        let (user, install) = (wilco.user.path().to_owned(), ["service", "install", "--manager", manager]);
        wilco.env.push(("PATH", user.join("bin").display().to_string()));
        let restart = ["service", "restart", "--manager", manager];
        assert_says(wilco.fail(&restart).await, &["no service", "wilco service install"]);
        assert_says(wilco.fail(&install).await, &["running already", "wilco down"]);
        wilco.run(&["down"]).await;
        assert_says(wilco.fail(&install).await, &["is written", &format!("{program} failed"), "wilco up"]);

        write_program(&user.join("bin").join(program), "echo \"$@\" >> ~/asked");
        let asked = || fs::read_to_string(user.join("asked")).unwrap_or_default();
        let installing = wilco.command(&["--json"]).args(install).stdout(Stdio::piped()).spawn().unwrap();
        eventually("the order to start", async || asked().contains(start).then_some(())).await;
        wilco.up().await;
        let installed: Value = serde_json::from_slice(&installing.wait_with_output().await.unwrap().stdout).unwrap();
        assert_eq!(fs::read_to_string(installed["file"].as_str().unwrap()).unwrap(), installed["text"]);

        fs::remove_file(user.join("asked")).unwrap();
        let start_service = ["service", "start", "--manager", manager];
        assert_eq!((&wilco.run(&start_service).await["running"], asked()), (&true.into(), String::new()));
        assert_eq!(wilco.run(&["service", "stop"]).await["was_running"], true);
        let mut starting = wilco.command(&start_service).stdout(Stdio::null()).spawn().unwrap();
        eventually("the order to start", async || asked().contains(start).then_some(())).await;
        wilco.up().await;
        assert!(starting.wait().await.unwrap().success());

        fs::remove_file(user.join("asked")).unwrap();
        let mut restarting = wilco.command(&restart).stdout(Stdio::null()).spawn().unwrap();
        eventually("the order to stop", async || asked().contains(stop).then_some(())).await;
        wilco.run(&["down"]).await;
        eventually("the order to start", async || asked().contains(start).then_some(())).await;
        wilco.up().await;
        assert!(restarting.wait().await.unwrap().success());
        assert_eq!(wilco.run(&["service", "uninstall", "--manager", manager]).await["removed"], installed["file"]);
        assert!(!fs::exists(installed["file"].as_str().unwrap()).unwrap());
        assert_says(asked().lines().last().unwrap(), &[stop]);
    }
}

#[tokio::test]
async fn a_daemon_that_cannot_be_reached_is_named_and_a_full_standard_error_changes_no_exit_code() {
    let wilco = Wilco::running("").await;
    fs::remove_file(wilco.home().join("token")).unwrap();
    for command in [&["today"][..], &["down"], &["token", "rotate"]] {
        assert_says(wilco.fail(command).await, &["token file", &format!("kill {}", wilco.pid())]);
    }
    assert_says(wilco.fail(&["token", "rotate", "--home", "/nonexistent/typo"]).await, &["no data", "--home"]);
    if let Ok(full) = fs::File::options().write(true).open("/dev/full") {
        assert_eq!(wilco.command(&["today"]).stderr(full).status().await.unwrap().code(), Some(1));
    }
}

#[tokio::test]
async fn bash_completes_commands_and_flags() {
    let wilco = Wilco::new("").await;
    let script = wilco.run(&["completions", "bash"]).await;
    fs::write(wilco.user.path().join("completions"), script.as_str().unwrap()).unwrap();
    let complete = "source ~/completions; COMP_WORDS=(wilco restore --in); COMP_CWORD=2; _wilco wilco --in restore; echo $COMPREPLY";
    assert_eq!(wilco.program("bash").args(["-c", complete]).output().await.unwrap().stdout, b"--into\n");
}

#[tokio::test]
async fn models_come_from_a_folder_when_there_is_no_hub_with_speech() {
    let (wilco, source) = (Wilco::new("").await, Wilco::with_models("").await.models);
    let wrong = wilco.user.path().join("usb");
    fs::create_dir(&wrong).unwrap();
    let pull = ["models", "pull", "en_US-ljspeech-medium", "--from", wrong.to_str().unwrap()];
    assert_says(wilco.fail(&pull).await, &["does not hold", "en_US-ljspeech-medium.onnx.json"]);
    for end in ["onnx", "onnx.json"] {
        fs::write(wrong.join(format!("en_US-ljspeech-medium.{end}")), "cut short").unwrap();
    }
    assert_says(wilco.fail(&pull).await, &["not the file that Wilco expects"]);

    wilco.run(&["models", "pull", "--from", source.to_str().unwrap()]).await;
    let folders = fs::read_dir(&wilco.models).unwrap().flatten().filter_map(|model| fs::read_dir(model.path()).ok());
    let large = Vec::from_iter(folders.flatten().flatten().filter(|file| file.metadata().unwrap().len() > 1 << 20));
    assert!(large.len() >= 2);
    for file in large {
        let half = fs::read(file.path()).map(|whole| whole[..whole.len() / 2].to_vec()).unwrap();
        fs::remove_file(file.path()).and_then(|()| fs::write(file.path(), half)).unwrap();
    }
    wilco.run(&["models", "pull", "--from", source.to_str().unwrap()]).await;
    let said = wilco.user.path().join("said.wav");
    wilco.run(&["speech", "say", "Good morning to you.", "-o", said.to_str().unwrap()]).await;
    assert_says(wilco.run(&["speech", "transcribe", said.to_str().unwrap()]).await, &["morning"]);
}
