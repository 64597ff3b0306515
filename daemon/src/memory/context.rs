//! What a model is told for one turn: slices of M0, M1, M2 and the ledger, within a budget, from one project at most.

use std::sync::PoisonError;

use jiff::civil::Date;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{
    About, Origin, ProjectId, Record, RecordBody, RecordId, Shelf, calling, on_one_line, tokens, word_for,
};

use super::Memories;
use crate::{
    Result, audit,
    clock::local,
    grounding,
    ledger::{self, TodayItem, Zone, focuses},
    projects,
    records::{self, index},
};

const LATEST: u32 = 10;
const MOST_OPEN_ITEMS: usize = 12;
const LONGEST_LINE: usize = 300;
const MOST_FOR_AN_AGENT: u32 = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TurnContext {
    /// The same exactly when the text is.
    pub version: String,
    pub project: Option<ProjectId>,
    /// Empty if nothing is known.
    pub text: String,
    /// An estimate.
    pub tokens: usize,
}

/// Reading a long ledger takes most of a turn's preparation, and it changes only with an event or the date.
#[derive(Default)]
pub struct OpenNotes {
    read_at: Option<(i64, Date)>,
    notes: Vec<(Zone, TodayItem)>,
}

impl OpenNotes {
    fn as_of(&mut self, db: &Connection, today: Date) -> Result<&[(Zone, TodayItem)]> {
        let read_at = Some((records::last_sequence(db)?, today));
        if self.read_at != read_at {
            *self = Self { read_at, notes: ledger::open_notes(db, today)? };
        }
        Ok(&self.notes)
    }
}

fn line(record: &Record) -> String {
    let date = local(record.updated_at).date();
    let whose = |origin| {
        if origin == Origin::User { "the user".to_owned() } else { format!("third party: {}", word_for(&origin)) }
    };
    match &record.body {
        RecordBody::Memory(memory) => format!("({}, {date}) {}", whose(memory.source.origin), memory.text),
        RecordBody::Artifact(a) => format!(
            "({} {}, {}, {date}) {}: {}",
            word_for(&a.category),
            record.id,
            whose(a.source.origin),
            a.title,
            a.text
        ),
        body => body.title().to_owned(),
    }
}

/// Most needed first.
fn sections(
    db: &Connection,
    project: Option<&ProjectId>,
    query: &str,
    notes: &[(Zone, TodayItem)],
) -> Result<Vec<(&'static str, Vec<String>)>> {
    let lines = |records: Vec<Record>| records.iter().map(line).collect::<Vec<_>>();
    let scopes: Vec<_> = [None].into_iter().chain(project.map(Some)).collect();
    let (mine, foreign): (Vec<_>, Vec<_>) = focuses::all(db)?
        .into_iter()
        .partition(|(_, focus)| focus.projects.is_empty() || focus.projects.iter().any(|id| Some(id) == project));
    let open = notes.iter().filter(|(_, item)| foreign.iter().all(|(id, _)| item.focus.as_ref() != Some(id)));
    let open = open.take(MOST_OPEN_ITEMS).map(|(zone, item)| {
        let whose = match zone {
            Zone::Orange => "waits for the user",
            Zone::Blue => "the user's",
            Zone::Green => "Wilco's",
            Zone::Gray => "someone else's",
        };
        format!(
            "({whose}{}) {}",
            item.due.map(|due| format!(", due {due}{}", calling(item.time, item.repeat.as_ref()))).unwrap_or_default(),
            item.title
        )
    });
    let expected = records::on(db, Shelf::Expectations)?.into_iter().filter_map(|record| {
        let RecordBody::Expectation(expected) = record.body else { return None };
        let (_, focus) =
            mine.iter().find(|(id, focus)| *id == expected.focus && focus.state.goes_on() && expected.is_open())?;
        Some(format!("({}) {}", focus.title, expected.title))
    });
    Ok(vec![
        ("Remembered on this subject", lines(index::search(db, query, &scopes, false)?)),
        ("The user's profile", lines(records::latest(db, Shelf::Trusted, "", LATEST)?)),
        (
            "Latest in this project",
            lines(project.map_or(Ok(Vec::new()), |id| records::latest(db, Shelf::Trusted, id, LATEST))?),
        ),
        ("Open items", open.collect()),
        ("Expectations", expected.collect()),
    ])
}

/// Each section may take half of what is left, so that a full one cannot crowd out the rest.
fn fit(heading: String, sections: Vec<(&str, Vec<String>)>, budget: usize) -> String {
    let (mut text, mut used) = (String::new(), Vec::new());
    for (name, lines) in sections {
        let (room, mut section) = (budget.saturating_sub(tokens(&heading) + tokens(&text)) / 2, format!("\n{name}:\n"));
        let empty = section.len();
        for line in lines {
            let line = format!("- {}\n", on_one_line(&line[..line.floor_char_boundary(LONGEST_LINE)]));
            if !used.contains(&line) && tokens(&section) + tokens(&line) <= room {
                section += &line;
                used.push(line);
            }
        }
        text += if section.len() > empty { &section } else { "" };
    }
    if text.is_empty() { text } else { heading + &text }
}

impl Memories {
    pub async fn context(&self, project: Option<String>, query: String) -> Result<TurnContext> {
        let (now, budget, home) = (self.store.now(), self.settings.get().memory.context_tokens, self.home.clone());
        let last_read = self.open_notes.clone();
        let assemble = move |db: &Connection| {
            let mut last_read = last_read.lock().unwrap_or_else(PoisonError::into_inner);
            let notes = last_read.as_of(db, local(now).date())?;
            let project = project.map(|name| projects::find(db, &name)).transpose()?;
            let mut sections = sections(db, project.as_ref().map(|project| &project.id), &query, notes)?;
            let mut heading = String::new();
            if let Some(project) = &project {
                heading += &format!("The project in hand is {}.\n", project.name);
                sections.insert(3, ("From its repository (third party)", grounding::summary(&home, &project.id)));
            }
            let text = fit(heading, sections, budget);
            let version = audit::short_digest(&text, 12);
            Ok(TurnContext { version, project: project.map(|project| project.id), tokens: tokens(&text), text })
        };
        self.store.read(assemble).await
    }

    /// The user's preferences and decisions, and all that is trusted about the project, as ids and lines.
    pub(crate) async fn memory_for_an_agent(&self, project: ProjectId) -> Result<Vec<(RecordId, String)>> {
        let read = move |db: &Connection| {
            let mut found = records::latest(db, Shelf::Trusted, "", MOST_FOR_AN_AGENT)?;
            found.retain(|record| matches!(&record.body, RecordBody::Memory(memory) if memory.about != About::Fact));
            found.extend(records::latest(db, Shelf::Trusted, &project, MOST_FOR_AN_AGENT)?);
            Ok(found.iter().map(|record| (record.id.clone(), line(record))).collect())
        };
        self.store.read(read).await
    }
}
