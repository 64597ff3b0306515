//! The routes that use or change passkeys.

use axum::extract::Path;

use super::{S, answer, nothing, user};
use crate::{
    server::{
        problem::Body,
        routes::{Routes, signing, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .post(
            "/v1/tasks/{id}/merge/challenge",
            storing(signing("Begin to sign a merge")),
            async |app: S, Path(id), Body(request)| {
                answer(app.daemon.tasks.challenge_merge(id, request, app.access.port, user()).await)
            },
        )
        .post(
            "/v1/tasks/{id}/merge",
            signing("Merge with a passkey's signature"),
            async |app: S, Path(id), Body(signature)| answer(app.daemon.tasks.merge(id, signature, user()).await),
        )
        .get("/v1/passkeys", "List the passkeys", async |app: S| answer(app.daemon.passkeys.passkeys().await))
        .post("/v1/passkeys/challenge", signing("Have a passkey vouch for adding or removing one"), async |app: S| {
            answer(app.daemon.passkeys.challenge_to_vouch(app.access.port).await)
        })
        .post("/v1/passkeys/enrol", signing("Begin to enrol a passkey"), async |app: S, Body(enrolment)| {
            answer(app.daemon.passkeys.begin_enrolment(enrolment, app.access.port).await)
        })
        .post("/v1/passkeys", signing("Finish enrolling a passkey"), async |app: S, Body(signature)| {
            answer(app.daemon.passkeys.finish_enrolment(signature, user()).await)
        })
        .post("/v1/passkeys/{passkey}/rename", "Rename a passkey", async |app: S, Path(id), Body(NewName { name })| {
            nothing(app.daemon.passkeys.rename_passkey(id, &name, user()).await)
        })
        .post("/v1/passkeys/{passkey}/remove", signing("Remove a passkey"), async |app: S, Path(id), Body(vouch)| {
            nothing(app.daemon.passkeys.remove_passkey(id, vouch, user()).await)
        })
        .post(
            "/v1/passkeys/reset",
            signing("Remove every passkey, with the terminal's code"),
            async |app: S, Body(PasskeyReset { code })| nothing(app.daemon.passkeys.reset_passkeys(code, user()).await),
        )
}
