//! The routes for cards and decision packs.

use axum::{
    Json,
    http::{HeaderMap, header::ORIGIN},
};
use wilco_model::{CardId, Subject};

use super::{S, answer, nothing, user};
use crate::{
    server::{
        access,
        ids::Whole,
        problem::{Body, Refusal},
        routes::{Routes, devices_too, storing},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get("/v1/cards", devices_too("List the open cards"), async |app: S| answer(app.daemon.open_cards().await))
        .post("/v1/cards/{id}/answer", devices_too("Accept or reject a card"), answer_card)
        .post(
            "/v1/cards/{id}/edit",
            storing("Make the next version of a pack"),
            async |app: S, Whole(id), Body(edit)| answer(app.daemon.tasks.edit_pack(id, edit).await),
        )
        .get("/v1/cards/{id}/versions", devices_too("List the versions of a pack"), async |app: S, Whole(id)| {
            answer(app.daemon.tasks.pack_versions(id).await)
        })
        .post("/v1/packs", storing("Propose a pack on a card"), async |app: S, Body(task)| {
            answer(app.daemon.tasks.propose_pack(task).await)
        })
}

async fn answer_card(
    app: S,
    Whole(id): Whole<CardId>,
    headers: HeaderMap,
    Body(given): Body<wilco_model::CardAnswer>,
) -> Result<Json<Nothing>, Refusal> {
    let is_a_command = !headers.contains_key(ORIGIN) && access::device().is_none();
    if is_a_command && matches!(app.daemon.card(id.clone()).await?.0.subject, Subject::Ask(_)) {
        app.daemon.control.require_commands_may_resolve()?;
    }
    if access::device().is_some() {
        given.require_fit_for_a_device()?;
    }
    nothing(app.daemon.answer_by_tap(id, given, user()).await)
}
