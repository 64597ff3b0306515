//! From an approval to the target or to a kept branch. Each operation can be repeated, so after a restart a merge simply begins again.

use serde_json::json;
use wilco_model::{
    CardId, KeptBranch, LogKind, MergeTerms, Occasion, Operation, PasskeyId, Reason, RunEnd, Setback, Signed, Step,
    Task, TaskState, Work, moved_on,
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
        let Work { agent, result, merge, .. } = &mut self.task.work;
        (merge.combining, merge.overtaken, merge.approved, agent.only_verify) =
            (true, false, result.proof.clone(), true);
        Ok(())
    }

    pub(super) fn deliver_as_found(&mut self, commit: Option<String>) -> Result<()> {
        let (is_the_latest, awaits_a_verdict) = (commit == self.task.work.result.commit, self.task.awaits_a_verdict());
        let Work { checkout, result, merge, .. } = &mut self.task.work;
        let approved = merge.approved.clone().filter(|proof| Some(&proof.commit) == commit.as_ref());
        match (self.task.state, approved) {
            (TaskState::TaskDone, _) => Ok(()),
            (state, approved) if state.is_approved() && (is_the_latest || approved.is_some()) => {
                self.take(Step::Deliver, None)
            }
            (_, Some(proof)) => {
                if result.commit.is_none() {
                    (checkout.base, result.commit) = (Some(proof.base.clone()), commit);
                }
                result.proof.get_or_insert(proof);
                self.take(Step::FindMerged, None)
            }
            _ if is_the_latest && awaits_a_verdict => self.deliver_unreviewed(),
            _ => Err(moved_on()),
        }
    }

    pub(super) fn deliver_own(&mut self, commit: String) -> Result<()> {
        if !self.task.is_with_the_user() {
            return Err(moved_on());
        }
        let result = &mut self.task.work.result;
        // The evidence was for another commit.
        (result.commit, result.proof, result.verify) = (Some(commit), None, Vec::new());
        self.deliver_unreviewed()
    }

    fn deliver_unreviewed(&mut self) -> Result<()> {
        self.task.work.merge.unreviewed = true;
        self.audit("merged_unreviewed", json!({"commit": self.task.work.result.commit}));
        self.take(Step::FindMerged, Some(Reason::MergedUnreviewed))
    }

    /// With no terms, the branch already holds the approved tree.
    pub(super) fn keep(&mut self, terms: Option<MergeTerms>) -> Result<()> {
        let tree = &self.task.require_approved()?.tree;
        match terms {
            Some(terms) if terms.tree != *tree => Err(moved_on()),
            Some(_) if self.task.work.merge.keeping.is_some() => {
                Err(ErrorKind::Conflict.because("Its branch is being made. Wait for that."))
            }
            Some(terms) => self.take(Step::Keep, None).map(|()| self.task.work.merge.keeping = Some(terms)),
            None => self.take(Step::Keep, None).map(|()| self.task.work.merge.kept = true),
        }
    }

    pub(super) fn end_keeping(&mut self, end: RunEnd) -> Result<()> {
        let reason = match end {
            RunEnd::Kept => return self.keep(None),
            RunEnd::HookChangedTheTree => return self.rework(),
            RunEnd::Setback(Setback::Blocked(reason) | Setback::Failed(reason)) => reason,
            _ => Reason::SandboxStoppedMerge,
        };
        self.effects.push(Effect::Log(LogKind::State, reason.to_string()));
        let work = &mut self.task.work;
        (work.merge.keeping, work.agent.setback, work.reason) = (None, Some(reason.to_string()), Some(reason));
        Ok(())
    }

    /// What a hook writes is kept once, or the next try would meet the same end.
    pub(super) fn run_hooks(&self) -> Operation {
        Operation::RunHooks { keeps_changes: self.task.work.merge.reworked_in != Some(self.task.round) }
    }

    fn rework(&mut self) -> Result<()> {
        let Task { round, work, .. } = &mut self.task;
        (work.agent.only_verify, work.merge.reworked_in) = (true, Some(*round));
        work.notice = Some(Reason::HookChangedFiles);
        self.take(Step::Rework, None)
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
            (Operation::CompareWorktree, Report::Finished, None) => self.run_hooks(),
            (Operation::CompareWorktree, Report::Finished, _) => Operation::Verify(Occasion::Merge),
            (Operation::RunHooks { keeps_changes }, Report::HooksRan(outcome), _) => {
                checkout.verifying = false;
                match outcome {
                    HookOutcome::Passed(message) if merge.keeping.is_some() => Operation::MakeBranch { message },
                    HookOutcome::Passed(message) => Operation::MakeMergeCommit { message },
                    HookOutcome::ChangedTheTree if keeps_changes => stop(RunEnd::HookChangedTheTree),
                    HookOutcome::ChangedTheTree => blocked(Reason::HooksChangedAgain),
                    HookOutcome::Stopped(setback) => stop(RunEnd::Setback(setback)),
                }
            }
            // The commit is on record before the target moves, so that a restart can tell whether it landed.
            (Operation::MakeMergeCommit { .. }, Report::CommitMade(commit), Some(signed)) => {
                signed.commit = Some(commit);
                Operation::MoveTarget
            }
            (Operation::MakeBranch { message }, Report::CommitMade(commit), _) => {
                let earlier = merge.pull_request.take();
                merge.pull_request = merge.keeping.clone().map(|MergeTerms { target: branch, tree, round, .. }| {
                    let first = earlier.filter(|kept| kept.branch == branch).map(|kept| kept.title);
                    let title = first.unwrap_or(message.lines().next().unwrap_or_default().to_owned());
                    KeptBranch { branch, commit, tree, round, title }
                });
                stop(RunEnd::Kept)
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
                self.rework()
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
