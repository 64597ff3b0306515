//! The operations on a task's worktree: preparing it, setup, the checks, the commit, and combining.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::json;
use wilco_agents::confine::{Cell, Network, Sandbox};
use wilco_gate::is_behind_a_link;
use wilco_git as git;
use wilco_git::{Combination, Repository, TreeChange, Worktree};
use wilco_model::{Confinement, LogKind, Occasion, Project, ProjectKind, Reason, Setback, Task, VerifyResult, digest};

use super::{connections::Connections, ignored::IgnoredFiles, secrets};
use crate::{
    Error, Result,
    audit::{self, Actor},
    blocking, projects,
    settings::AgentSettings,
    tasks::{
        Tasks,
        confinement::furnish_for_work,
        frozen, locate_worktree,
        machine::{Report, Snapshot, WorktreeState},
        merge::target_tip,
        prompt,
        review::{sections, weakened},
        table, verify,
    },
};

/// Completes "it can", for a task whose pack was signed with a boundary.
const NO_BOUNDARY: &str = "reach any host and your local services";

/// Where a run's programs work.
pub struct Workspace<'a> {
    pub tasks: &'a Tasks,
    pub repository: PathBuf,
    pub worktree: Worktree,
    base: String,
    pub cell: Cell,
    /// As it is now. It has a boundary only if the pack was signed with one.
    pub confinement: Confinement,
    pub connections: Arc<Connections>,
    /// Every value that the task's programs have been given and must not pass on.
    secrets: Vec<String>,
    pub git_dir: PathBuf,
    /// The part of the prompt that comes from the project.
    pub background: String,
}

impl<'a> Workspace<'a> {
    pub async fn prepare(
        tasks: &'a Tasks,
        task: &Task,
        project: &Project,
        agent: Option<&AgentSettings>,
    ) -> Result<(Self, Report), Setback> {
        projects::require_in_place(project)?;
        let mut confinement = tasks.prove_confinement(project, agent).await?;
        if task.pack.confinement.boundary && !confinement.boundary {
            confinement.gaps.push(NO_BOUNDARY.into());
        }
        confinement.boundary &= task.pack.confinement.boundary;
        pass_gate_zero(tasks, task, &confinement).await?;
        let (memories, remembered): (_, Vec<_>) =
            tasks.memories.memory_for_an_agent(project.id.clone()).await?.into_iter().unzip();
        let base = match &task.work.checkout.base {
            Some(base) => base.clone(),
            None => target_tip(project, task).await?,
        };
        let (commit, home, id) = (base.clone(), tasks.home.clone(), project.id.clone());
        let look = move |r: &Repository| {
            Ok((
                prompt::background(r, &commit, &home, &id, &remembered),
                git::common_folder(r)?,
                git::object_folders(r)?,
            ))
        };
        let (background, git_dir, objects) = git::read(&project.path, look).await?;
        let worktree = locate_worktree(task, project, &base).await?;
        let state = match (worktree.exists(), task.worktree.exists()) {
            (true, _) => WorktreeState::Present,
            (false, true) => WorktreeState::Orphaned,
            (false, false) => WorktreeState::Absent,
        };
        let mut cell = tasks.cell(confinement.sandbox, project, &objects, &task.id);
        furnish_for_work(&mut cell, confinement.boundary);
        // Tools that read `.git` without the git program are not led to the task's own repository there.
        cell.readable.extend((cell.sandbox == Sandbox::Landlock).then(|| git_dir.clone()));
        let report = Report::Prepared { base: base.clone(), gaps: confinement.gaps.clone(), memories, worktree: state };
        let (repository, connections, secrets) = (project.path.clone(), Connections::new(tasks, task), Vec::new());
        let mut workspace =
            Self { tasks, repository, worktree, base, cell, confinement, connections, secrets, git_dir, background };
        agent.into_iter().for_each(|agent| workspace.note_secrets(agent));
        Ok((workspace, report))
    }

    /// From now on they are masked in logs, and keep a change from being committed.
    pub fn note_secrets(&mut self, agent: &AgentSettings) {
        let settings = self.tasks.settings.get();
        self.secrets.extend(secrets::given_to_a_task(&settings, agent));
        settings.redactor.add(self.secrets.iter().map(String::as_str));
    }

    /// For the next program. Only the agent's is given an `agent`.
    pub fn network(&self, task: &Task, agent: Option<&AgentSettings>) -> Network {
        self.connections.forget_answers();
        if self.confinement.boundary { self.connections.network(task, agent) } else { Network::Open }
    }

    /// The agent gets its own ignored files back, and its repository as it left it.
    pub async fn hand_to_the_agent(&self) -> Result<()> {
        self.on_ignored(|files| files.bring_back_the_agents()).await?;
        self.worktree.lend_to(&self.cell.folder.join("git"), true).await
    }

