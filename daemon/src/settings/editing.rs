//! Writes to `config.toml` and `.env`. The user's comments and other keys stay. Both files are first loaded as they
//! would be, so nothing invalid is written.

use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike, ser::ValueSerializer};
use wilco_model::require_short;

use super::{LiveSettings, Settings, cause_of, env_file, invalid, toml_text, variables_named_in};
use crate::{
    Error, ErrorKind, Home, Result,
    audit::{self, Actor},
    blocking,
};

const LONGEST_KEY: usize = 4096;
const REFUSED: &str = "Nothing was changed: ";

#[derive(Clone)]
pub struct SettingChange {
    pub(super) path: Vec<String>,
    /// Null removes the key.
    to: Value,
}

impl SettingChange {
    pub fn new(path: &[&str], to: Value) -> Self {
        Self { path: path.iter().map(|part| (*part).to_owned()).collect(), to }
    }

    pub(super) fn apply(&self, document: &mut DocumentMut) -> Result<(), String> {
        let Some((key, tables)) = self.path.split_last() else { return Ok(()) };
        let mut table: &mut dyn TableLike = document.as_table_mut();
        for name in tables {
            if self.to.is_null() && !table.contains_key(name) {
                return Ok(());
            }
            let mut new = Table::new();
            new.set_implicit(true);
            if !table.contains_key(name) {
                // An inline table turns it into one of its own kind.
                table.insert(name, Item::Table(new));
            }
            table = table
                .get_mut(name)
                .and_then(Item::as_table_like_mut)
                .ok_or_else(|| format!("{name} must be a table"))?;
        }
        if self.to.is_null() {
            table.remove(key);
            return Ok(());
        }
        let mut new = self.to.serialize(ValueSerializer::new()).map_err(|error| error.to_string())?;
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => drop(table.insert(key, Item::Value(new))),
        }
        Ok(())
    }
}

/// For a problem of a file that was never written, whose name and lines would mean nothing to the user.
fn refused(problem: &Error, home: &Home) -> Error {
    ErrorKind::Invalid.because(format!("{REFUSED}{}.", cause_of(problem, home)))
}

/// A refusal as it reads under the field that caused it.
pub(super) fn at_field(field: &str, mut error: Error) -> Error {
    if let Some(cause) = error.message.strip_prefix(REFUSED) {
        let cause = cause.strip_prefix(field).map_or(cause.to_owned(), |rest| format!("the value{rest}"));
        error.message = cause.chars().take(1).flat_map(char::to_uppercase).chain(cause.chars().skip(1)).collect();
    }
    if error.kind == ErrorKind::Invalid { error.in_field(field) } else { error }
}

impl LiveSettings {
    /// The settings and the file as they would be. `env` stands for `.env`, if that is to change too.
    pub(crate) async fn rehearse_settings(
        &self,
        changes: Vec<SettingChange>,
        env: Option<String>,
    ) -> Result<(Settings, String)> {
        changes.iter().try_for_each(|change| {
            require_short("setting", &json!({"name": change.path, "value": change.to}), LONGEST_KEY)
        })?;
        let (home, old_hindrances) = (self.home.clone(), self.get().hindrances());
        blocking(move || {
            let in_config = |cause| invalid(&home.config(), cause);
            let text = toml_text::read(&home.config()).map_err(in_config)?;
            toml_text::parse::<toml::Table>(&text).map_err(in_config)?;
            let mut document: DocumentMut = text.parse().map_err(|_| in_config("it is not TOML".into()))?;
            changes.iter().try_for_each(|change| change.apply(&mut document)).map_err(in_config)?;
            let text = document.to_string();
            let env = env.map_or_else(|| toml_text::read(&home.secrets()), Ok);
            let settings = Settings::from_texts(&home, Ok(text.clone()), env);
            if let Some(problem) = &settings.problem {
                // One that the file has already is best found by its line.
                let old = Settings::load(&home).problem.filter(|old| cause_of(old, &home) == cause_of(problem, &home));
                return Err(old.unwrap_or_else(|| refused(problem, &home)));
            }
            match settings.hindrances().into_iter().find(|new| !old_hindrances.contains(new)) {
                Some((key, why)) => Err(ErrorKind::Invalid.because(why).in_field(key)),
                None => Ok((settings, text)),
            }
        })
        .await
    }

