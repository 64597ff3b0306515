use serde_json::json;
use wilco_model::Binding;

use super::*;
use crate::{
    settings::SettingChange,
    testing::{Scratch, user},
};

const CONFIG: &str = "budget = { monthly = 10, currency = 'EUR', usd_rate = 0.5 }
    pricing = { dear = { input = 2, output = 8, cached_input = 1 }, free = [0, 0] }
    providers.api.far.base_url = 'https://example.invalid/v1'
    providers.api.near.base_url = 'http://localhost:1/v1'";

fn supply(scratch: &Scratch, via: &str, model: &str) -> Supply {
    let binding = Binding { provider: "api".into(), via: Some(via.into()), model: Some(model.into()), reasoning: None };
    scratch.daemon.settings.get().models.resolve(&binding).unwrap()
}

#[tokio::test]
async fn a_call_is_priced_by_its_bill_or_the_table_and_is_unknown_on_this_machine() {
    let scratch = Scratch::new(CONFIG);
    let used = Used { input_tokens: 1_000_000, cached_tokens: 500_000, output_tokens: 250_000, ..Used::default() };
    for (slot, model, used) in [
        (Slot::Dialog, "dear", Used { discarded: true, ..used.clone() }),
        (Slot::Thinking, "dear", Used { dollars: Some(2.0), ..used.clone() }),
        (Slot::Cheap, "other", used.clone()),
        (Slot::Cheap, "other", Used { dollars: Some(-9.0), input_tokens: u64::MAX, ..used }),
    ] {
        scratch
            .daemon
            .spending
            .record_call(
                &supply(&scratch, if model == "dear" { "far" } else { "near" }, model),
                Purpose { slot, ..Purpose::default() },
                used,
            )
            .await
            .unwrap();
    }
    let costs = scratch.daemon.costs(None).await.unwrap();
    let by_slot: Vec<_> = costs
        .by_slot
        .iter()
        .map(|line| (line.key.as_deref().unwrap(), line.tally.cost, line.tally.unknown_calls))
        .collect();
    assert_eq!(by_slot, [("dialog", Some(3.5), 0), ("thinking", Some(1.0), 0), ("cheap", None, 2)]);
    assert_eq!((costs.total.cost, costs.discarded.cost, costs.by_day.len()), (Some(4.5), Some(3.5), 1));
    assert_eq!(scratch.daemon.costs(Some("2026-12".into())).await.unwrap().total, Tally::default());
    assert!(scratch.daemon.costs(Some("' OR 1".into())).await.unwrap_err().message.contains("not a month"));
}

#[tokio::test]
async fn a_used_up_budget_stops_all_that_may_cost_until_the_next_month() {
    let scratch = Scratch::new(CONFIG);
    let allowed = || {
        [("far", "dear"), ("far", "other"), ("far", "free"), ("near", "other")]
            .map(|(via, model)| scratch.daemon.spending.may_spend_on(&supply(&scratch, via, model)).is_ok())
    };
    assert_eq!(allowed(), [true; 4]);
    let used = Used { input_tokens: 5_000_000, ..Used::default() };
    scratch.daemon.spending.record_call(&supply(&scratch, "far", "dear"), Purpose::default(), used).await.unwrap();
    assert_eq!(allowed(), [false, false, true, true]);
    scratch.wait_hours(24 * 31);
    assert_eq!(allowed(), [true; 4]);
}

#[tokio::test]
async fn the_weekly_report_counts_subscription_calls_in_whole_weeks() {
    let scratch = Scratch::new(CONFIG);
    // At noon, the day is the same in nearly every time zone: Sunday the 31st, Monday, and the Sunday after.
    for (hours, model) in
        [(29 * 24 + 9, "Codex"), (24, "Codex"), (0, "Claude Code"), (6 * 24, "Codex"), (22 * 24, "Codex")]
    {
        scratch.wait_hours(hours);
        let (purpose, used) = (Purpose::default(), Used::default());
        let charge = Charge { purpose, model: model.into(), priced_as: None, used, cost: Cost::Subscription };
        scratch.daemon.spending.record_charge(charge).await.unwrap();
    }
    let report = async |month: &str| {
        let calls = |line: &CostLine| format!("{} {}", line.key.as_ref().unwrap(), line.tally.subscription_calls);
        Vec::from_iter(scratch.daemon.costs(Some(month.into())).await.unwrap().weeks.iter().map(|week| {
            let by_model = Vec::from_iter(week.by_model.iter().map(calls)).join(", ");
            format!("{} to {}: {} ({by_model})", week.monday, week.sunday, week.total.subscription_calls)
        }))
    };
    assert_eq!(report("2027-01").await, ["2027-01-25 to 2027-01-31: 1 (Codex 1)"]);
    assert_eq!(report("2027-02").await, ["2027-02-01 to 2027-02-07: 3 (Codex 2, Claude Code 1)"]);
    scratch.wait_hours(31 * 24);
    scratch
        .daemon
        .spending
        .record_call(&supply(&scratch, "far", "dear"), Purpose::default(), Used::default())
        .await
        .unwrap();
    let across = "2027-03-29 to 2027-04-04: 0 (dear 0)";
    assert_eq!(report("2027-03").await, [across, "2027-03-01 to 2027-03-07: 1 (Codex 1)"]);
    assert_eq!(report("2027-04").await, [across]);
    assert!(report("9999-12").await.is_empty() && report("0000-01").await.is_empty());
}

