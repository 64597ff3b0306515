//! What an agent does in an ordinary task works, and does not ask.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Call, Wilco, assert_says, paint, serve};

fn runs(commands: &[&str]) -> Vec<Value> {
    commands.iter().map(|command| json!({"run": command})).chain([paint()]).collect()
}

#[tokio::test]
async fn git_works_and_the_worktree_is_delivered_as_it_ends_with_the_users_refs_untouched() {
    let work = r#"set -e
echo unwanted >> notes.txt; git stash -q; git stash pop -q; git restore notes.txt
git switch -qc try; git mv old.txt new.txt; git commit -qm Move; git commit -q --amend -m Rename
echo 1 > gone.txt; git add gone.txt; git commit -qm Gone; git reset -q --hard HEAD~1; git tag v9; git branch -qf main
git clean -fdq; test -e made-by-setup
(cd "$TMPDIR" && git init -q other && cd other && test "$(git rev-parse --git-dir)" = .git)
git log --format=%s v1.. > log.txt"#;
    for sandbox in ["bubblewrap", "landlock", "none"] {
        let steps =
            [runs(&["sh work.sh"]), vec![json!({"when": "Again", "run": "git status --short > status.txt"})]].concat();
        let wilco = Wilco::running(&format!("{}[sandbox]\nkind = '{sandbox}'", Wilco::agent(steps.into()))).await;
        let files = [("work.sh", work), ("notes.txt", "mine\n"), ("old.txt", "text\n")];
        let shop =
            wilco.project_with("shop", &files, &["--allow", "sh work.sh", "--setup", "touch made-by-setup"]).await;
        wilco.git(&shop, &["tag", "v1"]).await;
        let before = wilco.git(&shop, &["for-each-ref"]).await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_eq!(wilco.read(&id, "log.txt").as_deref(), Some("Rename\n"), "{sandbox}");
        let delivered = wilco.git(&shop, &["diff", "--name-only", "--no-renames", &format!("main...wilco/{id}")]).await;
        assert_eq!(delivered, "colour.txt\nlog.txt\nnew.txt\nold.txt");
        let refs = wilco.git(&shop, &["for-each-ref"]).await;
        assert_eq!(Vec::from_iter(refs.lines().filter(|line| !line.contains("wilco/"))).join("\n"), before);

        // The next round starts from what Wilco committed.
        wilco.run(&["task", "changes", &id, "Again"]).await;
        wilco.task_when(&id, |task| task["round"] == 2 && task["state"] == "ready_for_review").await;
        assert_eq!(wilco.read(&id, "status.txt").unwrap(), "?? status.txt\n");
    }
}

#[tokio::test]
async fn the_projects_tools_are_on_the_path_also_of_a_login_shell_and_changed_settings_stand_out() {
    let setup =
        r"mkdir -p .venv/bin && printf '#!/bin/sh\necho found\n' > .venv/bin/linter && chmod +x .venv/bin/linter";
    let steps = runs(&["linter > a.txt", "bash -lc linter > b.txt", "python3 -c 'open(\".gitlab-ci.yml\", \"w\")'"]);
    let wilco = Wilco::running(&Wilco::agent(steps.into())).await;
    wilco.project_with("shop", &[(".gitignore", ".venv")], &["--setup", setup, "--verify", "linter"]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(["a.txt", "b.txt"].map(|file| wilco.read(&id, file).unwrap()), ["found\n"; 2]);
    assert_eq!(wilco.run(&["task", "review", &id]).await["changed_settings"], json!([".gitlab-ci.yml"]));
}

#[tokio::test]
async fn reads_are_no_turns_and_only_repetition_without_progress_is_a_loop() {
    let reads = (0..30).map(|line| json!({"run": format!("sed -n {line}p verify.sh")}));
    let round = |text: usize| [json!({"write": "a.txt", "text": text.to_string()}), json!({"run": "cat a.txt"})];
    for (steps, limit, state, reason) in [
        (Vec::from_iter(reads), 3, "ready_for_review", ""),
        ((0..20).flat_map(round).collect(), 80, "ready_for_review", ""),
        ((0..40).flat_map(|count| round(count % 2)).collect(), 80, "blocked", "going in circles"),
        (vec![json!({"run": "ls"}); 20], 80, "blocked", "repeating: ls"),
    ] {
        let agent = Wilco::agent([steps, vec![paint()]].concat().into());
        let wilco = Wilco::running(&format!("{agent}[params]\nmax_turns = {limit}")).await;
        wilco.project("shop").await;
        wilco.expect_state(&wilco.start_task("shop").await, state, &[reason]).await;
    }
}

#[tokio::test]
async fn a_third_forbidden_request_calls_the_user() {
    let steps = runs(&["sudo true", "git push -f origin main", "touch between", "rm -r ~/work"]);
    let wilco = Wilco::running(&Wilco::agent(steps.into())).await;
    wilco.project("shop").await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "blocked", &["three times", "rm -r ~/work"]).await;
    Call::text(&wilco).await.expect_where(|message| message["reason"] == "blocked").await;
    assert_eq!((wilco.log(&id, "refused").await.len(), wilco.read(&id, "between")), (3, Some(String::new())));
}

