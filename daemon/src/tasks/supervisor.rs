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

/// How often approved tasks are looked for in their targets, and a failed pass is repeated.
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
        for task in tasks {
            let merges_there =
                |other: &Task| other.state == TaskState::Merging && other.pack.project == task.pack.project;
            match task.state {
                _ if runs.by_task.contains_key(&task.id) => {}
                _ if task.has_a_run_to_end() => self.end_run(task.id, None, false).await?,
                // Invalid settings may hide how its checks are to be confined.
                TaskState::Merging if self.settings.get().problem.is_some() => {}
                TaskState::Merging if !busy.iter().any(merges_there) => {
                    busy.push(self.start(&task.id, None, runs).await?)
                }
                TaskState::Queued => match self.agent_for(&task, &busy) {
                    Ok(agent) => busy.push(self.start(&task.id, agent, runs).await?),
                    Err(reason) if task.work.reason.as_ref() == Some(&reason) => {}
                    Err(reason) => drop(self.tell(&task.id, Event::Wait(reason)).await?),
                },
                _ => {}
            }
        }
        Ok(deadline)
    }

    /// The agent for a queued task, or why it must wait. Combining takes none. A parked task holds up its own project only.
    fn agent_for(&self, task: &Task, busy: &[Task]) -> Result<Option<settings::AgentSettings>, Reason> {
        let (settings, in_words) = (self.settings.get(), |error: Error| Reason::Other(error.message));
        settings.require_valid().map_err(in_words)?;
        let running = busy.iter().filter(|other| !other.work.agent.parked).count();
        match &settings.agent {
            _ if !settings.dispatch_enabled => Err(Reason::DispatchOff),
            _ if task.work.merge.combining => Ok(None),
            None => Err(Reason::NoAgent),
            _ if busy.iter().any(|other| other.pack.project == task.pack.project) => Err(Reason::ProjectBusy),
            _ if running >= settings.params.parallel_tasks.get().into() => Err(Reason::TooManyRunning),
            Some(agent) => {
                let agent =
                    agent.clone().with_model(task.pack.agent_model.clone().filter(|_| agent.preset().takes_a_model()));
                self.may_spend_on_agent(&agent)
                    .and(self.require_currency_of(task))
                    .map(|()| Some(agent))
                    .map_err(in_words)
            }
        }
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
