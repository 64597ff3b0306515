//! A kept branch is ready for a pull request.

use std::fs;

use serde_json::json;

use crate::support::{Approved, Wilco, assert_says, paint, write_program};

#[tokio::test]
async fn a_kept_branch_has_the_repositorys_style_and_hooks_and_one_command_opens_it() {
    let steps = json!([
        {"unless": "darker", "write": "colour.txt", "text": "blue\n"},
        {"when": "darker", "write": "colour.txt", "text": "dark blue\n"},
        {"when": "darker", "say": "COMMIT: Darken the blue"},
        {"unless": "darker", "say": "DECISION: Used plain blue BECAUSE: none was named\nCOMMIT: `Repair the shop's $(colour)`"},
    ]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let shop = wilco.project("My Café").await;
    for subject in ["feat: add a door", "fix(door): oil the hinge"] {
        wilco.git(&shop, &["commit", "--allow-empty", "-m", subject]).await;
    }
    let task = Approved::start(wilco, shop).await;
    task.git("init --bare ../github.git").await;
    task.git("remote add origin ../github.git").await;
    let (hook, tools) = (task.shop.join(".git/hooks/commit-msg"), task.wilco.user.path().join("tools"));
    write_program(
        &hook,
        r#"grep -q WIP "$1" && echo 'No drafts' && exit 1; printf '\nOn: %s\n' "$(git branch --show-current)" >> "$1""#,
    );
    assert_says(task.wilco.fail(&["task", "keep", &task.id, "-m", "WIP"]).await, &["commit-msg", "No drafts"]);
    assert_says(task.wilco.fail(&["task", "keep", &task.id, "--branch", "main"]).await, &["exists already"]);
    assert_says(task.wilco.fail(&["task", "keep", &task.id, "--branch", "a..b"]).await, &["no name for a branch"]);

    let branch = "fix/repair-shops-colour";
    let keep_and_paste = async || {
        let kept = task.wilco.run(&["task", "keep", &task.id]).await["pull_request"].take();
        let mut shell = task.wilco.program("sh");
        shell.env("PATH", format!("{}:/usr/bin:/bin", tools.display())).args(["-c", kept["command"].as_str().unwrap()]);
        assert!(shell.output().await.unwrap().status.success(), "{kept}");
        task.git(&format!("log --format=%s main..origin/{branch}")).await
    };
    write_program(&tools.join("gh"), r#"printf '%s\n' "$@" > ~/asked; for last; do :; done; cat "$last" >> ~/asked"#);
    assert_eq!(keep_and_paste().await, "fix: repair the shop's $(colour)");
    assert_says(
        task.git(&format!("log -1 --format=%an:%b {branch}")).await,
        &["Test:Paint it blue", &format!("On: {branch}")],
    );
    let asked = fs::read_to_string(task.wilco.user.path().join("asked")).unwrap();
    let arguments = format!("pr\ncreate\n--base\nmain\n--head\n{branch}\n--title\nfix: repair the shop's $(colour)\n");
    assert_says(
        asked,
        &[
            &arguments,
            "- colour.txt says blue (no check covers it)",
            "- `sh verify.sh`: passed",
            "Used plain blue, because none was named",
        ],
    );

    assert_says(task.wilco.fail(&["task", "keep", &task.id, "-m", "Other"]).await, &["holds the work already"]);

    // A later round adds a commit, so that no push has to be forced.
    task.wilco.run(&["task", "changes", &task.id, "Make it darker"]).await;
    task.approve().await;
    assert_eq!(keep_and_paste().await, "feat: darken the blue\nfix: repair the shop's $(colour)");
    assert_eq!(task.git(&format!("diff {branch} wilco/{}", task.id)).await, "");
    task.git(&format!("merge --squash {branch}")).await;
    task.git("commit -m Squashed").await;
    assert_eq!(task.wilco.run(&["task", "merged", &task.id]).await["state"], "task_done");
}

#[tokio::test]
async fn a_kept_commit_is_signed_and_a_hook_that_changes_files_brings_the_task_back_to_review() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let signer = task.wilco.user.path().join("signer");
    write_program(
        &signer,
        r"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nmine\n-----END PGP SIGNATURE-----\n'",
    );
    task.git("config commit.gpgsign true").await;
    task.git(&format!("config gpg.program {}", signer.display())).await;
    write_program(&task.shop.join(".git/hooks/pre-commit"), "echo 'blue, formatted' > colour.txt");
    assert_says(task.wilco.fail(&["task", "keep", &task.id]).await, &["hook changed the files"]);
    task.approve().await;
    task.wilco.run(&["task", "keep", &task.id, "--branch", "paint"]).await;
    assert_says(task.git("cat-file commit paint").await, &["gpgsig", "Paint it blue"]);
    assert_eq!(task.git("show paint:colour.txt").await, "blue, formatted");
}
