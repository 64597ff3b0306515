//! Documents and refusals, as the contract spells them.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::{Value, json};
use wilco_daemon::control::{Code, ControlProblem, Decision, GENERATION};

pub type ControlReply = Result<Response, ControlRefusal>;

#[derive(Clone)]
pub struct ControlRefusal(pub ControlProblem);

impl<E: Into<ControlProblem>> From<E> for ControlRefusal {
    fn from(problem: E) -> Self {
        Self(problem.into())
    }
}

pub fn document(content: impl Serialize) -> Value {
    let mut document = json!(content);
    document["contract_generation"] = GENERATION.into();
    document
}

/// A decision or an approval, from the store that is its authority.
pub fn record(content: impl Serialize) -> Value {
    let mut record = document(content);
    record["authority"] = "authoritative".into();
    record
}

pub fn with_grant(decision: &Decision) -> Value {
    let mut answer = record(decision);
    answer["grant"] = json!(decision.grant);
    answer
}

pub fn reply(content: impl Serialize) -> ControlReply {
    Ok(Json(content).into_response())
}

impl IntoResponse for ControlRefusal {
    fn into_response(self) -> Response {
        use Code::*;
        let status = match self.0.code {
            RequestMalformed | MemberUnknown | GenerationMissing | GenerationUnreadable | DelegationInvalid
            | ScopeRequired | ScopeInvalid | EvidenceRangeInvalid => StatusCode::BAD_REQUEST,
            PrincipalRefused | ScopeRefused | PeerNotAdmitted => StatusCode::FORBIDDEN,
            DecisionNotFound | ApprovalUnknown | OperationUnknown => StatusCode::NOT_FOUND,
            GenerationUnsupported | ApprovalResolved => StatusCode::CONFLICT,
            PolicyUnavailable
            | DecisionStoreUnavailable
            | DecisionContended
            | ApprovalProviderUnavailable
            | PeerCredentialUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        let mut problem = document(self.0);
        problem["retryable"] = status.is_server_error().into();
        (status, Json(problem)).into_response()
    }
}
