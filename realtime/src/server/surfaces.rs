//! What each surface may do. A route that is not listed here is for this machine only.

use axum::http::Method;

const ANYONE: &str = "
    GET /health
    GET /certificate
    GET /pair
    POST /pair
    POST /pair/state
";

/// With no credential: a script asks the first before it has the token, and the second has a key of its own.
const WITHOUT_A_CREDENTIAL: &str = "
    GET /readyz
    GET /preview/{card}/{key}
";

const PAIRED_DEVICES: &str = "
    GET /v1/call
    GET /v1/status
    GET /v1/today
    GET /v1/cards
    GET /v1/cards/{id}/versions
    GET /v1/cards/{id}/preview
    GET /v1/records
    GET /v1/records/{id}
    GET /v1/records/{id}/history
    GET /v1/recall
    GET /v1/date
    GET /v1/undo
    GET /v1/projects
    GET /v1/tasks
    GET /v1/tasks/{id}
    GET /v1/tasks/{id}/log
    GET /v1/tasks/{id}/review
    GET /v1/tasks/{id}/file
    GET /v1/tasks/{id}/briefing
    GET /v1/callbacks
    GET /v1/costs

    POST /v1/cards/{id}/answer
    POST /v1/notes
    POST /v1/notes/{id}/resolve
    POST /v1/today/{id}/dismiss
    POST /v1/records
    POST /v1/records/{id}
    POST /v1/undo
    POST /v1/callbacks/{id}/ack
    POST /v1/callbacks/hold
    POST /v1/callbacks/resume

    POST /v1/tasks/{id}/steer
    POST /v1/tasks/{id}/retry
    POST /v1/tasks/{id}/void
    POST /v1/tasks/{id}/approve
    POST /v1/tasks/{id}/changes
    POST /v1/tasks/{id}/comments
    POST /v1/tasks/{id}/comments/{comment}/remove
    POST /v1/tasks/{id}/sections/{section}
";

/// The least that a route takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    /// To be on this machine, or to have the preview's key.
    NoCredential,
    ADevice,
    ThisMachine,
}

pub fn needs(method: &Method, route: &str) -> Needs {
    let method = if method == Method::HEAD { "GET" } else { method.as_str() };
    let lists = |table: &str| table.lines().any(|line| line.trim().split_once(' ') == Some((method, route)));
    let tables =
        [(ANYONE, Needs::Nothing), (WITHOUT_A_CREDENTIAL, Needs::NoCredential), (PAIRED_DEVICES, Needs::ADevice)];
    tables.into_iter().find(|(table, _)| lists(table)).map_or(Needs::ThisMachine, |(_, needs)| needs)
}

/// A refusal of one of these goes in the audit chain.
pub fn is_for_signing(method: &Method, route: &str) -> bool {
    method == Method::POST
        && (route.starts_with("/v1/passkeys")
            || route.starts_with("/v1/tasks/{id}/merge/")
            || route == "/v1/tasks/{id}/merge")
}
