//! The monthly budget, under the default settings and across a change of currency.

use serde_json::{Value, json};

use crate::support::{Answer, Call, Model, Wilco, assert_says, eventually};

/// A hosted model, each answer of which takes a million tokens in.
async fn hosted(settings: &str) -> (Wilco, Model) {
    let usage = json!({"usage": {"prompt_tokens": 1_000_000, "completion_tokens": 0}});
    let model = Model::answering([Answer::words("Scattering.").then(usage)]).await;
    let mut wilco = Wilco::new(&format!("{settings}\n{}api_key = 'env:KEY'", model.config)).await;
    wilco.env.push(("KEY", "plainsecret".into()));
    wilco.up().await;
    (wilco, model)
}

async fn spent_after(wilco: &Wilco, calls: u64) -> Value {
    let counted = async || {
        let total = wilco.get("/v1/costs").await["total"].take();
        let all = total["priced_calls"].as_u64().unwrap() + total["unknown_calls"].as_u64().unwrap();
        (all == calls).then(|| total["cost"].clone())
    };
    eventually("the cost", counted).await
}

#[tokio::test]
async fn a_model_with_no_price_uses_up_the_budget_and_a_later_price_counts_for_the_earlier_calls() {
    let (wilco, model) = hosted("budget.monthly = 5").await;
    let mut call = Call::text(&wilco).await;
    call.ask("Why is the sky blue?").await;
    assert_eq!(spent_after(&wilco, 1).await, 10.0);
    assert_says(call.ask("And the sea?").await, &["budget"]);
    assert_eq!(model.requests().len(), 1);

    wilco.configure(&format!("budget.monthly = 5\npricing.m = [2, 2]\n{}api_key = 'env:KEY'", model.config));
    eventually("the new price", async || (spent_after(&wilco, 1).await == 2.0).then_some(())).await;
    assert_eq!(call.ask("And the sea?").await, "Scattering.");
}

#[tokio::test]
async fn another_currency_frees_no_spent_budget_and_leaves_no_rate_behind() {
    let (wilco, model) = hosted("budget.monthly = 0.5\npricing.m = [1, 1]").await;
    let mut call = Call::text(&wilco).await;
    call.ask("Why is the sky blue?").await;
    assert_eq!(spent_after(&wilco, 1).await, 1.0);
    assert_eq!(wilco.refusal("/v1/settings", json!({"budget.currency": "EUR"})).await["field"], "budget.usd_rate");
    for (values, spent) in [
        (json!({"budget.currency": "usd"}), 1.0),
        (json!({"budget.currency": "EUR", "budget.usd_rate": 0.9}), 0.9),
        (json!({"budget.currency": "USD"}), 1.0),
    ] {
        wilco.post("/v1/settings", values).await.unwrap();
        assert_eq!(spent_after(&wilco, 1).await, spent);
        assert_says(call.ask("And the sea?").await, &["budget"]);
    }
    wilco.post("/v1/settings", json!({"budget.monthly": 50})).await.unwrap();
    model.now_answering([Answer::words("Blue.").then(json!({"usage": {"prompt_tokens": 1, "cost": 1.0}}))]);
    call.ask("And the sea?").await;
    assert_eq!(spent_after(&wilco, 2).await, 2.0);
    assert_eq!(wilco.get("/v1/costs?month=2020-01").await["budget"], Value::Null);
}
