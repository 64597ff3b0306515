//! Ways out of invalid settings that need no editor. The broken file is kept.

use std::path::Path;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use wilco_redact::pattern;

use super::{
    LiveSettings, SettingChange, Settings, SettingsForm, env_file, form::NOTIFIER_KEYS, toml_text, variables_named_in,
};
use crate::{Error, ErrorKind, Home, Result, audit::Actor, blocking};

pub(super) const LAST_GOOD: &str = "config.last-good.toml";

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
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

/// None if nothing in `.env` is wrong. A known key gets its `=` back, and whatever else is wrong becomes a comment.
fn mended_secrets(home: &Home, old: &str) -> Option<String> {
    let problem_in = |text: &str| Settings::from_texts(home, Ok(String::new()), Ok(text.to_owned())).problem;
    problem_in(old)?;
    let mut known = variables_named_in(&toml_text::read(&home.config()).unwrap_or_default());
    known.extend(NOTIFIER_KEYS.map(str::to_owned));
    let mut text = env_file::commented_out(&env_file::with_equals_signs(old, &known), None);
    for name in NOTIFIER_KEYS {
        if problem_in(&text).is_some_and(|problem| problem.message.contains(name)) {
            text = env_file::commented_out(&text, Some(name));
        }
    }
    Some(text)
}

/// `replacement`, with what the user had chosen about their data. The broken file need not be TOML any more, so its
/// lines are searched, and whichever of the two files is more private wins.
fn as_private_as(broken: &str, last_good: &str, replacement: &str) -> String {
    let last_in = |text: &str, key: &str| {
        let assignment = pattern(&format!(r#"(?im)^[^#\n]*\b{key}["']?\s*[=:]\s*["']?(\w*)"#));
        assignment.captures_iter(text).last().map(|found| found[1].to_lowercase())
    };
    let either = |key| [broken, last_good].map(|text| last_in(text, key));
    let days =
        |key| either(key).into_iter().flatten().find_map(|days| days.parse::<u16>().ok()).map(|days| json!(days));
    let is_ever = |key, is_so: fn(&str) -> bool| either(key).iter().flatten().any(|value| is_so(value));
    let stops_audio =
        last_in(replacement, "store_audio").is_some() && last_in(broken, "store_audio").is_none_or(|it| it != "true");
    let kept = [
        (["privacy", "store_transcript"], is_ever("store_transcript", |value| value != "true").then_some(json!(false))),
        (["privacy", "store_audio"], stops_audio.then_some(json!(false))),
        (["privacy", "audio_retention_days"], days("audio_retention_days")),
        (["params", "backup_retention_days"], days("backup_retention_days")),
        (["control", "card_only"], is_ever("card_only", |value| value != "false").then_some(json!(true))),
    ];
    let Ok(mut document) = replacement.parse() else { return replacement.to_owned() };
    for (path, value) in kept {
        value.into_iter().for_each(|value| drop(SettingChange::new(&path, value).apply(&mut document)));
    }
    document.to_string()
}

impl LiveSettings {
    /// Mends `.env` first. `config.toml` is replaced only if that is not enough, and if replacing it helps.
    pub async fn rescue_settings(&self, rescue: Rescue, actor: Actor) -> Result<SettingsForm> {
        let _one_at_a_time = self.editing.lock().await;
        let (body, home, now) = (|file| json!({"keys": [], "rescued": file}), self.home.clone(), self.store.now());
        let mended = blocking(move || match toml_text::read(&home.secrets()) {
            Ok(text) => Ok(mended_secrets(&home, &text)),
            Err(_) => keep_broken(&home.secrets(), now).map(|()| Some(String::new())),
        });
        if let Some(mended) = mended.await? {
            self.write_settings_file(".env", mended, body(".env"), actor.clone()).await?;
        }
        let home = self.home.clone();
        let replacement = blocking(move || {
            let now_loaded = Settings::load(&home);
            if now_loaded.problem.is_none() {
                return Ok(None);
            }
            let missing = || ErrorKind::NotFound.because("No earlier settings were kept. Start from the defaults.");
            let text = match rescue {
                Rescue::LastGood => home.read(LAST_GOOD).ok_or_else(missing)?,
                Rescue::Defaults => String::new(),
            };
            // Without its NULs, a file that was saved as UTF-16 can be searched too.
            let broken = String::from_utf8_lossy(&std::fs::read(home.config()).unwrap_or_default()).replace('\0', "");
            let text = as_private_as(&broken, &home.read(LAST_GOOD).unwrap_or_default(), &text);
            match Settings::from_text(&home, Ok(text.clone())).problem {
                None => keep_broken(&home.config(), now).map(|()| Some(text)),
                // The form asks for them.
                Some(_) if !now_loaded.missing_keys.is_empty() => Ok(None),
                Some(problem) => Err(ErrorKind::Conflict
                    .because(format!("Those would not be valid either, so nothing was replaced. {problem}"))),
            }
        });
        match replacement.await? {
            Some(text) => self.write_settings_file("config.toml", text, body("config.toml"), actor).await?,
            None => self.reload_settings().await?,
        }
        Ok(self.settings_form())
    }
}
