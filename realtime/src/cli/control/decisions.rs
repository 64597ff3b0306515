//! `trace` and `explain`.

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{
    audit::AuditEntry,
    control::{Decision, DecisionReason},
};
use wilco_model::word_for;

use super::{
    Context, Exit, approvals,
    client::{ControlClient, Scoped},
    fields,
};

#[derive(Args)]
pub struct Named {
    /// The decision's reference, as `ask` and `evidence history` print it
    #[arg(value_name = "DECISION", required_unless_present = "decision")]
    reference: Option<String>,
    /// The same, as a flag
    #[arg(long, conflicts_with = "reference")]
    decision: Option<String>,
    #[command(flatten)]
    at: Scoped,
}

pub fn describe(decision: &Decision) -> String {
    let reason = match decision.reason {
        DecisionReason::PolicyAbsent => {
            "policy_absent: no rule matches. Add one to policy.toml in the data folder".to_owned()
        }
        reason => word_for(&reason),
    };
    let rule = decision.rule_id.iter().chain(&decision.rule_reason).cloned().reduce(|id, why| format!("{id}: {why}"));
    format!("{}: {} in {}\n", word_for(&decision.outcome), decision.capability, decision.scope)
        + &fields([
            ("reason", Some(reason)),
            ("grade", decision.grade.map(|grade| word_for(&grade))),
            ("rule", rule),
            ("decision", Some(decision.decision_ref.clone())),
            ("approval", decision.approval_ref.as_ref().map(ToString::to_string)),
        ])
}

fn in_full(decision: &Decision) -> String {
    describe(decision)
        + &fields([
            ("asked by", Some(format!("{}:{}", decision.principal.kind, decision.principal.name))),
            ("decided", Some(format!("{:.0}", decision.decided_at))),
            ("policy", Some(decision.policy_version.clone())),
            ("arguments", decision.arguments_digest.clone()),
            ("correlation", decision.correlation.clone()),
        ])
}

impl Named {
    async fn read(self, context: &Context) -> Result<(ControlClient, Value, Decision)> {
        let (plane, id) = (self.at.address.connect(context).await?, self.reference.or(self.decision));
        let record: Value = plane.get(&["decisions", &id.unwrap_or_default()], &[("scope", self.at.scope)]).await?;
        let decision = Decision::deserialize(&record)?;
        Ok((plane, record, decision))
    }

    pub(super) async fn explain(self, context: &Context) -> Result<Exit> {
        let (_, record, decision) = self.read(context).await?;
        context.print(&record, in_full(&decision)).map(|()| Exit::Holds)
    }

    pub(super) async fn trace(self, context: &Context) -> Result<Exit> {
        let (plane, mut record, decision) = self.read(context).await?;
        let (entry, grade) = (find(&plane, &decision).await?, plane.about("status").await?["integrity_grade"].take());
        let place = entry.as_ref().map_or("not found".to_owned(), |entry| {
            let holds = if entry.hash() == entry.entry_hash { "matches its hash" } else { "DOES NOT MATCH its hash" };
            format!("entry {}, which {holds} {}", entry.sequence, entry.entry_hash)
        });
        let mut text = in_full(&decision);
        text += &fields([("chain", Some(place)), ("integrity", grade["grade"].as_str().map(Into::into))]);
        record["chain"] = entry.map_or(json!({"found": false}), |entry| {
            let (hash_holds, grade) = (entry.hash() == entry.entry_hash, &grade["grade"]);
            json!({"sequence": entry.sequence, "entry_hash": entry.entry_hash, "hash_holds": hash_holds, "grade": grade})
        });
        if let Some(id) = &decision.approval_ref {
            let approval = plane.approval(&decision.scope, id).await?;
            text += &format!("\n{}", approvals::describe(&approval));
            record["approval"] = json!(approval);
        }
        context.print(&record, text).map(|()| Exit::Holds)
    }
}

async fn find(plane: &ControlClient, decision: &Decision) -> Result<Option<AuditEntry>> {
    let mut from = decision.sequence.or(Some(1));
    while let Some(start) = from {
        let page = plane.page(&decision.scope, start).await?;
        if let Some(entry) = page.entries.into_iter().find(|entry| entry.body["decision_id"] == decision.decision_ref) {
            return Ok(Some(entry));
        }
        from = page.next_from;
    }
    Ok(None)
}
