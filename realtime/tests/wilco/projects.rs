//! What real repositories bring: submodules, filters, ignored files, instructions and odd names.

use std::fs;

use serde_json::json;

use crate::support::{Approved, Passkey, Wilco, assert_says, paint};

#[tokio::test]
async fn a_submodule_is_filled_from_the_checkout_or_named_and_an_edit_in_it_blocks_review() {
    let wilco =
        Wilco::running(&Wilco::agent(json!([paint(), {"when": "Meddle", "write": "lib/colour.txt", "text": "x"}])))
            .await;
    let (library, shop) = (wilco.repository("library", &[]).await, wilco.repository("shop", &[]).await);
    wilco.git(&shop, &["-c", "protocol.file.allow=always", "submodule", "add", library.to_str().unwrap(), "lib"]).await;
    wilco.git(&shop, &["commit", "-m", "Add the library"]).await;
    wilco.add(&shop, &["--verify", "grep red lib/colour.txt"]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.changed(&id).await, ["colour.txt"]);
    wilco.run(&["task", "changes", &id, "Meddle"]).await;
    wilco.expect_state(&id, "blocked", &["changed the submodule lib"]).await;

    wilco.git(&shop, &["submodule", "deinit", "lib"]).await;
    let task = wilco.run(&["task", "show", &wilco.start_task("shop").await]).await;
    assert_says(&task["pack"]["warnings"], &["submodule lib will be empty"]);
}

#[tokio::test]
async fn a_missing_filter_program_is_named_leaves_nothing_behind_and_a_retry_works() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project_with("shop", &[(".gitattributes", "*.bin filter=big"), ("a.bin", "pointer")], &[]).await;
    let id = wilco.start_task("shop").await;
    assert_says(&wilco.settled(&id).await["pack"]["warnings"], &["big filter", "only pointers"]);

    for (key, value) in [("smudge", "no-such-program smudge"), ("clean", "tr A-Z a-z"), ("required", "true")] {
        wilco.git(&shop, &["config", &format!("filter.big.{key}"), value]).await;
    }
    let id = wilco.start_task("shop").await;
    assert_says(
        &wilco.expect_state(&id, "failed", &["needs no-such-program"]).await["pack"]["warnings"],
        &["no-such-program"],
    );
    assert!(!wilco.git(&shop, &["branch"]).await.contains(&id) && !wilco.in_worktree(&id, "").exists());
    wilco.git(&shop, &["config", "filter.big.smudge", "tr a-z A-Z"]).await;
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(
        (wilco.read(&id, "a.bin").unwrap(), wilco.changed(&id).await),
        ("POINTER".into(), vec!["colour.txt".into()])
    );
}

#[tokio::test]
async fn only_accepted_ignored_files_are_copied_and_none_enters_the_snapshot() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"write": ".gitignore", "text": ""}]))).await;
    let (odd, file) = ("clés [1]*/résumé 提出.txt", "[setup]\ncopy = [\"other.txt\"]");
    let files = [
        (".gitignore", ".env\nclés*\nother.txt"),
        (".env", "KEY=1"),
        (odd, "2"),
        ("other.txt", "3"),
        (".wilco/project.toml", file),
    ];
    let flags = ["--copy", ".env", "--copy", odd, "--verify", "cat .env clés*/*"];
    let shop = wilco.project_with("My Café", &files, &flags).await;
    let id = wilco.start_task("My Café").await;
    wilco.expect_state(&id, "ready_for_review", &[]).await;
    assert_eq!(wilco.changed(&id).await, [".gitignore", "colour.txt"]);
    assert_eq!(
        [".env", odd, "other.txt"].map(|file| wilco.read(&id, file)),
        [Some("KEY=1".into()), Some("2".into()), None]
    );
    assert_says(
        wilco.fail(&["project", "add", shop.to_str().unwrap(), "--copy", "../.gitconfig", "--yes"]).await,
        &["inside the project"],
    );
}

