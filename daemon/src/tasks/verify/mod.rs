//! The project's own commands, run by the daemon rather than reported by the agent.

mod comparison;
mod output;
mod steps;

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};
use wilco_agents::confine::{Cell, Network};
use wilco_model::{VerifyCommand, VerifyResult};

use self::output::Reader;
pub use self::{comparison::compare, steps::goes_on_after_its_tests};

const NO_FAIL_FAST: &str = "--no-fail-fast";
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// A result, with what it takes to compare another with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checked {
    pub result: VerifyResult,
    /// None unless the output names every test that passed.
    pub passing: Option<BTreeSet<String>>,
    /// The runner stopped before it had tried every test.
    pub is_cut_short: bool,
    /// Cargo gave up after a target that failed.
    pub skipped_targets: bool,
}

pub async fn run(VerifyCommand { name, argv }: VerifyCommand, cell: &Cell, network: Network) -> Checked {
    let is_offline = matches!(network, Network::Closed);
    let mut cell = Cell { network, ..cell.clone() };
    // Otherwise these wait for a registry that they cannot reach.
    let offline = [("CARGO_NET_OFFLINE", "true"), ("npm_config_offline", "true"), ("UV_OFFLINE", "1")];
    cell.env.extend(offline.into_iter().filter(|_| is_offline).map(|(name, value)| (name.into(), value.into())));
    // So that a run can be compared with the base's, pytest names what passes, and cargo goes on after a failure.
    cell.env.entry("PYTEST_ADDOPTS".into()).or_default().push_str(" -rpfE");
    let mut thorough = argv.clone();
    if argv.starts_with(&["cargo".into(), "test".into()]) && !argv.contains(&NO_FAIL_FAST.into()) {
        thorough.insert(2, NO_FAIL_FAST.into());
    } else if let [_, flag, line] = &mut thorough[..]
        && flag == "-c"
        && !line.contains(NO_FAIL_FAST)
    {
        *line = line.replace("&& cargo test", &format!("&& cargo test {NO_FAIL_FAST}"));
    }
    let mut reader = Reader::in_folder(&cell.worktree);
    let (exit_code, output) =
        match wilco_agents::run_watched(&cell, &thorough, TIME_LIMIT, |piece| reader.read(piece)).await {
            Ok(finished) => (finished.exit_code, finished.output),
            Err(error) => (None, error.to_string()),
        };
    reader.finish(VerifyResult {
        name,
        argv,
        passed: exit_code == Some(0),
        exit_code,
        output,
        ..VerifyResult::default()
    })
}
