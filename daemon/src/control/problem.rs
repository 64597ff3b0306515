//! Why an ask got no decision, in the contract's codes.

use serde::Serialize;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    RequestMalformed,
    MemberUnknown,
    GenerationMissing,
    GenerationUnreadable,
    GenerationUnsupported,
    DelegationInvalid,
    ScopeRequired,
    ScopeInvalid,
    EvidenceRangeInvalid,
    PrincipalRefused,
    ScopeRefused,
    PeerNotAdmitted,
    DecisionNotFound,
    ApprovalUnknown,
    OperationUnknown,
    ApprovalResolved,
    PolicyUnavailable,
    DecisionStoreUnavailable,
    DecisionContended,
    ApprovalProviderUnavailable,
    PeerCredentialUnavailable,
}

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct ControlProblem {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> ControlProblem {
        ControlProblem { code: self, message: message.into(), member: None }
    }

    /// `cause` says what the member must be.
    pub fn in_member(self, member: &str, cause: impl Into<String>) -> ControlProblem {
        ControlProblem { member: Some(member.to_owned()), ..self.because(cause.into() + ".") }
    }
}

impl From<Error> for ControlProblem {
    fn from(error: Error) -> Self {
        Code::DecisionStoreUnavailable.because(error.message)
    }
}
