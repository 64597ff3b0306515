//! The cost ledger, and the monthly budget. A call is priced, within a subscription, or unknown: never a made-up zero.

mod report;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use ts_rs::TS;

pub use self::report::{CostLine, Costs, Tally, Week};
use crate::{
    Daemon, ErrorKind, Result, ledger,
    settings::{Price, Slot, Supply},
    store::{Text, Tx, rows},
};

const TASKS_COMPARED: u32 = 10;

/// What a call was for.
#[derive(Clone, Debug, Default)]
pub struct Purpose {
    pub slot: Slot,
    pub project: Option<String>,
    pub task: Option<String>,
    /// The interview. Its calls count towards the task that comes of it.
    pub job: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Used {
    /// With those that came from a cache.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// If the server said.
    pub dollars: Option<f64>,
    /// The model that the server named.
    pub served: Option<String>,
    /// The server gave no counts, so they are from the length of the text.
    pub estimated: bool,
    /// Its answer was thrown away, as when the user spoke on.
    pub discarded: bool,
}

pub(crate) struct Charge {
    pub purpose: Purpose,
    pub model: String,
    pub used: Used,
    pub cost: Option<f64>,
    pub subscription: bool,
}

/// What a task is likely to cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "basis", rename_all = "snake_case")]
pub enum Estimate {
    Subscription,
    /// What the latest priced tasks cost.
    History {
        low: f64,
        high: f64,
        tasks: usize,
    },
    #[default]
    Unknown,
}

/// By month and currency. Held in memory, since each turn looks at it.
#[derive(Clone, Default)]
pub(crate) struct Totals(watch::Sender<BTreeMap<(String, String), f64>>);

impl Totals {
    pub fn load(db: &Connection) -> Result<Self> {
        let sql = "SELECT substr(day, 1, 7), currency, total(cost) FROM costs GROUP BY 1, 2";
        let totals = rows(db, sql, [], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?;
        Ok(Self(watch::Sender::new(totals.into_iter().collect())))
    }
}

impl Price {
    fn of(self, used: &Used) -> f64 {
        let cached = used.cached_tokens.min(used.input_tokens) as f64;
        let input = (used.input_tokens as f64 - cached) * self.input + cached * self.cached_input.unwrap_or(self.input);
        (input + used.output_tokens as f64 * self.output) / 1e6
    }
}

pub(crate) fn assign_to_task(tx: &Tx<'_>, job: &str, task: &str) -> Result<()> {
    tx.execute("UPDATE costs SET task = ? WHERE job = ?", [task, job])?;
    Ok(())
}

impl Daemon {
    fn month(&self) -> String {
        ledger::local(self.store.now()).strftime("%Y-%m").to_string()
    }

    /// What a server says that it billed outranks the price table.
    pub(crate) async fn record_call(&self, supply: &Supply, purpose: Purpose, used: Used) -> Result<()> {
        let subscription = self.was_within_subscription(supply).await;
        let billed = used.dollars.zip(self.settings().budget.dollar()).map(|(dollars, rate)| dollars * rate);
        let cost = billed.or(supply.price().map(|price| price.of(&used))).filter(|_| !subscription);
        self.record_charge(Charge { purpose, model: supply.title(), used, cost, subscription }).await
    }

    pub(crate) async fn record_charge(&self, charge: Charge) -> Result<()> {
        let Charge { purpose: Purpose { slot, project, task, job }, model, used, cost, subscription } = charge;
        let (cost, currency) =
            (cost.filter(|cost| cost.is_finite() && *cost >= 0.0), self.settings().budget.currency.clone());
        self.totals
            .0
            .send_modify(|all| *all.entry((self.month(), currency.clone())).or_default() += cost.unwrap_or_default());
        let insert = move |tx: &Tx<'_>| {
            let [input, output] =
                [used.input_tokens, used.output_tokens].map(|count| u32::try_from(count).unwrap_or(u32::MAX));
            let (at, day) = (Text(tx.now), Text(ledger::local(tx.now).date()));
            tx.prepare_cached("INSERT INTO costs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
                params![
                    at,
                    day,
                    Text(slot),
                    project,
                    task,
                    job,
                    model,
                    used.served,
                    input,
                    output,
                    cost,
                    currency,
                    subscription,
                    used.discarded,
                    used.estimated
                ],
            )?;
            Ok(())
        };
        self.store.write_quietly(insert).await
    }

    /// Only what has a price counts against the budget.
    pub(crate) fn require_budget(&self) -> Result<()> {
        let budget = &self.settings().budget;
        let spent = self.totals.0.borrow().get(&(self.month(), budget.currency.clone())).copied().unwrap_or_default();
        if spent < budget.monthly {
            return Ok(());
        }
        Err(ErrorKind::Conflict.because(format!(
            "This month's budget of {} {} is used up. Raise budget.monthly, or wait for the next month.",
            budget.monthly, budget.currency
        )))
    }

    /// Once the budget is used up, a call goes ahead only if it is known to cost nothing more.
    pub(crate) fn may_spend_on(&self, supply: &Supply) -> Result<()> {
        self.require_budget().or_else(|refusal| {
            let is_free = match (supply.price(), supply) {
                (_, Supply::Cli(_)) => self.is_within_subscription(supply),
                (Some(price), _) => price.input + price.output == 0.0,
                (None, Supply::Api(api)) => api.is_on_this_machine() && api.api_key.is_none(),
            };
            is_free.then_some(()).ok_or(refusal)
        })
    }

    /// From the project's own tasks, or else from any.
    pub(crate) async fn estimate(&self, project: String) -> Result<Estimate> {
        let settings = self.settings();
        if settings.agent.as_ref().is_some_and(|agent| self.agent_is_within_subscription(agent)) {
            return Ok(Estimate::Subscription);
        }
        let sql =
            "SELECT spent ->> 'cost', project FROM tasks WHERE spent ->> 'cost' > 0 AND work ->> 'commit' IS NOT NULL
            AND pack ->> '$.limits.currency' = ? ORDER BY project = ? DESC, rowid DESC LIMIT ?";
        let read = move |db: &Connection| {
            let mut past: Vec<(f64, String)> =
                rows(db, sql, params![settings.budget.currency, project, TASKS_COMPARED], |row| row.try_into())?;
            let has_its_own = past.iter().any(|(_, of)| *of == project);
            past.retain(|(_, of)| !has_its_own || *of == project);
            let costs = past.iter().map(|(cost, _)| *cost);
            let range = costs.clone().reduce(f64::min).zip(costs.reduce(f64::max));
            Ok(range.map_or(Estimate::Unknown, |(low, high)| Estimate::History { low, high, tasks: past.len() }))
        };
        self.store.read(read).await
    }
}
