//! From the voice settings to loaded engines.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::{sync::watch, task::spawn_blocking};
use wilco_daemon::settings::{self, RemoteSpeech, Settings};
use wilco_pipeline::{
    LineOptions,
    audio::VadKind,
    engines::{
        Engines, Language, Piper, Recogniser, Scheduler, Voice, Whisper,
        models::{DEFAULT_ENDPOINT, Kind, ModelStore, Progress},
        remote::{Notices, OpenAi, VolcanoRecogniser, VolcanoService, VolcanoVoice, WithFallback},
    },
};

use crate::wire::VoiceStatus;

#[derive(Clone)]
pub struct VoiceState {
    pub status: VoiceStatus,
    pub engines: Option<Engines>,
}

impl From<VoiceStatus> for VoiceState {
    fn from(status: VoiceStatus) -> Self {
        Self { status, engines: None }
    }
}

pub fn line_options(settings: &Settings) -> LineOptions {
    let vad = match settings.voice.vad {
        settings::Vad::Both => VadKind::Both,
        settings::Vad::Earshot => VadKind::Earshot,
        settings::Vad::Webrtc => VadKind::Webrtc,
    };
    LineOptions { vad, redactor: settings.redactor.clone(), record: settings.store_audio }
}

fn model_store() -> Result<ModelStore> {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty());
    let folder = set("WILCO_MODELS").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache/wilco/models")));
    Ok(ModelStore {
        folder: folder.context("there is no home folder for the speech models. Set WILCO_MODELS")?,
        endpoint: set("HF_ENDPOINT").map_or(DEFAULT_ENDPOINT.into(), |url| url.to_string_lossy().into_owned()),
        offline_source: None,
    })
}

/// Fails if a model that `new` brings in could not be had, which would switch the voice off.
pub async fn require_known_models(old: &settings::Voice, new: &settings::Voice) -> Result<()> {
    let names = [(&old.asr_model, &new.asr_model, Kind::Whisper), (&old.tts_voice, &new.tts_voice, Kind::Piper)];
    for (_, name, kind) in names.into_iter().filter(|(old, new, _)| old != new) {
        model_store()?.require_known(name, kind).await?;
    }
    Ok(())
}

/// Fetches what is missing, with a progress bar on standard error, and loads it.
pub struct Loader {
    settings: settings::Voice,
    remote_recogniser: Option<RemoteSpeech>,
    remote_voice: Option<RemoteSpeech>,
    pub notices: Notices,
    pub store: ModelStore,
    scheduler: Scheduler,
    state: watch::Sender<VoiceState>,
}

impl Loader {
    pub fn new(settings: &Settings) -> Result<Self> {
        let state = watch::Sender::new(VoiceStatus::Loading.into());
        Ok(Self {
            settings: settings.voice.clone(),
            remote_recogniser: settings.remote_recogniser.clone(),
            remote_voice: settings.remote_voice.clone(),
            notices: Notices::new(4),
            store: model_store()?,
            scheduler: Scheduler::start()?,
            state,
        })
    }

    pub fn state(&self) -> watch::Receiver<VoiceState> {
        self.state.subscribe()
    }

    /// Loads the engines again whenever their settings change. Open calls keep the old ones until then.
    pub async fn keep_loaded(mut self, mut changes: watch::Receiver<Arc<Settings>>) {
        loop {
            self.load().await;
            let differs = |new: &Arc<Settings>| {
                new.problem.is_none()
                    && (&new.voice, &new.remote_recogniser, &new.remote_voice)
                        != (&self.settings, &self.remote_recogniser, &self.remote_voice)
            };
            let Ok(new) = changes.wait_for(differs).await.map(|new| new.clone()) else { return };
            (self.settings, self.remote_recogniser, self.remote_voice) =
                (new.voice.clone(), new.remote_recogniser.clone(), new.remote_voice.clone());
            self.state.send_replace(VoiceStatus::Loading.into());
        }
    }

