//! What follows from the results of the checks, and which failures are excused.

use serde_json::json;
use wilco_model::{Excuse, LogKind, Operation, Reason, RunEnd, Step, Task, VerifyResult, Waiver};

use super::{
    Effect, Machine,
    running::{blocked, stop},
};
use crate::{ErrorKind, Result, tasks::prompt};

/// How often a failed check goes back to the agent before the user is called.
const REPAIRS: usize = 2;

fn covers(waiver: &Waiver, result: &VerifyResult) -> bool {
    let newly_failing = result.on_base.as_ref().map_or(&result.failing, |base| &base.new_failures);
    let mut missing = result.on_base.iter().flat_map(|base| &base.missing);
    waiver.argv == result.argv
        && !waiver.is_outdated
        && missing.all(|test| waiver.missing.contains(test))
        && !(waiver.failed_on_base && result.on_base.as_ref().is_some_and(|base| base.passed))
        && waiver.failing.is_empty() == result.failing.is_empty()
        && newly_failing.iter().all(|test| waiver.failing.contains(test))
}

fn excuse(Task { pack, work, .. }: &Task, mut results: Vec<VerifyResult>) -> Vec<VerifyResult> {
    for result in results.iter_mut().filter(|result| !result.passed) {
        let is_as_before = pack.accepts_old_failures && result.on_base.as_ref().is_some_and(|base| base.is_no_worse);
        let is_waived = work.consents.waivers.iter().any(|waiver| covers(waiver, result));
        result.excuse = is_as_before.then_some(Excuse::AsBefore).or(is_waived.then_some(Excuse::Waived));
    }
    results
}

fn why_it_blocks(failed: &VerifyResult) -> Reason {
    let name = failed.name.clone();
    if failed.fails_on_base() { Reason::CheckFailsOnBase { name } } else { Reason::CheckFails { name } }
}

impl Machine {
    pub(super) fn after_checks(&mut self, results: Vec<VerifyResult>, repairs: &mut usize) -> Operation {
        self.task.work.result.verify = excuse(&self.task, results);
        let Task { pack, work, .. } = &self.task;
        // The agent is not sent to mend what the user has already given up on.
        let was_waived = |failed: &VerifyResult| {
            work.consents.waivers.iter().any(|it| it.argv == failed.argv && it.is_outdated && it.failed_on_base)
        };
        match work.result.verify.iter().find(|result| result.stops_the_task()) {
            None => stop(RunEnd::Verified),
            Some(failed) if work.merge.combining => stop(RunEnd::SentBack {
                setback: format!(
                    "Your work was combined with the newer {}.{}",
                    pack.target,
                    prompt::after_failed_verify(failed, pack)
                ),
                notice: Reason::CheckMended { target: pack.target.clone() },
            }),
            Some(failed) if *repairs == REPAIRS || work.agent.by_hand || was_waived(failed) => {
                blocked(why_it_blocks(failed))
            }
            Some(_) => {
                *repairs += 1;
                Operation::RunAgent
            }
        }
    }

    pub(super) fn after_checks_for_the_merge(&self, results: Vec<VerifyResult>) -> Operation {
        match excuse(&self.task, results).into_iter().find(VerifyResult::stops_the_task) {
            Some(failed) => blocked(Reason::CheckStoppedMerge { output: failed.quoted_output(), name: failed.name }),
            None => self.run_hooks(),
        }
    }

    /// `check` is its name or its command.
    pub(super) fn waive(&mut self, check: &str, log_lines: u32) -> Result<()> {
        let Task { state, work, may_waive, .. } = &mut self.task;
        if !*may_waive {
            let message =
                format!("The task is {}, and no failing check holds it, so there is none to waive.", state.in_words());
            return Err(ErrorKind::Conflict.because(message));
        }
        let failing = Vec::from_iter(work.result.verify.iter().filter(|result| result.stops_the_task()));
        let is_meant = |result: &&&VerifyResult| result.name.eq_ignore_ascii_case(check) || result.line() == check;
        let waived = match failing.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [one] => (*one).clone(),
            _ => {
                let each = failing.iter().map(|result| format!("{:?} ({})", result.name, result.line()));
                let each = Vec::from_iter(each).join(", ");
                return Err(
                    ErrorKind::Invalid.because(format!("Give the name or the command of one failing check: {each}."))
                );
            }
        };
        let failed_on_base = waived.fails_on_base();
        work.consents.waivers.push(Waiver {
            argv: waived.argv,
            failing: waived.failing,
            missing: waived.on_base.unwrap_or_default().missing,
            failed_on_base,
            is_outdated: false,
        });
        let entry = json!({"check": waived.name, "commit": work.result.commit, "failed_on_base": failed_on_base});
        self.audit("check_waived", entry);
        self.effects.push(Effect::Log(LogKind::Verify, format!("{}: waived", waived.name)));
        self.task.work.result.verify = excuse(&self.task, self.task.work.result.verify.clone());
        match self.task.work.result.verify.iter().find(|result| result.stops_the_task()) {
            Some(failed) => self.take(Step::Block, Some(why_it_blocks(failed))),
            None if !self.task.work.agent.new_instructions().is_empty() => self.take(Step::Retry, None),
            None => self.offer_for_review(Step::Waive, log_lines),
        }
    }
}
