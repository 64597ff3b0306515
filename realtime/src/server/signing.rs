//! The routes that use or change passkeys. They are for this machine only.

use std::collections::HashMap;

use axum::{
    Router,
    extract::{Path, Request},
    http::StatusCode,
    middleware::{self, Next},
    response::Response,
    routing::post,
};
use wilco_daemon::tasks::MergeRefusal;

use super::{
    App,
    api::{Id, S, answer, nothing, user},
    problem::{Body, Refusal},
};
use crate::wire::PasskeyReset;

/// The caller checks the token first, so that a stranger cannot fill the audit chain.
pub fn routes(app: &App) -> Router<App> {
    let challenge = async |app: S, Path(id): Id, Body(request)| {
        answer(app.daemon.challenge_merge(id, request, app.access.port, user()).await)
    };
    let merge = async |app: S, Path(id): Id, Body(signature)| answer(app.daemon.merge(id, signature, user()).await);
    let begin = async |app: S, Body(enrolment)| answer(app.daemon.begin_enrolment(enrolment, app.access.port).await);
    let finish = async |app: S, Body(signature)| answer(app.daemon.finish_enrolment(signature, user()).await);
    let remove = async |app: S, Path(id): Id, Body(vouch)| nothing(app.daemon.remove_passkey(id, vouch, user()).await);
    let reset = async |app: S, Body(PasskeyReset { code })| nothing(app.daemon.reset_passkeys(code, user()).await);
    Router::new()
        .route("/v1/tasks/{id}/merge/challenge", post(challenge))
        .route("/v1/tasks/{id}/merge", post(merge))
        .route(
            "/v1/passkeys/challenge",
            post(async |app: S| answer(app.daemon.challenge_to_vouch(app.access.port).await)),
        )
        .route("/v1/passkeys/enrol", post(begin))
        .route("/v1/passkeys", post(finish))
        .route("/v1/passkeys/{passkey}/remove", post(remove))
        .route("/v1/passkeys/reset", post(reset))
        .route_layer(middleware::from_fn_with_state(app.clone(), require_this_machine))
}

async fn require_this_machine(
    app: S,
    Path(mut ids): Path<HashMap<String, String>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if app.access.is_local(request.headers()) {
        return Ok(next.run(request).await);
    }
    app.daemon.record_refused_merge(ids.remove("id"), MergeRefusal::NotLocal, user()).await?;
    let port = app.access.port;
    let message =
        format!("Passkeys work only on Wilco's own machine, with no proxy. Open http://localhost:{port} there.");
    Err(Refusal::new(StatusCode::FORBIDDEN, "not_local", message))
}
