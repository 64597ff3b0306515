//! The control plane's Unix socket. It has no token: the kernel says who is at the other end.

mod reply;
mod request;
mod routes;
mod signals;

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use axum::{Router, extract::Request, response::IntoResponse};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{UnixListener, UnixStream},
    sync::watch,
    task::JoinSet,
};
use tower::ServiceExt;
use wilco_daemon::{
    Daemon,
    control::{Caller, Code, Peer, Problem},
};

use self::reply::Refusal;

/// Past it, each connection is told to try again, until there are twice as many and the rest wait unaccepted.
const MOST_CONNECTIONS: usize = 256;
const IDLE_LIMIT: Duration = Duration::from_secs(60);
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Plane {
    daemon: Daemon,
    stopping: watch::Receiver<bool>,
}

pub struct Socket {
    path: PathBuf,
    stopping: watch::Sender<bool>,
    serving: tokio::task::JoinHandle<()>,
}

impl Socket {
    /// The daemon holds the data folder's lock, so a socket that is there already is a dead one's.
    pub fn open(daemon: &Daemon) -> Result<Self> {
        let path = daemon.home().control_socket();
        let _ = fs::remove_file(&path);
        let bound = UnixListener::bind(&path);
        let listener = bound.and_then(|it| fs::set_permissions(&path, Permissions::from_mode(0o700)).map(|()| it));
        let listener = listener.with_context(|| format!("could not listen on {}", path.display()))?;
        let stopping = watch::Sender::new(false);
        let serving = tokio::spawn(accept(listener, Plane { daemon: daemon.clone(), stopping: stopping.subscribe() }));
        Ok(Self { path, stopping, serving })
    }

    /// Lets the holders of grants hear that they have ended.
    pub async fn close(self) {
        let _ = fs::remove_file(&self.path);
        self.stopping.send_replace(true);
        let _ = tokio::time::timeout(FAREWELL, self.serving).await;
    }
}

async fn accept(listener: UnixListener, plane: Plane) {
    let (router, mut connections) = (routes::router(plane.clone()), JoinSet::new());
    loop {
        tokio::select! {
            () = plane.stopped() => break,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < 2 * MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => {
                    connections.spawn(serve(stream, plane.clone(), router.clone(), connections.len() < MOST_CONNECTIONS));
                }
                // Such as having no file handle left.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }
    while connections.join_next().await.is_some() {}
}

async fn serve(stream: UnixStream, plane: Plane, router: Router, has_room: bool) {
    let crowded = || Code::DecisionContended.because("Too many programs are connected. Close some, then ask again.");
    let caller = if has_room { plane.identify(&stream).await } else { Err(crowded()) };
    let answer = |mut request: Request<Incoming>| {
        let (router, caller) = (router.clone(), caller.clone());
        async move {
            match caller {
                Ok(caller) => request.extensions_mut().insert(caller),
                Err(problem) => return Ok(Refusal(problem).into_response()),
            };
            router.oneshot(request).await
        }
    };
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT).keep_alive(caller.is_ok());
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service_fn(answer)));
    tokio::select! {
        _ = connection.as_mut() => {}
        () = plane.stopped() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

impl Plane {
    async fn stopped(&self) {
        let _ = self.stopping.clone().wait_for(|&stopping| stopping).await;
    }

    async fn identify(&self, stream: &UnixStream) -> Result<Arc<Caller>, Problem> {
        let unknown = |cause| Code::PeerCredentialUnavailable.because(format!("The caller is unknown: {cause}."));
        let peer = stream.peer_cred().map_err(unknown)?;
        self.daemon.admit(Peer { uid: peer.uid(), gid: peer.gid(), pid: peer.pid() }).await.map(Arc::new)
    }
}
