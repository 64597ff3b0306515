//! A task's states, and the steps between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Queued,
    Running,
    /// Between two steps, waiting for the user's yes.
    PausedStepBoundary,
    /// Waiting on the user to mend or answer something.
    Blocked,
    Failed,
    ReadyForReview,
    ReviewApprovedWaitingMerge,
    Merging,
    /// The target was not touched, and the approval stands.
    MergeFailed,
    TaskDone,
    CancelRequested,
    CancelSettled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Dispatch,
    Settle,
    Block,
    Fail,
    /// An approval has gone unanswered.
    Park,
    Unpark,
    Pause,
    /// The user has signed for it to go on.
    Proceed,
    /// It has waited too long for the user.
    Lapse,
    Revive,
    /// Its processes are gone, because of a void, a shutdown or a crash.
    Stopped,
    /// It came from a backup, so it may have gone further since.
    Restore,
    Approve,
    RequestChanges,
    Retry,
    Void,
    /// The branch is kept for a pull request.
    Keep,
    /// The target has moved.
    Combine,
    /// It was combined cleanly and verified, so the approval stands.
    Combined,
    /// A passkey signed the merge.
    Sign,
    FailMerge,
    /// A hook changed the signed tree.
    Rework,
    Deliver,
    /// Its work turned up in the target while it was not waiting for a merge.
    FindMerged,
    /// The user lets it go to review with a check that fails.
    Waive,
    /// The user stops it, to work on it themselves.
    TakeOver,
    /// The worktree is to be verified as the user left it.
    TakeBack,
}

impl TaskState {
    /// None if the step is not possible from this state.
    pub fn after(self, step: Step) -> Option<Self> {
        use TaskState::*;
        Some(match (self, step) {
            (Queued, Step::Dispatch) => Running,
            (Running, Step::Settle) => ReadyForReview,
            (Running, Step::Park) | (Queued | Running | Blocked | Failed, Step::Block) => Blocked,
            (Queued | Running | Blocked, Step::TakeOver) => Blocked,
            (Blocked, Step::Waive) => ReadyForReview,
            (Blocked | Failed | PausedStepBoundary | ReadyForReview, Step::TakeBack) => Queued,
            (Queued | Running | Blocked | Failed | ReadyForReview, Step::FindMerged) => TaskDone,
            (Blocked, Step::Unpark) => Running,
            (Queued | Running | Blocked, Step::Restore) => Blocked,
            (Running, Step::Pause) => PausedStepBoundary,
            (Blocked | PausedStepBoundary, Step::Proceed) => Queued,
            (Blocked | Failed | PausedStepBoundary | ReadyForReview, Step::Lapse) => CancelSettled,
            (CancelSettled, Step::Revive) => Queued,
            (Running, Step::Fail) => Failed,
            (Running, Step::Stopped) => Queued,
            (Running | Merging, Step::Void) => CancelRequested,
            (CancelRequested, Step::Settle | Step::Block | Step::Fail | Step::Stopped) => CancelSettled,
            (ReadyForReview, Step::Approve) => ReviewApprovedWaitingMerge,
            (ReadyForReview | Blocked | Failed, Step::RequestChanges) => Queued,
            (Blocked | Failed | PausedStepBoundary, Step::Retry) => Queued,
            (Queued | PausedStepBoundary | Blocked | Failed | ReadyForReview, Step::Void) => CancelSettled,
            (Running, Step::Combined) => ReviewApprovedWaitingMerge,
            (ReviewApprovedWaitingMerge | MergeFailed, step) => match step {
                Step::Keep => ReviewApprovedWaitingMerge,
                Step::RequestChanges | Step::Combine | Step::Rework | Step::TakeBack => Queued,
                Step::Void | Step::Lapse => CancelSettled,
                Step::Sign => Merging,
                Step::Deliver => TaskDone,
                _ => return None,
            },
            (Merging, Step::Combine | Step::Rework) => Queued,
            (Merging, Step::FailMerge) => MergeFailed,
            (Merging, Step::Deliver) => TaskDone,
            _ => return None,
        })
    }

    pub fn require(self, step: Step) -> Result<Self> {
        let refusal = || format!("The task is {}, so that is not possible now.", self.in_words());
        self.after(step).ok_or_else(|| ErrorKind::Conflict.because(refusal()))
    }

    /// It is the user's to merge.
    pub fn is_approved(self) -> bool {
        matches!(self, Self::ReviewApprovedWaitingMerge | Self::MergeFailed)
    }

    /// Wilco or an agent is on it.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Merging | Self::CancelRequested)
    }

    /// How well it can do without the user. What is stuck comes before what is only ready.
    pub fn patience(self) -> u8 {
        match self {
            Self::Blocked | Self::Failed | Self::MergeFailed | Self::PausedStepBoundary => 0,
            Self::ReadyForReview | Self::ReviewApprovedWaitingMerge => 1,
            Self::Running | Self::Merging => 2,
            Self::Queued | Self::CancelRequested | Self::TaskDone | Self::CancelSettled => 3,
        }
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::TaskDone | Self::CancelSettled)
    }

    /// Whether reaching it by that step is a reason to call. What the user has just done themselves is none.
    pub fn calls_back(self, step: Step) -> bool {
        match self {
            Self::ReviewApprovedWaitingMerge => step == Step::Combined,
            _ if step == Step::TakeOver => false,
            state => !state.is_under_way() && state != Self::CancelSettled,
        }
    }

    /// Completes "the task is". Finished work is ready for review, and only a merge is delivery: nothing is "done".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::PausedStepBoundary => "paused between steps",
            Self::Blocked => "blocked",
            Self::Failed => "stopped by a failure",
            Self::ReadyForReview => "ready for your review",
            Self::ReviewApprovedWaitingMerge => "approved and waiting for your merge",
            Self::Merging => "being merged",
            Self::MergeFailed => "approved, but its merge failed",
            Self::TaskDone => "delivered",
            Self::CancelRequested => "being voided",
            Self::CancelSettled => "void",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::{Step::*, *};

    const STEPS: &[Step] = &[
        Dispatch,
        Settle,
        Block,
        Fail,
        Pause,
        Proceed,
        Stopped,
        Approve,
        RequestChanges,
        Retry,
        Void,
        Deliver,
        Keep,
        Combine,
        Sign,
        FailMerge,
        Rework,
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn delivery_follows_the_approval_of_settled_work_and_a_void_is_final(steps in prop::collection::vec(select(STEPS), 0..60)) {
            let (mut state, mut taken) = (TaskState::Queued, Vec::new());
            for step in steps {
                if let Some(next) = state.after(step) {
                    state = next;
                    taken.push(step);
                }
            }
            taken.retain(|step| !matches!(step, Keep | Sign | FailMerge));
            prop_assert_eq!(state == TaskState::TaskDone, taken.ends_with(&[Dispatch, Settle, Approve, Deliver]));
            prop_assert_eq!(taken.contains(&Void), matches!(state, TaskState::CancelRequested | TaskState::CancelSettled));
        }
    }
}
