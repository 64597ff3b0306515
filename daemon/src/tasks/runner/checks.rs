//! Runs the checks on a task's work, and on its base for comparison.
//!
//! Every result is kept by its tree and its commands, so the base seldom has to be checked: it is often the tree of the task
//! that was merged before. If it has to, that happens in a scratch checkout while the agent works.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tokio::task::JoinSet;
use wilco_agents::confine::{Network, remove_tree, wait_until_empty};
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::{LogKind, Occasion, Setback, Task, TaskId, short_digest};

use super::{kept_setup::KEPT_FOR, workspace::Workspace};
use crate::{
    Home, Result, blocking,
    tasks::{
        machine::{Event, Report},
        review::weakened,
        verify::{self, Checked},
    },
};

/// For each project.
const MOST_RESULTS: usize = 100;
const ON_THE_BASE: &str = "Before the task, ";

/// As long as the task's own, since a kept setup needs that.
pub fn scratch_name(task: &TaskId) -> TaskId {
    format!("_{}", task.get(1..).unwrap_or_default()).into()
}

pub async fn remove_scratch(home: &Home, task: &TaskId) {
    let folders = [home.cell(&scratch_name(task)), home.worktree(&scratch_name(task))];
    if folders.iter().any(|folder| folder.exists()) {
        wait_until_empty(&folders[0]).await;
        let _ = blocking(move || Ok(folders.map(|folder| remove_tree(&folder)))).await;
    }
}

async fn read_kept(file: &Path) -> Option<Vec<Checked>> {
    let age = file.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    serde_json::from_slice(&tokio::fs::read(file).await.ok().filter(|_| age < KEPT_FOR)?).ok()
}

/// A failure is not kept if the machine or the network may be to blame.
async fn keep(file: PathBuf, checks: Vec<Checked>, used_the_network: bool) {
    let is_the_trees = move |check: &Checked| {
        check.result.passed || (!used_the_network && check.result.exit_code.is_some_and(|code| code < 126))
    };
    let write = move || {
        let folder = file.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut older = Vec::from_iter(fs::read_dir(&folder)?.flatten());
        older.sort_by_cached_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|it| it.modified()).ok()));
        older.iter().skip(MOST_RESULTS).for_each(|entry| drop(fs::remove_file(entry.path())));
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        if checks.iter().all(is_the_trees) {
            fs::write(&draft, serde_json::to_vec(&checks)?)?;
            draft.persist(file)?;
        }
        io::Result::Ok(())
    };
    if let Ok(Err(cause)) = blocking(move || Ok(write())).await {
        tracing::warn!(%cause, "The result of the checks could not be kept.");
    }
}

/// Dropping it stops the check.
pub type BaseCheck = JoinSet<Option<Vec<Checked>>>;

impl Workspace {
    async fn result_file(&self, task: &Task, commit: &str) -> Result<PathBuf> {
        let commit = commit.to_owned();
        let tree = git::read(&self.repository, move |r| git::tree_of(r, &commit)).await?;
        let key = short_digest(&(tree, task.pack.commands(), self.surroundings(task).await?), 24);
        Ok(self.tasks.home.kept_results(&task.pack.project).join(key))
    }

    /// What the checks write is thrown away afterwards. `when` begins each line of the log.
    async fn run_checks(&self, task: &Task, when: &str) -> Result<Vec<Checked>> {
        self.on_ignored(|files| files.bring_back_the_agents()).await?;
        let ignored = self.worktree.ignored().await?;
        self.on_ignored(|files| files.set_the_agents_aside(ignored).and_then(|()| files.bring_in_the_checks())).await?;
        self.renew_repository().await?;
        let network = if task.pack.verify_network { self.network(task, None) } else { Network::Closed };
        let mut checks = Vec::new();
        for command in task.pack.verify.iter().cloned() {
            let check = self.tasks.settings.without_secrets(verify::run(command, &self.cell, network.clone()).await);
            self.log(task, LogKind::Verify, when, &check.result).await?;
            checks.push(check);
        }
        if !self.is_scratch {
            self.restore(task).await?;
            let ignored = self.worktree.ignored().await?;
            self.on_ignored(|files| files.set_the_checks_aside(ignored).and_then(|()| files.bring_back_the_agents()))
                .await?;
        }
        Ok(checks)
    }

