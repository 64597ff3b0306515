//! A signed merge loses nothing of the user's, and lands where the pack said.

use std::fs;

use serde_json::json;

use crate::support::{Approved, Call, Wilco, assert_says, paint, write_program};

#[tokio::test]
async fn a_merge_keeps_unrelated_edits_and_names_that_are_not_ascii() {
    let steps = json!([paint(), {"run": "mv 'old name.md' 'résumé 提出.md'"}]);
    let task = Approved::new(steps, &[("b.txt", "one\n"), ("c.txt", "one\n"), ("old name.md", "cv\n")]).await;
    let review = task.wilco.run(&["task", "review", &task.id]).await;
    assert_eq!(
        (&review["files"][1]["path"], &review["files"][1]["old_path"]),
        (&json!("résumé 提出.md"), &json!("old name.md"))
    );
    let briefing = task.wilco.get(&format!("/v1/tasks/{}/briefing", task.id)).await;
    assert_says(&briefing["walkthrough"], &["colour.txt; résumé 提出.md"]);
    ["b.txt", "c.txt", "new.txt"].iter().for_each(|file| task.write(file, "unsaved\n"));
    task.git("add c.txt").await;
    // Looking must not write the index, even to refresh a file's time.
    let touched = fs::File::options().write(true).open(task.shop.join("colour.txt")).unwrap();
    touched.set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = fs::read(task.shop.join(".git/index")).unwrap();
    assert!(task.plan().await["obstacle"].is_null() && fs::read(task.shop.join(".git/index")).unwrap() == index);

    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(["colour.txt", "résumé 提出.md", "b.txt"].map(|file| task.read(file)), ["blue\n", "cv\n", "unsaved\n"]);
    assert_eq!(task.git("status --short").await, "M b.txt\nM  c.txt\n?? new.txt");
    assert_eq!(task.git("rev-parse main^{tree}").await, review["proof"]["tree"]);
    assert_says(
        task.git("log --format=%an:%B").await,
        &["Test:Paint it blue\n", "- colour.txt says blue", "Test:Start"],
    );
    assert_eq!(task.wilco.log(&task.id, "verify").await.last().unwrap(), "Before the merge, sh verify.sh: passed");
    assert_eq!(task.wilco.audited("merge_signed").await[0]["tree"], review["proof"]["tree"]);
    assert_eq!(Call::text(&task.wilco).await.expect("callback").await["text"], "Delivered to main: Paint it blue.");
    assert_eq!(task.wilco.run(&["task", "clean", &task.id]).await[0]["cleaned"], true);
}

#[tokio::test]
async fn an_overlap_refuses_by_name_and_changes_nothing() {
    let writes =
        [".gitignore", "local.cfg", "docs/new.md", "built"].map(|file| json!({"write": file, "text": "other\n"}));
    let steps = writes.into_iter().chain([paint()]).collect();
    let task = Approved::new(steps, &[(".gitignore", "local.cfg\nbuilt/\n")]).await;
    let before = task.git("rev-parse main").await;
    for (file, preparation, undo) in [
        ("colour.txt", "status", "checkout colour.txt"),
        ("colour.txt", "add colour.txt", "reset --hard"),
        ("local.cfg", "check-ignore local.cfg", "clean -fdx"),
        ("built/cache", "check-ignore built", "clean -fdx"),
        ("docs", "status", "clean -fdx"),
        ("docs/new.md", "status", "clean -fdx"),
        ("colour.txt", "update-index --assume-unchanged colour.txt", "status"),
    ] {
        let signed_earlier = task.passkey.sign_merge(&task.wilco, &task.id).await.unwrap();
        task.write(file, "mine\n");
        task.git(preparation).await;
        let status = task.git("status --short --ignored").await;
        assert_says(&task.plan().await["obstacle"], &[file, "My Café"]);
        assert_says(task.sign().await.unwrap_err(), &[file, "My Café"]);
        task.wilco.post(&format!("/v1/tasks/{}/merge", task.id), signed_earlier).await.unwrap();
        task.expect("merge_failed", &[file]).await;
        assert_eq!((task.read(file), task.git("rev-parse main").await), ("mine\n".into(), before.clone()));
        assert_eq!(task.git("status --short --ignored").await, status);
        task.git(undo).await;
    }
}

