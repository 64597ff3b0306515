//! What the ledger's and memory's commands share.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use wilco_model::{Record, RecordBody, Shelf, calling, word_for};

use super::{Context, client::Client, local_time, section};

pub async fn add(client: &Client, entry: Value) -> Result<Record> {
    let added: Vec<Record> = client.post(&["records"], &json!({"entries": [entry]})).await?;
    added.into_iter().next().context("the daemon added nothing. Look at `wilco ledger list`")
}

pub async fn change(client: &Client, id: &str, patch: Value) -> Result<Record> {
    client.post(&["records", id], &patch).await
}

pub async fn list(context: &Context, client: &Client, shelves: &[Shelf], project: Option<&str>) -> Result<()> {
    let (mut all, mut text) = (Vec::new(), String::new());
    for shelf in shelves.iter().map(word_for) {
        let found: Vec<Record> = client.find(&["records"], &[("shelf", Some(&shelf)), ("project", project)]).await?;
        text += &section(&(shelf[..1].to_uppercase() + &shelf[1..].replace('_', " ")), found.iter().map(describe));
        all.extend(found);
    }
    context.print(&all, if all.is_empty() { "There is nothing." } else { &text })
}

pub fn describe(record: &Record) -> String {
    let date = local_time(record.created_at, "%F");
    let notes = match &record.body {
        RecordBody::Obligation(item) => vec![
            Some(item.waiting_on.clone().unwrap_or_else(|| word_for(&item.owner))),
            Some(item.resolution.map_or_else(|| word_for(&item.status), |how| word_for(&how))),
            item.due.map(|due| format!("due {due}{}", calling(item.time, item.repeat.as_ref()))),
            item.unconfirmed.then(|| "unconfirmed".to_owned()),
        ],
        RecordBody::Focus(focus) => vec![focus.space.clone(), Some(word_for(&focus.state))],
        RecordBody::Expectation(expected) => vec![Some(word_for(&expected.state))],
        RecordBody::Memory(memory) => {
            let from = memory.source.file.clone().unwrap_or_else(|| word_for(&memory.source.origin));
            vec![
                Some(format!("{} {}", word_for(&memory.status), word_for(&memory.about))),
                Some(format!("from {from} on {date}")),
                memory.held_because.clone(),
            ]
        }
        RecordBody::Artifact(artifact) => {
            vec![Some(word_for(&artifact.category)), Some(format!("version {}", record.version)), Some(date)]
        }
    };
    format!("{}  {} ({})", record.id, record.body.title(), notes.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
