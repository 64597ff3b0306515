//! Which model a slot really gets: a project's own, the one that is set, the dialog slot's instead, or none.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{Project, Slot, SlotReason};

use super::{CheckOutcome, SelfCheck, Supplies, family_of};
use crate::settings::Supply;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SlotStatus {
    pub slot: Slot,
    pub state: SlotState,
    pub reason: Option<SlotReason>,
    /// What is set, whether or not it is in use.
    pub title: Option<String>,
    pub family: Option<String>,
    /// It is a CLI, so a call takes many seconds.
    pub slow: bool,
    pub subscription: bool,
    pub check: Option<SelfCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SlotState {
    Active,
    Unset,
    /// The dialog slot's model does its work.
    FallbackDialog,
    /// For the evaluator.
    Unarmed,
}

impl Supplies {
    /// A project's binding whose endpoint has since been removed counts as none.
    fn bound(&self, slot: Slot, project: Option<&Project>) -> Option<Supply> {
        let models = &self.settings.get().models;
        let own = project.and_then(|project| project.models.of(slot));
        own.into_iter().chain(models.bindings.of(slot)).find_map(|binding| models.resolve(binding).ok())
    }

    /// A usage limit is no failure, so it never hands a subscription's work to a model that is paid for.
    fn usable(&self, slot: Slot, project: Option<&Project>) -> Result<Supply, SlotReason> {
        let supply = self.bound(slot, project).ok_or(SlotReason::NotSet)?;
        match (self.checks.of(slot, &supply).map(|check| check.outcome), supply.is_slow()) {
            _ if slot == Slot::Dialog => Ok(supply),
            (None, true) => Err(SlotReason::CliSelfTestRequired),
            (Some(CheckOutcome::Failed), true) => Err(SlotReason::CliSelfTestFailed),
            (Some(CheckOutcome::Failed), false) => Err(SlotReason::SelfTestFailed),
            _ => Ok(supply),
        }
    }

    /// With the slot whose model it is. Not for the evaluator, which never falls back.
    pub(crate) fn supply_for(&self, slot: Slot, project: Option<&Project>) -> Option<(Slot, Supply)> {
        [slot, Slot::Dialog].into_iter().find_map(|slot| Some((slot, self.usable(slot, project).ok()?)))
    }

    /// What a server named at its self-check outranks the settings.
    fn real_family(&self, slot: Slot, supply: &Supply) -> Option<String> {
        let served = self.checks.of(slot, supply).and_then(|check| family_of(&check.served?));
        served.map(str::to_owned).or_else(|| supply.family())
    }

    /// Or why it is unarmed. A family that is not known is not known to differ.
    pub(crate) async fn evaluator(&self, project: Option<&Project>) -> Result<Supply, SlotReason> {
        let acks = self.settings.get().models.bindings.clone();
        let supply = self.bound(Slot::Evaluator, None).ok_or(SlotReason::NotSet)?;
        let family = self.real_family(Slot::Evaluator, &supply);
        let mut judged = [Slot::Dialog, Slot::Thinking].into_iter().filter_map(|slot| self.supply_for(slot, project));
        let differs =
            judged.all(|(slot, other)| self.real_family(slot, &other).zip(family.clone()).is_some_and(|(a, b)| a != b));
        if !acks.evaluator_same_family_ack && (!differs || supply.is_slow()) {
            return Err(SlotReason::SameFamilyBlocked);
        }
        if !supply.is_slow() {
            return self.usable(Slot::Evaluator, None);
        }
        match self.checks.of(Slot::Evaluator, &supply) {
            _ if !acks.evaluator_isolation_ack => Err(SlotReason::IsolationAckRequired),
            None | Some(SelfCheck { outcome: CheckOutcome::Limited, .. }) => Err(SlotReason::CliSelfTestRequired),
            Some(check) if check.outcome == CheckOutcome::Failed || family.is_none() => {
                Err(SlotReason::CliSelfTestFailed)
            }
            Some(check) if check.program != self.checks.identify(&supply).await => Err(SlotReason::CliSelfTestRequired),
            Some(_) => Ok(supply),
        }
    }

    pub async fn slots(&self, project: Option<&Project>) -> Vec<SlotStatus> {
        let mut all = Vec::new();
        for slot in [Slot::Dialog, Slot::Thinking, Slot::Cheap, Slot::Evaluator] {
            let reason =
                if slot == Slot::Evaluator { self.evaluator(project).await } else { self.usable(slot, project) }.err();
            let supply = self.bound(slot, project);
            all.push(SlotStatus {
                slot,
                state: match reason {
                    None => SlotState::Active,
                    Some(_) if slot == Slot::Evaluator => SlotState::Unarmed,
                    Some(_) if self.supply_for(slot, project).is_some() => SlotState::FallbackDialog,
                    Some(_) => SlotState::Unset,
                },
                reason,
                title: supply.as_ref().map(Supply::title),
                family: supply.as_ref().and_then(|supply| self.real_family(slot, supply)),
                slow: supply.as_ref().is_some_and(Supply::is_slow),
                subscription: supply.as_ref().is_some_and(|supply| self.is_within_subscription(supply)),
                check: supply.and_then(|supply| self.checks.of(slot, &supply)),
            });
        }
        all.push(self.dev_slot());
        all
    }

    fn dev_slot(&self) -> SlotStatus {
        let agent = self.settings.get().agent.clone();
        SlotStatus {
            slot: Slot::Dev,
            state: if agent.is_some() { SlotState::Active } else { SlotState::Unset },
            reason: agent.is_none().then_some(SlotReason::NotSet),
            title: agent.as_ref().map(|agent| agent.title()),
            family: None,
            slow: false,
            subscription: agent.as_ref().is_some_and(|agent| self.agent_is_within_subscription(agent)),
            check: agent.and_then(|agent| self.checks.of_agent(&agent)),
        }
    }
}
