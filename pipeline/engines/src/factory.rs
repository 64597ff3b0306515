//! Makes the engines that were chosen, and fetches the models that they need.

use std::sync::Arc;

use tokio::task::spawn_blocking;

use crate::{
    EngineError, Example, Language, Piper, Recogniser, Scheduler, Voice, Whisper,
    meaning::{self, Meanings},
    models::{Kind, ModelStore, Progress},
    remote::{Notices, OpenAi, VolcanoRecogniser, VolcanoService, VolcanoVoice, WithFallback},
};

#[derive(Clone, PartialEq)]
pub struct EngineChoice {
    /// The local models. They also stand in for remote engines.
    pub recogniser: String,
    pub voice: String,
    pub language: Language,
    pub remote_recogniser: Option<RemoteEngine>,
    pub remote_voice: Option<RemoteEngine>,
}

/// A recogniser has no use for `voice` and `rate`.
#[derive(Clone, PartialEq)]
pub enum RemoteEngine {
    OpenAi { base_url: String, api_key: Option<String>, model: String, voice: String, rate: u32 },
    Volcano { service: VolcanoService, voice: String },
}

pub struct EngineFactory {
    pub store: ModelStore,
    /// Tells when a local engine stands in for a remote one.
    pub notices: Notices,
    scheduler: Scheduler,
}

type Report<'a> = &'a (dyn Fn(Progress) + Sync);

fn unloaded(cause: impl ToString) -> EngineError {
    EngineError::Load(cause.to_string())
}

impl EngineFactory {
    pub fn new(store: ModelStore) -> Result<Self, EngineError> {
        Ok(Self { store, notices: Notices::new(4), scheduler: Scheduler::start().map_err(unloaded)? })
    }

    pub async fn recogniser(
        &self,
        choice: &EngineChoice,
        report: Report<'_>,
    ) -> Result<Arc<dyn Recogniser>, EngineError> {
        let (language, scheduler) = (choice.language, self.scheduler.clone());
        let local = async {
            let file = self.store.ensure(&choice.recogniser, Some(Kind::Whisper), report).await.map_err(unloaded)?;
            let whisper =
                spawn_blocking(move || Whisper::load(&file, language, scheduler)).await.map_err(unloaded)??;
            Ok(Arc::new(whisper) as Arc<dyn Recogniser>)
        };
        let remote: Arc<dyn Recogniser> = match choice.remote_recogniser.clone() {
            None => return local.await,
            Some(RemoteEngine::OpenAi { base_url, api_key, model, .. }) => {
                let mut engine = OpenAi::new(base_url, api_key, model)?;
                engine.language = language;
                Arc::new(engine)
            }
            Some(RemoteEngine::Volcano { service, .. }) => Arc::new(VolcanoRecogniser::new(service)),
        };
        Ok(self.with_fallback(&remote, local.await).map_or(remote, |both| both))
    }

    /// A local voice is warmed up first.
    pub async fn voice(&self, choice: &EngineChoice, report: Report<'_>) -> Result<Arc<dyn Voice>, EngineError> {
        let scheduler = self.scheduler.clone();
        let local = async {
            let file = self.store.ensure(&choice.voice, Some(Kind::Piper), report).await.map_err(unloaded)?;
            let piper = spawn_blocking(move || Piper::load(&file, scheduler)).await.map_err(unloaded)??;
            piper.warm().await?;
            Ok(Arc::new(piper) as Arc<dyn Voice>)
        };
        let remote: Arc<dyn Voice> = match choice.remote_voice.clone() {
            None => return local.await,
            Some(RemoteEngine::OpenAi { base_url, api_key, model, voice, rate }) => {
                let mut engine = OpenAi::new(base_url, api_key, model)?;
                (engine.voice, engine.rate) = (voice, rate);
                Arc::new(engine)
            }
            Some(RemoteEngine::Volcano { service, voice }) => Arc::new(VolcanoVoice::new(service, voice)),
        };
        Ok(self.with_fallback(&remote, local.await).map_or(remote, |both| both))
    }

    pub async fn meanings(
        &self,
        labels: usize,
        examples: Vec<Example>,
        report: Report<'_>,
    ) -> Result<Meanings, EngineError> {
        let (file, scheduler) = (
            self.store.ensure(meaning::NAME, Some(Kind::Encoder), report).await.map_err(unloaded)?,
            self.scheduler.clone(),
        );
        spawn_blocking(move || Meanings::load(&file, labels, &examples, scheduler)).await.map_err(unloaded)?
    }

    /// A remote engine is still of use when the local one cannot be had.
    fn with_fallback<E: ?Sized>(
        &self,
        remote: &Arc<E>,
        local: Result<Arc<E>, EngineError>,
    ) -> Option<Arc<WithFallback<E>>> {
        let local =
            local.inspect_err(|error| tracing::warn!("A remote speech engine has no fallback: {error}.")).ok()?;
        Some(Arc::new(WithFallback::new(remote.clone(), local, self.notices.clone())))
    }
}
