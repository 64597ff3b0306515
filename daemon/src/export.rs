//! The ledger and memory, in forms that outlive Wilco.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_model::{Record, RecordBody, RecordId, Shelf, calling, on_one_line, word_for};

use crate::{Result, memory::files, projects, records};

/// File names with their text.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Export(pub BTreeMap<String, String>);

fn line(record: &Record) -> Option<String> {
    let (done, notes) = match &record.body {
        RecordBody::Obligation(item) => {
            let owner = item.waiting_on.clone().unwrap_or_else(|| word_for(&item.owner));
            let state = item.resolution.map_or_else(|| word_for(&item.status), |how| word_for(&how));
            (
                !item.is_open(),
                [owner, state]
                    .into_iter()
                    .chain(item.due.map(|due| format!("due {due}{}", calling(item.time, item.repeat.as_ref()))))
                    .collect(),
            )
        }
        RecordBody::Expectation(expected) => {
            (!expected.is_open(), vec!["expected".to_owned(), word_for(&expected.state)])
        }
        _ => return None,
    };
    Some(format!("- [{}] {} ({})\n", if done { 'x' } else { ' ' }, on_one_line(record.body.title()), notes.join(", ")))
}

fn ledger(records: &[Record]) -> String {
    let mut under: BTreeMap<Option<&RecordId>, String> = BTreeMap::new();
    records.iter().for_each(|record| under.entry(record.body.focus()).or_default().extend(line(record)));
    let mut text = "# Ledger\n".to_owned();
    for record in records {
        let RecordBody::Focus(focus) = &record.body else { continue };
        let notes: Vec<String> = focus.space.iter().cloned().chain([word_for(&focus.state)]).collect();
        let items = under.remove(&Some(&record.id)).unwrap_or_default();
        text += &format!("\n## {} ({})\n\n{items}", on_one_line(&focus.title), notes.join(", "));
    }
    text + "\n## Under no Focus item\n\n" + &under.into_values().collect::<String>()
}

pub(crate) fn everything(db: &Connection, now: Timestamp) -> Result<Export> {
    let (records, events, projects) = (records::all(db)?, records::events_after(db, 0, -1)?, projects::all(db)?);
    let scopes = [(None, "Profile")].into_iter().chain(projects.iter().map(|p| (Some(&p.id), p.name.as_str())));
    let memory = scopes.map(|(scope, name)| {
        let in_use = |record: &&Record| matches!(record.body.shelf(), Shelf::Trusted | Shelf::HotWords);
        files::memory_page(name, records.iter().filter(in_use).filter(|record| record.body.project() == scope))
    });
    let mut all = BTreeMap::from([("ledger.md".to_owned(), ledger(&records))]);
    all.insert("memory.md".into(), memory.collect::<Vec<_>>().join("\n"));
    all.extend(records.iter().filter_map(|r| Some((format!("artifact-{}.md", r.id), files::artifact_page(&r.body)?))));
    let projects: Vec<_> = projects.iter().map(|p| json!({"id": p.id, "name": p.name, "path": p.path})).collect();
    let data = json!({"format": 1, "exported_at": now, "projects": projects, "records": records, "events": events});
    all.insert("wilco.json".into(), format!("{data:#}\n"));
    Ok(Export(all))
}
