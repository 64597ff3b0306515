//! `project`.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use indicatif::ProgressBar;
use serde_json::{Value, json};
use wilco_daemon::{
    grounding::Knowledge,
    projects::{NewProject, ProjectPreview, parse_command},
};
use wilco_model::{Allowance, AllowanceKind, ExecutionMode, Project, ProjectKind, ProjectModels, Terms, VerifyCommand};

use super::{Context, client::Client, confirm, remark, section};
use crate::wire::{KnowledgeExport, NewName, ProjectMove, ProjectPath};

#[derive(Subcommand)]
pub enum Command {
    /// Add a git repository, or accept its commands again
    Add(Add),
    /// Make a folder for writing
    New { name: String },
    /// List the projects
    List,
    /// Give a project the name that you call it by
    Rename { project: String, name: String },
    /// Say where a project's repository is now. It keeps its commands, tasks and memory
    Move {
        project: String,
        path: PathBuf,
        /// Even if that repository has none of the project's history
        #[arg(long)]
        anyway: bool,
    },
    /// Take a project off the list. Its folder is left alone, and adding it again brings its memory back
    Remove {
        project: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Choose the agent for a project's tasks: a name under [agents] in config.toml, or default
    Agent { project: String, name: String },
    /// Take back a command, an action or a host that a project allows in advance
    Disallow { project: String, what: String },
    /// Read a project again, and wait for the result
    Learn { project: String },
    /// Print what is known about a project
    Knowledge { project: String },
    /// Copy that knowledge into the repository's .wilco/knowledge
    ExportKnowledge {
        project: String,
        /// Also point to it from AGENTS.md
        #[arg(long)]
        pointer: bool,
    },
}

async fn learn(context: &Context, client: &Client, project: &str) -> Result<()> {
    client.post::<Value>(&["projects", project, "learn"], &json!({})).await?;
    let bar = ProgressBar::new_spinner();
    let knowledge = loop {
        let knowledge: Knowledge = client.get(&["projects", project, "knowledge"]).await?;
        let Some(progress) = &knowledge.progress else { break knowledge };
        bar.set_message(format!("{:?}: {} files", progress.stage, progress.files));
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    bar.finish_and_clear();
    let (None, Some(manifest)) = (&knowledge.problem, &knowledge.manifest) else {
        bail!(knowledge.problem.unwrap_or_default())
    };
    let partial = if manifest.partial { " The budget ran out first, so this is partial." } else { "" };
    context.print(manifest, format!("Generation {}, from {} files.{partial}", manifest.generation, manifest.files))
}

#[derive(Args)]
pub struct Add {
    path: PathBuf,
    /// A shell line that checks the project, instead of those found; may be repeated
    #[arg(long, value_name = "LINE")]
    verify: Vec<String>,
    /// A shell line that prepares a new worktree, instead of those found; may be repeated
    #[arg(long, value_name = "LINE")]
    setup: Vec<String>,
    /// A command that the agent may run with any arguments, such as 'cargo doc'; may be repeated
    #[arg(long, value_name = "COMMAND")]
    allow: Vec<String>,
    /// A host that its tasks may connect to, such as example.org or localhost:5432; may be repeated
    #[arg(long)]
    host: Vec<String>,
    /// An ignored file, such as .env, to copy into each worktree; may be repeated
    #[arg(long, value_name = "FILE")]
    copy: Vec<String>,
    /// Let the checks use the network
    #[arg(long)]
    verify_network: bool,
    /// It is writing: you rule on each section, and it needs no checks
    #[arg(long)]
    writing: bool,
    /// Accept the commands as they are now
    #[arg(long)]
    yes: bool,
}

impl Add {
    async fn run(self, client: &Client) -> Result<Project> {
        let path = std::path::absolute(self.path)?;
        let ProjectPreview { path, mut verify, mut terms, could_copy, mut warnings, refused_keys, known_as, .. } =
            client.post(&["projects", "inspect"], &ProjectPath { path }).await?;
        for (found, name, lines) in [(&mut verify, "verify", self.verify), (&mut terms.setup, "setup", self.setup)] {
            if !lines.is_empty() {
                *found = lines.iter().map(|line| parse_command(name, line)).collect();
            }
        }
        if self.writing {
            terms.kind = ProjectKind::Writing;
        }
        terms.allowances.extend(self.allow);
        terms.hosts.extend(self.host);
        (terms.copy, terms.verify_network) = (self.copy, terms.verify_network || self.verify_network);
        let left_out = could_copy.iter().filter(|file| !terms.copy.contains(file));
        warnings.extend(
            left_out.map(|file| format!("{file} will not be in the worktrees. Pass --copy if the checks need it.")),
        );
        warnings.extend(
            refused_keys.iter().map(|key| format!("{key} in project.toml is ignored: a repository may not set it.")),
        );
        if verify.is_empty() && terms.kind == ProjectKind::Coding {
            warnings.push(
                "It has no verify command, so no task can start on it. Add it again with --verify 'LINE'.".into(),
            );
        }
        known_as
            .iter()
            .for_each(|name| remark(format!("This is the project {name}, and it keeps its tasks and memory.\n")));
        remark(describe_terms(&verify, &terms) + &section("Warnings", warnings));
        confirm(self.yes, "Accept these?")?;
        client.post(&["projects"], &NewProject { path, verify, terms }).await
    }
}

pub fn describe_terms(verify: &[VerifyCommand], terms: &Terms) -> String {
    let others = [
        (terms.kind == ProjectKind::Writing).then(|| "your ruling on each section".to_owned()),
        Some(terms.dnd_window.to_string())
            .filter(|window| !window.is_empty())
            .map(|window| format!("quiet hours of {window}")),
        (terms.mode == ExecutionMode::DirectToReview).then(|| "direct-to-review mode".to_owned()),
        terms.active_minutes.map(|minutes| format!("{minutes} active minutes")),
        terms.max_turns.map(|turns| format!("{turns} turns")),
        terms.cost_cap.map(|cap| format!("a cost cap of {cap}")),
    ];
    let network = if terms.verify_network { "with" } else { "without" };
    [
        section("Setup, with the network", terms.setup.iter().map(VerifyCommand::line)),
        section(&format!("Verify, {network} the network"), verify.iter().map(VerifyCommand::line)),
        section("The agent may run, with any arguments", &terms.allowances),
        section("It may do exactly this", &terms.actions),
        section("Its tasks may connect to", &terms.hosts),
        section("Copied into each worktree", &terms.copy),
        section("Each task gets", others.into_iter().flatten()),
    ]
    .concat()
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let added = |p: Project| context.print(&p, format!("Added {} as {}, in {}.", p.name, p.id, p.path.display()));
        match self {
            Self::Agent { project, name } => {
                let models = ProjectModels {
                    agent: Some(name.clone()),
                    ..client.get::<Project>(&["projects", &project]).await?.models
                };
                let changed: Project = client.post(&["projects", &project, "models"], &models).await?;
                context.print(&changed, format!("New tasks in {} go to the agent {name}.", changed.name))
            }
            Self::Disallow { project, what } => {
                let mut terms = client.get::<Project>(&["projects", &project]).await?.terms;
                let mut kinds = [AllowanceKind::Host, AllowanceKind::Action].into_iter();
                let kind = kinds.find(|kind| terms.list_for(*kind).contains(&what)).unwrap_or(AllowanceKind::Command);
                let left: Project =
                    client.post(&["projects", &project, "disallow"], &Allowance { kind, text: what }).await?;
                context.print(&left, "Later tasks will ask for it. Those that are signed keep it.")
            }
            Self::Add(add) => added(add.run(&client).await?),
            Self::New { name } => added(client.post(&["projects", "managed"], &NewName { name }).await?),
            Self::Rename { project, name } => {
                let renamed: Project = client.post(&["projects", &project, "rename"], &NewName { name }).await?;
                context.print(&renamed, format!("It is now called {}.", renamed.name))
            }
            Self::Move { project, path, anyway } => {
                let to = ProjectMove { path: std::path::absolute(path)?, anyway };
                let moved: Project = client.post(&["projects", &project, "move"], &to).await?;
                context.print(&moved, format!("{} is now in {}.", moved.name, moved.path.display()))
            }
            Self::Remove { project, yes } => {
                confirm(yes, &format!("Remove the project {project}?"))?;
                let gone: Project = client.post(&["projects", &project, "remove"], &json!({})).await?;
                context.print(&gone, format!("Removed {}. Nothing in {} was changed.", gone.name, gone.path.display()))
            }
            Self::Learn { project } => learn(context, &client, &project).await,
            Self::Knowledge { project } => {
                let knowledge: Knowledge = client.get(&["projects", &project, "knowledge"]).await?;
                let text = knowledge.documents.values().map(String::as_str).collect::<Vec<_>>().join("\n");
                context.print(
                    &knowledge,
                    if text.is_empty() { "It has not been read. Run `wilco project learn`." } else { &text },
                )
            }
            Self::ExportKnowledge { project, pointer } => {
                let files: Vec<PathBuf> =
                    client.post(&["projects", &project, "knowledge", "export"], &KnowledgeExport { pointer }).await?;
                context.print(&files, section("Written", files.iter().map(|file| file.display().to_string())))
            }
            Self::List => {
                let projects: Vec<Project> = client.get(&["projects"]).await?;
                let note = |p: &Project| if p.missing { "  (gone: see `wilco project move`)" } else { "" };
                let text: String = projects
                    .iter()
                    .map(|p| format!("{}  {}  {}{}\n", p.id, p.name, p.path.display(), note(p)))
                    .collect();
                context.print(
                    &projects,
                    if projects.is_empty() {
                        "There are no projects. Add one with `wilco project add PATH`."
                    } else {
                        &text
                    },
                )
            }
        }
    }
}
