//! Cards as the control plane shows them, and what an answer means for the next ask.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, Params, params};
use serde::{Deserialize, Serialize};

use super::{Caller, Code, Problem, Reason, decisions::Effect};
use crate::{
    Daemon, Result,
    audit::{self, Actor},
    cards::{self, Answer, Card, CardOutcome, Channel, Subject},
    store::{Text, Tx, rows, word_for},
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
    pub approval_ref: String,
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
pub struct Resolution {
    pub scope: String,
    pub approval_ref: String,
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

pub(crate) fn open(tx: &Tx<'_>, card: &str, effect: &Effect, question: Option<&str>) -> Result<()> {
    let values = params![card, effect.decision_id, effect.capability, question];
    Ok(tx.execute("INSERT INTO approvals VALUES (?, ?, ?, ?, NULL)", values).map(drop)?)
}

fn select(db: &Connection, now: Timestamp, condition: &str, params: impl Params) -> Result<Vec<(Card, Approval)>> {
    rows(db, &format!("SELECT * FROM approvals JOIN cards ON id = card WHERE {condition}"), params, |row| {
        let (card, outcome) = cards::with_outcome(row)?;
        let state = match outcome {
            Some(CardOutcome::Accepted) => ApprovalState::Approved,
            Some(CardOutcome::Rejected) => ApprovalState::Rejected,
            None if !card.has_expired(now) => ApprovalState::Pending,
            _ => ApprovalState::Expired,
        };
        let (scope, deadline, description, person) = match &card.subject {
            Subject::Ask(ask) => {
                (&*ask.scope, Some(ask.deadline), ask.description.clone(), Some(ask.principal.clone()))
            }
            _ => (audit::TASKS, None, Some(card.title.clone()), None),
        };
        let answered = matches!(state, ApprovalState::Approved | ApprovalState::Rejected);
        let approval = Approval {
            approval_ref: card.id.clone(),
            decision_ref: row.get("decision")?,
            scope: scope.to_owned(),
            capability: row.get("capability")?,
            state,
            requested_at: card.created_at,
            deadline,
            resolved_at: row.get::<_, Option<Text<_>>>("closed_at")?.map(|at| at.0).filter(|_| answered),
            resolution_reason: row.get("resolution_reason")?,
            // Wilco has one user, whichever way they answer.
            person: person.filter(|_| answered),
            description,
        };
        Ok((card, approval))
    })
}

fn find(db: &Connection, now: Timestamp, scope: &str, id: &str) -> Result<Result<Approval, Problem>> {
    let found = select(db, now, "card = ?", [id])?.pop().map(|(_, approval)| approval);
    let missing = || format!("The scope {scope} has no such approval. `wilco approvals list` shows those that wait.");
    Ok(found.filter(|approval| approval.scope == scope).ok_or_else(|| Code::ApprovalUnknown.because(missing())))
}

/// The approval that already speaks for this question, if any. A yes is used up here.
pub(super) fn take_standing(tx: &Tx<'_>, question: &str) -> Result<Option<(String, Reason)>> {
    let latest = select(tx, tx.now, "question = ? ORDER BY approvals.rowid DESC LIMIT 1", [question])?.pop();
    let Some((card, Approval { state, deadline, resolved_at, .. })) = latest else { return Ok(None) };
    let stands = |at_least| deadline.max(resolved_at.map(|at| at + at_least)).is_some_and(|end| tx.now <= end);
    let reason = match state {
        ApprovalState::Pending => Reason::PolicyRequiresReview,
        ApprovalState::Rejected if stands(NO_LASTS) => Reason::ApprovalRejected,
        ApprovalState::Approved if stands(YES_LASTS) && cards::redeem(tx, &card.id, &card.subject).is_ok() => {
            Reason::ApprovalGranted
        }
        _ => return Ok(None),
    };
    Ok(Some((card.id, reason)))
}

fn resolve(tx: &Tx<'_>, given: Resolution, actor: &Actor) -> Result<Result<Approval, Problem>> {
    let Resolution { scope, approval_ref: id, resolution, reason } = given;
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
        tx.execute("UPDATE approvals SET resolution_reason = ? WHERE card = ?", [&reason, &id])?;
    }
    find(tx, tx.now, &scope, &id)
}

impl Daemon {
    pub async fn approval(&self, scope: String, id: String) -> Result<Approval, Problem> {
        let now = self.store.now();
        self.store.read(move |db| find(db, now, &scope, &id)).await?
    }

    /// Oldest first, in every scope.
    pub async fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let now = self.store.now();
        let open = self.store.read(move |db| select(db, now, "outcome IS NULL ORDER BY approvals.rowid", [])).await?;
        Ok(open.into_iter().map(|(_, approval)| approval).filter(|it| it.state == ApprovalState::Pending).collect())
    }

    /// For the socket. A card is answered through [`Self::answer_by_tap`] or by voice.
    pub async fn resolve_approval(&self, caller: &Caller, given: Resolution) -> Result<Approval, Problem> {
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
        let settings = self.settings();
        // Invalid settings may hide `card_only`.
        settings.require_valid()?;
        let refusal =
            "control.card_only is set in config.toml. Answer the card in the console, by voice or on a phone.";
        if settings.card_only { Err(crate::ErrorKind::Forbidden.because(refusal)) } else { Ok(()) }
    }

    /// Takes each ask's card and callback away at its deadline. Reading an approval does not depend on this.
    pub async fn run_deadlines(self) {
        const RETRY_AFTER: Duration = Duration::from_secs(30);
        let mut changes = self.changes();
        loop {
            changes.mark_unchanged();
            let pending = self.pending_approvals().await.unwrap_or_default();
            let next = pending.iter().filter_map(|approval| approval.deadline).min();
            let left = next.and_then(|at| Duration::try_from(self.store.now().duration_until(at)).ok());
            tokio::select! {
                _ = changes.changed() => {}
                () = tokio::time::sleep(left.unwrap_or_default() + Duration::from_millis(5)), if next.is_some() => {
                    if let Err(error) = self.store.write(cards::expire).await {
                        tracing::error!(%error);
                        tokio::time::sleep(RETRY_AFTER).await;
                    }
                }
            }
        }
    }
}
