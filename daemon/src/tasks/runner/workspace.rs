//! The operations on a task's worktree: preparing it, setup, the checks, the commit, and combining.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde_json::json;
use wilco_agents::confine::Cell;
use wilco_gate::is_behind_a_link;
use wilco_git as git;
use wilco_git::{Combination, Repository, TreeChange, Worktree};
use wilco_model::{Confinement, LogKind, Occasion, Project, ProjectKind, Reason, Setback, Task, VerifyResult, digest};

use crate::{
    Error, Result,
    audit::{self, Actor},
    blocking, projects,
    tasks::{
        Tasks, frozen, locate_worktree,
        machine::{Report, Snapshot, WorktreeState},
        merge::target_tip,
        prompt,
        review::{sections, weakened},
        table, verify,
    },
};

/// Where a run's programs work.
pub struct Workspace<'a> {
    pub tasks: &'a Tasks,
    pub repository: PathBuf,
    pub worktree: Worktree,
    base: String,
    pub cell: Cell,
    /// The part of the prompt that comes from the project.
    pub background: String,
}

impl<'a> Workspace<'a> {
    pub async fn prepare(tasks: &'a Tasks, task: &Task, project: &Project) -> Result<(Self, Report), Setback> {
        projects::require_in_place(project)?;
        let confinement = tasks.prove_confinement(project).await?;
        pass_gate_zero(tasks, task, &confinement).await?;
        let (memories, remembered): (_, Vec<_>) =
            tasks.memories.memory_for_an_agent(project.id.clone()).await?.into_iter().unzip();
        let base = match &task.work.checkout.base {
            Some(base) => base.clone(),
            None => target_tip(project, task).await?,
        };
        let (commit, home, id) = (base.clone(), tasks.home.clone(), project.id.clone());
        let look =
            move |r: &Repository| Ok((prompt::background(r, &commit, &home, &id, &remembered), git::common_folder(r)?));
        let (background, git_dir) = git::read(&project.path, look).await?;
        let worktree = locate_worktree(task, project, &base).await?;
        let state = match (worktree.exists(), task.worktree.exists()) {
            (true, _) => WorktreeState::Present,
            (false, true) => WorktreeState::Orphaned,
            (false, false) => WorktreeState::Absent,
        };
        let cell = tasks.cell(confinement.sandbox, project, &git_dir, &task.id);
        let report = Report::Prepared { base: base.clone(), gaps: confinement.gaps, memories, worktree: state };
        Ok((Self { tasks, repository: project.path.clone(), worktree, base, cell, background }, report))
    }

    pub async fn create(&mut self, task: &Task) -> Result<Report> {
        self.worktree.create().await?;
        if let Some(tree) = &task.work.merge.combination {
            self.worktree.switch_to(tree).await?;
        }
        let (files, from, to) = (task.pack.copy.clone(), self.repository.clone(), self.worktree.path.clone());
        let copy_all = move |repository: &Repository| {
            let fit = files.into_iter().filter(|file| git::is_ignored_file(repository, file));
            fit.map(|file| copy_into(&from.join(&file), &to, &file).map(|()| file)).collect::<Result<Vec<_>>>()
        };
        self.worktree.set_aside = git::read(&self.repository, copy_all).await?;
        Ok(Report::WorktreeCreated { copied: self.worktree.set_aside.clone() })
    }

    /// The files that setup leaves are set aside.
    pub async fn set_up(&mut self, task: &Task) -> Result<Report, Setback> {
        for command in &task.pack.setup {
            let result = verify::run(command.clone(), &self.cell, true).await;
            self.log(task, LogKind::Setup, "", &result).await?;
            if !result.passed {
                return Err(Setback::Blocked(Reason::SetupFailed {
                    line: command.line(),
                    output: result.quoted_output(),
                }));
            }
        }
        let mut left = self.worktree.untracked().await?;
        left.retain(|path| !self.worktree.set_aside.contains(path));
        self.worktree.set_aside.extend(left);
        self.worktree.restore().await?;
        Ok(Report::SetUp {
            set_aside: self.worktree.set_aside.clone(),
            ignored_checks: self.ignored_checks(task).await?,
        })
    }

    /// What the checks write is thrown away afterwards.
    pub async fn verify(&self, task: &Task, occasion: Occasion) -> Result<Report> {
        let when = match occasion {
            Occasion::Base => "Before the task, ",
            Occasion::Work => "",
            Occasion::Merge => "Before the merge, ",
        };
        let mut results = Vec::new();
        for command in task.pack.verify.iter().cloned() {
            let mut result = verify::run(command, &self.cell, task.pack.verify_network).await;
            result.output = self.tasks.settings.masked(result.output);
            self.log(task, LogKind::Verify, when, &result).await?;
            results.push(result);
        }
        self.worktree.restore().await?;
        Ok(Report::Verified { results, ignored_checks: self.ignored_checks(task).await? })
    }

