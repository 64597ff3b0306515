//! The daemon's end of a program that runs in a cell.

use std::{collections::VecDeque, io, process::Stdio, time::Duration};

use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    net::unix::pipe,
    process::Child,
};

use crate::{
    AgentError,
    confine::{Cell, Entrance},
};

const KEPT_OUTPUT: usize = 64 * 1024;

/// Dropping it has the keeper end every process.
pub(crate) struct ProcessTree {
    pub keeper: Child,
    _entrance: Option<Entrance>,
}

impl ProcessTree {
    pub fn start(cell: &Cell, argv: &[String], [stdin, stdout, stderr]: [Stdio; 3]) -> Result<Self, AgentError> {
        let failed = |cause| AgentError::Start { program: argv.first().cloned().unwrap_or_default(), cause };
        let (mut command, _entrance) = cell.command(argv).map_err(failed)?;
        Ok(Self { keeper: command.stdin(stdin).stdout(stdout).stderr(stderr).spawn().map_err(failed)?, _entrance })
    }

    pub async fn stop(&mut self) {
        self.ask_to_stop();
        let _ = self.keeper.wait().await;
    }

    /// A keeper that has been waited for has no id, so a number that was reused is never signalled.
    pub fn ask_to_stop(&self) {
        if let Some(keeper) = self.keeper.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process(keeper, Signal::TERM);
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.ask_to_stop();
    }
}

#[derive(Debug)]
pub struct Finished {
    /// None if it ran out of time.
    pub exit_code: Option<i32>,
    /// The end of what it printed, with both streams in order.
    pub output: String,
}

/// Runs a command such as a verify entry. Whatever it leaves running is killed, as it is if the future is dropped.
pub async fn run_to_end(cell: &Cell, argv: &[String], limit: Duration) -> Result<Finished, AgentError> {
    run_watched(cell, argv, limit, <[u8]>::to_vec).await
}

/// As [`run_to_end`]. `watch` is given all of the output, piece by piece, and returns what is to be kept of it. The
/// last piece is empty.
pub async fn run_watched(
    cell: &Cell,
    argv: &[String],
    limit: Duration,
    mut watch: impl FnMut(&[u8]) -> Vec<u8>,
) -> Result<Finished, AgentError> {
    let pipes = || {
        let (reader, writer) = io::pipe()?;
        Ok((pipe::Receiver::from_owned_fd(reader.into())?, writer.try_clone()?, writer))
    };
    let (mut reader, stdout, stderr) = pipes().map_err(|cause| AgentError::Start { program: argv.join(" "), cause })?;
    let mut tree = ProcessTree::start(cell, argv, [Stdio::null(), stdout.into(), stderr.into()])?;
    let mut tail = VecDeque::new();
    let status = tokio::select! {
        status = tokio::time::timeout(limit, tree.keeper.wait()) => status.ok().and_then(Result::ok),
        never = async { keep_tail(&mut reader, &mut tail, KEPT_OUTPUT, &mut watch).await; std::future::pending().await } => never,
    };
    tree.stop().await;
    // On macOS, a process that left the group may still hold the pipe open.
    let _ =
        tokio::time::timeout(Duration::from_secs(3), keep_tail(&mut reader, &mut tail, KEPT_OUTPUT, &mut watch)).await;
    tail.extend(watch(&[]));
    let cut = if tail.len() >= KEPT_OUTPUT { "(Earlier output was not kept.)\n" } else { "" };
    let mut output = cut.to_owned() + &String::from_utf8_lossy(&tail.make_contiguous()[cut.len()..]);
    if status.is_none() {
        output.push_str(&format!("\nStopped after {} seconds.", limit.as_secs()));
    }
    Ok(Finished { exit_code: status.and_then(|status| status.code()), output })
}

/// Reads to the end, keeping the last `limit` bytes. Cancel-safe.
pub(crate) async fn keep_tail(
    reader: &mut (impl AsyncRead + Unpin),
    tail: &mut VecDeque<u8>,
    limit: usize,
    mut watch: impl FnMut(&[u8]) -> Vec<u8>,
) {
    let mut buffer = vec![0; 8192];
    while let Ok(read @ 1..) = reader.read(&mut buffer).await {
        tail.extend(watch(&buffer[..read]));
        tail.drain(..tail.len().saturating_sub(limit));
    }
}
