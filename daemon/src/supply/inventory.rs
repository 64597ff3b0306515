//! What this machine has: CLIs that are installed or logged in, keys, and local servers.

use std::{cmp::Reverse, collections::BTreeMap, env};

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;
use wilco_agents::{
    is_installed,
    reasoning::{Cli, LoginStatus, ReasoningError},
};
use wilco_model::{Slot, word_for};

use super::{NewEndpoint, SetupPlan, Supplies, listing, plans};
use crate::{
    ErrorKind, Result,
    settings::{Models, Server, Settings, Supply},
};

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct InventoryRequest {
    /// Also for Ollama and llama.cpp on this machine.
    #[serde(default)]
    pub local: bool,
    /// No endpoint is asked for its models.
    #[serde(default)]
    pub offline: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Inventory {
    /// Logged in first, and then installed. Within each, the most used first.
    pub clis: Vec<FoundCli>,
    /// The titles of installed CLIs that cannot be a model, since their tools cannot be proven to be off.
    pub uncaged: Vec<String>,
    pub endpoints: Vec<FoundEndpoint>,
    /// Ollama and llama.cpp were looked for.
    pub looked_locally: bool,
    pub plans: Vec<SetupPlan>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FoundCli {
    /// Its provider is this with `_cli`, and its coding agent is this.
    pub name: String,
    pub title: String,
    pub family: Option<String>,
    /// Null if it is not installed.
    #[schemars(with = "Option<String>", extend("enum" = ["subscription", "key", "unknown", "logged_out", null]))]
    pub login: Option<LoginStatus>,
    /// To paste into a terminal, if it has to be installed or logged in.
    pub fix: Option<String>,
    /// Null if it has never been tried.
    pub tested_with: Option<String>,
    pub gaps: Vec<String>,
    /// How many calls the cost ledger holds for it, as a model or as the coding agent.
    pub calls: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CliModels {
    /// Empty if it names none.
    pub models: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FoundEndpoint {
    /// For `via`.
    pub name: String,
    pub title: String,
    #[serde(flatten)]
    pub endpoint: NewEndpoint,
    /// It needs no key, or its key is set. The key itself is never shown.
    pub ready: bool,
    /// It is in `config.toml` already, so a project can use it.
    pub configured: bool,
    /// From among its `models`.
    pub suggested: BTreeMap<Slot, String>,
    /// Those that it lists for chat. Empty until it has been asked.
    pub models: Vec<String>,
    /// Why it listed none.
    pub problem: Option<String>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub(super) prefers: BTreeMap<Slot, Vec<String>>,
}

impl FoundCli {
    /// Where its login cannot be told without a call, the self-check tells.
    pub fn may_work(&self) -> bool {
        self.login.is_some_and(|login| login != LoginStatus::LoggedOut)
    }

    fn place(&self) -> impl Ord + use<> {
        let tier = match self.login {
            Some(LoginStatus::Subscription | LoginStatus::Key) => 0,
            Some(LoginStatus::Unknown) => 1,
            Some(LoginStatus::LoggedOut) => 2,
            None => 3,
        };
        (tier, Reverse(self.calls), self.login == Some(LoginStatus::Key), self.tested_with.is_none(), self.name.clone())
    }
}

/// The user's own first. One with a known name takes that service's preferences.
pub(super) fn endpoints(models: &Models) -> Vec<FoundEndpoint> {
    let mut file: BTreeMap<String, Vec<FoundEndpoint>> =
        toml::from_str(include_str!("endpoints.toml")).expect("the built-in endpoints are valid");
    let mut known = file.remove("endpoints").unwrap_or_default();
    let own = models.providers.api.iter().map(|(name, set)| {
        let usual = known.extract_if(.., |usual| usual.name == *name).next();
        let key = set.api_key.as_ref().and_then(|key| Some(key.strip_prefix("env:")?.trim().to_owned()));
        let endpoint =
            NewEndpoint { base_url: set.base_url.clone(), key, family: set.family.clone(), server: set.server };
        FoundEndpoint {
            endpoint,
            configured: true,
            ..usual.unwrap_or(FoundEndpoint { name: name.clone(), title: name.clone(), ..Default::default() })
        }
    });
    let mut all: Vec<FoundEndpoint> = own.collect();
    all.extend(known);
    all.iter_mut().for_each(|found| found.ready = found.endpoint.key.as_ref().is_none_or(|key| models.has_key(key)));
    all
}

impl FoundEndpoint {
    pub(super) async fn with_its_models(self, settings: &Settings) -> Self {
        let key = match settings.models.providers.api.get(&self.name).and_then(|set| set.api_key.as_ref()) {
            Some(written) if !written.starts_with("env:") => Some(written.clone()),
            _ => self.endpoint.key.as_ref().and_then(|name| settings.variable(name)),
        };
        self.listed_with(key.as_deref(), settings).await
    }

    pub(super) async fn listed_with(mut self, key: Option<&str>, settings: &Settings) -> Self {
        match listing::list(&self.endpoint.base_url, key).await {
            Ok(models) => {
                (self.suggested, self.models) = (listing::suggest(&models, &self.prefers, key.is_some()), models)
            }
            Err(problem) => {
                self.problem = Some(settings.redactor.masked(problem.replace(key.unwrap_or("\0"), "the key")))
            }
        }
        self
    }
}

/// Only loopback is asked, on the port that the server's own variable gives, or else its usual ones.
async fn local_server(server: Server, settings: &Settings) -> Option<FoundEndpoint> {
    let (title, variable, usual): (_, _, &[u16]) = match server {
        Server::Ollama => ("Ollama", "OLLAMA_HOST", &[11434]),
        _ => ("llama.cpp", "LLAMA_ARG_PORT", &[9931, 8080]),
    };
    let set = env::var(variable).ok().and_then(|set| set.trim_end_matches('/').rsplit(':').next()?.parse().ok());
    for port in set.map_or(usual.to_vec(), |port: u16| vec![port]) {
        let endpoint = NewEndpoint {
            base_url: format!("http://127.0.0.1:{port}/v1"),
            server: Some(server),
            ..NewEndpoint::default()
        };
        let found = FoundEndpoint {
            name: word_for(&server),
            title: title.into(),
            endpoint,
            ready: true,
            ..FoundEndpoint::default()
        };
        let found = found.with_its_models(settings).await;
        if found.problem.is_none() {
            return Some(found);
        }
    }
    None
}

impl Supplies {
    /// Makes no model call. A CLI that has a status command is asked for it.
    pub(crate) async fn inventory(
        &self,
        request: InventoryRequest,
        calls_by_model: &[(String, u32)],
    ) -> Result<Inventory> {
        let InventoryRequest { local: look_locally, offline } = request;
        let (settings, mut looks) = (self.settings.get(), JoinSet::new());

        for (name, cli) in Cli::all() {
            let its_own = calls_by_model.iter().filter(|(model, _)| Supply::is_title_of(cli, model));
            let calls = its_own.map(|(_, calls)| calls).sum();
            let model = settings.models.cli(name).ok().filter(|model| is_installed(&model.command[0]));
            let options = model.map(|model| self.cli_options(&model));
            looks.spawn(async move {
                let login = match options {
                    Some(options) => Some(options.login().await),
                    None => None,
                };
                let fix = login.map_or(Some(&cli.install_command), |login| {
                    (login == LoginStatus::LoggedOut).then_some(&cli.login_command)
                });
                let Cli { title, family, tested_with, gaps, .. } = cli;
                let (title, family, tested_with, gaps) =
                    (title.clone(), family.clone(), tested_with.clone(), gaps.clone());
                FoundCli { name: name.clone(), title, family, login, fix: fix.cloned(), tested_with, gaps, calls }
            });
        }
        let ask = async |found: FoundEndpoint| {
            if found.ready && !offline { found.with_its_models(&settings).await } else { found }
        };
        let mut endpoints = join_all(endpoints(&settings.models).into_iter().map(ask)).await;
        for server in [Server::Ollama, Server::LlamaCpp].into_iter().filter(|_| look_locally) {
            let Some(found) = local_server(server, &settings).await else { continue };
            endpoints.retain(|other| other.name != found.name);
            endpoints
                .push(FoundEndpoint { configured: settings.models.providers.api.contains_key(&found.name), ..found });
        }
        let mut clis = looks.join_all().await;
        clis.sort_by_key(FoundCli::place);
        let uncaged = Cli::UNCAGED.iter().filter(|(command, _)| is_installed(command));
        Ok(Inventory {
            plans: plans::from(&clis, &endpoints, &self.choice()),
            clis,
            uncaged: uncaged.map(|(_, title)| title.to_string()).collect(),
            endpoints,
            looked_locally: look_locally,
        })
    }

    /// Apart from the inventory, since it takes seconds and the CLI may ask its vendor.
    pub async fn cli_models(&self, name: &str) -> Result<CliModels> {
        let settings = self.settings.get();
        if !Cli::all().contains_key(name) {
            let known = Vec::from_iter(Cli::all().keys().cloned()).join(", ");
            return Err(ErrorKind::NotFound.because(format!("There is no such CLI. Choose one of {known}.")));
        }
        let cli = settings.models.cli(name).map_err(|cause| ErrorKind::Settings.because(cause))?;
        let refusal = |error: ReasoningError| ErrorKind::Conflict.because(self.settings.masked(error.to_string()));
        Ok(CliModels { models: self.cli_options(&cli).models().await.map_err(refusal)? })
    }
}
