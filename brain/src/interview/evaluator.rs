//! The second opinion. It is given the evidence, and nothing that the dialog model said or thought about it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{BrainAccess, supply::family_of};
use wilco_model::{Brief, ChecklistItem, Opinion};

use crate::model::{Model, ModelError};

const MOST_DOUBTS: usize = 3;
const LONGEST_QUESTION: usize = 200;

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    ready: bool,
    #[serde(default)]
    doubts: Vec<Doubt>,
}

#[derive(Deserialize, JsonSchema)]
struct Doubt {
    /// One of the checklist's items.
    #[serde(default)]
    item: String,
    question: String,
}

pub struct Judgement {
    pub opinion: Opinion,
    /// The gravest doubt, as one question.
    pub question: Option<(ChecklistItem, String)>,
    pub served: Option<String>,
}

pub async fn evidence(access: &BrainAccess, brief: &Brief) -> Value {
    let summary = access.manifest(&brief.project).await.ok().flatten().unwrap_or_default().summary;
    json!({
        "kind": brief.kind,
        "checklist": ChecklistItem::checklist(brief.kind),
        "points": brief.points,
        "users_own_words": brief.words,
        "project": {"name": brief.project_name, "facts": summary},
    })
}

pub async fn judge(model: &Model, brief: &Brief) -> Result<Judgement, ModelError> {
    let evidence = evidence(&model.access, brief).await.to_string();
    let (Verdict { ready, mut doubts }, served) =
        model.structured(include_str!("../prompts/evaluator.txt"), &evidence).await?;
    // A gateway may have handed the call to the very family that it was to be a check on.
    if let Some((served, family)) = served.clone().zip(model.supply.family())
        && family_of(&served).is_some_and(|observed| observed != family)
    {
        return Err(ModelError::OtherFamily { served, family });
    }
    doubts.retain(|doubt| !ready && (1..=LONGEST_QUESTION).contains(&doubt.question.trim().chars().count()));
    doubts.truncate(MOST_DOUBTS);
    let checklist = ChecklistItem::checklist(brief.kind);
    let question = doubts.first().map(|Doubt { item, question }| {
        let named = checklist.iter().find(|known| json!(known) == item.to_lowercase());
        (
            *named.unwrap_or(&checklist[0]),
            question.split_inclusive(['?', '？']).next().unwrap_or_default().trim().to_owned(),
        )
    });
    let (model, doubts) = (model.supply.title(), doubts.into_iter().map(|doubt| doubt.question).collect());
    Ok(Judgement {
        opinion: if ready { Opinion::Ready { model } } else { Opinion::Doubtful { model, doubts } },
        question,
        served,
    })
}
