//! The door for phones: TLS on the local network, under a name that outlasts a change of address.

mod authority;
mod identity;
mod listener;
mod sources;

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use anyhow::{Context, Result};
use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};
use tokio::net::TcpListener;
use wilco_daemon::{Home, settings};

use self::identity::Identity;
pub use self::{
    listener::{Peer, TlsListener},
    sources::Source,
};
use crate::wire::LanView;

pub struct Lan {
    settings: settings::LanSettings,
    name: String,
    pub port: u16,
    identity: Arc<Identity>,
    /// It answers for the name for as long as it is kept.
    _announcer: Option<ServiceDaemon>,
}

/// This machine's own, on the networks that phones may come from.
fn addresses(listen: IpAddr) -> Vec<IpAddr> {
    let all = if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|interface| interface.ip());
    let is_of_use = |address: &IpAddr| matches!(address, IpAddr::V4(v4) if v4.is_private());
    let mut found = if listen.is_unspecified() { all.filter(is_of_use).collect() } else { vec![listen] };
    // A home network's first, since the others are often a container's or a VPN's.
    found.sort_by_key(|address| (!address.to_string().starts_with("192.168."), *address));
    found
}

/// Answers multicast DNS for the name, on every address as they come and go.
fn announce(name: &str, port: u16) -> Result<ServiceDaemon> {
    let announcer = ServiceDaemon::new()?;
    announcer.disable_interface(vec![IfKind::IPv6, IfKind::LoopbackV4])?;
    let (instance, no_properties) =
        (name.trim_end_matches(".local"), None::<std::collections::HashMap<String, String>>);
    announcer.register(
        ServiceInfo::new("_https._tcp.local.", instance, &format!("{name}."), (), port, no_properties)?
            .enable_addr_auto(),
    )?;
    Ok(announcer)
}

impl Lan {
    pub async fn open(home: &Home, settings: settings::LanSettings) -> Result<(Arc<Self>, TlsListener)> {
        let wanted = SocketAddr::new(settings.listen, settings.port);
        let socket = TcpListener::bind(wanted).await;
        let socket = socket
            .with_context(|| format!("could not listen on {wanted} for phones. Choose another port with lan.port"))?;
        let port = socket.local_addr()?.port();
        let given =
            settings.name.clone().or(settings.certificate.as_ref().and(settings.tailnet_hosts.first().cloned()));
        let name = given.clone().map_or_else(|| home.lan_name(), Ok)?;
        let identity = Identity::new(home, &settings, &name)?;
        let announcer = (given.is_none() && !settings.listen.is_loopback()).then(|| announce(&name, port));
        let announcer = announcer.and_then(|made| {
            made.inspect_err(|error| tracing::warn!("{name} cannot be announced: {error}. Pair by address instead."))
                .ok()
        });
        let lan = Arc::new(Self { settings, name, port, identity, _announcer: announcer });
        Ok((lan.clone(), TlsListener::new(socket, lan)?))
    }

    pub fn url(&self) -> String {
        self.url_for(&self.name)
    }

    fn url_for(&self, host: &str) -> String {
        if host.contains(':') {
            format!("https://[{host}]:{}", self.port)
        } else {
            format!("https://{host}:{}", self.port)
        }
    }

    /// As PEM. None with the user's own certificate.
    pub fn authority(&self) -> Option<&str> {
        self.identity.authority().map(|authority| authority.certificate.as_str())
    }

    pub fn view(&self) -> LanView {
        let own = self.authority().map(|_| addresses(self.settings.listen)).unwrap_or_default();
        let others = self.settings.tailnet_hosts.iter().cloned().chain(own.iter().map(IpAddr::to_string));
        LanView {
            urls: [self.url()]
                .into_iter()
                .chain(others.filter(|host| *host != self.name).map(|host| self.url_for(&host)))
                .collect(),
            fingerprint: self.identity.authority().map(authority::Authority::fingerprint),
        }
    }

    fn admits(&self, source: IpAddr) -> bool {
        match Source::of(source) {
            Source::Private => true,
            Source::Tailnet => !self.settings.tailnet_hosts.is_empty(),
            Source::Public => false,
        }
    }

    /// Whether a request from this peer may name that host, with or without a port. No other name can be rebound to us.
    pub fn is_addressed(&self, peer: &Peer, authority: &str) -> bool {
        let without_port = authority
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(authority, |(host, _)| host);
        let host = without_port.trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
        let is_own = host == self.name || host.parse() == Ok(peer.reached);
        self.settings.tailnet_hosts.contains(&host) || (Source::of(peer.address) == Source::Private && is_own)
    }
}
