//! The project's own commands, run by the daemon rather than reported by the agent.

use std::time::Duration;

use wilco_agents::confine::{Cell, Network};
use wilco_model::{VerifyCommand, VerifyResult};

use super::test_counts::Counter;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

pub async fn run(VerifyCommand { name, argv }: VerifyCommand, cell: &Cell, network: Network) -> VerifyResult {
    let is_offline = matches!(network, Network::Closed);
    let mut cell = Cell { network, ..cell.clone() };
    // Otherwise these wait for a registry that they cannot reach.
    let offline = [("CARGO_NET_OFFLINE", "true"), ("npm_config_offline", "true"), ("UV_OFFLINE", "1")];
    cell.env.extend(offline.into_iter().filter(|_| is_offline).map(|(name, value)| (name.into(), value.into())));
    let mut counter = Counter::default();
    let (exit_code, output) =
        match wilco_agents::run_watched(&cell, &argv, TIME_LIMIT, |piece| counter.read(piece)).await {
            Ok(finished) => (finished.exit_code, finished.output),
            Err(error) => (None, error.to_string()),
        };
    VerifyResult { name, argv, passed: exit_code == Some(0), exit_code, output, tests: counter.finish() }
}
