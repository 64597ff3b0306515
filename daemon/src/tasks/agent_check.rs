//! The dev slot's self-check: the agent starts in its sandbox, in an empty folder, and answers one prompt.

use std::{
    fs,
    time::{Duration, Instant},
};

use wilco_agents::{
    Agent, AgentError, AgentEvent, AgentSession, Ending,
    confine::{Cell, Network, Sandbox, remove_tree},
};
use wilco_model::{Project, ProjectId, Slot, TaskId};

use super::{Tasks, confinement::furnish_for_agent};
use crate::{
    Error, Result,
    costs::Purpose,
    new_id, settings,
    supply::{CheckOutcome, SelfCheck},
};

const LIMIT: Duration = Duration::from_secs(120);
const PROMPT: &str = "This is a connection check. Use no tool, and reply with the one word: ready";

impl Tasks {
    pub async fn check_agent(&self, chosen: &settings::AgentSettings) -> Result<SelfCheck> {
        let (name, began) = (TaskId::from(format!("check-{}", new_id(8))), Instant::now());
        let project = Project { id: ProjectId::from(&*name), path: self.home.root().to_owned(), ..Project::default() };
        let folders = [self.home.worktree(&name), self.home.cell(&name), self.home.caches(&project.id)];
        folders.iter().try_for_each(fs::create_dir_all).map_err(|cause| Error::disk(self.home.root(), cause))?;
        let mut cell = Cell { network: Network::Open, ..self.cell(Sandbox::None, &project, &[], &name) };
        for sandbox in Sandbox::candidates(self.settings.get().sandbox.kind) {
            if (Cell { sandbox, ..cell.clone() }).try_from_inside(&[]).await.is_ok() {
                cell.sandbox = sandbox;
                break;
            }
        }
        let late = |_| Err(AgentError::Reported(format!("no answer in {} seconds", LIMIT.as_secs())));
        let outcome = tokio::time::timeout(LIMIT, self.prompt_once(chosen, cell)).await.unwrap_or_else(late);
        wilco_agents::confine::wait_until_empty(&folders[1]).await;
        let _ = folders.map(|folder| remove_tree(&folder));
        let check = SelfCheck {
            outcome: match outcome {
                Ok(_) => CheckOutcome::Passed,
                Err(AgentError::Limited(_)) => CheckOutcome::Limited,
                Err(_) => CheckOutcome::Failed,
            },
            problem: outcome
                .as_ref()
                .err()
                .map(|error| format!("It did not work: {error}. Check that it is installed and logged in.")),
            served: outcome.ok().flatten(),
            ms: began.elapsed().as_millis() as u32,
            ..SelfCheck::default()
        };
        self.supplies.record_agent_check(chosen, check).await
    }

    /// Returns the model that its server named.
    async fn prompt_once(
        &self,
        chosen: &settings::AgentSettings,
        mut cell: Cell,
    ) -> Result<Option<String>, AgentError> {
        let (worktree, confined) = (cell.worktree.clone(), cell.sandbox != Sandbox::None);
        let session = AgentSession { repository: worktree.clone(), worktree, resume: None, confined };
        furnish_for_agent(&mut cell, chosen, &session);
        let argv = [chosen.command.clone(), chosen.preset().arguments(&cell, chosen.model.as_deref(), None)].concat();
        let (mut agent, mut served) = (Agent::start(&cell, chosen.preset().protocol, &argv, session).await?, None);
        agent.prompt(PROMPT);
        loop {
            match agent.next().await? {
                AgentEvent::Asks(request, _) => drop(agent.refuse(request, "This is only a connection check.")),
                AgentEvent::Served(model) => served = Some(model),
                AgentEvent::Used(usage) => {
                    let _ = self
                        .charge_for_agent(chosen, Purpose { slot: Slot::Dev, ..Purpose::default() }, Some(usage))
                        .await;
                }
                AgentEvent::ActedUnasked(_) => return Err(AgentError::Protocol("it acted without asking".into())),
                AgentEvent::TurnEnded(Ending::GaveUp(reason)) => return Err(AgentError::Reported(reason)),
                AgentEvent::TurnEnded(Ending::Finished) => return Ok(served),
                _ => {}
            }
        }
    }
}