/// A million tokens go in.
async fn call(scratch: &Scratch, model: &str, dollars: Option<f64>) {
    let used = Used { input_tokens: 1_000_000, dollars, ..Used::default() };
    scratch.daemon.spending.record_call(&supply(scratch, "far", model), Purpose::default(), used).await.unwrap();
}

async fn set(scratch: &Scratch, values: serde_json::Value) -> Result<()> {
    scratch.daemon.settings.fill_in_settings(serde_json::from_value(values).unwrap(), user()).await.map(drop)
}

const HOSTED: &str = "budget.monthly = 10\nproviders.api.far.base_url = 'https://example.invalid/v1'\n";

#[tokio::test]
async fn a_hosted_model_with_no_price_counts_cautiously_until_it_is_given_one() {
    let scratch = Scratch::new(HOSTED);
    let (daemon, total) = (&scratch.daemon, async || scratch.daemon.costs(None).await.unwrap().total);
    call(&scratch, "anthropic/claude-sonnet-5", None).await;
    assert_eq!((total().await.cost, total().await.cautious_calls), (Some(2.0), 0));
    call(&scratch, "unheard-of", None).await;
    assert_eq!((total().await.cost, total().await.cautious_calls), (Some(12.0), 1));
    assert!(daemon.spending.may_spend_on(&supply(&scratch, "far", "unheard-of")).is_err());

    daemon
        .settings
        .change_settings(vec![SettingChange::new(&["pricing", "unheard-of"], json!([0.5, 1]))], user())
        .await
        .unwrap();
    assert_eq!((total().await.cost, total().await.cautious_calls), (Some(2.5), 0));
    assert!(daemon.spending.may_spend_on(&supply(&scratch, "far", "unheard-of")).is_ok());
}

#[tokio::test]
async fn another_currency_converts_what_was_spent_and_leaves_no_rate_behind() {
    let scratch = Scratch::new(HOSTED);
    let spent = async || {
        scratch.daemon.costs(None).await.map(|costs| format!("{:.2} {}", costs.total.cost.unwrap(), costs.currency))
    };
    call(&scratch, "any", Some(12.0)).await;
    assert_eq!(set(&scratch, json!({"budget.currency": "EUR"})).await.unwrap_err().field.unwrap(), "budget.usd_rate");
    for (values, expected) in [
        (json!({"budget.currency": "usd"}), "12.00 USD"),
        (json!({"budget.currency": "EUR", "budget.usd_rate": 0.9}), "10.80 EUR"),
    ] {
        set(&scratch, values).await.unwrap();
        assert_eq!((&*spent().await.unwrap(), scratch.daemon.spending.require_budget().is_err()), (expected, true));
    }
    assert!(set(&scratch, json!({"budget.currency": "JPY"})).await.is_err());
    call(&scratch, "any", Some(1.0)).await;
    set(&scratch, json!({"budget.currency": "USD", "budget.usd_rate": 0.9})).await.unwrap();
    call(&scratch, "any", Some(1.0)).await;
    assert_eq!(spent().await.unwrap(), "14.00 USD");
}

#[tokio::test]
async fn a_past_month_shows_its_own_budget() {
    let scratch = Scratch::new(HOSTED);
    scratch.wait_hours(24 * 62);
    set(&scratch, json!({"budget.monthly": 99})).await.unwrap();
    for (month, budget) in
        [("2026-12", None), ("2027-01", Some(10.0)), ("2027-02", Some(10.0)), ("2027-03", Some(99.0))]
    {
        assert_eq!(scratch.daemon.costs(Some(month.into())).await.unwrap().budget, budget, "{month}");
    }
}
