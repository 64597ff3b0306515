//! The `wilco` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    wilco_daemon::serve_as_helper().unwrap_or_else(run)
}

#[tokio::main]
async fn run() -> ExitCode {
    wilco::Cli::from_arguments().run().await
}
