//! Whose move each open item of the ledger is.

use std::collections::HashMap;

use jiff::{
    Timestamp,
    civil::{Date, Time},
};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{
    Focus, FocusState, Language, Obligation, ObligationStatus, Party, Record, RecordBody, RecordId, Repeat, Shelf,
    Terminal,
};

use super::focuses;
use crate::{Result, records, spoken::detail};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// An obligation.
    #[default]
    Note,
    Task,
    Card,
    /// An agent in the user's own terminal.
    Terminal,
    /// These two appear only while they are unconfirmed.
    Focus,
    Expectation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TodayItem {
    pub id: String,
    pub kind: ItemKind,
    pub title: String,
    pub detail: Option<String>,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub due: Option<Date>,
    /// When it calls on that day.
    #[schemars(with = "Option<String>")]
    pub time: Option<Time>,
    pub repeat: Option<Repeat>,
    pub focus: Option<RecordId>,
    /// The terminal that it is, or whose card it is.
    pub terminal: Option<Terminal>,
    pub unconfirmed: bool,
    /// The user has put it out of sight until it changes.
    pub dismissed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    Orange,
    Blue,
    Green,
    Gray,
}

/// An item with its zone, and with a stamp that changes whenever it should come back into sight.
pub type Placed = (Zone, TodayItem, String);

impl TodayItem {
    pub fn of_record(Record { id, created_at, body, .. }: &Record) -> Self {
        let (kind, due, unconfirmed) = match body {
            RecordBody::Obligation(obligation) => (ItemKind::Note, obligation.due, obligation.unconfirmed),
            RecordBody::Focus(focus) => (ItemKind::Focus, None, focus.unconfirmed && focus.state.goes_on()),
            RecordBody::Expectation(expected) => {
                (ItemKind::Expectation, None, expected.unconfirmed && expected.is_open())
            }
            RecordBody::Memory(_) | RecordBody::Artifact(_) => Default::default(),
        };
        let (time, repeat) = match body {
            RecordBody::Obligation(obligation) => (obligation.time, obligation.repeat.clone()),
            _ => (None, None),
        };
        Self {
            id: id.to_string(),
            kind,
            time,
            repeat,
            title: body.title().to_owned(),
            detail: None,
            created_at: *created_at,
            due,
            focus: body.focus().cloned(),
            unconfirmed,
            terminal: None,
            dismissed: false,
        }
    }
}

fn zone_of(obligation: &Obligation, focus: Option<&Focus>, today: Date, language: Language) -> (Zone, Option<String>) {
    let (is_due, is_late) =
        (obligation.due.is_some_and(|due| due <= today), obligation.due.is_some_and(|due| due < today));
    let say = |name: &str, values: &[&str]| Some(detail(language, name, values));
    let whom = obligation.waiting_on.clone().or(say("someone_else", &[])).unwrap_or_default();
    let (zone, why) = match (obligation.owner, obligation.status) {
        (_, ObligationStatus::Blocked) => (Zone::Orange, say("stuck", &[])),
        (_, ObligationStatus::Deferred) if !is_due => (Zone::Gray, say("deferred", &[])),
        _ if !is_due && focus.is_some_and(|focus| focus.state == FocusState::Dormant) => {
            (Zone::Gray, say("dormant", &[]))
        }
        (Party::Other, _) | (_, ObligationStatus::Waiting) if is_late => (Zone::Blue, say("chase", &[&whom])),
        (Party::Other, _) | (_, ObligationStatus::Waiting) => (Zone::Gray, say("waiting_on", &[&whom])),
        (Party::Wilco, _) if is_late => (Zone::Orange, say("wilco_is_late", &[])),
        (Party::Wilco, _) => (Zone::Green, say("wilco_owes", &[])),
        (Party::You, _) => (Zone::Blue, None),
    };
    match (focus, why) {
        (Some(focus), Some(why)) => (zone, say("under_focus", &[&focus.title, &why])),
        (focus, why) => (zone, why.or(focus.map(|focus| focus.title.clone()))),
    }
}

pub fn place(db: &Connection, today: Date, language: Language) -> Result<Vec<Placed>> {
    let (focuses, mut placed) = (HashMap::<_, _>::from_iter(focuses::all(db)?), Vec::new());
    let item_of = |record: &Record, why: Option<String>| {
        let item = TodayItem::of_record(record);
        TodayItem { detail: item.unconfirmed.then(|| detail(language, "unconfirmed", &[])).or(why), ..item }
    };
    for record in records::on(db, Shelf::Obligations)? {
        let RecordBody::Obligation(obligation) = &record.body else { continue };
        let (zone, why) =
            zone_of(obligation, obligation.focus.as_ref().and_then(|id| focuses.get(id)), today, language);
        placed.push((zone, item_of(&record, why), record.version.to_string()));
    }
    let others = records::unconfirmed(db)?;
    let others = others.iter().map(|record| item_of(record, None)).filter(|item| item.unconfirmed);
    placed.extend(others.map(|item| (Zone::Orange, item, String::new())));
    placed.sort_by_key(|(_, item, _)| (item.due.unwrap_or(Date::MAX), item.time.unwrap_or(Time::MAX)));
    Ok(placed)
}

/// The confirmed obligations, in Today's order.
pub fn open_notes(db: &Connection, today: Date) -> Result<Vec<(Zone, TodayItem)>> {
    let mut notes = Vec::from_iter(place(db, today, Language::En)?.into_iter().map(|(zone, item, _)| (zone, item)));
    notes.retain(|(_, item)| item.kind == ItemKind::Note && !item.unconfirmed);
    notes.sort_by_key(|(zone, _)| *zone);
    Ok(notes)
}
