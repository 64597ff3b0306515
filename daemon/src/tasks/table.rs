//! The tables of tasks and of their logs.

use rusqlite::{Connection, Params, Row, params};
use serde_json::Value;
use wilco_model::{
    CardId, LogKind, LogLine, Pack, ProjectId, Reason, Spent, Task, TaskId, TaskState, Topic, Work, short_name,
};
use wilco_redact::letters;

use crate::{
    ErrorKind, Result, audit,
    store::{Json, Text, Tx, ids_starting, new_id, rows, the_only},
};

/// The worktree's place is derived from the database's, so that a data folder can be moved.
fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
    let home = crate::Home::of_database(db.path().unwrap_or_default().as_ref());
    rows(db, &format!("SELECT * FROM tasks {condition}"), params, |row: &Row<'_>| {
        let (id, Json(mut work)): (TaskId, Json<Work>) = (row.get("id")?, row.get("work")?);
        let reason: Option<String> = row.get("reason")?;
        // Release 0.1.0 stored a reason in words only.
        work.reason = work.reason.or(reason.clone().map(Reason::Other));
        let (name, agent, overlaps, commit, question, kept, unreviewed, cleaned) = Default::default();
        let (is_combining, is_stalled, may_waive) = Default::default();
        let mut task = Task {
            is_combining,
            is_stalled,
            may_waive,
            name,
            agent,
            overlaps,
            commit,
            question,
            kept,
            unreviewed,
            cleaned,
            state: row.get::<_, Text<_>>("state")?.0,
            card: row.get("receipt")?,
            reason: None,
            branch: row.get("branch")?,
            worktree: home.worktree(&id),
            round: row.get("round")?,
            pack: row.get::<_, Json<_>>("pack")?.0,

            spent: row.get::<_, Json<_>>("spent")?.0,

            created_at: row.get::<_, Text<_>>("created_at")?.0,
            updated_at: row.get::<_, Text<_>>("updated_at")?.0,
            pack_digest: audit::digest(&row.get::<_, Json<Value>>("pack")?.0),
            id,
            work,
        };
        task.show_work();
        Ok(Task { reason, ..task })
    })
}

pub(crate) fn find(db: &Connection, id: &TaskId) -> Result<Task> {
    let missing = || {
        ErrorKind::NotFound
            .because(format!("There is no task {id:?}. Look for it among the tasks."))
            .with_command("wilco task list")
    };
    select(db, "WHERE id = ?", [id])?.pop().ok_or_else(missing)
}

