//! Where reasoning comes from: what this machine has, what has passed its self-check, and which model a slot gets.

mod checks;
mod choice;
mod endpoints;
mod families;
mod inventory;
mod lineup;
mod listing;
mod overrides;
mod plans;
mod prices;
mod table;
#[cfg(test)]
mod tests;

use std::{path::Path, sync::Arc};

use wilco_agents::reasoning::{CliOptions, LoginStatus};
use wilco_gate::in_user_home;

pub(crate) use self::checks::Checks;
pub(crate) use self::prices::{CAUTIOUS_PRICE, stand_in_price};
pub use self::{
    checks::{CheckOutcome, Habits, ReasoningReturn, SelfCheck},
    choice::{AgentChoice, ModelChoice, NewEndpoint},
    endpoints::EndpointForm,
    families::family_of,
    inventory::{CliModels, FoundCli, FoundEndpoint, Inventory, InventoryRequest},
    lineup::{SlotState, SlotStatus},
    plans::{PlanKind, SetupPlan},
};
use crate::{
    Home, network,
    settings::{AgentSettings, CliModel, LiveSettings, Supply},
    store::Store,
};

/// Which model each slot gets, and what is known of it.
#[derive(Clone)]
pub struct Supplies {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) keeper: Arc<Path>,
    pub(crate) checks: Checks,
}

impl Supplies {
    pub(crate) fn cli_options(&self, model: &CliModel) -> CliOptions {
        let (user_home, settings) = (in_user_home("~".as_ref()), self.settings.get());
        let (mut env, certificates) = network::certificates(&self.home, &settings);
        // A key that is listed for a project's tests must not take the place of the CLI's subscription.
        let listed = settings.sandbox.env.iter().filter(|name| !model.cli().logs_in_with(name));
        env.extend(listed.filter_map(|name| Some((name.clone(), settings.variable(name)?))).chain(model.env.clone()));
        CliOptions {
            cli: model.cli(),
            command: model.command.clone(),
            env,
            proxy_variables: network::proxy_variables(&settings),
            model: model.model.clone(),
            reasoning: model.reasoning.clone(),
            keeper: self.keeper.to_path_buf(),
            scratch: self.home.cages(),
            hidden: vec![user_home.clone(), self.home.root().to_owned()],
            user_home,
            readable: [settings.sandbox.tools(), certificates].concat(),
            sandbox: settings.sandbox.kind,
        }
    }

    /// Only if its login shows it, or showed it at the last self-check.
    pub(crate) fn is_within_subscription(&self, supply: &Supply) -> bool {
        self.known_subscription(supply) == Some(true)
    }

    /// Until a CLI has had a self-check, only asking it shows a login that is kept in a keychain. The answer is not
    /// kept, since nothing would show that the login had changed.
    pub(crate) async fn was_within_subscription(&self, supply: &Supply) -> bool {
        match (self.known_subscription(supply), supply) {
            (None, Supply::Cli(cli)) => self.cli_options(cli).login().await == LoginStatus::Subscription,
            (known, _) => known == Some(true),
        }
    }

    fn known_subscription(&self, supply: &Supply) -> Option<bool> {
        let Supply::Cli(cli) = supply else { return Some(false) };
        match self.cli_options(cli).login_on_disk() {
            LoginStatus::Subscription => Some(true),
            LoginStatus::Key => Some(false),
            LoginStatus::Unknown | LoginStatus::LoggedOut => {
                self.checks.latest_of(supply).map(|check| check.subscription)
            }
        }
    }

    pub(crate) fn agent_is_within_subscription(&self, agent: &AgentSettings) -> bool {
        let is_a_known_cli = wilco_agents::reasoning::Cli::all().contains_key(&agent.name);
        let (name, command, env) = (agent.name.clone(), agent.command.clone(), agent.env.clone());
        let as_supply = Supply::Cli(CliModel { name, command, env, model: None, reasoning: None, price: None });
        is_a_known_cli && agent.prices.is_none() && self.is_within_subscription(&as_supply)
    }
}
