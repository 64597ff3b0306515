//! The call socket. One actor for each call joins the pipeline to the brain.

mod actor;
mod clerk;
mod commentary;
mod floor;
mod socket;
mod unprompted;

use axum::{
    extract::{State, WebSocketUpgrade},
    response::Response,
};

pub use self::floor::Floor;
use crate::server::App;

/// About 40 s of PCM at the highest rate.
const LARGEST_MESSAGE: usize = 4 << 20;

pub async fn upgrade(State(app): State<App>, upgrade: WebSocketUpgrade) -> Response {
    // The default read buffer is large, and is zeroed for every frame.
    let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE).read_buffer_size(8192);
    let device = crate::server::device();
    upgrade.on_upgrade(|socket| actor::run(app, socket, device))
}
