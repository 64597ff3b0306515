//! Streaming recognition. Passes over one growing piece of speech share a connection, which gets only what is new.

use std::time::Duration;

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::json;

use super::{Connection, Spare, VolcanoService, frame};
use crate::{EngineError, RECOGNITION_RATE, Recogniser, Recognition, Transcript, to_i16};

/// 200 ms.
const PACKET: usize = RECOGNITION_RATE as usize / 5;
/// The service replies only when its result changes, so a caption cannot wait for a reply.
const CAPTION_WAIT: Duration = Duration::from_millis(250);

pub struct VolcanoRecogniser {
    service: VolcanoService,
    open: Spare<Stream>,
}

struct Stream {
    connection: Connection,
    sent: Vec<f32>,
    text: String,
}

impl VolcanoRecogniser {
    pub fn new(service: VolcanoService) -> Self {
        Self { service, open: Spare::empty() }
    }
}

impl Recogniser for VolcanoRecogniser {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let (service, open) = (self.service.clone(), self.open.share());
        async move {
            let mut stream = match open.replace(None).filter(|stream| request.samples.starts_with(&stream.sent)) {
                Some(stream) => stream,
                None => Stream::start(&service, &request.hot_words).await?,
            };
            stream.send(request.samples).await?;
            if !request.more_to_come {
                stream.connection.send(frame::audio(&[], true)).await?;
                return stream.read_to_last().await.map(|()| stream.text.into());
            }
            tokio::time::timeout(CAPTION_WAIT, stream.read_to_last()).await.unwrap_or(Ok(()))?;
            let text = stream.text.clone();
            open.replace(Some(stream));
            Ok(text.into())
        }
        .boxed()
    }
}

impl Stream {
    async fn start(service: &VolcanoService, hot_words: &[String]) -> Result<Self, EngineError> {
        let mut configuration = json!({
            "user": {"uid": "wilco"},
            "audio": {"format": "pcm", "codec": "raw", "rate": RECOGNITION_RATE, "bits": 16, "channel": 1},
            "request": {"model_name": "bigmodel"},
        });
        if !hot_words.is_empty() {
            let words: Vec<_> = hot_words.iter().map(|word| json!({"word": word})).collect();
            // The service wants this as JSON inside a string.
            configuration["request"]["corpus"] = json!({"context": json!({"hotwords": words}).to_string()});
        }
        let mut connection = service.connect("sauc/bigmodel_async").await?;
        connection.send(frame::configuration(&configuration)).await?;
        connection.receive().await?;
        Ok(Self { connection, sent: Vec::new(), text: String::new() })
    }

    async fn send(&mut self, samples: Vec<f32>) -> Result<(), EngineError> {
        for packet in samples[self.sent.len()..].chunks(PACKET) {
            let bytes: Vec<u8> = packet.iter().flat_map(|&sample| to_i16(sample).to_le_bytes()).collect();
            self.connection.send(frame::audio(&bytes, false)).await?;
        }
        self.sent = samples;
        Ok(())
    }

    /// Cancel-safe.
    async fn read_to_last(&mut self) -> Result<(), EngineError> {
        loop {
            let reply = self.connection.receive().await?;
            let result = reply.json()["result"].take();
            // It is documented as a list, and seen as an object.
            if let Some(text) = result.get(0).unwrap_or(&result)["text"].as_str() {
                self.text = text.trim().to_owned();
            }
            if reply.last {
                return Ok(());
            }
        }
    }
}
