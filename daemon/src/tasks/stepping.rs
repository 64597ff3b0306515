//! Carries out a step of the life cycle.

use serde_json::json;

use super::{LogKind, Task, TaskState, amend, find, life_cycle::Step, log};
use crate::{
    Result,
    audit::{self, Actor},
    callbacks, cards, ledger,
    store::Tx,
};

/// The only way that a state changes: with its audit entry and its callback, in one transaction.
pub(super) fn take_step(tx: &Tx<'_>, id: &str, step: Step, reason: Option<String>, actor: &Actor) -> Result<Task> {
    let state = find(tx, id)?.state.require(step)?;
    let reason = reason.map(|reason| tx.redactor.masked(reason));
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
