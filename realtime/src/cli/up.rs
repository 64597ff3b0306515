//! `up`: starts every part of the daemon, and stops them.

use std::{
    io::{self, IsTerminal},
    net::{Ipv4Addr, Ipv6Addr},
    sync::Arc,
};

use anyhow::{Result, anyhow};
use clap::Args;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};
use wilco_brain::Brain;
use wilco_daemon::{Daemon, callbacks::CallbackSender};

use super::{Context, running::open_console};
use crate::{
    call::{Floor, Shared},
    connections::{self, Stop},
    control,
    lan::Lan,
    logging::Log,
    server::{self, Access, App, Loopback},
    voice::Loader,
};

pub const DEFAULT_PORT: u16 = 47100;

#[derive(Args)]
pub struct Listening {
    /// The port to listen on, on this machine only. 0 picks a free one
    #[arg(long, default_value_t = DEFAULT_PORT)]
    pub port: u16,
    /// Also serve paired phones on the local network, over TLS
    #[arg(long)]
    pub lan: bool,
}

#[derive(Args)]
pub struct Up {
    #[command(flatten)]
    on: Listening,
    /// Do not open the console
    #[arg(long)]
    no_open: bool,
}

impl Up {
    pub async fn run(self, context: &Context) -> Result<()> {
        let (log, stop) = (Log::start(&context.home), Stop::default());
        // Without a terminal it may be under nohup, whose order to ignore a hang-up must stand.
        let hang_up = [io::stdout().is_terminal(), io::stderr().is_terminal()].contains(&true).then(SignalKind::hangup);
        for kind in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hang_up) {
            let (mut signals, stop) = (signal(kind)?, stop.clone());
            tokio::spawn(async move { signals.recv().await.map(|()| stop.request()) });
        }
        connections::allow_enough_files();
        // A service has no terminal to show it on.
        let in_the_log =
            |error: &anyhow::Error| tracing::error!(target: "wilco::start", "Wilco did not start: {error:#}");
        self.serve(context, log, stop).await.inspect_err(in_the_log)?;
        tracing::info!("Wilco has stopped.");
        // Everything acknowledged is on disk, so nothing is gained by waiting for a model that is still loading.
        std::process::exit(0)
    }

    async fn serve(self, context: &Context, log: Log, stop: Stop) -> Result<()> {
        let daemon = context.open_daemon()?;
        log.follow(&daemon);
        let (port, listeners) = listen(self.on.port).await?;
        // Invalid settings may hide a limit on where to listen.
        let (lan, phones) = match self.on.lan && daemon.settings().problem.is_none() {
            true => Some(Lan::open(daemon.home(), daemon.settings().lan.clone()).await?).unzip(),
            false => (None, None),
        };
        daemon.tasks.keep_tasks_from(lan.iter().map(|lan| lan.port).chain([port]).collect());
        let lan_address = lan.as_ref().map(|lan| lan.url());
        let (brain, loader) = (Brain::new(daemon.brain_access()), Loader::new(&daemon.settings())?);
        let sender = CallbackSender {
            outbox: daemon.callbacks.clone(),
            wording: Arc::new(brain.clone()),
            console_address: format!("http://localhost:{port}"),
            lan_address: lan_address.clone(),
        };
        let router = server::router(|rules| App {
            rules,
            sender: sender.clone(),
            loader: loader.clone(),
            daemon: daemon.clone(),
            checks: daemon.self_checks(Arc::new(brain.clone())),
            calls: Shared {
                daemon: daemon.clone(),
                brain: brain.clone(),
                voice: loader.state(),
                engine_notices: loader.factory.notices.clone(),
                floor: Floor::default(),
            },
            access: Arc::new(Access::new(port, lan)),
            stop: stop.clone(),
        });
        let mut servers = Vec::from_iter(control::serve(&daemon, &stop).inspect_err(|error| {
            tracing::error!("No program can ask: {error:#}. Use a data folder with a shorter path.")
        }));
        daemon.home().record_port(port)?;
        servers.extend(listeners.into_iter().map(|listener| {
            server::serve(listener, &router, &stop, |stream, _| {
                // Without this, small frames wait for the acknowledgement of earlier ones.
                let _ = stream.set_nodelay(true);
                Loopback
            })
        }));
        if let Some((phones, address)) = phones.zip(lan_address) {
            servers.push(server::serve(phones, &router, &stop, |_, peer| peer));
            tracing::info!("Phones can reach it at {address}. `wilco pair` pairs one.");
        } else if self.on.lan {
            tracing::error!("Phones are not served until the settings are valid and Wilco is restarted.");
        }
        let version = env!("CARGO_PKG_VERSION");
        tracing::info!("Wilco {version} is listening on http://localhost:{port}. `wilco open` opens the console.");
        start_background_work(&daemon, brain, sender, loader);
        if !self.no_open {
            open_console(port, &daemon.settings.token());
        }

        daemon.tasks.run_tasks(stop.requested()).await;
        futures_util::future::join_all(servers).await;
        let _ = daemon.close().await.inspect_err(|error| tracing::error!(%error));
        Ok(())
    }
}

fn start_background_work(daemon: &Daemon, brain: Brain, sender: CallbackSender, loader: Loader) {
    tokio::spawn(daemon.grounding.clone().run_grounding(Some(Arc::new(brain.clone()))));
    tokio::spawn(daemon.clone().run_upkeep());

    tokio::spawn(brain.clone().run_drafting());
    tokio::spawn(sender.run());
    tokio::spawn(loader.keep_loaded(brain, daemon.settings.settings_changes()));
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
