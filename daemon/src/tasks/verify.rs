//! The project's own commands, run by the daemon rather than reported by the agent.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wilco_agents::confine::Cell;

use super::test_counts::{Counter, TestCounts};
use crate::projects::VerifyCommand;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VerifyResult {
    pub name: String,
    pub argv: Vec<String>,
    pub passed: bool,
    /// Null if it ran out of time.
    pub exit_code: Option<i32>,
    pub output: String,
    /// Null if the output gave no count.
    #[serde(default)]
    pub tests: Option<TestCounts>,
}

pub async fn run(VerifyCommand { name, argv }: VerifyCommand, cell: &Cell, network: bool) -> VerifyResult {
    let mut cell = Cell { network, ..cell.clone() };
    // Otherwise these wait for a registry that they cannot reach.
    let offline = [("CARGO_NET_OFFLINE", "true"), ("npm_config_offline", "true"), ("UV_OFFLINE", "1")];
    cell.env.extend(offline.into_iter().filter(|_| !network).map(|(name, value)| (name.into(), value.into())));
    let mut counter = Counter::default();
    let (exit_code, output) =
        match wilco_agents::run_watched(&cell, &argv, TIME_LIMIT, |piece| counter.read(piece)).await {
            Ok(finished) => (finished.exit_code, finished.output),
            Err(error) => (None, error.to_string()),
        };
    VerifyResult { name, argv, passed: exit_code == Some(0), exit_code, output, tests: counter.finish() }
}

impl VerifyResult {
    pub(super) fn end_of_output(&self, bytes: usize) -> &str {
        &self.output[self.output.ceil_char_boundary(self.output.len().saturating_sub(bytes))..]
    }
}
