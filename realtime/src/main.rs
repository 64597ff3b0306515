//! The `wilco` binary: command line, HTTP and the call socket. It wires the daemon, the brain and the pipeline together.

mod call;
mod cli;
mod server;
mod voice;
mod wire;

use std::process::ExitCode;

use clap::Parser;

#[tokio::main]
async fn main() -> ExitCode {
    cli::Cli::parse().run().await.unwrap_or_else(|error| {
        eprintln!("wilco: {error:#}");
        ExitCode::FAILURE
    })
}
