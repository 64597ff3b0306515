//! The routes for calls and callbacks.

use axum::Json;

use super::{S, answer, nothing};
use crate::{
    server::{
        ids::Whole,
        problem::Body,
        routes::{Routes, devices_too},
    },
    wire::*,
};

pub fn add_to(routes: Routes) -> Routes {
    routes
        .get(
            "/v1/call",
            devices_too("Open a call, as a WebSocket of ClientMessage and ServerMessage"),
            crate::server::call::upgrade,
        )
        .get("/v1/callbacks", devices_too("List the open callbacks, and how each was delivered"), async |app: S| {
            answer(app.daemon.callbacks.outbox().await)
        })
        .post(
            "/v1/callbacks/hold",
            devices_too("Make no calls for a while"),
            async |app: S, Body(CallHold { minutes })| {
                app.daemon.callbacks.hold_calls(minutes).await?;
                answer(app.daemon.callbacks.outbox().await)
            },
        )
        .post("/v1/callbacks/resume", devices_too("End a hold or the quiet hours"), async |app: S| {
            app.daemon.callbacks.resume_calls().await?;
            answer(app.daemon.callbacks.outbox().await)
        })
        .post("/v1/callbacks/test", "Send a test through each notifier", async |app: S| Json(app.sender.test().await))
        .post("/v1/callbacks/{id}/ack", devices_too("Acknowledge a callback"), async |app: S, Whole(id)| {
            nothing(app.daemon.callbacks.acknowledge_callback(id).await)
        })
}
