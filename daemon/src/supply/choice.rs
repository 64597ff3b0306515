//! The wizard's choice of models, written into `config.toml` without disturbing the rest of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{Slot, word_for};

use super::Supplies;
use crate::{
    Result,
    audit::Actor,
    settings::{Bindings, Server, SettingChange, Settings},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ModelChoice {
    pub models: Bindings,
    pub dev: Option<AgentChoice>,
    /// To add or change, by name. The others stay.
    pub endpoints: BTreeMap<String, NewEndpoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentChoice {
    pub agent: String,
    pub model: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NewEndpoint {
    pub base_url: String,
    /// The name of the variable in `.env` that holds it.
    pub key: Option<String>,
    pub family: Option<String>,
    pub server: Option<Server>,
}

impl NewEndpoint {
    pub(super) fn changes(&self, name: &str) -> [SettingChange; 4] {
        let Self { base_url, key, family, server } = self;
        let key = key.as_ref().map(|name| format!("env:{name}"));
        [("base_url", json!(base_url)), ("api_key", json!(key)), ("family", json!(family)), ("server", json!(server))]
            .map(|(field, to)| SettingChange::new(&["providers", "api", name, field], to))
    }
}

impl ModelChoice {
    fn changes(&self, current: &Self) -> Vec<SettingChange> {
        let slots = [Slot::Dialog, Slot::Thinking, Slot::Cheap, Slot::Evaluator];
        let mut all =
            Vec::from(slots.map(|slot| SettingChange::new(&["models", &word_for(&slot)], json!(self.models.of(slot)))));
        let acks = [
            ("evaluator_same_family_ack", self.models.evaluator_same_family_ack),
            ("evaluator_isolation_ack", self.models.evaluator_isolation_ack),
        ];
        all.extend(acks.map(|(key, given)| SettingChange::new(&["models", key], json!(given.then_some(true)))));
        // Another agent's command, version and variables would not suit this one.
        if self.dev.as_ref().map(|dev| &dev.agent) != current.dev.as_ref().map(|dev| &dev.agent) {
            all.push(SettingChange::new(&["models", "dev"], json!(null)));
        }
        if let Some(AgentChoice { agent, model }) = &self.dev {
            let model = model.as_ref().filter(|model| !model.trim().is_empty());
            all.extend(
                [("agent", json!(agent)), ("model", json!(model))]
                    .map(|(key, to)| SettingChange::new(&["models", "dev", key], to)),
            );
        }
        all.extend(self.endpoints.iter().flat_map(|(name, endpoint)| endpoint.changes(name)));
        all
    }
}

impl Supplies {
    /// What is set now.
    pub fn choice(&self) -> ModelChoice {
        let settings = self.settings.get();
        let dev =
            settings.agent.as_ref().map(|agent| AgentChoice { agent: agent.name.clone(), model: agent.model.clone() });
        ModelChoice { models: settings.models.bindings.clone(), dev, endpoints: BTreeMap::new() }
    }

    /// The settings as they would be, for a self-check. Nothing is written.
    pub async fn settings_with(&self, choice: &ModelChoice) -> Result<Settings> {
        self.settings.rehearse_settings(choice.changes(&self.choice()), None).await.map(|(settings, _)| settings)
    }

    pub async fn apply_choice(&self, choice: &ModelChoice, actor: Actor) -> Result<()> {
        self.settings.change_settings(choice.changes(&self.choice()), actor).await
    }
}