#[tokio::test]
async fn a_package_that_only_the_checkout_has_is_not_found_and_the_base_shows_it() {
    let mut wilco = Wilco::new(&Wilco::agent(json!([paint()]))).await;
    wilco.env.push(("PATH", format!("{}:/usr/bin:/bin", Wilco::node().parent().unwrap().display())));
    wilco.up().await;
    let files = [(".gitignore", "node_modules"), ("node_modules/theirs/index.js", "")];
    wilco.project_with("shop", &files, &["--verify", "node -r theirs -e 0"]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "blocked", &["still fails"]).await;
    assert_says(&wilco.run(&["task", "review", &id]).await["base_verify"][1]["output"], &["Cannot find module"]);
}

#[tokio::test]
async fn failed_setup_a_broken_project_file_and_an_exposed_token_block_with_the_next_step() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project_with("shop", &[], &["--setup", "echo Out of paint; false"]).await;
    let id = wilco.start_task("shop").await;
    wilco.expect_state(&id, "blocked", &["Setup failed", "Out of paint"]).await;
    fs::set_permissions(wilco.home().join("token"), std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "blocked", &["chmod 600"]).await;
    fs::create_dir(shop.join(".wilco")).unwrap();
    fs::write(shop.join(".wilco/project.toml"), "[verify").unwrap();
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "blocked", &["project.toml: line 1"]).await;
}

#[tokio::test]
async fn work_that_is_not_code_gets_a_folder_and_the_prompt_carries_what_is_known() {
    let wilco = Wilco::running(&Wilco::agent(json!([{"write": "essay.md", "text": "{prompt}"}]))).await;
    let project = wilco.run(&["project", "new", "Essays"]).await;
    let (folder, knowledge) = (
        project["path"].as_str().unwrap().as_ref(),
        wilco.home().join("knowledge").join(project["id"].as_str().unwrap()),
    );
    fs::create_dir_all(&knowledge).unwrap();
    fs::write(knowledge.join("readers.md"), "The readers are painters.").unwrap();
    fs::write(std::path::Path::join(folder, "CLAUDE.md"), "Use short words.").unwrap();
    wilco.git(folder, &["add", "-A"]).await;
    wilco.git(folder, &["commit", "-m", "Rules"]).await;
    fs::write(folder.join("draft.md"), "").unwrap();
    let id = wilco.start_task("essays").await;
    assert_says(&wilco.expect_state(&id, "ready_for_review", &[]).await["pack"]["warnings"], &["uncommitted"]);
    assert_says(wilco.read(&id, "essay.md").unwrap(), &["The readers are painters.", "Use short words."]);
}

#[tokio::test]
async fn a_worktree_that_git_has_forgotten_is_not_deleted() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"stop": "refusal"}]))).await;
    let (shop, id) = (wilco.project("shop").await, wilco.start_task("shop").await);
    wilco.settled(&id).await;
    fs::remove_dir_all(shop.join(".git/worktrees")).unwrap();
    wilco.run(&["task", "retry", &id]).await;
    wilco.expect_state(&id, "blocked", &["no longer knows"]).await;
    assert_eq!(wilco.read(&id, "colour.txt").unwrap(), "blue\n");
}

