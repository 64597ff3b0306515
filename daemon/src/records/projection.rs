//! The current records and their search index, as the events leave them.

use std::collections::BTreeMap;

use rusqlite::{Connection, OptionalExtension, params};

use super::{Event, Record, events};
use crate::{
    Daemon, Result,
    memory::{self, index},
    store::{Json, Text},
};

const PAGE: u32 = 5000;

/// The live path: one event, on top of what is there.
pub fn apply(db: &Connection, event: Event) -> Result<()> {
    let sql = "DELETE FROM records WHERE id = ? RETURNING number, record";
    let before: Option<(i64, Json<Record>)> =
        db.prepare_cached(sql)?.query_row([&event.record], |row| row.try_into()).optional()?;
    if let Some((number, Json(record))) = &before {
        index::remove(db, *number, &record.body)?;
    }
    after(before.map(|(number, Json(record))| (number, record)), event)
        .map_or(Ok(()), |(number, record)| file(db, number, &record))
}

fn after(before: Option<(i64, Record)>, Event { sequence, at, record: id, body, .. }: Event) -> Option<(i64, Record)> {
    let (number, version, created_at) =
        before.map_or((sequence, 1, at), |(n, record)| (n, record.version + 1, record.created_at));
    Some((number, Record { id, version, created_at, updated_at: at, body: body? }))
}

fn file(db: &Connection, number: i64, record: &Record) -> Result<()> {
    let (shelf, scope) = (Text(record.body.shelf()), record.body.project().unwrap_or_default());
    let values = params![number, record.id, shelf, scope, memory::fingerprint(&record.body), Json(record)];
    db.prepare_cached("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)")?.execute(values)?;
    index::add(db, number, &record.body)
}

/// From the events alone. Returns how many records there are.
pub fn rebuild(db: &Connection) -> Result<usize> {
    db.execute_batch("DELETE FROM records; INSERT INTO recall (recall) VALUES ('delete-all'); DELETE FROM chores WHERE name = 'rebuild'")?;
    let (mut current, mut read_to) = (BTreeMap::new(), 0);
    while let page @ [.., last] =
        &events::select(db, "sequence > ? ORDER BY sequence LIMIT ?", params![read_to, PAGE])?[..]
    {
        read_to = last.sequence;
        for event in page.iter().cloned() {
            let id = event.record.clone();
            let now = after(current.remove(&id), event);
            current.extend(now.map(|record| (id, record)));
        }
    }
    let mut records: Vec<_> = current.into_values().collect();
    // The index is far quicker to fill in order.
    records.sort_by_key(|(number, _)| *number);
    records.iter().try_for_each(|(number, record)| file(db, *number, record)).map(|()| records.len())
}

/// A migration can ask for it.
pub fn rebuild_if_due(db: &Connection) -> Result<()> {
    if db.prepare("SELECT 1 FROM chores WHERE name = 'rebuild'")?.exists([])? {
        rebuild(db)?;
    }
    Ok(())
}

impl Daemon {
    /// Makes the records, the search index and the Markdown files again from the events.
    pub async fn rebuild(&self) -> Result<usize> {
        let records = self.store.write(|tx| rebuild(tx)).await?;
        self.write_memory_files(true).await.map(|()| records)
    }
}
