//! Tasks: from a signed pack, through the agent and verify, to review and delivery.

mod agent_check;
mod approvals;
mod attendant;
pub(crate) mod brief;
mod confinement;
mod control;
mod frozen;
mod holds;
mod life_cycle;
mod limits;
mod log;
mod merge;
mod orders;
mod pack;
mod prepare;
mod pricing;
mod prompt;
mod review;
mod runner;
mod settling;
mod supervisor;
mod test_counts;
#[cfg(test)]
mod tests;
mod verify;
mod versions;
mod work;

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

pub(crate) use self::{approvals::edited, settling::hold_after_restore};
pub use self::{
    brief::{Brief, Draft, Item, Opinion, Point},
    confinement::Confinement,
    control::{Steered, Steering},
    holds::Hold,
    life_cycle::TaskState,
    limits::{Limits, Spent},
    log::{LogKind, LogLine},
    merge::{MergePlan, MergeRefusal, MergeRequest, MergeTerms},
    orders::Order,
    pack::{NewTask, Owner, Pack, PackStep},
    review::{
        Basis, Claim, ClaimVerdict, Comment, Criterion, Decision, NewComment, Proof, Review, Section, SectionRuling,
        Side, TestWarning, TestWarningKind,
    },
    test_counts::TestCounts,
    verify::VerifyResult,
    versions::{PackEdit, PackVersion},
};
use self::{
    life_cycle::Step,
    work::{Grant, Work},
};
pub use crate::git::{FileChange, FileDiff};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    callbacks,
    cards::{self, Answer, Card, Channel, Subject},
    gate::Gate,
    git::Worktree,
    ledger, memory,
    projects::Project,
    store::{Json, Text, Tx, new_id, rows},
};

const LONGEST_SUBJECT: usize = 72;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Task {
    pub id: String,
    /// The card on which its pack was signed.
    pub card: String,
    pub state: TaskState,
    /// Why it is waiting, blocked or failed.
    pub reason: Option<String>,
    pub branch: String,
    pub worktree: PathBuf,
    pub round: u32,
    pub pack: Pack,
    /// The commit that was verified.
    pub commit: Option<String>,
    /// What the agent is waiting to be told. Steering answers it.
    pub question: Option<String>,
    pub spent: Spent,
    /// Its branch is kept for a pull request.
    pub kept: bool,
    /// Its worktree and branch have been removed.
    pub cleaned: bool,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string")]
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(crate) work: Work,
}

impl Task {
    /// An agent may be at work on it, or waiting for a card.
    fn has_agent(&self) -> bool {
        self.state == TaskState::Running || self.work.parked
    }

    fn gate(&self) -> Gate {
        Gate::new(&self.worktree, crate::Home::of_worktree(&self.worktree).root(), self.pack.gate_terms())
    }

    async fn locate_worktree(&self, project: &Project, base: &str) -> Result<Worktree> {
        let mut worktree = Worktree::locate(&project.path, self.worktree.clone(), &self.branch, base).await?;
        worktree.set_aside.clone_from(&self.work.set_aside);
        Ok(worktree)
    }

    fn commit_message(&self) -> String {
        let first_line = self.pack.goal.lines().next().unwrap_or_default().trim_end_matches(['.', '。']);
        let head: String = first_line.chars().take(LONGEST_SUBJECT).collect();
        let cut = head.rsplit_once(' ').filter(|_| head != first_line);
        let subject = cut.map_or(head.as_str(), |(whole_words, _)| whole_words);
        let is_all = self.pack.goal.trim_end_matches(['.', '。']) == subject;
        let whole_goal = if is_all { String::new() } else { format!("{}\n\n", self.pack.goal) };
        let criteria: String = self.pack.acceptance.iter().map(|criterion| format!("- {criterion}\n")).collect();
        format!("{subject}\n\n{whole_goal}Accepted when:\n{criteria}\n{}", self.trailer())
    }

