//! The tools for the ledger, memory and a project's files. They reach the project in hand, and no other.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use wilco_daemon::{BrainAccess, editing::Proposer, local, memory::kind_of, spoken::share_of_words};
use wilco_model::{Edit, Memory, Origin, Patch, Record, RecordBody, Result, Shelf, Source};

use super::{MOST_LISTED, Setting, Tool, ToolOutcome, first_of, no_project, refusal};
use crate::entries::{Entries, are_own_words, asks_to_remember, fields};

const LONGEST_RECALLED: usize = 4000;
const MOST_RECALLED: usize = 10;
const LEDGER: [Shelf; 3] = [Shelf::Focuses, Shelf::Expectations, Shelf::Obligations];

/// Propose to-dos for the user's ledger. The user then confirms them on a card.
#[derive(Deserialize, JsonSchema)]
pub struct Note {
    /// The user's own words, with any day, time or repeat as they said it. Put a semicolon between items.
    text: String,
    /// Who owes them, if not the user: "wilco" for you, or another person's name.
    owner: Option<String>,
    /// The title of the Focus item that they belong under.
    focus: Option<String>,
}

/// List the ledger's Focus items, expectations and open obligations, with their ids.
#[derive(Deserialize, JsonSchema)]
pub struct ListLedger {
    /// Words of a title, to find an item in a long ledger.
    about: Option<String>,
}

/// Propose a Focus item: something that will go on for a while.
#[derive(Deserialize, JsonSchema)]
pub struct OpenFocus {
    title: String,
    /// Such as "work" or "home".
    space: Option<String>,
    /// What "done right" looks like, in the user's words.
    expectations: Option<Vec<String>>,
}

/// Propose marking an open item as done or dropped, or changing its day, title or owner.
#[derive(Deserialize, JsonSchema)]
pub struct ChangeItem {
    /// Its title, or its id.
    id: String,
    title: Option<String>,
    /// A day or a time, as the user said it.
    due: Option<String>,
    /// Who owes it from now on: "user", "wilco", or another person's name.
    owner: Option<String>,
    /// The title of the Focus item to move it under.
    focus: Option<String>,
    /// For a Focus item.
    space: Option<String>,
    /// done or abandoned. Also open, in_progress, waiting, deferred, blocked, not_applicable or superseded.
    /// For a Focus item: active, dormant, closed or archived. For an expectation: met or dropped.
    status: Option<String>,
    /// Needed to call your own obligation done: the id of a delivered task, of an artifact, or of an item that is done.
    evidence: Option<String>,
}

/// Propose something to remember: a decision, a preference or a fact.
#[derive(Deserialize, JsonSchema)]
pub struct Remember {
    /// In the user's own words, or exactly as the file has it.
    text: String,
    /// The project's file that says so, if the user did not.
    file: Option<String>,
}

/// Look up what was decided or remembered on a subject, with its source.
#[derive(Deserialize, JsonSchema)]
pub struct Recall {
    /// A few keywords.
    subject: String,
}

/// Propose keeping a plan, a decision record or research as an artifact.
#[derive(Deserialize, JsonSchema)]
pub struct SaveArtifact {
    title: String,
    /// plan, decision, research or note.
    category: String,
    /// Markdown.
    text: String,
}

/// Search the project's files as they are now, for text in a name or a line.
#[derive(Deserialize, JsonSchema)]
pub struct SearchProject {
    text: String,
}

/// Read one of the project's files as it is now.
#[derive(Deserialize, JsonSchema)]
pub struct ReadProject {
    /// From the project's top folder.
    path: String,
    first_line: Option<usize>,
}

fn entries(all: impl IntoIterator<Item = Value>) -> ToolOutcome {
    ToolOutcome::Entries(Entries { fields: all.into_iter().map(fields).collect(), doubtful_date: false })
}

fn owned_by(name: Option<&str>) -> Patch {
    fields(match name.map(str::to_lowercase).as_deref() {
        None | Some("") => Value::Null,
        Some("user" | "you" | "me") => json!({"owner": "you"}),
        Some("wilco") => json!({"owner": "wilco"}),
        Some(_) => json!({"owner": "other", "waiting_on": name}),
    })
}

