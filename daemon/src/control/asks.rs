//! A program's ask, from its arrival to its durable answer.

use std::sync::Arc;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{CardId, Subject, SuspendedAsk};

use super::{
    Caller, Code, ControlPlane, ControlProblem, DEFAULT_SCOPE, Decision, DecisionReason, GRADE, GRADE_BASIS, Grant,
    Outcome, Policy, PolicyQuestion, PolicyRule, approvals, decisions::DecisionEffect, forms, table, valid_scope,
};
use crate::{
    Result,
    audit::{self, Actor},
    callbacks, cards,
    store::Tx,
};

const LONGEST_CORRELATION: usize = 128;
const LONGEST_DESCRIPTION: usize = 1000;
const MOST_DELEGATES: usize = 4;
const MOST_PENDING: usize = 50;
const USUAL_REVIEW_SECONDS: u32 = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub capability: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegation: Option<Delegation>,
    /// For the person who reviews it. The chain holds it only inside a digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// Whom the caller says that it acts for. It is recorded, and decides nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delegation {
    chain: Vec<Delegate>,
    status: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Delegate {
    kind: String,
    name: Option<String>,
    uid: Option<u32>,
    via: String,
}

impl Ask {
    fn scope(&self) -> &str {
        self.scope.as_deref().unwrap_or(DEFAULT_SCOPE)
    }

    fn check(&self) -> Result<(), ControlProblem> {
        let in_form = |form: &forms::Form, member, text: &str| {
            form.check(member, text).map_err(|cause| Code::RequestMalformed.in_member(member, cause))
        };
        let at_most = |member, text: &Option<String>, longest| match text {
            Some(text) if text.chars().count() > longest => {
                Err(Code::RequestMalformed.in_member(member, format!("{member} must be at most {longest} characters")))
            }
            _ => Ok(()),
        };
        valid_scope(self.scope())?;
        in_form(&forms::CAPABILITY, "capability", &self.capability)?;
        self.arguments_digest.iter().try_for_each(|digest| in_form(&forms::DIGEST, "arguments_digest", digest))?;
        at_most("correlation", &self.correlation, LONGEST_CORRELATION)?;
        at_most("description", &self.description, LONGEST_DESCRIPTION)?;
        self.delegation.iter().try_for_each(Delegation::check)?;
        if audit::OWN_SCOPES.contains(&self.scope()) {
            return Err(Code::ScopeRefused.in_member("scope", "That scope is Wilco's own. Ask in another"));
        }
        Ok(())
    }

    fn actor(&self, caller: &Caller) -> Actor {
        let delegates = self.delegation.iter().flat_map(|delegation| &delegation.chain);
        delegates.fold(Actor::account(&caller.account.name, &caller.connection), |actor, delegate| {
            let id = delegate.name.clone().or(delegate.uid.map(|uid| uid.to_string()));
            actor.via(&delegate.kind, id.as_deref().filter(|id| !id.is_empty()).unwrap_or("unknown"))
        })
    }
}

impl Delegation {
    fn check(&self) -> Result<(), ControlProblem> {
        let fits = |Delegate { kind, name, via, .. }: &Delegate| {
            [kind, via].iter().all(|text| (1..=64).contains(&text.len())) && name.iter().all(|name| name.len() <= 256)
        };
        if (1..=MOST_DELEGATES).contains(&self.chain.len()) && self.chain.iter().all(fits) {
            return Ok(());
        }
        let cause =
            "The chain must have 1 to 4 members, with a kind and a via of 1 to 64 bytes and a name of up to 256";
        Err(Code::DelegationInvalid.in_member("delegation", cause))
    }
}

/// One ask with all that deciding it takes.
struct Deciding {
    ask: Ask,
    caller: Arc<Caller>,
    policy: Arc<Policy>,
    principals: Vec<String>,
    may_hold_a_grant: bool,
    needs_a_grade: bool,
}

