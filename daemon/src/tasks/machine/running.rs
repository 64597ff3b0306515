//! The order of a run's operations: the worktree, the agent's steps, the commit, the checks, and repairs.

use wilco_model::{
    ExecutionMode, Hold, Occasion, Operation, Owner, PackStep, Reason, RecordId, Run, RunEnd, Setback, SignedAgent,
    Step, Task, TaskState, TestWarning, VerifyResult, Work, add_decisions,
};

use super::{AgentNews, Machine};
use crate::{ErrorKind, Result, tasks::prompt};

/// What an operation found or made.
#[derive(Debug)]
pub enum Report {
    /// `base` is the task's own, or else the target's tip.
    Prepared {
        base: String,
        gaps: Vec<String>,
        memories: Vec<RecordId>,
        worktree: WorktreeState,
    },
    WorktreeCreated,
    SetUp {
        set_aside: Vec<String>,
        ignored_checks: Vec<String>,
    },
    Verified(Vec<VerifyResult>),
    Committed(Box<Snapshot>),
    /// `messages` are git's account of the conflicts.
    Combined {
        onto: String,
        tree: String,
        conflicts: Vec<String>,
        messages: Vec<String>,
    },
    Target(Target),
    HooksRan(HookOutcome),
    /// For the target, or on the branch for a pull request.
    CommitMade(String),
    /// With the reason why one was not.
    CheckoutsUpdated(Option<Reason>),
    /// For an operation that has nothing more to tell.
    Finished,
}

#[derive(Debug)]
pub enum WorktreeState {
    Present,
    /// The folder is there, but git does not know it.
    Orphaned,
    Absent,
}

/// A commit of the task's, and what its diff shows.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub commit: String,
    pub tree: String,
    pub files_changed: usize,
    /// The changed files that define a check.
    pub changed_checks: Vec<String>,
    pub ignored_checks: Vec<String>,
    /// What setup made has been changed, or the dependencies have.
    pub needs_setup: bool,
    pub test_warnings: Vec<TestWarning>,
    pub sections: Vec<String>,
}

#[derive(Debug)]
pub enum Target {
    HoldsTheMerge,
    Unmoved,
    Moved,
}

#[derive(Debug)]
pub enum HookOutcome {
    /// With the commit message as the hooks left it.
    Passed(String),
    ChangedTheTree,
    Stopped(Setback),
}

pub(super) fn blocked(reason: Reason) -> Operation {
    stop(RunEnd::Setback(Setback::Blocked(reason)))
}

pub(super) fn stop(end: RunEnd) -> Operation {
    Operation::Stop(Some(end))
}

/// After the last step, whatever is left to do is the agent's.
fn begin(step: Option<&PackStep>) -> Operation {
    match step {
        Some(PackStep { owner: Owner::User, text }) => stop(RunEnd::Held(Hold::YourStep { text: text.clone() })),
        _ => Operation::RunAgent,
    }
}

impl Machine {
    pub(super) fn start(&mut self, agent: Option<SignedAgent>) -> Result<()> {
        if self.task.work.run.is_some() {
            return Err(ErrorKind::Conflict.because("The task's last run has not ended yet."));
        }
        let mut operation =
            if self.task.state == TaskState::Merging { Operation::LookAtTarget } else { Operation::Prepare };
        if !self.task.is_landing() {
            self.take(Step::Dispatch, None)?;
            let signed = self.task.work.consents.accepted_agent.as_ref().or(self.task.pack.agent.as_ref());
            operation = match signed.zip(agent) {
                Some((signed, now)) if signed.identity != now.identity => {
                    stop(RunEnd::Held(Hold::OtherAgent { signed: signed.title.clone(), now }))
                }
                _ => Operation::Prepare,
            };
        }
        self.task.work.run = Some(Run { operation, repairs: 0 });
        Ok(())
    }

    pub(super) fn go_on(&mut self, outcome: Result<Report, Setback>) -> Result<()> {
        let Some(Run { operation, mut repairs }) = self.task.work.run.clone().filter(Run::is_going) else {
            return Ok(());
        };
        let next = match outcome {
            Ok(report) => self.after(operation, report, &mut repairs)?,
            Err(setback) => stop(RunEnd::Setback(setback)),
        };
        let Work { checkout, agent, .. } = &mut self.task.work;
        match next {
            // If one of these is cut short, what it wrote must not be taken for the task's work.
            Operation::Verify(_) | Operation::RunHooks { .. } => checkout.verifying = true,
            Operation::SetUp if checkout.prepared => checkout.verifying = true,
            Operation::RunAgent => (agent.instructions_given, agent.only_verify) = (agent.instructions.len(), false),
            _ => {}
        }
        self.task.work.run = Some(Run { operation: next, repairs });
        Ok(())
    }

