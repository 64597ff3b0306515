//! `passkey`.

use anyhow::Result;
use clap::Subcommand;
use jiff::Timestamp;
use serde_json::{Value, json};
use wilco_daemon::passkeys::{Passkey, issue_code};

use super::{Context, client::Client, confirm, local_time};
use crate::wire::{NewName, PasskeyReset};

#[derive(Subcommand)]
pub enum Command {
    /// Print the one-time code that enrols the first passkey in the console
    Code,
    /// List the enrolled passkeys
    List,
    /// Give a passkey another name
    Rename { id: String, name: String },
    /// Forget every passkey, when all are lost
    Reset {
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let passkeys: Vec<Passkey> = client.get(&["passkeys"]).await?;
        match self {
            Self::Code => {
                anyhow::ensure!(
                    passkeys.is_empty(),
                    "a passkey is enrolled, so it vouches for the next one in the console. If it is lost, run `wilco passkey reset`"
                );
                let code = issue_code(&context.home, Timestamp::now())?;
                let text = format!(
                    "{code}\nEnter it in the console, at http://localhost:{}/#/passkeys, within 10 minutes.",
                    client.port
                );
                context.print(&json!({"code": code}), text)
            }
            Self::List => {
                let line = |key: &Passkey| {
                    format!("{}  {}  enrolled {}\n", key.id, key.name, local_time(key.created_at, "%F"))
                };
                let text: String = passkeys.iter().map(line).collect();
                context.print(
                    &passkeys,
                    if passkeys.is_empty() { "There is none. `wilco passkey code` starts." } else { &text },
                )
            }
            Self::Rename { id, name } => context
                .print(&client.post::<Value>(&["passkeys", &id, "rename"], &NewName { name }).await?, "It is renamed."),
            Self::Reset { yes } => {
                confirm(yes, "Forget every passkey?")?;
                let reset = PasskeyReset { code: issue_code(&context.home, Timestamp::now())? };
                let answer: Value = client.post(&["passkeys", "reset"], &reset).await?;
                context.print(&answer, "They are forgotten. `wilco passkey code` enrols a new one.")
            }
        }
    }
}
