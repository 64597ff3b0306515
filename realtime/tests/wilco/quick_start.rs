//! The base is checked once and beside the agent, and a setup is reused without leaking.

use std::{fs, path::Path};

use serde_json::json;

use crate::support::{Wilco, assert_says, eventually, paint};

/// The lines of a file in the cache that setup and verify share.
fn runs(wilco: &Wilco, name: &str) -> Vec<String> {
    let caches = fs::read_dir(wilco.home().join("caches")).unwrap().flatten();
    let text: String =
        caches.filter_map(|project| fs::read_to_string(project.path().join("cache").join(name)).ok()).collect();
    text.lines().map(str::to_owned).collect()
}

async fn commit(wilco: &Wilco, repository: &Path, file: &str, text: &str) {
    fs::write(repository.join(file), text).unwrap();
    wilco.git(repository, &["add", "-A"]).await;
    wilco.git(repository, &["commit", "-m", "Mine"]).await;
}

#[tokio::test]
async fn the_agent_starts_while_the_base_is_checked_and_no_tree_is_checked_as_a_base_twice() {
    let check = "cat colour.txt >> ~/.cache/checked\ngrep -q blue colour.txt || until [ -e ~/.cache/go ]; do sleep 0.05; done\n";
    let wilco = Wilco::running(&Wilco::agent(json!([{"run": "echo blue $(basename $PWD) > colour.txt"}]))).await;
    let shop = wilco.project_with("shop", &[("verify.sh", check)], &[]).await;
    let ids = [wilco.start_task("shop").await, wilco.start_task("shop").await];
    eventually("both agents", async || (runs(&wilco, "checked").len() == 3).then_some(())).await;
    let cache = fs::read_dir(wilco.home().join("caches")).unwrap().flatten().next().unwrap().path();
    fs::write(cache.join("cache/go"), "").unwrap();
    for id in &ids {
        wilco.expect_state(id, "ready_for_review", &[]).await;
        assert_eq!(wilco.run(&["task", "review", id]).await["base_verify"][0]["passed"], true);
    }
    wilco.git(&shop, &["merge", &format!("wilco/{}", ids[0])]).await;
    let third = wilco.start_task("shop").await;
    wilco.expect_state(&third, "ready_for_review", &[]).await;
    let checked = runs(&wilco, "checked");
    assert_eq!((checked.len(), checked.iter().filter(|colour| *colour == "red").count()), (4, 1), "{checked:?}");
    assert_eq!(fs::read_dir(wilco.home().join("worktrees")).unwrap().count(), 3);
}

#[tokio::test]
async fn a_setup_is_reused_for_the_same_lock_files_and_no_task_sees_what_another_did_to_it() {
    let setup = "echo ran >> ~/.cache/set-up\nmkdir -p deps; cp deps.lock deps/version; echo $PWD/src > deps/path; ln -s $PWD deps/link\n";
    let steps = json!([paint(), {"run": "cat deps/version deps/path deps/link/colour.txt > seen; grep -q red other.txt && echo mine >> deps/version; true"}]);
    let wilco = Wilco::running(&Wilco::agent(steps)).await;
    let files = [("install.sh", setup), ("deps.lock", "1\n"), (".gitignore", "deps/\n"), ("other.txt", "red\n")];
    let shop = wilco.project_with("shop", &files, &["--setup", "sh install.sh"]).await;
    let run = async |version: &str| {
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        let own = wilco.in_worktree(&id, "").canonicalize().unwrap();
        assert_eq!(wilco.read(&id, "seen").unwrap(), format!("{version}\n{}/src\nblue\n", own.display()));
        (runs(&wilco, "set-up").len(), wilco.log(&id, "setup").await)
    };
    // The second run mends what the agent changed.
    assert_eq!(run("1").await.0, 2);
    commit(&wilco, &shop, "other.txt", "green\n").await;
    let (count, log) = run("1").await;
    assert_says(format!("{count} {log:?}"), &["2 [", "reused"]);
    commit(&wilco, &shop, "deps.lock", "2\n").await;
    assert_eq!(run("2").await.0, 3);
}

#[tokio::test]
async fn what_a_setup_built_from_the_sources_is_not_given_to_another_tree() {
    let wilco = Wilco::running(&Wilco::agent(json!([paint(), {"run": "cp dist/all seen"}]))).await;
    let files = [("a.src", "one\n"), (".gitignore", "dist/\n")];
    let shop = wilco.project_with("shop", &files, &["--setup", "mkdir -p dist; cat *.src > dist/all"]).await;
    for text in ["two\n", "three\n"] {
        commit(&wilco, &shop, "a.src", text).await;
        let id = wilco.start_task("shop").await;
        wilco.expect_state(&id, "ready_for_review", &[]).await;
        assert_eq!(wilco.read(&id, "seen").unwrap(), text);
    }
}
