//! From the voice settings to loaded engines.

mod choosing;

use std::{
    collections::BTreeMap,
    env,
    io::{self, Write},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use tokio::sync::{Notify, watch};
use wilco_brain::Brain;
use wilco_daemon::settings::{self, RemoteSpeech, Settings};
use wilco_model::ErrorKind;
use wilco_pipeline::{
    LineOptions,
    audio::VadKind,
    engines::{
        EngineChoice, EngineFactory, Engines, Language, Recogniser, RemoteEngine, Voice,
        meaning::Meanings,
        models::{DEFAULT_ENDPOINT, Kind, ModelStore, Progress, knows_chinese},
        remote::VolcanoService,
    },
};

use crate::{
    reader::{self, LocalReader},
    wire::{Download, SpeechModel, VoiceStatus},
};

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
    LineOptions {
        vad,
        redactor: settings.redactor.clone(),
        record: settings.store_audio,
        patience_ms: settings.voice.patience_ms,
    }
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

/// Choosing Chinese takes back a choice of model that knows none, unless `values` makes that choice too.
pub fn follow_the_language(old: &settings::Voice, values: &mut BTreeMap<String, Value>) {
    if values.get("voice.language").is_some_and(|language| language == "zh") {
        for (field, ..) in models_of(old).into_iter().filter(|(_, name, _)| !knows_chinese(name)) {
            values.entry(field.to_owned()).or_default();
        }
    }
}

fn models_of(voice: &settings::Voice) -> [(&'static str, &str, &'static [Kind]); 2] {
    [("voice.asr_model", &voice.asr_model, Kind::RECOGNISERS), ("voice.tts_voice", &voice.tts_voice, Kind::VOICES)]
}

/// Fails if a model that `new` brings in could not be had, which would switch the voice off.
pub async fn require_known_models(old: &settings::Voice, new: &settings::Voice) -> wilco_model::Result<()> {
    for ((field, name, kinds), (_, before, _)) in models_of(new).into_iter().zip(models_of(old)) {
        let refusal = |message: String| ErrorKind::Invalid.because(message).in_field(field);
        if name != before && named(name).is_some() {
            let look = async { anyhow::Ok(model_store()?.require_known(name, kinds).await?) };
            look.await.map_err(|cause| refusal(format!("That cannot be used: {cause}.")))?;
        }
        if new.language() == wilco_model::Language::Zh && old != new && !knows_chinese(name) {
            return Err(refusal(format!("{name} knows no Chinese. Choose \"auto\" in its place.")));
        }
    }
    Ok(())
}

fn named(model: &str) -> Option<String> {
    (model != settings::AUTOMATIC).then(|| model.to_owned())
}

fn engine_choice(settings: &Settings) -> EngineChoice {
    let remote = |speech: RemoteSpeech| match speech {
        RemoteSpeech::OpenAi { api, voice, rate } => {
            RemoteEngine::OpenAi { base_url: api.base_url, api_key: api.api_key, model: api.model, voice, rate }
        }
        RemoteSpeech::Volcano { endpoint, resource, app_id, key, voice } => {
            RemoteEngine::Volcano { service: VolcanoService { endpoint, resource, app_id, key }, voice }
        }
    };
    EngineChoice {
        recogniser: named(&settings.voice.asr_model),
        voice: named(&settings.voice.tts_voice),
        speed: settings.voice.speed as f32,
        language: match settings.voice.language() {
            wilco_model::Language::En => Language::En,
            wilco_model::Language::Zh => Language::Zh,
            wilco_model::Language::Auto => Language::Auto,
        },
        remote_recogniser: settings.remote_recogniser.clone().map(remote),
        remote_voice: settings.remote_voice.clone().map(remote),
    }
}

pub fn how_to_take(SpeechModel { name, download_bytes, .. }: &SpeechModel) -> String {
    let gigabytes = *download_bytes as f64 / 1e9;
    format!(
        "This machine can run {name}, which gets far fewer words wrong. `wilco models pull {name}` fetches it ({gigabytes:.1} GB)."
    )
}

pub fn is_off(cause: &str) -> String {
    format!("Voice is off: {cause}. Typing still works.")
}

/// Has the engines made, with a progress bar on standard error for any download.
#[derive(Clone)]
pub struct Loader {
    choice: EngineChoice,
    pub factory: EngineFactory,
    state: watch::Sender<VoiceState>,
    /// The one that the console asked for.
    download: watch::Sender<Option<Download>>,
    look_again: Arc<Notify>,
}

impl Loader {
    pub fn new(settings: &Settings) -> Result<Self> {
        let (state, download) = (watch::Sender::new(VoiceStatus::Loading.into()), watch::Sender::new(None));
        Ok(Self {
            choice: engine_choice(settings),
            factory: EngineFactory::new(model_store()?)?,
            state,
            download,
            look_again: Arc::default(),
        })
    }

    /// Has what failed loaded again, and a recogniser picked again.
    pub fn look_again(&self) {
        // At once, so that a page that asks next knows to keep asking.
        if matches!(self.state.borrow().status, VoiceStatus::Failed { .. }) {
            self.state.send_replace(VoiceStatus::Loading.into());
        }
        self.look_again.notify_one();
    }

    /// Returns whether it could.
    async fn teach(&self, brain: &Brain) -> bool {
        let taught = self.meanings().await.map(|meanings| brain.understand_with(Box::new(LocalReader(meanings))));
        taught.inspect_err(|error| tracing::error!("Only the phrases of the manual are understood: {error:#}.")).is_ok()
    }

    /// Gives the brain its model. Then loads the engines, and again whenever their settings change or a better
    /// recogniser has arrived. Open calls keep the old ones until then.
    pub async fn keep_loaded(mut self, brain: Brain, mut changes: watch::Receiver<Arc<Settings>>) {
        // They may have changed between the making of this and of `changes`.
        changes.mark_changed();
        let mut is_taught = self.teach(&brain).await;
        let mut calls = self.factory.scheduler.calls.count();
        let mut picked = self.factory.recogniser_name(&self.choice).await;
        self.load().await;
        loop {
            // `wilco models pull` may have brought one, which shows when the next call begins.
            let mut has_failed = false;
            let settings = tokio::select! {
                () = self.look_again.notified() => {
                    is_taught = is_taught || self.teach(&brain).await;
                    has_failed = self.state.borrow().engines.is_none();
                    None
                }
                Ok(()) = changes.changed() => Some(changes.borrow_and_update().clone()),
                Ok(()) = calls.changed() => None,
                else => return,
            };
            let new = settings.filter(|new| new.problem.is_none()).map(|new| engine_choice(&new));
            let new = new.filter(|new| *new != self.choice);
            let is_stale = new.is_some() || has_failed;
            if is_stale {
                self.choice = new.unwrap_or(self.choice);
                self.state.send_replace(VoiceStatus::Loading.into());
            } else if self.download.borrow().as_ref().is_some_and(|it| it.problem.is_none()) {
                continue;
            }
            let before = std::mem::replace(&mut picked, self.factory.recogniser_name(&self.choice).await);
            if is_stale || picked != before {
                self.load().await;
            }
        }
    }

    /// The local models that the settings come to.
    pub async fn names(&self) -> [String; 2] {
        self.factory.names(&self.choice).await
    }

    pub async fn recogniser(&self) -> Result<Arc<dyn Recogniser>> {
        Ok(self.factory.recogniser(&self.choice, &self.progress_bar()?).await?)
    }

    pub async fn voice(&self) -> Result<Arc<dyn Voice>> {
        Ok(self.factory.voice(&self.choice, &self.progress_bar()?).await?)
    }

    pub async fn meanings(&self) -> Result<Meanings> {
        Ok(self.factory.meanings(reader::examples, &self.progress_bar()?).await?)
    }

    pub async fn fetch(&self, name: &str, kinds: &'static [Kind]) -> Result<PathBuf> {
        match self.factory.store.ensure(name, kinds, &self.progress_bar()?).await {
            Ok(prepared) => Ok(prepared.file),
            Err(error) => {
                Err(error.terminal_hint().map_or_else(|| anyhow!("{error}"), |hint| anyhow!("{error}. {hint}")))
            }
        }
    }

    fn progress_bar(&self) -> Result<impl Fn(Progress) + Sync> {
        let style = ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}, {eta} left")?;
        let current: Mutex<Option<(String, ProgressBar)>> = Mutex::default();
        Ok(move |Progress { file, done, total }| {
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
        })
    }

    pub fn state(&self) -> watch::Receiver<VoiceState> {
        self.state.subscribe()
    }

    /// Loads both engines, and publishes how that went.
    async fn load(&self) {
        let calls = self.factory.scheduler.calls.clone();
        let loaded =
            async { anyhow::Ok(Engines { recogniser: self.recogniser().await?, voice: self.voice().await?, calls }) };
        self.state.send_replace(match loaded.await {
            Ok(engines) => {
                tracing::info!("Voice is ready.");
                if let Some(offer) = self.factory.offer(&self.choice).await {
                    tracing::info!("{}", how_to_take(&offer.into()));
                }
                VoiceState { status: VoiceStatus::Ready, engines: Some(engines) }
            }
            Err(error) => {
                let message = format!("{error:#}");
                tracing::error!("{} The console can try again, and `wilco models pull` says more.", is_off(&message));
                VoiceStatus::Failed { message }.into()
            }
        });
    }
}
