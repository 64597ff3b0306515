//! Bidirectional synthesis. Each clause is a session of its own, which is how its end in the audio is known.

use futures_util::{
    StreamExt, TryFutureExt,
    stream::{self, BoxStream},
};
use serde_json::json;
use uuid::Uuid;
use wilco_redact::Redacted;

use super::{
    Connection, Spare, VolcanoService,
    frame::{self, Reply},
};
use crate::{EngineError, Pcm16Reader, Sound, Voice};

const RATE: u32 = 24_000;
const START_CONNECTION: u32 = 1;
const CONNECTION_STARTED: u32 = 50;
const CONNECTION_FAILED: u32 = 51;
const START_SESSION: u32 = 100;
const FINISH_SESSION: u32 = 102;
const SESSION_STARTED: u32 = 150;
const SESSION_FINISHED: u32 = 152;
const SESSION_FAILED: u32 = 153;
const TASK_REQUEST: u32 = 200;

pub struct VolcanoVoice {
    service: VolcanoService,
    speaker: String,
    idle: Spare<Connection>,
}

impl VolcanoVoice {
    pub fn new(service: VolcanoService, speaker: String) -> Self {
        Self { service, speaker, idle: Spare::empty() }
    }
}

impl Voice for VolcanoVoice {
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        let (service, speaker, idle) = (self.service.clone(), self.speaker.clone(), self.idle.share());
        let sounds = async move {
            // The service may have closed an idle connection, which only shows when it is used.
            let reused = match idle.replace(None) {
                Some(connection) => submit(connection, &speaker, &clause).await.ok(),
                None => None,
            };
            let connection = match reused {
                Some(connection) => connection,
                None => submit(open(&service).await?, &speaker, &clause).await?,
            };
            Ok(stream::try_unfold((connection, Pcm16Reader::default(), idle), next_sound))
        };
        sounds.try_flatten_stream().boxed()
    }
}

async fn open(service: &VolcanoService) -> Result<Connection, EngineError> {
    let mut connection = service.connect("tts/bidirection").await?;
    connection.send(frame::event(START_CONNECTION, None, &json!({}))).await?;
    while receive(&mut connection).await?.event != Some(CONNECTION_STARTED) {}
    Ok(connection)
}

async fn submit(mut connection: Connection, speaker: &str, clause: &Redacted) -> Result<Connection, EngineError> {
    let session = Uuid::new_v4().to_string();
    let request = |event, text: Option<&str>| {
        let mut parameters = json!({"speaker": speaker, "audio_params": {"format": "pcm", "sample_rate": RATE}});
        text.into_iter().for_each(|text| parameters["text"] = text.into());
        let payload = json!({"user": {"uid": "wilco"}, "event": event, "namespace": "BidirectionalTTS", "req_params": parameters});
        frame::event(event, Some(&session), &payload)
    };
    connection.send(request(START_SESSION, None)).await?;
    while receive(&mut connection).await?.event != Some(SESSION_STARTED) {}
    connection.send(request(TASK_REQUEST, Some(clause.as_str()))).await?;
    connection.send(frame::event(FINISH_SESSION, Some(&session), &json!({}))).await?;
    Ok(connection)
}

type Session = (Connection, Pcm16Reader, Spare<Connection>);

async fn next_sound((mut connection, mut reader, idle): Session) -> Result<Option<(Sound, Session)>, EngineError> {
    loop {
        let reply = receive(&mut connection).await?;
        if reply.event == Some(SESSION_FINISHED) {
            idle.replace(Some(connection));
            return Ok(None);
        }
        let samples = if reply.is_audio { reader.samples(&reply.payload) } else { Vec::new() };
        if !samples.is_empty() {
            return Ok(Some((Sound { rate: RATE, samples }, (connection, reader, idle))));
        }
    }
}

async fn receive(connection: &mut Connection) -> Result<Reply, EngineError> {
    let reply = connection.receive().await?;
    match reply.event {
        Some(CONNECTION_FAILED | SESSION_FAILED) => {
            Err(EngineError::failed(format!("Volcano reported: {:.200}", reply.json().to_string())))
        }
        _ => Ok(reply),
    }
}
