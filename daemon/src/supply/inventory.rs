//! What this machine has: CLIs that are installed or logged in, keys, and local servers.

use std::{cmp::Reverse, collections::BTreeMap, env, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinSet;
use wilco_agents::{
    is_installed,
    reasoning::{Cli, LoginStatus, ReasoningError},
};
use wilco_model::{Slot, word_for};

use super::{NewEndpoint, SetupPlan, Supplies, plans};
use crate::{
    ErrorKind, Result,
    settings::{Models, Server, Supply},
};

const LOCAL_WAIT: Duration = Duration::from_secs(2);
const MOST_MODELS: usize = 100;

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
    pub suggested: BTreeMap<Slot, String>,
    /// What a local server offers.
    pub models: Vec<String>,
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

/// The user's own first. One with a known name takes that service's suggestions.
fn endpoints(models: &Models) -> Vec<FoundEndpoint> {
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

/// Only loopback is asked, on the port that the server's own variable gives, or else its usual one.
async fn local_server(server: Server) -> Option<FoundEndpoint> {
    let (title, variable, usual) = match server {
        Server::Ollama => ("Ollama", "OLLAMA_HOST", 11434),
        _ => ("llama.cpp", "LLAMA_ARG_PORT", 8080),
    };
    let port: u16 = env::var(variable)
        .ok()
        .and_then(|set| set.trim_end_matches('/').rsplit(':').next()?.parse().ok())
        .unwrap_or(usual);
    let base_url = format!("http://127.0.0.1:{port}/v1");
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    let answer = client.timeout(LOCAL_WAIT).build().ok()?.get(format!("{base_url}/models")).send().await.ok()?;
    let listing: Value = answer.json().await.ok().filter(|listing: &Value| listing["object"] == "list")?;
    let offered = listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
    let models: Vec<String> = offered.take(MOST_MODELS).map(str::to_owned).collect();
    Some(FoundEndpoint {
        name: word_for(&server),
        title: title.into(),
        endpoint: NewEndpoint { base_url, server: Some(server), ..NewEndpoint::default() },
        ready: true,
        configured: false,
        suggested: models
            .iter()
            .find(|model| !model.contains("embed"))
            .map(|model| (Slot::Dialog, model.clone()))
            .into_iter()
            .collect(),
        models,
    })
}

impl Supplies {
    /// Makes no model call. A CLI that has a status command is asked for it.
    pub(crate) async fn inventory(&self, look_locally: bool, calls_by_model: &[(String, u32)]) -> Result<Inventory> {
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
        let mut endpoints = endpoints(&settings.models);
        for server in [Server::Ollama, Server::LlamaCpp].into_iter().filter(|_| look_locally) {
            let Some(found) = local_server(server).await else { continue };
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
