use std::{fs, os::unix::fs::symlink, path::PathBuf, pin::Pin, sync::Mutex};

use super::*;
use crate::testing::{Scratch, git};

struct Shop {
    scratch: Scratch,
    root: PathBuf,
}

impl Shop {
    async fn new(config: &str) -> Self {
        let scratch = Scratch::new(config);
        let shop = Self { root: scratch.repository("shop"), scratch };
        for (file, text) in [
            (
                "README.md",
                "\u{feff}# Shop\r\n\r\nIt sells kites.\r\n\r\n```\r\nexport API_KEY=sk-invented0Key\r\n```\r\n",
            ),
            (
                "Cargo.toml",
                "[package]\nname = \"kiteshop\"\n[dependencies]\naxum = \"1\"\ntokio-util = \"1\"\nsure = \"1\"\n",
            ),
            (".cursor/rules/style.mdc", "Use short names."),
            ("src/main.rs", "fn main() { needle() }\n"),
            ("src/token/mod.rs", "fn needle() {}\n"),
            (".gitignore", "target/\n"),
            (".ignore", "vendor/\n"),
            ("target/out.rs", "needle"),
            ("vendor/lib.rs", "needle"),
            (".env", "needle=1"),
            ("config/secrets.yaml", "needle: 1"),
            ("../outside/AGENTS.md", "needle"),
        ] {
            shop.write(file, text);
        }
        for (link, target) in [
            ("AGENTS.md", "../outside/AGENTS.md"),
            ("out", "../outside"),
            ("CLAUDE.md", ".env"),
            ("main.rs", "src/main.rs"),
            ("loop", "loop"),
        ] {
            symlink(target, shop.root.join(link)).unwrap();
        }
        shop.commit();
        shop.scratch.add(&shop.root).await;
        shop
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.root.join(file).parent().unwrap()).unwrap();
        fs::write(self.root.join(file), text).unwrap();
    }

    fn commit(&self) {
        git(&self.root, "add -A");
        git(&self.root, "commit -m More");
    }

    async fn ground(&self, depth: Depth) -> (Manifest, String) {
        self.scratch.daemon.grounding.ground("shop", depth, None).await.unwrap();
        self.known().await
    }

    async fn known(&self) -> (Manifest, String) {
        let Knowledge { manifest, documents, .. } = self.scratch.daemon.grounding.knowledge("shop").await.unwrap();
        (manifest.unwrap(), documents.into_values().collect())
    }

    async fn folder(&self) -> PathBuf {
        self.scratch.daemon.home().knowledge(&self.scratch.daemon.project("shop").await.unwrap().id)
    }
}

#[tokio::test]
async fn grounding_and_the_code_tools_see_nothing_ignored_secret_or_outside() {
    let shop = Shop::new("").await;
    let (daemon, (manifest, pages)) = (&shop.scratch.daemon, shop.ground(Depth::Full).await);
    for expected in
        ["Its README says: It sells kites.", "Rust: 3", "Use short names.", "Not run-verified", "````\n# Shop"]
    {
        assert!(pages.contains(expected), "{expected} in {pages}");
    }
    assert!(!pages.contains("needle") && !pages.contains("invented0Key"), "{pages}");
    assert_eq!((manifest.files, git(&shop.root, "status --short")), (9, String::new()));
    let names = daemon.grounding.names(None).await.unwrap();
    assert_eq!(names[..4], ["shop", "kiteshop", "axum", "tokio"]);
    assert!(["main", "needle", "main.rs", "token"].iter().all(|name| names.iter().any(|it| it == name)), "{names:?}");
    assert!(!names.iter().any(|name| name.contains("env")), "{names:?}");

    let hits = daemon.grounding.search_project("shop", "NEEDLE").await.unwrap();
    assert_eq!(
        hits,
        "main.rs:1: fn main() { needle() }\nsrc/main.rs:1: fn main() { needle() }\nsrc/token/mod.rs:1: fn needle() {}"
    );
    assert_eq!(daemon.grounding.search_project("shop", "sk-inv").await.unwrap(), "Nothing was found.");
    assert_eq!(
        daemon.grounding.read_in_project("shop", "./src/main.rs", 1).await.unwrap(),
        "1: fn main() { needle() }\n"
    );
    let outside = shop.root.join("../outside/AGENTS.md").display().to_string();
    for path in [
        "",
        "src",
        ".env",
        "CLAUDE.md",
        "AGENTS.md",
        "out/AGENTS.md",
        "../outside/AGENTS.md",
        &outside,
        ".git/config",
        "target/out.rs",
        "loop",
    ] {
        assert!(daemon.grounding.read_in_project("shop", path, 1).await.is_err(), "{path}");
    }
}

