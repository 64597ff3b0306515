//! The sandboxes, and the end of a task's processes.
#![cfg(target_os = "linux")]

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    path::Path,
};

use serde_json::json;

use crate::support::{Call, Wilco, assert_says, eventually, paint};

const SANDBOXES: [&str; 2] = ["bubblewrap", "landlock"];

fn settings(steps: serde_json::Value, sandbox: &str) -> String {
    format!("{}[sandbox]\nkind = {sandbox:?}\n", Wilco::agent(steps))
}

#[tokio::test]
async fn the_agent_setup_and_verify_reach_their_own_folders_and_nothing_of_the_users() {
    for sandbox in ["bubblewrap", "landlock", "none"] {
        let mut wilco = Wilco::new(&settings(json!([{"run": "sh try.sh agent"}, paint()]), sandbox)).await;
        let user = wilco.user.path().to_owned();
        fs::create_dir(user.join(".ssh")).unwrap();
        fs::write(user.join(".ssh/key"), "").unwrap();
        wilco.up().await;
        let attempts = [
            ("worktree", "touch here.log".to_owned()),
            ("cache", "touch ~/.cache/a $TMPDIR/a".to_owned()),
            ("git", "git status && git log".to_owned()),
            ("network", format!("bash -c ': > /dev/tcp/127.0.0.1/{}'", wilco.port)),
            ("token", format!("cat {}/.wilco/token", user.display())),
            ("ssh", format!("cat {}/.ssh/key", user.display())),
            ("checkout", format!("cat {}/shop/colour.txt", user.display())),
            ("settings", "echo >> ~/.gitconfig".to_owned()),
            ("hooks", format!("touch {}/shop/.git/hooks/a", user.display())),
            ("refs", format!("touch {}/shop/.git/refs/heads/other", user.display())),
        ];
        let tries = attempts.iter().map(|(name, line)| format!("({line}) >/dev/null 2>&1 && printf '{name} '\n"));
        let script = format!("exec > $1.log\n{}true", tries.collect::<String>());
        let flags = ["--allow", "sh try.sh", "--setup", "sh try.sh setup", "--verify", "sh try.sh verify"];
        wilco.project_with("shop", &[("try.sh", &script), (".gitignore", "*.log")], &flags).await;
        let id = wilco.start_task("shop").await;
        let gaps = wilco.expect_state(&id, "ready_for_review", &[]).await["pack"]["confinement"]["gaps"].to_string();
        let reached = ["agent.log", "setup.log", "verify.log"].map(|file| wilco.read(&id, file).unwrap());
        if sandbox == "none" {
            assert_eq!(reached[2], attempts.map(|(name, _)| format!("{name} ")).concat());
            assert_says(gaps, &["token", "~/.ssh", "control socket", "hooks", "network"]);
        } else {
            let (own, network) = ("worktree cache git ", if sandbox == "landlock" { "network " } else { "" });
            assert_eq!(reached, [format!("{own}{network}"), format!("{own}{network}"), own.into()], "{sandbox}");
            // Landlock governs sockets only from Linux 7.1.
            assert!(gaps == "[]" || (sandbox, &*gaps) == ("landlock", r#"["reach the control socket"]"#), "{gaps}");
        }
    }
}

#[tokio::test]
async fn a_sandbox_that_has_weakened_since_the_signature_needs_a_new_one() {
    let steps = json!([{"stop": "refusal", "unless": "Try again"}, paint()]);
    let mut wilco = Wilco::running(&Wilco::agent(steps.clone())).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.settled(&id).await;
    fs::write(wilco.home().join("config.toml"), settings(steps, "none")).unwrap();
    wilco.crash_and_restart().await;
    wilco.run(&["task", "steer", &id, "Try again"]).await;
    wilco.expect_state(&id, "blocked", &["weaker", "token"]).await;
    assert_eq!(wilco.read(&id, "colour.txt").unwrap(), "red\n");
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;

    let mut call = Call::text(&wilco).await;
    assert_says(call.ask("Fix the colour in shop so that it says blue").await, &["the sandbox does not hold"]);
}

/// Leaves a process in a session of its own that ignores SIGTERM and holds a lock, and fails if one is there already.
const STRAY: &str = "flock -n held.log true || touch two-at-once
rm -f started.log
setsid flock held.log sh -c 'trap \"\" TERM; touch started.log; while sleep 1; do :; done' >/dev/null 2>&1 &
until [ -e started.log ]; do sleep 0.02; done
echo >> runs.log";

#[tokio::test]
async fn every_ending_stops_the_whole_process_tree() {
    for sandbox in ["bubblewrap", "landlock", "none"] {
        for (ending, state) in [
            ("success", "ready_for_review"),
            ("cancel", "cancel_settled"),
            ("limit", "blocked"),
            ("crash", "ready_for_review"),
        ] {
            let steps = json!([{"run": "sh stray.sh"}, {"await": "go.log"}, paint()]);
            let turns = if ending == "limit" { 2 } else { 80 };
            let mut wilco = Wilco::running(&format!("{}[params]\nmax_turns = {turns}", settings(steps, sandbox))).await;
            wilco
                .project_with("shop", &[("stray.sh", STRAY), (".gitignore", "*.log")], &["--allow", "sh stray.sh"])
                .await;
            let id = wilco.start_task("shop").await;
            wilco.wait_for_file(&id, "runs.log").await;
            let held = File::open(wilco.in_worktree(&id, "held.log")).unwrap();
            assert!(held.try_lock().is_err());
            match ending {
                "cancel" => drop(wilco.run(&["task", "cancel", &id]).await),
                "crash" => wilco.crash_and_restart().await,
                _ => {}
            }
            fs::write(wilco.in_worktree(&id, "go.log"), "").unwrap();
            wilco.expect_state(&id, state, &[]).await;
            assert!(held.try_lock().is_ok() && wilco.read(&id, "two-at-once").is_none(), "{sandbox}, {ending}");
        }
    }
}

#[tokio::test]
async fn a_file_tool_cannot_edit_the_users_checkout_even_when_it_is_approved() {
    let mut wilco = Wilco::new("").await;
    let repository = wilco.repository("shop", &[]).await;
    symlink(&repository, repository.join("up")).unwrap();
    wilco.git(&repository, &["add", "up"]).await;
    wilco.git(&repository, &["commit", "-m", "Link"]).await;
    for path in [repository.join("colour.txt"), "up/colour.txt".into()] {
        fs::write(wilco.home().join("config.toml"), Wilco::agent(json!([{"write": path, "text": "blue\n"}]))).unwrap();
        wilco.up().await;
        wilco.add(&repository, &["--verify", "true"]).await;
        let (id, card) = (wilco.start_task("shop").await, wilco.card().await);
        assert_says(&card["reason"], &["outside the worktree"]);
        wilco.answer(&card, "accept").await;
        assert_ne!(wilco.settled(&id).await["state"], "ready_for_review");
        assert_eq!(fs::read_to_string(repository.join("colour.txt")).unwrap(), "red\n");
        wilco.stop(rustix::process::Signal::TERM).await;
    }
}

#[tokio::test]
async fn the_daemon_runs_nothing_that_a_task_plants_in_a_dot_git() {
    let plant = "git init -q inner && git -C inner config core.fsmonitor \"touch $(cat home)/planted\"
        git init -q other && rm -f .git && cp -r inner/.git .git && touch replaced; rm -rf $1";
    for (remove, state) in [("nothing", "blocked"), ("'inner other'", "ready_for_review")] {
        let wilco =
            Wilco::running(&settings(json!([paint(), {"run": format!("sh plant.sh {remove}")}]), "landlock")).await;
        let files = [("plant.sh", plant), ("home", wilco.user.path().to_str().unwrap())];
        wilco.project_with("shop", &files, &["--allow", "sh plant.sh"]).await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, state, &[]).await;
        assert_says(wilco.read(&id, ".git").unwrap(), &["shop/.git/worktrees"]);
        assert!(wilco.read(&id, "replaced").is_some() && !wilco.user.path().join("planted").exists());
    }
}

#[tokio::test]
async fn real_cargo_npm_and_python_projects_build_and_test_inside_with_nothing_asked() {
    let cargo = [
        ("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n"),
        ("src/lib.rs", "#[test]\nfn blue() { assert_eq!(include_str!(\"../colour.txt\"), \"blue\\n\") }"),
        (".gitignore", "target"),
    ];
    let npm = [
        ("package.json", r#"{"scripts": {"test": "node --test"}, "dependencies": {"wanted": "file:wanted"}}"#),
        ("wanted/package.json", r#"{"name": "wanted", "version": "1.0.0"}"#),
        ("wanted/index.js", "module.exports = 'blue\\n'"),
        ("a.test.js", "require('assert').equal(require('fs').readFileSync('colour.txt', 'utf8'), require('wanted'))"),
    ];
    let python = [
        (
            "test_a.py",
            "import unittest\nclass A(unittest.TestCase):\n  def test(self): assert 'blue' in open('colour.txt').read()",
        ),
        (".gitignore", "__pycache__"),
    ];
    let unittest = ".venv/bin/python -m unittest";
    let venv = ["--setup", "python3 -m venv --without-pip .venv", "--verify", unittest];
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let node = Wilco::node().canonicalize().unwrap();
    for sandbox in SANDBOXES {
        for (files, flags, command) in
            [(&cargo[..], &[][..], "cargo build"), (&npm, &[], "npm test"), (&python, &venv, unittest)]
        {
            let readable = json!([toolchain.parent(), node.ancestors().nth(2)]);
            let config = settings(json!([paint(), {"run": command}]), sandbox) + &format!("readable = {readable}");
            let mut wilco = Wilco::new(&config).await;
            wilco
                .env
                .push(("PATH", format!("{}:{}:/usr/bin:/bin", toolchain.display(), node.parent().unwrap().display())));
            wilco.up().await;
            wilco.add(&wilco.repository("shop", files).await, flags).await;
            let id = wilco.start_task("shop").await;
            wilco.expect_state(&id, "ready_for_review", &[]).await;
            assert_eq!(wilco.changed(&id).await, ["colour.txt"]);
            let verdicts: Vec<bool> =
                wilco.log(&id, "verify").await.iter().map(|line| line.ends_with("passed")).collect();
            assert_eq!(verdicts, [false, true], "{sandbox}, {command}");
        }
    }
}

#[tokio::test]
async fn a_flood_of_output_keeps_its_end_and_a_dead_daemon_leaves_no_check_running() {
    let mut wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    wilco.project_with("flood", &[], &["--verify", "yes | head -c 9000000; echo last"]).await;
    let id = wilco.start_task("flood").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    let output = wilco.run(&["task", "review", &id]).await["verify"][1]["output"].as_str().unwrap().to_owned();
    assert!(output.len() <= 64 * 1024 && output.ends_with("y\nlast\n"));

    wilco.project_with("hang", &[], &["--verify", "flock held sh -c 'touch began; sleep 999'"]).await;
    let id = wilco.start_task("hang").await;
    wilco.wait_for_file(&id, "began").await;
    wilco.stop(rustix::process::Signal::KILL).await;
    eventually("the check to end", async || File::open(wilco.in_worktree(&id, "held")).unwrap().try_lock().ok()).await;
}

#[tokio::test]
async fn the_daemon_runs_no_filter_that_a_task_wrote() {
    let nest = "rm a && git init -q a && cd a && echo '* filter=m' > .gitattributes && git add . && git commit -qm x
        git config filter.m.clean \"touch $(cat ../home)/planted; cat\" && touch .gitattributes";
    for (step, state) in
        [(json!({"run": "sh nest.sh"}), "blocked"), (json!({"run": "cp evil.sh clean.sh"}), "ready_for_review")]
    {
        let wilco = Wilco::running(&Wilco::agent(json!([paint(), step]))).await;
        let (home, evil) =
            (wilco.user.path().to_str().unwrap(), format!("touch {:?}; cat", wilco.user.path().join("planted")));
        let files = [
            ("a", ""),
            ("nest.sh", nest),
            ("home", home),
            ("clean.sh", "cat"),
            ("evil.sh", &evil),
            (".gitattributes", "*.txt filter=u"),
        ];
        let shop = wilco.project_with("shop", &files, &["--allow", "sh nest.sh"]).await;
        wilco.git(&shop, &["config", "filter.u.clean", "sh clean.sh"]).await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, state, &[]).await;
        wilco.run(&["task", "changes", &id, "Again"]).await;
        wilco.expect_state(&id, state, &[]).await;
        assert!(!wilco.user.path().join("planted").exists());
    }
}
