//! The tables of approvals, and of the versions of the policy that were used.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Params, params};
use wilco_model::{Card, CardId, CardOutcome, Subject};

use super::{Approval, ApprovalState, Policy};
use crate::{
    Result, audit, cards,
    control::decisions::DecisionEffect,
    store::{Text, Tx, rows},
};

pub(crate) fn open_approval(tx: &Tx<'_>, card: &CardId, effect: &DecisionEffect, question: Option<&str>) -> Result<()> {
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

pub fn approval(db: &Connection, now: Timestamp, card: &str) -> Result<Option<Approval>> {
    Ok(select(db, now, "card = ?", [card])?.pop().map(|(_, approval)| approval))
}

/// `question` is the digest of an ask.
pub fn latest_for(tx: &Tx<'_>, question: &str) -> Result<Option<(Card, Approval)>> {
    Ok(select(tx, tx.now, "question = ? ORDER BY approvals.rowid DESC LIMIT 1", [question])?.pop())
}

/// Oldest first, in every scope.
pub fn pending(db: &Connection, now: Timestamp) -> Result<Vec<Approval>> {
    let open = select(db, now, "outcome IS NULL ORDER BY approvals.rowid", [])?;
    Ok(open.into_iter().map(|(_, approval)| approval).filter(|it| it.state == ApprovalState::Pending).collect())
}

pub fn set_reason(tx: &Tx<'_>, card: &CardId, reason: &str) -> Result<()> {
    Ok(tx.execute("UPDATE approvals SET resolution_reason = ? WHERE card = ?", params![reason, card]).map(drop)?)
}

pub(super) fn archive(tx: &Tx<'_>, policy: &Policy) -> Result<()> {
    let mut insert = tx.prepare_cached("INSERT INTO policies VALUES (?, ?) ON CONFLICT DO NOTHING")?;
    Ok(insert.execute(params![policy.version, policy.content]).map(drop)?)
}

pub(crate) fn archived_policy(db: &Connection, version: &str) -> Result<Option<Vec<u8>>> {
    Ok(db.query_row("SELECT content FROM policies WHERE version = ?", [version], |row| row.get(0)).optional()?)
}