impl Deciding {
    fn question(&self) -> PolicyQuestion<'_> {
        let Ask { capability, arguments_digest, .. } = &self.ask;
        let (scope, arguments_digest) = (self.ask.scope(), arguments_digest.as_deref());
        PolicyQuestion { scope, capability, principals: &self.principals, arguments_digest }
    }

    /// None if it would be one card too many.
    fn decide(&self, tx: &Tx<'_>) -> Result<Option<Decision>> {
        let (question, actor) = (self.question(), self.ask.actor(&self.caller));
        let effect = DecisionEffect::new(tx, &self.caller.account, &self.policy, question);
        let (mut effect, mut grant) = (effect.correlated(self.ask.correlation.clone()), None);
        match self.policy.rule_for(question) {
            Some(rule) if rule.outcome == Outcome::Suspend => {
                let Some((card, reason)) = self.review(tx, rule, &effect)? else { return Ok(None) };
                effect = effect.because(reason);
                effect.approval_ref = Some(card);
            }
            Some(rule) if rule.outcome == Outcome::Allow && self.may_hold_a_grant => {
                let issued = Grant::new(&effect, rule, question.scope, &self.caller.account, tx.now);
                effect.grant_id = Some(grant.insert(issued).grant_id.clone());
            }
            _ => {}
        }
        if self.needs_a_grade {
            let grade = json!({"grade": GRADE, "basis": GRADE_BASIS, "evaluated_at": tx.now, "paths_inspected": 0});
            audit::append(tx, question.scope, &actor, "grade", grade)?;
        }
        Ok(Some(Decision { grant, ..effect.record(tx, question.scope, &actor, &self.policy)? }))
    }

    fn review(
        &self,
        tx: &Tx<'_>,
        rule: &PolicyRule,
        effect: &DecisionEffect,
    ) -> Result<Option<(CardId, DecisionReason)>> {
        let Ask { capability, arguments_digest, description, .. } = self.ask.clone();
        let (scope, principal) = (self.ask.scope().to_owned(), self.caller.account.reference());
        let description = description.filter(|text| !text.trim().is_empty());
        // A yes is to the words that were shown, so other words are another question.
        let question = audit::digest(&(&scope, &principal, &capability, &arguments_digest, &description));
        if let Some(standing) = approvals::take_standing(tx, &question)? {
            return Ok(Some(standing));
        }
        cards::expire(tx, |subject| matches!(subject, Subject::Ask(_)))?;
        if cards::open(tx)?.iter().filter(|card| matches!(card.subject, Subject::Ask(_))).count() >= MOST_PENDING {
            return Ok(None);
        }
        let wait = SignedDuration::from_secs(rule.review_deadline_seconds.unwrap_or(USUAL_REVIEW_SECONDS).into());
        let shown = SuspendedAsk {
            scope,
            capability,
            description: description.map(|text| tx.redactor.masked(text)),
            arguments_digest,
            program: self.caller.program(),
            principal,
            rule_id: rule.id.clone(),
            rule_reason: rule.reason.clone(),
            deadline: tx.now + wait,
        };
        let card = cards::raise(tx, Subject::Ask(shown.into()))?;
        table::open_approval(tx, &card.id, effect, Some(&question))?;
        callbacks::enqueue(tx, None, Some(&card.id))?;
        Ok(Some((card.id, DecisionReason::PolicyRequiresReview)))
    }
}

impl ControlPlane {
    /// The decision is on disk when this returns. A grant goes only to a caller that stays to hear of its end.
    pub async fn decide(
        &self,
        caller: Arc<Caller>,
        ask: Ask,
        may_hold_a_grant: bool,
    ) -> Result<Decision, ControlProblem> {
        ask.check()?;
        let graded = || caller.graded.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (policy, principals) = (self.policy().await?, self.account().await.references());
        let needs_a_grade = !graded().contains(ask.scope());
        let deciding = Deciding { ask, caller: caller.clone(), policy, principals, may_hold_a_grant, needs_a_grade };

        let too_many = || {
            let message = format!("{MOST_PENDING} asks are waiting already. Answer some, then ask again.");
            Code::ApprovalProviderUnavailable.because(message)
        };
        let decision = self.store.write(move |tx| deciding.decide(tx)).await?.ok_or_else(too_many)?;
        graded().insert(decision.scope.clone());
        Ok(decision)
    }
}
