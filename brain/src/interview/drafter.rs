//! Turns each confirmed read-back into a pack. It works from the database, so no lost call or crash loses one.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::JoinSet;
use wilco_daemon::{
    Result,
    cards::Card,
    memory::share_of_words,
    settings::Slot,
    tasks::{Brief, Draft},
};
use wilco_redact::letters;

use super::evaluator::evidence;
use crate::{
    Brain,
    discipline::makes_a_claim,
    entries::negations,
    model::{Model, ModelError},
};

const MOST_STEPS: usize = 6;
const LONGEST_RESULT: usize = 240;
/// So much of the result must be in the user's points, and of their goal in it. Otherwise their goal stands.
const LEAST_SHARE: f64 = 0.5;
const LONGEST_STEP: usize = 4000;

#[derive(Clone, Debug)]
pub struct Drafting {
    pub job: String,
    pub(crate) progress: Progress,
}

#[derive(Clone, Debug)]
pub enum Progress {
    Began,
    ModelFailed,
    Ended(Result<Box<Card>>),
    /// The user changed the job meanwhile.
    TakenBack,
}

#[derive(Deserialize, JsonSchema)]
struct Written {
    result: String,
    steps: Vec<String>,
    #[serde(default)]
    preview: String,
}

/// With the model that the server named.
pub async fn draft(model: &Model, brief: &Brief) -> Result<(Draft, Option<String>), ModelError> {
    let mut material = evidence(&model.desk, brief).await;
    let known = model.desk.context(Some(brief.project.clone()), brief.headline()).await;
    material["project"]["known"] = known.map(|context| context.text).unwrap_or_default().into();
    let (Written { result, mut steps, preview }, served) =
        model.structured(include_str!("../prompts/drafter.txt"), &material.to_string()).await?;
    // A small model lists what it was given as steps, and each step would stop for a signature.
    let mut given = brief.points.iter().map(|point| &point.text).chain(&brief.words);
    steps.retain(|step| !step.trim().is_empty());
    let is_a_copy = given.any(|text| steps.iter().skip(1).any(|step| letters(step) == letters(text)));
    let said =
        format!("{} {}", brief.project_name, Vec::from_iter(brief.points.iter().map(|point| &*point.text)).join(" "));
    // A lone step is not read out, so it must be the result. Leaving out some of several would make another plan.
    if steps.len() == 1
        || is_a_copy
        || steps.len() > MOST_STEPS
        || steps.iter().any(|step| step.chars().count() > LONGEST_STEP)
    {
        steps.clear();
    }
    let result = Some(result.trim().to_owned()).filter(|result| {
        let share = share_of_words(result, &said).min(share_of_words(&brief.headline(), result));
        result.chars().count() <= LONGEST_RESULT
            && share >= LEAST_SHARE
            && !makes_a_claim(result)
            && (negations(result) > 0) == (negations(&brief.headline()) > 0)
    });
    let preview = Some(preview).filter(|page| page.contains("</"));
    Ok((Draft { result, steps, preview, by: Some(model.supply.title()), warning: None }, served))
}

impl Brain {
    pub async fn run_drafting(self) {
        let (mut changes, mut begun, mut running) = (self.desk.changes(), HashSet::new(), JoinSet::new());
        loop {
            for (card, brief) in self.desk.briefs_to_draft().await.unwrap_or_default() {
                if begun.insert(card.clone()) {
                    running.spawn(self.clone().see_to(card, brief));
                }
            }
            while running.try_join_next().is_some() {}
            if changes.changed().await.is_err() {
                return;
            }
        }
    }

    /// No other model stands in for one that fails, since that could turn a usage limit into a bill.
    async fn see_to(self, card: String, brief: Brief) {
        let tell = |progress| drop(self.drafts.send(Drafting { job: brief.job.clone(), progress }));
        let project =
            self.desk.projects().await.unwrap_or_default().into_iter().find(|project| project.id == brief.project);
        let drafted = match self.model(Slot::Thinking, project.as_ref(), Some(&brief.job)) {
            Some(model) => {
                tell(Progress::Began);
                let undrafted = |error| Draft {
                    warning: Some(format!(
                        "No model drafted this, so it holds your own words. {}",
                        self.explain(&error)
                    )),
                    ..Draft::default()
                };
                draft(&model, &brief).await.map_or_else(undrafted, |(draft, _)| draft)
            }
            None => Draft::default(),
        };
        if drafted.warning.is_some() {
            tell(Progress::ModelFailed);
        }
        let outcome = self.desk.propose_drafted_pack(card.clone(), drafted).await;
        let was_taken_back = outcome.is_err() && self.desk.give_up_drafting(card).await == Ok(false);
        tell(if was_taken_back { Progress::TakenBack } else { Progress::Ended(outcome.map(Box::new)) });
    }
}
