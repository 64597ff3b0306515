//! One call's pipeline: runs the turn-taking machine against the codecs, the engines and the clock.

use std::{
    collections::{HashMap, VecDeque},
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::BoxStream};
use wilco_engines::{EngineError, Engines, OpenCall, Recognition, Sound, Terms, Transcript};
use wilco_redact::Redactor;

use crate::{
    audio::{AudioError, Decoder, Encoder, Format, Microphone, Recorder, VadKind},
    turns::{Dialogue, Effect, Event, Input, Job, Mode, Output, Pass},
};

/// An engine that takes longer has failed. This is what keeps the machine from waiting for ever.
const ENGINE_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Default)]
pub struct LineOptions {
    pub vad: VadKind,
    pub redactor: Redactor,
    pub record: bool,
    /// Added to the silence that ends a turn.
    pub patience_ms: i64,
}

pub struct Line {
    dialogue: Dialogue,
    engines: Option<Engines>,
    /// None in text mode.
    audio: Option<(Format, Decoder)>,
    microphone: Microphone,
    hot_words: Vec<String>,
    terms: Arc<Terms>,
    /// Keeps the models in memory.
    open_call: Option<OpenCall>,
    recorder: Option<Recorder>,
    /// For the utterance that is being sent.
    encoder: Option<(u32, Encoder)>,
    recognitions: HashMap<Job, BoxFuture<'static, Result<Transcript, EngineError>>>,
    synthesis: Option<(Job, BoxStream<'static, Result<Sound, EngineError>>)>,
    outputs: VecDeque<Output>,
}

impl Line {
    /// Starts in text mode.
    pub fn new(options: LineOptions) -> Self {
        let mut dialogue = Dialogue::new(options.redactor, now());
        dialogue.set_patience(options.patience_ms);
        Self {
            dialogue,
            engines: None,
            audio: None,
            microphone: Microphone::new(options.vad),
            hot_words: Vec::new(),
            terms: Arc::default(),
            open_call: None,
            recorder: options.record.then(Recorder::default),
            encoder: None,
            recognitions: HashMap::new(),
            synthesis: None,
            outputs: VecDeque::new(),
        }
    }

    pub fn set_mode(&mut self, mode: Mode, format: Option<Format>) -> Result<(), AudioError> {
        let old_format = self.audio.as_ref().map(|(format, _)| *format);
        self.audio = format.map(|format| Decoder::new(format).map(|decoder| (format, decoder))).transpose()?;
        let effects = self.dialogue.set_mode(mode, old_format == format, now());
        self.perform(effects);
        self.input(Input::VoiceReady(self.has_voice()));
        Ok(())
    }

    /// Until this is called, audio is ignored and replies are text.
    pub fn set_engines(&mut self, engines: Engines) {
        self.engines = Some(engines);
        self.input(Input::VoiceReady(self.has_voice()));
    }

    /// Words that recognition should favour.
    pub fn set_hot_words(&mut self, words: Vec<String>) {
        self.hot_words = words;
    }

    pub fn set_terms(&mut self, terms: Arc<Terms>) {
        self.terms = terms;
    }

    pub fn has_voice(&self) -> bool {
        self.engines.is_some() && self.audio.is_some()
    }

    /// Nobody is speaking or about to, so Wilco may speak up.
    pub fn is_quiet(&self) -> bool {
        self.dialogue.is_quiet()
    }

    pub fn send(&mut self, event: Event) {
        if let Event::Played { utterance, ms } = event {
            self.microphone.echo.played(utterance, ms);
        }
        self.input(Input::Event(event));
    }

    /// Takes one binary frame from the client.
    pub fn hear(&mut self, bytes: &[u8]) -> Result<(), AudioError> {
        let (Some((_, decoder)), Some(_)) = (&mut self.audio, &self.engines) else { return Ok(()) };
        self.microphone.receive(decoder.decode(bytes)?);
        while let Some(frame) = self.microphone.next_frame() {
            self.input(Input::Frame(frame));
        }
        Ok(())
    }

