//! Who owes what.

use jiff::civil::DateTime;
use rusqlite::Connection;
use serde_json::json;
use wilco_model::{
    Evidence, Obligation, ObligationStatus, Party, Record, RecordBody, Resolution, Shelf, TaskId, TaskState,
    require_short, required_text,
};

use super::{LONGEST_NAME, LONGEST_TITLE, focuses};
use crate::{
    ErrorKind, Result,
    clock::local,
    records::{self, Batch},
    store::{FindTask, Tx},
};

/// What happened before the obligation arose shows nothing.
fn check_evidence(
    evidence: &Evidence,
    db: &Connection,
    obligation: Option<&Record>,
    find_task: FindTask,
) -> Result<()> {
    let shown_at = match evidence {
        Evidence::Task(id) => {
            Some(find_task(db, id)?).filter(|task| task.state == TaskState::TaskDone).map(|t| t.updated_at)
        }
        Evidence::Artifact(id) => {
            Some(records::find(db, id)?).filter(|r| r.body.shelf() == Shelf::Artifacts).map(|r| r.updated_at)
        }
        Evidence::Event(id) => {
            let is_done =
                |r: &Record| matches!(&r.body, RecordBody::Obligation(o) if o.resolution == Some(Resolution::Done));
            Some(records::find(db, id)?).filter(is_done).map(|record| record.updated_at)
        }
    };
    if shown_at.zip(obligation).is_some_and(|(at, obligation)| at >= obligation.created_at) {
        return Ok(());
    }
    Err(ErrorKind::Conflict.because(
            "That is no evidence. Name a task that was delivered, an artifact that was written, or an item that was done since.", ))
}

/// A time has a day, and a new day or time takes the place of a snooze. One that repeats is never done for good.
fn check_times(old: Option<&Obligation>, new: &mut Obligation, now: DateTime) -> Result<()> {
    if old.is_some_and(|old| old.due.is_some()) && new.due.is_none() {
        (new.time, new.repeat) = (None, None);
    }
    if new.time.is_none()
        || old.is_some_and(|old| (old.due, old.time) != (new.due, new.time) && old.calls_at == new.calls_at)
    {
        new.calls_at = None;
    }
    let next_time = |time| if time > now.time() { Some(now.date()) } else { now.date().tomorrow().ok() };
    new.due = new.due.or(new.time.and_then(next_time));
    let Some(repeat) = &new.repeat else { return Ok(()) };
    let next =
        new.due.map_or(now.date(), |due| due.max(now.date())).tomorrow().ok().and_then(|day| repeat.first_from(day));
    let endless = || ErrorKind::Invalid.because("That repeat has no next day. Say one such as: every Monday.");
    let next = next.ok_or_else(endless)?;
    let is_done = new.status == ObligationStatus::Resolved && new.resolution.is_none_or(|it| it == Resolution::Done);
    if is_done || new.due.is_none() {
        (new.status, new.due, new.calls_at) = (ObligationStatus::Open, Some(next), None);
    }
    Ok(())
}

pub fn checked(
    batch: &Batch<'_>,
    before: Option<&Record>,
    mut new: Obligation,
    find_task: FindTask,
) -> Result<Obligation> {
    let old = before.and_then(|record| if let RecordBody::Obligation(old) = &record.body { Some(old) } else { None });
    new.title = required_text("note", &new.title, LONGEST_TITLE)?;
    if let Some(name) =
        new.waiting_on.as_ref().filter(|name| old.is_none_or(|old| old.waiting_on.as_ref() != Some(name)))
    {
        require_short("item", &json!({"waiting_on": name}), LONGEST_NAME)?;
    }
    new.waiting_on = new.waiting_on.filter(|name| new.owner == Party::Other && !name.trim().is_empty());
    check_times(old, &mut new, local(batch.tx.now))?;
    new.resolution = (new.status == ObligationStatus::Resolved).then(|| new.resolution.unwrap_or(Resolution::Done));
    new.evidence = new.evidence.filter(|_| new.resolution.is_some());
    if let Some(evidence) = new.evidence.as_ref().filter(|_| old.is_none_or(|old| old.evidence != new.evidence)) {
        check_evidence(evidence, batch.tx, before, find_task)?;
    }
    new.task.iter().try_for_each(|task| find_task(batch.tx, task).map(drop))?;
    let joins = new.is_open() && old.is_none_or(|old| old.focus != new.focus || !old.is_open());
    if let Some(focus) = &new.focus {
        new.focus = Some(if joins { focuses::take_on(batch, focus)? } else { focuses::named(batch.tx, focus)?.0 });
    }
    Ok(new)
}

/// A model may propose changes to the ledger only, and may not call Wilco's own work done on its word.
pub fn require_fit_for_a_model(before: &RecordBody, after: &RecordBody) -> Result<()> {
    let refusal = match (before, after) {
        (RecordBody::Obligation(old), RecordBody::Obligation(new)) if old.owner == Party::Wilco && old.is_open() => {
            let is_unproven = new.resolution == Some(Resolution::Done) && new.evidence.is_none();
            is_unproven.then_some(
                "Wilco closes its own obligation only with evidence: a delivered task, an artifact or an event.",
            )
        }
        _ => (!before.is_in_the_ledger()).then_some("Only the user changes memory."),
    };
    refusal.map_or(Ok(()), |refusal| Err(ErrorKind::Forbidden.because(refusal)))
}

pub fn task_delivered(tx: &Tx<'_>, task: &TaskId) -> Result<()> {
    let batch = Batch::by_wilco(tx)?;
    for Record { id, body, .. } in records::on(tx, Shelf::Obligations)? {
        if let RecordBody::Obligation(open) = body
            && open.task.as_ref() == Some(task)
        {
            let (resolution, evidence) = (Some(Resolution::Done), Some(Evidence::Task(task.to_owned())));
            batch.put(
                &id,
                RecordBody::Obligation(Obligation { status: ObligationStatus::Resolved, resolution, evidence, ..open }),
            )?;
        }
    }
    Ok(())
}
