//! Where the end of a run leaves its task.

use serde_json::json;
use wilco_model::{ExcusedCheck, Hold, Operation, Proof, Reason, Run, RunEnd, Setback, Step, Task, TaskState, digest};

use super::{Effect, Machine};
use crate::Result;

impl Machine {
    pub(super) fn end_run(&mut self, log_lines: u32, is_shutdown: bool) -> Result<()> {
        let end = match self.task.work.run.take() {
            Some(Run { operation: Operation::Stop(end), .. }) => end,
            _ => None,
        };
        if self.task.work.agent.parked && matches!(end, Some(RunEnd::Setback(Setback::Blocked(_) | Setback::Offer(..))))
        {
            self.take(Step::Unpark, None)?;
        }
        match (self.task.state, end) {
            (TaskState::Merging, Some(end)) => self.end_merge(end)?,
            (_, Some(end)) if self.task.work.merge.keeping.is_some() => self.end_keeping(end)?,
            (TaskState::Running, Some(end)) => self.settle(end, log_lines)?,
            // The agent is gone but its cards stand, and their answers start another.
            (TaskState::Running, None) if self.situation.is_asking => drop(self.park()?),
            (TaskState::Running | TaskState::CancelRequested, _) => {
                let agent = &mut self.task.work.agent;
                agent.only_verify &= agent.new_instructions().is_empty();
                agent.by_hand &= agent.only_verify;
                self.take(Step::Stopped, None)?;
            }
            // The user has already moved the task on, or a merge was cut short and begins again.
            _ => {}
        }
        if is_shutdown && self.task.state == TaskState::Queued {
            self.task.work.reason = Some(Reason::ShutDown);
        }
        Ok(())
    }

    fn settle(&mut self, end: RunEnd, log_lines: u32) -> Result<()> {
        let Task { round, work, .. } = &mut self.task;
        let has_news = !work.agent.new_instructions().is_empty();
        // No agent starts until one of these is signed, so new instructions have to wait for it.
        if let RunEnd::Held(hold @ (Hold::WeakerConfinement { .. } | Hold::OtherAgent { .. } | Hold::YourStep { .. })) =
            end
        {
            return self.hold(hold);
        }
        if has_news {
            (work.merge.combining, work.agent.only_verify, work.agent.by_hand) = (false, false, false);
        }
        let (step, reason) = match end {
            RunEnd::Verified if !has_news => return self.offer_for_review(Step::Settle, log_lines),
            RunEnd::Held(hold) if !has_news => return self.hold(hold),
            RunEnd::Setback(Setback::Question(question)) if !has_news => {
                (work.agent.setback, work.agent.question) = (None, Some(question.clone()));
                return self.take(Step::Block, Some(Reason::Question { question }));
            }
            RunEnd::Setback(Setback::Blocked(reason)) => (Step::Block, reason),
            RunEnd::Setback(Setback::Offer(reason, hold)) => {
                (work.agent.setback, work.agent.question) = (None, None);
                return self.take(Step::Block, Some(reason)).map(|()| self.effects.push(Effect::RaiseHold(*hold)));
            }
            RunEnd::Setback(Setback::Failed(reason)) => (Step::Fail, reason),
            RunEnd::SentBack { setback, notice } => {
                (*round, work.agent.setback, work.notice) = (*round + 1, Some(setback), Some(notice));
                (work.merge.combining, work.agent.only_verify) = (false, false);
                return self.take(Step::Stopped, None);
            }
            _ => return self.take(Step::Stopped, None),
        };
        (work.agent.setback, work.agent.question) = (Some(reason.to_string()), None);
        self.take(step, Some(reason))
    }

    /// Seals the proof of what is ready, so that any later drift shows.
    pub(super) fn offer_for_review(&mut self, step: Step, log_lines: u32) -> Result<()> {
        // A combination can change a section that was accepted.
        let approval_stands = self.task.work.merge.combining && self.task.sections_to_accept() == 0;
        let excused = self.task.excused();
        let excuse = excused.first().map(ExcusedCheck::reason);
        let Task { id, round, pack_digest, work, .. } = &mut self.task;
        let proof = Proof {
            task: id.clone(),
            round: *round,
            pack_digest: pack_digest.clone(),
            base: work.checkout.base.clone().unwrap_or_default(),
            commit: work.result.commit.clone().unwrap_or_default(),
            tree: work.result.tree.clone(),
            verify_digest: digest(&work.result.verify),
            excused,
            log_cursor: log_lines,
            settled_at: self.situation.now,
        };
        self.effects.push(Effect::Audit("settle_proof", json!(proof)));
        (work.result.proof, work.agent.setback) = (Some(proof), None);
        if approval_stands {
            return self.take(Step::Combined, None);
        }
        let unchanged = work.remarks.reviewed.as_ref().filter(|(tree, _)| *tree == work.result.tree);
        let notice = work.notice.take().or(unchanged.map(|&(_, round)| Reason::SameAsRound { round }));
        self.take(step, notice.or(excuse))
    }

    /// Stops a task that would go on by itself.
    pub(super) fn hold_after_restore(&mut self) -> Result<()> {
        (self.task.work.run, self.task.work.merge.keeping) = (None, None);
        match self.task.state {
            TaskState::Merging => self.fail_merge(Reason::RestoredMerge),
            state if state == TaskState::Queued || self.task.has_agent() => {
                self.take(Step::Restore, Some(Reason::Restored))
            }
            _ => Ok(()),
        }
    }
}
