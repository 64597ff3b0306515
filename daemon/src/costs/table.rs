//! The tables of calls and of monthly budgets.

use std::collections::BTreeMap;

use rusqlite::{Connection, named_params, params};
use wilco_model::{JobId, TaskId};

use super::{Charge, Cost, CostLine, Purpose, Tally, month_of};
use crate::{
    Result,
    clock::local,
    settings::{Budget, Settings},
    store::{Text, Tx, rows},
};

/// A row's cost in the currency `:currency`, of which a dollar is `:rate`. An unknown rate counts as 1.
const CONVERTED: &str = "iif(currency = :currency, cost, cost / ifnull(usd_rate, 1) * ifnull(:rate, 1))";

/// Records the month's budget, gives earlier calls any price that has been added, and returns each month's total.
pub fn recount(tx: &Tx<'_>, settings: &Settings) -> Result<BTreeMap<String, f64>> {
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
    Ok(totals.into_iter().collect())
}

pub(crate) fn assign_to_task(tx: &Tx<'_>, job: &JobId, task: &TaskId) -> Result<()> {
    tx.execute("UPDATE costs SET task = ? WHERE job = ?", params![task, job])?;
    Ok(())
}

/// `cost` is in the budget's currency. `awaits_price` is the model whose price, once it is set, replaces that.
pub fn insert(
    tx: &Tx<'_>,
    charge: &Charge,
    budget: &Budget,
    cost: Option<f64>,
    awaits_price: Option<String>,
    is_cautious: bool,
) -> Result<()> {
    let Charge { purpose: Purpose { slot, project, task, job }, model, used, .. } = charge;
    let [input, output, cached] =
        [used.input_tokens, used.output_tokens, used.cached_tokens.min(used.input_tokens)].map(|count| count as u32);
    let sql = "INSERT INTO costs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    tx.prepare_cached(sql)?.execute(params![
        Text(tx.now),
        Text(local(tx.now).date()),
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
        charge.cost == Cost::Subscription,
        used.discarded,
        used.estimated,
        cached,
        budget.dollar(),
        awaits_price,
        is_cautious
    ])?;
    Ok(())
}

pub fn calls_by_model(db: &Connection) -> Result<Vec<(String, u32)>> {
    rows(db, "SELECT model, count(*) FROM costs GROUP BY 1", [], |row| row.try_into())
}

/// As it last stood in that month.
pub fn budget_of(db: &Connection, month: &str) -> Result<Option<(f64, Money)>> {
    let sql = "SELECT monthly, currency, usd_rate FROM budgets WHERE month <= ? ORDER BY month DESC LIMIT 1";
    Ok(rows(db, sql, [month], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?.pop())
}

/// A currency, and what a US dollar is worth in it.
pub type Money = (String, Option<f64>);

/// What the calls of a report are grouped by.
#[derive(Clone, Copy)]
pub enum Grouping {
    All,
    Discarded,
    Slot,
    Model,
    Project,
    Task,
    Day,
}

/// The dearest first.
pub fn lines(
    db: &Connection,
    [first, last]: [&str; 2],
    (currency, rate): &Money,
    by: Grouping,
) -> Result<Vec<CostLine>> {
    let key = match by {
        Grouping::All => "'all'",
        Grouping::Discarded => "iif(discarded, 'discarded', NULL)",
        Grouping::Slot => "slot",
        Grouping::Model => "model",
        Grouping::Project => "project",
        Grouping::Task => "task",
        Grouping::Day => "day",
    };
    let sql = format!(
        "SELECT {key}, sum(priced), count(priced), sum(subscription), count(*), sum(estimated), total(input_tokens),
         total(output_tokens), sum(priced NOT NULL AND (cautious OR currency != :currency AND usd_rate * :rate IS NULL))
         FROM (SELECT *, {CONVERTED} AS priced FROM costs WHERE day BETWEEN :first AND :last)
         GROUP BY 1 ORDER BY 2 DESC, 5 DESC, 1"
    );
    rows(db, &sql, named_params! {":first": first, ":last": last, ":currency": currency, ":rate": rate}, |row| {
        let (priced_calls, subscription_calls) = (row.get(2)?, row.get(3)?);
        let tally = Tally {
            cost: row.get(1)?,
            priced_calls,
            subscription_calls,
            unknown_calls: row.get::<_, u32>(4)?.saturating_sub(priced_calls + subscription_calls),
            estimated_calls: row.get(5)?,
            input_tokens: row.get(6)?,
            output_tokens: row.get(7)?,
            cautious_calls: row.get(8)?,
        };
        Ok(CostLine { key: row.get(0)?, title: None, tally })
    })
}
