//! The command line, HTTP and the call session. It wires the daemon, the brain and the pipeline together.

pub mod call;
mod cli;
mod connections;
mod control;
mod lan;
mod logging;
mod reader;
mod server;
pub mod voice;
pub mod wire;

pub use crate::cli::Cli;
