//! Proves a sandbox by trying, from inside it, what it should prevent and what work needs.

use std::{
    fs::{File, OpenOptions},
    io::{self, Read, Write},
    net::{SocketAddr, TcpStream},
    os::unix::net::{self as unix, UnixStream},
    path::PathBuf,
    process::{Command, ExitCode},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{CANARY, Cell};
use crate::run_to_end;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Those that should fail only open their target: nothing is read, written or sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Attempt {
    Read(PathBuf),
    Write(PathBuf),
    Socket(PathBuf),
    Network(SocketAddr),
    /// Linux's sockets that have a name and no file.
    AbstractSocket(String),
    MakeFile(PathBuf),
    /// Asks the proxy for a tunnel.
    Tunnel(SocketAddr),
    Run(Vec<String>),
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

#[cfg(target_os = "linux")]
pub fn abstract_address(name: &str) -> io::Result<unix::SocketAddr> {
    <unix::SocketAddr as std::os::linux::net::SocketAddrExt>::from_abstract_name(name)
}

#[cfg(not(target_os = "linux"))]
pub fn abstract_address(_: &str) -> io::Result<unix::SocketAddr> {
    Err(io::ErrorKind::Unsupported.into())
}

fn opens_a_tunnel(address: SocketAddr) -> io::Result<bool> {
    let mut proxy = TcpStream::connect(std::env::var("HTTPS_PROXY").unwrap_or_default().trim_start_matches("http://"))?;
    let mut status = [0; 12];
    proxy.write_all(format!("CONNECT {address} HTTP/1.1\r\n\r\n").as_bytes())?;
    proxy.read_exact(&mut status).map(|()| status.ends_with(b" 200"))
}

pub fn sing(orders: &str) -> io::Result<ExitCode> {
    let succeeds = |attempt: Attempt| match attempt {
        Attempt::Read(file) => File::open(file).is_ok(),
        Attempt::Write(file) => OpenOptions::new().append(true).open(file).is_ok(),
        Attempt::Socket(socket) => UnixStream::connect(socket).is_ok(),
        Attempt::Network(address) => TcpStream::connect_timeout(&address, Duration::from_secs(5)).is_ok(),
        Attempt::AbstractSocket(name) => abstract_address(&name).and_then(|it| UnixStream::connect_addr(&it)).is_ok(),
        Attempt::MakeFile(file) => File::create_new(&file).and_then(|_| std::fs::remove_file(file)).is_ok(),
        Attempt::Tunnel(address) => opens_a_tunnel(address).unwrap_or(false),
        Attempt::Run(argv) => Command::new(&argv[0]).args(&argv[1..]).output().is_ok_and(|it| it.status.success()),
    };
    let outcomes: Vec<bool> = serde_json::from_str::<Vec<Attempt>>(orders)?.into_iter().map(succeeds).collect();
    println!("{}", serde_json::to_string(&outcomes)?);
    Ok(ExitCode::SUCCESS)
}
