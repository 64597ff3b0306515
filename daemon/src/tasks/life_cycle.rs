//! A task's states, as a plain state machine.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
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
    Approve,
    RequestChanges,
    Retry,
    Void,
    Deliver,
}

impl TaskState {
    /// None if the step is not possible from this state.
    pub(crate) fn after(self, step: Step) -> Option<Self> {
        use TaskState::*;
        Some(match (self, step) {
            (Queued, Step::Dispatch) => Running,
            (Running, Step::Settle) => ReadyForReview,
            (Running, Step::Block | Step::Park) => Blocked,
            (Blocked, Step::Unpark) => Running,
            (Running, Step::Pause) => PausedStepBoundary,
            (Blocked | PausedStepBoundary, Step::Proceed) => Queued,
            (Blocked | PausedStepBoundary | ReadyForReview, Step::Lapse) => CancelSettled,
            (CancelSettled, Step::Revive) => Queued,
            (Running, Step::Fail) => Failed,
            (Running, Step::Stopped) => Queued,
            (Running, Step::Void) => CancelRequested,
            (CancelRequested, Step::Settle | Step::Block | Step::Fail | Step::Stopped) => CancelSettled,
            (ReadyForReview, Step::Approve) => ReviewApprovedWaitingMerge,
            (ReadyForReview | ReviewApprovedWaitingMerge | Blocked | Failed, Step::RequestChanges) => Queued,
            (Blocked | Failed | PausedStepBoundary, Step::Retry) => Queued,
            (
                Queued | PausedStepBoundary | Blocked | Failed | ReadyForReview | ReviewApprovedWaitingMerge,
                Step::Void,
            ) => CancelSettled,
            (ReviewApprovedWaitingMerge, Step::Deliver) => TaskDone,
            _ => return None,
        })
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::TaskDone | Self::CancelSettled)
    }

    pub(crate) fn calls_back(self) -> bool {
        matches!(self, Self::PausedStepBoundary | Self::Blocked | Self::Failed | Self::ReadyForReview | Self::TaskDone)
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

    const STEPS: &[Step] =
        &[Dispatch, Settle, Block, Fail, Pause, Proceed, Stopped, Approve, RequestChanges, Retry, Void, Deliver];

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
            prop_assert_eq!(state == TaskState::TaskDone, taken.ends_with(&[Dispatch, Settle, Approve, Deliver]));
            prop_assert_eq!(taken.contains(&Void), matches!(state, TaskState::CancelRequested | TaskState::CancelSettled));
        }
    }
}
