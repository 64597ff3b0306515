//! Adding, changing and removing an endpoint together with its key.

use reqwest::Url;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use wilco_model::{Binding, Slot, required_text, word_for};

use super::{FoundEndpoint, NewEndpoint, Supplies, inventory};
use crate::{
    ErrorKind, Result,
    audit::Actor,
    projects,
    settings::{SettingChange, Settings, web_address},
};

const LONGEST_NAME: usize = 60;

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct EndpointForm {
    #[serde(flatten)]
    pub endpoint: NewEndpoint,
    /// The key itself. Empty is no key, and without this field the endpoint keeps the key that it has.
    pub secret: Option<String>,
}

pub(crate) struct EndpointEdit {
    name: String,
    endpoint: NewEndpoint,
    /// A variable and its new value.
    new_key: Option<(String, String)>,
    /// The variable that it had.
    old_key: Option<String>,
}

fn saved(settings: &Settings, name: &str) -> Option<FoundEndpoint> {
    inventory::endpoints(&settings.models).into_iter().find(|found| found.configured && found.name == name)
}

/// One that is not set yet, and that no vendor's endpoint takes its key from.
fn variable_for(name: &str, settings: &Settings) -> String {
    let start: String = name.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit).collect();
    let start = if start.is_empty() { "ENDPOINT".to_owned() } else { start.to_ascii_uppercase() };
    let mut numbered =
        (1..).map(|n| if n == 1 { format!("WILCO_{start}_KEY") } else { format!("WILCO_{start}_{n}_KEY") });
    numbered.find(|name| !settings.models.has_key(name)).unwrap_or_default()
}

fn checked_address(address: &str) -> Result<String> {
    let refusal = || {
        let message = "That is not a web address. Give one like https://api.example.org/v1.";
        ErrorKind::Invalid.because(message).in_field("base_url")
    };
    web_address("", address).ok().filter(|address| Url::parse(address).is_ok()).ok_or_else(refusal)
}

impl Supplies {
    /// Asks it for its models. Nothing is stored.
    pub async fn look_at_endpoint(&self, EndpointForm { endpoint, secret }: EndpointForm) -> FoundEndpoint {
        let (found, settings) = (FoundEndpoint { endpoint, ready: true, ..Default::default() }, self.settings.get());
        match secret.as_deref().map(str::trim) {
            Some(secret) => found.listed_with(Some(secret).filter(|it| !it.is_empty()), &settings).await,
            None => found.with_its_models(&settings).await,
        }
    }

    pub(crate) fn endpoint_edit(
        &self,
        name: &str,
        EndpointForm { mut endpoint, secret }: EndpointForm,
    ) -> Result<EndpointEdit> {
        let settings = self.settings.get();
        settings.require_valid()?;
        let name = required_text("name", name, LONGEST_NAME).map_err(|error| error.in_field("name"))?;
        endpoint.base_url = checked_address(&endpoint.base_url)?;
        endpoint.family.take_if(|family| family.trim().is_empty());
        let old_key = saved(&settings, &name).and_then(|old| old.endpoint.key);
        let variable = endpoint.key.take().or(old_key.clone());
        endpoint.key = match secret.as_deref().map(str::trim) {
            None => variable,
            Some("") => None,
            Some(_) => {
                let is_its_own = |variable: &String| {
                    settings.uses_of_key(variable) <= usize::from(old_key.as_ref() == Some(variable))
                };
                Some(variable.filter(is_its_own).unwrap_or_else(|| variable_for(&name, &settings)))
            }
        };
        Ok(EndpointEdit { new_key: endpoint.key.clone().zip(secret), name, endpoint, old_key })
    }

    /// The settings as they would be, for a self-check. Nothing is written.
    pub(crate) async fn settings_after(&self, edit: &EndpointEdit) -> Result<Settings> {
        let mut env = None;
        if let Some((variable, secret)) = &edit.new_key {
            env = Some(self.settings.rehearse_key(variable, secret).await.map_err(|error| error.in_field("secret"))?.1);
        }
        Ok(self.settings.rehearse_settings(edit.endpoint.changes(&edit.name).into(), env).await?.0)
    }

    /// In an order that leaves the settings valid after each step.
    pub(crate) async fn apply_endpoint_edit(&self, edit: EndpointEdit, actor: Actor) -> Result<FoundEndpoint> {
        let EndpointEdit { name, endpoint, new_key, old_key } = edit;
        if let Some((variable, secret)) = new_key {
            self.settings.set_key(variable, secret, actor.clone()).await?;
        }
        self.settings.change_settings(endpoint.changes(&name).into(), actor.clone()).await?;
        self.drop_if_unused(old_key, actor).await?;
        let settings = self.settings.get();
        Ok(saved(&settings, &name).unwrap_or_default().with_its_models(&settings).await)
    }

    /// With its key, unless something else uses that.
    pub async fn remove_endpoint(&self, name: &str, actor: Actor) -> Result<()> {
        let settings = self.settings.get();
        let missing = || ErrorKind::NotFound.because("There is no such endpoint. It may have been removed already.");
        let key = saved(&settings, name).ok_or_else(missing)?.endpoint.key;
        let is_on_it = |binding: &Binding| binding.via.as_deref() == Some(name);
        let slots = Slot::ALL.into_iter().filter(|slot| settings.models.bindings.of(*slot).is_some_and(is_on_it));
        let mut users = Vec::from_iter(slots.map(|slot| format!("the {} model", word_for(&slot))));
        let mut projects = self.store.read(projects::all).await?;
        projects.retain(|project| project.models.dialog.iter().chain(&project.models.thinking).any(is_on_it));
        users.extend(projects.iter().map(|project| format!("the project {}", project.name)));
        users.extend(settings.voice.is_on_endpoint(name).then(|| "speech".to_owned()));
        if !users.is_empty() {
            let message = format!("{name} is in use, for {}. Choose something else there first.", users.join(" and "));
            return Err(ErrorKind::Conflict.because(message));
        }
        let removal = SettingChange::new(&["providers", "api", name], Value::Null);
        self.settings.change_settings(vec![removal], actor.clone()).await?;
        self.drop_if_unused(key, actor).await
    }

    async fn drop_if_unused(&self, variable: Option<String>, actor: Actor) -> Result<()> {
        let Some(unused) = variable.filter(|it| self.settings.get().uses_of_key(it) == 0) else { return Ok(()) };
        self.settings.set_key(unused, String::new(), actor).await
    }
}
