//! Accepts TLS connections. A source that is not let in is dropped before the handshake, and a slow one holds up no other.

use std::{io, net::IpAddr, sync::Arc, time::Duration};

use anyhow::Result;
use axum::serve::Listener;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs},
    server::TlsStream,
};

use super::Lan;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// Past this many at once, a new connection is dropped.
const MOST_HANDSHAKES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub address: IpAddr,
    /// Our own address that it connected to.
    pub reached: IpAddr,
}

pub struct TlsListener {
    socket: TcpListener,
    lan: Arc<Lan>,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, Peer)>>,
}

impl TlsListener {
    pub(super) fn new(socket: TcpListener, lan: Arc<Lan>) -> Result<Self> {
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?;
        let acceptor = Arc::new(config.with_no_client_auth().with_cert_resolver(lan.identity.clone())).into();
        Ok(Self { socket, lan, acceptor, handshakes: JoinSet::new() })
    }

    fn shake_hands(&mut self, stream: TcpStream, address: IpAddr) {
        let Ok(own) = stream.local_addr() else { return };
        if self.lan.admits(address) && self.handshakes.len() < MOST_HANDSHAKES && stream.set_nodelay(true).is_ok() {
            let (handshake, peer) = (
                self.acceptor.accept(stream),
                Peer { address: address.to_canonical(), reached: own.ip().to_canonical() },
            );
            self.handshakes
                .spawn(async move { Some((tokio::time::timeout(HANDSHAKE_LIMIT, handshake).await.ok()?.ok()?, peer)) });
        }
    }
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = Peer;

    async fn accept(&mut self) -> (Self::Io, Peer) {
        loop {
            tokio::select! {
                (stream, from) = Listener::accept(&mut self.socket) => self.shake_hands(stream, from.ip()),
                Some(shaken) = self.handshakes.join_next() => if let Ok(Some(accepted)) = shaken {
                    return accepted;
                },
            }
        }
    }

    fn local_addr(&self) -> io::Result<Peer> {
        self.socket.local_addr().map(|own| Peer { address: own.ip(), reached: own.ip() })
    }
}
