//! `note`, `today`, `brief`, `ledger`, `undo` and `export`.

use std::{
    fs,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use clap::{Args, Subcommand};
use jiff::SignedDuration;
use serde_json::{Value, json};
use wilco_brain::CatchUp;
use wilco_daemon::{export::Export, ledger::TodayItem, records::RecordEvent, today::Today};
use wilco_model::{Shelf, calling};

use super::{Context, client::Client, records, section};
use crate::wire::{CallHold, Dismissal, NewNote, Undo};

#[derive(Args)]
pub struct Fields {
    /// A date, or words such as Friday, "tomorrow at 3 pm" or "every Monday". "none" clears it
    #[arg(long)]
    due: Option<String>,
    /// Whose it is: you, wilco, or another person's name
    #[arg(long)]
    owner: Option<String>,
    /// The Focus item, by its title or id. "none" clears it
    #[arg(long)]
    focus: Option<String>,
    /// A task whose delivery resolves it
    #[arg(long, value_name = "ID")]
    task: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the Focus items, expectations and open to-dos, with their ids
    List {
        /// Also those that are resolved
        #[arg(long)]
        all: bool,
    },
    /// Add a to-do
    Add {
        title: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// Open a Focus item
    Focus {
        title: String,
        /// Such as work or home
        #[arg(long)]
        space: Option<String>,
        /// A project to link; may be repeated
        #[arg(long)]
        project: Vec<String>,
    },
    /// Say what "done right" means for a Focus item
    Expect { focus: String, title: String },
    /// Change an item
    Edit {
        id: String,
        #[arg(long)]
        title: Option<String>,
        /// For a to-do: open, in_progress, waiting, deferred, blocked or superseded
        #[arg(long)]
        status: Option<String>,
        /// For a Focus item: active, dormant, closed, abandoned or archived. For an expectation: open, met or dropped
        #[arg(long)]
        state: Option<String>,
        /// For a Focus item. "none" clears it
        #[arg(long)]
        space: Option<String>,
        /// For a Focus item: all of its projects; may be repeated
        #[arg(long)]
        project: Option<Vec<String>>,
        #[command(flatten)]
        fields: Fields,
    },
    /// Finish a to-do
    Resolve {
        id: String,
        #[arg(long = "as", default_value = "done", value_parser = ["done", "abandoned", "not_applicable"])]
        how: String,
    },
    /// Have a to-do call again later
    Snooze {
        id: String,
        /// Such as 30m or 2h
        #[arg(default_value = "10m")]
        length: SignedDuration,
    },
    /// Confirm an item whose card was never answered
    Confirm { id: String },
    /// Put a green or gray item out of sight until it changes
    Dismiss {
        id: String,
        /// Bring it back
        #[arg(long)]
        back: bool,
    },
}

impl Fields {
    fn with(self, mut others: Value) -> Value {
        let is_a_name = |owner: &String| !["you", "wilco"].contains(&owner.as_str());
        let (name, party) =
            (self.owner.clone().filter(is_a_name), self.owner.map(|o| if is_a_name(&o) { "other".into() } else { o }));
        let own =
            [("due", self.due), ("owner", party), ("waiting_on", name), ("focus", self.focus), ("task", self.task)];
        own.into_iter().for_each(|(key, value)| others[key] = value.into());
        let given = others.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given
            .map(|(key, value)| (key, if value == "none" && key != "title" { Value::Null } else { value.clone() }))
            .collect()
    }
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<()> {
        let client = Client::connect(&context.home).await?;
        let record = match self {
            Self::List { all } => {
                let shelves = [Shelf::Focuses, Shelf::Expectations, Shelf::Obligations, Shelf::Settled];
                return records::list(context, &client, &shelves[..if all { 4 } else { 3 }], None).await;
            }
            Self::Dismiss { id, back } => {
                let answer: Value = client.post(&["today", &id, "dismiss"], &Dismissal { dismissed: !back }).await?;
                return context
                    .print(&answer, if back { "It is back." } else { "It is out of sight until it changes." });
            }
            Self::Add { title, fields } => {
                records::add(&client, fields.with(json!({"kind": "obligation", "title": title}))).await?
            }
            Self::Focus { title, space, project } => {
                records::add(&client, json!({"kind": "focus", "title": title, "space": space, "projects": project}))
                    .await?
            }
            Self::Expect { focus, title } => {
                records::add(&client, json!({"kind": "expectation", "title": title, "focus": focus})).await?
            }
            Self::Edit { id, title, status, state, space, project, fields } => {
                let patch =
                    json!({"title": title, "status": status, "state": state, "space": space, "projects": project});
                records::change(&client, &id, fields.with(patch)).await?
            }
            Self::Resolve { id, how } => {
                records::change(&client, &id, json!({"status": "resolved", "resolution": how})).await?
            }
            Self::Snooze { id, length } => {
                client.post(&["notes", &id, "snooze"], &CallHold { minutes: length.as_secs_f64() / 60.0 }).await?
            }
            Self::Confirm { id } => records::change(&client, &id, json!({"unconfirmed": false})).await?,
        };
        context.print(&record, records::describe(&record))
    }
}

pub async fn note(context: &Context, text: String) -> Result<()> {
    let note: TodayItem = Client::connect(&context.home).await?.post(&["notes"], &NewNote { text }).await?;
    context.print(
        &note,
        note.due.map_or("Noted.".to_owned(), |due| {
            format!("Noted, due {}{}.", due.strftime("%A %F"), calling(note.time, note.repeat.as_ref()))
        }),
    )
}

pub async fn brief(context: &Context) -> Result<()> {
    let briefing: CatchUp = Client::connect(&context.home).await?.get(&["brief"]).await?;
    context.print(&briefing, briefing.lines.join("\n"))
}

pub async fn today(context: &Context) -> Result<()> {
    let today: Today = Client::connect(&context.home).await?.get(&["today"]).await?;
    let zones = [
        ("Waiting for you", &today.orange),
        ("Yours to do", &today.blue),
        ("Under way", &today.green),
        ("Waiting on others", &today.gray),
    ];
    let line = |item: &TodayItem| {
        let notes: Vec<String> = item
            .detail
            .iter()
            .cloned()
            .chain(item.due.map(|due| format!("due {due}{}", calling(item.time, item.repeat.as_ref()))))
            .collect();
        format!(
            "{:16}  {}{}",
            item.id,
            item.title,
            if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) }
        )
    };
    let text: String = zones
        .iter()
        .map(|(zone, items)| section(zone, items.iter().filter(|item| !item.dismissed).map(line)))
        .collect();
    context.print(&today, if text.is_empty() { "Nothing is on today." } else { &text })
}

pub async fn undo(context: &Context) -> Result<()> {
    let undone: Vec<RecordEvent> = Client::connect(&context.home).await?.post(&["undo"], &Undo { batch: None }).await?;
    context.print(&undone, section("Undone", undone.iter().filter_map(|event| Some(event.body.as_ref()?.title()))))
}

/// Into a new or empty folder, so that nothing is overwritten.
pub async fn export(context: &Context, folder: &Path) -> Result<()> {
    let Export(files) = Client::connect(&context.home).await?.get(&["export"]).await?;
    let failed = || format!("could not write to {}. Choose another folder", folder.display());
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(failed)?;
    ensure!(
        fs::read_dir(folder).with_context(failed)?.next().is_none(),
        "{} is not empty. Name a new folder",
        folder.display()
    );
    let write = |(name, text): (&String, &String)| fs::write(folder.join(name), text).map(|()| folder.join(name));
    let written: Vec<PathBuf> = files.iter().map(write).collect::<Result<_, _>>().with_context(failed)?;
    context.home.note_copy(folder)?;
    context.print(&written, format!("Wrote {} files to {}.", written.len(), folder.display()))
}
