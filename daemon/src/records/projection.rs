//! The current records and their search index, as the events leave them.

use std::collections::BTreeMap;

use rusqlite::Connection;
use wilco_model::Record;

use super::{RecordEvent, index, table};
use crate::Result;

const PAGE: i64 = 5000;

/// The live path: one event, on top of what is there.
pub fn apply(db: &Connection, event: RecordEvent) -> Result<()> {
    let before = table::remove_record(db, &event.record)?;
    if let Some((number, record)) = &before {
        index::remove(db, *number, &record.body)?;
    }
    after(before, event).map_or(Ok(()), |(number, record)| file(db, number, &record))
}

fn after(
    before: Option<(i64, Record)>,
    RecordEvent { sequence, at, record: id, body, .. }: RecordEvent,
) -> Option<(i64, Record)> {
    let (number, version, created_at) =
        before.map_or((sequence, 1, at), |(n, record)| (n, record.version + 1, record.created_at));
    Some((number, Record { id, version, created_at, updated_at: at, body: body? }))
}

fn file(db: &Connection, number: i64, record: &Record) -> Result<()> {
    table::insert_record(db, number, record)?;
    index::add(db, number, &record.body)
}

/// From the events alone. Returns how many records there are.
pub fn rebuild(db: &Connection) -> Result<usize> {
    table::clear_records(db)?;
    let (mut current, mut read_to) = (BTreeMap::new(), 0);
    while let page @ [.., last] = &table::events_after(db, read_to, PAGE)?[..] {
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
    if table::is_rebuild_due(db)? {
        rebuild(db)?;
    }
    Ok(())
}
