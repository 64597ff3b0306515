//! Serves HTTP on any listener, within limits on how many connections there are and how long they may be silent.

use std::time::Duration;

use axum::{Router, extract::Request, response::IntoResponse, serve::Listener};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::watch,
    task::{JoinHandle, JoinSet},
};
use tower::ServiceExt;

/// For each listener. Past it a connection is refused with an answer, until there are twice as many and the rest wait.
pub const MOST_CONNECTIONS: usize = 256;
const IDLE_LIMIT: Duration = Duration::from_secs(60);
const IDLE_LIMIT_IF_REFUSED: Duration = Duration::from_secs(2);
const FAREWELL: Duration = Duration::from_secs(1);
/// Enough for every listener to be full, with room left for the database and the tasks.
const FILE_HANDLES: u64 = 4096;

/// Set once, when the daemon stops.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    /// Cancel-safe.
    pub async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(|&stopping| stopping).await;
    }
}

/// Systems start a program with as few as 256.
pub fn allow_enough_files() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < FILE_HANDLES) {
        let current = Some(maximum.map_or(FILE_HANDLES, |most| most.min(FILE_HANDLES)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

/// `admit` is told whether there is room. It gives what each of the connection's requests is to carry, or its refusal.
/// The task ends soon after `stop`, once the answers in progress have left.
pub fn serve<L: Listener, Mark, Refusal, Admitted>(
    mut listener: L,
    router: Router,
    stop: Stop,
    admit: impl Fn(&L::Io, L::Addr, bool) -> Admitted + Send + 'static,
) -> JoinHandle<()>
where
    Admitted: Future<Output = Result<Mark, Refusal>> + Send + 'static,
    Mark: Clone + Send + Sync + 'static,
    Refusal: IntoResponse + Clone + Send + Sync + 'static,
{
    tokio::spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                biased;
                () = stop.requested() => break,
                Some(_) = connections.join_next() => {}
                (stream, from) = listener.accept(), if connections.len() < 2 * MOST_CONNECTIONS => {
                    let admitted = admit(&stream, from, connections.len() < MOST_CONNECTIONS);
                    let (router, stop) = (router.clone(), stop.clone());
                    connections.spawn(async move { converse(stream, admitted.await, router, stop).await });
                }
            }
        }
        drop(listener);
        let _ = tokio::time::timeout(FAREWELL, async { while connections.join_next().await.is_some() {} }).await;
    })
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    admitted: Result<impl Clone + Send + Sync + 'static, impl IntoResponse + Clone>,
    router: Router,
    stop: Stop,
) {
    let answer = |mut request: Request<Incoming>| {
        let (router, admitted) = (router.clone(), admitted.clone());
        async move {
            match admitted {
                Ok(mark) => request.extensions_mut().insert(mark),
                Err(refusal) => return Ok(refusal.into_response()),
            };
            router.oneshot(request).await
        }
    };
    let (mut http, idle_limit) =
        (http1::Builder::new(), if admitted.is_ok() { IDLE_LIMIT } else { IDLE_LIMIT_IF_REFUSED });
    http.timer(TokioTimer::new()).header_read_timeout(idle_limit).keep_alive(admitted.is_ok());
    let mut connection =
        std::pin::pin!(http.serve_connection(TokioIo::new(stream), service_fn(answer)).with_upgrades());
    tokio::select! {
        _ = connection.as_mut() => {}
        () = stop.requested() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