#[tokio::test]
async fn a_moved_project_keeps_all_that_it_has_whether_it_is_added_again_or_pointed_there() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let shop = wilco.project("shop").await;
    wilco.run(&["memory", "add", "Prices are in cents", "--project", "shop"]).await;
    let id = wilco.start_task("shop").await;
    wilco.settled(&id).await;
    let [store, market] = ["store", "market"].map(|name| shop.with_file_name(name));
    fs::rename(&shop, &store).unwrap();
    assert_says(&wilco.run(&["task", "review", &id]).await["problem"], &["is gone", "Projects page"]);
    assert_eq!(wilco.run(&["project", "list"]).await[0]["missing"], true);
    wilco.add(&store, &["--verify", "sh verify.sh"]).await;
    assert_eq!(wilco.changed(&id).await, ["colour.txt"]);

    fs::rename(&store, &market).unwrap();
    let other = wilco.repository("other", &[("README", "")]).await;
    assert_says(wilco.fail(&["project", "move", "shop", other.to_str().unwrap()]).await, &["none of the history"]);
    wilco.run(&["project", "move", "shop", market.to_str().unwrap()]).await;
    let projects = wilco.run(&["project", "list"]).await;
    assert_eq!(json!([projects[0]["name"], projects[0]["missing"], projects[1]]), json!(["shop", false, null]));
    assert_says(wilco.run(&["memory", "search", "prices", "--project", "shop"]).await, &["cents"]);
    assert_eq!(wilco.run(&["project", "rename", "shop", "market"]).await["name"], "market");
    assert_says(wilco.run(&["memory", "search", "prices", "--project", "market"]).await, &["cents"]);
    wilco.run(&["task", "changes", &id, "Once more"]).await;
    let task = Approved { passkey: Passkey::enrolled(&wilco).await, wilco, shop: market, id };
    task.approve().await;
    task.sign_and_expect("task_done", &[]).await;
    assert_eq!(task.read("colour.txt"), "blue\n");
}

#[tokio::test]
async fn a_deleted_project_stops_no_cleaning_and_can_be_removed() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint()]))).await;
    let (shop, blog) = (wilco.project("shop").await, wilco.project("blog").await);
    let ids = [wilco.start_task("shop").await, wilco.start_task("blog").await];
    for id in &ids {
        wilco.settled(id).await;
    }
    fs::remove_dir_all(shop).unwrap();
    assert_says(wilco.fail(&["project", "remove", "shop", "--yes"]).await, &[&ids[0], "void"]);
    for id in &ids {
        wilco.run(&["task", "cancel", id]).await;
        wilco.expect_state(id, "cancel_settled", &[]).await;
    }
    assert_eq!(wilco.run(&["task", "clean"]).await, json!([]), "both hold work");
    for id in &ids {
        wilco.run(&["task", "clean", id, "--discard"]).await;
    }
    assert!(ids.iter().all(|id| !wilco.in_worktree(id, "").exists()));

    wilco.run(&["memory", "add", "Posts are short", "--project", "blog"]).await;
    for name in ["shop", "blog"] {
        wilco.run(&["project", "remove", name, "--yes"]).await;
    }
    assert_eq!(wilco.run(&["project", "list"]).await, json!([]));
    wilco.add(&blog, &["--verify", "sh verify.sh"]).await;
    assert_says(wilco.run(&["memory", "search", "posts", "--project", "blog"]).await, &["short"]);
}

#[tokio::test]
async fn a_package_file_that_does_not_parse_is_named() {
    let wilco = Wilco::running("").await;
    let shop = wilco.repository("shop", &[("package.json", "{\"scripts\": {\"test\": \"ava\",}}")]).await;
    let preview = wilco.post("/v1/projects/inspect", json!({"path": shop})).await.unwrap();
    assert_says(&preview["warnings"], &["package.json", "trailing comma", "line 1"]);
}

#[tokio::test]
async fn repositories_in_the_home_folder_are_offered_and_a_search_covers_every_project() {
    let wilco = Wilco::running("").await;
    let (shop, blog) = (wilco.project("shop").await, wilco.repository("code/blog", &[]).await);
    for hidden in [".cache/tool", "shop/inner", "a/b/c/deep"] {
        fs::create_dir_all(wilco.user.path().join(hidden).join(".git")).unwrap();
    }
    fs::File::open(blog.join(".git")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let found = wilco.get("/v1/repositories").await;
    assert_eq!(json!([found[0]["name"], found[1]["name"], found[2]]), json!(["shop", "blog", null]), "{shop:?}");

    wilco.run(&["memory", "add", "Acme is our supplier", "--project", "shop"]).await;
    wilco.run(&["note", "Pay the supplier"]).await;
    assert_eq!(wilco.get("/v1/search?q=supplier").await.as_array().unwrap().len(), 2);
    let remembered = wilco.run(&["memory", "search", "supplier"]).await;
    assert_eq!(json!([remembered[0]["text"], remembered[1]]), json!(["Acme is our supplier", null]));
}