    pub async fn commit(&self, task: &Task) -> Result<Report, Setback> {
        let (worktree, conflicts) = (self.worktree.path.clone(), task.work.merge.conflicts.clone());
        let has_markers = move |file: &String| {
            let is_plain = worktree.join(file).symlink_metadata().is_ok_and(|file| file.is_file());
            is_plain && fs::read(worktree.join(file)).is_ok_and(|bytes| git::is_unresolved(file, &bytes))
        };
        if let Some(file) = blocking(move || Ok(conflicts.into_iter().find(has_markers))).await? {
            return Err(Setback::Blocked(Reason::Unresolved { file }));
        }
        let commit = self.worktree.commit(&task.commit_message(&self.tasks.settings.get().redactor)).await?;
        let (base, commands, ignored_checks) =
            (self.base.clone(), task.pack.verify.clone(), self.ignored_checks(task).await?);
        let (accepted, is_writing) =
            (task.work.consents.accepted_checks.clone(), task.pack.kind == ProjectKind::Writing);
        let inspect = move |r: &Repository| {
            let mut changed_checks = frozen::changed(r, &commands, accepted.as_ref().unwrap_or(&base), &commit)?;
            // What the target has changed since that sign-off is not the task's doing.
            let own = git::changed_paths(r, &base, &commit)?;
            changed_checks.retain(|file| own.contains(file));
            let files = git::diff(r, &base, &commit)?;
            let sections = if is_writing { sections::of(r, &files, &base, &commit) } else { Vec::new() };
            Ok(Snapshot {
                tree: git::tree_of(r, &commit)?,
                commit,
                files_changed: files.len(),
                changed_checks,
                ignored_checks,
                test_warnings: weakened::find(&files),
                sections: sections.into_iter().map(|section| section.id).collect(),
            })
        };
        Ok(Report::Committed(git::read(&self.repository, inspect).await?.into()))
    }

    pub async fn combine(&mut self, task: &Task, project: &Project) -> Result<Report> {
        let (onto, commit) = (target_tip(project, task).await?, task.commit.as_deref().unwrap_or_default());
        let Combination { tree, conflicts, messages } =
            TreeChange::new(&project.path, &self.base, commit)?.onto(&onto, &task.pack.target).await?;
        (self.worktree, self.base) = (locate_worktree(task, project, &onto).await?, onto.clone());
        self.worktree.switch_to(&tree).await?;
        Ok(Report::Combined { onto, tree, conflicts, messages })
    }

    /// `when` begins the line.
    pub async fn log(&self, task: &Task, kind: LogKind, when: &str, result: &VerifyResult) -> Result<()> {
        let verdict = if result.passed { "passed" } else { "failed" };
        let (task, text) = (task.id.clone(), format!("{when}{}: {verdict}", result.argv.join(" ")));
        self.tasks.store.write(move |tx| table::log(tx, &task, kind, &text)).await
    }

    async fn ignored_checks(&self, task: &Task) -> Result<Vec<String>> {
        let (ignored, verify, base) = (self.worktree.ignored().await?, task.pack.verify.clone(), self.base.clone());
        git::read(&self.repository, move |repository| Ok(frozen::hidden(repository, &verify, &base, ignored))).await
    }
}

/// The conditions for any dispatch. The settings' switch and the one receipt for each task were checked in queueing it.
async fn pass_gate_zero(tasks: &Tasks, task: &Task, confinement: &Confinement) -> Result<(), Setback> {
    let token = tasks.home.token_file();
    if !token.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 == 0) {
        return Err(Setback::Blocked(Reason::TokenExposed { file: token.display().to_string() }));
    }
    if task.pack.verify.is_empty() && task.pack.kind == ProjectKind::Coding {
        return Err(Setback::Blocked(Reason::NoVerifyCommand));
    }
    let body = json!({"task": task.id, "verify_digest": digest(&task.pack.verify), "confinement": confinement});
    Ok(tasks.store.write(move |tx| audit::append(tx, audit::TASKS, &Actor::daemon(), "gate0", body)).await?)
}

fn copy_into(source: &Path, worktree: &Path, file: &str) -> Result<()> {
    let target = worktree.join(file);
    let copy = || match is_behind_a_link(worktree, &target) {
        true => Err(std::io::Error::other("its place in the worktree is behind a link")),
        false => fs::create_dir_all(target.parent().unwrap_or(worktree)).and_then(|()| fs::copy(source, &target)),
    };
    copy().map(drop).map_err(|cause| Error::disk(&target, cause))
}
