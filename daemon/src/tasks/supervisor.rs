//! Starts queued tasks and signed merges, stops tasks that should not run, and lets old ones lapse.

use std::{collections::HashMap, time::Duration};

use tokio::task::{AbortHandle, JoinError, JoinSet};
use wilco_agents::confine::wait_until_empty;

use super::{
    Hold, Step, Task, TaskState, amend, find, holds,
    merge::{Watched, combining, landing},
    pack::hours,
    runner::{Setback, run_round},
    settling::settle,
    take_step, unfinished,
};
use crate::{Daemon, Result, audit::Actor, cards, settings, store::Tx, word_for};

/// How often the clock is looked at, and a failed look repeated.
const TICK: Duration = Duration::from_secs(30);
const STOP_PATIENCE: Duration = Duration::from_secs(5);
const TO_BE_RESUMED: &str = "Wilco was stopped. The task goes on at the next start.";

#[derive(Default)]
struct Rounds {
    running: JoinSet<Result<(), Setback>>,
    by_task: HashMap<String, AbortHandle>,
}

enum Job {
    Round(Box<settings::Agent>),
    Combine,
    Merge,
}

impl Daemon {
    /// Runs tasks until `stop`. Those that are cut short are marked, and go on at the next start.
    pub async fn run_tasks(&self, stop: impl Future<Output = ()>) {
        let (mut changes, mut rounds, mut stop) = (self.changes(), Rounds::default(), std::pin::pin!(stop));
        let (mut watched, mut tick) = (Watched::new(), tokio::time::interval(TICK));
        tick.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        // Before anything ages: a task may have been merged while Wilco was not running.
        let mut ticked = true;
        loop {
            if std::mem::take(&mut ticked)
                && let Err(error) = self.notice_merges(&mut watched).await
            {
                tracing::error!(%error);
            }
            changes.mark_unchanged();
            if let Err(error) = self.age().await.and(self.reconcile(&mut rounds).await) {
                tracing::error!(%error);
            }
            tokio::select! {
                () = &mut stop => return self.wind_down(rounds).await,
                _ = changes.changed() => {}
                _ = tick.tick() => ticked = true,
                Some(ended) = rounds.running.join_next_with_id() => {
                    let round = ended.as_ref().map_or_else(JoinError::id, |(round, _)| *round);
                    let task = rounds.by_task.extract_if(|_, handle| handle.id() == round).next();
                    let outcome = match ended {
                        Ok((_, outcome)) => Some(outcome),
                        Err(error) if error.is_cancelled() => None,
                        Err(_) => Some(Err(Setback::Failed("Wilco crashed while running it. Retry, and please report it.".into()))),
                    };
                    if let Some((task, _)) = task && let Err(error) = self.end_round(task, outcome).await {
                        tracing::error!(%error);
                    }
                }
            }
        }
    }

