//! Has the user's own program renew its login, outside the sandbox and away from any repository.

use std::{
    env,
    io::{self, BufRead, BufReader, Write},
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const PATIENCE: Duration = Duration::from_secs(45);

/// `presets.toml` explains its fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Renewal {
    refresh_token: String,
    expiry: String,
    seconds_ahead: u64,
    arguments: Vec<String>,
    #[serde(default)]
    requests: Vec<String>,
}

/// In seconds, from milliseconds or from a JSON web token.
fn expiry(value: &Value) -> Option<u64> {
    let Some(token) = value.as_str() else { return Some(value.as_u64()? / 1000) };
    let claims: Value = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
    claims["exp"].as_u64()
}

impl Renewal {
    pub(super) fn is_due(&self, login: &Value) -> bool {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let can_be = login.pointer(&self.refresh_token).and_then(Value::as_str).is_some_and(|token| !token.is_empty());
        can_be && login.pointer(&self.expiry).and_then(expiry).is_some_and(|at| at < now + self.seconds_ahead)
    }

    pub(super) fn without_refresh_token(&self, mut login: Value) -> Value {
        login.pointer_mut(&self.refresh_token).into_iter().for_each(|token| *token = "".into());
        login
    }

    /// Nothing that points into `cell` is passed on, since the task can write there.
    pub(super) fn run(&self, command: &[String], user_home: &Path, cell: &Path) -> io::Result<()> {
        let Some((program, own)) = command.split_first() else { return Ok(()) };
        let outside = env::vars_os().filter(|(_, value)| !Path::new(value).starts_with(cell));
        let mut renewer = Command::new(program);
        renewer.args(own).args(&self.arguments).env_clear().envs(outside).env("HOME", user_home).current_dir("/");
        let mut renewer =
            renewer.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0).spawn()?;
        let (mut input, output) = renewer.stdin.take().zip(renewer.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let last = self.requests.last().and_then(|line| serde_json::from_str::<Value>(line).ok());
        let (requests, (ended, end)) = (self.requests.clone(), mpsc::channel::<()>());
        thread::spawn(move || {
            let _ended = ended;
            let _ = requests.iter().try_for_each(|line| writeln!(input, "{line}"));
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            if let Some(last) = last {
                lines.find(|line| serde_json::from_str::<Value>(line).is_ok_and(|answer| answer["id"] == last["id"]));
            }
            drop(input);
            lines.for_each(drop);
        });
        if end.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            renewer.kill()?;
        }
        renewer.wait().map(drop)
    }
}
