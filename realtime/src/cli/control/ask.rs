//! `ask`.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use wilco_daemon::{
    audit,
    control::{self, ApprovalState, Decision, Outcome},
};

use super::{
    Context, Exit,
    client::{ControlClient, Scoped},
    decisions::describe,
};
use crate::cli::remark;

const LOOK_FOR_THE_ANSWER: Duration = Duration::from_millis(200);
/// How long a wait whose deadline is not known yet gives the daemon to come back.
const RESTART_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Ask {
    /// What would be done, as in deploy.site
    #[arg(value_name = "CAPABILITY", required_unless_present = "capability")]
    name: Option<String>,
    /// The same, as a flag
    #[arg(long, conflicts_with = "name")]
    capability: Option<String>,
    /// For the person who reviews it. It is shown on the card and spoken
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// What it would be done with. Only their digest is sent
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    arguments: Option<Value>,
    /// That digest, ready made
    #[arg(long, value_name = "sha256:HEX", conflicts_with = "arguments")]
    arguments_digest: Option<String>,
    /// A label of your own, kept in the chain as it is
    #[arg(long, value_name = "TEXT")]
    correlation: Option<String>,
    /// If it is suspended, wait for the answer until the rule's deadline
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    at: Scoped,
}

impl Ask {
    pub(super) async fn run(self, context: &Context) -> Result<Exit> {
        let ask = control::Ask {
            capability: self.name.or(self.capability).unwrap_or_default(),
            scope: Some(self.at.scope),
            arguments_digest: self.arguments_digest.or(self.arguments.as_ref().map(audit::digest)),
            correlation: self.correlation,
            description: self.description,
            delegation: None,
        };
        let plane = self.at.address.connect(context).await?;
        loop {
            // The same question finds the same pending approval, so asking twice is safe.
            let post = async || plane.post(&["decisions"], &ask).await;
            let answer: Value = if self.wait { despite_a_restart(&plane, post).await? } else { post().await? };
            let decision = Decision::deserialize(&answer)?;
            let (exit, next) = match (decision.outcome, &decision.approval_ref) {
                (Outcome::Allow, _) => (Exit::Holds, ""),
                (Outcome::Deny, _) => (Exit::Denied, ""),
                // Asking again is what spends a yes, and records what came of the wait.
                (Outcome::Suspend, Some(id)) if self.wait => match is_answered(&plane, &decision.scope, id).await? {
                    true => continue,
                    false => (Exit::Suspended, "Nobody answered before the deadline."),
                },
                (Outcome::Suspend, _) => (Exit::Suspended, "It waits for a person. Ask again later, or use --wait."),
            };
            return context.print(&answer, describe(&decision) + next).map(|()| exit);
        }
    }
}

/// An approval survives a restart of the daemon, and so does the wait for it.
async fn is_answered(plane: &ControlClient, scope: &str, id: &str) -> Result<bool> {
    let mut approval = despite_a_restart(plane, async || plane.approval(scope, id).await).await?;
    remark(format!("Waiting for a person to answer approval {id}.\n"));
    while approval.state == ApprovalState::Pending {
        tokio::time::sleep(LOOK_FOR_THE_ANSWER).await;
        match plane.approval(scope, id).await {
            Err(error) if Exit::of(&error) == Exit::CouldNotAsk && approval.deadline > Some(Timestamp::now()) => {}
            latest => approval = latest?,
        }
    }
    Ok(approval.state != ApprovalState::Expired)
}

async fn despite_a_restart<T>(plane: &ControlClient, request: impl AsyncFn() -> Result<T>) -> Result<T> {
    let give_up = Instant::now() + RESTART_PATIENCE;
    loop {
        match request().await {
            Err(error)
                if Exit::of(&error) == Exit::CouldNotAsk && Instant::now() < give_up && plane.is_cut_off().await => {}
            outcome => return outcome,
        }
        tokio::time::sleep(LOOK_FOR_THE_ANSWER).await;
    }
}
