//! `memory` and `artifact`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Subcommand;
use serde_json::{Value, json};
use wilco_daemon::{
    forgetting::Forgotten,
    memory::{TurnContext, kind_of},
    records::RecordEvent,
};
use wilco_model::{ForgetPlan, Mention, Record, RecordBody, Shelf, word_for};

use super::{Context, client::Client, confirm, records, remark, section};
use crate::wire::ForgetRequest;

#[derive(Subcommand)]
pub enum Command {
    /// List the candidates and what is trusted
    List {
        /// Only this project's
        #[arg(long)]
        project: Option<String>,
        /// Also what is invalid or softly forgotten
        #[arg(long)]
        all: bool,
    },
    /// Remember something, in your profile or for a project
    Add {
        text: String,
        /// The project that it is about
        #[arg(long)]
        project: Option<String>,
    },
    /// Reword a memory
    Edit { id: String, text: String },
    /// Find what is remembered on a subject
    Search {
        subject: String,
        /// Only in your profile and this project
        #[arg(long)]
        project: Option<String>,
    },
    /// Trust a candidate
    Approve { id: String },
    /// Refuse a candidate, which is then never nominated again
    Reject { id: String },
    /// Mark a memory as no longer true
    Invalidate { id: String },
    /// Stop using a memory. With --hard, erase any record's words from the data folder
    Forget {
        id: String,
        #[arg(long)]
        hard: bool,
        /// Also erase the words from this other place that holds them; may be repeated
        #[arg(long, requires = "hard", value_name = "ID")]
        also: Vec<String>,
        /// Do not ask first
        #[arg(long, requires = "hard")]
        yes: bool,
    },
    /// Show what the dialog model would be told beside these words
    Context {
        words: String,
        #[arg(long)]
        project: Option<String>,
    },
    /// Make the records, the search index and the Markdown files again from the events
    Rebuild,
}

#[derive(Subcommand)]
pub enum ArtifactCommand {
    /// List the artifacts
    List {
        #[arg(long)]
        project: Option<String>,
    },
    /// Keep a text file as an artifact
    Add {
        file: PathBuf,
        /// [default: the file's name]
        #[arg(long)]
        title: Option<String>,
        #[arg(long, default_value = "note", value_parser = ["plan", "decision", "research", "note"])]
        category: String,
        #[arg(long)]
        project: Option<String>,
    },
    /// Keep a file as an artifact's next version
    Update { id: String, file: PathBuf },
    /// Print an artifact
    Show {
        id: String,
        /// [default: the latest]
        #[arg(long)]
        revision: Option<usize>,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let set = async |id: &str, status: &str| records::change(&client, id, json!({"status": status})).await;
        let record = match self {
            Self::List { project, all } => {
                let shelves = [Shelf::Candidates, Shelf::Trusted, Shelf::HotWords, Shelf::Invalid, Shelf::Forgotten];
                return records::list(context, &client, &shelves[..if all { 5 } else { 3 }], project.as_deref()).await;
            }
            Self::Search { subject, project } => {
                let route = if project.is_some() { "recall" } else { "search" };
                let mut found: Vec<Record> =
                    client.find(&[route], &[("q", Some(&subject)), ("project", project.as_deref())]).await?;
                found.retain(|record| matches!(record.body.shelf(), Shelf::Trusted | Shelf::Artifacts));
                let text: String = found.iter().map(|record| records::describe(record) + "\n").collect();
                return context.print(&found, if found.is_empty() { "Nothing was found." } else { &text });
            }
            Self::Context { words, project } => {
                let told: TurnContext =
                    client.find(&["context"], &[("q", Some(&words)), ("project", project.as_deref())]).await?;
                return context
                    .print(&told, format!("Version {}, about {} tokens.\n\n{}", told.version, told.tokens, told.text));
            }
            Self::Rebuild => {
                let answer: Value = client.post(&["rebuild"], &json!({})).await?;
                return context.print(&answer, format!("Rebuilt from the events. Records: {}.", answer["records"]));
            }
            Self::Forget { id, hard: true, also, yes } => return forget(context, &client, &id, also, yes).await,
            Self::Add { text, project } => {
                records::add(
                    &client,
                    json!({"kind": "memory", "about": kind_of(&text), "text": text, "project": project}),
                )
                .await?
            }
            Self::Edit { id, text } => records::change(&client, &id, json!({"text": text})).await?,
            Self::Approve { id } => set(&id, "trusted").await?,
            Self::Invalidate { id } => set(&id, "invalid").await?,
            Self::Reject { id } | Self::Forget { id, .. } => set(&id, "forgotten").await?,
        };
        context.print(&record, records::describe(&record))
    }
}

async fn forget(context: &Context, client: &Client, id: &str, also: Vec<String>, yes: bool) -> Result<()> {
    let ForgetPlan { title, task, elsewhere, .. } = client.get(&["records", id, "forget"]).await?;
    let line = |mention: &Mention| format!("{}  {}: {}", mention.id, word_for(&mention.place), mention.title);
    let (chosen, kept): (Vec<_>, Vec<_>) = elsewhere.iter().partition(|mention| also.contains(&mention.id));
    if let Some(unknown) = also.iter().find(|id| chosen.iter().all(|mention| mention.id != **id)) {
        anyhow::bail!("{unknown} does not hold those words. Run it without --also to see what does");
    }
    let going = [title].into_iter().chain(task.map(|id| format!("The same words in the task {id}")));
    let keeping =
        section("These hold the same words, and keep them unless named with --also", kept.into_iter().map(line));
    remark(if yes { String::new() } else { section("To erase", going.chain(chosen.into_iter().map(line))) + &keeping });
    confirm(yes, "Erase it for good?")?;
    let forgotten: Forgotten = client.post(&["records", id, "forget"], &ForgetRequest { also }).await?;
    let paths = |heading, paths: &[PathBuf]| section(heading, paths.iter().map(|path| path.display().to_string()));
    let text = [
        "Forgotten, in Wilco's own backups too.\n".to_owned(),
        section("Kept, with the same words", forgotten.kept.iter().map(line)),
        paths("They still stand in", &forgotten.remaining),
        paths("These copies may hold them", &forgotten.copies),
    ];
    context.print(&forgotten, text.concat())
}

fn text_of(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file)
        .with_context(|| format!("could not read {}. Name a UTF-8 text file", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

impl ArtifactCommand {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let record = match self {
            Self::List { project } => {
                return records::list(context, &client, &[Shelf::Artifacts], project.as_deref()).await;
            }
            Self::Show { id, revision } => {
                let versions: Vec<RecordEvent> = client.get(&["records", &id, "history"]).await?;
                let chosen = versions
                    .get(revision.unwrap_or(versions.len()).wrapping_sub(1))
                    .and_then(|event| event.body.as_ref());
                let Some(RecordBody::Artifact(artifact)) = chosen else {
                    anyhow::bail!("there is no such version. See `wilco artifact list`")
                };
                return context.print(artifact, &artifact.text);
            }
            Self::Add { file, title, category, project } => {
                let title =
                    title.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into_owned());
                let (text, source) = (text_of(&file)?, json!({"origin": "import"}));
                let entry = json!({"kind": "artifact", "title": title, "category": category, "project": project, "text": text, "source": source});
                records::add(&client, entry).await?
            }
            Self::Update { id, file } => records::change(&client, &id, json!({"text": text_of(&file)?})).await?,
        };
        context.print(&record, records::describe(&record))
    }
}
