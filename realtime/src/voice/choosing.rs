//! What the console and `doctor` need for a choice among the local models.

use std::io::Cursor;

use anyhow::{Result, ensure};
use tokio::sync::Mutex;
use wilco_daemon::settings::Settings;
use wilco_pipeline::{
    engines::{
        EngineChoice, Language, Listed,
        models::{self, Kind, Progress},
        write_wav,
    },
    files,
};

use super::{Loader, engine_choice, named};
use crate::wire::{BytesByLanguage, Download, SpareModel, SpeechModel, SpeechModels};

const SAMPLE_RATE: u32 = 24_000;

impl From<Listed> for SpeechModel {
    fn from(Listed { name, download_bytes, is_here, is_fast_enough }: Listed) -> Self {
        Self { name, download_bytes, is_here, is_fast_enough }
    }
}

impl Loader {
    pub async fn models(&self, settings: &Settings) -> SpeechModels {
        let (factory, choice, download) = (&self.factory, engine_choice(settings), self.download.borrow().clone());
        let list = async |kinds| factory.list(kinds, choice.language).await.into_iter().map(Into::into).collect();
        SpeechModels {
            recogniser: factory.recogniser_name(&choice).await,
            voice: factory.voice_name(&choice).await,
            recognisers: list(Kind::RECOGNISERS).await,
            voices: list(Kind::VOICES).await,
            offer: factory.offer(&choice).await.map(Into::into),
            download,
            bytes_to_switch: BytesByLanguage {
                en: factory.bytes_to_switch(&choice, Language::En).await,
                zh: factory.bytes_to_switch(&choice, Language::Zh).await,
                auto: factory.bytes_to_switch(&choice, Language::Auto).await,
            },
            spare: factory.spare(&choice).await.into_iter().map(|(name, bytes)| SpareModel { name, bytes }).collect(),
        }
    }

    /// Refuses one that the settings need.
    pub async fn remove(&self, settings: &Settings, name: &str) -> Result<()> {
        let (store, spare) = (&self.factory.store, self.factory.spare(&engine_choice(settings)).await);
        let folder = store.folder_name(name);
        let arriving = self.download.borrow().clone().filter(|download| download.problem.is_none());
        ensure!(
            arriving.is_none_or(|download| store.folder_name(&download.name) != folder),
            "{name} is being downloaded. Wait for it, then try again"
        );
        ensure!(
            folder.is_none_or(|folder| spare.contains_key(&folder) || !store.folder.join(folder).exists()),
            "{name} is in use. Choose another under Settings first"
        );
        store.remove(name).await?;
        self.look_again();
        Ok(())
    }

    /// One at a time. Speech goes on meanwhile.
    pub fn fetch_in_the_background(&self, name: String) -> Result<()> {
        let is_listed = models::entries().iter().any(|entry| entry.names().contains(&name));
        ensure!(is_listed, "there is no model of that name. GET /v1/speech lists them");
        let begun = self.download.send_if_modified(|download| {
            let is_free = download.as_ref().is_none_or(|last| last.problem.is_some());
            if is_free {
                *download = Some(Download { name: name.clone(), share_done: 0.0, problem: None });
            }
            is_free
        });
        let is_this_one = self.download.borrow().as_ref().is_none_or(|download| download.name == name);
        ensure!(is_this_one, "another model is being downloaded. Wait for it, then try again");
        let loader = self.clone();
        let fetch = async move {
            let Self { factory, download, .. } = &loader;
            let report = |Progress { done, total, .. }| {
                download
                    .send_modify(|it| it.iter_mut().for_each(|it| it.share_done = done as f64 / total.max(1) as f64))
            };
            let problem = factory.store.ensure(&name, Kind::ALL, &report).await.err();
            let has_arrived = problem.is_none();
            download.send_replace(problem.map(|error| Download {
                name,
                share_done: 0.0,
                problem: Some(error.to_string()),
            }));
            if has_arrived {
                loader.look_again();
            }
        };
        if begun {
            tokio::spawn(fetch);
        }
        Ok(())
    }

    /// A WAV file.
    pub async fn sample(&self, settings: &Settings, voice: &str, speed: f64, text: &str) -> Result<Vec<u8>> {
        let choice =
            EngineChoice { voice: named(voice), speed: speed as f32, remote_voice: None, ..engine_choice(settings) };
        ensure!(
            self.factory.has(&self.factory.voice_name(&choice).await).await,
            "that voice is not on this machine. Download it first"
        );
        // Each loads a voice of its own.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
        let _turn = ONE_AT_A_TIME.lock().await;
        let voice = self.factory.voice(&choice, &|_| {}).await?;
        let (sound, mut wav) =
            (files::say(&*voice, text, &settings.redactor, SAMPLE_RATE).await?, Cursor::new(Vec::new()));
        write_wav(&mut wav, sound.rate, &sound.samples)?;
        Ok(wav.into_inner())
    }
}
