//! Joins a WebSocket to a call session, within the limits on the number of calls and on their frames.

use std::time::Duration;

use axum::{extract::WebSocketUpgrade, http::StatusCode, response::Response};
use tokio::sync::Semaphore;
use wilco_daemon::devices::Device;

use super::{access, api::S, problem::Refusal, socket::Socket};
use crate::{
    call::{Incoming, Session, Shared},
    wire::{ClientMessage, PROTOCOL},
};

/// About 40 s of PCM at the highest rate.
const LARGEST_MESSAGE: usize = 4 << 20;
const HELLO_PATIENCE: Duration = Duration::from_secs(60);
const MOST_CALLS: usize = 128;

static ROOM: Semaphore = Semaphore::const_new(MOST_CALLS);

pub async fn upgrade(app: S, upgrade: WebSocketUpgrade) -> Result<Response, Refusal> {
    let place = ROOM.try_acquire().map_err(|_| {
        let message = format!("{MOST_CALLS} calls are open already. Close some tabs, then connect again.");
        Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "busy", message)
    })?;
    // The default read buffer is large, and is zeroed for every frame.
    let upgrade = upgrade.max_message_size(LARGEST_MESSAGE).max_frame_size(LARGEST_MESSAGE).read_buffer_size(8192);
    let (device, token) = (access::device(), app.daemon.settings.token());
    Ok(upgrade.on_upgrade(async move |socket| {
        run(app.calls.clone(), Socket::new(socket, device.is_some()), device, &token).await;
        drop(place);
    }))
}

/// The call ends the moment that its device is revoked, or else that its token is replaced.
async fn run(shared: Shared, mut socket: Socket, device: Option<Device>, token: &str) {
    let (daemon, device) = (shared.daemon.clone(), device.map(|device| device.id));
    let mut revoked = std::pin::pin!(async {
        match &device {
            Some(device) => {
                daemon.devices.until_revoked(device).await;
                "This device was revoked. Pair it again to go on."
            }
            None => {
                daemon.settings.until_rotated(token).await;
                "The token was replaced. Run `wilco open` to go on."
            }
        }
    });
    let hello = tokio::select! {
        biased;
        _ = &mut revoked => return,
        hello = tokio::time::timeout(HELLO_PATIENCE, await_hello(&mut socket)) => match hello {
            Ok(Some(hello)) => hello,
            Ok(None) => return,
            Err(_) => return socket.problem("bad_frame", "No hello came in a minute. Connect again, and send it first."),
        },
    };
    let mut session = Session::begin(shared, device.as_ref(), hello).await;
    loop {
        session.take_outgoing().into_iter().for_each(|outgoing| socket.send(outgoing));
        tokio::select! {
            message = &mut revoked => break socket.problem("revoked", message),
            incoming = socket.receive() => match incoming {
                Some(incoming) => session.receive(incoming),
                None => break,
            },
            () = session.advance() => {}
        }
    }
    session.end();
}

async fn await_hello(socket: &mut Socket) -> Option<ClientMessage> {
    loop {
        if let Incoming::Message(hello @ ClientMessage::Hello { .. }) = socket.receive().await? {
            return Some(hello);
        }
        socket.problem("bad_frame", format!("The call has not begun. Send hello with protocol {PROTOCOL} first."));
    }
}