#[tokio::test]
async fn a_moved_target_is_combined_and_verified_and_the_signature_is_for_that_tree() {
    let task = Approved::new(json!([paint()]), &[]).await;
    let (first, stale) = (task.plan().await, task.passkey.sign_merge(&task.wilco, &task.id).await.unwrap());
    task.commit("later.txt", "mine\n").await;
    assert_eq!(task.plan().await["target_moved"], true);
    assert_says(task.sign().await.unwrap_err(), &["main has moved"]);

    task.wilco.post(&format!("/v1/tasks/{}/merge", task.id), stale).await.unwrap();
    task.expect("review_approved_waiting_merge", &[]).await;
    assert_says(&Call::text(&task.wilco).await.expect("callback").await["text"], &["Ready for your signature"]);
    assert_eq!(
        (task.read("colour.txt"), task.wilco.changed(&task.id).await),
        ("red\n".into(), vec!["colour.txt".into()])
    );
    assert_ne!(task.plan().await["tree"], first["tree"]);

    task.git("rm later.txt").await;
    task.write("kept.txt", "mine\n");
    task.git("add kept.txt").await;
    task.git("commit --amend -m Rewritten").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.expect("review_approved_waiting_merge", &[]).await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(task.git("ls-files").await, "colour.txt\nkept.txt\nverify.sh");
    assert_eq!(
        (task.git("log --format=%s").await, task.read("colour.txt")),
        ("Paint it blue\nRewritten\nStart".into(), "blue\n".into())
    );
}

#[tokio::test]
async fn a_conflict_or_a_red_combination_goes_back_to_the_agent_as_a_new_round() {
    let steps = json!([
        {"unless": "The last attempt", "run": "echo blue > colour.txt; echo edited > gone.txt"},
        {"when": "these files conflict: colour.txt, gone.txt", "run": "cp colour.txt seen.txt"},
        {"when": "have colour.txt dealt with", "write": "colour.txt", "text": "greenish blue\n"},
        {"when": "Mend the work, not the check", "write": "trim.txt", "text": "white\n"},
    ]);
    let task = Approved::new(steps, &[("gone.txt", "one\n")]).await;
    task.git("rm gone.txt").await;
    task.commit("colour.txt", "green\n").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.expect("blocked", &["conflict is unresolved"]).await;
    assert_says(task.wilco.read(&task.id, "seen.txt").unwrap(), &["<<<<<<< ", "\ngreen\n=======\nblue\n>>>>>>> "]);
    assert_eq!(task.git("status --short").await, "");
    task.wilco.run(&["task", "retry", &task.id]).await;
    assert_eq!(task.expect("ready_for_review", &["conflict with main went to the agent"]).await["round"], 2);
    task.approve().await;

    task.commit("verify.sh", "grep blue colour.txt && grep white trim.txt\n").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    assert_eq!(task.expect("ready_for_review", &["mended a check"]).await["round"], 3);
    task.approve().await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(["colour.txt", "trim.txt"].map(|file| task.read(file)), ["greenish blue\n", "white\n"]);
}

#[tokio::test]
async fn what_git_calls_a_conflict_never_keeps_the_approval_or_counts_as_merged() {
    for (adds, on_main, state) in [
        ("deploy", "WRITE deploy/f; WRITE deploy.md", "blocked"),
        ("x/g", "rm -r x; WRITE x", "blocked"),
        ("x/g", "mv x y", "ready_for_review"),
    ] {
        let steps = json!([{"unless": "The last attempt", "write": adds, "text": "the task's\n"}]);
        let task = Approved::new(steps, &[("x/f", "one\n"), ("verify.sh", "true")]).await;
        for line in on_main.split("; ") {
            match line.strip_prefix("WRITE ") {
                Some(file) => task.write(file, "mine\n"),
                None => drop(task.git(line).await),
            }
        }
        task.git("add -A").await;
        task.git("commit -m Mine").await;
        assert_says(task.wilco.fail(&["task", "merged", &task.id]).await, &["does not hold"]);
        task.wilco.run(&["task", "combine", &task.id]).await;
        assert_eq!(task.expect(state, &["conflict"]).await["round"], 2, "{on_main}");
    }
}

