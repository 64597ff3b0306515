//! Cards as the control plane shows them, and what an answer means for the next ask.

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use wilco_model::{Answer, CardId, word_for};

use super::{Caller, Code, ControlPlane, ControlProblem, DecisionReason, table};
use crate::{
    Result,
    audit::{self, Actor},
    cards::{self, Channel},
    store::Tx,
};

const LONGEST_REASON: usize = 1024;
/// However late the answer came, the asker has this long to come back for it.
const YES_LASTS: SignedDuration = SignedDuration::from_mins(5);
const NO_LASTS: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalState {
    Pending,
    Approved,
    Rejected,
    /// Also an agent's request that was withdrawn.
    Expired,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub approval_ref: CardId,
    pub decision_ref: String,
    pub scope: String,
    pub capability: String,
    pub state: ApprovalState,
    pub requested_at: Timestamp,
    /// None for a task's, which parks instead.
    pub deadline: Option<Timestamp>,
    pub resolved_at: Option<Timestamp>,
    pub resolution_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    pub description: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApprovalResolution {
    pub scope: String,
    pub approval_ref: CardId,
    pub resolution: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Approve,
    Reject,
}

fn find(db: &Connection, now: Timestamp, scope: &str, id: &str) -> Result<Result<Approval, ControlProblem>> {
    let found = table::approval(db, now, id)?;
    let missing = || format!("The scope {scope} has no such approval. `wilco approvals list` shows those that wait.");
    Ok(found.filter(|approval| approval.scope == scope).ok_or_else(|| Code::ApprovalUnknown.because(missing())))
}

/// The approval that already speaks for this question, if any. A yes is used up here.
pub(super) fn take_standing(tx: &Tx<'_>, question: &str) -> Result<Option<(CardId, DecisionReason)>> {
    let latest = table::latest_for(tx, question)?;
    let Some((card, Approval { state, deadline, resolved_at, .. })) = latest else { return Ok(None) };
    let stands = |at_least| deadline.max(resolved_at.map(|at| at + at_least)).is_some_and(|end| tx.now <= end);
    let reason = match state {
        ApprovalState::Pending => DecisionReason::PolicyRequiresReview,
        ApprovalState::Rejected if stands(NO_LASTS) => DecisionReason::ApprovalRejected,
        ApprovalState::Approved if stands(YES_LASTS) && cards::redeem(tx, &card.id, &card.subject).is_ok() => {
            DecisionReason::ApprovalGranted
        }
        _ => return Ok(None),
    };
    Ok(Some((card.id, reason)))
}

fn resolve(tx: &Tx<'_>, given: ApprovalResolution, actor: &Actor) -> Result<Result<Approval, ControlProblem>> {
    let ApprovalResolution { scope, approval_ref: id, resolution, reason } = given;
    match find(tx, tx.now, &scope, &id)?.map(|approval| approval.state) {
        Ok(ApprovalState::Pending) => {}
        Ok(state) => {
            let message = format!("That approval is {} already, so this changed nothing.", word_for(&state));
            return Ok(Err(Code::ApprovalResolved.because(message)));
        }
        Err(problem) => return Ok(Err(problem)),
    }
    let answer = if resolution == Verb::Approve { Answer::Accept } else { Answer::Reject };
    cards::answer(tx, &id, answer, Channel::Socket, actor)?;
    if let Some(reason) = reason {
        let body = serde_json::json!({"card": id, "digest": audit::digest(&reason)});
        audit::append(tx, &scope, actor, "reason_given", body)?;
        table::set_reason(tx, &id, &reason)?;
    }
    find(tx, tx.now, &scope, &id)
}

impl ControlPlane {
    pub async fn approval(&self, scope: String, id: String) -> Result<Approval, ControlProblem> {
        let now = self.store.now();
        self.store.read(move |db| find(db, now, &scope, &id)).await?
    }

    /// Oldest first, in every scope.
    pub async fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let now = self.store.now();
        self.store.read(move |db| table::pending(db, now)).await
    }

    /// For the socket. A card is answered by a tap or by voice.
    pub async fn resolve_approval(
        &self,
        caller: &Caller,
        given: ApprovalResolution,
    ) -> Result<Approval, ControlProblem> {
        if given.reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
            let cause = format!("reason must be at most {LONGEST_REASON} characters");
            return Err(Code::RequestMalformed.in_member("reason", cause));
        }
        if given.scope == audit::TASKS {
            return Err(Code::ScopeRefused.because("A task's approval cannot be resolved here. Answer its card."));
        }
        caller.require_independence().await?;
        self.require_commands_may_resolve().map_err(|error| Code::PrincipalRefused.because(error.message))?;
        let actor = Actor::account(&caller.account.name, &caller.connection);
        self.store.write(move |tx| resolve(tx, given, &actor)).await?
    }

    pub fn require_commands_may_resolve(&self) -> Result<()> {
        let settings = self.settings.get();
        // Invalid settings may hide `card_only`.
        settings.require_valid()?;
        let refusal =
            "control.card_only is set in config.toml. Answer the card in the console, by voice or on a phone.";
        if settings.card_only { Err(crate::ErrorKind::Forbidden.because(refusal)) } else { Ok(()) }
    }
}
