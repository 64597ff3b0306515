//! A project's own models. The user sets them, never the repository, and the evaluator is not among them.

use serde_json::json;
use wilco_model::{Project, ProjectModels, Terms, require_short};

use super::Supplies;
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    projects::{self, check_terms},
    settings::Supply,
    store::Tx,
};

const LONGEST_NAME: usize = 200;

impl Supplies {
    pub async fn set_project_models(
        &self,
        project: String,
        mut models: ProjectModels,
        actor: Actor,
    ) -> Result<Project> {
        let (settings, invalid) = (self.settings.get(), |message: String| ErrorKind::Invalid.because(message));
        settings.require_valid().and(require_short("choice", &models, LONGEST_NAME))?;
        for binding in models.dialog.iter().chain(&models.thinking) {
            let supply = settings.models.resolve(binding);
            if let Supply::Cli(_) =
                supply.map_err(|cause| invalid(format!("That model cannot be used: {cause}. Choose another.")))?
            {
                return Err(invalid("A project can only use a model behind an API. Choose an endpoint.".into()));
            }
        }
        models.dev_model.take_if(|model| model.trim().is_empty());
        let named = models.agent.as_deref().filter(|name| !name.trim().is_empty());
        models.agent = named.map(|name| settings.require_agent(name)).transpose()?.and_then(|it| it.own_name.clone());
        let agent = settings.agent_named(models.agent.as_deref());
        if models.dev_model.is_some() && !agent.is_some_and(|agent| agent.preset().takes_a_model()) {
            return Err(invalid(
                "The coding agent that is set cannot be given a model. Choose it in the agent itself.".into(),
            ));
        }
        check_terms(&Terms { cost_cap: models.cost_cap, ..Default::default() }, &[])?;
        let set = move |tx: &Tx<'_>| {
            let id = projects::find(tx, &project)?.id;
            projects::set_models(tx, &id, &models)?;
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
