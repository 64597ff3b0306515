//! A decision, as an `effect` entry of its scope's chain and as it is answered.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_gate::Grade;
use wilco_model::{CardId, TaskId};

use super::{
    Account, Code, ControlPlane, ControlProblem, DecisionReason, Grant, Outcome, Policy, PolicyQuestion, PolicyRule,
    policy, table,
};
use crate::{
    Result,
    audit::{self, Actor, AuditEntry},
    new_id,
    store::Tx,
};

pub const KIND: &str = "effect";
/// The gate's grade of a command that the chain holds only as a digest, tightened by the policy.
const GATE_RECIPE: &str = "wilco/agent-gate/v1";

/// The body of the entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DecisionEffect {
    pub decision_id: String,
    pub capability: String,
    pub outcome: Outcome,
    pub reason: DecisionReason,
    pub rule_id: Option<String>,
    pub policy_version: String,
    pub arguments_digest: Option<String>,
    pub correlation: Option<String>,
    correlation_source: String,
    pub principal_references: Vec<String>,
    pub evaluation_recipe: String,
    decided_at: Timestamp,
    pub approval_ref: Option<CardId>,
    pub grant_id: Option<String>,
    #[serde(default)]
    uid: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<TaskId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<Grade>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub decision_ref: String,
    pub scope: String,
    pub capability: String,
    pub outcome: Outcome,
    pub reason: DecisionReason,
    pub rule_id: Option<String>,
    pub policy_version: String,
    pub arguments_digest: Option<String>,
    pub correlation: Option<String>,
    pub correlation_source: String,
    pub decided_at: Timestamp,
    pub principal: Asker,
    pub principal_references: Vec<String>,
    pub evaluation_recipe: String,
    pub approval_ref: Option<CardId>,
    pub grant_id: Option<String>,
    /// What the rule's author wrote.
    pub rule_reason: Option<String>,
    /// The gate's, for an agent's action.
    pub grade: Option<Grade>,
    /// Its place in the chain.
    pub sequence: Option<i64>,
    #[serde(skip)]
    pub grant: Option<Grant>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asker {
    pub kind: String,
    pub name: String,
    pub uid: u32,
}

impl DecisionEffect {
    /// As the policy alone decides it.
    pub fn new(tx: &Tx<'_>, account: &Account, policy: &Policy, question: PolicyQuestion<'_>) -> Self {
        let rule = policy.rule_for(question);
        Self {
            decision_id: new_id(24),
            capability: question.capability.to_owned(),
            outcome: DecisionReason::of(rule).outcome(),
            reason: DecisionReason::of(rule),
            rule_id: rule.map(|rule| rule.id.clone()),
            policy_version: policy.version.clone(),
            arguments_digest: question.arguments_digest.map(str::to_owned),
            correlation: None,
            correlation_source: "absent".into(),
            principal_references: question.principals.to_vec(),
            evaluation_recipe: policy::RECIPE.into(),
            decided_at: tx.now,
            approval_ref: None,
            grant_id: None,
            uid: account.uid,
            task: None,
            grade: None,
        }
    }

    pub fn because(self, reason: DecisionReason) -> Self {
        Self { reason, outcome: reason.outcome(), ..self }
    }

    pub fn correlated(self, correlation: Option<String>) -> Self {
        match correlation {
            Some(_) => Self { correlation, correlation_source: "boundary_supplied".into(), ..self },
            None => self,
        }
    }

    pub fn of_an_agent(self, task: &TaskId, grade: Grade) -> Self {
        Self { task: Some(task.to_owned()), grade: Some(grade), evaluation_recipe: GATE_RECIPE.into(), ..self }
    }

    /// With the policy, so that it can be derived again.
    pub fn record(self, tx: &Tx<'_>, scope: &str, actor: &Actor, policy: &Policy) -> Result<Decision> {
        table::archive(tx, policy)?;
        let entry = audit::append_entry(tx, scope, actor, KIND, json!(self))?;
        Ok(self.into_decision(entry, &policy.rules))
    }

    fn into_decision(self, entry: AuditEntry, rules: &[PolicyRule]) -> Decision {
        let rule = rules.iter().find(|rule| Some(&rule.id) == self.rule_id.as_ref());
        Decision {
            decision_ref: self.decision_id,
            scope: entry.scope,
            capability: self.capability,
            outcome: self.outcome,
            reason: self.reason,
            rule_id: self.rule_id,
            policy_version: self.policy_version,
            arguments_digest: self.arguments_digest,
            correlation: self.correlation,
            correlation_source: self.correlation_source,
            decided_at: self.decided_at,
            principal: Asker { kind: entry.principal.kind, name: entry.principal.id, uid: self.uid },
            principal_references: self.principal_references,
            evaluation_recipe: self.evaluation_recipe,
            approval_ref: self.approval_ref,
            grant_id: self.grant_id,
            rule_reason: rule.map(|rule| rule.reason.clone()),
            grade: self.grade,
            sequence: Some(entry.sequence),
            grant: None,
        }
    }
}

fn find(db: &Connection, scope: &str, id: &str) -> Result<Option<Decision>> {
    let Some(entry) = audit::decision(db, scope, id)? else { return Ok(None) };
    let Ok(effect) = DecisionEffect::deserialize(&entry.body) else { return Ok(None) };
    let policy = table::archived_policy(db, &effect.policy_version)?.and_then(|content| Policy::parse(content).ok());
    Ok(Some(effect.into_decision(entry, &policy.map(|policy| policy.rules).unwrap_or_default())))
}

impl ControlPlane {
    pub async fn decision(&self, scope: String, id: String) -> Result<Decision, ControlProblem> {
        let missing = format!("The scope {scope} has no such decision. `wilco evidence history` lists them.");
        self.store.read(move |db| find(db, &scope, &id)).await?.ok_or_else(|| Code::DecisionNotFound.because(missing))
    }
}