    /// One that cannot be marked in time goes on all the same, as after a crash.
    async fn wind_down(&self, mut rounds: Rounds) {
        rounds.running.shutdown().await;
        let mark = async |id: String| {
            self.end_round(id.clone(), None).await?;
            let explain = move |tx: &Tx<'_>| match find(tx, &id)?.state {
                TaskState::Queued => amend(tx, &id, |task| task.reason = Some(TO_BE_RESUMED.into())).map(drop),
                _ => Ok(()),
            };
            self.store.write(explain).await
        };
        for id in rounds.by_task.into_keys() {
            if let Ok(Err(error)) = tokio::time::timeout(STOP_PATIENCE, mark(id)).await {
                tracing::error!(%error);
            }
        }
    }

    /// Expires old packs, and sets aside tasks that have waited too long for the user.
    pub(super) async fn age(&self) -> Result<()> {
        // Invalid settings may hide a longer limit.
        let limit = self.settings().problem.is_none().then(|| hours(self.settings().params.park_aging_hours));
        let age = move |tx: &Tx<'_>| {
            let too_old = |task: &Task| limit.is_some_and(|limit| tx.now.duration_since(task.updated_at) > limit);
            let lapsed: Vec<Task> = unfinished(tx)?
                .into_iter()
                .filter(|t| too_old(t) && !t.kept && t.state.after(Step::Lapse).is_some())
                .collect();
            lapsed.iter().try_for_each(|task| holds::hold(tx, &task.id, Hold::Lapsed).map(drop))?;
            Ok(cards::expire(tx)? + lapsed.len())
        };
        if self.store.write_quietly(age).await? > 0 {
            self.store.announce_change();
        }
        Ok(())
    }

    /// Makes what is running match what the database says.
    async fn reconcile(&self, rounds: &mut Rounds) -> Result<()> {
        let tasks = self.store.read(unfinished).await?;
        for (id, round) in &rounds.by_task {
            if !tasks.iter().any(|task| task.id == *id && (task.has_agent() || task.state == TaskState::Merging)) {
                round.abort();
            }
        }
        let active = |task: &&Task| task.has_agent() || rounds.by_task.contains_key(&task.id);
        let mut busy: Vec<Task> = tasks.iter().filter(active).cloned().collect();
        for task in tasks {
            let merges_there =
                |other: &Task| other.state == TaskState::Merging && other.pack.project == task.pack.project;
            match task.state {
                _ if rounds.by_task.contains_key(&task.id) => {}
                TaskState::Running | TaskState::CancelRequested => self.end_round(task.id, None).await?,
                // Invalid settings may hide how its checks are to be confined.
                TaskState::Merging if self.settings().problem.is_some() => {}
                TaskState::Merging if !busy.iter().any(merges_there) => busy.push(self.start(task, Job::Merge, rounds)),
                TaskState::Queued => match self.job_for(&task, &busy) {
                    Ok(job) => busy.push(self.dispatch(task.id, job, rounds).await?),
                    Err(reason) if task.reason.as_ref() == Some(&reason) => {}
                    Err(reason) => {
                        drop(self.store.write(move |tx| amend(tx, &task.id, |task| task.reason = Some(reason))).await?)
                    }
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// What to run, or why the task must wait. A parked task holds up its own project only.
    fn job_for(&self, task: &Task, busy: &[Task]) -> Result<Job, String> {
        self.settings().require_valid().map_err(|error| error.message)?;
        let running = busy.iter().filter(|other| !other.work.parked).count();
        let reason = match &self.settings().agent {
            _ if !self.settings().dispatch_enabled => "Dispatch is switched off under [gate0] in config.toml.",
            _ if task.work.combining => return Ok(Job::Combine),
            None => "No coding agent is set. Choose one on the Models page, or under [models.dev] in config.toml.",
            _ if busy.iter().any(|other| other.pack.project == task.pack.project) => {
                "Another task is running in this project."
            }
            _ if running >= self.settings().params.parallel_tasks.get().into() => {
                "As many tasks are running as may run at once."
            }
            Some(agent) => {
                let model = task.pack.agent_model.clone().filter(|_| agent.preset().takes_a_model());
                let agent = agent.clone().with_model(model);
                return self
                    .may_spend_on_agent(&agent)
                    .and(self.require_currency_of(task))
                    .map(|()| Job::Round(agent.into()))
                    .map_err(|error| error.message);
            }
        };
        Err(reason.to_owned())
    }

    async fn dispatch(&self, id: String, job: Job, rounds: &mut Rounds) -> Result<Task> {
        let task = self.store.write(move |tx| take_step(tx, &id, Step::Dispatch, None, &Actor::daemon())).await?;
        Ok(self.start(task, job, rounds))
    }

    fn start(&self, task: Task, job: Job, rounds: &mut Rounds) -> Task {
        tracing::info!(task = task.id, round = task.round, state = word_for(&task.state), "A run begins.");
        let (daemon, own) = (self.clone(), task.clone());
        let running = rounds.running.spawn(async move {
            match job {
                Job::Round(agent) => run_round(&daemon, &own, &agent).await,
                Job::Combine => combining::run(&daemon, &own).await,
                Job::Merge => landing::run(&daemon, &own).await,
            }
        });
        rounds.by_task.insert(task.id.clone(), running);
        task
    }

    async fn end_round(&self, id: String, outcome: Option<Result<(), Setback>>) -> Result<()> {
        wait_until_empty(&self.home.cell(&id)).await;
        let task = self.store.write(move |tx| settle(tx, &id, outcome).and_then(|()| find(tx, &id))).await?;
        tracing::info!(task = task.id, round = task.round, state = word_for(&task.state), "A run has ended.");
        Ok(())
    }
}