    /// Returns the task, which has the base's result if that was known. Otherwise the check goes on in `running`.
    pub async fn begin_base_check(&self, task: &Task, running: &mut BaseCheck) -> Result<Task> {
        if !task.work.result.base_verify.is_empty() || task.pack.verify.is_empty() || !running.is_empty() {
            return Ok(task.clone());
        }
        let file = self.result_file(task, &self.base).await?;
        if let Some(known) = read_kept(&file).await {
            return self.report_known_base(task, &known).await;
        }
        running.spawn(self.clone().check_base(task.clone()));
        Ok(task.clone())
    }

    async fn report_known_base(&self, task: &Task, known: &[Checked]) -> Result<Task> {
        for Checked { result, .. } in known {
            let verdict = if result.passed { "passed" } else { "failed" };
            let line = format!("{ON_THE_BASE}{}: {verdict}, as an earlier run of the same tree found", result.line());
            self.log_line(task, LogKind::Verify, &line).await?;
        }
        self.report_base(task, known).await
    }

    async fn report_base(&self, task: &Task, checks: &[Checked]) -> Result<Task> {
        let results = checks.iter().map(|check| check.result.clone()).collect();
        self.tasks.tell(&task.id, Event::BaseChecked { base: self.base.clone(), results }).await
    }

    /// None if the base could not be checked, which the log then says.
    async fn check_base(self, task: Task) -> Option<Vec<Checked>> {
        let check = async {
            let file = self.result_file(&task, &self.base).await?;
            // Tasks that start together on one base wait for one check of it.
            let _turn = self.tasks.turns.wait_for(&file).await;
            if let Some(known) = read_kept(&file).await {
                if task.work.result.base_verify.is_empty() {
                    self.report_known_base(&task, &known).await?;
                }
                return Ok(known);
            }
            remove_scratch(&self.tasks.home, &task.id).await;
            let mut scratch = self.scratch(&task).await?;
            scratch.set_up(&task).await?;
            let checks = scratch.run_checks(&task, ON_THE_BASE).await?;
            keep(file, checks.clone(), task.pack.verify_network).await;
            self.report_base(&task, &checks).await?;
            Ok(checks)
        };
        let outcome: Result<_, Setback> = check.await;
        remove_scratch(&self.tasks.home, &task.id).await;
        if let Err(Setback::Blocked(why) | Setback::Failed(why)) = &outcome {
            let _ = self.log_line(&task, LogKind::Verify, &format!("The base could not be checked. {why}")).await;
        }
        outcome.ok()
    }

    pub async fn verify(&self, task: &Task, occasion: Occasion, running: &mut BaseCheck) -> Result<Report> {
        let finished = async |running: &mut BaseCheck| running.join_next().await.and_then(|base| base.ok().flatten());
        // With no network of its own, a check could want the same port as the base's.
        let early = if self.confinement.boundary { None } else { finished(running).await };
        let mut checks =
            self.run_checks(task, if occasion == Occasion::Merge { "Before the merge, " } else { "" }).await?;
        let commit = task.commit.clone().unwrap_or_default();
        if occasion == Occasion::Work {
            keep(self.result_file(task, &commit).await?, checks.clone(), task.pack.verify_network).await;
        }
        let mut on_base = early.or(finished(running).await);
        if checks.iter().any(|check| !check.result.passed) {
            if on_base.is_none() {
                on_base = self.clone().check_base(self.tasks.task(task.id.clone()).await?).await;
            }
            let (base, commands) = (self.base.clone(), task.pack.verify.clone());
            let look = move |r: &Repository| {
                let read = |file: &str| git::text_at(r, &commit, file).unwrap_or_default();
                let goes_on = commands.iter().map(|command| verify::goes_on_after_its_tests(&command.line(), &read));
                Ok((Vec::from_iter(goes_on), weakened::may_have_lost_a_test(&git::diff(r, &base, &commit)?)))
            };
            let (goes_on, may_have_lost_a_test) = git::read(&self.repository, look).await?;
            for ((check, base), goes_on) in checks.iter_mut().zip(on_base.iter().flatten()).zip(goes_on) {
                if !check.result.passed {
                    let comparison = verify::compare(check, base, may_have_lost_a_test);
                    check.result.on_base.insert(comparison).hides_the_rest |= goes_on;
                }
            }
        }
        Ok(Report::Verified(checks.into_iter().map(|check| check.result).collect()))
    }
}