#[tokio::test]
async fn a_combination_keeps_modes_and_after_a_restart_takes_nothing_that_setup_wrote() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let setup = "[ -e later.txt ] || exit 0; echo junk > made.tmp; echo junk > later.txt; mkdir ~/.cache/once && sleep 999; true";
    let shop = wilco.project_with("shop", &[], &["--setup", setup]).await;
    let mut task = Approved::start(wilco, shop).await;
    task.git("update-index --chmod=+x colour.txt").await;
    task.commit("later.txt", "mine\n").await;
    task.git("checkout .").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.wilco.wait_for_file(&task.id, "made.tmp").await;
    task.wilco.crash_and_restart().await;
    task.expect("review_approved_waiting_merge", &[]).await;
    assert_eq!(task.wilco.changed(&task.id).await, ["colour.txt"]);
    task.sign_and_expect("task_done", &[]).await;
    assert_says(task.git("ls-tree main colour.txt").await, &["100755"]);
}

#[tokio::test]
async fn a_combination_waits_for_a_submodule_commit_that_is_not_here() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let (library, shop) = (wilco.repository("library", &[]).await, wilco.repository("shop", &[]).await);
    wilco.git(&shop, &["-c", "protocol.file.allow=always", "submodule", "add", library.to_str().unwrap(), "lib"]).await;
    wilco.git(&shop, &["commit", "-m", "Library"]).await;
    wilco.add(&shop, &["--verify", "sh verify.sh"]).await;
    let task = Approved::start(wilco, shop).await;
    task.git(&format!("update-index --cacheinfo 160000,{},lib", "1".repeat(40))).await;
    task.git("commit -m Bump").await;
    assert_says(task.wilco.fail(&["task", "combine", &task.id]).await, &["newer lib", "git submodule update"]);
}

#[tokio::test]
async fn the_merge_goes_to_the_packs_target_wherever_that_is_checked_out() {
    let task = Approved::new(json!([paint()]), &[]).await;
    task.git("switch -c release").await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!([task.git("show main:colour.txt").await, task.git("show release:colour.txt").await], ["blue", "red"]);
    assert_eq!((task.read("colour.txt"), task.git("status --short").await), ("red\n".into(), String::new()));

    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let (first, linked) = (wilco.repository("first", &[]).await, wilco.user.path().join("linked"));
    wilco.git(&first, &["worktree", "add", "-b", "feature", "../linked"]).await;
    wilco.add(&linked, &["--verify", "sh verify.sh"]).await;
    let task = Approved::start(wilco, linked).await;
    task.git("switch --detach").await;
    task.wilco.git(&first, &["switch", "feature"]).await;
    task.wilco.git(&first, &["-c", "sequence.editor=echo break >", "rebase", "-i", "--root"]).await;
    assert_says(task.sign().await.unwrap_err(), &["middle of something", "first"]);
    task.wilco.git(&first, &["rebase", "--abort"]).await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(
        (fs::read_to_string(first.join("colour.txt")).unwrap(), task.read("colour.txt")),
        ("blue\n".into(), "red\n".into())
    );
}

#[tokio::test]
async fn a_check_that_fails_the_second_time_stops_the_merge() {
    let once = "grep blue colour.txt && mkdir ~/.cache/passed\n";
    let task = Approved::new(json!([paint()]), &[("verify.sh", once)]).await;
    task.sign_and_expect("merge_failed", &["The check", "File exists"]).await;
    assert_eq!(task.git("log --format=%s").await, "Start");
    assert_eq!(Call::text(&task.wilco).await.expect("callback").await["reason"], "merge_failed");
}

