//! Ways out of invalid settings that need no editor. The broken file is kept.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use ts_rs::TS;

use super::{Form, Settings, env_file, toml_text};
use crate::{Daemon, Error, ErrorKind, Home, Result, audit::Actor, blocking};

pub(super) const LAST_GOOD: &str = "config.last-good.toml";

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Rescue {
    /// The last `config.toml` that was valid.
    LastGood,
    Defaults,
}

impl Settings {
    /// Logs what is wrong with them, and keeps a copy of valid ones. Blocks on the disk.
    pub(crate) fn take_effect(&self, home: &Home) {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let text = self.text.trim();
        match &self.problem {
            Some(problem) => tracing::error!("{problem} Until then Wilco is in recovery-only mode."),
            // An editor that empties the file as it saves it must not cost the copy.
            None if text.is_empty() || home.read(LAST_GOOD).as_deref() == Some(text) => {}
            None => drop(home.write_private(LAST_GOOD, text.to_owned())),
        }
    }
}

fn keep_broken(file: &Path, now: Timestamp) -> Result<()> {
    let kept = file.with_added_extension(now.strftime("broken-%Y%m%dT%H%M%SZ").to_string());
    std::fs::copy(file, &kept).map(drop).map_err(|cause| Error::disk(&kept, cause))
}

impl Daemon {
    /// Unreadable lines of `.env` become comments. `config.toml` is replaced only if that is not enough.
    pub async fn rescue_settings(&self, rescue: Rescue, actor: Actor) -> Result<Form> {
        let _one_at_a_time = self.editing_settings.lock().await;
        let (body, home, now) = (|file| json!({"keys": [], "rescued": file}), self.home.clone(), self.store.now());
        let mended = blocking(move || match toml_text::read(&home.secrets()) {
            Ok(text) => Ok(env_file::without_unreadable_lines(&text)),
            Err(_) => keep_broken(&home.secrets(), now).map(|()| Some(String::new())),
        });
        if let Some(mended) = mended.await? {
            self.write_settings_file(".env", mended, body(".env"), actor.clone()).await?;
        }
        let home = self.home.clone();
        let replacement = blocking(move || {
            if Settings::load(&home).problem.is_none() {
                return Ok(None);
            }
            let missing = || ErrorKind::NotFound.because("No earlier settings were kept. Start from the defaults.");
            let text = match rescue {
                Rescue::LastGood => home.read(LAST_GOOD).ok_or_else(missing)?,
                Rescue::Defaults => String::new(),
            };
            Settings::from_text(&home, Ok(text.clone())).require_valid().map_err(|problem| {
                ErrorKind::Conflict
                    .because(format!("Those would not be valid either, so nothing was replaced. {problem}"))
            })?;
            keep_broken(&home.config(), now).map(|()| Some(text))
        });
        match replacement.await? {
            Some(text) => self.write_settings_file("config.toml", text, body("config.toml"), actor).await?,
            None => self.reload_settings().await?,
        }
        Ok(self.settings_form())
    }
}
