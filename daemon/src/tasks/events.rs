//! Puts an event to the machine, and writes the task with all of its effects in one transaction.

use jiff::Timestamp;
use serde_json::json;
use wilco_model::{CardId, Hold, Pack, Reason, Subject, Task, TaskId};

use super::{
    Tasks,
    machine::{self, Command, Effect, Event, Situation, Transition},
    table,
};
use crate::{
    Result,
    audit::{self, Actor},
    callbacks, cards, costs, ledger, memory,
    store::Tx,
};

pub(super) fn apply(tx: &Tx<'_>, id: &TaskId, event: Event, actor: &Actor) -> Result<Task> {
    apply_to(tx, table::find(tx, id)?, event, actor).map(|(task, _)| task)
}

/// Also returns the machine's deadline.
pub(super) fn apply_to(tx: &Tx<'_>, task: Task, event: Event, actor: &Actor) -> Result<(Task, Option<Timestamp>)> {
    let is_asking = task.has_agent() && cards::open(tx)?.iter().any(|card| card.subject.is_approval_for(&task.id));
    let Transition { task, effects, deadline } = machine::next(task, event, Situation { now: tx.now, is_asking })?;
    table::save(tx, &task)?;
    effects.into_iter().try_for_each(|effect| perform(tx, &task, effect, actor))?;
    Ok((task, deadline))
}

fn perform(tx: &Tx<'_>, task: &Task, effect: Effect, actor: &Actor) -> Result<()> {
    let Task { id, pack, .. } = task;
    match effect {
        Effect::Log(kind, text) => table::log(tx, id, kind, &text),
        Effect::Audit(kind, body) => audit::append(tx, audit::TASKS, actor, kind, body),
        Effect::RaiseHold(hold) => {
            let (project_name, goal) = (pack.project_name.clone(), pack.goal.clone());
            cards::raise(tx, Subject::Hold { task: id.clone(), project_name, goal, hold }).map(drop)
        }
        Effect::WithdrawCards => cards::withdraw(tx, |subject| subject.task() == Some(id)),
        Effect::WithdrawRequests => cards::withdraw(tx, |subject| subject.is_approval_for(id)),
        Effect::EndCalls => callbacks::resolve_for_task(tx, id),
        Effect::Call => callbacks::enqueue(tx, Some(id), None),
        Effect::CallForParked => {
            callbacks::enqueue(tx, Some(id), None).and_then(|()| callbacks::share_deliveries(tx, id))
        }
        Effect::BringBackToToday => ledger::bring_back(tx, id),
        Effect::ResolveObligations => ledger::obligations::task_delivered(tx, id),
        Effect::AnnounceDelivery => {
            let shares_the_target =
                |other: &Task| (&other.pack.project, &other.pack.target) == (&pack.project, &pack.target);
            let mut others = table::unfinished(tx)?
                .into_iter()
                .filter(|it| shares_the_target(it) && it.work.checkout.base.is_some());
            others.try_for_each(|other| apply_to(tx, other, Event::Overtaken(true), &Actor::daemon()).map(drop))
        }
        Effect::AddToDo(reason) => ledger::add_to_do(tx, &reason.to_string()),
    }
}

pub(super) fn obey(tx: &Tx<'_>, id: &TaskId, command: Command, actor: &Actor) -> Result<Task> {
    apply(tx, id, Event::User(command), actor)
}

/// `receipt` is the card on which the pack was signed.
pub(crate) fn create(tx: &Tx<'_>, receipt: &CardId, pack: &Pack, actor: &Actor) -> Result<Task> {
    let task = table::insert(tx, receipt, pack)?;
    let body =
        json!({"task": task.id, "card": receipt, "pack_digest": task.pack_digest, "acknowledged": pack.confinement});
    audit::append(tx, audit::TASKS, actor, "task_created", body)?;
    costs::assign_to_task(tx, &pack.job, &task.id)?;
    memory::artifacts::keep_plan(tx, &task.id, pack).map(|()| task)
}

pub(crate) fn hold_accepted(tx: &Tx<'_>, id: &TaskId, hold: &Hold, actor: &Actor) -> Result<()> {
    obey(tx, id, Command::AcceptHold(hold.clone()), actor).map(drop)
}

/// Stops every task that would go on by itself, and returns their ids.
pub(crate) fn hold_after_restore(tx: &Tx<'_>) -> Result<Vec<TaskId>> {
    let mut held = Vec::new();
    for task in table::unfinished(tx)? {
        let (task, _) = apply_to(tx, task, Event::Restored, &Actor::daemon())?;
        held.extend(matches!(task.work.reason, Some(Reason::Restored | Reason::RestoredMerge)).then_some(task.id));
    }
    Ok(held)
}

impl Tasks {
    pub(super) async fn command(&self, id: TaskId, command: Command, actor: Actor) -> Result<Task> {
        self.store.write(move |tx| obey(tx, &id, command, &actor)).await
    }

    /// For an event that comes from Wilco itself.
    pub(super) async fn tell(&self, id: &TaskId, event: Event) -> Result<Task> {
        let id = id.clone();
        self.store.write(move |tx| apply(tx, &id, event, &Actor::daemon())).await
    }
}
