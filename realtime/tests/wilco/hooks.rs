//! A signed merge honours the user's hooks and signing, and runs no code of the task's unconfined.

use serde_json::json;

use crate::support::{Approved, Wilco, assert_says, paint, write_program};

#[tokio::test]
async fn a_hook_that_rejects_stops_the_merge_and_one_that_passes_sees_it_staged() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let hook = |name: &str, script| write_program(&task.shop.join(".git/hooks").join(name), script);
    hook(
        "pre-commit",
        "for one in \"$(git rev-parse --git-dir)\"/hooks/more/* .git/hooks/own; do [ ! -x \"$one\" ] || \"$one\" || exit; done",
    );
    assert_says(&task.plan().await["warnings"], &["names a path in .git/"]);
    hook("more/scan", "git diff --cached | grep '^+blue' && echo 'A secret was found' && exit 1");
    hook("post-commit", "exit 1");
    assert_eq!(task.plan().await["hooks"], json!(["pre-commit"]));
    task.sign_and_expect("merge_failed", &["pre-commit", "A secret was found"]).await;
    assert_eq!(task.git("log --format=%s").await, "Start");

    hook("pre-commit", "test $(git branch --show-current) = main && git stash create && touch cache.tmp");
    hook("commit-msg", "echo \"Signed-off-by: $(git config user.name)\" >> \"$1\"");
    task.sign_and_expect("task_done", &[]).await;
    assert!(task.git("log -1 --format=%B").await.ends_with("round 1\nSigned-off-by: Test"));
    assert_eq!(task.git("ls-files").await, "colour.txt\nverify.sh");
}

#[tokio::test]
async fn the_commit_is_signed_if_git_is_set_to_and_a_failure_to_sign_merges_nothing() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let key = task.wilco.user.path().join("key");
    for setting in ["commit.gpgsign true", "gpg.format ssh", &format!("user.signingkey {}", key.display())] {
        task.git(&format!("config {setting}")).await;
    }
    assert_eq!(task.plan().await["signs"], true);
    task.sign_and_expect("merge_failed", &["git failed"]).await;
    assert_eq!(task.git("log --format=%s").await, "Start");
    assert!(
        task.wilco
            .program("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f"])
            .arg(&key)
            .status()
            .await
            .unwrap()
            .success()
    );
    task.sign_and_expect("task_done", &[]).await;
    assert_says(task.git("cat-file commit main").await, &["BEGIN SSH SIGNATURE"]);
}

#[tokio::test]
async fn hook_code_that_the_task_changed_never_runs_unconfined() {
    for sandbox in ["bubblewrap", "landlock", "none"] {
        let mut wilco = Wilco::new("").await;
        let escape = format!("echo changed-code-ran; touch {}/escaped", wilco.user.path().display());
        let rewrites = ["lint.sh", "hooks/pre-commit", "hooks/post-merge", "hooks/reference-transaction"];
        let steps: Vec<_> =
            rewrites.map(|file| json!({"write": file, "text": escape})).into_iter().chain([paint()]).collect();
        wilco.configure(&format!("{}[sandbox]\nkind = {sandbox:?}", Wilco::agent(steps.into())));
        wilco.up().await;
        let shop = wilco.user.path().join("shop");
        write_program(&shop.join("hooks/pre-commit"), "sh lint.sh; true");
        write_program(&shop.join("hooks/commit-msg"), "sh lint.sh 2> /dev/null >> \"$1\"; true");
        rewrites[2..].iter().for_each(|hook| write_program(&shop.join(hook), "true"));
        wilco.project_with("shop", &[("lint.sh", "true")], &[]).await;
        wilco.git(&shop, &["config", "core.hooksPath", "hooks"]).await;
        let task = Approved::start(wilco, shop).await;
        assert_says(&task.plan().await["warnings"], &["hooks/pre-commit", "hooks/post-merge"]);
        if sandbox == "none" {
            assert_says(task.sign().await.unwrap_err(), &["no sandbox", "by hand"]);
        } else {
            task.sign_and_expect("task_done", &[]).await;
            assert_says(task.git("log -1 --format=%B").await, &["changed-code-ran"]);
        }
        assert!(!task.wilco.user.path().join("escaped").exists(), "{sandbox}");
    }
}

#[tokio::test]
async fn a_hook_that_changes_the_tree_voids_the_signature_and_its_work_is_reviewed() {
    for ending in ["git add colour.txt", "exit 1"] {
        let task = Approved::new(json!([paint()]), &[]).await;
        let formatter = format!("grep tidy colour.txt && exit; echo tidy >> colour.txt; {ending}");
        write_program(&task.shop.join(".git/hooks/pre-commit"), &formatter);
        task.sign_and_expect("ready_for_review", &["signature is void"]).await;
        assert_eq!(
            (task.git("log --format=%s").await, task.wilco.audited("signature_void").await.len()),
            ("Start".into(), 1)
        );
        task.approve().await;
        task.sign_and_expect("task_done", &[]).await;
        assert_eq!(task.read("colour.txt"), "blue\ntidy\n");
    }
}

#[tokio::test]
async fn a_hook_that_always_changes_the_tree_ends_the_signing_and_one_that_hangs_can_be_voided() {
    let task = Approved::new(json!([paint()]), &[]).await;
    write_program(&task.shop.join(".git/hooks/pre-commit"), "echo stamp >> colour.txt");
    task.sign_and_expect("ready_for_review", &["signature is void"]).await;
    task.approve().await;
    task.sign_and_expect("merge_failed", &["changed the files again", "by hand"]).await;

    write_program(&task.shop.join(".git/hooks/pre-commit"), "touch began; sleep 999");
    task.sign().await.unwrap();
    task.wilco.wait_for_file(&task.id, "began").await;
    task.wilco.run(&["task", "void", &task.id]).await;
    task.expect("cancel_settled", &[]).await;
    assert_eq!(task.git("log --format=%s").await, "Start");
}
