//! `status`, `open`, `down` and `token`.

use std::{net::Ipv4Addr, process::ExitCode, time::Duration};

use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use wilco_daemon::audit::Actor;

use super::{Context, client::Client, up::DEFAULT_PORT};
use crate::wire::Status;

const STOP_PATIENCE: Duration = Duration::from_secs(90);

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Replace the token. Open consoles and scripts that hold the old one are shut out at once
    Rotate,
}

impl TokenCommand {
    pub async fn run(self, context: &Context) -> Result<()> {
        match Client::connect(&context.home).await {
            Ok(client) => client.post::<Value>(&["token", "rotate"], &()).await.map(drop)?,
            Err(error) if !context.home.is_free() => return Err(error),
            Err(_) => {
                context.home.require_data()?;
                let daemon = context.open_daemon()?;
                daemon.settings.rotate_token(Actor::user("cli")).await.and(daemon.close().await)?;
            }
        }
        let text = "The token is replaced. `wilco open` signs the console in again; paired phones stay paired.";
        context.print(&json!({"file": context.home.token_file()}), text)
    }
}

/// Returns once the process is gone. It is no error if there was none.
pub async fn down(context: &Context) -> Result<()> {
    if context.home.is_free() {
        return context.print(&json!({"was_running": false}), "Wilco is not running.");
    }
    let client = Client::connect(&context.home).await?;
    client.post::<Value>(&["stop"], &()).await?;
    let slow = "Wilco was told to stop, and has not yet. `wilco logs` shows what it is doing";
    ensure!(until_stopped(context, STOP_PATIENCE).await, slow);
    context.print(&json!({"was_running": true}), "Wilco has stopped. Tasks that were running go on at the next start.")
}

/// False if it has not by then.
pub(super) async fn until_stopped(context: &Context, patience: Duration) -> bool {
    let gone = async {
        while !context.home.is_free() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(patience, gone).await.is_ok()
}

/// The token is in the fragment, which a browser never sends or logs.
fn console_address(port: u16, token: &str) -> String {
    format!("http://localhost:{port}/#token={token}")
}

pub(super) fn open_console(port: u16, token: &str) {
    if open::that_detached(console_address(port, token)).is_err() {
        tracing::warn!("No browser could be opened. `wilco open` prints the console's address.");
    }
}

pub async fn open(context: &Context) -> Result<()> {
    let Client { port, token, .. } = Client::connect(&context.home).await?;
    open_console(port, &token);
    let address = console_address(port, &token);
    context.print(&json!({"url": address}), &address)
}

pub async fn status(context: &Context, port: Option<u16>) -> Result<ExitCode> {
    let port = port.or(context.home.port()).unwrap_or(DEFAULT_PORT);
    let (code, state, text) = if let Some(client) = Client::at(&context.home, port).await {
        let problem = client.get::<Status>(&["status"]).await.ok().and_then(|status| status.settings_error);
        let problem = problem.map(|problem| format!("\nIt runs no task until its settings are valid. {problem}"));
        (0, "running", format!("Wilco is running on port {port}.{}", problem.unwrap_or_default()))
    } else if TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
        (1, "stopped", format!("Wilco is not running, and port {port} is free. Start it with `wilco up`."))
    } else if let Some(pid) = context.home.holder().filter(|_| context.home.port() == Some(port)) {
        (2, "not_answering", format!("Wilco is process {pid}, but does not answer. Try again, or `kill {pid}`."))
    } else {
        (
            2,
            "port_taken",
            format!("Port {port} is held by another program or data folder. Stop it, or use `wilco up --port`."),
        )
    };
    context.print(&json!({"state": state, "port": port}), text)?;
    Ok(ExitCode::from(code))
}
