//! Where the end of a run leaves its task.

use super::{Hold, Step, Task, TaskState, amend, approvals, find, holds, review::proof, runner::Setback, take_step};
use crate::{Result, audit::Actor, store::Tx};

/// With no outcome, the run was cut short: by the user, or by the end of an earlier daemon.
pub fn settle(tx: &Tx<'_>, id: &str, outcome: Option<Result<(), Setback>>) -> Result<()> {
    let (mut task, daemon) = (find(tx, id)?, Actor::daemon());
    if task.state == TaskState::Merging {
        return outcome.and_then(Result::err).map_or(Ok(()), |setback| fail_merge(tx, id, setback));
    }
    if task.work.parked && matches!(outcome, Some(Err(Setback::Blocked(_)))) {
        task = take_step(tx, id, Step::Unpark, None, &daemon)?;
    }
    // The user has already moved it on. Or its agent is gone but its cards stand, and their answers start another.
    if !matches!(task.state, TaskState::Running | TaskState::CancelRequested)
        || (outcome.is_none() && approvals::park(tx, id)?)
    {
        return Ok(());
    }
    let (voided, overtaken) = (task.state == TaskState::CancelRequested, !task.work.new_instructions().is_empty());
    let was_cut_short = outcome.is_none();
    let (step, reason, question) = match outcome {
        None => (Step::Stopped, None, None),
        Some(_) if voided => (Step::Stopped, None, None),
        // No agent starts until this is signed, so new instructions have to wait for it.
        Some(Err(Setback::Held(hold @ (Hold::WeakerConfinement { .. } | Hold::OtherAgent { .. })))) => {
            return holds::hold(tx, id, hold).map(drop);
        }
        Some(Ok(()) | Err(Setback::Question(_) | Setback::Held(_))) if overtaken => (Step::Stopped, None, None),
        Some(Ok(())) => {
            proof::seal(tx, id)?;
            // A combination can change a section that was accepted.
            match task.work.combining && task.sections_to_accept() == 0 {
                true => (Step::Combined, None, None),
                false => {
                    let unchanged = task.work.reviewed.as_ref().filter(|(tree, _)| *tree == task.work.tree);
                    let unchanged = unchanged.map(|(_, round)| format!("Nothing changed since round {round}."));
                    (Step::Settle, task.work.notice.clone().or(unchanged), None)
                }
            }
        }
        Some(Err(Setback::SentBack { why, notice })) => {
            amend(tx, id, |Task { round, work, .. }| {
                (*round, work.setback, work.notice) = (*round + 1, Some(why), Some(notice));
                (work.combining, work.only_verify) = (false, false);
            })?;
            (Step::Stopped, None, None)
        }
        Some(Err(Setback::Held(hold))) => return holds::hold(tx, id, hold).map(drop),
        Some(Err(Setback::Question(text))) => {
            (Step::Block, Some(format!("The agent has a question: {text}")), Some(text))
        }
        Some(Err(Setback::Blocked(reason))) => (Step::Block, Some(reason), None),
        Some(Err(Setback::Failed(reason))) => (Step::Fail, Some(reason), None),
    };
    amend(tx, id, |task| {
        // A combination that was cut short is finished before the agent is given anything.
        task.work.combining &= !overtaken || was_cut_short;
        task.work.only_verify &= !overtaken;
        if step == Step::Settle {
            (task.work.setback, task.work.notice) = (None, None);
        } else if step != Step::Stopped {
            (task.work.setback, task.work.question) = (reason.clone().filter(|_| question.is_none()), question);
        }
    })?;
    take_step(tx, id, step, reason, &daemon).map(drop)
}

/// Stops every task that would go on by itself, and returns their ids.
pub fn hold_after_restore(tx: &Tx<'_>) -> Result<Vec<String>> {
    const WHY: &str = "It was under way when the backup was taken, and may have gone further since.";
    let mut held = Vec::new();
    for task in super::unfinished(tx)? {
        match task.state {
            TaskState::Merging => fail_merge(tx, &task.id, Setback::Blocked(format!("{WHY} Look at its target.")))?,
            state if state == TaskState::Queued || task.has_agent() => {
                let reason = format!("{WHY} Look at its branch, then retry or void it.");
                take_step(tx, &task.id, Step::Restore, Some(reason), &Actor::daemon())?;
            }
            _ => continue,
        }
        held.push(task.id);
    }
    Ok(held)
}

fn fail_merge(tx: &Tx<'_>, id: &str, setback: Setback) -> Result<()> {
    let reason = match setback {
        Setback::Held(_) => {
            "The sandbox is weaker than the pack said. Mend it and sign again, or merge by hand.".into()
        }
        Setback::Blocked(why) | Setback::Failed(why) | Setback::Question(why) | Setback::SentBack { why, .. } => why,
    };
    amend(tx, id, |task| task.work.setback = Some(reason.clone()))?;
    take_step(tx, id, Step::FailMerge, Some(reason), &Actor::daemon()).map(drop)
}