    /// Loads and warms both engines, and publishes how that went.
    async fn load(&self) {
        let loaded = async { anyhow::Ok(Engines { recogniser: self.recogniser().await?, voice: self.voice().await? }) };
        self.state.send_replace(match loaded.await {
            Ok(engines) => {
                tracing::info!("Voice is ready.");
                VoiceState { status: VoiceStatus::Ready, engines: Some(engines) }
            }
            Err(error) => {
                let message = format!("Voice is off: {error:#}. Then restart Wilco. Typing still works.");
                tracing::error!("{message}");
                VoiceStatus::Failed { message }.into()
            }
        });
    }

    pub async fn recogniser(&self) -> Result<Arc<dyn Recogniser>> {
        let language = match self.settings.language {
            settings::Language::En => Language::En,
            settings::Language::Zh => Language::Zh,
            settings::Language::Auto => Language::Auto,
        };
        let local = async {
            let (file, scheduler) =
                (self.fetch(&self.settings.asr_model, Some(Kind::Whisper)).await?, self.scheduler.clone());
            let whisper = spawn_blocking(move || Whisper::load(&file, language, scheduler)).await??;

            anyhow::Ok(Arc::new(whisper) as Arc<dyn Recogniser>)
        };
        let remote: Arc<dyn Recogniser> = match self.remote_recogniser.clone() {
            None => return local.await,
            Some(RemoteSpeech::OpenAi { api, .. }) => {
                let mut engine = OpenAi::new(api.base_url, api.api_key, api.model)?;
                engine.language = language;
                Arc::new(engine)
            }
            Some(RemoteSpeech::Volcano { endpoint, resource, app_id, key, .. }) => {
                Arc::new(VolcanoRecogniser::new(VolcanoService { endpoint, resource, app_id, key }))
            }
        };
        Ok(self.backed_up(&remote, local.await).map_or(remote, |both| both))
    }

    pub async fn voice(&self) -> Result<Arc<dyn Voice>> {
        let local = async {
            let (file, scheduler) =
                (self.fetch(&self.settings.tts_voice, Some(Kind::Piper)).await?, self.scheduler.clone());
            let piper = spawn_blocking(move || Piper::load(&file, scheduler)).await??;
            piper.warm().await?;
            anyhow::Ok(Arc::new(piper) as Arc<dyn Voice>)
        };
        let remote: Arc<dyn Voice> = match self.remote_voice.clone() {
            None => return local.await,
            Some(RemoteSpeech::OpenAi { api, voice, rate }) => {
                let mut engine = OpenAi::new(api.base_url, api.api_key, api.model)?;
                (engine.voice, engine.rate) = (voice, rate);
                Arc::new(engine)
            }
            Some(RemoteSpeech::Volcano { endpoint, resource, app_id, key, voice }) => {
                Arc::new(VolcanoVoice::new(VolcanoService { endpoint, resource, app_id, key }, voice))
            }
        };
        Ok(self.backed_up(&remote, local.await).map_or(remote, |both| both))
    }

    /// A remote engine is still of use when the local one cannot be had.
    fn backed_up<E: ?Sized>(&self, remote: &Arc<E>, local: Result<Arc<E>>) -> Option<Arc<WithFallback<E>>> {
        let local =
            local.inspect_err(|error| tracing::warn!("A remote speech engine has no fallback: {error:#}.")).ok()?;
        Some(Arc::new(WithFallback::new(remote.clone(), local, self.notices.clone())))
    }

    pub async fn fetch(&self, name: &str, kind: Option<Kind>) -> Result<PathBuf> {
        let style = ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}, {eta} left")?;
        let current: Mutex<Option<(String, ProgressBar)>> = Mutex::default();
        let report = |Progress { file, done, total }| {
            let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
            drop(current.take_if(|(shown, _)| *shown != file));
            let (_, bar) = current.get_or_insert_with(|| {
                let _ = writeln!(io::stderr(), "Downloading {file}");
                (file.clone(), ProgressBar::new(total).with_style(style.clone()))
            });
            bar.set_position(done);
            let status =
                if done < total { VoiceStatus::Downloading { file, done, total } } else { VoiceStatus::Loading };
            self.state.send_replace(status.into());
        };
        Ok(self.store.ensure(name, kind, &report).await?)
    }
}