    pub(crate) async fn change_settings(&self, changes: Vec<SettingChange>, actor: Actor) -> Result<()> {
        let _one_at_a_time = self.editing.lock().await;
        let keys: Vec<String> = changes.iter().map(|change| change.path.join(".")).collect();
        let (_, text) = self.rehearse_settings(changes, None).await?;
        let body = json!({"keys": keys, "digest": audit::digest(&text)});
        self.write_settings_file("config.toml", text, body, actor).await
    }

    /// An empty value removes it.
    pub async fn set_key(&self, name: String, value: String, actor: Actor) -> Result<()> {
        let _one_at_a_time = self.editing.lock().await;
        let (_, text) = self.rehearse_key(&name, &value).await?;
        self.write_settings_file(".env", text, json!({"keys": [name]}), actor).await
    }

    /// The settings as they would be, for a self-check. Nothing is written.
    pub async fn settings_with_key(&self, name: &str, value: &str) -> Result<Settings> {
        self.rehearse_key(name, value).await.map(|(settings, _)| settings)
    }

    /// Whether `config.toml` refers to that variable.
    async fn is_key_named(&self, name: &str) -> Result<bool> {
        let (config, name) = (self.home.config(), name.to_owned());
        blocking(move || Ok(variables_named_in(&toml_text::read(&config).unwrap_or_default()).contains(&name))).await
    }

    /// The settings and `.env` as they would be.
    pub(crate) async fn rehearse_key(&self, name: &str, value: &str) -> Result<(Settings, String)> {
        let (settings, text) = self.try_key(name, value).await.map_err(|error| at_field(name, error))?;
        // A server may quote the key that it refuses.
        self.get().redactor.learn_from(&settings.redactor);
        Ok((settings, text))
    }

    async fn try_key(&self, name: &str, value: &str) -> Result<(Settings, String)> {
        let is_plain = name.len() <= LONGEST_KEY
            && name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain {
            return Err(
                ErrorKind::Invalid.because("A key's name is letters, digits and underscores, as in MY_API_KEY.")
            );
        }
        let value = value.trim().to_owned();
        if value.len() > LONGEST_KEY || value.contains(|c: char| !c.is_ascii_graphic() || "'\"".contains(c)) {
            return Err(
                ErrorKind::Invalid.because("That does not look like a key. Paste it alone, with no quotes or spaces.")
            );
        }
        if value.is_empty() && self.is_key_named(name).await? {
            return Err(ErrorKind::Conflict
                .because(format!("{name} is in use. Replace the key, or first remove what uses it.")));
        }
        // It is read only once there is a topic, which would then be refused for it.
        if name == "NTFY_SERVER" && !value.is_empty() {
            super::web_address(name, &value)
                .map_err(|cause| ErrorKind::Invalid.because(format!("{REFUSED}{cause}.")))?;
        }
        let (home, name) = (self.home.clone(), name.to_owned());
        blocking(move || {
            let old = toml_text::read(&home.secrets()).map_err(|cause| invalid(&home.secrets(), cause))?;
            let text = env_file::with_value(&old, &name, &value);
            let with = |config| Settings::from_texts(&home, config, Ok(text.clone()));
            let settings = with(toml_text::read(&home.config()));
            // While something else is wrong, such as another missing key, only this file can be judged.
            let problem = match Settings::load(&home).problem {
                Some(old) => {
                    with(Ok(String::new())).problem.filter(|new| cause_of(new, &home) != cause_of(&old, &home))
                }
                None => settings.problem.clone(),
            };
            problem.map_or(Ok((settings, text)), |problem| Err(refused(&problem, &home)))
        })
        .await
    }

    pub(super) async fn write_settings_file(
        &self,
        name: &'static str,
        text: String,
        body: Value,
        actor: Actor,
    ) -> Result<()> {
        self.store.write(move |tx| audit::append(tx, audit::LEDGER, &actor, "settings_changed", body)).await?;
        let home = self.home.clone();
        blocking(move || home.write_private(name, text.trim_end().to_owned())).await?;
        self.reload_settings().await
    }
}
