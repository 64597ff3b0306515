//! The settings that the console's form shows and changes. The rest are edited in the file.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{LiveSettings, SettingChange, Settings, editing::at_field};
use crate::{ErrorKind, Result, audit::Actor};

pub(super) const NOTIFIER_KEYS: [&str; 3] = ["NTFY_TOPIC", "NTFY_SERVER", "NTFY_TOKEN"];

#[derive(Debug, Serialize, JsonSchema)]
pub struct SettingsForm {
    /// What is in force, by its key in the file.
    #[schemars(extend("additionalProperties" = {"type": ["string", "number", "boolean", "null"]}))]
    pub values: BTreeMap<&'static str, Value>,
    /// Whether each is set in `.env`. Their values are never shown.
    pub keys: BTreeMap<&'static str, bool>,
    pub file: PathBuf,
    pub problem: Option<String>,
    /// The variables that the problem is about. Setting them may be all that it takes.
    pub missing_keys: Vec<String>,
    pub warnings: Vec<String>,
    /// A valid `config.toml` was kept, to go back to.
    pub has_last_good: bool,
}

fn values(settings: &Settings) -> BTreeMap<&'static str, Value> {
    let Settings { voice, calls, budget, params, .. } = settings;
    BTreeMap::from([
        ("voice.language", json!(voice.language())),
        ("voice.asr_model", json!(voice.asr_model)),
        ("voice.tts_voice", json!(voice.tts_voice)),
        ("voice.speed", json!(voice.speed)),
        ("voice.patience_ms", json!(voice.patience_ms)),
        ("dnd.window", json!(calls.window)),
        ("callbacks.announce", json!(calls.announce)),
        ("callbacks.desktop", json!(calls.desktop)),
        ("callbacks.terminal_wait_seconds", json!(calls.terminal_wait_seconds)),
        ("budget.currency", json!(budget.currency)),
        ("budget.usd_rate", json!(budget.usd_rate)),
        ("budget.monthly", json!(budget.monthly)),
        ("budget.task_max_default", json!(budget.task_max_default)),
        ("params.active_minutes", json!(params.active_minutes)),
        ("params.max_turns", json!(params.max_turns)),
        ("params.parallel_tasks", json!(params.parallel_tasks)),
        ("params.interview_question_budget", json!(params.interview_question_budget)),
        ("params.backup_retention_days", json!(params.backup_retention_days)),
        ("memory.countdown_seconds", json!(settings.memory.countdown_seconds)),
        ("privacy.store_transcript", json!(settings.store_transcript)),
        ("privacy.store_audio", json!(settings.store_audio)),
        ("privacy.audio_retention_days", json!(settings.audio_retention_days)),
    ])
}

impl LiveSettings {
    pub fn settings_form(&self) -> SettingsForm {
        let settings = self.get();
        let (keys, problem) =
            (NOTIFIER_KEYS.map(|name| (name, settings.models.has_key(name))), settings.problem.clone());
        SettingsForm {
            values: values(&settings),
            keys: keys.into(),
            file: self.home.config(),
            problem: problem.map(|problem| problem.message),
            missing_keys: settings.missing_keys.iter().cloned().collect(),
            warnings: settings.warnings.clone(),
            has_last_good: self.home.root().join(super::rescue::LAST_GOOD).exists(),
        }
    }

    /// All of them or none. Null puts a setting back to its default.
    pub async fn fill_in_settings(&self, given: BTreeMap<String, Value>, actor: Actor) -> Result<SettingsForm> {
        self.change_settings(self.changes_for(given)?, actor).await.map(|()| self.settings_form())
    }

    /// The settings as they would be, for the checks that the daemon cannot make. Nothing is written.
    pub async fn settings_filled_in(&self, given: BTreeMap<String, Value>) -> Result<Settings> {
        let changes = self.changes_for(given)?;
        let error = match self.rehearse_settings(changes.clone(), None).await {
            Ok((settings, _)) => return Ok(settings),
            Err(error) => error,
        };
        // The field at fault is the one that is refused by itself too.
        for change in changes.into_iter().filter(|_| error.field.is_none()) {
            let key = change.path.join(".");
            if self.rehearse_settings(vec![change], None).await.err().as_ref() == Some(&error) {
                return Err(at_field(&key, error));
            }
        }
        Err(error)
    }

    fn changes_for(&self, mut given: BTreeMap<String, Value>) -> Result<Vec<SettingChange>> {
        let known = values(&self.get());
        if let Some(key) = given.keys().find(|key| !known.contains_key(key.as_str())) {
            return Err(
                ErrorKind::Invalid.because(format!("{key:?} cannot be changed here. Edit config.toml instead."))
            );
        }
        // A rate is for one currency, and must not pass to the next.
        let currency = self.get().budget.currency.clone();
        let is_another = |new: &Value| !new.as_str().unwrap_or("USD").trim().eq_ignore_ascii_case(&currency);
        if currency != "USD" && given.get("budget.currency").is_some_and(is_another) {
            given.entry("budget.usd_rate".into()).or_default();
        }
        Ok(given.into_iter().map(|(key, to)| SettingChange::new(&Vec::from_iter(key.split('.')), to)).collect())
    }
}
