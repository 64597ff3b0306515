//! The control plane: any program asks before it acts, and `policy.toml` answers.
//!
//! It is one mechanism with the agents' gate. An approval is a card, and a decision is an entry in its scope's chain.

mod approvals;
mod asks;
mod callers;
pub(crate) mod decisions;
pub mod forms;
mod grants;
pub(crate) mod policy;
pub(crate) mod policy_file;
mod problem;
mod table;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
pub use uzers::get_effective_uid as own_uid;

pub(crate) use self::table::{archived_policy, open_approval};
pub use self::{
    approvals::{Approval, ApprovalResolution, ApprovalState, Verb},
    asks::{Ask, Delegation},
    callers::{Account, Caller, GROUP_LIFETIME_SECONDS, Peer},
    decisions::Decision,
    grants::{Grant, Signal, Watch},
    policy::{Policy, PolicyQuestion, PolicyRule},
    problem::{Code, ControlProblem},
};
use crate::{Home, settings::LiveSettings, store::Store};

/// Decides other programs' asks by the user's policy.
#[derive(Clone)]
pub struct ControlPlane {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) account: watch::Sender<Arc<Account>>,
    pub(crate) last_policy: policy_file::LastParsed,
}

pub const GENERATION: u64 = 1;
pub const DEFAULT_SCOPE: &str = "local";
/// Whoever may ask runs as the owner of the database, and so could rewrite it.
pub const GRADE: &str = "observability";
pub const GRADE_BASIS: &str = "caller_can_write";

/// Least strict first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allow,
    Suspend,
    Deny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionReason {
    PolicyAllows,
    PolicyDenies,
    PolicyAbsent,
    PolicyRequiresReview,
    /// Only other servers give it.
    CapabilityUnknown,
    ApprovalGranted,
    ApprovalRejected,
}

impl DecisionReason {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::PolicyAllows | Self::ApprovalGranted => Outcome::Allow,
            Self::PolicyRequiresReview => Outcome::Suspend,
            Self::PolicyDenies | Self::PolicyAbsent | Self::CapabilityUnknown | Self::ApprovalRejected => Outcome::Deny,
        }
    }
}

pub fn valid_scope(scope: &str) -> Result<(), ControlProblem> {
    forms::SCOPE.check("scope", scope).map_err(|cause| Code::ScopeInvalid.in_member("scope", cause))
}
