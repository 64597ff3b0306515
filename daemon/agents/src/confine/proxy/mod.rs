//! The one way out of a task's sandbox: an HTTP proxy in the daemon, which connects by host and port.
//!
//! It ends no TLS, so it sees where a connection goes and nothing of what it carries.

mod dial;
mod entrance;
#[cfg(test)]
mod tests;

use std::{convert::Infallible, fmt, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use http_body_util::{Either, Full};
use hyper::{
    Method, Request, Response, StatusCode, Uri,
    body::{Bytes, Incoming},
    client, header, server,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    sync::mpsc,
    task::JoinSet,
};
use wilco_model::Destination;

pub use self::dial::{Addresses, Upstream};
pub(crate) use self::entrance::{Entrance, INSIDE_SOCKET, enter};

/// For each listener. More wait until one has ended.
const MOST_CONNECTIONS: usize = 128;

const AFTER_A_FAILED_ACCEPT: Duration = Duration::from_millis(100);

type Body = Either<Incoming, Full<Bytes>>;
type Admission = BoxFuture<'static, Result<Addresses, String>>;

pub struct Proxy {
    /// May take as long as the user does, and the connection waits. An error is told to the program.
    pub admit: Box<dyn Fn(Destination) -> Admission + Send + Sync>,
    /// Admitted ports of the user's loopback. They appear on the task's own, since programs use no proxy for that.
    pub forwarded_ports: Vec<u16>,
    /// Wilco's. They are never reached, whatever is admitted.
    pub closed_ports: Vec<u16>,
    pub upstream: Upstream,
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Proxy").field("forwarded_ports", &self.forwarded_ports).finish_non_exhaustive()
    }
}

impl Proxy {
    /// With `forwarded`, each connection is joined to that port of the user's loopback. Dropping the future ends them all.
    pub async fn serve(self: Arc<Self>, listener: TcpListener, forwarded: Option<u16>) {
        let mut open = JoinSet::new();
        loop {
            let Ok((client, _)) = listener.accept().await else {
                // Most likely, too many files are open for the moment.
                tokio::time::sleep(AFTER_A_FAILED_ACCEPT).await;
                continue;
            };
            let _ = client.set_nodelay(true);
            match forwarded {
                Some(port) => open.spawn(self.clone().forward(client, port)),
                None => open.spawn(self.clone().converse(client)),
            };
            while open.try_join_next().is_some() {}
            if open.len() >= MOST_CONNECTIONS {
                open.join_next().await;
            }
        }
    }

    async fn forward(self: Arc<Self>, mut client: TcpStream, port: u16) {
        if let Ok(mut server) = self.connect(Destination { host: "localhost".into(), port }, true).await {
            let _ = copy_bidirectional(&mut client, &mut server.stream).await;
        }
    }

    async fn converse(self: Arc<Self>, client: TcpStream) {
        let (start, mut started) = mpsc::unbounded_channel();
        let answer = service_fn(move |request| {
            let (proxy, start) = (self.clone(), start.clone());
            async move { Ok::<_, Infallible>(proxy.answer(request, start).await.unwrap_or_else(refusal)) }
        });
        let connection = server::conn::http1::Builder::new().serve_connection(TokioIo::new(client), answer);
        // What a request starts belongs to this task, so that it ends with it.
        let relays = async {
            let mut relays = JoinSet::new();
            while let Some(relay) = started.recv().await {
                relays.spawn(relay);
                while relays.try_join_next().is_some() {}
            }
            relays.join_all().await
        };
        let _ = tokio::join!(async { connection.with_upgrades().await }, relays);
    }

    async fn answer(
        &self,
        mut request: Request<Incoming>,
        start: mpsc::UnboundedSender<BoxFuture<'static, ()>>,
    ) -> Result<Response<Body>, Refusal> {
        let (uri, is_tunnel) = (request.uri().clone(), request.method() == Method::CONNECT);
        let port = uri
            .port_u16()
            .or(Some(80).filter(|_| !is_tunnel))
            .filter(|_| is_tunnel || uri.scheme_str() == Some("http"));
        let destination = uri.host().zip(port).and_then(|(host, port)| Destination::new(host, port));
        let unreadable = || (StatusCode::BAD_REQUEST, "that is no host and port. Use CONNECT or an http:// URL".into());
        let dial::Connection { mut stream, relays_with } =
            self.connect(destination.ok_or_else(unreadable)?, is_tunnel).await?;
        if is_tunnel {
            let _ = start.send(Box::pin(async move {
                if let Ok(client) = hyper::upgrade::on(request).await {
                    let _ = copy_bidirectional(&mut TokioIo::new(client), &mut stream).await;
                }
            }));
            return Ok(Response::new(Either::Right(Full::default())));
        }
        let headers = request.headers_mut();
        ["host", "proxy-connection", "proxy-authorization", "upgrade"]
            .into_iter()
            .for_each(|name| drop(headers.remove(name)));
        // Otherwise a server with several names could be asked for one that was not admitted.
        headers.extend(uri.authority().and_then(|it| it.as_str().parse().ok()).map(|host| (header::HOST, host)));
        match relays_with {
            Some(credentials) => headers.extend(credentials.map(|value| (header::PROXY_AUTHORIZATION, value))),
            None => *request.uri_mut() = uri.path_and_query().cloned().map_or_else(Uri::default, Uri::from),
        }
        let failed = |cause: hyper::Error| (StatusCode::BAD_GATEWAY, cause.to_string());
        let (mut server, connection) = client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(failed)?;
        let _ = start.send(Box::pin(async { drop(connection.await) }));
        Ok(server.send_request(request).await.map_err(failed)?.map(Either::Left))
    }

    async fn connect(&self, destination: Destination, is_tunnel: bool) -> Result<dial::Connection, Refusal> {
        let forbidden = |why: &str| (StatusCode::FORBIDDEN, format!("{destination} was refused: {why}"));
        if destination.is_loopback() && self.closed_ports.contains(&destination.port) {
            return Err(forbidden(dial::WILCOS_OWN));
        }
        let allowed = (self.admit)(destination.clone()).await.map_err(|why| forbidden(&why))?;
        let addresses = dial::resolve(&destination).await;
        if let Some(why) = dial::objection(&destination, &addresses, allowed, &self.closed_ports) {
            return Err(forbidden(why));
        }
        let connection = self.upstream.connect(&destination, &addresses, is_tunnel).await;
        connection.map_err(|cause| (StatusCode::BAD_GATEWAY, format!("{destination} could not be reached: {cause}")))
    }
}

type Refusal = (StatusCode, String);

/// The reason is also in the status line, which is all that most programs show of a refused tunnel.
fn refusal((status, why): Refusal) -> Response<Body> {
    let mut response = Response::new(Either::Right(format!("Wilco's proxy: {why}.\n").into()));
    *response.status_mut() = status;
    hyper::ext::ReasonPhrase::try_from(why).into_iter().for_each(|why| drop(response.extensions_mut().insert(why)));
    response
}
