//! The table of tasks.

use rusqlite::{Connection, Params, Row, params};
use serde_json::{Value, json};

use super::{Pack, Spent, Task, TaskState, work::Work};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    memory,
    store::{Json, Text, Tx, new_id, rows},
};

/// The worktree's place is derived from the database's, so that a data folder can be moved.
pub(super) fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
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
            pack_digest: audit::digest(&row.get::<_, Json<Value>>("pack")?.0),
            id,
            work,
        })
    })
}

pub(crate) fn find(db: &Connection, id: &str) -> Result<Task> {
    let missing = || ErrorKind::NotFound.because(format!("There is no task {id:?}. `wilco task list` shows them."));
    select(db, "WHERE id = ?", [id])?.pop().ok_or_else(missing)
}

/// Newest first.
pub(crate) fn all(db: &Connection) -> Result<Vec<Task>> {
    select(db, "ORDER BY rowid DESC", [])
}

/// Those that are unfinished. Of equals, the oldest is first.
pub(crate) fn most_pressing_first(db: &Connection) -> Result<Vec<Task>> {
    let mut tasks = unfinished(db)?;
    tasks.sort_by_key(|task| (task.kept, task.state.patience()));
    Ok(tasks)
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
    let body = json!({"task": id, "card": receipt, "pack_digest": find(tx, &id)?.pack_digest, "acknowledged": pack.confinement});
    audit::append(tx, audit::TASKS, actor, "task_created", body)?;
    crate::costs::assign_to_task(tx, &pack.job, &id)?;
    memory::artifacts::keep_plan(tx, &id, pack)
}

pub(super) fn record_spent(tx: &Tx<'_>, id: &str, spent: Spent) -> Result<()> {
    tx.prepare_cached("UPDATE tasks SET spent = ? WHERE id = ?")?.execute(params![Json(spent), id])?;
    Ok(())
}

/// Changes a task without changing its state.
pub(super) fn amend(tx: &Tx<'_>, id: &str, change: impl FnOnce(&mut Task)) -> Result<Task> {
    let mut task = find(tx, id)?;
    change(&mut task);
    tx.execute(
        "UPDATE tasks SET state = ?, reason = ?, round = ?, work = ?, updated_at = ? WHERE id = ?",
        params![Text(task.state), task.reason, task.round, Json(&task.work), Text(tx.now), id],
    )?;
    find(tx, id)
}
