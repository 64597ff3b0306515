//! The four zones. They are computed from obligations, tasks and open cards, and never stored.

use std::collections::HashMap;

use jiff::{Timestamp, civil::Date};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Focus, FocusState, Obligation, Party, Status, focuses, local};
use crate::{
    Daemon, ErrorKind, Result,
    cards::{self, Subject},
    records::{self, Body, Record, Shelf},
    store::{Tx, rows},
    tasks,
};

const UNCONFIRMED: &str = "Waiting for one more word from you";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Today {
    /// Waiting for your sign-off, answer or review.
    pub orange: Vec<TodayItem>,
    /// Yours to do.
    pub blue: Vec<TodayItem>,
    /// Wilco or an agent is on it.
    pub green: Vec<TodayItem>,
    /// Waiting on someone else.
    pub gray: Vec<TodayItem>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// An obligation.
    #[default]
    Note,
    Task,
    Card,
    /// These two appear only while they are unconfirmed.
    Focus,
    Expectation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TodayItem {
    pub id: String,
    pub kind: ItemKind,
    pub title: String,
    pub detail: Option<String>,
    #[ts(type = "string")]
    pub created_at: Timestamp,
    #[ts(type = "string | null")]
    pub due: Option<Date>,
    /// The id of its Focus item.
    pub focus: Option<String>,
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
type Placed = (Zone, TodayItem, String);

impl TodayItem {
    pub(super) fn of_record(Record { id, created_at, body, .. }: &Record) -> Self {
        let (kind, due, unconfirmed) = match body {
            Body::Obligation(obligation) => (ItemKind::Note, obligation.due, obligation.unconfirmed),
            Body::Focus(focus) => (ItemKind::Focus, None, focus.unconfirmed && focus.state.goes_on()),
            Body::Expectation(expected) => (ItemKind::Expectation, None, expected.unconfirmed && expected.is_open()),
            Body::Memory(_) | Body::Artifact(_) => Default::default(),
        };
        Self {
            id: id.clone(),
            kind,
            title: body.title().to_owned(),
            detail: unconfirmed.then(|| UNCONFIRMED.to_owned()),
            created_at: *created_at,
            due,
            focus: body.focus().map(str::to_owned),
            unconfirmed,
            dismissed: false,
        }
    }
}

fn zone_of(obligation: &Obligation, focus: Option<&Focus>, today: Date) -> (Zone, Option<String>) {
    let (is_due, is_late) =
        (obligation.due.is_some_and(|due| due <= today), obligation.due.is_some_and(|due| due < today));
    let whom = obligation.waiting_on.as_deref().unwrap_or("someone else");
    let (zone, detail) = match (obligation.owner, obligation.status) {
        (_, Status::Blocked) => (Zone::Orange, "Blocked".into()),
        (_, Status::Deferred) if !is_due => (Zone::Gray, "Deferred".into()),
        _ if !is_due && focus.is_some_and(|focus| focus.state == FocusState::Dormant) => (Zone::Gray, "Dormant".into()),
        (Party::Other, _) | (_, Status::Waiting) if is_late => (Zone::Blue, format!("Late: chase {whom}")),
        (Party::Other, _) | (_, Status::Waiting) => (Zone::Gray, format!("Waiting on {whom}")),
        (Party::Wilco, _) if is_late => (Zone::Orange, "Wilco is late with it".into()),
        (Party::Wilco, _) => (Zone::Green, "Wilco owes it".into()),
        (Party::You, _) => (Zone::Blue, String::new()),
    };
    let parts: Vec<&str> =
        focus.map(|f| f.title.as_str()).into_iter().chain([detail.as_str()]).filter(|p| !p.is_empty()).collect();
    (zone, Some(parts.join(": ")).filter(|detail| !detail.is_empty()))
}

fn of_the_ledger(db: &Connection, today: Date) -> Result<Vec<Placed>> {
    let (focuses, mut placed) = (HashMap::<_, _>::from_iter(focuses::all(db)?), Vec::new());
    for record in records::on(db, Shelf::Obligations)? {
        let Body::Obligation(obligation) = &record.body else { continue };
        let (zone, detail) = zone_of(obligation, obligation.focus.as_ref().and_then(|id| focuses.get(id)), today);
        let item = TodayItem::of_record(&record);
        placed.push((zone, TodayItem { detail: item.detail.clone().or(detail), ..item }, record.version.to_string()));
    }
    let others =
        records::select(db, "shelf IN ('focuses', 'expectations') AND record ->> 'unconfirmed' ORDER BY number", [])?;
    let others = others.iter().map(TodayItem::of_record).filter(|item| item.unconfirmed);
    placed.extend(others.map(|item| (Zone::Orange, item, String::new())));
    placed.sort_by_key(|(_, item, _)| item.due.unwrap_or(Date::MAX));
    Ok(placed)
}

/// The confirmed obligations, in Today's order.
pub fn open_notes(db: &Connection, today: Date) -> Result<Vec<(Zone, TodayItem)>> {
    let mut notes = Vec::from_iter(of_the_ledger(db, today)?.into_iter().map(|(zone, item, _)| (zone, item)));
    notes.retain(|(_, item)| item.kind == ItemKind::Note && !item.unconfirmed);
    notes.sort_by_key(|(zone, _)| *zone);
    Ok(notes)
}

fn place_all(db: &Connection, now: Timestamp) -> Result<Vec<Placed>> {
    let (cards, mut placed) = (cards::open(db)?, Vec::new());
    let on_a_card: Vec<String> = cards.iter().filter_map(|card| card.subject.task().map(str::to_owned)).collect();
    for card in cards {
        let detail = Some(match card.subject {
            Subject::Note { .. } => "A note to confirm".to_owned(),
            Subject::Edit { .. } => "A change to confirm".to_owned(),
            Subject::ReadBack { brief } => format!("{}: what you asked for, to confirm", brief.project_name),
            Subject::Quiet { .. } => "A hold on calls to confirm".to_owned(),
            Subject::Pack { pack } => format!("{}: a decision pack to sign", pack.project_name),
            Subject::Approval { project_name, .. } => format!("{project_name}: the agent asks for approval"),
            Subject::Ask(ask) => format!("A program asks for {} in {}", ask.capability, ask.scope),
            Subject::Hold { project_name, .. } => format!("{project_name}: it needs your sign-off to go on"),
            Subject::Order { project_name, .. } => format!("{project_name}: something that you said, to confirm"),
            Subject::Merge { .. } => continue,
        });
        let (id, title, created_at) = (card.id, card.title, card.created_at);
        let item = TodayItem { id, kind: ItemKind::Card, title, detail, created_at, ..TodayItem::default() };
        placed.push((Zone::Orange, item, String::new()));
    }
    for task in tasks::most_pressing_first(db)? {
        let (zone, state) = match task.state.is_under_way() {
            true => (Zone::Green, task.state.in_words()),
            // One decision is one item.
            false if on_a_card.contains(&task.id) => continue,
            false if task.kept => (Zone::Gray, "kept for a pull request"),
            false => (Zone::Orange, task.state.in_words()),
        };
        let (id, title, created_at) = (task.id, task.pack.goal, task.created_at);
        let detail = Some(format!("{}: {state}", task.pack.project_name));
        placed.push((
            zone,
            TodayItem { id, kind: ItemKind::Task, title, detail, created_at, ..TodayItem::default() },
            String::new(),
        ));
    }
    placed.extend(of_the_ledger(db, local(now).date())?);
    placed.iter_mut().for_each(|(zone, _, stamp)| *stamp = format!("{zone:?} {stamp}"));
    Ok(placed)
}

pub fn compute(db: &Connection, now: Timestamp) -> Result<Today> {
    let mut today = Today::default();
    let dismissals =
        HashMap::<String, String>::from_iter(rows(db, "SELECT * FROM dismissals", [], |row| row.try_into())?);
    for (zone, item, stamp) in place_all(db, now)? {
        let items = match zone {
            Zone::Orange => &mut today.orange,
            Zone::Blue => &mut today.blue,
            Zone::Green => &mut today.green,
            Zone::Gray => &mut today.gray,
        };
        items.push(TodayItem { dismissed: dismissals.get(&item.id) == Some(&stamp), ..item });
    }
    Ok(today)
}

pub fn item(tx: &Tx<'_>, id: &str) -> Result<Placed> {
    let missing = || ErrorKind::NotFound.because("There is no such open item. `wilco today` lists them.");
    place_all(tx, tx.now)?.into_iter().find(|(_, item, _)| item.id == id).ok_or_else(missing)
}

pub fn dismiss(tx: &Tx<'_>, id: &str, dismissed: bool) -> Result<()> {
    tx.execute("DELETE FROM dismissals WHERE item = ?", [id])?;
    match dismissed.then(|| item(tx, id)).transpose()? {
        None => Ok(()),
        Some((Zone::Green | Zone::Gray, _, stamp)) => {
            Ok(tx.execute("INSERT INTO dismissals VALUES (?, ?)", [id, &stamp]).map(drop)?)
        }
        Some(_) => {
            Err(ErrorKind::Conflict.because("That is your move, so it cannot be dismissed. Resolve or defer it."))
        }
    }
}

impl Daemon {
    pub async fn today(&self) -> Result<Today> {
        let now = self.store.now();
        self.store.read(move |db| compute(db, now)).await
    }

    /// Puts a green or gray item out of sight until it changes, or brings it back.
    pub async fn dismiss(&self, id: String, dismissed: bool) -> Result<()> {
        self.store.write(move |tx| dismiss(tx, &id, dismissed)).await
    }
}