    /// Takes in a report, and returns the next operation.
    fn after(&mut self, operation: Operation, report: Report, repairs: &mut usize) -> Result<Operation> {
        let Task { pack, work: Work { checkout, agent, consents, result, merge, .. }, worktree: folder, .. } =
            &mut self.task;
        Ok(match (operation, report) {
            (Operation::Prepare, Report::Prepared { base, gaps, memories, worktree }) => {
                if !gaps.iter().all(|gap| pack.confinement.gaps.contains(gap) || consents.accepted_gaps.contains(gap)) {
                    return Ok(stop(RunEnd::Held(Hold::WeakerConfinement { gaps })));
                }
                agent.memories.extend(memories);
                match (checkout.prepared, worktree) {
                    (true, WorktreeState::Present) if checkout.verifying => Operation::Tidy,
                    (true, WorktreeState::Present) => self.in_a_ready_worktree(),
                    (true, WorktreeState::Orphaned) => {
                        blocked(Reason::WorktreeUnknown { folder: folder.display().to_string() })
                    }
                    _ => {
                        (checkout.base, checkout.prepared, checkout.verifying) = (Some(base), false, false);
                        Operation::CreateWorktree
                    }
                }
            }
            (Operation::Tidy, Report::Finished) => {
                checkout.verifying = false;
                self.in_a_ready_worktree()
            }
            (Operation::CreateWorktree, Report::WorktreeCreated) => {
                checkout.set_aside.clear();
                Operation::SetUp
            }
            (Operation::SetUp, Report::SetUp { set_aside, ignored_checks }) => {
                (checkout.set_aside, checkout.ignored_checks) = (set_aside, ignored_checks);
                if checkout.prepared {
                    (merge.combination, merge.conflicts) = (None, Vec::new());
                    Operation::Verify(Occasion::Work)
                } else {
                    checkout.prepared = true;
                    self.in_a_ready_worktree()
                }
            }
            (Operation::Verify(occasion), Report::Verified(results)) => {
                checkout.verifying = false;
                match occasion {
                    Occasion::Work => self.after_checks(results, repairs),
                    Occasion::Merge => self.after_checks_for_the_merge(results),
                }
            }
            // The agent is gone before anything is committed, so that what is verified cannot change.
            (Operation::RunAgent, Report::Finished) => self.withdraw_requests().map(|()| Operation::Commit)?,
            (Operation::Commit, Report::Committed(snapshot)) => self.after_commit(*snapshot),
            (Operation::Combine, Report::Combined { onto, tree, conflicts, messages }) => {
                agent.setback =
                    (!conflicts.is_empty()).then(|| prompt::after_conflict(&pack.target, &conflicts, &messages));
                (checkout.base, result.commit, result.proof, result.base_verify) = (Some(onto), None, None, Vec::new());
                (merge.combination, merge.conflicts, merge.combined) = (Some(tree), conflicts, true);
                self.in_a_ready_worktree()
            }
            (operation, report) => self.after_merge_operation(operation, report)?,
        })
    }

    fn in_a_ready_worktree(&self) -> Operation {
        let Task { pack, work: Work { agent, result, merge, .. }, .. } = &self.task;
        match &agent.setback {
            _ if self.task.is_landing() => Operation::CompareWorktree,
            _ if !merge.combining && !agent.only_verify => begin(pack.work_steps().get(agent.step)),
            _ if !merge.combining => Operation::Commit,
            // After a restart, a combination that is already in the worktree is finished first.
            _ if merge.combination.is_none() && result.commit.is_some() => Operation::Combine,
            Some(setback) if !merge.conflicts.is_empty() => {
                let notice = Reason::ConflictMended { target: pack.target.clone(), files: merge.conflicts.join(", ") };
                stop(RunEnd::SentBack { setback: setback.clone(), notice })
            }
            _ => Operation::Commit,
        }
    }

    fn after_commit(&mut self, snapshot: Snapshot) -> Operation {
        let Snapshot {
            commit,
            tree,
            files_changed,
            changed_checks,
            ignored_checks,
            needs_setup,
            test_warnings,
            sections,
        } = snapshot;
        let Task { pack, work: Work { checkout, agent, consents, result, remarks, merge, .. }, .. } = &mut self.task;
        if !merge.combining && result.tree != tree {
            consents.waivers.iter_mut().for_each(|waiver| waiver.is_outdated = waiver.failing.is_empty());
        }
        remarks.rulings.retain(|id, _| sections.contains(id));
        (result.commit, result.tree, result.files_changed) = (Some(commit.clone()), tree, Some(files_changed));
        (result.test_warnings, result.sections, result.verify, result.proof) =
            (test_warnings, sections, Vec::new(), None);
        if let Some(next) = pack.work_steps().get(agent.step + 1).filter(|_| !agent.only_verify && !merge.combining) {
            if pack.mode == ExecutionMode::StepConfirm && next.owner == Owner::Agent {
                return stop(RunEnd::Held(Hold::NextStep { text: next.text.clone() }));
            }
            agent.step += 1;
            return begin(Some(next));
        }
        if files_changed == 0 {
            return blocked(Reason::NothingChanged);
        }
        if !changed_checks.is_empty() {
            return stop(RunEnd::Held(Hold::ChangedChecks { files: changed_checks, commit }));
        }
        agent.only_verify = true;
        match ignored_checks.into_iter().find(|file| !checkout.ignored_checks.contains(file)) {
            Some(file) => blocked(Reason::IgnoredCheck { file }),
            // The target may have brought new dependencies.
            None if needs_setup || merge.combination.is_some() => Operation::SetUp,
            None => Operation::Verify(Occasion::Work),
        }
    }

    pub(super) fn follow_agent(&mut self, news: AgentNews) -> Result<()> {
        let Task { round, work: Work { agent, consents, result, .. }, .. } = &mut self.task;
        match news {
            AgentNews::Session(preset, id) => agent.session = Some((preset, id)),
            AgentNews::Told(count) => agent.instructions_given += count,
            AgentNews::Said(said) => {
                add_decisions(&mut result.decisions, &said, *round);
                result.agent_said = said;
            }
            AgentNews::AskedForTheForbidden => agent.forbidden_requests += 1,
            AgentNews::RefusedUnasked => consents.refused_unasked = true,
            AgentNews::UsedApproval(card) => consents.grants.retain(|grant| grant.card != card),
            AgentNews::Unanswered => drop(self.park()?),
            AgentNews::RequestsWithdrawn => self.withdraw_requests()?,
        }
        Ok(())
    }
}
