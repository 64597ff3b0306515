//! One round of a task: the agent's steps, the commit, the checks, and repairs.

use std::{path::PathBuf, time::Duration};

use wilco_agents::{
    Agent, AgentError, Session,
    confine::{Cell, Sandbox},
};

use super::{
    Hold, LogKind, SignedAgent, Task, VerifyResult, Work, amend,
    attendant::Attendant,
    confinement::furnish_for_agent,
    frozen, prompt,
    review::{claims, sections, weakened},
    verify,
};
use crate::{
    Daemon, Error, ErrorKind, Result,
    git::{self, Worktree},
    projects::{Mode, ProjectKind},
    settings,
};

/// How often a failed check goes back to the agent before the user is called.
const REPAIRS: usize = 2;
const VERSION_LIMIT: Duration = Duration::from_secs(60);

/// Why a round did not reach review.
#[derive(Debug)]
pub enum Setback {
    /// The work or the set-up needs the user.
    Blocked(String),
    Question(String),
    /// It goes on if the user accepts a card.
    Held(Hold),
    /// Combining with the target needs the agent. `why` is for it, and `notice` for the user afterwards.
    SentBack {
        why: String,
        notice: String,
    },
    /// Something broke, and trying again may do.
    Failed(String),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        if error.kind == ErrorKind::Failed { Self::Failed(error.message) } else { Self::Blocked(error.message) }
    }
}

impl From<AgentError> for Setback {
    fn from(error: AgentError) -> Self {
        match error {
            AgentError::Limited(said) => {
                Self::Blocked(format!("The agent reached a usage limit. Retry when it has lifted. It said: {said}"))
            }
            error => Self::Failed(format!(
                "The agent could not work: {error}. Check its login and models.dev in config.toml, then retry."
            )),
        }
    }
}

pub struct Round<'a> {
    pub daemon: &'a Daemon,
    pub task: &'a Task,
    pub repository: PathBuf,
    pub worktree: Worktree,
    pub base: String,
    pub cell: Cell,
    /// The part of the prompt that comes from the project.
    pub background: String,
}

/// Dropping the future ends every process that it started.
pub async fn run_round(daemon: &Daemon, task: &Task, agent: &settings::Agent) -> Result<(), Setback> {
    let now = SignedAgent::from(agent);
    if let Some(signed) = task.work.accepted_agent.as_ref().or(task.pack.agent.as_ref())
        && signed.identity != now.identity
    {
        return Err(Setback::Held(Hold::OtherAgent { signed: signed.title.clone(), now }));
    }
    let (mut round, mut attendant) = (Round::prepare(daemon, task).await?, Attendant::new(daemon, task, agent));
    if !task.work.only_verify {
        round.check_version(agent).await?;
        round.work(agent, &mut attendant, "").await?;
        for (step, text) in task.pack.agent_steps().into_iter().enumerate().skip(task.work.step + 1) {
            round.commit().await?;
            if task.pack.mode == Mode::StepConfirm {
                return Err(Setback::Held(Hold::NextStep { text: text.to_owned() }));
            }
            record(daemon, task, move |work| work.step = step).await?;
            round.work(agent, &mut attendant, "").await?;
        }
    }
    for repairs in 0.. {
        let Some(failed) = round.commit_and_verify().await? else { break };
        if repairs == REPAIRS {
            let name = failed.name;
            return Err(Setback::Blocked(format!(
                "The check {name:?} still fails. Read its output, then ask for changes or retry."
            )));
        }
        round.work(agent, &mut attendant, &prompt::after_failed_verify(&failed)).await?;
    }
    Ok(())
}

