//! The one guard before every route. It finds out which surface a request is from, and holds it to the route's rule.
//!
//! Host and Origin keep other web pages out. The token counts only on this machine, and a device's credential only over TLS.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use axum::{
    extract::{MatchedPath, Query, Request, State},
    http::{
        HeaderName, HeaderValue, Method, StatusCode,
        header::{AUTHORIZATION, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS},
    },
    middleware::Next,
    response::Response,
};
use serde::Deserialize;
use subtle::ConstantTimeEq;
use wilco_daemon::{audit::Actor, devices::Device, tasks::MergeRefusal};

use super::{App, attempts::Attempts, problem::Refusal, routes::Needs};
use crate::lan::{Lan, Peer};

const SECURITY_HEADERS: [(HeaderName, &str); 3] = [
    (
        CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    ),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "no-referrer"),
];

/// A proxy on this machine makes a request from anywhere look local, but says so in one of these.
const PROXY_HEADERS: [&str; 8] = [
    "forwarded",
    "via",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
    "cf-connecting-ip",
    "tailscale-user-login",
];

tokio::task_local! {
    static DEVICE: Option<Device>;
}

/// Marks the requests that came in by the plain listeners, which are bound to loopback.
#[derive(Clone, Copy)]
pub struct Loopback;

pub struct Access {
    pub port: u16,
    pub lan: Option<Arc<Lan>>,
    wrong_credentials: Mutex<Attempts>,
    wrong_tickets: Mutex<Attempts>,
}

enum Surface {
    Local,
    /// It has the token, but came through a proxy.
    Proxied,
    Device(Device),
    Stranger,
}

/// The one that the request in hand is from.
pub fn device() -> Option<Device> {
    DEVICE.try_with(Clone::clone).ok().flatten()
}

/// Shows a command that this is its daemon, before it sends the token to whatever holds the port.
pub fn proof(token: &str, port: u16, challenge: &str) -> String {
    wilco_model::digest(&(challenge, port, token))
}

fn peer(request: &Request) -> Option<Peer> {
    request.extensions().get().copied()
}

fn is_direct(request: &Request) -> bool {
    request.extensions().get::<Loopback>().is_some()
        && !PROXY_HEADERS.iter().any(|name| request.headers().contains_key(*name))
}

#[derive(Deserialize)]
struct InQuery {
    token: String,
}

fn credential(request: &Request) -> Option<String> {
    let bearer = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer =
        bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim().to_owned());
    // Browsers cannot set a header on a WebSocket.
    let in_query = Query::<InQuery>::try_from_uri(request.uri()).ok().filter(|_| request.uri().path() == "/v1/call");
    bearer.or(in_query.map(|query| query.0.token))
}

/// Refuses a source that has failed too often, and otherwise counts the attempt if it fails.
fn limited<T>(
    attempts: &Mutex<Attempts>,
    source: IpAddr,
    attempt: impl FnOnce() -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let (mut attempts, now) = (attempts.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
    if let Some(wait) = attempts.wait(source, now) {
        let message = format!("Too many attempts have failed. Try again in {} seconds.", wait.as_secs() + 1);
        return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message));
    }
    attempt().inspect_err(|_| attempts.failed(source, now))
}

impl Access {
    pub fn new(port: u16, lan: Option<Arc<Lan>>) -> Self {
        Self { port, lan, wrong_credentials: Mutex::default(), wrong_tickets: Mutex::default() }
    }

    pub fn try_ticket<T>(&self, source: IpAddr, claim: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        limited(&self.wrong_tickets, source, claim)
    }

