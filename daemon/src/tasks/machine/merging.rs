//! From a signature to delivery. Each operation can be repeated, so after a restart a merge simply begins again.

use serde_json::json;
use wilco_model::{
    CardId, LogKind, MergeTerms, Occasion, Operation, PasskeyId, Reason, RunEnd, Setback, Signed, Step, Task,
    TaskState, VerifyResult, Work, moved_on,
};

use super::{
    Effect, HookOutcome, Machine, Report, Target,
    running::{blocked, stop},
};
use crate::{ErrorKind, Result};

impl Machine {
    pub(super) fn sign(&mut self, terms: MergeTerms, card: CardId, passkey: PasskeyId) -> Result<()> {
        terms.require_current(&self.task)?;
        let MergeTerms { round, pack_digest, tree, onto, .. } = &terms;
        self.audit("merge_signed", json!({"round": round, "pack_digest": pack_digest, "tree": tree, "onto": onto, "card": card, "passkey": passkey}));
        self.take(Step::Sign, None)?;
        self.task.work.merge.signed = Some(Signed { terms, commit: None });
        Ok(())
    }

    pub(super) fn queue_combining(&mut self) -> Result<()> {
        self.take(Step::Combine, None)?;
        (self.task.work.merge.combining, self.task.work.agent.only_verify) = (true, true);
        Ok(())
    }

    pub(super) fn deliver_as_found(&mut self, commit: Option<String>) -> Result<()> {
        match self.task.state {
            TaskState::TaskDone => Ok(()),
            state if state.is_approved() && commit == self.task.work.result.commit => self.take(Step::Deliver, None),
            _ => Err(moved_on()),
        }
    }

    pub(super) fn after_checks_for_the_merge(&self, results: &[VerifyResult]) -> Operation {
        match results.iter().find(|result| !result.passed) {
            Some(failed) => {
                blocked(Reason::CheckStoppedMerge { name: failed.name.clone(), output: failed.quoted_output() })
            }
            // What a hook writes is kept once, or the next signature would meet the same end.
            None => Operation::RunHooks { keeps_changes: self.task.work.merge.reworked_in != Some(self.task.round) },
        }
    }

    pub(super) fn after_merge_operation(&mut self, operation: Operation, report: Report) -> Result<Operation> {
        let Work { checkout, merge, .. } = &mut self.task.work;
        Ok(match (operation, report, &mut merge.signed) {
            (Operation::LookAtTarget | Operation::MoveTarget, Report::Target(Target::HoldsTheMerge), _) => {
                Operation::UpdateCheckouts
            }
            (Operation::LookAtTarget | Operation::MoveTarget, Report::Target(Target::Moved), _) => {
                stop(RunEnd::TargetMoved)
            }
            (Operation::LookAtTarget, Report::Target(Target::Unmoved), _) => Operation::Prepare,
            (Operation::MoveTarget, Report::Target(Target::Unmoved), _) => {
                stop(RunEnd::Setback(Setback::Failed(Reason::NotLanded { target: self.task.pack.target.clone() })))
            }
            (Operation::CompareWorktree, Report::Finished, _) => Operation::Verify(Occasion::Merge),
            (Operation::RunHooks { keeps_changes }, Report::HooksRan(outcome), _) => {
                checkout.verifying = false;
                match outcome {
                    HookOutcome::Passed(message) => Operation::MakeMergeCommit { message },
                    HookOutcome::ChangedTheTree if keeps_changes => stop(RunEnd::HookChangedTheTree),
                    HookOutcome::ChangedTheTree => blocked(Reason::HooksChangedAgain),
                    HookOutcome::Stopped(setback) => stop(RunEnd::Setback(setback)),
                }
            }
            // The commit is on record before the target moves, so that a restart can tell whether it landed.
            (Operation::MakeMergeCommit { .. }, Report::MergeCommitMade(commit), Some(signed)) => {
                signed.commit = Some(commit);
                Operation::MoveTarget
            }
            (Operation::UpdateCheckouts, Report::CheckoutsUpdated(problem), _) => stop(RunEnd::Landed(problem)),
            (operation, report, _) => {
                return Err(
                    ErrorKind::Failed.because(format!("{report:?} does not answer {operation:?}. Please report it."))
                );
            }
        })
    }

    pub(super) fn end_merge(&mut self, end: RunEnd) -> Result<()> {
        match end {
            RunEnd::Landed(problem) => {
                let commit = self.task.work.merge.signed.as_ref().and_then(|signed| signed.commit.clone());
                self.audit("merged", json!({"commit": commit, "checkout_updated": problem.is_none()}));
                // A delivered task leaves the Today page, and this must not leave with it.
                self.effects.extend(problem.clone().map(Effect::AddToDo));
                self.take(Step::Deliver, problem)
            }
            RunEnd::TargetMoved => {
                self.void_signature("the target moved");
                self.queue_combining()
            }
            RunEnd::HookChangedTheTree => {
                self.void_signature("a hook changed the tree");
                let Task { round, work, .. } = &mut self.task;
                (work.agent.only_verify, work.merge.reworked_in) = (true, Some(*round));
                work.notice = Some(Reason::HookChangedFiles);
                self.take(Step::Rework, None)
            }
            RunEnd::Setback(Setback::Blocked(reason) | Setback::Failed(reason)) => self.fail_merge(reason),
            // A merge has no agent, so the sandbox is all that can hold it.
            _ => self.fail_merge(Reason::SandboxStoppedMerge),
        }
    }

    /// The target was not touched, and the approval stands.
    pub(super) fn fail_merge(&mut self, reason: Reason) -> Result<()> {
        self.task.work.agent.setback = Some(reason.to_string());
        self.take(Step::FailMerge, Some(reason))
    }

    fn void_signature(&mut self, why: &str) {
        self.effects.push(Effect::Log(LogKind::State, format!("The signature is void, because {why}")));
        self.audit("signature_void", json!({"why": why}));
    }
}
