//! The command line. Commands only parse, call and print.

mod agents;
mod backups;
mod bench;
mod calls;
mod cards;
mod client;
mod control;
mod costs;
mod devices;
mod doctor;
mod help;
mod ledger;
mod logs;
mod memory;
mod passkeys;
mod printing;
mod projects;
mod records;
mod review;
mod running;
mod service;
mod speech;
mod tasks;
mod terminals;
mod up;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Context as _, Result};
use clap::{FromArgMatches, Parser, Subcommand};
use serde::Serialize;
use wilco_daemon::{Daemon, Home, settings::Settings};
use wilco_gate::Gate;
use wilco_model::HookedAgent;
use wilco_redact::visible;

use self::printing::{confirm, local_time, remark, section, write_out};

/// A chief of staff for coding agents that you talk to.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// The data folder [default: ~/.wilco]
    #[arg(long, global = true, env = "WILCO_HOME", value_name = "DIR")]
    home: Option<PathBuf>,
    /// Print one JSON value instead of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon in the foreground, and open the console
    Up(up::Up),
    /// Stop the daemon. Running tasks go on at the next start
    Down,
    /// Exit 0 if the daemon is running, 1 if its port is free, 2 if something else holds it
    Status {
        /// The port to look at [default: the one last used]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Open the console in the browser
    Open,
    /// Print the end of the daemon's log
    Logs(logs::Logs),
    /// Run the daemon under systemd or launchd
    #[command(subcommand)]
    Service(service::Command),
    /// What the console and scripts must show
    #[command(subcommand)]
    Token(running::TokenCommand),
    /// Copy the database, settings, policy, knowledge and writing projects, with or without a running daemon
    Backup(backups::Backup),
    /// Bring a backup back, here or into another data folder
    Restore(backups::Restore),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the OpenAPI description of the HTTP interface
    Openapi,
    /// Add a to-do of yours to the ledger
    Note {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// List every open item, by whose move it is
    Today,
    /// Say what needs you, and what happened since you last talked
    Brief,
    /// To-dos, Focus items and expectations
    #[command(subcommand)]
    Ledger(ledger::Command),
    /// What Wilco remembers about you and your projects
    #[command(subcommand)]
    Memory(memory::Command),
    /// Plans, decisions and research, with their versions
    #[command(subcommand)]
    Artifact(memory::ArtifactCommand),
    /// Take back your last change to the ledger or memory
    Undo,
    /// Write the ledger and memory as JSON and Markdown
    Export {
        /// A new or empty folder
        #[arg(default_value = "wilco-export")]
        folder: PathBuf,
    },
    /// The repositories that Wilco may work on
    #[command(subcommand)]
    Project(projects::Command),
    /// Start, inspect and review tasks
    #[command(subcommand)]
    Task(tasks::Command),
    /// List and answer what is waiting for your sign-off
    #[command(subcommand)]
    Card(cards::Command),
    /// Have the agent in your own terminal call you through Wilco
    Connect(terminals::Connect),
    /// Take out of an agent's settings what `connect` added
    Disconnect {
        #[arg(value_parser = terminals::hooked_agent)]
        agent: HookedAgent,
    },
    /// The agents that are open in your own terminals
    #[command(subcommand)]
    Terminal(terminals::Command),
    /// What an agent's hooks run: its event on standard input, and any answer on standard output
    Hook(terminals::Hook),
    /// An MCP server on standard input and output, for any agent
    Mcp,
    /// Callbacks: list, acknowledge, hold and test them
    #[command(subcommand)]
    Calls(calls::Command),
    /// The passkeys that sign merges
    #[command(subcommand)]
    Passkey(passkeys::Command),
    /// Pair a phone, by a QR code in this terminal
    Pair {
        /// Use this machine's address, for a phone that cannot find it by name
        #[arg(long)]
        by_address: bool,
    },
    /// The paired phones
    #[command(subcommand)]
    Device(devices::Command),
    /// List the coding agents that Wilco can drive, with their known gaps
    Agents,
    /// Show what is installed, logged in or keyed, and how each model slot stands
    Doctor(doctor::Doctor),
    /// What the models have cost, by slot, project and task
    Costs {
        /// As in 2027-01 [default: this month]
        #[arg(long)]
        month: Option<String>,
        /// Count the calls of each week, by model or CLI
        #[arg(long)]
        weekly: bool,
    },
    /// The gate that rules on an agent's commands
    #[command(subcommand)]
    Gate(GateCommand),
    #[command(flatten)]
    Control(control::Command),
    /// The speech models
    #[command(subcommand)]
    Models(speech::ModelsCommand),
    /// Run the redactor and the speech engines on text and files
    #[command(subcommand)]
    Speech(speech::Command),
    /// Play a folder of clips through a scratch daemon, and print delay, word errors, cut-ins, CPU and memory
    Bench(bench::Bench),
}

#[derive(Subcommand)]
enum GateCommand {
    /// Grade a shell command without running it
    Check {
        /// The folder to treat as the worktree
        #[arg(long, default_value = ".", value_name = "DIR")]
        cwd: PathBuf,
        /// As inside a task's proven boundary
        #[arg(long)]
        confined: bool,
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
}

/// What every command needs.
struct Context {
    home: Home,
    json: bool,
}

impl Cli {
    pub fn from_arguments() -> Self {
        let parsed = help::command().try_get_matches().and_then(|matches| Self::from_arg_matches(&matches));
        parsed.unwrap_or_else(|error| {
            // To an agent, the usual exit code of 2 would mean that its action is refused.
            let lenient = help::command().ignore_errors(true).try_get_matches();
            if error.use_stderr() && lenient.is_ok_and(|matches| matches.subcommand_name() == Some("hook")) {
                let _ = error.print();
                std::process::exit(0);
            }
            error.exit()
        })
    }

    pub async fn run(self) -> ExitCode {
        // For the control plane's commands, 1 means denied.
        let is_control = matches!(self.command, Command::Control(_));
        self.dispatch().await.unwrap_or_else(|error| {
            remark(format!("wilco: {error:#}\n"));
            if is_control { control::Exit::of(&error).into() } else { ExitCode::FAILURE }
        })
    }

    async fn dispatch(self) -> Result<ExitCode> {
        let root = self.home.or_else(|| Some(std::env::home_dir()?.join(".wilco")));
        let context =
            Context { home: Home::new(&root.context("there is no home folder. Set WILCO_HOME")?), json: self.json };
        match self.command {
            Command::Up(up) => up.run(&context).await?,
            Command::Status { port } => return running::status(&context, port).await,
            Command::Down => running::down(&context).await?,
            Command::Open => running::open(&context).await?,
            Command::Logs(logs) => logs.run(&context).await?,
            Command::Service(command) => command.run(&context).await?,
            Command::Token(command) => command.run(&context).await?,
            Command::Backup(backup) => backup.run(&context)?,
            Command::Restore(restore) => restore.run(&context)?,
            Command::Completions { shell } => help::completions(&context, shell)?,
            Command::Openapi => write_out(&format!("{:#}\n", crate::server::description()))?,
            Command::Note { text } => ledger::note(&context, text.join(" ")).await?,
            Command::Today => ledger::today(&context).await?,
            Command::Brief => ledger::brief(&context).await?,
            Command::Ledger(command) => command.run(&context).await?,
            Command::Memory(command) => command.run(&context).await?,
            Command::Artifact(command) => command.run(&context).await?,
            Command::Undo => ledger::undo(&context).await?,
            Command::Export { folder } => ledger::export(&context, &folder).await?,
            Command::Project(command) => command.run(&context).await?,
            Command::Task(command) => command.run(&context).await?,
            Command::Card(command) => command.run(&context).await?,
            Command::Connect(connect) => connect.run(&context)?,
            Command::Disconnect { agent } => terminals::disconnect(&context, agent)?,
            Command::Terminal(command) => command.run(&context).await?,
            Command::Hook(hook) => hook.run(&context.home).await,
            Command::Mcp => terminals::serve_mcp(context.home).await?,
            Command::Calls(command) => command.run(&context).await?,
            Command::Passkey(command) => command.run(&context).await?,
            Command::Pair { by_address } => devices::pair(&context, by_address).await?,
            Command::Device(command) => command.run(&context).await?,
            Command::Agents => agents::list(&context)?,
            Command::Doctor(doctor) => return doctor.run(&context).await,
            Command::Costs { month, weekly } => costs::show(&context, month.as_deref(), weekly).await?,
            Command::Control(command) => return command.run(&context).await,
            Command::Models(command) => command.run(&context).await?,
            Command::Speech(command) => command.run(&context).await?,
            Command::Bench(bench) => bench.run(&context).await?,
            Command::Gate(GateCommand::Check { cwd, confined, command }) => {
                let boundary = confined.then(|| vec!["/tmp".into(), "/var/tmp".into()]);
                let gate =
                    Gate::new(&cwd, context.home.root(), wilco_gate::GateTerms { boundary, ..Default::default() });
                let ruling = gate.rule_on_command(&command.join(" ")).assuming_install_scripts();
                context.print(&ruling, format!("{:?}: {}", ruling.grade, ruling.reason))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Context {
    /// Takes the data folder for this process.
    fn open_daemon(&self) -> Result<Daemon> {
        Ok(Daemon::open(self.home.clone(), Arc::new(jiff::Timestamp::now), &std::env::current_exe()?)?)
    }

    fn valid_settings(&self) -> Result<Settings> {
        let settings = Settings::load(&self.home);
        settings.require_valid()?;
        Ok(settings)
    }

    fn print(&self, value: &impl Serialize, text: impl AsRef<str>) -> Result<()> {
        let line = if self.json { printing::as_json(value)? } else { visible(text.as_ref().trim_end()) };
        write_out(&format!("{line}\n"))
    }
}
