//! The cheap model's one job: an agent's decisions, in short. It may phrase them, but bring no number of its own.

use schemars::JsonSchema;
use serde::Deserialize;
use wilco_daemon::spoken::share_of_words;
use wilco_model::AgentDecision;

use crate::model::{Model, ModelError};

const MOST_DECISIONS: usize = 5;
const LONGEST: usize = 300;
/// Of a decision's words, so many must be the agent's.
const LEAST_SHARE: f64 = 0.5;

#[derive(Deserialize, JsonSchema)]
struct Distilled {
    decisions: Vec<Choice>,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    text: String,
    #[serde(default)]
    reason: String,
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).collect()
}

fn is_borne_out(text: &str, account: &str) -> bool {
    let known = numbers(account);
    text.chars().count() <= LONGEST
        && share_of_words(text, account) >= LEAST_SHARE
        && numbers(text).iter().all(|n| known.contains(n))
}

/// With the model that the server named.
pub async fn distil(
    model: &Model,
    account: &str,
    round: u32,
) -> Result<(Vec<AgentDecision>, Option<String>), ModelError> {
    let (Distilled { decisions }, served) = model.structured(include_str!("prompts/distiller.txt"), account).await?;
    let sound = decisions.into_iter().filter(|choice| is_borne_out(&choice.text, account)).take(MOST_DECISIONS);
    let decision = |Choice { text, reason }| AgentDecision {
        text,
        reason: Some(reason).filter(|why| is_borne_out(why, account)),
        round,
    };
    Ok((sound.map(decision).collect(), served))
}