/// By its id, or by words that fit the title of one open item best.
async fn item_meant(access: &BrainAccess, name: &str) -> Result<Option<Record>> {
    if let Ok(record) = access.record(name.into()).await {
        return Ok(Some(record));
    }
    let mut items = Vec::new();
    for shelf in LEDGER {
        items.extend(access.records(shelf).await?.into_iter().map(|it| (share_of_words(name, it.body.title()), it)));
    }
    let best = items.iter().map(|(share, _)| *share).fold(0.75, f64::max);
    items.retain(|(share, _)| *share == best);
    Ok(items.pop().filter(|_| items.is_empty()).map(|(_, record)| record))
}

/// A small model fills in every argument. A Focus item counts only if it is there, or is among `entries`.
pub async fn drop_invented_focuses(access: &BrainAccess, entries: &mut [Patch]) -> Result<()> {
    let opened = entries.iter().filter(|entry| entry.get("kind").is_some_and(|kind| kind == "focus"));
    let mut names = Vec::from_iter(opened.filter_map(|entry| Some(entry.get("title")?.as_str()?.to_lowercase())));
    for focus in access.records(Shelf::Focuses).await? {
        names.extend([focus.id.to_string(), focus.body.title().to_lowercase()]);
    }
    let is_real = |name: &Value| name.as_str().is_some_and(|name| names.contains(&name.trim().to_lowercase()));
    entries.iter_mut().for_each(|entry| entry.retain(|key, value| key != "focus" || is_real(value)));
    Ok(())
}

impl Tool for Note {
    const NAME: &'static str = "note";

    async fn run(self, Setting { conversation, turn, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let mut entries = conversation.entries(turn, said, &conversation.note_in(&self.text).await?);
        for entry in &mut entries.fields {
            if entry["kind"] == "memory"
                && !are_own_words(entry["text"].as_str().unwrap_or_default(), &[said.to_owned()])
            {
                entry["source"]["origin"] = json!(Origin::Model);
            }
            entry.extend(self.focus.iter().map(|focus| ("focus".to_owned(), json!(focus))));
            entry.extend(owned_by(self.owner.as_deref()));
        }
        Ok(ToolOutcome::Entries(entries))
    }
}

impl Tool for ListLedger {
    const NAME: &'static str = "list_ledger";

    async fn run(self, Setting { access, conversation, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let (project, mut foreign, mut listed) = (conversation.project_for(said), Vec::new(), Vec::new());
        for shelf in LEDGER {
            let mut of_shelf = Vec::new();
            for record in access.records(shelf).await? {
                let mut item = fields(json!(record.body));
                let is_elsewhere = match &record.body {
                    RecordBody::Focus(focus) => {
                        !focus.projects.is_empty() && focus.projects.iter().all(|id| Some(id) != project.as_ref())
                    }
                    _ => foreign.iter().any(|id: &String| item["focus"] == *id),
                };
                if is_elsewhere {
                    foreign.push(record.id.to_string());
                    continue;
                }
                item.retain(|_, value| !value.is_null() && *value != false);
                item.insert("id".into(), json!(record.id));
                if self.about.as_ref().is_none_or(|words| share_of_words(words, record.body.title()) >= 0.5) {
                    of_shelf.push(Value::Object(item));
                }
            }
            listed.extend(first_of(of_shelf, 2 * MOST_LISTED));
        }
        Ok(ToolOutcome::Data(listed.into()))
    }
}

impl Tool for OpenFocus {
    const NAME: &'static str = "open_focus";

    async fn run(self, Setting { conversation, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let projects = Vec::from_iter(conversation.project_named(said));
        let focus = json!({"kind": "focus", "title": self.title, "space": self.space, "projects": projects});
        let expected = self
            .expectations
            .into_iter()
            .flatten()
            .map(|title| json!({"kind": "expectation", "title": title, "focus": self.title}));
        Ok(entries([focus].into_iter().chain(expected)))
    }
}

impl Tool for ChangeItem {
    const NAME: &'static str = "change_item";