impl Round<'_> {
    fn agent_cell(&self, agent: &settings::Agent) -> (Cell, Session) {
        let (worktree, repository) = (self.worktree.path.clone(), self.repository.clone());
        let session = Session { worktree, repository, resume: None, confined: self.cell.sandbox != Sandbox::None };
        let mut cell = Cell { network: true, ..self.cell.clone() };
        furnish_for_agent(&mut cell, agent, &session);
        (cell, session)
    }

    async fn check_version(&self, agent: &settings::Agent) -> Result<(), Setback> {
        let Some(pinned) = &agent.version else { return Ok(()) };
        let argv = [&agent.command[..], &["--version".to_owned()]].concat();
        let said = wilco_agents::run_to_end(&self.agent_cell(agent).0, &argv, VERSION_LIMIT).await?.output;
        if said.split_whitespace().any(|word| word.trim_start_matches('v') == pinned.trim_start_matches('v')) {
            return Ok(());
        }
        Err(Setback::Blocked(format!(
            "The agent is not the pinned version. Install {pinned}, or change models.dev.version, then retry. It says: {}",
            said.lines().last().unwrap_or_default()
        )))
    }

    /// The agent is gone before anything is committed, so that what is verified cannot change.
    async fn work(&self, chosen: &settings::Agent, attendant: &mut Attendant<'_>, more: &str) -> Result<(), Setback> {
        let begin = |work: &mut Work| (work.instructions_given, work.only_verify) = (work.instructions.len(), false);
        let task = record(self.daemon, self.task, begin).await?;
        let ((cell, session), preset) = (self.agent_cell(chosen), chosen.preset());
        let budget = chosen.is_given_a_key().then(|| attendant.meter.dollars_left());
        let argv = [chosen.command.clone(), preset.arguments(&cell, chosen.model.as_deref(), budget)].concat();
        let start = |resume| Agent::start(&cell, preset.protocol, &argv, Session { resume, ..session.clone() });
        let resume = task.work.session.clone().filter(|(agent, _)| *agent == chosen.name).map(|(_, id)| id);
        let put_back = preset.remember_rewritten(&cell.worktree);
        let mut agent = match start(resume.clone()).await {
            Err(error) if resume.is_some() => {
                tracing::debug!(%error, "the agent's conversation could not be resumed");
                start(None).await?
            }
            started => started?,
        };
        put_back();
        let outcome = attendant.see_through(&mut agent, &(prompt::for_round(&task, &self.background) + more)).await;
        agent.stop().await;
        let said = self.daemon.masked(attendant.said.trim().to_owned());
        let remember = move |work: &mut Work| {
            claims::add_decisions(&mut work.decisions, &said, task.round);
            work.agent_said = said;
        };
        record(self.daemon, self.task, remember).await?;
        outcome
    }

    /// Returns how many files the task has changed, and those of them that define a check.
    async fn commit(&self) -> Result<(usize, Vec<String>, String)> {
        let commit = self.worktree.commit(&self.task.commit_message(&self.daemon.settings().redactor)).await?;
        let (base, tip, commands) = (self.base.clone(), commit.clone(), self.task.pack.verify.clone());
        let (accepted, is_writing) =
            (self.task.work.accepted_checks.clone(), self.task.pack.kind == ProjectKind::Writing);
        let inspect = move |r: &git2::Repository| {
            let mut checks = frozen::changed(r, &commands, accepted.as_ref().unwrap_or(&base), &tip)?;
            // What the target has changed since that sign-off is not the task's doing.
            let own = git::changed_paths(r, &base, &tip)?;
            checks.retain(|file| own.contains(file));
            let files = git::diff(r, &base, &tip)?;
            let sections = if is_writing { sections::of(r, &files, &base, &tip) } else { Vec::new() };
            Ok((files.len(), checks, git::tree_of(r, &tip)?, weakened::find(&files), sections))
        };
        let (files, checks, tree, test_warnings, sections) = git::read(&self.repository, inspect).await?;
        let tip = Some(commit.clone());
        let snapshot = move |work: &mut Work| {
            (work.commit, work.tree, work.files_changed, work.test_warnings) = (tip, tree, Some(files), test_warnings);
            (work.verify, work.proof, work.sections) = (Vec::new(), None, sections.into_iter().map(|s| s.id).collect());
            work.rulings.retain(|id, _| work.sections.contains(id));
        };
        record(self.daemon, self.task, snapshot).await.map(|_| (files, checks, commit))
    }

    async fn require_conflicts_resolved(&self) -> Result<(), Setback> {
        let (worktree, conflicts) =
            (self.worktree.path.clone(), self.daemon.task(self.task.id.clone()).await?.work.conflicts);
        let has_markers = move |file: &String| {
            let is_plain = worktree.join(file).symlink_metadata().is_ok_and(|file| file.is_file());
            is_plain && std::fs::read(worktree.join(file)).is_ok_and(|bytes| git::is_unresolved(file, &bytes))
        };
        match crate::blocking(move || Ok(conflicts.into_iter().find(has_markers))).await? {
            Some(file) => Err(Setback::Blocked(format!("A conflict is unresolved. Retry to have {file} dealt with."))),
            None => Ok(()),
        }
    }

    /// Returns the first check that failed.
    pub async fn commit_and_verify(&mut self) -> Result<Option<VerifyResult>, Setback> {
        self.require_conflicts_resolved().await?;
        match self.commit().await? {
            (0, ..) => {
                let reason = "The agent changed nothing. Read what it said, then ask for changes or void the task.";
                return Err(Setback::Blocked(reason.into()));
            }
            (_, files, commit) if !files.is_empty() => {
                return Err(Setback::Held(Hold::ChangedChecks { files, commit }));
            }
            _ => {}
        }
        let Work { ignored_checks: known, combination, .. } =
            record(self.daemon, self.task, |work| work.only_verify = true).await?.work;
        if let Some(file) = self.ignored_checks().await?.into_iter().find(|file| !known.contains(file)) {
            return Err(Setback::Blocked(format!(
                "An ignored file would change the checks. Retry to have the agent remove {file}, or stop ignoring it."
            )));
        }
        // The target may have brought new dependencies.
        if combination.is_some() {
            // If this is cut short, what it wrote must not be taken for the task's work.
            record(self.daemon, self.task, |work| work.verifying = true).await?;
            self.run_setup().await?;
            record(self.daemon, self.task, |work| (work.combination, work.conflicts) = (None, Vec::new())).await?;
        }
        let results = self.verify("").await?;
        let failed = results.iter().find(|result| !result.passed).cloned();
        record(self.daemon, self.task, move |work| work.verify = results).await?;
        Ok(failed)
    }

    /// `when` begins its lines in the log.
    pub async fn verify(&self, when: &str) -> Result<Vec<VerifyResult>> {
        record(self.daemon, self.task, |work| work.verifying = true).await?;
        let mut results = Vec::new();
        for command in self.task.pack.verify.iter().cloned() {
            let mut result = verify::run(command, &self.cell, self.task.pack.verify_network).await;
            result.output = self.daemon.masked(result.output);
            self.log(LogKind::Verify, when, &result).await?;
            results.push(result);
        }
        self.tidy_after_checks().await.map(|()| results)
    }

    pub async fn tidy_after_checks(&self) -> Result<()> {
        self.worktree.restore().await?;
        record(self.daemon, self.task, |work| work.verifying = false).await.map(drop)
    }

    pub async fn ignored_checks(&self) -> Result<Vec<String>> {
        let (ignored, verify, base) =
            (self.worktree.ignored().await?, self.task.pack.verify.clone(), self.base.clone());
        git::read(&self.repository, move |repository| Ok(frozen::hidden(repository, &verify, &base, ignored))).await
    }
}

/// Returns the task as it then is.
pub async fn record(daemon: &Daemon, task: &Task, change: impl FnOnce(&mut Work) + Send + 'static) -> Result<Task> {
    let id = task.id.clone();
    daemon.store.write(move |tx| amend(tx, &id, |task| change(&mut task.work))).await
}
