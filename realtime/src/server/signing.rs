//! The routes that use or change passkeys.

use axum::{extract::Path, routing::post};

use super::{
    Routes,
    api::{Id, S, answer, nothing, user},
    problem::Body,
};
use crate::wire::PasskeyReset;

pub fn routes() -> Routes {
    let challenge = async |app: S, Path(id): Id, Body(request)| {
        answer(app.daemon.challenge_merge(id, request, app.access.port, user()).await)
    };
    let merge = async |app: S, Path(id): Id, Body(signature)| answer(app.daemon.merge(id, signature, user()).await);
    let begin = async |app: S, Body(enrolment)| answer(app.daemon.begin_enrolment(enrolment, app.access.port).await);
    let finish = async |app: S, Body(signature)| answer(app.daemon.finish_enrolment(signature, user()).await);
    let remove = async |app: S, Path(id): Id, Body(vouch)| nothing(app.daemon.remove_passkey(id, vouch, user()).await);
    let reset = async |app: S, Body(PasskeyReset { code })| nothing(app.daemon.reset_passkeys(code, user()).await);
    Routes::default()
        .route("/tasks/{id}/merge/challenge", post(challenge))
        .route("/tasks/{id}/merge", post(merge))
        .route("/passkeys/challenge", post(async |app: S| answer(app.daemon.challenge_to_vouch(app.access.port).await)))
        .route("/passkeys/enrol", post(begin))
        .route("/passkeys", post(finish))
        .route("/passkeys/{passkey}/remove", post(remove))
        .route("/passkeys/reset", post(reset))
}
