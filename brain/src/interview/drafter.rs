//! Has the thinking model word a pack, and keeps only what stays true to the user's points.

use schemars::JsonSchema;
use serde::Deserialize;
use wilco_daemon::{spoken::share_of_words, tasks::Draft};
use wilco_model::{Brief, Card, JobId, Result};
use wilco_redact::letters;

use super::evaluator::evidence;
use crate::{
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
    pub job: JobId,
    pub(crate) progress: DraftProgress,
}

#[derive(Clone, Debug)]
pub enum DraftProgress {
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
    let mut material = evidence(&model.access, brief).await;
    let known = model.access.context(Some(brief.project.clone()), brief.headline()).await;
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
