//! What a coding agent's work costs.

use wilco_agents::Usage;

use super::limits::Rates;
use crate::{
    Daemon, Result,
    costs::{Charge, Purpose, Used},
    settings,
};

impl Daemon {
    pub(super) fn rates(&self, agent: &settings::Agent) -> Rates {
        let settings = self.settings();
        let listed = agent.model.as_ref().and_then(|model| settings.models.pricing.get(model));
        let listed =
            listed.filter(|_| !self.agent_is_within_subscription(agent)).map(|price| [price.input, price.output]);
        Rates { tokens: agent.prices.or(listed), dollar: settings.budget.dollar() }
    }

    pub(super) fn may_spend_on_agent(&self, agent: &settings::Agent) -> Result<()> {
        let is_free = || agent.prices == Some([0.0; 2]) || self.agent_is_within_subscription(agent);
        self.require_budget().or_else(|refusal| is_free().then_some(()).ok_or(refusal))
    }

    /// With no `usage`, the cost is unknown rather than nothing.
    pub(super) async fn charge_for_agent(
        &self,
        agent: &settings::Agent,
        purpose: Purpose,
        usage: Option<Usage>,
    ) -> Result<()> {
        let Usage { input_tokens, output_tokens, .. } = usage.unwrap_or_default();
        let used = Used { input_tokens, output_tokens, ..Used::default() };
        let cost = usage.and_then(|usage| self.rates(agent).cost(usage));
        let subscription = cost.is_none() && self.agent_is_within_subscription(agent);
        self.record_charge(Charge { purpose, model: agent.title(), used, cost, subscription }).await
    }
}
