//! A run: one stretch of work on a task, as operations that the machine orders and the runner performs.

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Hold, Reason};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// What the machine is waiting for.
    pub operation: Operation,
    /// How often a failed check has gone back to the agent in this run.
    pub repairs: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Passes Gate 0, proves the sandbox, and looks for the worktree.
    Prepare,
    CreateWorktree,
    SetUp,
    /// Throws away what an interrupted check left in the worktree.
    Tidy,
    Verify(Occasion),
    RunAgent,
    Commit,
    /// Puts the work on top of the target's new tip.
    Combine,
    LookAtTarget,
    /// Checks that the branch and the worktree still hold what was signed.
    CompareWorktree,
    RunHooks {
        keeps_changes: bool,
    },
    MakeMergeCommit {
        message: String,
    },
    MoveTarget,
    UpdateCheckouts,
    /// Commits the approved tree to the branch for a pull request.
    MakeBranch {
        message: String,
    },
    /// Ends the run's processes. With no end given, the run was cut short.
    Stop(Option<RunEnd>),
}

/// Why the checks are run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Work,
    Merge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEnd {
    Verified,
    Setback(Setback),
    /// The task goes on if the user accepts a card.
    Held(Hold),
    /// Combining with the target needs the agent. `setback` is for the agent, and `notice` for the user afterwards.
    SentBack {
        setback: String,
        notice: Reason,
    },
    TargetMoved,
    HookChangedTheTree,
    Kept,
    /// The target holds the merge. The reason says why a checkout does not.
    Landed(Option<Reason>),
}

/// Why an operation could not be finished.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    /// The work or the set-up needs the user.
    Blocked(Reason),
    Question(String),
    /// As `Blocked`, with a card that offers a way on.
    Offer(Reason, Box<Hold>),
    /// Something broke, and trying again may do.
    Failed(Reason),
}

impl From<Error> for Setback {
    fn from(Error { kind, message, .. }: Error) -> Self {
        let reason = Reason::Other(message);
        if kind == ErrorKind::Failed { Self::Failed(reason) } else { Self::Blocked(reason) }
    }
}

impl Run {
    /// The runner has an operation to perform.
    pub fn is_going(&self) -> bool {
        !matches!(self.operation, Operation::Stop(_))
    }
}
