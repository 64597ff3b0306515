//! The cost ledger, added up for a month and its weeks.

use jiff::{ToSpan, civil::Date};
use rusqlite::{Connection, OptionalExtension, named_params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{CONVERTED, prices::CAUTIOUS_PRICE};
use crate::{Daemon, ErrorKind, Result, store::rows};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Costs {
    /// As in `2027-01`.
    pub month: String,
    /// These two are as they last stood in that month. The budget is null if it was not recorded.
    pub currency: String,
    pub budget: Option<f64>,
    /// What a hosted model with no price counts for: US dollars for a million tokens in, and a million out.
    pub cautious_rate: [f64; 2],
    pub total: Tally,
    /// The part of the total whose answers were thrown away.
    pub discarded: Tally,
    pub by_slot: Vec<CostLine>,
    pub by_model: Vec<CostLine>,
    pub by_project: Vec<CostLine>,
    pub by_task: Vec<CostLine>,
    pub by_day: Vec<CostLine>,
    /// Those that touch the month and had a call, the latest first. Each is whole, even past the month's ends.
    pub weeks: Vec<Week>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "CostWeek")]
pub struct Week {
    pub monday: String,
    pub sunday: String,
    pub total: Tally,
    pub by_model: Vec<CostLine>,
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
    /// Those of them that count at the cautious rate, or at an unknown rate of exchange.
    pub cautious_calls: u32,
    pub subscription_calls: u32,
    pub unknown_calls: u32,
    /// Those of all three kinds whose tokens were counted from the length of the text.
    pub estimated_calls: u32,
    pub input_tokens: f64,
    pub output_tokens: f64,
}

/// A currency, and what a US dollar is worth in it.
type Money = (String, Option<f64>);

/// `key` and `title` are SQL of our own.
fn lines(
    db: &Connection,
    [first, last]: [&str; 2],
    (currency, rate): &Money,
    key: &str,
    title: &str,
) -> Result<Vec<CostLine>> {
    let sql = format!(
        "SELECT {key}, {title}, sum(priced), count(priced), sum(subscription), count(*), sum(estimated), total(input_tokens),
            total(output_tokens), sum(priced NOT NULL AND (cautious OR currency != :currency AND usd_rate * :rate IS NULL))
        FROM (SELECT *, {CONVERTED} AS priced FROM costs WHERE day BETWEEN :first AND :last) AS c
        GROUP BY 1 ORDER BY 3 DESC, 6 DESC, 1"
    );
    rows(db, &sql, named_params! {":first": first, ":last": last, ":currency": currency, ":rate": rate}, |row| {
        let (
            key,
            title,
            cost,
            priced_calls,
            subscription_calls,
            calls,
            estimated_calls,
            input_tokens,
            output_tokens,
            cautious_calls,
        ): (_, _, _, u32, u32, u32, _, _, _, _) = row.try_into()?;
        let unknown_calls = calls.saturating_sub(priced_calls + subscription_calls);
        let tally = Tally {
            cost,
            priced_calls,
            cautious_calls,
            subscription_calls,
            unknown_calls,
            estimated_calls,
            input_tokens,
            output_tokens,
        };
        Ok(CostLine { key, title, tally })
    })
}

fn weeks(db: &Connection, first: Date, money: &Money) -> Result<Vec<Week>> {
    let monday = first.saturating_sub(first.weekday().to_monday_zero_offset().days());
    let mut weeks = Vec::new();
    for monday in monday.series(1.week()).take_while(|monday| *monday <= first.last_of_month()) {
        let (monday, sunday) = (monday.to_string(), monday.saturating_add(6.days()).to_string());
        let by = |key| lines(db, [&monday, &sunday], money, key, "NULL");
        if let Some(all) = by("'all'")?.pop() {
            weeks.insert(0, Week { total: all.tally, by_model: by("model")?, monday, sunday });
        }
    }
    Ok(weeks)
}

impl Daemon {
    pub(crate) async fn calls_by_model(&self) -> Result<Vec<(String, u32)>> {
        self.store.read(|db| rows(db, "SELECT model, count(*) FROM costs GROUP BY 1", [], |row| row.try_into())).await
    }

    /// This month's, unless another is given.
    pub async fn costs(&self, month: Option<String>) -> Result<Costs> {
        let (month, budget) = (month.unwrap_or_else(|| self.month()), self.settings().budget.clone());
        let Some(first) = format!("{month}-01").parse::<Date>().ok().filter(|_| month.len() == 7) else {
            return Err(ErrorKind::Invalid.because("That is not a month. Give it as in 2027-01."));
        };
        let read = move |db: &Connection| {
            let days = [first, first.last_of_month()].map(|day| day.to_string());
            let sql = "SELECT monthly, currency, usd_rate FROM budgets WHERE month <= ? ORDER BY month DESC LIMIT 1";
            let then: Option<(f64, String, _)> = db.query_row(sql, [&month], |row| row.try_into()).optional()?;
            let (monthly, money) = then.map(|(monthly, currency, rate)| (monthly, (currency, rate))).unzip();
            let money = money.unwrap_or((budget.currency.clone(), budget.dollar()));
            let by = |key, title| lines(db, [&days[0], &days[1]], &money, key, title);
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
                weeks: weeks(db, first, &money)?,
                month,
                currency: money.0,
                budget: monthly,
                cautious_rate: [CAUTIOUS_PRICE.input, CAUTIOUS_PRICE.output],
            })
        };
        self.store.scan(read).await
    }
}
