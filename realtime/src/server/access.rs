//! Who may reach the server. Host and Origin keep other web pages out, and the token keeps other users out.

use std::sync::Arc;

use axum::{
    extract::{Query, Request, State},
    http::{
        HeaderMap, HeaderName, HeaderValue, StatusCode,
        header::{AUTHORIZATION, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS},
    },
    middleware::Next,
    response::Response,
};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use super::problem::Refusal;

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

pub struct Access {
    pub token: String,
    pub port: u16,
}

impl Access {
    pub fn is_local(&self, headers: &HeaderMap) -> bool {
        self.is_addressed_to_us(headers) && !PROXY_HEADERS.iter().any(|name| headers.contains_key(*name))
    }

    /// A script sends no Origin, and is judged by its Host alone.
    fn is_addressed_to_us(&self, headers: &HeaderMap) -> bool {
        let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let own_origin = |origin: &str| origin.strip_prefix("http://").is_some_and(|host| self.is_own_host(host));
        header(HOST).is_some_and(|host| self.is_own_host(host)) && header(ORIGIN).is_none_or(own_origin)
    }

    fn is_own_host(&self, authority: &str) -> bool {
        let name = authority.strip_suffix(&format!(":{}", self.port)).or((self.port == 80).then_some(authority));
        name.is_some_and(|name| ["localhost", "127.0.0.1", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name)))
    }
}

/// Shows a command that this is its daemon, before it sends the token to whatever holds the port.
pub fn proof(token: &str, port: u16, challenge: &str) -> String {
    wilco_daemon::audit::digest(&(challenge, port, token))
}

pub async fn require_local(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if !access.is_addressed_to_us(request.headers()) {
        let message = format!("The request's Host or Origin is not Wilco's. Use http://localhost:{}.", access.port);
        return Err(Refusal::new(StatusCode::FORBIDDEN, "foreign", message));
    }
    Ok(next.run(request).await)
}

pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[derive(Deserialize)]
struct InQuery {
    token: String,
}

pub async fn require_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let bearer = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer =
        bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim().to_owned());
    // Browsers cannot set a header on a WebSocket.
    let in_query = Query::<InQuery>::try_from_uri(request.uri()).ok().filter(|_| request.uri().path() == "/call");
    let given = bearer.or(in_query.map(|query| query.0.token)).unwrap_or_default();
    if !bool::from(given.as_bytes().ct_eq(access.token.as_bytes())) {
        let message =
            "The token is missing or wrong. Run `wilco open`, or send the data folder's token as a Bearer token.";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, "unauthorized", message));
    }
    Ok(next.run(request).await)
}
