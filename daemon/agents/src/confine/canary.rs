//! Proves a sandbox by trying, from inside it, what it should prevent.

use std::{
    fs::{File, OpenOptions},
    io,
    net::{SocketAddr, TcpStream},
    os::unix::net::UnixStream,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{CANARY, Cell};
use crate::run_to_end;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Each only opens its target: nothing is read, written or sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Attempt {
    Read(PathBuf),
    Write(PathBuf),
    Socket(PathBuf),
    Network(SocketAddr),
}

impl Cell {
    /// Says of each attempt whether it succeeded. An error is why the sandbox would not start.
    pub async fn try_from_inside(&self, attempts: &[Attempt]) -> Result<Vec<bool>, String> {
        let mut cell = self.clone();
        cell.readable.push(self.keeper.clone());
        let orders = serde_json::to_string(attempts).map_err(|error| error.to_string())?;
        let argv = [self.keeper.to_string_lossy().into_owned(), CANARY.to_owned(), orders];
        let output = run_to_end(&cell, &argv, TIME_LIMIT).await.map_err(|error| error.to_string())?.output;
        let outcomes = serde_json::from_str::<Vec<bool>>(output.lines().last().unwrap_or_default()).ok();
        outcomes.filter(|outcomes| outcomes.len() == attempts.len()).ok_or_else(|| output.trim().to_owned())
    }
}

pub fn sing(orders: &str) -> io::Result<ExitCode> {
    let succeeds = |attempt: Attempt| match attempt {
        Attempt::Read(file) => File::open(file).is_ok(),
        Attempt::Write(file) => OpenOptions::new().append(true).open(file).is_ok(),
        Attempt::Socket(socket) => UnixStream::connect(socket).is_ok(),
        Attempt::Network(address) => TcpStream::connect_timeout(&address, Duration::from_secs(5)).is_ok(),
    };
    let outcomes: Vec<bool> = serde_json::from_str::<Vec<Attempt>>(orders)?.into_iter().map(succeeds).collect();
    println!("{}", serde_json::to_string(&outcomes)?);
    Ok(ExitCode::SUCCESS)
}
