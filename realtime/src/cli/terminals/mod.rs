//! `connect`, `disconnect` and `terminal`, for agents that the user runs themselves.

mod hook;
mod mcp;

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use wilco_daemon::terminals::connecting::{Connector, mcp_entry};
use wilco_model::{
    HookedAgent, Matter, OpenTerminals, Reporter, Terminal, TerminalCard, TerminalEvent, TerminalVerdict, word_for,
};

pub use self::{hook::Hook, mcp::serve_mcp};
use super::{Context, client::Client, confirm, remark, section};
use crate::wire::{Away, Instruction, TerminalReport, TerminalWait};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn hooked_agent(name: &str) -> Result<HookedAgent, String> {
    match wilco_redact::letters(name).as_str() {
        "claude" | "claudecode" => Ok(HookedAgent::Claude),
        "codex" | "codexcli" => Ok(HookedAgent::Codex),
        _ => Err("Wilco has hooks for claude and codex".into()),
    }
}

#[derive(Args)]
pub struct Connect {
    /// claude or codex. For any other, this prints the entry for its MCP settings
    agent: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Connect {
    pub fn run(self, context: &Context) -> Result<()> {
        let Ok(agent) = hooked_agent(&self.agent) else {
            remark(format!("Wilco has hooks for claude and codex. Add this to the MCP settings of {}:\n", self.agent));
            let entry = mcp_entry(&context.home)?;
            return context.print(&entry, format!("{entry:#}"));
        };
        let (connector, title) = (Connector::new(agent, &context.home)?, agent.title());
        let connection = connector.look();
        if let Some(problem) = connection.problem {
            bail!(problem);
        }
        if connection.is_connected {
            return context.print(&json!({"changed": []}), format!("{title} is connected already."));
        }
        for addition in &connection.additions {
            remark(section(&format!("To add to {}", addition.file.display()), addition.text.trim().lines()));
        }
        remark(format!(
            "In short: hooks tell Wilco when {title} asks for something or has finished, and bring your answer back. An \
             MCP server lets it ask you questions and propose notes.\n"
        ));
        confirm(self.yes, "Everything else in these files stays as it is. Add this?")?;
        let changed = connector.set(true)?;
        let trust = if agent == HookedAgent::Codex { " It will ask you to trust the new hooks." } else { "" };
        let daemon = if context.home.is_free() { "\nWilco is not running. Start it with `wilco up`." } else { "" };
        let said = format!("{title} is connected. Start it again for that to take effect.{trust}{daemon}");
        context.print(&json!({"changed": changed}), said)
    }
}

pub fn disconnect(context: &Context, agent: HookedAgent) -> Result<()> {
    let changed = Connector::new(agent, &context.home)?.set(false)?;
    let files = section("Wilco's part was taken out of", changed.iter().map(|file| file.to_string_lossy()));
    context.print(
        &json!({"changed": changed}),
        if changed.is_empty() { format!("{} was not connected.", agent.title()) } else { files },
    )
}

#[derive(Subcommand)]
pub enum Command {
    /// List them, with what each was last asked
    List,
    /// Give one its next instruction
    Tell {
        id: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Say that you are stepping away, so that they call you at once
    Away,
    /// Say that you are back
    Back,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let (away, said) = match self {
            Self::List => {
                let open: OpenTerminals = client.get(&["terminals"]).await?;
                let line = |Terminal { name, state, asked, .. }: &Terminal| {
                    format!("{}  {:8}  {name}  {}\n", name.id, word_for(state), asked.as_deref().unwrap_or_default())
                };
                let lines: String = open.terminals.iter().map(line).collect();
                let none = "No terminal is open. `wilco connect claude` or `wilco connect codex` connects an agent.";
                return context.print(&open, if lines.is_empty() { none } else { &lines });
            }
            Self::Tell { id, text } => {
                let told: Value =
                    client.post(&["terminals", &id, "tell"], &Instruction { text: text.join(" ") }).await?;
                return context.print(&told, "It gets that as soon as its turn is over.");
            }
            Self::Away => (true, "Wilco will call you as soon as a terminal needs you."),
            Self::Back => (false, "Your terminals are yours again."),
        };
        context.print(&client.post::<Value>(&["terminals", "away"], &Away { away }).await?, said)
    }
}

pub fn describe(TerminalCard { from, matter, only_in_the_terminal, .. }: &TerminalCard) -> String {
    let told = match matter {
        Matter::Permission { action, grade, reason, .. } => format!("{from} asks. {grade}: {reason}\n  {action}\n"),
        Matter::Question(question) => {
            format!("{from} asks: {}\n{}", question.text, section("  Its choices", &question.options))
        }
        Matter::Finished { text } => format!("{from} has finished. {text}\n"),
        Matter::Notice { text } => format!("{from} says: {text}\n"),
        Matter::Undelivered { text } => format!("This did not reach {from}: {text}\n"),
        Matter::ReadBack { text, .. } => format!("For {from}: {text}\n"),
    };
    told + match matter {
        _ if *only_in_the_terminal => "  Only its terminal can answer this.\n",
        Matter::Question(_) | Matter::Finished { .. } => "  Accept it with --answer TEXT to reply.\n",
        _ => "",
    }
}

impl Client {
    async fn report(&self, from: Reporter, event: TerminalEvent) -> Result<TerminalVerdict> {
        self.post(&["terminals", "reports"], &TerminalReport { version: VERSION.into(), from, event }).await
    }

    async fn wait_for_verdict(&self, id: String, seconds: u64) -> Result<TerminalVerdict> {
        self.post(&["terminals", "waits"], &TerminalWait { id, seconds }).await
    }
}

fn parent_process() -> Option<i32> {
    std::os::unix::process::parent_id().try_into().ok()
}