/// Real npm, against a registry with a plain package, and one whose dependency has an install script.
#[tokio::test]
async fn a_dependency_asks_only_if_it_brings_an_install_script_which_its_card_names() {
    let package = async |axum::extract::Path(name): axum::extract::Path<String>| {
        let mut version = json!({"name": name, "version": "1.0.0", "dist": {"tarball": "http://localhost:1/a.tgz"}});
        match &*name {
            "wrapper" => version["dependencies"] = json!({"native": "1"}),
            "native" => {
                (version["hasInstallScript"], version["scripts"]) = (json!(true), json!({"postinstall": "true"}))
            }
            _ => {}
        }
        axum::Json(json!({"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}))
    };
    let registry = serve(axum::Router::new().route("/{name}", axum::routing::get(package))).await;
    let steps = runs(&["npm install --package-lock-only plain", "npm i --package-lock-only wrapper"]);
    let node = Wilco::node().canonicalize().unwrap();
    let readable = format!("[sandbox]\nreadable = [{:?}]", node.ancestors().nth(2).unwrap());
    let mut wilco = Wilco::new(&(Wilco::agent(steps.into()) + &readable)).await;
    fs::write(wilco.user.path().join(".npmrc"), format!("registry={registry}/")).unwrap();
    wilco.env.push(("PATH", format!("{}:/usr/bin:/bin", node.parent().unwrap().display())));
    wilco.up().await;
    wilco.project_with("shop", &[("package.json", "{}")], &["--setup", "true"]).await;
    let (id, card) = (wilco.start_task("shop").await, wilco.card().await);
    assert_says(&card["action"], &["wrapper"]);
    assert_eq!(card["reason"], "these run a script as they are installed: native@1.0.0");
    assert_says(wilco.read(&id, "package.json").unwrap(), &["plain"]);
}

/// Such a task was signed with no boundary, and has neither a repository of its own nor a seal on what setup made.
#[tokio::test]
async fn a_task_as_0_1_0_left_it_goes_on_as_it_was_signed() {
    let agent = Wilco::agent(json!([paint(), {"when": "Again", "run": "git add -A && mktemp a.XXX"}]));
    let mut wilco = Wilco::running(&format!("{agent}proxy = false")).await;
    let flags = ["--setup", "mkdir -p deps && touch deps/a", "--verify", "test -e deps/a"];
    wilco.project_with("shop", &[(".gitignore", "deps")], &flags).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    fs::remove_dir_all(wilco.home().join("cells")).unwrap();
    wilco.configure(&agent);
    wilco.crash_and_restart().await;
    wilco.run(&["task", "changes", &id, "Again"]).await;
    wilco.answer(&wilco.card().await, "accept").await;
    wilco.task_when(&id, |task| task["round"] == 2 && task["state"] == "ready_for_review").await;
    assert!(wilco.changed(&id).await[0].starts_with("a."));
}
