//! Starts and stops runs, so that what is running matches what the stored tasks say.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use tokio::task::{AbortHandle, JoinError, JoinSet};
use wilco_agents::confine::wait_until_empty;
use wilco_model::{Reason, Run, Setback, Task, TaskId, TaskState, Topic, word_for};

use super::{
    Tasks,
    events::{apply, apply_to},
    machine::Event,
    merge::Watched,
    pack::hours,
    runner, table,
};
use crate::{Error, Result, audit::Actor, clock, settings, store::Tx};

/// How often finished tasks are looked for in their targets, and a failed pass is repeated.
const TICK: Duration = Duration::from_secs(30);
/// How long a shutdown waits for each task to be marked.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Runs {
    running: JoinSet<Result<()>>,
    by_task: HashMap<TaskId, AbortHandle>,
}

impl Tasks {
    /// Runs tasks until `stop`. Those that are cut short are marked, and go on at the next start.
    pub async fn run_tasks(&self, stop: impl Future<Output = ()>) {
        let (mut changes, mut stop) = (self.store.changes(&[Topic::Tasks, Topic::Settings]), std::pin::pin!(stop));
        let mut any_write = self.store.changes(&Topic::ALL);
        let (mut runs, mut watched, mut looked_at) = (Runs::default(), Watched::new(), None::<Instant>);
        loop {
            // Before anything lapses: a task may have been merged while Wilco was not running.
            if looked_at.is_none_or(|at| at.elapsed() >= TICK) {
                looked_at = Some(Instant::now());
                log_failure(self.notice_merges(&mut watched).await);
            }
            let _ = (changes.take(), any_write.take());
            let pass = log_failure(self.reconcile(&mut runs).await);
            let deadline = pass.flatten();
            let until_tick = TICK.saturating_sub(looked_at.map(|at| at.elapsed()).unwrap_or_default());
            tokio::select! {
                () = &mut stop => return self.wind_down(runs).await,
                _ = changes.next() => {}
                // A write that succeeds shows that a full disk has room again.
                _ = any_write.next(), if pass.is_none() => {}
                () = tokio::time::sleep(clock::wait_until(deadline, self.store.now(), until_tick)) => {}
                Some(ended) = runs.running.join_next_with_id() => {
                    let run = ended.as_ref().map_or_else(JoinError::id, |(run, _)| *run);
                    let setback = match ended {
                        Ok((_, outcome)) => outcome.err().map(Setback::from),
                        Err(error) => error.is_panic().then_some(Setback::Failed(Reason::Crashed)),
                    };
                    let ended = runs.by_task.extract_if(|_, handle| handle.id() == run).next();
                    if let Some((task, _)) = ended {
                        log_failure(self.end_run(task, setback, false).await);
                    }
                }
            }
        }
    }

    /// A task that cannot be marked in time goes on all the same, as after a crash.
    async fn wind_down(&self, mut runs: Runs) {
        runs.running.shutdown().await;
        for id in runs.by_task.into_keys() {
            log_failure(tokio::time::timeout(STOP_PATIENCE, self.end_run(id, None, true)).await.unwrap_or(Ok(())));
        }
    }

