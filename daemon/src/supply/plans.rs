//! Whole choices that take one tap, made from what the machine has. None ticks an acknowledgement for the user.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_agents::{Preset, reasoning::LoginStatus};
use wilco_model::{Binding, Slot};

use super::{AgentChoice, FoundCli, FoundEndpoint, ModelChoice};
use crate::settings::Bindings;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetupPlan {
    pub kind: PlanKind,
    /// The titles of what it uses.
    pub uses: Vec<String>,
    pub choice: ModelChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlanKind {
    /// A fast API model talks, and a CLI does the rest.
    Mixed,
    OneCli,
    OneKey,
    Local,
}

fn on_cli(cli: &FoundCli) -> Option<Binding> {
    Some(Binding { provider: format!("{}_cli", cli.name), ..Binding::default() })
}

/// One that takes a key may only pass requests on.
fn is_on_this_machine(FoundEndpoint { endpoint, .. }: &FoundEndpoint) -> bool {
    let is_loopback = |url: reqwest::Url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    endpoint.key.is_none() && endpoint.base_url.parse().is_ok_and(is_loopback)
}

fn on_api(found: &FoundEndpoint, slot: Slot) -> Option<Binding> {
    let model = Some(found.suggested.get(&slot)?.clone());
    Some(Binding { provider: "api".into(), via: Some(found.name.clone()), model, reasoning: None })
}

/// A coding agent that is already set stays, unless the plan is to do all on one CLI.
pub fn from(clis: &[FoundCli], endpoints: &[FoundEndpoint], current: &ModelChoice) -> Vec<SetupPlan> {
    let clis: Vec<_> = clis.iter().filter(|cli| cli.may_work()).collect();
    let endpoints: Vec<_> = endpoints.iter().filter(|found| found.ready && !found.suggested.is_empty()).collect();
    let agent = |cli: &FoundCli| {
        let same = current.dev.clone().filter(|dev| dev.agent == cli.name);
        let can_code = Preset::agents().any(|(name, _)| *name == cli.name);
        same.or(can_code.then(|| AgentChoice { agent: cli.name.clone(), model: None }))
    };
    // However much a CLI on a key has been used, it is not chosen for the user over one that is paid for already.
    let favourite = clis.iter().find(|cli| cli.login == Some(LoginStatus::Subscription)).or(clis.first());
    let dev = current.dev.clone().or_else(|| favourite.into_iter().chain(&clis).find_map(|cli| agent(cli)));
    let choice = |models, used: &[&FoundEndpoint]| ModelChoice {
        models,
        dev: dev.clone(),
        endpoints: used.iter().map(|found| (found.name.clone(), found.endpoint.clone())).collect(),
    };
    let mixed = endpoints.first().zip(favourite).map(|(api, cli)| {
        let judge = clis.iter().find(|other| other.family.is_some() && other.family != cli.family);
        let evaluator = on_api(api, Slot::Evaluator).or_else(|| on_cli(judge?));
        let models =
            Bindings { dialog: on_api(api, Slot::Dialog), thinking: on_cli(cli), evaluator, ..Bindings::default() };
        SetupPlan {
            kind: PlanKind::Mixed,
            uses: vec![api.title.clone(), cli.title.clone()],
            choice: choice(models, &[api]),
        }
    });
    let one_cli = clis.iter().map(|cli| {
        let (all, evaluator) = (on_cli(cli), cli.family.as_ref().and(on_cli(cli)));
        let models =
            Bindings { dialog: all.clone(), thinking: all.clone(), cheap: all, evaluator, ..Bindings::default() };
        SetupPlan {
            kind: PlanKind::OneCli,
            uses: vec![cli.title.clone()],
            choice: ModelChoice { dev: agent(cli).or(dev.clone()), ..choice(models, &[]) },
        }
    });
    let one_endpoint = endpoints.iter().map(|api| {
        let [dialog, thinking, evaluator] =
            [Slot::Dialog, Slot::Thinking, Slot::Evaluator].map(|slot| on_api(api, slot));
        let kind = if is_on_this_machine(api) { PlanKind::Local } else { PlanKind::OneKey };
        let models = Bindings { dialog, thinking, evaluator, ..Bindings::default() };
        SetupPlan { kind, uses: vec![api.title.clone()], choice: choice(models, &[api]) }
    });
    mixed.into_iter().chain(one_cli).chain(one_endpoint).collect()
}