    /// A script sends no Origin, and is judged by its Host alone.
    fn is_addressed_to_us(&self, request: &Request) -> bool {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let Some(host) = header(HOST) else { return false };
        match peer(request).zip(self.lan.as_ref()) {
            Some((peer, lan)) => {
                lan.is_addressed(&peer, host)
                    && header(ORIGIN).is_none_or(|origin| origin.eq_ignore_ascii_case(&format!("https://{host}")))
            }
            None => {
                self.is_own_host(host)
                    && header(ORIGIN)
                        .is_none_or(|origin| origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host)))
            }
        }
    }

    fn is_own_host(&self, authority: &str) -> bool {
        let name = authority.strip_suffix(&format!(":{}", self.port)).or((self.port == 80).then_some(authority));
        name.is_some_and(|name| ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    fn surface(&self, app: &App, request: &Request) -> Surface {
        let given = credential(request).unwrap_or_default();
        match peer(request) {
            Some(_) => app.daemon.devices.device_with(&given).map_or(Surface::Stranger, Surface::Device),
            None if !bool::from(given.as_bytes().ct_eq(app.daemon.settings.token().as_bytes())) => Surface::Stranger,
            None if is_direct(request) && self.is_addressed_to_us(request) => Surface::Local,
            None => Surface::Proxied,
        }
    }

    fn unknown(&self, peer: Option<Peer>) -> Refusal {
        let refuse = |message| Refusal::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
        match peer {
            Some(peer) => {
                let unpaired =
                    || Err(refuse("This device is not paired. Pair it from the Devices page on Wilco's own machine."));
                let Err(refusal) = limited::<std::convert::Infallible>(&self.wrong_credentials, peer.address, unpaired);
                refusal
            }
            None => refuse(
                "The token is missing or wrong. Run `wilco open`, or send the data folder's token as a Bearer token.",
            ),
        }
    }
}

pub async fn guard(State(app): State<App>, request: Request, next: Next) -> Result<Response, Refusal> {
    let (access, method, path) = (&app.access, request.method().clone(), request.uri().path().to_owned());
    let route = request.extensions().get::<MatchedPath>().map(|route| route.as_str().to_owned());
    let rule = app.rules.of(&method, route.as_deref().unwrap_or_default());
    let needs = match &route {
        // The console's files, of which the pairing page is made.
        None if !path.starts_with("/v1") && [Method::GET, Method::HEAD].contains(&method) => Needs::Nothing,
        _ => rule.needs,
    };
    let (surface, port) = (access.surface(&app, &request), access.port);
    let is_addressed_to_us = access.is_addressed_to_us(&request);
    let device = match (needs, surface) {
        // Only with a credential, so that a stranger cannot fill the audit chain.
        (_, surface @ (Surface::Proxied | Surface::Device(_))) if rule.signs => {
            let task = path.strip_prefix("/v1/tasks/").and_then(|rest| Some(rest.split_once('/')?.0.into()));
            let device = if let Surface::Device(device) = &surface { Some(&device.id) } else { None };
            app.daemon.tasks.record_refused_merge(task, MergeRefusal::NotLocal, Actor::at(device, "http")).await?;
            let message = format!(
                "Passkeys work only on Wilco's own machine, with no proxy. Open http://localhost:{port} there."
            );
            return Err(Refusal::new(StatusCode::FORBIDDEN, "not_local", message));
        }
        (Needs::ADevice | Needs::ThisMachine, Surface::Stranger) => return Err(access.unknown(peer(&request))),
        _ if !is_addressed_to_us => {
            let address =
                peer(&request).and(access.lan.as_ref()).map_or(format!("http://localhost:{port}"), |lan| lan.url());
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "foreign",
                format!("The request's Host or Origin is not Wilco's. Use {address}."),
            ));
        }
        (Needs::Nothing, _) | (_, Surface::Local) => None,
        (Needs::NoCredential, _) if is_direct(&request) || path.starts_with("/preview/") => None,
        (Needs::NoCredential | Needs::ADevice, Surface::Device(device)) => Some(device),
        (_, Surface::Stranger) => return Err(access.unknown(peer(&request))),
        (_, Surface::Proxied | Surface::Device(_)) => {
            let message =
                format!("That works only on Wilco's own machine, with no proxy. Open http://localhost:{port} there.");
            return Err(Refusal::new(StatusCode::FORBIDDEN, "not_local", message));
        }
    };
    Ok(DEVICE.scope(device, next.run(request)).await)
}

pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
