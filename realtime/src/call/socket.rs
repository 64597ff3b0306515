//! Frames to and from the client. Sending never waits.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use tokio::{sync::mpsc, time};

use crate::wire::{ClientMessage, Problem, ServerMessage};

/// Minutes of audio. A client that falls this far behind is dropped.
const UNSENT_LIMIT: usize = 8192;
const WRITE_LIMIT: Duration = Duration::from_secs(30);
/// Keeps idle connections open, and finds the dead ones.
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// A phone that was locked or changed network has answered no ping for this long.
const GONE_AFTER: Duration = Duration::from_secs(50);

pub enum Incoming {
    Message(ClientMessage),
    Audio(axum::body::Bytes),
}

pub struct Socket {
    incoming: SplitStream<WebSocket>,
    /// None once the client has fallen behind.
    outgoing: Option<mpsc::Sender<Message>>,
    /// Only for a client whose connection can vanish without closing.
    heard_at: Option<time::Instant>,
}

impl Socket {
    pub fn new(socket: WebSocket, is_remote: bool) -> Self {
        let ((sink, incoming), (outgoing, unsent)) = (socket.split(), mpsc::channel(UNSENT_LIMIT));
        tokio::spawn(write(sink, unsent));
        Self { incoming, outgoing: Some(outgoing), heard_at: is_remote.then(time::Instant::now) }
    }

    /// None when the call is over. A malformed frame is answered here. Cancel-safe.
    pub async fn receive(&mut self) -> Option<Incoming> {
        loop {
            let frame = tokio::select! {
                frame = self.incoming.next() => frame?,
                () = self.outgoing.as_ref()?.closed() => return None,
                () = time::sleep_until(self.heard_at.unwrap_or_else(time::Instant::now) + GONE_AFTER), if self.heard_at.is_some() => return None,
            };
            self.heard_at = self.heard_at.map(|_| time::Instant::now());
            match frame {
                Ok(Message::Binary(bytes)) => return Some(Incoming::Audio(bytes)),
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

    pub fn send(&mut self, message: ServerMessage) {
        if let Ok(json) = serde_json::to_string(&message) {
            self.queue(Message::text(json));
        }
    }

    pub fn send_audio(&mut self, utterance: u32, audio: &[u8]) {
        self.queue(Message::binary([&utterance.to_be_bytes(), audio].concat()));
    }

    pub fn problem(&mut self, code: &str, message: impl Into<String>) {
        self.send(ServerMessage::Error(Problem::new(code, message)));
    }

    fn queue(&mut self, message: Message) {
        self.outgoing.take_if(|outgoing| outgoing.try_send(message).is_err());
    }
}

async fn write(mut sink: SplitSink<WebSocket, Message>, mut unsent: mpsc::Receiver<Message>) {
    loop {
        let ping = |_| Some(Message::Ping(Default::default()));
        let Some(message) = time::timeout(PING_INTERVAL, unsent.recv()).await.unwrap_or_else(ping) else { break };
        if !matches!(time::timeout(WRITE_LIMIT, sink.send(message)).await, Ok(Ok(()))) {
            return;
        }
    }
    let _ = time::timeout(WRITE_LIMIT, sink.close()).await;
}
