//! A child process that speaks one JSON value a line.

use std::{collections::VecDeque, process::Stdio, time::Duration};

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::mpsc,
    task::JoinHandle,
};

use crate::{
    AgentError,
    confine::Cell,
    process::{ProcessTree, keep_tail},
};

/// An edit carries the whole file, twice.
const LONGEST_LINE: u64 = 32 << 20;
/// When this many messages are unread the agent is made to wait. When this many are unwritten it has hung.
const QUEUE: usize = 64;
const KEPT_STDERR: usize = 400;

pub struct Peer {
    tree: ProcessTree,
    outgoing: mpsc::Sender<Value>,
    incoming: mpsc::Receiver<Result<Value, AgentError>>,
}

impl Peer {
    pub fn start(cell: &Cell, argv: &[String]) -> Result<Self, AgentError> {
        let mut tree = ProcessTree::start(cell, argv, [Stdio::piped(), Stdio::piped(), Stdio::piped()])?;
        let child = &mut tree.keeper;
        let (Some(stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams were piped");
        };
        let last_words = tokio::spawn(async move {
            let mut tail = VecDeque::new();
            keep_tail(&mut stderr, &mut tail, KEPT_STDERR, <[u8]>::to_vec).await;
            String::from_utf8_lossy(tail.make_contiguous()).trim().to_owned()
        });
        let ((outgoing, to_write), (received, incoming)) = (mpsc::channel(QUEUE), mpsc::channel(QUEUE));
        tokio::spawn(write(stdin, to_write));
        tokio::spawn(read(stdout, received, last_words));
        Ok(Self { tree, outgoing, incoming })
    }

    /// If the agent has exited, the next `receive` says why.
    pub fn send(&self, message: Value) -> Result<(), AgentError> {
        match self.outgoing.try_send(message) {
            Err(mpsc::error::TrySendError::Full(_)) => Err(AgentError::Protocol("it stopped reading its input".into())),
            _ => Ok(()),
        }
    }

    /// Cancel-safe.
    pub async fn receive(&mut self) -> Result<Value, AgentError> {
        let message = tokio::select! {
            biased;
            message = self.incoming.recv() => message,
            _ = self.tree.keeper.wait() => {
                // Its children may be keeping the pipe open.
                self.tree.stop().await;
                tokio::time::timeout(Duration::from_secs(3), self.incoming.recv()).await.ok().flatten()
            }
        };
        message.unwrap_or(Err(AgentError::Exited(String::new())))
    }

    pub async fn stop(&mut self) {
        self.tree.stop().await;
    }
}

async fn write(mut stdin: ChildStdin, mut messages: mpsc::Receiver<Value>) {
    while let Some(message) = messages.recv().await {
        if stdin.write_all(format!("{message}\n").as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn read(stdout: ChildStdout, messages: mpsc::Sender<Result<Value, AgentError>>, last_words: JoinHandle<String>) {
    let mut stdout = BufReader::new(stdout);
    let ending = loop {
        let mut line = Vec::new();
        match (&mut stdout).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
            Ok(0) | Err(_) => {
                let said = tokio::time::timeout(Duration::from_secs(1), last_words).await.ok().and_then(Result::ok);
                break AgentError::Exited(
                    said.filter(|said| !said.is_empty()).map_or(String::new(), |said| format!(": {said}")),
                );
            }
            Ok(length) if length as u64 == LONGEST_LINE => {
                break AgentError::Protocol("it sent a line over 32 MB".into());
            }
            // Agents print banners and warnings between their messages.
            Ok(_) => {
                if let Ok(message @ Value::Object(_)) = serde_json::from_slice(&line)
                    && messages.send(Ok(message)).await.is_err()
                {
                    return;
                }
            }
        }
    };
    let _ = messages.send(Err(ending)).await;
}
