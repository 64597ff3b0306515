//! A real call for a slot, of the same shape as its work.

use std::time::Instant;

use futures_util::{FutureExt, future::BoxFuture};
use wilco_daemon::{
    costs::Purpose,
    self_checks::ModelChecker,
    settings::Supply,
    supply::{CheckOutcome, SelfCheck},
};
use wilco_model::{Brief, ChecklistItem, Point, Slot};

use crate::{
    Brain, distiller,
    interview::{drafter, evaluator},
    model::{Message, Model, ModelError, WarmProcess},
};

const GREETING: &str = "This is a connection check. Call no tool, and say that you are ready.";
const NO_TOOLS: &str = "This model cannot call tools, so it only talks. Notes and the checklist work without it.";
const ACCOUNT: &str = "I added the greeting. I chose to keep the old function name because scripts call it.";

fn sample() -> Brief {
    let points = [
        (ChecklistItem::Goal, "Add a --version flag"),
        (ChecklistItem::Acceptance, "It prints the version from the manifest, and exits 0"),
    ];
    Brief {
        project_name: "sample".into(),
        words: points.map(|(_, text)| text.to_owned()).into(),
        points: points.map(|(item, text)| Point { item, text: text.into() }).into(),
        ..Brief::default()
    }
}

/// Returns the model that the server named.
async fn try_out(model: &Model) -> Result<Option<String>, ModelError> {
    match model.purpose.slot {
        Slot::Thinking => Ok(drafter::draft(model, &sample()).await?.1),
        Slot::Cheap => Ok(distiller::distil(model, ACCOUNT, 1).await?.1),
        Slot::Evaluator => Ok(evaluator::judge(model, &sample()).await?.served),
        Slot::Dialog | Slot::Dev => {
            let warm_process = WarmProcess::default();
            model.get_ready(&warm_process).await;
            let mut answer = model.reply(&[Message::User(GREETING.into())], &warm_process, None).await?;
            while answer.next_words().await?.is_some() {}
            let served = answer.served();
            answer.into_calls();
            Ok(served)
        }
    }
}

impl ModelChecker for Brain {
    fn check(&self, slot: Slot, supply: Supply) -> BoxFuture<'_, SelfCheck> {
        self.self_check(slot, supply).boxed()
    }
}

impl Brain {
    async fn self_check(&self, slot: Slot, supply: Supply) -> SelfCheck {
        let (began, model) = (Instant::now(), self.model_on(supply, Purpose { slot, ..Purpose::default() }));
        let outcome = try_out(&model).await;
        let check = SelfCheck { ms: began.elapsed().as_millis() as u32, ..SelfCheck::default() };
        match outcome {
            Ok(served) => {
                let problem = (slot == Slot::Dialog && model.lacks_tools()).then(|| NO_TOOLS.to_owned());
                SelfCheck { outcome: CheckOutcome::Passed, served, problem, ..check }
            }
            Err(error) => {
                let is_a_limit = error.is_a_limit() || matches!(error, ModelError::OverBudget(_));
                let outcome = if is_a_limit { CheckOutcome::Limited } else { CheckOutcome::Failed };
                SelfCheck { outcome, problem: Some(error.to_string()), ..check }
            }
        }
    }
}
