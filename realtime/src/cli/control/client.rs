//! Calls the control plane, once the kernel has said that it is this account's own.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use axum::{
    body::{Body, Bytes},
    http::{Method, Request, header},
};
use clap::Args;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use reqwest::Url;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{net::UnixStream, sync::Mutex};
use wilco_daemon::{
    control::{Approval, DEFAULT_SCOPE, GENERATION},
    evidence::EvidencePage,
};

use super::{Context, Exit};

const ANSWER_WAIT: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Address {
    /// The control plane's socket [default: control.sock in the data folder]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
}

#[derive(Args)]
pub struct Scoped {
    /// Each scope has its own rules and its own chain. Agents act in `tasks`
    #[arg(long, default_value = DEFAULT_SCOPE)]
    pub scope: String,
    #[command(flatten)]
    pub address: Address,
}

impl Address {
    pub(in crate::cli) fn path(&self, context: &Context) -> PathBuf {
        self.socket.clone().unwrap_or_else(|| context.home.control_socket())
    }

    pub(in crate::cli) async fn connect(&self, context: &Context) -> Result<ControlClient> {
        ControlClient::connect(&self.path(context)).await
    }
}

pub struct ControlClient {
    path: PathBuf,
    connection: Mutex<SendRequest<Body>>,
}

async fn open(path: &Path) -> Result<SendRequest<Body>> {
    let stream = UnixStream::connect(path).await.map_err(|cause| {
        let path = path.display();
        Exit::CouldNotAsk.because(match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused => {
                format!("could not ask: nothing is listening on {path}. Start Wilco with `wilco up`")
            }
            _ => format!("could not ask at {path}: {cause}. Check the path, which must be under about 100 bytes"),
        })
    })?;
    let server = stream.peer_cred()?.uid();
    if server != wilco_daemon::control::own_uid() {
        let message = format!("could not ask: {} is served by another account (uid {server})", path.display());
        return Err(Exit::CouldNotAsk.because(message + ". Use your own Wilco's socket"));
    }
    let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

fn target(path: &[&str], query: &[(&str, String)]) -> Result<String> {
    const ORIGIN: &str = "http://sayfirst";
    let mut url = Url::parse(ORIGIN)?;
    url.path_segments_mut().into_iter().for_each(|mut segments| _ = segments.extend(path));
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    Ok(url.as_str()[ORIGIN.len()..].to_owned())
}

fn read<T: DeserializeOwned>(answer: &[u8]) -> Result<T> {
    let unreadable =
        |cause| format!("could not ask: the answer cannot be read ({cause}). Check what serves the socket");
    serde_json::from_slice(answer).map_err(|cause| Exit::CouldNotAsk.because(unreadable(cause)))
}

impl ControlClient {
    pub async fn connect(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), connection: open(path).await?.into() })
    }

    pub async fn is_cut_off(&self) -> bool {
        self.connection.lock().await.ready().await.is_err()
    }

    pub async fn page(&self, scope: &str, from_sequence: i64) -> Result<EvidencePage> {
        self.get(&["scopes", scope, "evidence"], &[("from_sequence", from_sequence.to_string())]).await
    }

    pub async fn last_sequence(&self, scope: &str) -> Result<i64> {
        let mut page = self.page(scope, 1).await?;
        // Other servers do not say, so their pages are walked.
        while let Some(next) = page.next_from.filter(|_| page.last_sequence == 0) {
            page = self.page(scope, next).await?;
        }
        Ok(page.last_sequence.max(page.to_sequence.unwrap_or_default()))
    }

    pub async fn approval(&self, scope: &str, id: &str) -> Result<Approval> {
        self.get(&["approvals", id], &[("scope", scope.to_owned())]).await
    }

    /// The two routes that are the same in every generation.
    pub async fn about(&self, route: &str) -> Result<Value> {
        self.fetch(Method::GET, target(&[route], &[])?, Body::empty()).await.and_then(|answer| read(&answer))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, String)]) -> Result<T> {
        read(&axum::body::to_bytes(self.download(path, query).await?, usize::MAX).await?)
    }

    pub async fn download(&self, path: &[&str], query: &[(&str, String)]) -> Result<Body> {
        let query = [query, &[("contract_generation", GENERATION.to_string())]].concat();
        self.send(Method::GET, target(path, &query)?, Body::empty()).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<T> {
        let mut body = json!(body);
        body["contract_generation"] = GENERATION.into();
        read(&self.fetch(Method::POST, target(path, &[])?, body.to_string().into()).await?)
    }

    async fn fetch(&self, method: Method, target: String, body: Body) -> Result<Bytes> {
        Ok(axum::body::to_bytes(self.send(method, target, body).await?, usize::MAX).await?)
    }

    async fn send(&self, method: Method, target: String, body: Body) -> Result<Body> {
        let request = Request::builder().method(method).uri(target).header(header::HOST, "sayfirst");
        let request = request.header(header::CONTENT_TYPE, "application/json").body(body)?;
        let mut connection = self.connection.lock().await;
        if connection.ready().await.is_err() {
            *connection = open(&self.path).await?;
            connection.ready().await?;
        }
        let lost = || Exit::CouldNotAsk.because("could not ask: no answer came. Check with `wilco status`");
        let answered = tokio::time::timeout(ANSWER_WAIT, connection.send_request(request)).await;
        let (head, body) = answered.ok().and_then(Result::ok).ok_or_else(lost)?.map(Body::new).into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let problem: Value = read(&axum::body::to_bytes(body, usize::MAX).await?)?;
        let [code, message] = ["code", "message"].map(|member| problem[member].as_str().unwrap_or("unknown"));
        Err(match head.status.is_client_error() {
            true => Exit::Refused.because(format!("refused ({code}): {message}")),
            false => Exit::CouldNotAsk.because(format!("could not ask ({code}): {message}")),
        })
    }
}
