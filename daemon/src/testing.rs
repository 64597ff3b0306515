//! A daemon in a scratch folder, with real git repositories beside it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex},
};

use tempfile::TempDir;
use wilco_model::{Patch, Project};

use crate::{Clock, Daemon, Home, audit::Actor, projects::NewProject};

pub fn clock() -> Clock {
    Arc::new(|| "2027-01-02T03:04:05Z".parse().unwrap())
}

pub fn user() -> Actor {
    Actor::user("test")
}

pub fn fields(value: serde_json::Value) -> Patch {
    serde_json::from_value(value).unwrap()
}

pub fn to_do(title: &str) -> Patch {
    fields(serde_json::json!({"kind": "obligation", "title": title}))
}

pub fn git(repository: &Path, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(repository);
    let output = git
        .args(["-c", "user.name=Test", "-c", "user.email=test@localhost"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub struct Scratch {
    pub daemon: Daemon,
    pub folder: TempDir,
    now: Arc<Mutex<jiff::Timestamp>>,
}

impl Scratch {
    pub fn new(config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(&folder.path().join("data"));
        fs::create_dir(home.root()).unwrap();
        fs::write(home.config(), format!("projects.roots = [{:?}]\n{config}", folder.path())).unwrap();
        let now = Arc::new(Mutex::new(clock()()));
        let shared = now.clone();
        // With no keeper no program runs, and packs say that nothing is confined.
        let daemon = Daemon::open(home, Arc::new(move || *shared.lock().unwrap()), "/nonexistent".as_ref()).unwrap();
        Self { daemon, folder, now }
    }

    pub fn wait_hours(&self, hours: i64) {
        self.wait_seconds(hours * 3600);
    }

    pub fn wait_seconds(&self, seconds: i64) {
        *self.now.lock().unwrap() += jiff::SignedDuration::from_secs(seconds);
    }

    /// Every file of the data folder, in order.
    pub fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let walk = ignore::WalkBuilder::new(self.daemon.home().root())
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .build();
        walk.flatten().filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?))).collect()
    }

    /// In any case.
    pub fn files_holding(&self, word: &str) -> Vec<PathBuf> {
        let holds = |bytes: &[u8]| bytes.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()));
        self.files().into_iter().filter(|(_, bytes)| holds(bytes)).map(|(path, _)| path).collect()
    }

    pub fn repository(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.join(".wilco")).unwrap();
        let verify = "[[verify.entries]]\nname = \"test\"\nsource = \"command\"\nargv = [\"true\"]\n";
        fs::write(path.join(".wilco/project.toml"), verify).unwrap();
        for command in ["init -b main", "add -A", "commit -m Start"] {
            git(&path, command);
        }
        path
    }

    pub async fn add(&self, repository: &Path) -> Project {
        let verify = self.daemon.inspect_project(repository).await.unwrap().verify;
        self.daemon
            .add_project(NewProject { path: repository.to_owned(), verify, terms: Default::default() }, user())
            .await
            .unwrap()
    }
}

pub fn policy(rules: &[String]) -> String {
    format!("format = 1\n[revision]\nreason = \"A test\"\n{}", rules.concat())
}

pub fn rule(id: &str, capability: &str, outcome: &str, principal: &str, more: &str) -> String {
    format!(
        "[[rule]]\nid = {id:?}\ncapability = {capability:?}\nprincipals = [{principal:?}]\noutcome = {outcome:?}\n\
         reason = \"Because of {id}\"\n{more}\n"
    )
}