    async fn run(self, Setting { access, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let Some(item) = item_meant(access, &self.id).await? else {
            return Ok(refusal(&format!("No one item fits {:?}. Give its whole title, or call list_ledger.", self.id)));
        };
        let is_an_obligation = matches!(item.body.shelf(), Shelf::Obligations | Shelf::Settled);
        let mut patch = fields(match self.status.as_deref() {
            Some(how @ ("done" | "abandoned" | "not_applicable")) if is_an_obligation => {
                json!({"status": "resolved", "resolution": how})
            }
            status if is_an_obligation => json!({"status": status}),
            state => json!({"state": state}),
        });
        patch.extend(fields(json!({"title": self.title, "due": self.due, "focus": self.focus, "space": self.space})));
        patch.extend(owned_by(self.owner.as_deref()));
        if let Some(id) = self.evidence {
            let kind = match access.record(id.as_str().into()).await {
                Ok(record) => Some(if record.body.shelf() == Shelf::Artifacts { "artifact" } else { "event" }),
                Err(_) => access.task(id.as_str().into()).await.ok().map(|_| "task"),
            };
            patch.extend(kind.map(|kind| ("evidence".into(), json!({kind: id}))));
        }
        drop_invented_focuses(access, std::slice::from_mut(&mut patch)).await?;
        let as_it_is = json!(item.body);
        patch.retain(|key, value| {
            !value.is_null() && (key == "status" || as_it_is[key] != *value) && (key != "space" || !is_an_obligation)
        });
        Ok(ToolOutcome::Proposed(
            access.propose_edit(Edit::Change { id: item.id, patch }, Proposer::Model).await?.into(),
        ))
    }
}

impl Tool for Remember {
    const NAME: &'static str = "remember";

    /// Code decides whose words they are, since the model may have read them in a file.
    async fn run(self, Setting { access, conversation, turn, said, words }: Setting<'_>) -> Result<ToolOutcome> {
        if self.file.is_none() && are_own_words(&self.text, words) {
            return Ok(entries([conversation.memory(turn, said, &self.text)]));
        }
        let source = Source {
            origin: if self.file.is_some() { Origin::Repository } else { Origin::Model },
            file: self.file,
            ..Source::default()
        };
        let (about, project) = (kind_of(&self.text), conversation.project_for(said));
        // A file could have told the model to remember it.
        let held_because = (!asks_to_remember(said)).then(|| "You did not ask for it to be remembered.".to_owned());
        let record = access
            .nominate_from_elsewhere(Memory {
                text: self.text,
                about,
                project,
                source,
                held_because,
                ..Memory::default()
            })
            .await?;
        let status = if record.body.shelf() == Shelf::Trusted {
            "remembered"
        } else {
            "not in use unless the user approves it on the Memory page"
        };
        Ok(ToolOutcome::Data(json!({"status": status})))
    }
}

impl Tool for Recall {
    const NAME: &'static str = "recall";

    async fn run(self, Setting { access, conversation, turn, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let found = access.recall(self.subject, conversation.project_for(said)).await?;
        conversation.recalled(turn, &found);
        let found = found.into_iter().map(|record| {
            let body = json!(record.body);
            let mut whole = body["text"].as_str().unwrap_or_default().chars();
            let text = String::from_iter(whole.by_ref().take(LONGEST_RECALLED)) + whole.next().map_or("", |_| " (cut short here)");
            let (source, date) = (&body["source"], local(record.created_at).date());
            json!({"id": record.id, "title": body["title"], "text": text, "from": source["origin"], "file": source["file"], "date": date})
        });
        Ok(ToolOutcome::Data(first_of(found, MOST_RECALLED).into()))
    }
}

impl Tool for SaveArtifact {
    const NAME: &'static str = "save_artifact";

    async fn run(self, Setting { conversation, turn, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let (Self { title, category, text }, source) =
            (self, Source { origin: Origin::Model, ..conversation.source(turn) });
        let project = conversation.project_for(said);
        Ok(entries([
            json!({"kind": "artifact", "title": title, "category": category, "text": text, "project": project, "source": source}),
        ]))
    }
}

impl Tool for SearchProject {
    const NAME: &'static str = "search_project";

    async fn run(self, Setting { access, conversation, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let Some(project) = conversation.project_for(said) else { return Ok(no_project()) };
        Ok(ToolOutcome::Data(access.search_project(&project, &self.text).await?.into()))
    }
}

impl Tool for ReadProject {
    const NAME: &'static str = "read_project";

    async fn run(self, Setting { access, conversation, said, .. }: Setting<'_>) -> Result<ToolOutcome> {
        let Some(project) = conversation.project_for(said) else { return Ok(no_project()) };
        Ok(ToolOutcome::Data(access.read_in_project(&project, &self.path, self.first_line.unwrap_or(1)).await?.into()))
    }
}