    /// Lets tasks lapse. Returns those that are still open, and when the next would lapse.
    pub(super) async fn tick(&self) -> Result<(Vec<Task>, Option<Timestamp>)> {
        let settings = self.settings.get();
        // Invalid settings may hide a longer limit.
        let patience = settings.problem.is_none().then(|| hours(settings.params.park_aging_hours));
        let tick = move |tx: &Tx<'_>| {
            let each = table::unfinished(tx)?
                .into_iter()
                .map(|task| apply_to(tx, task, Event::Tick { patience }, &Actor::daemon()));
            let (tasks, deadlines): (Vec<_>, Vec<_>) = each.collect::<Result<_>>()?;
            Ok((tasks, deadlines.into_iter().flatten().min()))
        };
        self.store.write(tick).await
    }

    /// Returns when a task would next lapse.
    async fn reconcile(&self, runs: &mut Runs) -> Result<Option<Timestamp>> {
        let (tasks, deadline) = self.tick().await?;
        for (id, run) in &runs.by_task {
            if !tasks.iter().any(|task| task.id == *id && task.work.run.as_ref().is_some_and(Run::is_going)) {
                run.abort();
            }
        }
        let mut busy = Vec::from_iter(
            tasks.iter().filter(|task| task.has_agent() || runs.by_task.contains_key(&task.id)).cloned(),
        );
        for task in tasks.iter().cloned() {
            let merges_there =
                |other: &Task| other.state == TaskState::Merging && other.pack.project == task.pack.project;
            match task.state {
                _ if runs.by_task.contains_key(&task.id) => {}
                _ if task.has_a_run_to_end() => self.end_run(task.id, None, false).await?,
                // Invalid settings may hide how its checks are to be confined.
                _ if task.is_landing() && self.settings.get().problem.is_some() => {}
                _ if task.work.merge.keeping.is_some() => drop(self.start(&task.id, None, runs).await?),
                TaskState::Merging if !busy.iter().any(merges_there) => {
                    busy.push(self.start(&task.id, None, runs).await?)
                }
                TaskState::ReviewApprovedWaitingMerge
                    if task.work.merge.overtaken && !task.kept && !tasks.iter().any(merges_there) =>
                {
                    self.catch_up(&task.id).await?
                }
                TaskState::Queued => {
                    match self.predecessor_of(&task).await?.map_or_else(|| self.agent_for(&task, &busy), Err) {
                        Err(Reason::PredecessorVoid { .. }) => drop(self.tell(&task.id, Event::PredecessorVoid).await?),
                        Ok(agent) => busy.push(self.start(&task.id, agent, runs).await?),
                        Err(reason) if task.work.reason.as_ref() == Some(&reason) => {}
                        Err(reason) => drop(self.tell(&task.id, Event::Wait(reason)).await?),
                    }
                }
                _ => {}
            }
        }
        Ok(deadline)
    }

    /// Combines it with what was delivered. Whatever keeps it from that is shown where the user would sign.
    async fn catch_up(&self, id: &TaskId) -> Result<()> {
        if !self.combine(id.clone(), Actor::daemon()).await.is_ok_and(|task| task.is_combining) {
            self.tell(id, Event::Overtaken(false)).await?;
        }
        Ok(())
    }

    /// Why the task that it follows keeps it from starting, if it does.
    async fn predecessor_of(&self, Task { pack, work, .. }: &Task) -> Result<Option<Reason>> {
        let Some(id) = pack.after.clone().filter(|_| work.checkout.base.is_none()) else { return Ok(None) };
        let task = id.to_string();
        Ok(match self.task(id).await?.state {
            TaskState::TaskDone => None,
            TaskState::CancelSettled => (!work.agent.starts_alone).then_some(Reason::PredecessorVoid { task }),
            _ => Some(Reason::WaitingForTask { task }),
        })
    }

    /// The agent for a queued task, or why it must wait. Runs that only verify take none, and do not wait for those that do.
    fn agent_for(&self, task: &Task, busy: &[Task]) -> Result<Option<settings::AgentSettings>, Reason> {
        let (settings, in_words) = (self.settings.get(), |error: Error| Reason::Other(error.message));
        settings.require_valid().map_err(in_words)?;
        let only_verifies = |task: &Task| task.work.merge.combining || task.work.agent.by_hand || task.is_landing();
        let running =
            busy.iter().filter(|other| !other.work.agent.parked && only_verifies(other) == only_verifies(task));
        let agent = match &task.work.agent.wait {
            _ if !settings.dispatch_enabled => return Err(Reason::DispatchOff),
            Some(wait) => return Err(Reason::WaitingForReset { time: wait.time.clone() }),
            None if only_verifies(task) => None,
            None => Some(self.agent_of(task)?),
        };
        if running.count() >= settings.params.parallel_tasks.get().into() {
            return Err(Reason::TooManyRunning);
        }
        let may_spend = |agent| self.may_spend_on_agent(agent).and(self.require_currency_of(task));
        agent.iter().try_for_each(may_spend).map(|()| agent.clone()).map_err(in_words)
    }

    async fn start(&self, id: &TaskId, agent: Option<settings::AgentSettings>, runs: &mut Runs) -> Result<Task> {
        let task = self.tell(id, Event::Start(agent.as_ref().map(Into::into))).await?;
        tracing::info!(task = &*task.id, round = task.round, state = word_for(&task.state), "A run begins.");
        runs.by_task.insert(id.clone(), runs.running.spawn(runner::run(self.clone(), task.clone(), agent)));
        Ok(task)
    }

    /// `setback` is what kept the runner from answering its operation.
    async fn end_run(&self, id: TaskId, setback: Option<Setback>, is_shutdown: bool) -> Result<()> {
        wait_until_empty(&self.home.cell(&id)).await;
        runner::remove_scratch(&self.home, &id).await;
        let end = move |tx: &Tx<'_>| {
            if let Some(setback) = setback {
                apply(tx, &id, Event::Done(Err(setback)), &Actor::daemon())?;
            }
            apply(tx, &id, Event::RunEnded { log_lines: table::log_length(tx, &id)?, is_shutdown }, &Actor::daemon())
        };
        let task = self.store.write(end).await?;
        tracing::info!(task = &*task.id, round = task.round, state = word_for(&task.state), "A run has ended.");
        Ok(())
    }
}

fn log_failure<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::error!(%error)).ok()
}
