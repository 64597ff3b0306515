//! Tasks: from a signed pack, through the agent and verify, to review and delivery.

mod attendant;
mod life_cycle;
mod pack;
mod prompt;
mod review;
mod runner;
mod supervisor;
mod verify;

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;
use wilco_agents::ProcessId;

use self::life_cycle::Step;
pub use self::{
    life_cycle::TaskState,
    pack::{NewTask, Owner, Pack, PackStep},
    review::Review,
    verify::VerifyResult,
};
pub use crate::git::{FileChange, FileDiff};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    callbacks,
    cards::{self, Answer, Channel, Subject},
    store::{Json, Text, Tx, new_id, rows},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Task {
    pub id: String,
    pub state: TaskState,
    /// Why it is waiting, blocked or failed.
    pub reason: Option<String>,
    pub branch: String,
    pub worktree: PathBuf,
    pub round: u32,
    pub pack: Pack,
    /// The commit that was verified.
    pub commit: Option<String>,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string")]
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(crate) work: Work,
}

/// What the rounds so far have left behind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    base: Option<String>,
    commit: Option<String>,
    files_changed: Option<usize>,
    verify: Vec<VerifyResult>,
    agent_said: String,
    /// Changes that the user asked for, oldest first.
    feedback: Vec<String>,
    /// Why the last attempt stopped short.
    setback: Option<String>,
    agent: Option<ProcessId>,
}

impl Task {
    /// From git. None before there is a commit.
    pub fn files_changed(&self) -> Option<usize> {
        self.work.files_changed
    }
}

/// The worktree's place is derived from the database's, so that a data folder can be moved.
fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
    let home = crate::Home::of_database(db.path().unwrap_or_default().as_ref());
    rows(db, &format!("SELECT * FROM tasks {condition}"), params, |row: &Row<'_>| {
        let (id, Json(work)): (String, Json<Work>) = (row.get("id")?, row.get("work")?);
        Ok(Task {
            state: row.get::<_, Text<_>>("state")?.0,
            reason: row.get("reason")?,
            branch: row.get("branch")?,
            worktree: home.worktree(&id),
            round: row.get("round")?,
            pack: row.get::<_, Json<_>>("pack")?.0,
            commit: work.commit.clone(),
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

/// `receipt` is the card on which the pack was signed.
pub(crate) fn create(tx: &Tx<'_>, receipt: &str, pack: &Pack, actor: &Actor) -> Result<()> {
    let id = new_id(8);
    tx.execute(
        "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, NULL, 1, ?6, '{}', ?7, ?7)",
        params![id, pack.project, receipt, Json(pack), Text(TaskState::Queued), format!("wilco/{id}"), Text(tx.now)],
    )?;
    let body = json!({"task": id, "card": receipt, "pack_digest": audit::digest(pack)});
    audit::append(tx, audit::TASKS, actor, "task_created", body)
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
    let from = find(tx, id)?.state;
    let state = from.after(step).ok_or_else(|| {
        ErrorKind::Conflict.because(format!("The task is {}, so that is not possible now.", from.in_words()))
    })?;
    let task = amend(tx, id, |task| (task.state, task.reason) = (state, reason.filter(|_| state.calls_back())))?;
    cards::withdraw(tx, |subject| matches!(subject, Subject::Approval { task, .. } if task == id))?;
    callbacks::resolve_for_task(tx, id)?;
    if state.calls_back() {
        callbacks::enqueue(tx, id, None)?;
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

    /// Builds a pack and signs it in one go, for a caller who has agreed beforehand.
    pub async fn start_task(&self, request: NewTask, actor: Actor) -> Result<Task> {
        let pack = self.build_pack(request).await?;
        let sign = move |tx: &Tx<'_>| {
            let card = cards::raise(tx, Subject::Pack { pack })?;
            cards::answer(tx, &card.id, Answer::Accept, Channel::Request, &actor)?;
            let id: String = tx.query_row("SELECT id FROM tasks WHERE receipt = ?", [card.id], |row| row.get(0))?;
            find(tx, &id)
        };
        self.store.write(sign).await
    }
}
