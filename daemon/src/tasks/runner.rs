//! One round of a task: worktree, agent, commit, verify.

use std::path::PathBuf;

use wilco_agents::{Agent, AgentError};

use super::{Task, Work, amend, attendant::Attendant, prompt, verify};
use crate::{
    Daemon, Error, Result,
    git::{self, Worktree},
};

/// How often a failed check goes back to the agent before the user is called.
const REPAIRS: usize = 2;
const LONGEST_SUBJECT: usize = 72;

/// Why a round did not reach review.
#[derive(Debug)]
pub enum Setback {
    /// The work or the set-up needs the user.
    Blocked(String),
    /// Something broke, and trying again may do.
    Failed(String),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error.message)
    }
}

impl From<AgentError> for Setback {
    fn from(error: AgentError) -> Self {
        Self::Failed(format!(
            "The agent could not work: {error}. Check its login and models.dev in config.toml, then retry."
        ))
    }
}

struct Round<'a> {
    daemon: &'a Daemon,
    task: &'a Task,
    repository: PathBuf,
    worktree: Worktree,
    base: String,
}

/// Dropping the future ends every process that it started.
pub async fn run_round(daemon: &Daemon, task: &Task, agent_command: &[String]) -> Result<(), Setback> {
    let round = Round::prepare(daemon, task).await?;
    let mut attendant = Attendant::new(daemon, task);
    let mut text = prompt::for_round(task);
    for repairs in 0.. {
        round.work(agent_command, &mut attendant, &text).await?;
        let Some(failed) = round.commit_and_verify().await? else { break };
        if repairs == REPAIRS {
            let name = failed.name;
            return Err(Setback::Blocked(format!(
                "The check {name:?} still fails. Read its output, then ask for changes or retry."
            )));
        }
        text = format!("{}\n{}", prompt::for_round(task), prompt::after_failed_verify(&failed));
    }
    Ok(())
}

impl<'a> Round<'a> {
    async fn prepare(daemon: &'a Daemon, task: &'a Task) -> Result<Self> {
        let repository = daemon.project(&task.pack.project).await?.path;
        let (known, target) = (task.work.base.clone(), task.pack.target.clone());
        let base = git::read(&repository, move |r| known.map_or_else(|| git::tip(r, &target), Ok)).await?;
        let recorded = Some(base.clone());
        record(daemon, task, move |work| work.base = recorded).await?;
        let worktree = Worktree::ensure(&repository, task.worktree.clone(), &task.branch, &base).await?;
        Ok(Self { daemon, task, repository, worktree, base })
    }

    /// The agent is gone before anything is committed, so that what is verified cannot change.
    async fn work(&self, command: &[String], attendant: &mut Attendant<'_>, text: &str) -> Result<(), Setback> {
        let mut agent = Agent::start(command, &self.worktree.path)?;
        let process = Some(agent.process().clone());
        record(self.daemon, self.task, move |work| work.agent = process).await?;
        agent.open_session(&self.worktree.path).await?;
        let outcome = attendant.see_through(&mut agent, text).await;
        agent.stop().await;
        let said = attendant.said.trim().to_owned();
        record(self.daemon, self.task, move |work| (work.agent, work.agent_said) = (None, said)).await?;
        outcome
    }

    /// Returns the first check that failed.
    async fn commit_and_verify(&self) -> Result<Option<verify::VerifyResult>, Setback> {
        let commit = self.worktree.commit(&self.commit_message()).await?;
        let (base, tip, commands) = (self.base.clone(), commit.clone(), self.task.pack.verify.clone());
        let inspect = move |r: &git2::Repository| {
            Ok((git::diff(r, &base, &tip)?.len(), verify::rewritten(r, &commands, &base, &tip)?))
        };
        let (files, rewritten) = git::read(&self.repository, inspect).await?;
        let snapshot = move |work: &mut Work| {
            (work.commit, work.files_changed, work.verify) = (Some(commit), Some(files), Vec::new())
        };
        record(self.daemon, self.task, snapshot).await?;
        if files == 0 {
            return Err(Setback::Blocked(
                "The agent changed nothing. Read what it said, then ask for changes or void the task.".into(),
            ));
        }
        if let Some(file) = rewritten {
            return Err(Setback::Blocked(format!(
                "The agent changed {file}, which defines the verify command. Retry to have the agent put it back, or void the task."
            )));
        }
        let results = verify::run(&self.task.pack.verify, &self.worktree.path).await;
        self.worktree.restore().await?;
        let failed = results.iter().find(|result| !result.passed).cloned();
        record(self.daemon, self.task, move |work| work.verify = results).await?;
        Ok(failed)
    }

    fn commit_message(&self) -> String {
        let Task { id, round, pack, .. } = self.task;
        let subject: String = pack.goal.lines().next().unwrap_or_default().chars().take(LONGEST_SUBJECT).collect();
        let whole_goal = if subject == pack.goal { String::new() } else { format!("{}\n\n", pack.goal) };
        let criteria: String = pack.acceptance.iter().map(|criterion| format!("- {criterion}\n")).collect();
        format!("{subject}\n\n{whole_goal}Accepted when:\n{criteria}\nWilco-Task: {id}, round {round}")
    }
}

async fn record(daemon: &Daemon, task: &Task, change: impl FnOnce(&mut Work) + Send + 'static) -> Result<()> {
    let id = task.id.clone();
    daemon.store.write(move |tx| amend(tx, &id, |task| change(&mut task.work)).map(drop)).await
}