#[tokio::test]
async fn a_refresh_equals_a_full_look_whatever_git_did() {
    let shop = Shop::new("").await;
    let first = shop.ground(Depth::Refresh).await;
    assert_eq!(shop.ground(Depth::Refresh).await, first);
    for steps in [
        "WRITE docs/new/guide.md",
        "add -A; commit -m Docs; mv src lib",
        "commit -m Move; reset --hard HEAD~2; WRITE later.py; add -A; commit -m Later",
        "switch -c side HEAD~1; WRITE side.go; add -A; commit -m Side; switch main; rebase side",
        "rm later.py; commit --amend --allow-empty -m Gone; reflog expire --expire=now --all; gc --prune=now",
        "WRITE src/.gitignore; WRITE src/text",
        "clean -fdx",
    ] {
        for step in steps.split("; ") {
            match step.strip_prefix("WRITE ") {
                Some(file) => shop.write(file, "text"),
                None => drop(git(&shop.root, step)),
            }
        }
        let (before, refreshed) = (shop.known().await, shop.ground(Depth::Refresh).await);
        assert_eq!(
            (&refreshed, refreshed.0.generation),
            (&shop.ground(Depth::Full).await, before.0.generation + 1),
            "{steps}"
        );
    }
    assert_eq!(
        fs::read_dir(shop.folder().await)
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().join("core.md").exists())
            .count(),
        4
    );
}

#[tokio::test]
async fn a_spent_budget_gives_an_honest_partial_and_a_failure_keeps_the_old_generation() {
    for config in ["[params]\nfoundation_budget_min = 0", "[params]\nfoundation_budget_tokens = 10"] {
        let shop = Shop::new(config).await;
        let (manifest, pages) = shop.ground(Depth::Full).await;
        assert!(
            manifest.partial
                && manifest.summary[0].contains("not finished reading")
                && pages.contains("not finished reading")
        );
    }
    let shop = Shop::new("").await;
    let before = shop.ground(Depth::Full).await;
    fs::create_dir(shop.folder().await.join("next")).unwrap();
    shop.write("README.md", "It sells boats.");
    assert!(shop.scratch.daemon.grounding.ground("shop", Depth::Full, None).await.is_err());
    assert_eq!(shop.known().await, before);
}

struct Scripted(&'static str, Mutex<String>);

impl Architect for Scripted {
    fn is_set_for(&self, _: &Project) -> bool {
        true
    }

    fn describe(
        &self,
        _: Project,
        material: String,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>> {
        *self.1.lock().unwrap() = material;
        Box::pin(async { Ok(self.0.to_owned()) })
    }
}

#[tokio::test]
async fn the_architecture_note_keeps_only_claims_that_cite_a_file_that_was_shown() {
    let shop = Shop::new("").await;
    let claims = "Sure!\n* It starts here. [src/main.rs]\n- Two parts. [`src/main.rs:1`, src/token/mod.rs]\n- Invented. [src/db.rs]\n- Uncited.";
    let architect = Scripted(claims, Mutex::default());
    shop.scratch.daemon.grounding.ground("shop", Depth::Full, Some(&architect)).await.unwrap();
    let material = architect.1.into_inner().unwrap();
    assert!(
        material.contains("fn needle() {}") && !material.contains("invented0Key") && !material.contains("needle=1")
    );
    let claims = async || {
        let note =
            shop.scratch.daemon.grounding.knowledge("shop").await.unwrap().documents.remove("architecture.md").unwrap();
        Vec::from_iter(note.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split('.').next()?.to_owned())))
    };
    assert_eq!(claims().await, ["It starts here", "Two parts"]);
    git(&shop.root, "rm -r src/token");
    shop.ground(Depth::Refresh).await;
    let refusal = shop
        .scratch
        .daemon
        .grounding
        .ground("shop", Depth::Full, Some(&Scripted("It is nice.", Mutex::default())))
        .await
        .unwrap_err();
    assert_eq!((claims().await, refusal.message.contains("cited no file")), (vec!["It starts here".into()], true));
}

#[tokio::test]
async fn knowledge_is_exported_on_request_once_and_never_through_a_link() {
    let shop = Shop::new("").await;
    shop.ground(Depth::Full).await;
    let export = async || shop.scratch.daemon.grounding.export_knowledge("shop", true).await;
    assert!(export().await.unwrap_err().message.contains("behind a link"));
    fs::remove_file(shop.root.join("AGENTS.md")).unwrap();
    shop.write("AGENTS.md", "Be brief.\r\n");
    assert_eq!((export().await.unwrap().len(), export().await.unwrap().len()), (5, 5));
    let pointed = fs::read_to_string(shop.root.join("AGENTS.md")).unwrap();
    assert!(
        pointed.starts_with("Be brief.\r\n\r\n<!--") && pointed.matches("knowledge:begin").count() == 1,
        "{pointed}"
    );
    assert!(!shop.ground(Depth::Refresh).await.1.contains("knowledge:begin"));
}
