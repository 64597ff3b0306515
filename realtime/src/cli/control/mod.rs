//! The control plane's commands.

mod approvals;
mod ask;
mod bundles;
mod client;
mod decisions;
mod evidence;
mod exit;
mod instrument;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

pub use self::exit::Exit;
use super::Context;

#[derive(Subcommand)]
pub enum Command {
    /// Ask whether something may be done. Exits 0 allowed, 1 denied, 5 suspended, 3 refused, 4 could not ask
    #[command(after_help = "Example:\n  wilco ask deploy.site --description \"Deploy the shop\" --wait && ./deploy.sh")]
    Ask(ask::Ask),
    /// Follow a decision into the chain that holds it
    Trace(decisions::Named),
    /// Show the rule and the policy behind a decision
    Explain(decisions::Named),
    /// List and resolve the asks that wait for you
    #[command(subcommand)]
    Approvals(approvals::Command),
    /// Read, export and check the audit chain
    #[command(subcommand)]
    Evidence(evidence::Command),
    /// Make a Python program ask before it acts, and check that it did
    #[command(subcommand)]
    Instrument(instrument::Command),
    /// Show who the control plane takes you for, and how far its record can be trusted
    Whoami(client::Address),
}

impl Command {
    pub(super) async fn run(self, context: &Context) -> Result<ExitCode> {
        let exit = match self {
            Self::Ask(ask) => ask.run(context).await?,
            Self::Trace(named) => named.trace(context).await?,
            Self::Explain(named) => named.explain(context).await?,
            Self::Approvals(command) => command.run(context).await?,
            Self::Evidence(command) => command.run(context).await?,
            Self::Instrument(command) => return command.run(context).await,
            Self::Whoami(address) => whoami(context, &address.connect(context).await?).await?,
        };
        Ok(exit.into())
    }
}

async fn whoami(context: &Context, plane: &client::ControlClient) -> Result<Exit> {
    let (mut identity, status) = (plane.about("whoami").await?, plane.about("status").await?);
    let (principal, grade) = (&identity["principal"], &status["integrity_grade"]);
    let word = |value: &serde_json::Value| value.as_str().unwrap_or("unknown").to_owned();
    let groups = principal["groups"].as_array().into_iter().flatten().map(|name| format!("group:{}", word(name)));
    let meaning = match grade["basis"] == wilco_daemon::control::GRADE_BASIS {
        true => ": you can write the store, so the chain shows accidents but not a careful forgery",
        false => "",
    };
    let text = fields([
        ("you", Some(format!("user:{} (uid {})", word(&principal["name"]), principal["uid"]))),
        ("groups", Some(groups.collect::<Vec<_>>().join(", "))),
        ("socket", Some(word(&identity["socket_path"]))),
        ("integrity", Some(word(&grade["grade"]) + meaning)),
    ]);
    identity.as_object_mut().map(|members| members.insert("integrity_grade".into(), json!(grade)));
    context.print(&identity, text).map(|()| Exit::Holds)
}

/// One aligned line for each that has a value. A value cannot pass itself off as another line.
fn fields<const N: usize>(fields: [(&str, Option<String>); N]) -> String {
    let line = |(name, value): (&str, Option<String>)| Some(format!("{name:<12}{}\n", one_line(&value?)));
    fields.into_iter().filter_map(line).collect()
}

fn one_line(text: &str) -> String {
    text.lines().collect::<Vec<_>>().join(" ⏎ ")
}
