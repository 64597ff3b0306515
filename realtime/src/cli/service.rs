//! `up`, `status` and `open`.

use std::{
    io::{self, IsTerminal},
    net::{Ipv4Addr, Ipv6Addr},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Result, anyhow};
use axum::{Extension, serve::ListenerExt};
use clap::Args;
use serde_json::json;
use tokio::{
    net::{TcpListener, TcpStream},
    signal::unix::{SignalKind, signal},
};
use tracing_subscriber::EnvFilter;
use wilco_brain::Brain;
use wilco_daemon::{Daemon, callbacks::Courier};

use super::{Context, client::Client};
use crate::{
    call::Floor,
    control,
    lan::{Lan, Peer},
    self_checks::SelfChecks,
    server::{self, Access, App, Loopback},
    voice::Loader,
};

const DEFAULT_PORT: u16 = 47100;

#[derive(Args)]
pub struct Up {
    /// The port to listen on, on this machine only. 0 picks a free one
    #[arg(long, default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Do not open the console
    #[arg(long)]
    no_open: bool,
    /// Also serve paired phones on the local network, over TLS
    #[arg(long)]
    lan: bool,
}

impl Up {
    pub async fn run(self, context: &Context) -> Result<()> {
        let filter = EnvFilter::try_from_env("WILCO_LOG").unwrap_or_else(|_| "warn,wilco=info".into());
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(io::stderr)
            .with_ansi(io::stderr().is_terminal())
            .init();
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);

        let daemon = Daemon::open(context.home.clone(), Arc::new(jiff::Timestamp::now), &std::env::current_exe()?)?;
        if let Some(problem) = &daemon.settings().problem {
            tracing::error!("{problem} Until then there is no model, and no task runs.");
        }
        let (port, listeners) = listen(self.port).await?;
        // Invalid settings may hide a limit on where to listen.
        let (lan, phones) = match self.lan && daemon.settings().problem.is_none() {
            true => Some(Lan::open(daemon.home(), daemon.settings().lan.clone()).await?).unzip(),
            false => (None, None),
        };
        let (lan_address, access) =
            (lan.as_ref().map(|lan| lan.url()), Arc::new(Access::new(daemon.token(), port, lan)));
        let (brain, loader) = (Brain::new(daemon.desk()), Loader::new(&daemon.settings())?);
        let console_address = format!("http://localhost:{port}");
        let courier = Courier {
            daemon: daemon.clone(),
            wording: Arc::new(brain.clone()),
            console_address,
            lan_address: lan_address.clone(),
        };
        tokio::spawn(daemon.clone().run_grounding(Some(Arc::new(brain.clone()))));
        tokio::spawn(brain.clone().run_drafting());
        tokio::spawn(daemon.clone().run_upkeep());
        tokio::spawn(daemon.clone().follow_settings());
        let router = server::router(App {
            courier: courier.clone(),
            daemon: daemon.clone(),
            checks: SelfChecks::new(daemon.clone(), brain.clone()),
            brain,
            voice: loader.state(),
            engine_notices: loader.notices.clone(),
            floor: Floor::default(),
            access,
        });
        tokio::spawn(daemon.clone().run_deadlines());
        let control = control::Socket::open(&daemon).inspect_err(|error| {
            tracing::error!("No program can ask: {error:#}. Use a data folder with a shorter path.")
        });
        daemon.home().record_port(port)?;
        for listener in listeners {
            // Without this, small frames wait for the acknowledgement of earlier ones.
            tokio::spawn(
                axum::serve(
                    listener.tap_io(|stream| _ = stream.set_nodelay(true)),
                    router.clone().layer(Extension(Loopback)),
                )
                .into_future(),
            );
        }
        if let Some((phones, address)) = phones.zip(lan_address) {
            tokio::spawn(axum::serve(phones, router.into_make_service_with_connect_info::<Peer>()).into_future());
            tracing::info!("Phones can reach it at {address}. `wilco pair` pairs one.");
        } else if self.lan {
            tracing::error!("Phones are not served until the settings are valid and Wilco is restarted.");
        }
        tracing::info!("Wilco is listening on http://localhost:{port}. `wilco open` opens the console.");
        tokio::spawn(courier.run());
        tokio::spawn(loader.keep_loaded(daemon.settings_changes()));
        if !self.no_open {
            open_console(port, daemon.token());
        }

        let stop = async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        };
        daemon.run_tasks(stop).await;
        if let Ok(control) = control {
            control.close().await;
        }
        let _ = daemon.close_epochs().await.inspect_err(|error| tracing::error!(%error));
        // Everything acknowledged is on disk, so nothing is gained by waiting for a model that is still loading.
        std::process::exit(0)
    }
}

/// Takes the port on both loopback addresses, since a browser may resolve `localhost` to either.
async fn listen(port: u16) -> Result<(u16, Vec<TcpListener>)> {
    let refused = |error: io::Error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("port {port} is in use by another program. Stop it, or choose another with --port")
        }
        _ => anyhow!("could not listen on port {port}: {error}. Choose another with --port"),
    };
    let first = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(refused)?;
    let port = first.local_addr()?.port();
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await {
        Ok(second) => Ok((port, vec![first, second])),
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => Err(refused(error)),
        Err(_no_ipv6) => Ok((port, vec![first])),
    }
}

/// The token is in the fragment, which a browser never sends or logs.
fn console_address(port: u16, token: &str) -> String {
    format!("http://localhost:{port}/#token={token}")
}

fn open_console(port: u16, token: &str) {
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
    let (code, state, text) = if Client::at(&context.home, port).await.is_some() {
        (0, "running", format!("Wilco is running on port {port}."))
    } else if TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
        (1, "stopped", format!("Wilco is not running, and port {port} is free. Start it with `wilco up`."))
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