    /// An output that is already due.
    pub fn try_next(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// Waits for the next output. Cancel-safe.
    pub async fn next(&mut self) -> Output {
        loop {
            if let Some(output) = self.try_next() {
                return output;
            }
            let deadline = self.dialogue.deadline();
            let input = tokio::select! {
                input = poll_fn(|context| self.poll_engines(context)) => input,
                () = tokio::time::sleep_until(deadline.unwrap_or_else(now).into()), if deadline.is_some() => Input::Tick,
            };
            self.input(input);
        }
    }

    fn poll_engines(&mut self, context: &mut Context<'_>) -> Poll<Input> {
        let finished = self.recognitions.iter_mut().find_map(|(&job, work)| match work.poll_unpin(context) {
            Poll::Ready(result) => Some((job, result)),
            Poll::Pending => None,
        });
        if let Some((job, result)) = finished {
            self.recognitions.remove(&job);
            let heard = self.report(result).unwrap_or_default();
            return Poll::Ready(Input::Recognised {
                job,
                transcript: Transcript { text: self.terms.spelled(&heard.text), ..heard },
            });
        }
        let Some((job, sounds)) = &mut self.synthesis else { return Poll::Pending };
        let job = *job;
        Poll::Ready(match std::task::ready!(sounds.poll_next_unpin(context)).map(|result| self.report(result)) {
            Some(Some(sound)) => Input::Sound { job, sound },
            ended => {
                self.synthesis = None;
                Input::Synthesised { job, succeeded: ended.is_none() }
            }
        })
    }

    fn report<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|error| self.outputs.push_back(Output::EngineFailed(error.to_string()))).ok()
    }

    fn input(&mut self, input: Input) {
        let effects = self.dialogue.handle(input, now());
        let calls = self.engines.as_ref().map(|engines| &engines.calls).filter(|_| self.dialogue.is_listening());
        self.open_call = calls.map(|calls| self.open_call.take().unwrap_or_else(|| calls.open()));
        self.perform(effects);
    }

    fn perform(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match (effect, &self.engines) {
                (
                    Effect::Recognise(Pass { job, frames, urgency, more_to_come, likely_words, earlier }),
                    Some(engines),
                ) => {
                    let samples = self.microphone.samples(frames.clone());
                    self.recorder.iter_mut().for_each(|recorder| recorder.hear(frames.clone(), &samples));
                    let request = Recognition {
                        samples,
                        hot_words: [&self.hot_words, likely_words].concat(),
                        terms: self.terms.clone(),
                        earlier,
                        urgency,
                        more_to_come,
                    };
                    self.recognitions.insert(job, patiently(engines.recogniser.recognise(request)).boxed());
                }
                (Effect::Synthesise { job, text }, Some(engines)) => {
                    let next = async |mut sounds: BoxStream<'static, _>| {
                        let sound = patiently(sounds.next().map(Option::transpose)).await?;
                        Ok(sound.map(|sound| (sound, sounds)))
                    };
                    self.synthesis =
                        Some((job, futures_util::stream::try_unfold(engines.voice.speak(text), next).boxed()));
                }
                (Effect::Recognise(_) | Effect::Synthesise { .. }, None) => {}
                (Effect::CancelRecognition(job), _) => drop(self.recognitions.remove(&job)),
                (Effect::StopSynthesis, _) => self.synthesis = None,
                (Effect::Play { utterance, sound }, _) => {
                    let frames = self.encode(utterance, &sound);
                    self.send_audio(utterance, frames);
                }
                (Effect::Output(output), _) => {
                    if let Output::UtteranceEnd(ended) = output
                        && let Some((_, encoder)) = self.encoder.take_if(|(utterance, _)| *utterance == ended)
                    {
                        self.send_audio(ended, encoder.finish());
                    }
                    if let Output::Finished(finished) = &output {
                        self.microphone.echo.finished(finished.utterance);
                    }
                    let recording = self.recorder.as_mut().and_then(|recorder| recorder.follow(&output));
                    self.outputs.extend([output].into_iter().chain(recording));
                }
            }
        }
    }

    fn encode(&mut self, utterance: u32, sound: &Sound) -> Result<Vec<Vec<u8>>, AudioError> {
        let Some((format, _)) = &self.audio else { return Ok(Vec::new()) };
        let (_, encoder) = match &mut self.encoder {
            Some(current) if current.0 == utterance => current,
            other => other.insert((utterance, Encoder::new(*format)?)),
        };
        self.microphone.echo.sent(utterance, sound)?;
        encoder.encode(sound)
    }

    fn send_audio(&mut self, utterance: u32, frames: Result<Vec<Vec<u8>>, AudioError>) {
        let frames = self.report(frames).unwrap_or_default();
        self.outputs.extend(frames.into_iter().map(|bytes| Output::Audio { utterance, bytes }));
    }
}

/// Tokio's clock, which tests can pause.
fn now() -> Instant {
    tokio::time::Instant::now().into_std()
}

async fn patiently<T>(work: impl Future<Output = Result<T, EngineError>>) -> Result<T, EngineError> {
    let stalled = |_| Err(EngineError::Failed("it did not answer in time".into()));
    tokio::time::timeout(ENGINE_PATIENCE, work).await.unwrap_or_else(stalled)
}