    fn trailer(&self) -> String {
        format!("Wilco-Task: {}, round {}", self.id, self.round)
    }
}

/// The worktree's place is derived from the database's, so that a data folder can be moved.
fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
    let home = crate::Home::of_database(db.path().unwrap_or_default().as_ref());
    rows(db, &format!("SELECT * FROM tasks {condition}"), params, |row: &Row<'_>| {
        let (id, Json(work)): (String, Json<Work>) = (row.get("id")?, row.get("work")?);
        Ok(Task {
            state: row.get::<_, Text<_>>("state")?.0,
            card: row.get("receipt")?,
            reason: row.get("reason")?,
            branch: row.get("branch")?,
            worktree: home.worktree(&id),
            round: row.get("round")?,
            pack: row.get::<_, Json<_>>("pack")?.0,
            commit: work.commit.clone(),
            question: work.question.clone(),
            spent: row.get::<_, Json<_>>("spent")?.0,
            kept: work.kept,
            cleaned: work.cleaned,
            created_at: row.get::<_, Text<_>>("created_at")?.0,
            updated_at: row.get::<_, Text<_>>("updated_at")?.0,
            id,
            work,
        })
    })
}

pub(crate) fn find(db: &Connection, id: &str) -> Result<Task> {
    let missing = || ErrorKind::NotFound.because(format!("There is no task {id:?}. `wilco task list` shows them."));
    select(db, "WHERE id = ?", [id])?.pop().ok_or_else(missing)
}

/// Oldest first.
pub(crate) fn unfinished(db: &Connection) -> Result<Vec<Task>> {
    select(db, "WHERE state NOT IN (?, ?) ORDER BY rowid", [Text(TaskState::TaskDone), Text(TaskState::CancelSettled)])
}

/// Those that changed last, newest first.
pub(crate) fn latest(db: &Connection, most: u32) -> Result<Vec<Task>> {
    select(db, "ORDER BY updated_at DESC, rowid DESC LIMIT ?", [most])
}

/// `receipt` is the card on which the pack was signed.
pub(crate) fn create(tx: &Tx<'_>, receipt: &str, pack: &Pack, actor: &Actor) -> Result<()> {
    let id = new_id(8);
    tx.execute(
        "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, NULL, 1, ?6, '{}', ?7, ?7, '{}')",
        params![id, pack.project, receipt, Json(pack), Text(TaskState::Queued), format!("wilco/{id}"), Text(tx.now)],
    )?;
    let body =
        json!({"task": id, "card": receipt, "pack_digest": audit::digest(pack), "acknowledged": pack.confinement});
    audit::append(tx, audit::TASKS, actor, "task_created", body)?;
    crate::costs::assign_to_task(tx, &pack.job, &id)?;
    memory::artifacts::keep_plan(tx, &id, pack)
}

/// Every task's id, with whether its programs may be running and whether its agent was given one of these.
pub(crate) fn told_of(db: &Connection, memories: &[String]) -> Result<Vec<(String, bool, bool)>> {
    let facts = |task: Task| {
        let is_running = task.has_agent() || (task.state.is_under_way() && task.state != TaskState::Queued);
        (task.id, is_running, memories.iter().any(|id| task.work.memories.contains(id)))
    };
    Ok(select(db, "", [])?.into_iter().map(facts).collect())
}

/// What an answer to a task's card does to the task.
pub(crate) fn card_answered(tx: &Tx<'_>, card: &Card, accepted: bool, actor: &Actor) -> Result<()> {
    match &card.subject {
        Subject::Approval { task, .. } => approvals::answered(tx, task, card, accepted, actor),
        Subject::Hold { task, hold, .. } if accepted => {
            cards::redeem(tx, &card.id, &card.subject).and_then(|()| holds::accepted(tx, task, hold, actor))
        }
        Subject::Order { task, order, .. } if accepted => {
            cards::redeem(tx, &card.id, &card.subject).and_then(|()| orders::carry_out(tx, task, order, actor))
        }
        _ => Ok(()),
    }
}

