//! How a program in a sandbox reaches the proxy.
//!
//! Under bubblewrap it has a network of its own. The first process there listens on that loopback, hands the listeners to the
//! daemon over a socket file, and becomes the program. So nothing relays, and the task has no proxy process to tamper with.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    net::{self, IpAddr, Ipv4Addr, Ipv6Addr},
    os::{
        fd::{AsFd, AsRawFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use tokio::{
    io::Interest,
    net::{TcpListener, UnixListener},
    task::JoinSet,
};

use super::Proxy;
use crate::confine::Sandbox;

/// Where the socket file appears in the sandbox.
pub const INSIDE_SOCKET: &str = "/run/wilco.sock";
/// Above the ports that Linux picks by itself.
const INSIDE_PORT: u16 = 61080;
#[cfg(target_os = "linux")]
const NOT_INHERITED: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const NOT_INHERITED: RecvFlags = RecvFlags::empty();

/// Dropping it ends every connection of its program.
pub struct Entrance {
    pub port: u16,
    pub socket: Option<PathBuf>,
    _serving: JoinSet<()>,
}

impl Entrance {
    pub fn open(proxy: Arc<Proxy>, sandbox: Sandbox, folder: &Path) -> io::Result<Self> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let mut serving = JoinSet::new();
        if sandbox != Sandbox::Bubblewrap {
            let listener = adopt(net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?)?;
            let port = listener.local_addr()?.port();
            serving.spawn(proxy.serve(listener, None));
            return Ok(Self { port, socket: None, _serving: serving });
        }
        let name = format!("{}-{}.sock", std::process::id(), OPENED.fetch_add(1, Ordering::Relaxed));
        fs::create_dir_all(folder)?;
        let (socket, held) = (folder.join(&name), File::open(folder)?);
        let _ = fs::remove_file(&socket);
        // Through the open folder, since a socket's path may be only 107 bytes long.
        let handover = UnixListener::bind(format!("/proc/self/fd/{}/{name}", held.as_raw_fd()))?;
        serving.spawn(async move {
            let mut each = JoinSet::new();
            for listener in receive(handover).await.unwrap_or_default() {
                let port = listener.local_addr().map(|address| address.port()).unwrap_or_default();
                each.spawn(proxy.clone().serve(listener, Some(port).filter(|port| *port != INSIDE_PORT)));
            }
            each.join_all().await;
        });
        Ok(Self { port: INSIDE_PORT, socket: Some(socket), _serving: serving })
    }

    /// What leads the usual tools to the proxy. The task's own servers are reached directly.
    pub fn variables(&self) -> Vec<(String, String)> {
        let (url, own) = (format!("http://127.0.0.1:{}", self.port), "localhost,127.0.0.1,::1,0.0.0.0".to_owned());
        let java = ["http", "https"].map(|it| format!("-D{it}.proxyHost=127.0.0.1 -D{it}.proxyPort={}", self.port));
        let proxies =
            ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy", "YARN_HTTPS_PROXY"];
        let others = [
            ("NO_PROXY", own.clone()),
            ("no_proxy", own),
            ("NODE_USE_ENV_PROXY", "1".into()),
            ("GRADLE_OPTS", java.join(" ")),
            ("MAVEN_OPTS", java.join(" ") + " -Daether.connector.http.useSystemProperties=true"),
        ];
        proxies
            .into_iter()
            .map(|name| (name, url.clone()))
            .chain(others)
            .map(|(name, value)| (name.into(), value))
            .collect()
    }
}

impl Drop for Entrance {
    fn drop(&mut self) {
        self.socket.iter().for_each(|socket| drop(fs::remove_file(socket)));
    }
}

fn adopt(listener: net::TcpListener) -> io::Result<TcpListener> {
    listener.set_nonblocking(true).and_then(|()| TcpListener::from_std(listener))
}

/// Only the first to connect is heard, which is before any code of the task's has run.
async fn receive(handover: UnixListener) -> io::Result<Vec<TcpListener>> {
    let ((stream, _), mut listeners) = (handover.accept().await?, Vec::new());
    drop(handover);
    let next = || {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut carried = RecvAncillaryBuffer::new(&mut space);
        recvmsg(&stream, &mut [IoSliceMut::new(&mut [0])], &mut carried, NOT_INHERITED)?;
        Ok(match carried.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(mut rights)) => rights.next(),
            _ => None,
        })
    };
    while let Some(listener) = stream.async_io(Interest::READABLE, next).await? {
        listeners.push(adopt(listener.into())?);
    }
    Ok(listeners)
}

/// The part inside the sandbox. It returns only if the program could not be started.
pub fn enter(forwarded_ports: Vec<u16>, argv: Vec<OsString>) -> io::Result<ExitCode> {
    let daemon = UnixStream::connect(INSIDE_SOCKET)?;
    let loopbacks = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()];
    let forwarded = forwarded_ports.iter().flat_map(|port| loopbacks.map(|ip| net::TcpListener::bind((ip, *port))));
    for listener in [net::TcpListener::bind((Ipv4Addr::LOCALHOST, INSIDE_PORT))?].into_iter().chain(forwarded.flatten())
    {
        let (mut space, rights) = ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [listener.as_fd()]);
        let mut carried = SendAncillaryBuffer::new(&mut space);
        carried.push(SendAncillaryMessage::ScmRights(&rights));
        sendmsg(&daemon, &[IoSlice::new(&[0])], &mut carried, SendFlags::empty())?;
    }
    drop(daemon);
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let cause = Command::new(program).args(arguments).exec();
    Err(io::Error::other(format!("could not start {}: {cause}", program.display())))
}
