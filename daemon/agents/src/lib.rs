//! Starting and talking to coding agent programs. This crate relays what an agent wants; it never decides.

mod acp;
mod json_lines;
mod process;

use std::path::PathBuf;

pub use acp::{Agent, Request};
pub use process::{Finished, ProcessId, run_to_end};

/// Something that an agent wants to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Run {
        command: String,
        cwd: Option<PathBuf>,
    },
    Write(Vec<PathBuf>),
    Read(Vec<PathBuf>),
    /// Any other tool, as the agent describes it.
    Other(String),
}

#[derive(Debug)]
pub enum AgentEvent {
    /// The agent waits until the request is answered.
    Asks(Request, Action),
    Said(String),
    /// A command or an edit completed although it was never allowed.
    ActedUnasked(Action),
    /// The agent has stopped working. If `gave_up` is set, it holds the agent's reason.
    TurnEnded {
        gave_up: Option<String>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("could not start {program}: {cause}")]
    Start { program: String, cause: std::io::Error },
    #[error("the agent exited unexpectedly{0}")]
    Exited(String),
    #[error("the agent reported an error: {0}")]
    Reported(String),
    #[error("the agent broke the protocol: {0}")]
    Protocol(String),
}
