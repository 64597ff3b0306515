//! Lets a call in, within the limits on their number and their frames.

use axum::{extract::WebSocketUpgrade, http::StatusCode, response::Response};
use tokio::sync::Semaphore;

use super::{access, api::S, problem::Refusal};

/// About 40 s of PCM at the highest rate.
const LARGEST_MESSAGE: usize = 4 << 20;
const MOST_CALLS: usize = 128;

static ROOM: Semaphore = Semaphore::const_new(MOST_CALLS);

pub async fn upgrade(app: S, upgrade: WebSocketUpgrade) -> Result<Response, Refusal> {
    let place = ROOM.try_acquire().map_err(|_| {
        let message = format!("{MOST_CALLS} calls are open already. Close some tabs, then connect again.");
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message)
    })?;
    // The default read buffer is large, and is zeroed for every frame.
    let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE).read_buffer_size(8192);
    let (device, token) = (access::device(), app.daemon.token());
    Ok(upgrade.on_upgrade(async move |socket| {
        crate::call::run(app.calls.clone(), socket, device, &token).await;
        drop(place);
    }))
}
