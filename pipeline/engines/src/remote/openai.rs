//! OpenAI-compatible transcription and speech, which is also how speech moves to a GPU server.

use std::{io::Cursor, time::Duration};

use futures_util::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::{self, BoxFuture},
    stream::BoxStream,
};
use reqwest::{
    Client, RequestBuilder, Response,
    header::CONTENT_TYPE,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use wilco_redact::Redacted;

use super::failed;
use crate::{
    EngineError, Language, Pcm16Reader, RECOGNITION_RATE, Recogniser, Recognition, Sound, Transcript, Voice, write_wav,
};

pub struct OpenAi {
    client: Client,
    base_url: String,
    api_key: Option<String>,
    model: String,
    pub language: Language,
    pub voice: String,
    /// Of the raw samples that the server sends, which nothing in its answer declares.
    pub rate: u32,
}

impl OpenAi {
    pub fn new(base_url: String, api_key: Option<String>, model: String) -> Result<Self, EngineError> {
        let client = Client::builder().connect_timeout(Duration::from_secs(5)).build().map_err(failed)?;
        Ok(Self { client, base_url, api_key, model, language: Language::Auto, voice: String::new(), rate: 24_000 })
    }

    fn post(&self, path: &str) -> RequestBuilder {
        let request = self.client.post(format!("{}/audio/{path}", self.base_url));
        self.api_key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    fn form(&self, request: &Recognition) -> Result<Form, EngineError> {
        let mut wav = Cursor::new(Vec::new());
        write_wav(&mut wav, RECOGNITION_RATE, &request.samples).map_err(failed)?;
        let file = Part::bytes(wav.into_inner()).file_name("speech.wav").mime_str("audio/wav").map_err(failed)?;
        let fields = [
            ("model", self.model.clone()),
            ("response_format", "json".to_owned()),
            ("language", self.language.code().unwrap_or_default().to_owned()),
            ("prompt", request.hot_words.join(", ")),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
        Ok(given.fold(Form::new(), |form, (name, value)| form.text(name, value)).part("file", file))
    }
}

async fn send(request: RequestBuilder) -> Result<Response, EngineError> {
    let response = request.send().await.map_err(failed)?;
    match response.status() {
        status if status.is_success() => Ok(response),
        status => Err(EngineError::failed(format!("its server answered {status}"))),
    }
}

impl Recogniser for OpenAi {
    fn recognise(&self, request: Recognition) -> BoxFuture<'static, Result<Transcript, EngineError>> {
        let upload = self.form(&request).map(|form| self.post("transcriptions").multipart(form));
        async move {
            let answer: Value = send(upload?).await?.json().await.map_err(failed)?;
            let text = answer["text"].as_str().ok_or_else(|| EngineError::failed("its answer held no text"))?;
            Ok(text.trim().to_owned().into())
        }
        .boxed()
    }

    fn bills_each_pass(&self) -> bool {
        true
    }
}

impl Voice for OpenAi {
    fn speak(&self, clause: Redacted) -> BoxStream<'static, Result<Sound, EngineError>> {
        let body =
            json!({"model": self.model, "input": clause.as_str(), "voice": self.voice, "response_format": "pcm"});
        let (request, rate) = (self.post("speech").json(&body), self.rate);
        let sounds = async move {
            let response = send(request).await?;
            // A server that ignores the format would otherwise be played as loud noise.
            let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
            if ["mpeg", "mp3", "ogg", "flac", "aac", "json", "text/"].iter().any(|other| kind.contains(other)) {
                return Err(EngineError::failed(format!("its server sent {kind} instead of raw PCM")));
            }
            let mut reader = Pcm16Reader::default();
            Ok(response
                .bytes_stream()
                .map_err(failed)
                .map_ok(move |bytes| Sound { rate, samples: reader.samples(&bytes) }))
        };
        sounds.try_flatten_stream().try_filter(|sound| future::ready(!sound.samples.is_empty())).boxed()
    }
}
