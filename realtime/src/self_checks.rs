//! Runs a self-check of every slot, one run at a time, and applies a new choice of models only if all of them pass.

use futures_util::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use ts_rs::TS;
use wilco_brain::Brain;
use wilco_daemon::{
    Daemon, Error, ErrorKind, Result,
    audit::Actor,
    settings::{Agent, Settings, Slot, Supply},
    supply::{Check, CheckOutcome, Choice, SlotStatus},
};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct CheckRun {
    pub state: RunState,
    #[ts(type = "string")]
    pub began_at: Timestamp,
    pub slots: Vec<SlotCheck>,
    /// Why a choice that passed could not be saved.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "CheckRunState")]
pub enum RunState {
    Running,
    Passed,
    /// It passed, and the choice is now in use.
    Applied,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SlotCheck {
    pub slot: Slot,
    pub title: String,
    /// Null until it has ended.
    pub check: Option<Check>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct ModelsView {
    pub slots: Vec<SlotStatus>,
    pub choice: Choice,
    /// The latest since Wilco started.
    pub run: Option<CheckRun>,
}

#[derive(PartialEq)]
enum Subject {
    Model(Slot, Box<Supply>),
    Agent(Box<Agent>),
}

#[derive(Clone)]
pub struct SelfChecks {
    daemon: Daemon,
    brain: Brain,
    run: watch::Sender<Option<CheckRun>>,
}

fn subjects(settings: &Settings) -> Vec<Subject> {
    let model =
        |slot| Some(Subject::Model(slot, settings.models.resolve(settings.models.bindings.of(slot)?).ok()?.into()));
    Slot::ALL
        .into_iter()
        .filter_map(model)
        .chain(settings.agent.clone().map(|agent| Subject::Agent(agent.into())))
        .collect()
}

impl SelfChecks {
    pub fn new(daemon: Daemon, brain: Brain) -> Self {
        Self { daemon, brain, run: watch::Sender::default() }
    }

    /// As they are for a project, if one is given.
    pub async fn view(&self, project: Option<&str>) -> Result<ModelsView> {
        let project = match project {
            Some(project) => Some(self.daemon.project(project).await?),
            None => None,
        };
        // The run is read first, so that the slots are never behind it.
        let run = self.run.borrow().clone();
        Ok(ModelsView { slots: self.daemon.slots(project.as_ref()).await, choice: self.daemon.choice(), run })
    }

    /// With no choice, it checks what is set. It goes on in the background.
    pub async fn begin(&self, choice: Option<Choice>, actor: Actor) -> Result<ModelsView> {
        let subjects = match &choice {
            Some(choice) => subjects(&self.daemon.settings_with(choice).await?),
            None => self.daemon.settings().require_valid().map(|()| subjects(&self.daemon.settings()))?,
        };
        self.announce(&subjects)?;
        tokio::spawn(self.clone().see_through(subjects, choice, actor));
        self.view(None).await
    }

    /// A key that is in use gives way only to one with which the slots that use it pass.
    pub async fn set_key(&self, name: String, value: String, actor: Actor) -> Result<()> {
        let before = subjects(&self.daemon.settings());
        let mut changed = subjects(&self.daemon.settings_with_key(&name, &value).await?);
        changed.retain(|subject| !before.is_empty() && !before.contains(subject));
        if !changed.is_empty() {
            self.announce(&changed)?;
            // On a task of its own, so that the run ends even if the request is dropped.
            let _ = tokio::spawn(self.clone().see_through(changed, None, actor.clone())).await;
            let slots = self.run.borrow().clone().map(|run| run.slots).unwrap_or_default();
            let refuses = |check: &Check| check.outcome == CheckOutcome::Failed;
            if let Some(SlotCheck { title, check, .. }) =
                slots.into_iter().find(|slot| slot.check.as_ref().is_none_or(refuses))
            {
                let problem = check.and_then(|check| check.problem).unwrap_or_default();
                let message = format!("The old key was kept, since {title} failed with the new one. {problem}");
                return Err(Error { kind: ErrorKind::Invalid, message });
            }
        }
        self.daemon.set_key(name, value, actor).await
    }

    /// Begins a run, unless one is under way.
    fn announce(&self, subjects: &[Subject]) -> Result<()> {
        let waiting = |subject: &Subject| match subject {
            Subject::Model(slot, supply) => SlotCheck { slot: *slot, title: supply.title(), check: None },
            Subject::Agent(agent) => SlotCheck { slot: Slot::Dev, title: agent.title(), check: None },
        };
        let new = CheckRun {
            state: RunState::Running,
            began_at: Timestamp::now(),
            slots: subjects.iter().map(waiting).collect(),
            problem: None,
        };
        let is_free = |run: &Option<CheckRun>| run.as_ref().is_none_or(|run| run.state != RunState::Running);
        if !self.run.send_if_modified(|run| is_free(run).then(|| *run = Some(new)).is_some()) {
            let message = "A self-check is already running. Wait for it to end.".into();
            return Err(Error { kind: ErrorKind::Conflict, message });
        }
        Ok(())
    }

    async fn see_through(self, subjects: Vec<Subject>, choice: Option<Choice>, actor: Actor) {
        // The first goes alone, since a small local server would otherwise keep it waiting past its limit.
        let mut checks = subjects.iter().enumerate().map(|(place, subject)| self.check(place, subject));
        let all_passed = join_all(checks.next()).await.into_iter().chain(join_all(checks).await).all(|passed| passed);
        let ended = match choice {
            _ if !all_passed => Ok(RunState::Failed),
            Some(choice) => self.daemon.apply_choice(&choice, actor).await.map(|()| RunState::Applied),
            None => Ok(RunState::Passed),
        };
        self.update(|run| match ended {
            Ok(state) => run.state = state,
            Err(error) => (run.state, run.problem) = (RunState::Failed, Some(error.message)),
        });
    }

    async fn check(&self, place: usize, subject: &Subject) -> bool {
        let check = match subject {
            Subject::Model(slot, supply) => {
                self.daemon.record_check(*slot, supply, self.brain.self_check(*slot, *supply.clone()).await).await
            }
            Subject::Agent(agent) => self.daemon.check_agent(agent).await,
        };
        let check = check.unwrap_or_else(|error| Check { problem: Some(error.message), ..Check::default() });
        let passed = check.outcome == CheckOutcome::Passed;
        self.update(|run| run.slots[place].check = Some(check));
        passed
    }

    fn update(&self, change: impl FnOnce(&mut CheckRun)) {
        self.run.send_modify(|run| _ = run.as_mut().map(change));
    }
}