    /// Nothing that the agent planted in its repository is there for setup or a check.
    async fn renew_repository(&self) -> Result<()> {
        self.worktree.lend_to(&self.cell.folder.join("git"), false).await
    }

    async fn on_ignored<T: Send + 'static>(
        &self,
        work: impl FnOnce(&IgnoredFiles) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let files = IgnoredFiles { worktree: self.worktree.path.clone(), folder: self.cell.folder.clone() };
        blocking(move || work(&files).map_err(|cause| Error::disk(&files.worktree, cause))).await
    }

    /// Stands for the manifests and lock files on the task's branch.
    async fn dependencies(&self, task: &Task) -> Result<String> {
        let (base, branch) = (self.base.clone(), task.branch.clone());
        git::read(&self.repository, move |r| frozen::dependencies(r, &base, &git::tip(r, &branch)?)).await
    }

    pub async fn create(&mut self, task: &Task) -> Result<Report> {
        self.worktree.create().await?;
        self.on_ignored(|files| files.forget()).await?;
        if let Some(tree) = &task.work.merge.combination {
            self.worktree.switch_to(tree).await?;
        }
        self.worktree.set_aside = Vec::new();
        Ok(Report::WorktreeCreated)
    }

    async fn copy_in(&self, task: &Task) -> Result<Vec<String>> {
        let (files, from, to) = (task.pack.copy.clone(), self.repository.clone(), self.worktree.path.clone());
        let copy_all = move |repository: &Repository| {
            let fit = files.into_iter().filter(|file| git::is_ignored_file(repository, file));
            fit.map(|file| copy_into(&from.join(&file), &to, &file).map(|()| file)).collect::<Result<Vec<_>>>()
        };
        git::read(&self.repository, copy_all).await
    }

    /// The files that setup leaves are set aside and sealed. If it has run before, it mends what was changed since.
    pub async fn set_up(&mut self, task: &Task) -> Result<Report, Setback> {
        self.on_ignored(|files| files.bring_back_the_agents().and_then(|()| files.remove_tampered())).await?;
        let ignored = self.worktree.ignored().await?;
        self.on_ignored(|files| files.set_the_agents_aside(ignored)).await?;
        let (copied, network) = (self.copy_in(task).await?, self.network(task, None));
        self.renew_repository().await?;
        for command in &task.pack.setup {
            let result = verify::run(command.clone(), &self.cell, network.clone()).await;
            self.log(task, LogKind::Setup, "", &result).await?;
            if !result.passed {
                return Err(Setback::Blocked(Reason::SetupFailed {
                    line: command.line(),
                    output: result.quoted_output(),
                }));
            }
        }
        let mut left = [copied, self.worktree.untracked().await?].concat();
        left.retain(|path| !self.worktree.set_aside.contains(path));
        self.worktree.set_aside.extend(left);
        self.worktree.restore().await?;
        let made = [self.worktree.ignored().await?, self.worktree.set_aside.clone()].concat();
        let dependencies = self.dependencies(task).await?;
        self.on_ignored(|files| files.seal(made, dependencies)).await?;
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
        self.on_ignored(|files| files.bring_back_the_agents()).await?;
        let ignored = self.worktree.ignored().await?;
        self.on_ignored(|files| files.set_the_agents_aside(ignored).and_then(|()| files.bring_in_the_checks())).await?;
        self.renew_repository().await?;
        let network = if task.pack.verify_network { self.network(task, None) } else { Network::Closed };
        let mut results = Vec::new();
        for command in task.pack.verify.iter().cloned() {
            let mut result = verify::run(command, &self.cell, network.clone()).await;
            result.output = self.tasks.settings.masked(result.output);
            self.log(task, LogKind::Verify, when, &result).await?;
            results.push(result);
        }
        self.worktree.restore().await?;
        let ignored = self.worktree.ignored().await?;
        self.on_ignored(|files| files.set_the_checks_aside(ignored).and_then(|()| files.bring_back_the_agents()))
            .await?;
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
        if !self.secrets.is_empty() {
            let (top, files, values) =
                (self.worktree.path.clone(), self.worktree.changed().await?, self.secrets.clone());
            if let Some(file) = blocking(move || Ok(secrets::first_holding(&top, files, &values))).await? {
                return Err(Setback::Blocked(Reason::HoldsASecret { file }));
            }
        }
        let commit = self.worktree.commit(&task.commit_message(&self.tasks.settings.get().redactor)).await?;
        let dependencies = self.dependencies(task).await?;
        let needs_setup = self.on_ignored(move |files| Ok(files.needs_setup(&dependencies))).await?;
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
                needs_setup,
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
        false if target.exists() => Ok(0),
        true => Err(std::io::Error::other("its place in the worktree is behind a link")),
        false => fs::create_dir_all(target.parent().unwrap_or(worktree)).and_then(|()| fs::copy(source, &target)),
    };
    copy().map(drop).map_err(|cause| Error::disk(&target, cause))
}
