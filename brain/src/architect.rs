//! The thinking model's pass over a project.

use futures_util::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::Deserialize;
use wilco_daemon::grounding::Architect;
use wilco_model::{Project, Slot};

use crate::Brain;

#[derive(Deserialize, JsonSchema)]
struct Note {
    claims: Vec<String>,
}

impl Architect for Brain {
    fn is_set_for(&self, project: &Project) -> bool {
        self.access.supply_for(Slot::Thinking, Some(project)).is_some_and(|(slot, _)| slot == Slot::Thinking)
    }

    fn describe(&self, project: Project, material: String) -> BoxFuture<'_, Result<String, String>> {
        let describe = async move {
            let model = self.model(Slot::Thinking, Some(&project), None).ok_or("No thinking model is set.")?;
            let answer = model.structured(include_str!("prompts/architect.txt"), &material).await;
            answer.map(|(Note { claims }, _)| claims.join("\n")).map_err(|error| self.explain(&error))
        };
        describe.boxed()
    }
}
