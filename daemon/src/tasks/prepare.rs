//! Everything before the agent starts: Gate 0, the proof of confinement, the worktree, setup, and the checks on the base.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use serde_json::json;
use wilco_agents::confine::Cell;

use super::{
    Hold, LogKind, Task, VerifyResult, log, prompt,
    runner::{Round, Setback, record},
    verify,
};
use crate::{
    Daemon, Error, Result,
    audit::{self, Actor},
    git,
    projects::{Project, ProjectKind},
    store::Tx,
};

const QUOTED_OUTPUT: usize = 1500;

impl<'a> Round<'a> {
    pub async fn prepare(daemon: &'a Daemon, task: &'a Task) -> Result<Self, Setback> {
        let project = daemon.project(&task.pack.project).await?;
        project.require_in_place()?;
        let confinement = daemon.prove_confinement(&project).await?;
        gate_zero(daemon, task, json!(confinement)).await?;
        let signed = |gap: &String| task.pack.confinement.gaps.contains(gap) || task.work.accepted_gaps.contains(gap);
        if !confinement.gaps.iter().all(signed) {
            return Err(Setback::Held(Hold::WeakerConfinement { gaps: confinement.gaps }));
        }

        let (ids, remembered): (Vec<_>, Vec<_>) =
            daemon.memory_for_an_agent(project.id.clone()).await?.into_iter().unzip();
        if !ids.iter().all(|id| task.work.memories.contains(id)) {
            record(daemon, task, move |work| work.memories.extend(ids)).await?;
        }
        let (known, target, home, id) =
            (task.work.base.clone(), task.pack.target.clone(), daemon.home.clone(), project.id.clone());
        let look = move |repository: &git2::Repository| {
            let base = known.map_or_else(|| git::tip(repository, &target), Ok)?;
            Ok((
                prompt::background(repository, &base, &home, &id, &remembered),
                repository.commondir().to_owned(),
                base,
            ))
        };
        let (background, git_dir, base) = git::read(&project.path, look).await?;
        let worktree = task.locate_worktree(&project, &base).await?;
        let cell: Cell = daemon.cell(confinement.sandbox, &project, &git_dir, &task.id);
        let mut round = Self { daemon, task, repository: project.path.clone(), worktree, base, cell, background };
        match (task.work.prepared || task.commit.is_some(), round.worktree.exists()) {
            (true, true) if task.work.verifying => round.tidy_after_checks().await?,
            (true, true) => {}
            (true, false) if task.worktree.exists() => {
                return Err(Setback::Blocked(format!(
                    "Git no longer knows the task's worktree. Save what you need from {}, remove it, then retry.",
                    task.worktree.display()
                )));
            }
            _ => round.set_up(&project).await?,
        }
        Ok(round)
    }

    async fn set_up(&mut self, project: &Project) -> Result<(), Setback> {
        let (pack, base) = (&self.task.pack, Some(self.base.clone()));
        record(self.daemon, self.task, move |work| (work.base, work.prepared) = (base, false)).await?;
        self.worktree.create().await?;
        if let Some(tree) = &self.task.work.combination {
            self.worktree.switch_to(tree).await?;
        }
        let (files, from, to) = (pack.copy.clone(), project.path.clone(), self.worktree.path.clone());
        let copy_all = move |repository: &git2::Repository| {
            let fit = files.into_iter().filter(|file| git::is_ignored_file(repository, file));
            fit.map(|file| copy(&from.join(&file), &to, &file).map(|()| file)).collect::<Result<Vec<_>>>()
        };
        self.worktree.set_aside = git::read(&project.path, copy_all).await?;
        self.run_setup().await?;
        let is_untouched = self.task.commit.is_none() && !self.task.work.combined;
        let on_base =
            if is_untouched { self.verify("Before the task, ").await? } else { self.task.work.base_verify.clone() };
        let ignored_checks = self.ignored_checks().await?;
        let ready = move |work: &mut super::Work| {
            (work.prepared, work.ignored_checks, work.base_verify) = (true, ignored_checks, on_base)
        };
        Ok(record(self.daemon, self.task, ready).await.map(drop)?)
    }

    /// What it leaves is set aside.
    pub async fn run_setup(&mut self) -> Result<(), Setback> {
        for command in &self.task.pack.setup {
            let result = verify::run(command.clone(), &self.cell, true).await;
            self.log(LogKind::Setup, "", &result).await?;
            if !result.passed {
                let (line, output) = (command.line(), result.end_of_output(QUOTED_OUTPUT).trim());
                return Err(Setback::Blocked(format!(
                    "Setup failed. Mend `{line}`, then retry. Its output ends:\n{output}"
                )));
            }
        }
        let mut left = self.worktree.untracked().await?;
        left.retain(|path| !self.worktree.set_aside.contains(path));
        self.worktree.set_aside.extend(left);
        self.worktree.restore().await?;
        let found = (self.worktree.set_aside.clone(), self.ignored_checks().await?);
        Ok(record(self.daemon, self.task, move |work| (work.set_aside, work.ignored_checks) = found).await.map(drop)?)
    }

    pub async fn log(&self, kind: LogKind, when: &str, result: &VerifyResult) -> Result<()> {
        let verdict = if result.passed { "passed" } else { "failed" };
        let (task, text) = (self.task.id.clone(), format!("{when}{}: {verdict}", result.argv.join(" ")));
        self.daemon.store.write_quietly(move |tx| log::append(tx, &task, kind, &text)).await
    }
}

/// The conditions for any dispatch. The settings' switch and the one receipt for each task were checked in queueing it.
async fn gate_zero(daemon: &Daemon, task: &Task, confinement: serde_json::Value) -> Result<(), Setback> {
    let token = daemon.home.root().join("token");
    if !token.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 == 0) {
        let message = format!("Others could use Wilco's token. Run `chmod 600 {}`, then retry.", token.display());
        return Err(Setback::Blocked(message));
    }
    if task.pack.verify.is_empty() && task.pack.kind == ProjectKind::Coding {
        return Err(Setback::Blocked(
            "The pack has no verify command. Void the task, and add one to the project.".into(),
        ));
    }
    let body = json!({"task": task.id, "verify_digest": audit::digest(&task.pack.verify), "confinement": confinement});
    let passed = move |tx: &Tx<'_>| audit::append(tx, audit::TASKS, &Actor::daemon(), "gate0", body);
    Ok(daemon.store.write_quietly(passed).await?)
}

fn copy(source: &Path, worktree: &Path, file: &str) -> Result<()> {
    let target = worktree.join(file);
    let copy = || match crate::home::is_behind_a_link(worktree, &target) {
        true => Err(std::io::Error::other("its place in the worktree is behind a link")),
        false => fs::create_dir_all(target.parent().unwrap_or(worktree)).and_then(|()| fs::copy(source, &target)),
    };
    copy().map(drop).map_err(|cause| Error::disk(&target, cause))
}
