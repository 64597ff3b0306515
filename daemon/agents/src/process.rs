//! Programs that run on a task's behalf: a stripped environment, and a process group that ends with them.

use std::{collections::VecDeque, env, io, path::Path, process::Stdio, time::Duration};

use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    net::unix::pipe,
    process::{Child, Command},
};

use crate::AgentError;

/// No key or token of the daemon's reaches a child.
const INHERITED: [&str; 10] =
    ["PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "LC_CTYPE", "TERM", "TMPDIR"];
const KEPT_OUTPUT: usize = 64 * 1024;

/// Dropping it kills the whole group.
pub(crate) struct ProcessGroup {
    pub child: Child,
    pub id: ProcessId,
}

/// Names a process even after the daemon has died and the number may have been reused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProcessId {
    pid: i32,
    started: Option<String>,
}

impl ProcessId {
    /// Kills a group that an earlier daemon left behind, if its leader is still that same process.
    pub fn kill_if_alive(&self) {
        if self.started.is_some() && start_time(self.pid) == self.started {
            self.kill_group();
        }
    }

    fn kill_group(&self) {
        if let Some(group) = Pid::from_raw(self.pid) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

#[cfg(target_os = "linux")]
fn start_time(pid: i32) -> Option<String> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let ticks_since_boot = stat.rsplit_once(')')?.1.split_whitespace().nth(19)?;
    Some(format!("{} {ticks_since_boot}", boot.trim()))
}

#[cfg(not(target_os = "linux"))]
fn start_time(pid: i32) -> Option<String> {
    let listed = std::process::Command::new("ps").args(["-o", "lstart=", "-p", &pid.to_string()]).output().ok()?;
    listed.status.success().then(|| String::from_utf8_lossy(&listed.stdout).into_owned())
}

impl ProcessGroup {
    pub fn start(argv: &[String], cwd: &Path, [stdin, stdout, stderr]: [Stdio; 3]) -> Result<Self, AgentError> {
        let program = argv.first().cloned().unwrap_or_default();
        let child = Command::new(&program)
            .args(argv.iter().skip(1))
            .current_dir(cwd)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .process_group(0)
            .spawn()
            .map_err(|cause| AgentError::Start { program, cause })?;
        let pid = child.id().and_then(|pid| i32::try_from(pid).ok()).unwrap_or_default();
        Ok(Self { child, id: ProcessId { pid, started: start_time(pid) } })
    }

    pub async fn stop(&mut self) {
        self.id.kill_group();
        let _ = self.child.wait().await;
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.id.kill_group();
    }
}

#[derive(Debug)]
pub struct Finished {
    /// None if it was killed.
    pub exit_code: Option<i32>,
    /// The end of what it printed, with both streams in order.
    pub output: String,
}

/// Runs a command such as a verify entry. Whatever it leaves running is killed, as it is if the future is dropped.
pub async fn run_to_end(argv: &[String], cwd: &Path, limit: Duration) -> Result<Finished, AgentError> {
    let pipes = || {
        let (reader, writer) = io::pipe()?;
        Ok((pipe::Receiver::from_owned_fd(reader.into())?, writer.try_clone()?, writer))
    };
    let (mut reader, stdout, stderr) = pipes().map_err(|cause| AgentError::Start { program: argv.join(" "), cause })?;
    let mut group = ProcessGroup::start(argv, cwd, [Stdio::null(), stdout.into(), stderr.into()])?;
    let mut tail = VecDeque::new();
    let status = tokio::select! {
        status = tokio::time::timeout(limit, group.child.wait()) => status.ok().and_then(Result::ok),
        never = async { keep_tail(&mut reader, &mut tail, KEPT_OUTPUT).await; std::future::pending().await } => never,
    };
    group.stop().await;
    // A process that left the group may still hold the pipe open.
    let _ = tokio::time::timeout(Duration::from_secs(1), keep_tail(&mut reader, &mut tail, KEPT_OUTPUT)).await;
    let mut output = String::from_utf8_lossy(tail.make_contiguous()).into_owned();
    if status.is_none() {
        output.push_str(&format!("\nStopped after {} seconds.", limit.as_secs()));
    }
    Ok(Finished { exit_code: status.and_then(|status| status.code()), output })
}

/// Reads to the end, keeping the last `limit` bytes. Cancel-safe.
pub(crate) async fn keep_tail(reader: &mut (impl AsyncRead + Unpin), tail: &mut VecDeque<u8>, limit: usize) {
    let mut buffer = vec![0; 8192];
    while let Ok(read @ 1..) = reader.read(&mut buffer).await {
        tail.extend(&buffer[..read]);
        tail.drain(..tail.len().saturating_sub(limit));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn shell(script: &str, limit: Duration) -> Finished {
        run_to_end(&["sh", "-c", script].map(String::from), Path::new("/"), limit).await.unwrap()
    }

    const AMPLE: Duration = Duration::from_secs(60);

    #[tokio::test]
    async fn only_the_listed_variables_are_inherited() {
        assert!(env::var_os("CARGO_MANIFEST_DIR").is_some());
        let finished = shell("env; echo problem >&2; exit 3", AMPLE).await;
        assert_eq!(finished.exit_code, Some(3));
        assert!(finished.output.contains("PATH=") && finished.output.ends_with("problem\n"));
        assert!(!finished.output.contains("CARGO_MANIFEST_DIR"));
    }

    #[tokio::test]
    async fn a_flood_keeps_its_end_and_a_hang_is_stopped() {
        let flood = shell("yes | head -c 1000000; echo last", AMPLE).await;
        assert!(flood.output.len() == KEPT_OUTPUT && flood.output.ends_with("last\n"));
        assert_eq!(shell("sleep 600", Duration::ZERO).await.exit_code, None);
    }

    #[tokio::test]
    async fn a_leftover_group_is_killed_only_if_it_is_the_same_process() {
        let argv = ["cat".to_owned()];
        let mut group =
            ProcessGroup::start(&argv, Path::new("/"), [Stdio::piped(), Stdio::null(), Stdio::null()]).unwrap();
        ProcessId { started: Some("another time".into()), ..group.id.clone() }.kill_if_alive();
        assert!(group.child.wait().await.unwrap().success());
        let mut group =
            ProcessGroup::start(&argv, Path::new("/"), [Stdio::piped(), Stdio::null(), Stdio::null()]).unwrap();
        group.id.kill_if_alive();
        assert!(!group.child.wait().await.unwrap().success());
    }
}
