//! An answer as server-sent events: the decision, and then news of its grant.

use std::{convert::Infallible, time::Duration};

use axum::{
    body::Body,
    http::{HeaderMap, Version, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;
use wilco_daemon::control::{Decision, Watch};

use super::{
    Plane,
    reply::{document, with_grant},
};

const EVENT_STREAM: &str = "text/event-stream";
/// So a grant outlives its policy by at most this long.
const LOOK_AT_THE_POLICY: Duration = Duration::from_millis(250);

/// Only by name: `*/*` promises nobody that will listen.
pub fn are_wanted(headers: &HeaderMap) -> bool {
    let accepted = headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
    accepted.flat_map(|value| value.split(',')).any(|range| {
        let mut parts = range.split(';').map(str::trim);
        let is_declined = |part: &str| part.strip_prefix("q=").and_then(|weight| weight.parse().ok()) == Some(0.0);
        parts.next().is_some_and(|name| name.eq_ignore_ascii_case(EVENT_STREAM)) && !parts.any(is_declined)
    })
}

fn event(name: &str, data: Value) -> Result<String, Infallible> {
    Ok(format!("event: {name}\ndata: {data}\n\n"))
}

pub fn stream(plane: Plane, decision: Decision) -> Response {
    let first = event("decision", with_grant(&decision));
    let later = stream::unfold(decision.grant.map(|grant| (plane, Watch::new(grant))), async |watched| {
        let (plane, mut watch) = watched?;
        loop {
            let stopping = tokio::time::timeout(LOOK_AT_THE_POLICY, plane.stop.requested()).await.is_ok();
            let policy = plane.daemon.control.policy().await.ok();
            if let Some(signal) = watch.look(Timestamp::now(), policy.as_ref().map(|it| it.version.as_str()), stopping)
            {
                return Some((
                    event(signal.kind, document(&signal)),
                    signal.reason.is_none().then_some((plane, watch)),
                ));
            }
        }
    });
    let headers = [(header::CONTENT_TYPE, EVENT_STREAM), (header::CONNECTION, "close")];
    let mut response = (headers, Body::from_stream(stream::iter([first]).chain(later))).into_response();
    // The contract's stream is not chunked, and this is the way to tell hyper so.
    *response.version_mut() = Version::HTTP_10;
    response
}
