//! The `[voice]` table.

use std::ops::RangeInclusive;

use serde::Deserialize;
use wilco_model::Language;

use super::{ApiModel, Providers, Secrets};

/// As a local model's name, it leaves the choice to the language and the machine.
pub const AUTOMATIC: &str = "auto";
pub const SPEEDS: RangeInclusive<f64> = 0.5..=2.0;
const PATIENCE_MS: RangeInclusive<i64> = -100..=2000;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct Voice {
    asr: Engine,
    tts: Engine,
    /// The local engines. They also stand in for remote ones.
    pub asr_model: String,
    pub tts_voice: String,
    pub speed: f64,
    /// Added to the silence that ends a turn.
    pub patience_ms: i64,
    /// Also of the page and the replies.
    pub language: Option<Language>,
    pub vad: Vad,
    openai: OpenAi,
    volc: Volc,
}

impl Default for Voice {
    fn default() -> Self {
        let (asr, tts, language, vad, openai, volc) = Default::default();
        Self {
            asr,
            tts,
            asr_model: AUTOMATIC.into(),
            tts_voice: AUTOMATIC.into(),
            speed: 1.0,
            patience_ms: 0,
            language,
            vad,
            openai,
            volc,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Engine {
    #[default]
    Local,
    Openai,
    Volc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Vad {
    #[default]
    Both,
    Earshot,
    Webrtc,
}

/// No model has a default, since vendors retire them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct OpenAi {
    via: Option<String>,
    asr_model: Option<String>,
    tts_model: Option<String>,
    tts_voice: Option<String>,
    tts_rate: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct Volc {
    endpoint: Option<String>,
    asr_resource: Option<String>,
    tts_resource: Option<String>,
    speaker: Option<String>,
}

/// A recogniser or a voice on another machine. A recogniser has no use for `voice` and `rate`.
#[derive(Clone, PartialEq)]
pub enum RemoteSpeech {
    OpenAi { api: ApiModel, voice: String, rate: u32 },
    Volcano { endpoint: String, resource: String, app_id: Option<String>, key: String, voice: String },
}

impl RemoteSpeech {
    pub(super) fn key(&self) -> Option<&String> {
        match self {
            Self::OpenAi { api, .. } => api.api_key.as_ref(),
            Self::Volcano { key, .. } => Some(key),
        }
    }
}

impl Voice {
    pub fn language(&self) -> Language {
        self.language.unwrap_or_default()
    }

    pub(crate) fn is_on_endpoint(&self, name: &str) -> bool {
        [self.asr, self.tts].contains(&Engine::Openai) && self.openai.via.as_deref() == Some(name)
    }

    pub(super) fn require_in_range(&self) -> Result<(), String> {
        match (SPEEDS.contains(&self.speed), PATIENCE_MS.contains(&self.patience_ms)) {
            (false, _) => Err(format!("voice.speed must be from {} to {}", SPEEDS.start(), SPEEDS.end())),
            (_, false) => {
                Err(format!("voice.patience_ms must be from {} to {}", PATIENCE_MS.start(), PATIENCE_MS.end()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn remote_recogniser(
        &self,
        providers: &Providers,
        secrets: &Secrets,
    ) -> Result<Option<RemoteSpeech>, String> {
        match self.asr {
            Engine::Local => Ok(None),
            Engine::Openai => {
                self.openai.resolve(required(&self.openai.asr_model, "asr_model")?, String::new(), providers, secrets)
            }
            Engine::Volc => self.volc.resolve(
                self.volc.asr_resource.as_deref().unwrap_or("volc.bigasr.sauc.duration"),
                None,
                secrets,
            ),
        }
    }

    pub(super) fn remote_voice(
        &self,
        providers: &Providers,
        secrets: &Secrets,
    ) -> Result<Option<RemoteSpeech>, String> {
        let Self { openai, volc, .. } = self;
        match self.tts {
            Engine::Local => Ok(None),
            Engine::Openai => openai.resolve(
                required(&openai.tts_model, "tts_model")?,
                required(&openai.tts_voice, "tts_voice")?,
                providers,
                secrets,
            ),
            Engine::Volc => volc.resolve(
                volc.tts_resource.as_deref().unwrap_or("seed-tts-2.0"),
                secrets.get("DOUBAO_TTS_API_KEY"),
                secrets,
            ),
        }
    }
}

fn required(value: &Option<String>, key: &str) -> Result<String, String> {
    value.clone().ok_or_else(|| format!("an \"openai\" speech engine needs {key} under [voice.openai]"))
}

impl OpenAi {
    fn resolve(
        &self,
        model: String,
        voice: String,
        providers: &Providers,
        secrets: &Secrets,
    ) -> Result<Option<RemoteSpeech>, String> {
        let rate = Some(self.tts_rate.unwrap_or(24_000)).filter(|rate| (8000..=48_000).contains(rate));
        let rate = rate.ok_or("voice.openai.tts_rate must be from 8000 to 48000")?;
        Ok(Some(RemoteSpeech::OpenAi {
            api: providers.model(&required(&self.via, "via")?, model, secrets)?,
            voice,
            rate,
        }))
    }
}

impl Volc {
    fn resolve(
        &self,
        resource: &str,
        own_key: Option<String>,
        secrets: &Secrets,
    ) -> Result<Option<RemoteSpeech>, String> {
        let new_console = own_key.or_else(|| secrets.get("VOLC_API_KEY")).map(|key| (None, key));
        let old_console = || Some((Some(secrets.get("VOLC_APP_ID")?), secrets.get("VOLC_ACCESS_TOKEN")?));
        let missing = "a \"volc\" speech engine needs VOLC_API_KEY, or VOLC_APP_ID and VOLC_ACCESS_TOKEN, in .env";
        let (app_id, key) = new_console.or_else(old_console).ok_or(missing)?;
        let endpoint = self
            .endpoint
            .as_deref()
            .unwrap_or("wss://openspeech.bytedance.com/api/v3")
            .trim_end_matches('/')
            .to_owned();
        let voice = self.speaker.clone().unwrap_or_else(|| "zh_female_vv_uranus_bigtts".into());
        Ok(Some(RemoteSpeech::Volcano { endpoint, resource: resource.to_owned(), app_id, key, voice }))
    }
}
