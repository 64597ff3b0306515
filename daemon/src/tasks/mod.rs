//! Tasks: from a signed pack, through the agent and verify, to review and delivery.

mod agent_check;
mod approvals;
pub(crate) mod brief;
mod canary;
mod confinement;
mod control;
mod events;
mod frozen;
mod hosts;
mod issues;
mod machine;
mod merge;
mod message;
mod meter;
mod orders;
mod pack;
mod pricing;
mod progress;
mod prompt;
mod review;
mod runner;
mod supervisor;
mod table;
mod take_over;
#[cfg(test)]
mod tests;
mod turns;
mod verify;
mod versions;

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use wilco_agents::confine::remove_tree;
use wilco_gate::{Gate, GateTerms};
use wilco_git as git;
use wilco_git::Worktree;
use wilco_model::{Card, LogLine, Project, ProjectId, Subject, Task, TaskId, Topic};

pub(crate) use self::{
    approvals::{request_answered, widen, with_own_command},
    events::{create, hold_accepted, hold_after_restore},
    orders::carry_out,
    table::{all, find, latest, most_pressing_first, unfinished, whole_id},
    versions::edited_brief,
};
pub use self::{
    brief::Draft,
    control::{Steered, Steering},
    merge::{KeepRequest, MergePlan, MergeRefusal, MergeRequest, PullRequest},
    pack::NewTask,
    progress::{PlanStep, StepProgress, TaskProgress},
    review::{Basis, Criterion, FileQuery, Review, ReviewQuery, Section},
    take_over::{ResumeCommand, TakeOver},
    versions::{PackEdit, PackVersion, drop_superseded},
};
use crate::{
    Home, Result,
    audit::Actor,
    blocking,
    cards::{self, Channel},
    control::ControlPlane,
    costs::Spending,
    grounding::Grounding,
    memory::Memories,
    passkeys::Passkeys,
    settings::LiveSettings,
    store::{Store, Tx, new_id},
    supply::Supplies,
};

/// The shell around the task machine. It turns requests into events, and reads what the machine cannot.
#[derive(Clone)]
pub struct Tasks {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) keeper: Arc<Path>,
    /// Wilco's own ports, which no task may reach.
    pub(crate) own_ports: Arc<OnceLock<Vec<u16>>>,
    pub(crate) control: ControlPlane,
    pub(crate) grounding: Grounding,
    pub(crate) memories: Memories,
    pub(crate) passkeys: Passkeys,
    pub(crate) spending: Spending,
    pub(crate) supplies: Supplies,
    pub(crate) turns: turns::Turns,
}

fn gate(task: &Task, has_boundary: bool) -> Gate {
    let home = Home::of_worktree(&task.worktree);
    let boundary = has_boundary.then(|| confinement::own_folders(&home, task));
    Gate::new(&task.worktree, home.root(), GateTerms { boundary, ..pack::gate_terms(task) })
}

async fn locate_worktree(task: &Task, project: &Project, base: &str) -> Result<Worktree> {
    let mut worktree = Worktree::locate(&project.path, task.worktree.clone(), &task.branch, base).await?;
    worktree.set_aside.clone_from(&task.work.checkout.set_aside);
    Ok(worktree)
}

impl Tasks {
    /// Call it before [`Self::run_tasks`].
    pub fn keep_tasks_from(&self, ports: Vec<u16>) {
        let _ = self.own_ports.set(ports);
    }

    /// The latest `limit` lines or else all, oldest first. The first `after` are left out.
    pub async fn task_log(&self, id: TaskId, limit: Option<u32>, after: u32) -> Result<Vec<LogLine>> {
        self.store.scan(move |db| table::log_lines(db, &find(db, &id)?.id, limit, after)).await
    }

    /// So that accepting a project's commands again starts from a clean slate.
    pub(crate) async fn drop_what_is_kept(&self, project: &ProjectId) -> Result<()> {
        let kept = self.home.kept(project);
        let doomed = kept.with_extension(new_id(8));
        // Out of the way at once, since a task may be copying from it.
        let remove = move || std::fs::rename(&kept, &doomed).and_then(|()| remove_tree(&doomed));
        blocking(move || Ok(remove().ok())).await.map(drop)
    }

    /// Returns the task as soon as that holds.
    pub(crate) async fn task_when(&self, id: &TaskId, holds: impl Fn(&Task) -> bool) -> Result<Task> {
        let mut changes = self.store.changes(&[Topic::Tasks]);
        loop {
            match self.task(id.clone()).await? {
                task if holds(&task) => return Ok(task),
                _ => drop(changes.next().await),
            }
        }
    }

    /// After a project has moved: each worktree names its repository by its path.
    pub(crate) async fn reconnect_worktrees(&self, project: &Project) -> Result<()> {
        let own = self.tasks().await?.into_iter().filter(|task| task.pack.project == project.id);
        let folders = Vec::from_iter(own.map(|task| task.worktree));
        git::read(&project.path, move |repository| {
            folders.iter().try_for_each(|folder| Worktree::reconnect(repository, folder))
        })
        .await
    }

    /// Newest first.
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        self.store.scan(all).await
    }

    pub async fn task(&self, id: TaskId) -> Result<Task> {
        self.store.read(move |db| find(db, &id)).await
    }

    pub async fn propose_pack(&self, request: NewTask) -> Result<Card> {
        let pack = self.build_pack(request).await?;
        self.store.write(move |tx| versions::raise_pack(tx, pack)).await
    }

    /// The pack says whose words its goal is.
    pub(crate) async fn propose_for(
        &self,
        agent: &wilco_model::TerminalName,
        project: &wilco_model::Project,
        goal: String,
    ) -> Result<Card> {
        let mut pack = self.build_pack(NewTask { project: project.id.to_string(), goal, ..NewTask::default() }).await?;
        pack.warnings.push(format!("{agent} proposed this. Its goal is in that agent's words, and not in yours."));
        self.store.write(move |tx| versions::raise_pack(tx, pack)).await
    }

    /// Builds a pack and signs it in one go, for a caller who has agreed beforehand.
    pub async fn start_task(&self, request: NewTask, actor: Actor) -> Result<Task> {
        let pack = self.build_pack(request).await?;
        let sign = move |tx: &Tx<'_>| {
            let pack = pack::without_secrets(pack, &tx.redactor);
            let card =
                cards::accept_at_once(tx, Subject::Pack { pack: pack.clone().into() }, Channel::Request, &actor)?;
            create(tx, &card, &pack, &actor)
        };
        self.store.write(sign).await
    }
}
