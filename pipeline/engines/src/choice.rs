//! Which engines are wanted, and the local models that suit the language and the machine where none is named.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use crate::{
    EngineFactory, Language,
    kokoro::MANDARIN_VOICE,
    meaning,
    models::{self, Kind},
    remote::VolcanoService,
    scheduler::Priority,
};

pub const USUAL_RECOGNISER: &str = "whisper-base";
const ACCURATE_RECOGNISER: &str = "parakeet-v3";
/// Billions of 8-bit multiplications a second. With fewer, Parakeet takes over half a second for a turn of five.
const PARAKEET_NEEDS: u32 = 90;
/// With fewer, Kokoro makes its sound more slowly than it is played.
const KOKORO_NEEDS: u32 = 150;

#[derive(Clone, PartialEq)]
pub struct EngineChoice {
    /// The local models, or None to have them picked. They also stand in for remote engines.
    pub recogniser: Option<String>,
    pub voice: Option<String>,
    /// Of a local voice. 1 is its own.
    pub speed: f32,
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

/// A local recogniser or voice that can be chosen by name.
pub struct Listed {
    pub name: String,
    pub download_bytes: u64,
    pub is_here: bool,
    pub is_fast_enough: bool,
}

impl Default for EngineChoice {
    fn default() -> Self {
        Self {
            recogniser: None,
            voice: None,
            speed: 1.0,
            language: Language::En,
            remote_recogniser: None,
            remote_voice: None,
        }
    }
}

impl EngineFactory {
    /// Other programs can only make the machine seem slower, so it is measured again until it has once been fast enough.
    async fn is_as_fast_as(&self, needed: u32) -> bool {
        static FASTEST: AtomicU32 = AtomicU32::new(0);
        if FASTEST.load(Relaxed) < needed {
            let measured = self.scheduler.run(Priority::Indexing, |_| Ok(wilco_kernels::multiplications_a_second()));
            FASTEST.fetch_max(measured.await.unwrap_or_default() as u32, Relaxed);
        }
        FASTEST.load(Relaxed) >= needed
    }

    /// Whether a model needs no download.
    pub async fn has(&self, name: &str) -> bool {
        let (store, name) = (self.store.clone(), name.to_owned());
        tokio::task::spawn_blocking(move || store.has(&name)).await.unwrap_or_default()
    }

    pub async fn recogniser_name(&self, choice: &EngineChoice) -> String {
        let name = match (&choice.recogniser, choice.language) {
            (Some(name), _) => name,
            // The smaller one gets one character in five wrong.
            (None, Language::Zh) => "whisper-small",
            (None, Language::En) if self.has(ACCURATE_RECOGNISER).await && self.is_as_fast_as(PARAKEET_NEEDS).await => {
                ACCURATE_RECOGNISER
            }
            (None, _) => USUAL_RECOGNISER,
        };
        name.to_owned()
    }

    pub async fn voice_name(&self, choice: &EngineChoice) -> String {
        match (&choice.voice, choice.language) {
            (Some(name), _) => name.clone(),
            (None, Language::Zh) => format!("kokoro-{MANDARIN_VOICE}"),
            (None, Language::Auto) if self.is_as_fast_as(KOKORO_NEEDS).await => "kokoro-af_heart".into(),
            (None, _) => "en_US-ljspeech-medium".into(),
        }
    }

    /// The downloaded models that `choice` can do without, and their bytes.
    pub async fn spare(&self, choice: &EngineChoice) -> BTreeMap<String, u64> {
        let [recogniser, voice] = self.names(choice).await;
        // Parakeet needs Whisper beside it, which takes over if Parakeet was only picked.
        let witness = (recogniser == ACCURATE_RECOGNISER).then(|| USUAL_RECOGNISER.to_owned());
        let recogniser = (witness.is_none() || choice.recogniser.is_some()).then_some(recogniser);
        let needed = [recogniser, witness, Some(voice), Some(meaning::NAME.to_owned())];
        let store = self.store.clone();
        let find = move || {
            let mut stored = store.stored();
            needed
                .iter()
                .flatten()
                .filter_map(|name| store.folder_name(name))
                .for_each(|name| _ = stored.remove(&name));
            stored
        };
        tokio::task::spawn_blocking(find).await.unwrap_or_default()
    }

    /// What a change to that language would download. For Chinese, a model that knows none gives way.
    pub async fn bytes_to_switch(&self, choice: &EngineChoice, language: Language) -> u64 {
        let stays = |name: &String| language != Language::Zh || models::knows_chinese(name);
        let [recogniser, voice] = [&choice.recogniser, &choice.voice].map(|name| name.clone().filter(stays));
        let then = EngineChoice { recogniser, voice, language, ..choice.clone() };
        let (in_use, mut bytes) = (self.names(choice).await.map(|name| self.store.folder_name(&name)), 0);
        for name in self.names(&then).await.map(|name| self.store.folder_name(&name)) {
            let entry = models::entries().iter().find(|entry| Some(&entry.name) == name.as_ref());
            if let Some(entry) = entry.filter(|_| !in_use.contains(&name))
                && !self.has(&entry.name).await
            {
                bytes += entry.download_bytes();
            }
        }
        bytes
    }

    /// The local recogniser and voice that a choice comes to.
    pub async fn names(&self, choice: &EngineChoice) -> [String; 2] {
        [self.recogniser_name(choice).await, self.voice_name(choice).await]
    }

    /// A recogniser that would be picked if it were here.
    pub async fn offer(&self, choice: &EngineChoice) -> Option<Listed> {
        let is_open = choice.recogniser.is_none() && choice.remote_recogniser.is_none();
        let mut listed = self.list(&[Kind::Parakeet], choice.language).await;
        listed.pop().filter(|it| is_open && it.is_fast_enough && !it.is_here)
    }

    /// The models of those kinds that know the language.
    pub async fn list(&self, kinds: &[Kind], language: Language) -> Vec<Listed> {
        let mut listed = Vec::new();
        for entry in models::entries().iter().filter(|entry| kinds.contains(&entry.kind)) {
            let needed = match (entry.kind, language) {
                (_, Language::Zh) if !models::knows_chinese(&entry.name) => continue,
                (Kind::Parakeet, Language::Auto) => continue,
                (Kind::Parakeet, _) => PARAKEET_NEEDS,
                (Kind::Kokoro, _) => KOKORO_NEEDS,
                _ => 0,
            };
            let (is_here, is_fast_enough) = (self.has(&entry.name).await, self.is_as_fast_as(needed).await);
            let download_bytes = entry.download_bytes();
            let suits = |name: &String| {
                entry.kind != Kind::Kokoro
                    || language == Language::Auto
                    || name.starts_with("kokoro-z") == (language == Language::Zh)
            };
            listed.extend(entry.names().into_iter().filter(suits).map(|name| Listed {
                name,
                download_bytes,
                is_here,
                is_fast_enough,
            }));
        }
        listed
    }
}