fn record_spent(tx: &Tx<'_>, id: &str, spent: Spent) -> Result<()> {
    tx.prepare_cached("UPDATE tasks SET spent = ? WHERE id = ?")?.execute(params![Json(spent), id])?;
    Ok(())
}

/// Changes a task without changing its state.
fn amend(tx: &Tx<'_>, id: &str, change: impl FnOnce(&mut Task)) -> Result<Task> {
    let mut task = find(tx, id)?;
    change(&mut task);
    tx.execute(
        "UPDATE tasks SET state = ?, reason = ?, round = ?, work = ?, updated_at = ? WHERE id = ?",
        params![Text(task.state), task.reason, task.round, Json(&task.work), Text(tx.now), id],
    )?;
    find(tx, id)
}

/// The only way that a state changes: with its audit entry and its callback, in one transaction.
fn take_step(tx: &Tx<'_>, id: &str, step: Step, reason: Option<String>, actor: &Actor) -> Result<Task> {
    let state = find(tx, id)?.state.require(step)?;
    let task = amend(tx, id, |task| {
        (task.state, task.reason) = (state, reason.filter(|_| state.calls_back(step) || step == Step::Lapse));
        let work = &mut task.work;
        (work.parked, work.kept, work.signed) = (step == Step::Park, false, None);
        work.combining &= matches!(step, Step::Dispatch | Step::Stopped);
        work.question.take_if(|_| state != TaskState::Blocked);
        if matches!(step, Step::Retry | Step::RequestChanges | Step::Revive) {
            (work.spent_before, work.only_verify, work.declined) = (task.spent, false, Vec::new());
        }
        if !matches!(step, Step::Dispatch | Step::Park | Step::Unpark | Step::Stopped) {
            work.grants.clear();
        }
    })?;
    if !matches!(step, Step::Park | Step::Unpark) {
        cards::withdraw(tx, |subject| subject.task() == Some(id))?;
    }
    let lines: Vec<&str> = [state.in_words()].into_iter().chain(task.reason.as_deref()).collect();
    log::append(tx, id, LogKind::State, &lines.join("\n"))?;
    if !state.is_under_way() {
        ledger::dismiss(tx, id, false)?;
    }
    if state == TaskState::TaskDone {
        ledger::obligations::task_delivered(tx, id)?;
    }
    callbacks::resolve_for_task(tx, id)?;
    if state.calls_back(step) {
        callbacks::enqueue(tx, Some(id), None)?;
    }
    if step == Step::Park {
        callbacks::share_deliveries(tx, id)?;
    }
    let body = json!({"task": id, "round": task.round, "step": step, "state": state, "commit": task.commit});
    audit::append(tx, audit::TASKS, actor, "task_step", body)?;
    Ok(task)
}

impl Daemon {
    /// Newest first.
    pub async fn tasks(&self) -> Result<Vec<Task>> {
        self.store.read(|db| select(db, "ORDER BY rowid DESC", [])).await
    }

    pub async fn task(&self, id: String) -> Result<Task> {
        self.store.read(move |db| find(db, &id)).await
    }

    pub async fn propose_pack(&self, request: NewTask) -> Result<Card> {
        let pack = self.build_pack(request).await?;
        self.store.write(move |tx| versions::raise_pack(tx, pack)).await
    }

    /// Builds a pack and signs it in one go, for a caller who has agreed beforehand.
    pub async fn start_task(&self, request: NewTask, actor: Actor) -> Result<Task> {
        let pack = self.build_pack(request).await?;
        let sign = move |tx: &Tx<'_>| {
            let card = cards::raise(tx, Subject::Pack { pack: pack.into() })?;
            cards::answer(tx, &card.id, Answer::Accept, Channel::Request, &actor)?;
            let id: String = tx.query_row("SELECT id FROM tasks WHERE receipt = ?", [card.id], |row| row.get(0))?;
            find(tx, &id)
        };
        self.store.write(sign).await
    }
}
