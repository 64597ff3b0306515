//! The cost ledger, and the monthly budget. A call is priced, counted at a cautious rate, within a subscription, or
//! unknown: never a made-up zero.

mod prices;
mod report;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rusqlite::{Connection, named_params, params};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use ts_rs::TS;

pub(crate) use self::prices::stand_in_price;
pub use self::report::{CostLine, Costs, Tally, Week};
use crate::{
    Daemon, ErrorKind, Result, ledger,
    settings::{Settings, Slot, Supply},
    store::{Text, Tx, rows},
};

const TASKS_COMPARED: u32 = 10;
/// A row's cost in the currency `:currency`, of which a dollar is `:rate`. An unknown rate counts as 1.
const CONVERTED: &str = "iif(currency = :currency, cost, cost / ifnull(usd_rate, 1) * ifnull(:rate, 1))";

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
    /// Its name under `[pricing]`.
    pub priced_as: Option<String>,
    pub used: Used,
    pub cost: Cost,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cost {
    /// From a bill or the user's own price, in the budget's currency.
    Known(f64),
    /// It is billed, and counts at Wilco's price for the model, or else at the cautious one.
    StandIn,
    Subscription,
    Unknown,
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

/// By month, in the budget's currency. Held in memory, since each turn looks at it.
#[derive(Clone, Default)]
pub(crate) struct Totals(watch::Sender<BTreeMap<String, f64>>);

fn month_of(now: jiff::Timestamp) -> String {
    ledger::local(now).strftime("%Y-%m").to_string()
}

impl Totals {
    pub fn load(tx: &Tx<'_>, settings: &Settings) -> Result<Self> {
        let totals = Self::default();
        totals.follow(tx, settings).map(|()| totals)
    }

    /// Records the month's budget, gives earlier calls any price that has been added, and counts again.
    pub fn follow(&self, tx: &Tx<'_>, settings: &Settings) -> Result<()> {
        let (currency, rate) = (&settings.budget.currency, settings.budget.dollar());
        // Invalid settings hide the real ones.
        if settings.problem.is_none() {
            let budget = params![month_of(tx.now), settings.budget.monthly, currency, rate];
            tx.execute("INSERT OR REPLACE INTO budgets VALUES (?, ?, ?, ?)", budget)?;
            let sql = "UPDATE costs SET cost = iif(awaits_price IS NULL, cost, cost * ?2), usd_rate = ?2
                WHERE currency = ?1 AND usd_rate IS NULL AND ?2 IS NOT NULL";
            tx.execute(sql, params![currency, rate])?;
        }
        let sql = "UPDATE costs SET currency = ?2, usd_rate = ?3, cautious = 0, awaits_price = NULL,
            cost = ((input_tokens - cached_tokens) * ?4 + cached_tokens * ?5 + output_tokens * ?6) / 1e6 WHERE awaits_price = ?1";
        for (model, price) in &settings.models.pricing {
            let cached = price.cached_input.unwrap_or(price.input);
            tx.execute(sql, params![model, currency, rate, price.input, cached, price.output])?;
        }
        let sql = format!("SELECT substr(day, 1, 7), total({CONVERTED}) FROM costs GROUP BY 1");
        let totals = rows(tx, &sql, named_params! {":currency": currency, ":rate": rate}, |row| row.try_into())?;
        self.0.send_replace(totals.into_iter().collect());
        Ok(())
    }
}

pub(crate) fn assign_to_task(tx: &Tx<'_>, job: &str, task: &str) -> Result<()> {
    tx.execute("UPDATE costs SET task = ? WHERE job = ?", [task, job])?;
    Ok(())
}

impl Daemon {
    fn month(&self) -> String {
        month_of(self.store.now())
    }

    /// What a server says that it billed outranks the price table.
    pub(crate) async fn record_call(&self, supply: &Supply, purpose: Purpose, used: Used) -> Result<()> {
        let billed = used.dollars.filter(|dollars| *dollars >= 0.0);
        let billed = billed.map(|dollars| dollars * self.settings().budget.dollar().unwrap_or(1.0));
        let cost = match (billed.or(supply.price().map(|price| price.of(&used))), supply) {
            _ if self.was_within_subscription(supply).await => Cost::Subscription,
            (Some(cost), _) => Cost::Known(cost),
            (None, Supply::Api(api)) if !api.is_hosted() => Cost::Unknown,
            (None, _) => Cost::StandIn,
        };
        let priced_as = supply.model().map(str::to_owned);
        self.record_charge(Charge { purpose, model: supply.title(), priced_as, used, cost }).await
    }

    pub(crate) async fn record_charge(&self, charge: Charge) -> Result<()> {
        let Charge { purpose: Purpose { slot, project, task, job }, model, priced_as, mut used, cost: kind } = charge;
        for count in [&mut used.input_tokens, &mut used.output_tokens] {
            *count = (*count).min(u32::MAX.into());
        }
        let (budget, totals) = (self.settings().budget.clone(), self.totals.clone());
        let (stand_in, is_cautious) = stand_in_price(priced_as.as_deref());
        let cost = match kind {
            Cost::Known(cost) => Some(cost).filter(|cost| cost.is_finite() && *cost >= 0.0),
            Cost::StandIn => Some(stand_in.of(&used) * budget.dollar().unwrap_or(1.0)),
            Cost::Subscription | Cost::Unknown => None,
        };
        let awaits_price = matches!(kind, Cost::StandIn | Cost::Unknown) && used.input_tokens + used.output_tokens > 0;
        let awaits_price = priced_as.or(Some(model.clone())).filter(|_| awaits_price);
        let insert = move |tx: &Tx<'_>| {
            totals.0.send_modify(|all| *all.entry(month_of(tx.now)).or_default() += cost.unwrap_or_default());
            let [input, output, cached] =
                [used.input_tokens, used.output_tokens, used.cached_tokens.min(used.input_tokens)]
                    .map(|count| count as u32);
            let (at, day, sql) = (
                Text(tx.now),
                Text(ledger::local(tx.now).date()),
                "INSERT INTO costs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            );
            tx.prepare_cached(sql)?.execute(params![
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
                budget.currency,
                kind == Cost::Subscription,
                used.discarded,
                used.estimated,
                cached,
                budget.dollar(),
                awaits_price,
                kind == Cost::StandIn && is_cautious
            ])?;
            Ok(())
        };
        self.store.write_quietly(insert).await
    }

    pub(crate) fn require_budget(&self) -> Result<()> {
        let budget = &self.settings().budget;
        let spent = self.totals.0.borrow().get(&self.month()).copied().unwrap_or_default();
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
                (None, Supply::Api(api)) => !api.is_hosted(),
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
