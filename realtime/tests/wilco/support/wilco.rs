//! One installation.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    net::TcpListener,
    process::{Child, Command},
};

use super::{assert_says, eventually, in_repository};

const BINARY: &str = env!("CARGO_BIN_EXE_wilco");

/// Serves a scripted outside service on loopback, and returns its address.
pub async fn serve(routes: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async {
        axum::serve(listener, routes.into_make_service_with_connect_info::<std::net::SocketAddr>()).await
    });
    address
}

pub struct Wilco {
    daemon: Option<Child>,
    pub user: TempDir,
    pub models: PathBuf,
    pub hub: String,
    pub port: u16,
    pub token: String,
    /// For the daemon and the commands, besides the usual.
    pub env: Vec<(&'static str, String)>,
    /// Folders that come first on every program's PATH.
    pub programs: Vec<PathBuf>,
    /// For `up`, besides the usual.
    pub flags: Vec<&'static str>,
    /// Keeps the namespace in which the data folder is a small disk.
    small_disk: Option<Child>,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the tests of faults run only on Linux"))]
impl Wilco {
    /// With no speech models, and a hub that has none.
    pub async fn new(config: &str) -> Self {
        let user = tempfile::tempdir().unwrap();
        fs::create_dir(user.path().join(".wilco")).unwrap();
        fs::write(user.path().join(".gitconfig"), "[user]\nname = Test\nemail = test@localhost\n").unwrap();
        let (models, hub) = (user.path().join("models"), serve(axum::Router::new()).await);
        let (daemon, port, token, env, programs, flags, small_disk) = Default::default();
        let wilco = Self { daemon, user, models, hub, port, token, env, programs, flags, small_disk };
        wilco.configure(config);
        wilco
    }

    pub fn configure(&self, config: &str) {
        // Otherwise the tests would fail at night.
        let never_quiet = "[dnd]\nwindow = \"\"";
        // Otherwise a slow machine would accept cards.
        let no_countdown = if config.contains("[memory]") { "" } else { "[memory]\ncountdown_seconds = 0" };
        fs::write(self.home().join("config.toml"), format!("{config}\n{never_quiet}\n{no_countdown}\n")).unwrap();
    }

    pub async fn running(config: &str) -> Self {
        let mut wilco = Self::new(config).await;
        wilco.up().await;
        wilco
    }

    /// With the models that `make test` has pulled.
    pub async fn with_models(config: &str) -> Self {
        // The developer's folder may hold a better recogniser, which would otherwise be picked.
        let (before, after) = config.split_once("[voice]\n").unwrap_or((config, ""));
        let mut wilco = Self::new(&format!("{before}\n[voice]\nasr_model = \"whisper-base\"\n{after}")).await;
        wilco.models =
            env::var_os("WILCO_MODELS").map_or(env::home_dir().unwrap().join(".cache/wilco/models"), Into::into);
        wilco
    }

    pub async fn with_voice(config: &str) -> Self {
        let mut wilco = Self::with_models(config).await;
        wilco.up_with_voice().await;
        wilco
    }

    pub async fn up_with_voice(&mut self) {
        self.up().await;
        let settled =
            async || Some(self.get("/v1/status").await["voice"].take()).filter(|voice| voice["state"] != "loading");
        assert_eq!(eventually("the voice", settled).await, json!({"state": "ready"}));
    }

    pub fn node() -> PathBuf {
        let path = env::var_os("PATH").unwrap();
        env::split_paths(&path).map(|folder| folder.join("node")).find(|node| node.is_file()).unwrap()
    }

    /// The settings for a scripted agent that plays these steps.
    pub fn agent(steps: Value) -> String {
        let command = json!([Self::node(), in_repository("daemon/agents/tests/scripted-agent.mjs"), steps.to_string()]);
        format!("[models.dev]\nagent = \"acp\"\ncommand = {command}\n")
    }

    /// The same under `[agents]`.
    pub fn named_agent(name: &str, steps: Value) -> String {
        Self::agent(steps).replacen("models.dev", &format!("agents.{name}"), 1)
    }

    pub fn home(&self) -> PathBuf {
        let root = self.small_disk.as_ref().map(|holder| format!("/proc/{}/root", holder.id().unwrap()));
        format!("{}{}/.wilco", root.unwrap_or_default(), self.user.path().display()).into()
    }

    /// Makes the data folder a file system of its own, which only Wilco's processes and [`Self::home`] see.
    pub async fn mount_small_disk(&mut self, size: &str) {
        let script = format!("mount -t tmpfs -o size={size} tmpfs ~/.wilco && touch ~/mounted && exec cat");
        let mut holder = self.program("unshare");
        self.small_disk = Some(holder.args(["-Urm", "sh", "-c", &script]).stdin(Stdio::piped()).spawn().unwrap());
        eventually("the disk", async || self.user.path().join("mounted").exists().then_some(())).await;
    }

    /// From the next start on, libfaketime shifts the daemon's clocks by what `set_clock` says.
    pub async fn fake_clocks(&mut self) {
        let library =
            self.program("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output().await.unwrap();
        self.env.extend([
            ("LD_PRELOAD", String::from_utf8(library.stdout).unwrap().trim().to_owned()),
            ("FAKETIME_TIMESTAMP_FILE", self.user.path().join("offset").display().to_string()),
            ("FAKETIME_NO_CACHE", "1".into()),
        ]);
        self.set_clock("+0");
    }

    /// For a clock that is not set again. Reading its file at each look makes the models many times slower.
    pub fn keep_the_clock(&mut self) {
        self.env.retain(|(name, _)| *name != "FAKETIME_NO_CACHE");
    }

    /// The clock then runs on from there.
    pub fn set_time(&self, time: &str) {
        let ahead = time.parse::<jiff::Timestamp>().unwrap().duration_since(jiff::Timestamp::now());
        self.set_clock(&format!("{:+}", ahead.as_secs() + 1));
    }

    pub fn set_clock(&self, offset: &str) {
        let draft = self.user.path().join("offset.new");
        fs::write(&draft, offset).and_then(|()| fs::rename(&draft, draft.with_extension(""))).unwrap();
    }

    /// The command lines of all that run in its folders or name them, but for the daemon. Empty without `/proc`.
    pub fn other_processes(&self) -> Vec<String> {
        let (folder, daemon) = (self.user.path().to_str().unwrap(), self.daemon.as_ref().and_then(Child::id));
        let describe = |process: fs::DirEntry| {
            let line = String::from_utf8_lossy(&fs::read(process.path().join("cmdline")).ok()?).replace('\0', " ");
            let is_ours = line.contains(folder) || process.path().join("cwd").read_link().ok()?.starts_with(folder);
            (is_ours && process.file_name().to_str()?.parse().ok() != daemon).then_some(line)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(describe).collect()
    }

    pub async fn expect_no_orphan(&self) {
        eventually("every process to end", async || self.other_processes().is_empty().then_some(())).await;
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let path = env::join_paths(self.programs.iter().cloned().chain(["/usr/bin".into(), "/bin".into()])).unwrap();
        command.env_clear().env("PATH", path).env("HOME", self.user.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(if self.small_disk.is_some() { "nsenter" } else { BINARY });
        if let Some(holder) = &self.small_disk {
            command.args(["-U", "-m", "--preserve-credentials", "-t", &holder.id().unwrap().to_string(), BINARY]);
        }
        command.args(arguments).env("WILCO_MODELS", &self.models).env("HF_ENDPOINT", &self.hub).envs(self.env.clone());
        command
    }

    pub async fn up(&mut self) {
        let port_file = self.home().join("port");
        let _ = fs::remove_file(&port_file);
        self.daemon = Some(
            self.command(&["up", "--no-open", "--port", "0"]).args(&self.flags).stderr(Stdio::null()).spawn().unwrap(),
        );
        self.port = eventually("the port", async || fs::read_to_string(&port_file).ok()?.trim().parse().ok()).await;
        self.token = fs::read_to_string(self.home().join("token")).unwrap().trim().to_owned();
    }

    #[allow(dead_code, reason = "only benchmarks read it")]
    pub fn megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let kilobytes = status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap();
        kilobytes.parse::<f64>().unwrap() * 1024.0 / 1e6
    }

    pub fn pid(&self) -> u32 {
        self.daemon.as_ref().unwrap().id().unwrap()
    }

    /// Returns whether it exited cleanly.
    pub async fn stop(&mut self, signal: rustix::process::Signal) -> bool {
        self.signal(signal);
        self.daemon.take().unwrap().wait().await.unwrap().success()
    }

    pub async fn died(&mut self) {
        tokio::time::timeout(super::PATIENCE, self.daemon.take().unwrap().wait()).await.unwrap().unwrap();
    }

    pub async fn crash_and_restart(&mut self) {
        self.stop(rustix::process::Signal::KILL).await;
        self.up().await;
    }

    /// Runs a command that must succeed, with `--json`.
    pub async fn run(&self, arguments: &[&str]) -> Value {
        let output = self.command(&["--json"]).args(arguments).output().await.unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that must fail, and returns its message.
    pub async fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().await.unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b""[..]), "{arguments:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn request(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        client.request(method, format!("http://127.0.0.1:{}{path}", self.port))
    }

    pub async fn get(&self, path: &str) -> Value {
        self.request(reqwest::Method::GET, path).bearer_auth(&self.token).send().await.unwrap().json().await.unwrap()
    }

    /// The error is the refusal's message.
    pub async fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        let request = self.request(reqwest::Method::POST, path).bearer_auth(&self.token).json(&body);
        let response = request.send().await.map_err(|error| error.to_string())?;
        let accepted = response.status().is_success();
        let answer: Value = response.json().await.map_err(|error| error.to_string())?;
        if accepted { Ok(answer) } else { Err(answer["message"].as_str().unwrap().to_owned()) }
    }

    /// The whole refusal.
    pub async fn refusal(&self, path: &str, body: Value) -> Value {
        let response =
            self.request(reqwest::Method::POST, path).bearer_auth(&self.token).json(&body).send().await.unwrap();
        assert!(response.status().is_client_error(), "{path}: {}", response.status());
        response.json().await.unwrap()
    }

    /// The bodies of the audit entries of one kind about tasks.
    pub async fn audited(&self, kind: &str) -> Vec<Value> {
        let mut all: Vec<Value> = Vec::new();
        while let Some(page @ [_, ..]) =
            self.get(&format!("/v1/audit/tasks?from={}", all.len() + 1)).await.as_array().map(Vec::as_slice)
        {
            all.extend_from_slice(page);
        }
        all.into_iter().filter(|entry| entry["kind"] == kind).map(|mut entry| entry["body"].take()).collect()
    }

    pub async fn calls_when(&self, holds: impl Fn(&Value) -> bool) -> Value {
        eventually("the outbox", async || Some(self.get("/v1/callbacks").await["calls"].take()).filter(&holds)).await
    }

    pub async fn titles(&self, zone: &str) -> Vec<String> {
        let today = self.get("/v1/today").await;
        today[zone].as_array().unwrap().iter().map(|item| item["title"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn git(&self, repository: &Path, arguments: &[&str]) -> String {
        let output = self.program("git").current_dir(repository).args(arguments).output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// A repository whose check, `sh verify.sh`, passes once `colour.txt` says blue.
    pub async fn repository(&self, name: &str, files: &[(&str, &str)]) -> PathBuf {
        let repository = self.user.path().join(name);
        let usual = [("colour.txt", "red\n"), ("verify.sh", "cat colour.txt | tee left-behind.log | grep blue\n")];
        for (file, text) in usual.iter().chain(files) {
            fs::create_dir_all(repository.join(file).parent().unwrap()).unwrap();
            fs::write(repository.join(file), text).unwrap();
        }
        for command in [&["init", "-b", "main"][..], &["add", "-A"], &["commit", "-m", "Start"]] {
            self.git(&repository, command).await;
        }
        repository
    }

    pub async fn add(&self, repository: &Path, flags: &[&str]) {
        self.run(&[&["project", "add", repository.to_str().unwrap(), "--yes"], flags].concat()).await;
    }

    pub async fn project_with(&self, name: &str, files: &[(&str, &str)], flags: &[&str]) -> PathBuf {
        let repository = self.repository(name, files).await;
        self.add(&repository, &[&["--verify", "sh verify.sh"], flags].concat()).await;
        repository
    }

    pub async fn project(&self, name: &str) -> PathBuf {
        self.project_with(name, &[], &[]).await
    }

    pub async fn start_task(&self, project: &str) -> String {
        self.start_task_with(project, &[]).await
    }

    pub async fn start_task_with(&self, project: &str, flags: &[&str]) -> String {
        let pack = ["--goal", "Paint it blue", "--accept", "colour.txt says blue", "--yes"];
        let task = self.run(&[&["task", "new", "--project", project], &pack[..], flags].concat()).await;
        task["id"].as_str().unwrap().to_owned()
    }

    /// One with no criterion of the user's.
    pub async fn start_quick_task(&self, project: &str, goal: &str, flags: &[&str]) -> String {
        let task = self.run(&[&["task", "new", goal, "--project", project, "--yes"], flags].concat()).await;
        task["id"].as_str().unwrap().to_owned()
    }

    /// What a command that must succeed prints for a person.
    pub async fn text(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().await.unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
    }

    /// Waits for the only open card.
    pub async fn card(&self) -> Value {
        let one =
            async || self.get("/v1/cards").await.as_array().filter(|cards| cards.len() == 1).map(|c| c[0].clone());
        eventually("a card", one).await
    }

    /// `answer` is accept or reject.
    pub async fn answer(&self, card: &Value, answer: &str) {
        self.run(&["card", answer, card["id"].as_str().unwrap()]).await;
    }

    pub async fn log(&self, id: &str, kind: &str) -> Vec<String> {
        let lines = self.get(&format!("/v1/tasks/{id}/log")).await;
        let of_kind = lines.as_array().unwrap().iter().filter(|line| line["kind"] == kind);
        of_kind.map(|line| line["text"].as_str().unwrap().to_owned()).collect()
    }

    pub fn in_worktree(&self, id: &str, file: &str) -> PathBuf {
        self.home().join("worktrees").join(id).join(file)
    }

    pub fn read(&self, id: &str, file: &str) -> Option<String> {
        fs::read_to_string(self.in_worktree(id, file)).ok()
    }

    pub async fn wait_for_file(&self, id: &str, file: &str) {
        eventually(file, async || self.read(id, file)).await;
    }

    /// The paths in the task's diff.
    pub async fn changed(&self, id: &str) -> Vec<String> {
        let review = self.get(&format!("/v1/tasks/{id}/review")).await;
        review["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn expect_state(&self, id: &str, state: &str, reason: &[&str]) -> Value {
        let task = self.settled(id).await;
        assert_eq!(
            task["state"],
            state,
            "{}\n{}",
            task["reason"],
            self.get(&format!("/v1/tasks/{id}/review")).await["verify"]
        );
        assert_says(&task["reason"], reason);
        task
    }

    pub async fn task_when(&self, id: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually("the task", async || Some(self.get(&format!("/v1/tasks/{id}")).await).filter(&holds)).await
    }

    pub async fn settled(&self, id: &str) -> Value {
        self.task_when(id, |task| {
            !["queued", "running", "merging", "cancel_requested"].contains(&task["state"].as_str().unwrap())
        })
        .await
    }
}

/// An agent in the user's own terminal, as far as its hooks show it.
impl Wilco {
    /// Starts a hook on `event`, which may leave out its session and its folder.
    pub async fn hook(&self, arguments: &[&str], mut event: Value) -> tokio::process::Child {
        for (key, usual) in [("session_id", json!("one")), ("cwd", json!(self.user.path().join("shop")))] {
            event[key] = event.get(key).cloned().unwrap_or(usual);
        }
        let mut command = self.command(&["hook"]);
        command.args(arguments).env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        tokio::io::AsyncWriteExt::write_all(&mut hook.stdin.take().unwrap(), event.to_string().as_bytes())
            .await
            .unwrap();
        hook
    }
}
