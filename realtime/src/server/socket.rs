//! Frames to and from the client. Sending never waits.

use std::{sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use serde_json::json;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    task::JoinHandle,
    time,
};

use crate::{
    call::{Incoming, Outgoing},
    wire::{Problem, ServerMessage},
};

/// Minutes of audio. A client that falls behind by either is dropped.
const UNSENT_FRAMES: usize = 8192;
const UNSENT_BYTES: usize = 32 << 20;
const WRITE_LIMIT: Duration = Duration::from_secs(30);
/// Keeps idle connections open, and finds the dead ones.
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// A phone that was locked or changed network has answered no ping for this long.
const GONE_AFTER: Duration = Duration::from_secs(50);

/// Of text frames. A console sends about ten a second, and a minute of them may arrive at once after a stall.
const MOST_MESSAGES_A_SECOND: u32 = 2000;

pub struct Socket {
    incoming: SplitStream<WebSocket>,
    outgoing: mpsc::Sender<(Message, OwnedSemaphorePermit)>,
    /// In bytes.
    room: Arc<Semaphore>,
    writer: JoinHandle<()>,
    /// Only for a client whose connection can vanish without closing.
    heard_at: Option<time::Instant>,
    rate: Rate,
}

#[derive(Default)]
struct Rate {
    second_began: Option<time::Instant>,
    count: u32,
}

impl Rate {
    fn admits(&mut self, now: time::Instant) -> bool {
        if self.second_began.is_none_or(|began| now - began >= Duration::from_secs(1)) {
            *self = Self { second_began: Some(now), count: 0 };
        }
        self.count += 1;
        self.count <= MOST_MESSAGES_A_SECOND
    }
}

impl Socket {
    pub fn new(socket: WebSocket, is_remote: bool) -> Self {
        let ((sink, incoming), (outgoing, unsent)) = (socket.split(), mpsc::channel(UNSENT_FRAMES));
        let (room, writer) = (Semaphore::new(UNSENT_BYTES).into(), tokio::spawn(write(sink, unsent)));
        Self { incoming, outgoing, room, writer, heard_at: is_remote.then(time::Instant::now), rate: Rate::default() }
    }

    /// None when the call is over. A malformed frame is answered here. Cancel-safe.
    pub async fn receive(&mut self) -> Option<Incoming> {
        loop {
            let frame = tokio::select! {
                frame = self.incoming.next() => frame?,
                () = self.outgoing.closed() => return None,
                () = time::sleep_until(self.heard_at.unwrap_or_else(time::Instant::now) + GONE_AFTER), if self.heard_at.is_some() => return None,
            };
            self.heard_at = self.heard_at.map(|_| time::Instant::now());
            match frame {
                Ok(Message::Binary(bytes)) => return Some(Incoming::Audio(bytes.into())),
                Ok(Message::Text(_)) if !self.rate.admits(time::Instant::now()) => {
                    let advice = "Connect again, and send fewer.";
                    self.problem(
                        "rate_limited",
                        format!("Over {MOST_MESSAGES_A_SECOND} messages came in a second. {advice}"),
                    );
                    return None;
                }
                Ok(Message::Text(text)) => match serde_json::from_str(&text) {
                    Ok(message) => return Some(Incoming::Message(message)),
                    Err(error) => {
                        let cause: String = error.to_string().chars().take(200).collect();
                        self.problem(
                            "bad_frame",
                            format!("The frame was not understood: {cause}. docs/protocol.md lists the messages."),
                        );
                    }
                },
                Ok(Message::Ping(_) | Message::Pong(_)) => {}
                Ok(Message::Close(_)) => return None,
                Err(error) => {
                    self.problem(
                        "bad_frame",
                        format!("The call ended: {error}. Connect again, and keep frames under 4 MB."),
                    );
                    return None;
                }
            }
        }
    }

    pub fn send(&mut self, outgoing: Outgoing) {
        match outgoing {
            Outgoing::Message(message) => self.queue(Message::text(json!(message).to_string())),
            Outgoing::Audio { utterance, bytes } => {
                self.queue(Message::binary([&utterance.to_be_bytes()[..], &bytes].concat()))
            }
        }
    }

    pub fn problem(&mut self, code: &str, message: impl Into<String>) {
        self.send(Outgoing::Message(ServerMessage::Error(Problem::new(code, message)).into()));
    }

    fn queue(&mut self, message: Message) {
        let bytes = message.clone().into_data().len().try_into().unwrap_or(u32::MAX);
        let room = self.room.clone().try_acquire_many_owned(bytes).ok();
        if room.is_none_or(|room| self.outgoing.try_send((message, room)).is_err()) {
            self.writer.abort();
        }
    }
}

async fn write(mut sink: SplitSink<WebSocket, Message>, mut unsent: mpsc::Receiver<(Message, OwnedSemaphorePermit)>) {
    loop {
        let (message, _room) = match time::timeout(PING_INTERVAL, unsent.recv()).await {
            Ok(Some((message, room))) => (message, Some(room)),
            Ok(None) => break,
            Err(_) => (Message::Ping(Default::default()), None),
        };
        if !matches!(time::timeout(WRITE_LIMIT, sink.send(message)).await, Ok(Ok(()))) {
            return;
        }
    }
    let _ = time::timeout(WRITE_LIMIT, sink.close()).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_counted_by_the_second() {
        let (mut rate, start) = (Rate::default(), time::Instant::now());
        let mut admitted = |ms| (0..3000).filter(|_| rate.admits(start + Duration::from_millis(ms))).count();
        assert_eq!([admitted(0), admitted(999), admitted(1000)], [2000, 0, 2000]);
    }
}
