//! `calls`.

use anyhow::{Result, bail};
use clap::Subcommand;
use jiff::SignedDuration;
use serde_json::{Value, json};
use wilco_daemon::callbacks::{CallState, Outbox, OutboxEntry, TestOutcome};
use wilco_model::{TaskState, word_for};

use super::{Context, client::Client, local_time};
use crate::wire::CallHold;

const NO_NOTIFIER: &str = "There is no desktop session and no NTFY_TOPIC in .env, so only an open console is called";

#[derive(Subcommand)]
pub enum Command {
    /// List the open callbacks, with any failure to reach you
    List,
    /// Say that you have seen one, which stops it getting louder
    Ack { id: String },
    /// Do not disturb for a while
    Hold {
        /// Such as 90m or 2h
        #[arg(default_value = "1h")]
        length: SignedDuration,
    },
    /// End a hold, or tonight's quiet hours
    Resume,
    /// Send a test to the desktop and to ntfy
    Test,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let outbox: Outbox = match self {
            Self::List => client.get(&["callbacks"]).await?,
            Self::Hold { length } => {
                client.post(&["callbacks", "hold"], &CallHold { minutes: length.as_secs_f64() / 60.0 }).await?
            }
            Self::Resume => client.post(&["callbacks", "resume"], &json!({})).await?,
            Self::Ack { id } => {
                return context
                    .print(&client.post::<Value>(&["callbacks", &id, "ack"], &json!({})).await?, "Acknowledged.");
            }
            Self::Test => return test(context, &client).await,
        };
        let quiet = outbox.quiet.map(|quiet| format!("Quiet until {}.\n", local_time(quiet.until, "%a %H:%M")));
        let alone = outbox.notifiers.is_empty().then(|| format!("{NO_NOTIFIER}.\n"));
        let none = outbox.calls.is_empty().then(|| "No callback is open.".to_owned());
        let text: String =
            quiet.into_iter().chain(alone).chain(none).chain(outbox.calls.iter().map(describe)).collect();
        context.print(&outbox, text)
    }
}

async fn test(context: &Context, client: &Client) -> Result<()> {
    let outcomes: Vec<TestOutcome> = client.post(&["callbacks", "test"], &json!({})).await?;
    let line = |TestOutcome { notifier, error }: &TestOutcome| {
        format!("{}: {}\n", word_for(notifier), error.as_deref().unwrap_or("sent"))
    };
    let text: String = outcomes.iter().map(line).collect();
    match &outcomes[..] {
        [] => bail!("nothing was sent. {NO_NOTIFIER}"),
        all if all.iter().any(|outcome| outcome.error.is_some()) => bail!("the test failed.\n{}", text.trim_end()),
        _ => context.print(&outcomes, text),
    }
}

fn describe(call: &OutboxEntry) -> String {
    let goal = call.goal.lines().next().unwrap_or_default();
    let failures = call.failures.iter().map(|failure| {
        let (notifier, next) = (word_for(&failure.notifier), local_time(failure.retry_at, "%H:%M:%S"));
        format!("  {notifier} failed, and is tried again at {next}. {}\n", failure.message)
    });
    let project = if call.record.is_some() { String::new() } else { format!("{}: ", call.project_name) };
    let state = serde_json::from_value::<TaskState>(json!(call.reason));
    let reason = state.map_or(&*call.reason, |state| state.in_words());
    let told = match call.state {
        CallState::Pending => "you have not been told",
        CallState::Notified => "you were told",
        CallState::Acked | CallState::Resolved => "you answered",
    };
    let headline = format!("{}  {project}{goal} ({reason}; {told})\n", call.id);
    [headline].into_iter().chain(failures).collect()
}
