//! The control plane's socket, spoken to by hand.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
};

use super::{PATIENCE, Wilco};

/// For this account. Each rule is a capability, an outcome and more lines.
pub fn policy(rules: &[(&str, &str, &str)]) -> String {
    let me = String::from_utf8(std::process::Command::new("/usr/bin/id").arg("-un").output().unwrap().stdout).unwrap();
    let rule = |(at, (capability, outcome, more)): (usize, &(&str, &str, &str))| {
        format!(
            "[[rule]]\nid = \"r{at}\"\ncapability = {capability:?}\nprincipals = [\"user:{}\"]\noutcome = {outcome:?}\n\
             reason = \"Because of r{at}\"\n{more}\n",
            me.trim()
        )
    };
    format!("format = 1\n[revision]\nreason = \"A test\"\n{}", rules.iter().enumerate().map(rule).collect::<String>())
}

impl Wilco {
    pub fn set_rules(&self, rules: &[(&str, &str, &str)]) {
        fs::write(self.home().join("policy.new"), policy(rules)).unwrap();
        fs::rename(self.home().join("policy.new"), self.home().join("policy.toml")).unwrap();
    }

    /// Runs a command with `--json` that must end with this code. Returns what it printed, or else its message.
    pub async fn exits(&self, code: i32, arguments: &[&str]) -> Value {
        let output = self.command(&["--json"]).args(arguments).current_dir(self.user.path()).output().await.unwrap();
        let [printed, message] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{arguments:?}: {printed}{message}");
        if printed.is_empty() { message.into() } else { serde_json::from_str(&printed).unwrap() }
    }

    pub fn socket(&self) -> std::path::PathBuf {
        self.home().join("control.sock")
    }
}

pub struct Plane(BufReader<UnixStream>);

impl Plane {
    pub async fn connect(socket: &Path) -> Self {
        Self(BufReader::new(UnixStream::connect(socket).await.unwrap()))
    }

    /// Up to an empty line or the end.
    async fn paragraph(&mut self) -> String {
        let (mut text, mut line) = (String::new(), String::new());
        while tokio::time::timeout(PATIENCE, self.0.read_line(&mut line)).await.unwrap().unwrap() > 2 {
            text += &std::mem::take(&mut line);
        }
        text
    }

    /// Returns the answer's head, in lower case.
    pub async fn begin(&mut self, route: &str, accept: &str, body: &str) -> String {
        let request = format!(
            "{route} HTTP/1.1\r\nHost: sayfirst\r\nAccept: {accept}\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        self.0.write_all(request.as_bytes()).await.unwrap();
        self.paragraph().await.to_lowercase()
    }

    pub async fn send(&mut self, route: &str, body: &str) -> (u16, Value) {
        let head = self.begin(route, "*/*", body).await;
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body).await.unwrap();
        (head[9..12].parse().unwrap(), serde_json::from_slice(&body).unwrap())
    }

    pub async fn ask(&mut self, capability: &str) -> Value {
        self.send("POST /decisions", &json!({"contract_generation": 1, "capability": capability}).to_string()).await.1
    }

    /// None once the stream has ended.
    pub async fn event(&mut self) -> Option<Value> {
        Some(serde_json::from_str(self.paragraph().await.split_once("data: ")?.1).unwrap())
    }
}