#[tokio::test]
async fn after_a_crash_the_restart_finishes_or_reports_the_update_of_the_checkout() {
    for (crash_at, edit_meanwhile) in [("update-ref -m", false), ("read-tree -m -u", false), ("read-tree -m -u", true)]
    {
        let mut task = Approved::new(json!([paint()]), &[]).await;
        let tools = task.wilco.user.path().join("tools");
        let dying_git =
            format!("case \"$*\" in *'{crash_at}'*) kill -9 $PPID; exit 1;; esac\nexec /usr/bin/git \"$@\"");
        write_program(&tools.join("git"), &dying_git);
        task.wilco.env.push(("PATH", format!("{}:/usr/bin:/bin", tools.display())));
        task.wilco.crash_and_restart().await;
        task.sign().await.unwrap();
        task.wilco.died().await;
        assert_eq!(task.read("colour.txt"), "red\n");
        if edit_meanwhile {
            task.write("colour.txt", "mine\n");
        }
        task.wilco.env.clear();
        task.wilco.up().await;
        let delivered = task.expect("task_done", &[]).await;
        assert_eq!(task.git("log --format=%s").await, "Paint it blue\nStart");
        if edit_meanwhile {
            assert_says(&delivered["reason"], &["not brought up to date", "colour.txt", "git read-tree"]);
            assert_eq!(
                (task.read("colour.txt"), json!(task.wilco.titles("blue").await)),
                ("mine\n".into(), json!([delivered["reason"]]))
            );
        } else {
            assert_eq!((task.read("colour.txt"), task.git("status --short").await), ("blue\n".into(), String::new()));
        }
    }
}

#[tokio::test]
async fn a_merge_by_hand_is_recognised_in_every_form_unless_it_was_undone() {
    let (moved, later) = ("commit --allow-empty -m Moved", "EDIT; commit -am Later");
    for (by_hand, delivered) in [
        ("merge --ff-only TASK".to_owned(), true),
        (format!("{moved}; merge --no-edit TASK; {later}"), true),
        (format!("{moved}; merge --squash TASK; commit -m Squashed"), true),
        (format!("merge --squash TASK; commit -m Squashed; {later}"), true),
        (format!("{moved}; cherry-pick TASK"), true),
        (format!("{later}; merge --squash -X ours TASK; commit --no-edit"), true),
        ("update-ref refs/remotes/origin/main TASK; remote add origin ../none; branch -u origin/main".to_owned(), true),
        ("merge --squash TASK".to_owned(), false),
        ("merge --no-edit -s ours TASK --no-ff".to_owned(), false),
        ("merge TASK; revert --no-edit HEAD".to_owned(), false),
        ("checkout TASK colour.txt; commit -m Half".to_owned(), false),
        ("switch -c release; merge TASK".to_owned(), false),
        (later.to_owned(), false),
        (format!("merge --squash TASK; commit -m Squashed; revert --no-edit HEAD; {later}"), false),
    ] {
        let task = Approved::new(json!([paint(), {"write": "new.txt", "text": "new\n"}]), &[]).await;
        for line in by_hand.replace("TASK", &format!("wilco/{}", task.id)).split("; ") {
            match line {
                "EDIT" => task.write("colour.txt", "teal\n"),
                line => drop(task.git(line).await),
            }
        }
        let answer = task.wilco.post(&format!("/v1/tasks/{}/merged", task.id), json!({})).await;
        assert_eq!(answer.is_ok(), delivered, "{by_hand}: {answer:?}");
        task.expect(if delivered { "task_done" } else { "review_approved_waiting_merge" }, &[]).await;
    }
}

#[tokio::test]
async fn a_kept_branch_shows_its_push_command_and_its_merge_is_noticed_unasked() {
    let mut task = Approved::new(json!([paint()]), &[]).await;
    task.git("init --bare ../remote.git").await;
    task.git("remote add team ../remote.git").await;
    task.git("push -u team main").await;
    let kept = task.wilco.run(&["task", "keep", &task.id]).await;
    assert_says(&kept["push_command"], &[&format!("My Café' push --set-upstream team wilco/{}", task.id)]);
    assert_eq!((task.wilco.titles("gray").await.len(), task.git("ls-remote team").await.lines().count()), (1, 1));
    task.git(&format!("merge --squash wilco/{}", task.id)).await;
    task.git("commit -m Squashed").await;
    task.wilco.crash_and_restart().await;
    task.wilco.task_when(&task.id, |task| task["state"] == "task_done").await;
}
