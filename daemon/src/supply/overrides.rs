//! A project's own models. The user sets them, never the repository, and the evaluator is not among them.

use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    projects::{self, Project},
    settings::{Binding, Slot, Supply},
    store::{Json, Tx},
};

/// Where these are null, the user's settings apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectModels {
    pub dialog: Option<Binding>,
    pub thinking: Option<Binding>,
    /// The model that the coding agent is asked for.
    pub dev_model: Option<String>,
    /// For each task. It outranks the one in the project's terms.
    pub cost_cap: Option<f64>,
}

const LONGEST_NAME: usize = 200;

impl ProjectModels {
    pub(super) fn of(&self, slot: Slot) -> Option<&Binding> {
        match slot {
            Slot::Dialog => self.dialog.as_ref(),
            Slot::Thinking => self.thinking.as_ref(),
            _ => None,
        }
    }
}

impl Daemon {
    pub async fn set_project_models(
        &self,
        project: String,
        mut models: ProjectModels,
        actor: Actor,
    ) -> Result<Project> {
        let (settings, invalid) = (self.settings(), |message: String| ErrorKind::Invalid.because(message));
        settings.require_valid().and(crate::error::require_short("choice", &models, LONGEST_NAME))?;
        for binding in models.dialog.iter().chain(&models.thinking) {
            let supply = settings.models.resolve(binding);
            if let Supply::Cli(_) =
                supply.map_err(|cause| invalid(format!("That model cannot be used: {cause}. Choose another.")))?
            {
                return Err(invalid("A project can only use a model behind an API. Choose an endpoint.".into()));
            }
        }
        models.dev_model.take_if(|model| model.trim().is_empty());
        if models.dev_model.is_some() && !settings.agent.as_ref().is_some_and(|agent| agent.preset().takes_a_model()) {
            return Err(invalid(
                "The coding agent that is set cannot be given a model. Choose it in the agent itself.".into(),
            ));
        }
        projects::Terms { cost_cap: models.cost_cap, ..Default::default() }.check(&[])?;
        let set = move |tx: &Tx<'_>| {
            let id = projects::find(tx, &project)?.id;
            tx.execute("UPDATE projects SET models = ? WHERE id = ?", params![Json(&models), id])?;
            audit::append(
                tx,
                audit::LEDGER,
                &actor,
                "project_models",
                json!({"project": id, "digest": audit::digest(&models)}),
            )?;
            projects::find(tx, &id)
        };
        self.store.write(set).await
    }
}
