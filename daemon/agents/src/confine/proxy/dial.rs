//! From an admitted name to a connection: its addresses are checked, and the user's own proxy is used.

use std::{
    error::Error,
    net::{IpAddr, SocketAddr, UdpSocket},
    time::Duration,
};

use hyper::{Uri, header::HeaderValue};
use hyper_util::client::{
    legacy::connect::{
        HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    proxy::matcher::Matcher,
};
use tokio::net::{TcpStream, lookup_host};
use tower::ServiceExt;
use wilco_model::Destination;

pub const WILCOS_OWN: &str = "that port is Wilco's own";
const PRIVATE_ADDRESS: &str =
    "that public name leads to a private address. If it should, list it in config.toml, under [sandbox] hosts";
const CONNECT_LIMIT: Duration = Duration::from_secs(30);

type Failure = Box<dyn Error + Send + Sync>;

/// Where an admitted name may lead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addresses {
    Public,
    /// The user's own settings name it, as they would a private mirror.
    Any,
}

pub struct Connection {
    pub stream: TcpStream,
    /// Set if it leads to the user's proxy, which takes whole URLs. With the credentials for that.
    pub relays_with: Option<Option<HeaderValue>>,
}

/// The user's own proxy, if they have one.
pub struct Upstream(Matcher);

/// A name that has none may still be known to the user's proxy.
pub async fn resolve(destination: &Destination) -> Vec<SocketAddr> {
    lookup_host(destination.to_string()).await.map(Iterator::collect).unwrap_or_default()
}

pub fn objection(
    destination: &Destination,
    addresses: &[SocketAddr],
    allowed: Addresses,
    closed_ports: &[u16],
) -> Option<&'static str> {
    // Only an address of this machine can be bound.
    let is_here = |address: &SocketAddr| UdpSocket::bind((address.ip().to_canonical(), 0)).is_ok();
    if closed_ports.contains(&destination.port) && addresses.iter().any(is_here) {
        return Some(WILCOS_OWN);
    }
    let must_be_public = allowed == Addresses::Public && !destination.looks_private();
    (must_be_public && addresses.iter().any(|it| is_private(it.ip()) || is_here(it))).then_some(PRIVATE_ADDRESS)
}

fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_shared = matches!(address.octets(), [100, 64..128, ..]);
            address.is_private()
                || address.is_link_local()
                || is_shared
                || matches!(address.octets()[0], 0 | 127 | 224..)
        }
        // NAT64 carries an IPv4 address in its end.
        IpAddr::V6(address) if address.segments()[..2] == [0x64, 0xff9b] => {
            is_private(IpAddr::from((address.to_bits() as u32).to_be_bytes()))
        }
        IpAddr::V6(address) => address.segments()[0] & 0xe000 != 0x2000,
    }
}

impl Upstream {
    /// From the usual variables, in either case.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let get = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase())).unwrap_or_default();
        let proxies = Matcher::builder().all(get("ALL_PROXY")).http(get("HTTP_PROXY")).https(get("HTTPS_PROXY"));
        Self(proxies.no(get("NO_PROXY")).build())
    }

    /// Without a proxy, it connects to the very addresses that were checked.
    pub(super) async fn connect(
        &self,
        destination: &Destination,
        addresses: &[SocketAddr],
        is_tunnel: bool,
    ) -> Result<Connection, Failure> {
        let uri: Uri = format!("{}://{destination}", if is_tunnel { "https" } else { "http" }).parse()?;
        let (connector, mut relays_with) = (HttpConnector::new(), None);
        let connect = async {
            let Some(proxy) = self.0.intercept(&uri).filter(|_| !destination.is_loopback()) else {
                return match addresses {
                    [] => Err("its name was not found".into()),
                    _ => Ok::<_, Failure>(TcpStream::connect(addresses).await?),
                };
            };
            let stream = match proxy.uri().scheme_str() {
                Some("http") if is_tunnel => {
                    let tunnel = Tunnel::new(proxy.uri().clone(), connector);
                    proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth).oneshot(uri).await?
                }
                Some("http") => {
                    relays_with = Some(proxy.basic_auth().cloned());
                    connector.oneshot(proxy.uri().clone()).await?
                }
                Some("socks5" | "socks5h") => {
                    let server = format!("http://{}", proxy.uri().authority().map_or("", |it| it.as_str())).parse()?;
                    let log_in = |socks: SocksV5<_>, (user, password): (&str, &str)| {
                        socks.with_auth(user.into(), password.into())
                    };
                    proxy.raw_auth().into_iter().fold(SocksV5::new(server, connector), log_in).oneshot(uri).await?
                }
                _ => return Err("your proxy must be an http:// or socks5:// address".into()),
            };
            Ok(stream.into_inner())
        };
        let stream = tokio::time::timeout(CONNECT_LIMIT, connect).await??;
        stream.set_nodelay(true)?;
        Ok(Connection { stream, relays_with })
    }
}
