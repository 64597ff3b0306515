//! Runs a self-check of every slot, one run at a time, and applies a new choice of models only if all of them pass.

use std::sync::Arc;

use futures_util::future::join_all;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use wilco_model::Slot;

use crate::{
    ErrorKind, Result,
    audit::Actor,
    projects,
    settings::{AgentSettings, Settings, Supply},
    supply::{CheckOutcome, EndpointForm, FoundEndpoint, ModelChoice, SelfCheck, SlotStatus},
    tasks::Tasks,
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckRun {
    pub state: CheckRunState,
    #[schemars(with = "String")]
    pub began_at: Timestamp,
    pub slots: Vec<SlotCheck>,
    /// Why a choice that passed could not be saved.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckRunState {
    Running,
    Passed,
    /// It passed, and the choice is now in use.
    Applied,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SlotCheck {
    pub slot: Slot,
    pub title: String,
    /// Null until it has ended.
    pub check: Option<SelfCheck>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ModelsView {
    pub slots: Vec<SlotStatus>,
    pub choice: ModelChoice,
    /// The latest since Wilco started.
    pub run: Option<CheckRun>,
}

/// Makes a real call to a model, which the daemon does not talk to itself.
pub trait ModelChecker: Send + Sync {
    fn check(&self, slot: Slot, supply: Supply) -> futures_util::future::BoxFuture<'_, SelfCheck>;
}

#[derive(PartialEq)]
enum Checked {
    Model(Slot, Box<Supply>),
    Agent(Box<AgentSettings>),
}

#[derive(Clone)]
pub struct SelfChecks {
    /// It checks the coding agent, and has the settings and the supplies.
    tasks: Tasks,
    models: Arc<dyn ModelChecker>,
    run: watch::Sender<Option<CheckRun>>,
}

fn checked_in(settings: &Settings) -> Vec<Checked> {
    let model =
        |slot| Some(Checked::Model(slot, settings.models.resolve(settings.models.bindings.of(slot)?).ok()?.into()));
    Slot::ALL
        .into_iter()
        .filter_map(model)
        .chain(settings.agent.clone().map(|agent| Checked::Agent(agent.into())))
        .collect()
}

impl SelfChecks {
    pub(crate) fn new(tasks: Tasks, models: Arc<dyn ModelChecker>) -> Self {
        Self { tasks, models, run: watch::Sender::default() }
    }

    /// As they are for a project, if one is given.
    pub async fn view(&self, project: Option<&str>) -> Result<ModelsView> {
        let project = match project {
            Some(project) => Some(projects::named(&self.tasks.store, project).await?),
            None => None,
        };
        // The run is read first, so that the slots are never behind it.
        let run = self.run.borrow().clone();
        Ok(ModelsView {
            slots: self.tasks.supplies.slots(project.as_ref()).await,
            choice: self.tasks.supplies.choice(),
            run,
        })
    }

    /// With no choice, it checks what is set. It goes on in the background.
    pub async fn begin(&self, choice: Option<ModelChoice>, actor: Actor) -> Result<ModelsView> {
        let all = match &choice {
            Some(choice) => checked_in(&self.tasks.supplies.settings_with(choice).await?),
            None => self.tasks.settings.get().require_valid().map(|()| checked_in(&self.tasks.settings.get()))?,
        };
        self.begin_run(&all)?;
        tokio::spawn(self.clone().run_checks(all, choice, actor));
        self.view(None).await
    }

    /// A key that is in use gives way only to one with which the slots that use it pass.
    pub async fn set_key(&self, name: String, value: String, actor: Actor) -> Result<()> {
        let tried = self.tasks.settings.settings_with_key(&name, &value).await?;
        self.require_to_pass(&tried, "key", &actor).await?;
        self.tasks.settings.set_key(name, value, actor).await
    }

    /// Adds or changes it. One that is in use changes only if the slots that use it still pass.
    pub async fn save_endpoint(&self, name: String, form: EndpointForm, actor: Actor) -> Result<FoundEndpoint> {
        let edit = self.tasks.supplies.endpoint_edit(&name, form)?;
        self.require_to_pass(&self.tasks.supplies.settings_after(&edit).await?, "endpoint", &actor).await?;
        self.tasks.supplies.apply_endpoint_edit(edit, actor).await
    }

    /// Checks the slots that `tried` would change. `what` is the thing that changes them.
    async fn require_to_pass(&self, tried: &Settings, what: &str, actor: &Actor) -> Result<()> {
        let (before, mut changed) = (checked_in(&self.tasks.settings.get()), checked_in(tried));
        changed.retain(|subject| !before.is_empty() && !before.contains(subject));
        if changed.is_empty() {
            return Ok(());
        }
        self.begin_run(&changed)?;
        // On a task of its own, so that the run ends even if the request is dropped.
        let _ = tokio::spawn(self.clone().run_checks(changed, None, actor.clone())).await;
        let slots = self.run.borrow().clone().map(|run| run.slots).unwrap_or_default();
        let refuses = |check: &SelfCheck| check.outcome == CheckOutcome::Failed;
        slots.into_iter().find(|slot| slot.check.as_ref().is_none_or(refuses)).map_or(Ok(()), |failed| {
            let (title, problem) = (failed.title, failed.check.and_then(|check| check.problem).unwrap_or_default());
            Err(ErrorKind::Invalid
                .because(format!("The old {what} was kept, since {title} failed with the new one. {problem}")))
        })
    }

    /// Begins a run, unless one is under way.
    fn begin_run(&self, all: &[Checked]) -> Result<()> {
        let waiting = |subject: &Checked| match subject {
            Checked::Model(slot, supply) => SlotCheck { slot: *slot, title: supply.title(), check: None },
            Checked::Agent(agent) => SlotCheck { slot: Slot::Dev, title: agent.title(), check: None },
        };
        let new = CheckRun {
            state: CheckRunState::Running,
            began_at: self.tasks.store.now(),
            slots: all.iter().map(waiting).collect(),
            problem: None,
        };
        let is_free = |run: &Option<CheckRun>| run.as_ref().is_none_or(|run| run.state != CheckRunState::Running);
        if !self.run.send_if_modified(|run| is_free(run).then(|| *run = Some(new)).is_some()) {
            return Err(ErrorKind::Conflict.because("A self-check is already running. Wait for it to end."));
        }
        Ok(())
    }

    async fn run_checks(self, all: Vec<Checked>, choice: Option<ModelChoice>, actor: Actor) {
        // The first goes alone, since a small local server would otherwise keep it waiting past its limit.
        let mut checks = all.iter().enumerate().map(|(place, subject)| self.check(place, subject));
        let all_passed = join_all(checks.next()).await.into_iter().chain(join_all(checks).await).all(|passed| passed);
        let ended = match choice {
            _ if !all_passed => Ok(CheckRunState::Failed),
            Some(choice) => self.tasks.supplies.apply_choice(&choice, actor).await.map(|()| CheckRunState::Applied),
            None => Ok(CheckRunState::Passed),
        };
        self.update(|run| match ended {
            Ok(state) => run.state = state,
            Err(error) => (run.state, run.problem) = (CheckRunState::Failed, Some(error.message)),
        });
    }

    async fn check(&self, place: usize, subject: &Checked) -> bool {
        let check = match subject {
            Checked::Model(slot, supply) => {
                self.tasks.supplies.record_check(*slot, supply, self.models.check(*slot, *supply.clone()).await).await
            }
            Checked::Agent(agent) => self.tasks.check_agent(agent).await,
        };
        let check = check.unwrap_or_else(|error| SelfCheck { problem: Some(error.message), ..SelfCheck::default() });
        let passed = check.outcome == CheckOutcome::Passed;
        self.update(|run| run.slots[place].check = Some(check));
        passed
    }

    fn update(&self, change: impl FnOnce(&mut CheckRun)) {
        self.run.send_modify(|run| _ = run.as_mut().map(change));
    }
}
