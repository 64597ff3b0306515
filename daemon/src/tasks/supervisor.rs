//! Starts queued tasks, one at a time in each project; stops those that should not run; and lets old ones lapse.

use std::{collections::HashMap, time::Duration};

use tokio::task::{AbortHandle, JoinError, JoinSet};
use wilco_agents::confine::wait_until_empty;

use super::{
    Hold, Step, Task, TaskState, amend, approvals, find, holds,
    pack::hours,
    runner::{Setback, run_round},
    take_step, unfinished,
};
use crate::{Daemon, Result, audit::Actor, cards, settings, store::Tx};

/// How often the clock is looked at, and a failed look repeated.
const TICK: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Rounds {
    running: JoinSet<Result<(), Setback>>,
    by_task: HashMap<String, AbortHandle>,
}

impl Daemon {
    /// Runs tasks until `stop`. Those that are cut short go on at the next start, as they do after a crash.
    pub async fn run_tasks(&self, stop: impl Future<Output = ()>) {
        let (mut changes, mut rounds, mut stop) = (self.changes(), Rounds::default(), std::pin::pin!(stop));
        loop {
            changes.mark_unchanged();
            if let Err(error) = self.age().await.and(self.reconcile(&mut rounds).await) {
                tracing::error!(%error);
            }
            tokio::select! {
                () = &mut stop => return rounds.running.shutdown().await,
                _ = changes.changed() => {}
                () = tokio::time::sleep(TICK) => {}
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

    /// Expires old packs, and sets aside tasks that have waited too long for the user.
    pub(super) async fn age(&self) -> Result<()> {
        // Invalid settings may hide a longer limit.
        let limit = self.settings.problem.is_none().then(|| hours(self.settings.params.park_aging_hours));
        let age = move |tx: &Tx<'_>| {
            let too_old = |task: &Task| limit.is_some_and(|limit| tx.now.duration_since(task.updated_at) > limit);
            let lapsed: Vec<Task> =
                unfinished(tx)?.into_iter().filter(|t| too_old(t) && t.state.after(Step::Lapse).is_some()).collect();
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
            if !tasks.iter().any(|task| task.id == *id && task.has_agent()) {
                round.abort();
            }
        }
        let active = |task: &&Task| task.has_agent() || rounds.by_task.contains_key(&task.id);
        let mut busy: Vec<Task> = tasks.iter().filter(active).cloned().collect();
        for task in tasks {
            match task.state {
                _ if rounds.by_task.contains_key(&task.id) => {}
                TaskState::Running | TaskState::CancelRequested => self.end_round(task.id, None).await?,
                TaskState::Queued => match self.agent_for(&task, &busy) {
                    Ok(agent) => busy.push(self.dispatch(task.id, agent, rounds).await?),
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

    /// The agent, or why the task must wait. A parked task holds up its own project only.
    fn agent_for(&self, task: &Task, busy: &[Task]) -> Result<settings::Agent, String> {
        self.settings.require_valid().map_err(|error| error.message)?;
        let running = busy.iter().filter(|other| !other.work.parked).count();
        let reason = match &self.settings.agent {
            _ if !self.settings.dispatch_enabled => "Dispatch is switched off under [gate0] in config.toml.",
            None => "No coding agent is set. Add [models.dev] to config.toml, then restart Wilco.",
            _ if busy.iter().any(|other| other.pack.project == task.pack.project) => {
                "Another task is running in this project."
            }
            _ if running >= self.settings.params.parallel_tasks.get().into() => {
                "As many tasks are running as may run at once."
            }
            Some(agent) => return Ok(agent.clone()),
        };
        Err(reason.to_owned())
    }

    async fn dispatch(&self, id: String, agent: settings::Agent, rounds: &mut Rounds) -> Result<Task> {
        let task = self.store.write(move |tx| take_step(tx, &id, Step::Dispatch, None, &Actor::daemon())).await?;
        let (daemon, own) = (self.clone(), task.clone());
        rounds
            .by_task
            .insert(task.id.clone(), rounds.running.spawn(async move { run_round(&daemon, &own, &agent).await }));
        Ok(task)
    }

    /// With no outcome, the round was cut short: by the user, or by the end of an earlier daemon.
    async fn end_round(&self, id: String, outcome: Option<Result<(), Setback>>) -> Result<()> {
        wait_until_empty(&self.home.cell(&id)).await;
        self.store.write(move |tx| settle(tx, &id, outcome)).await
    }
}

fn settle(tx: &Tx<'_>, id: &str, outcome: Option<Result<(), Setback>>) -> Result<()> {
    let (mut task, daemon) = (find(tx, id)?, Actor::daemon());
    if task.work.parked && matches!(outcome, Some(Err(Setback::Blocked(_)))) {
        task = take_step(tx, id, Step::Unpark, None, &daemon)?;
    }
    // The user has already moved it on. Or its agent is gone but its cards stand, and their answers start another.
    if !matches!(task.state, TaskState::Running | TaskState::CancelRequested)
        || (outcome.is_none() && approvals::park(tx, id)?)
    {
        return Ok(());
    }
    let (voided, overtaken) = (task.state == TaskState::CancelRequested, !task.work.new_instructions().is_empty());
    let (step, reason, question) = match outcome {
        None => (Step::Stopped, None, None),
        Some(_) if voided => (Step::Stopped, None, None),
        // No agent starts until this is signed, so new instructions have to wait for it.
        Some(Err(Setback::Held(hold @ Hold::WeakerConfinement { .. }))) => return holds::hold(tx, id, hold).map(drop),
        Some(Ok(()) | Err(Setback::Question(_) | Setback::Held(_))) if overtaken => (Step::Stopped, None, None),
        Some(Ok(())) => (Step::Settle, None, None),
        Some(Err(Setback::Held(hold))) => return holds::hold(tx, id, hold).map(drop),
        Some(Err(Setback::Question(text))) => {
            (Step::Block, Some(format!("The agent has a question: {text}")), Some(text))
        }
        Some(Err(Setback::Blocked(reason))) => (Step::Block, Some(reason), None),
        Some(Err(Setback::Failed(reason))) => (Step::Fail, Some(reason), None),
    };
    amend(tx, id, |task| {
        task.work.only_verify &= !overtaken;
        if step != Step::Stopped {
            (task.work.setback, task.work.question) = (reason.clone().filter(|_| question.is_none()), question);
        }
    })?;
    take_step(tx, id, step, reason, &daemon).map(drop)
}
