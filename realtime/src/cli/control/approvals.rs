//! `approvals`.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde::Deserialize;
use wilco_daemon::control::{Approval, ApprovalResolution, DEFAULT_SCOPE, Verb};
use wilco_model::word_for;

use super::{
    Context, Exit,
    client::{Address, ControlClient},
    fields,
};
use crate::cli::local_time;

#[derive(Subcommand)]
pub enum Command {
    /// List those that are pending
    List {
        /// Only those of this scope
        #[arg(long)]
        scope: Option<String>,
        #[command(flatten)]
        address: Address,
    },
    /// Show where one stands
    Show(Named),
    /// Let the next identical ask through, once
    Approve(Answer),
    /// Deny identical asks until the deadline
    Reject(Answer),
}

#[derive(Args)]
pub struct Named {
    /// The approval's reference
    #[arg(value_name = "APPROVAL", required_unless_present = "approval")]
    reference: Option<String>,
    /// The same, as a flag
    #[arg(long, conflicts_with = "reference")]
    approval: Option<String>,
    /// [default: the scope in which it is pending, or else local]
    #[arg(long)]
    scope: Option<String>,
    #[command(flatten)]
    address: Address,
}

#[derive(Args)]
pub struct Answer {
    #[command(flatten)]
    named: Named,
    /// Why, for the asker and the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

async fn pending(plane: &ControlClient) -> Result<Vec<Approval>> {
    #[derive(Deserialize)]
    struct Pending {
        approvals: Vec<Approval>,
    }
    plane.get::<Pending>(&["approvals"], &[]).await.map(|pending| pending.approvals)
}

impl Named {
    /// With its scope and its reference.
    async fn locate(self, context: &Context) -> Result<(ControlClient, String, String)> {
        let (plane, id) = (self.address.connect(context).await?, self.reference.or(self.approval).unwrap_or_default());
        let listed = if self.scope.is_none() { pending(&plane).await.unwrap_or_default() } else { Vec::new() };
        let found = listed.into_iter().find(|approval| *approval.approval_ref == *id).map(|approval| approval.scope);
        Ok((plane, self.scope.or(found).unwrap_or(DEFAULT_SCOPE.into()), id))
    }
}

impl Answer {
    async fn give(self, context: &Context, resolution: Verb) -> Result<Approval> {
        let (plane, scope, approval_ref) = self.named.locate(context).await?;
        let given = ApprovalResolution { scope, approval_ref: approval_ref.into(), resolution, reason: self.reason };
        plane.post(&["approvals", &given.approval_ref, "resolution"], &given).await
    }
}

impl Command {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let approval = match self {
            Self::List { scope, address } => {
                let mut all = pending(&address.connect(context).await?).await?;
                all.retain(|approval| scope.as_ref().is_none_or(|scope| *scope == approval.scope));
                let text = all.iter().map(describe).collect::<Vec<_>>().join("\n");
                return context
                    .print(&all, if all.is_empty() { "Nothing is waiting." } else { &text })
                    .map(|()| Exit::Holds);
            }
            Self::Show(named) => {
                let (plane, scope, id) = named.locate(context).await?;
                plane.approval(&scope, &id).await?
            }
            Self::Approve(answer) => answer.give(context, Verb::Approve).await?,
            Self::Reject(answer) => answer.give(context, Verb::Reject).await?,
        };
        context.print(&approval, describe(&approval)).map(|()| Exit::Holds)
    }
}

pub fn describe(approval: &Approval) -> String {
    let time = |at| local_time(at, "%Y-%m-%d %H:%M:%S");
    format!("{}: {} in {}\n", word_for(&approval.state), approval.capability, approval.scope)
        + &fields([
            ("approval", Some(approval.approval_ref.to_string())),
            ("it says", approval.description.clone()),
            ("asked", Some(time(approval.requested_at))),
            ("deadline", approval.deadline.map(time)),
            ("answered", approval.resolved_at.map(time)),
            ("by", approval.person.clone()),
            ("because", approval.resolution_reason.clone()),
        ])
}
