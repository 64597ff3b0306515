//! Starts queued tasks, one at a time in each project, and stops those that were voided.

use std::collections::HashMap;

use tokio::task::{AbortHandle, JoinError, JoinSet};

use super::{
    Step, Task, TaskState, amend,
    runner::{Setback, run_round},
    take_step, unfinished,
};
use crate::{Daemon, Result, audit::Actor, store::Tx};

const MOST_AT_ONCE: usize = 4;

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
            let reconciled = self.reconcile(&mut rounds).await.inspect_err(|error| tracing::error!(%error));
            tokio::select! {
                () = &mut stop => return rounds.running.shutdown().await,
                _ = changes.changed() => {}
                () = tokio::time::sleep(std::time::Duration::from_secs(5)), if reconciled.is_err() => {}
                Some(ended) = rounds.running.join_next_with_id() => {
                    let round = ended.as_ref().map_or_else(JoinError::id, |(round, _)| *round);
                    let task = rounds.by_task.extract_if(|_, handle| handle.id() == round).next();
                    if let Some((task, _)) = task && let Err(error) = self.end_round(task, ended.map(|(_, outcome)| outcome)).await {
                        tracing::error!(%error);
                    }
                }
            }
        }
    }

    /// Makes what is running match what the database says.
    async fn reconcile(&self, rounds: &mut Rounds) -> Result<()> {
        let tasks = self.store.read(unfinished).await?;
        let active = |task: &&Task| matches!(task.state, TaskState::Running | TaskState::CancelRequested);
        let mut busy: Vec<String> = tasks.iter().filter(active).map(|task| task.pack.project.clone()).collect();
        for task in tasks {
            match (task.state, rounds.by_task.get(&task.id)) {
                (TaskState::CancelRequested, Some(round)) => round.abort(),
                (TaskState::Running | TaskState::CancelRequested, None) => {
                    task.work.agent.inspect(|orphan| orphan.kill_if_alive());
                    self.store.write(move |tx| take_step(tx, &task.id, Step::Stopped, None, &Actor::daemon())).await?;
                }
                (TaskState::Queued, None) => match self.agent_for(&task, &busy) {
                    Ok(agent) => {
                        busy.push(task.pack.project.clone());
                        self.dispatch(task.id, agent, rounds).await?;
                    }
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

    /// The agent's command line, or why the task must wait.
    fn agent_for(&self, task: &Task, busy_projects: &[String]) -> Result<Vec<String>, String> {
        self.settings.require_valid().map_err(|error| error.message)?;
        let reason = match &self.settings.agent {
            _ if !self.settings.dispatch_enabled => "Dispatch is switched off under [gate0] in config.toml.",
            None => "No coding agent is set. Add [models.dev] to config.toml, then restart Wilco.",
            _ if busy_projects.contains(&task.pack.project) => "Another task is running in this project.",
            _ if busy_projects.len() >= MOST_AT_ONCE => "As many tasks are running as may run at once.",
            Some(agent) => return Ok(agent.clone()),
        };
        Err(reason.to_owned())
    }

    async fn dispatch(&self, id: String, agent: Vec<String>, rounds: &mut Rounds) -> Result<()> {
        let task = self.store.write(move |tx| take_step(tx, &id, Step::Dispatch, None, &Actor::daemon())).await?;
        let (id, daemon) = (task.id.clone(), self.clone());
        rounds.by_task.insert(id, rounds.running.spawn(async move { run_round(&daemon, &task, &agent).await }));
        Ok(())
    }

    async fn end_round(&self, id: String, outcome: Result<Result<(), Setback>, JoinError>) -> Result<Task> {
        let (step, reason) = match outcome {
            Ok(Ok(())) => (Step::Settle, None),
            Ok(Err(Setback::Blocked(reason))) => (Step::Block, Some(reason)),
            Ok(Err(Setback::Failed(reason))) => (Step::Fail, Some(reason)),
            Err(error) if error.is_cancelled() => (Step::Stopped, None),
            Err(_) => (Step::Fail, Some("Wilco crashed while running it. Retry, and please report it.".to_owned())),
        };
        let end = move |tx: &Tx<'_>| {
            amend(tx, &id, |task| (task.work.agent, task.work.setback) = (None, reason.clone()))?;
            take_step(tx, &id, step, reason, &Actor::daemon())
        };
        self.store.write(end).await
    }
}
