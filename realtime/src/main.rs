//! The `wilco` binary: command line, HTTP and the call socket. It wires the daemon, the brain and the pipeline together.

mod call;
mod cli;
mod connections;
mod control;
mod instrument;
mod lan;
mod logging;
mod self_checks;
mod server;
mod voice;
mod wire;

use std::process::ExitCode;

fn main() -> ExitCode {
    wilco_daemon::serve_as_helper().unwrap_or_else(run)
}

#[tokio::main]
async fn run() -> ExitCode {
    cli::Cli::from_arguments().run().await
}
