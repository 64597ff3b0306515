//! One whole task, through a combination, a hook and a signed merge, in each kind of repository that git can work in.

use std::path::PathBuf;

use serde_json::json;

use crate::support::{Approved, Wilco, assert_says, in_repository, paint, write_program};

const FILES: [(&str, &str); 3] = [("api/a.txt", "one\n"), ("docs/old.md", "old\n"), ("docs/other.md", "other\n")];

/// `making` turns the ordinary repository `origin`, with two commits, into `shop`.
async fn a_task_is_merged(making: &str) -> Approved {
    a_task_is_merged_with(&[], making).await
}

/// `programs` are folders that come first on the PATH.
async fn a_task_is_merged_with(programs: &[PathBuf], making: &str) -> Approved {
    let steps = json!([
        paint(),
        {"write": "docs/note.md", "text": "new\n"},
        {"write": "docs/old.md", "text": "rewritten\n"},
        {"run": "git status --short api colour.txt > seen.txt && git log --format=%s >> seen.txt"},
    ]);
    let mut wilco = Wilco::new(&format!(
        "{}[sandbox]\nreadable = {}\n",
        Wilco::agent(steps),
        json!(Vec::from_iter(programs.iter().filter_map(|it| it.parent())))
    ))
    .await;
    wilco.programs = programs.to_vec();
    wilco.up().await;
    let origin = wilco.repository("origin", &FILES).await;
    wilco.git(&origin, &["commit", "--allow-empty", "-m", "Second"]).await;
    let made = wilco.program("sh").args(["-ec", making]).current_dir(wilco.user.path()).output().await.unwrap();
    assert!(made.status.success(), "{made:?}");
    let shop = wilco.user.path().join("shop");
    let hooks = wilco.git(&shop, &["rev-parse", "--git-path", "hooks"]).await;
    write_program(&shop.join(hooks).join("commit-msg"), "git diff --cached --name-only >> \"$1\"");
    wilco.add(&shop, &["--verify", "sh verify.sh && test -f docs/note.md"]).await;

    let task = Approved::start(wilco, shop).await;
    assert_eq!(task.wilco.changed(&task.id).await, ["colour.txt", "docs/note.md", "docs/old.md", "seen.txt"]);
    let pack = task.wilco.get(&format!("/v1/tasks/{}", task.id)).await["pack"].take();
    assert!(!pack["warnings"].to_string().contains("uncommitted"), "{pack}");
    task.git("switch main").await;
    task.commit("api/a.txt", "two\n").await;
    task.wilco.run(&["task", "combine", &task.id]).await;
    task.expect("review_approved_waiting_merge", &[]).await;
    task.sign_and_expect("task_done", &[]).await;

    assert_eq!([task.read("colour.txt"), task.read("api/a.txt")], ["blue\n", "two\n"]);
    assert_eq!(task.git("show main:docs/note.md main:docs/old.md main:docs/other.md").await, "new\nrewritten\nother");
    assert_says(task.git("show main:seen.txt").await, &["M colour.txt\nSecond"]);
    assert!(task.git("log -1 --format=%B").await.ends_with("colour.txt\ndocs/note.md\ndocs/old.md\nseen.txt"));
    assert_eq!(task.git("status --short").await, "");
    assert_eq!(task.wilco.run(&["task", "clean", &task.id]).await[0]["cleaned"], true);
    task.git("fsck").await;
    task
}

macro_rules! kinds {
    ($($name:ident: $making:expr,)*) => {$(
        #[tokio::test]
        async fn $name() {
            a_task_is_merged($making).await;
        }
    )*};
}

kinds! {
    sha_256: "git init -b main --object-format=sha256 shop; git -C origin fast-export main | git -C shop fast-import
              git -C shop reset --hard",
    split_index: "git clone origin shop; cd shop; git config core.splitIndex true; git update-index --split-index",
    sparse_index_of_a_partial_clone: "git -C origin config uploadpack.allowFilter true
        git clone --filter=blob:none --sparse \"file://$PWD/origin\" shop; git -C shop sparse-checkout set --sparse-index api",
    objects_borrowed_twice: "git clone --shared origin middle; git clone --shared middle shop",
    shallow_with_its_git_folder_apart: "git clone --depth 1 --separate-git-dir apart \"file://$PWD/origin\" shop",
    worktree_of_a_bare_repository: "git clone --bare origin bare; git -C bare worktree add ../shop main",
    detached_head: "git clone origin shop; git -C shop switch --detach",
    unusual_settings: "git clone -c feature.manyFiles=true -c color.ui=always -c diff.noprefix=true -c log.follow=true \
        -c status.showUntrackedFiles=no -c safe.bareRepository=explicit origin shop",
}

/// Git has had it since 2.45, which is later than some systems' own.
#[tokio::test]
async fn reftable() {
    let pinned = in_repository("target/new-git/bin").canonicalize().expect("`make test` installs it");
    a_task_is_merged_with(&[pinned], "git clone --ref-format=reftable origin shop").await;
}

#[tokio::test]
async fn a_sparse_checkout_stays_sparse() {
    let task = a_task_is_merged("git clone origin shop; git -C shop sparse-checkout set --cone api").await;
    assert!(!task.shop.join("docs").exists());
}

#[tokio::test]
async fn a_branch_called_wilco() {
    let task = a_task_is_merged("git clone origin shop; git -C shop branch wilco").await;
    assert_eq!(task.wilco.get(&format!("/v1/tasks/{}", task.id)).await["branch"], format!("wilco-{}", task.id));
}