/// From the start of an id, or a short name. An open task has the first claim on a name.
pub(crate) fn whole_id(db: &Connection, typed: &str) -> Result<TaskId> {
    let mut found = ids_starting(db, "tasks", typed)?;
    for list in [unfinished, all] {
        if found.is_empty() {
            let named = list(db)?.into_iter().filter(|task| letters(&task.name) == letters(typed));
            found.extend(named.map(|task| task.id.to_string()));
        }
    }
    Ok(the_only(typed, found)?.as_deref().unwrap_or(typed).into())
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

pub(super) fn record_spent(tx: &Tx<'_>, id: &TaskId, spent: Spent) -> Result<()> {
    tx.prepare_cached("UPDATE tasks SET spent = ? WHERE id = ?")?.execute(params![Json(spent), id])?;
    Ok(())
}

/// `receipt` is the card on which the pack was signed.
pub(super) fn insert(tx: &Tx<'_>, receipt: &CardId, pack: &Pack) -> Result<Task> {
    tx.touch(Topic::Tasks);
    let id = TaskId::from(new_id(8));
    let taken = Vec::from_iter(unfinished(tx)?.into_iter().map(|task| letters(&task.name)));
    let namesakes = (0..).find(|count| !taken.contains(&letters(&short_name(&pack.goal, *count)))).unwrap_or_default();
    let (branch, work) = (format!("wilco/{id}"), Work { namesakes, ..Work::default() });
    tx.execute(
        "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5, NULL, 1, ?6, ?8, ?7, ?7, '{}')",
        params![id, pack.project, receipt, Json(pack), Text(TaskState::Queued), branch, Text(tx.now), Json(work)],
    )?;
    find(tx, &id)
}

pub(super) fn set_branch(tx: &Tx<'_>, id: &TaskId, branch: &str) -> Result<()> {
    tx.touch(Topic::Tasks);
    tx.execute("UPDATE tasks SET branch = ? WHERE id = ?", params![branch, id])?;
    Ok(())
}

/// All that the machine can change.
pub(super) fn save(tx: &Tx<'_>, task: &Task) -> Result<()> {
    let sql = "UPDATE tasks SET state = ?1, reason = ?2, round = ?3, work = ?4, updated_at = ?5
               WHERE id = ?6 AND (state, work) IS NOT (?1, ?4)";
    let values = params![Text(task.state), task.reason, task.round, Json(&task.work), Text(task.updated_at), task.id];
    if tx.prepare_cached(sql)?.execute(values)? > 0 {
        tx.touch(Topic::Tasks);
    }
    Ok(())
}

/// What the latest priced tasks cost, each with its project. Those of `project` come first.
pub(super) fn past_costs(
    db: &Connection,
    currency: &str,
    project: &ProjectId,
    most: u32,
) -> Result<Vec<(f64, ProjectId)>> {
    let sql = "SELECT spent ->> 'cost', project FROM tasks WHERE spent ->> 'cost' > 0 AND work ->> 'commit' IS NOT NULL
               AND pack ->> '$.limits.currency' = ? ORDER BY project = ? DESC, rowid DESC LIMIT ?";
    rows(db, sql, params![currency, project, most], |row| row.try_into())
}

const LONGEST_LINE: usize = 4000;

/// The log is for the user to read. The audit chain has the same events, but only as digests.
pub(super) fn log(tx: &Tx<'_>, task: &TaskId, kind: LogKind, text: &str) -> Result<()> {
    let text = tx.redactor.masked(text.to_owned());
    let text = match kind {
        _ if text.len() <= LONGEST_LINE => text,
        LogKind::Output => format!("…{}", &text[text.ceil_char_boundary(text.len() - LONGEST_LINE)..]),
        _ => format!("{}…", &text[..text.floor_char_boundary(LONGEST_LINE)]),
    };
    tx.prepare_cached("INSERT INTO task_log VALUES (?, ?, ?, ?)")?.execute(params![
        task,
        Text(tx.now),
        Text(kind),
        text
    ])?;
    Ok(())
}

pub(super) fn latest_plan(db: &Connection, task: &TaskId) -> Result<Option<String>> {
    let sql = "SELECT text FROM task_log WHERE task = ? AND kind = ? ORDER BY rowid DESC LIMIT 1";
    Ok(rows(db, sql, params![task, Text(LogKind::Plan)], |row| row.get(0))?.pop())
}

/// The latest `limit` lines or else all, oldest first. The first `after` are left out.
pub(super) fn log_lines(db: &Connection, task: &TaskId, limit: Option<u32>, after: u32) -> Result<Vec<LogLine>> {
    let read = |row: &Row<'_>| {
        let (Text(at), Text(kind)) = (row.get("at")?, row.get("kind")?);
        Ok(LogLine { at, kind, text: row.get("text")? })
    };
    let skipped = limit.map_or(Ok(0), |limit| log_length(db, task).map(|all| all.saturating_sub(limit)))?.max(after);
    rows(db, "SELECT * FROM task_log WHERE task = ? ORDER BY rowid LIMIT -1 OFFSET ?", params![task, skipped], read)
}

pub(super) fn log_length(db: &Connection, task: &TaskId) -> Result<u32> {
    Ok(db.query_row("SELECT count(*) FROM task_log WHERE task = ?", [task], |row| row.get(0))?)
}
