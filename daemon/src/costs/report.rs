//! One month of the cost ledger, added up.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Daemon, ErrorKind, Result, store::rows};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Costs {
    /// As in `2027-01`.
    pub month: String,
    pub currency: String,
    pub budget: f64,
    pub total: Tally,
    /// The part of the total whose answers were thrown away.
    pub discarded: Tally,
    pub by_slot: Vec<CostLine>,
    pub by_model: Vec<CostLine>,
    pub by_project: Vec<CostLine>,
    pub by_task: Vec<CostLine>,
    pub by_day: Vec<CostLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CostLine {
    /// A slot, a model, an id or a date. Null for the calls that had none.
    pub key: Option<String>,
    /// A project's name, or a task's goal.
    pub title: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Tally {
    /// Of the priced calls. Null if there were none.
    pub cost: Option<f64>,
    pub priced_calls: u32,
    pub subscription_calls: u32,
    /// With any that were priced in another currency.
    pub unknown_calls: u32,
    /// Those of all three kinds whose tokens were counted from the length of the text.
    pub estimated_calls: u32,
    pub input_tokens: f64,
    pub output_tokens: f64,
}

/// `key` and `title` are SQL of our own.
fn lines(db: &Connection, [month, currency]: [&str; 2], key: &str, title: &str) -> Result<Vec<CostLine>> {
    let sql = format!(
        "SELECT {key}, {title}, sum(priced), count(priced), sum(subscription), count(*), sum(estimated), total(input_tokens),
            total(output_tokens)
        FROM (SELECT *, iif(currency = ?2, cost, NULL) AS priced FROM costs WHERE day BETWEEN ?1 || '-01' AND ?1 || '-31') AS c
        GROUP BY 1 ORDER BY 3 DESC, 6 DESC, 1"
    );
    rows(db, &sql, [month, currency], |row| {
        let (key, title, cost, priced_calls, subscription_calls, calls, estimated_calls, input_tokens, output_tokens): (_, _, _, u32, u32, u32, _, _, _) = row.try_into()?;
        let unknown_calls = calls.saturating_sub(priced_calls + subscription_calls);
        let tally = Tally {
            cost,
            priced_calls,
            subscription_calls,
            unknown_calls,
            estimated_calls,
            input_tokens,
            output_tokens,
        };
        Ok(CostLine { key, title, tally })
    })
}

impl Daemon {
    /// This month's, unless another is given.
    pub async fn costs(&self, month: Option<String>) -> Result<Costs> {
        let (month, budget) = (month.unwrap_or_else(|| self.month()), self.settings().budget.clone());
        if month.len() != 7 || format!("{month}-01").parse::<jiff::civil::Date>().is_err() {
            return Err(ErrorKind::Invalid.because("That is not a month. Give it as in 2027-01."));
        }
        let read = move |db: &Connection| {
            let by = |key, title| lines(db, [&month, &budget.currency], key, title);
            let whole =
                |key| by(key, "NULL").map(|all| all.into_iter().find(|line| line.key.is_some()).map(|line| line.tally));
            let mut by_day = by("day", "NULL")?;
            by_day.sort_by(|a, b| a.key.cmp(&b.key));
            Ok(Costs {
                total: whole("'all'")?.unwrap_or_default(),
                discarded: whole("iif(discarded, 'discarded', NULL)")?.unwrap_or_default(),
                by_slot: by("slot", "NULL")?,
                by_model: by("model", "NULL")?,
                by_project: by("project", "(SELECT name FROM projects WHERE id = c.project)")?,
                by_task: by("task", "(SELECT pack ->> 'goal' FROM tasks WHERE id = c.task)")?,
                by_day,
                month,
                currency: budget.currency,
                budget: budget.monthly,
            })
        };
        self.store.read(read).await
    }
}
