//! `costs`.

use anyhow::Result;
use wilco_daemon::costs::{CostLine, CostWeek, Costs, Tally};

use super::{Context, client::Client, section};

fn tally(tally: &Tally, currency: &str) -> String {
    let calls = |count: u32| format!("{count} call{}", if count == 1 { "" } else { "s" });
    let parts = [
        tally.cost.map(|cost| {
            format!(
                "{cost:.*} {currency} for {}",
                if cost > 0.0 && cost < 0.01 { 6 } else { 2 },
                calls(tally.priced_calls)
            )
        }),
        (tally.cautious_calls > 0).then(|| format!("{} of them at a cautious rate", tally.cautious_calls)),
        (tally.subscription_calls > 0).then(|| format!("{} within a subscription", calls(tally.subscription_calls))),
        (tally.unknown_calls > 0).then(|| format!("{} with no exact figure", calls(tally.unknown_calls))),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
        .filter(|text| !text.is_empty())
        .unwrap_or("no calls".into())
}

pub async fn show(context: &Context, month: Option<&str>, weekly: bool) -> Result<()> {
    let costs: Costs = Client::connect(&context.home).await?.find(&["costs"], &[("month", month)]).await?;
    let Costs { month, currency, budget, cautious_rate: [input, output], .. } = &costs;
    let budget = budget.map_or("not recorded".to_owned(), |budget| format!("{budget} {currency}"));
    let caution = format!(
        "A hosted model with no price counts at {input} USD for a million tokens in, and {output} out. Give its own under [pricing].\n"
    );
    let lines = |heading: &str, lines: &[CostLine]| {
        let line = |line: &CostLine| {
            Some(format!(
                "{}: {}",
                line.title.as_ref().or(line.key.as_ref())?.lines().next()?,
                tally(&line.tally, currency)
            ))
        };
        section(heading, lines.iter().filter_map(line))
    };
    if weekly {
        let week = |CostWeek { monday, sunday, total, by_model }: &CostWeek| {
            lines(&format!("{monday} to {sunday}: {}", tally(total, currency)), by_model)
        };
        let text = String::from_iter(costs.weeks.iter().map(week));
        return context.print(&costs.weeks, if text.is_empty() { format!("{month}: no calls") } else { text });
    }
    let text = [
        format!("{month}: {}\nMonthly budget: {budget}\n", tally(&costs.total, currency)),
        if costs.total.cautious_calls > 0 { caution } else { String::new() },
        format!("Thrown away: {}\n", tally(&costs.discarded, currency)),
        lines("By slot", &costs.by_slot),
        lines("By project", &costs.by_project),
        lines("By task", &costs.by_task),
    ];
    context.print(&costs, text.concat())
}
