//! The control plane's Unix socket. It has no token: the kernel says who is at the other end.

mod reply;
mod request;
mod routes;
mod signals;

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    sync::Arc,
};

use anyhow::{Context, Result};
use tokio::{
    net::{UnixListener, unix::UCred},
    task::JoinHandle,
};
use wilco_daemon::{
    Daemon,
    control::{Caller, Code, Peer},
};

use self::reply::ControlRefusal;
use crate::connections::{self, Stop};

#[derive(Clone)]
struct Plane {
    daemon: Daemon,
    stop: Stop,
}

/// The task ends after `stop`, once the holders of grants have heard that these have ended.
pub fn serve(daemon: &Daemon, stop: &Stop) -> Result<JoinHandle<()>> {
    let (path, daemon) = (daemon.home().control_socket(), daemon.clone());
    // The daemon holds the data folder's lock, so a socket that is there already is a dead one's.
    let _ = fs::remove_file(&path);
    let bound = UnixListener::bind(&path);
    let listener = bound.and_then(|it| fs::set_permissions(&path, Permissions::from_mode(0o700)).map(|()| it));
    let listener = listener.with_context(|| format!("could not listen on {}", path.display()))?;
    let router = routes::router(Plane { daemon: daemon.clone(), stop: stop.clone() });
    let serving = connections::serve(listener, router, stop.clone(), move |stream, _, has_room| {
        identify(daemon.clone(), stream.peer_cred(), has_room)
    });
    Ok(tokio::spawn(async move {
        let _ = serving.await;
        let _ = fs::remove_file(path);
    }))
}

async fn identify(daemon: Daemon, peer: io::Result<UCred>, has_room: bool) -> Result<Arc<Caller>, ControlRefusal> {
    if !has_room {
        return Err(Code::DecisionContended
            .because("Too many programs are connected. Close some, then ask again.")
            .into());
    }
    let peer =
        peer.map_err(|cause| Code::PeerCredentialUnavailable.because(format!("The caller is unknown: {cause}.")))?;
    Ok(daemon.control.admit(Peer { uid: peer.uid(), gid: peer.gid(), pid: peer.pid() }).await?.into())
}
