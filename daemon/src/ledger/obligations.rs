//! Who owes what.

use jiff::civil::Date;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use super::{LONGEST_NAME, LONGEST_TITLE, focuses};
use crate::{
    ErrorKind, Result,
    error::{require_short, required_text},
    records::{self, Body, Record, Shelf, events::Batch},
    store::Tx,
    tasks::{self, TaskState},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Obligation {
    pub title: String,
    pub owner: Party,
    /// Who, if it is someone else.
    pub waiting_on: Option<String>,
    pub status: Status,
    pub resolution: Option<Resolution>,
    pub evidence: Option<Evidence>,
    #[ts(type = "string | null")]
    pub due: Option<Date>,
    pub focus: Option<String>,
    /// Its delivery resolves this.
    pub task: Option<String>,
    /// Its card was never answered.
    pub unconfirmed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    #[default]
    You,
    Wilco,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ObligationStatus")]
pub enum Status {
    #[default]
    Open,
    InProgress,
    Waiting,
    /// Until it is due.
    Deferred,
    Blocked,
    Resolved,
    Superseded,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Done,
    Abandoned,
    NotApplicable,
}

/// Each is an id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// It was delivered.
    Task(String),
    /// It got a new version.
    Artifact(String),
    /// The user resolved this other obligation.
    Event(String),
}

impl Obligation {
    pub fn is_open(&self) -> bool {
        !matches!(self.status, Status::Resolved | Status::Superseded)
    }
}

impl Evidence {
    /// What happened before the obligation arose shows nothing.
    fn check(&self, db: &Connection, obligation: Option<&Record>) -> Result<()> {
        let shown_at = match self {
            Self::Task(id) => {
                Some(tasks::find(db, id)?).filter(|task| task.state == TaskState::TaskDone).map(|t| t.updated_at)
            }
            Self::Artifact(id) => {
                Some(records::find(db, id)?).filter(|r| r.body.shelf() == Shelf::Artifacts).map(|r| r.updated_at)
            }
            Self::Event(id) => {
                let is_done =
                    |r: &Record| matches!(&r.body, Body::Obligation(o) if o.resolution == Some(Resolution::Done));
                Some(records::find(db, id)?).filter(is_done).map(|record| record.updated_at)
            }
        };
        if shown_at.zip(obligation).is_some_and(|(at, obligation)| at >= obligation.created_at) {
            return Ok(());
        }
        Err(ErrorKind::Conflict.because(
            "That is no evidence. Name a task that was delivered, an artifact that was written, or an item that was done since.",
        ))
    }
}

pub fn checked(batch: &Batch<'_>, before: Option<&Record>, mut new: Obligation) -> Result<Obligation> {
    let old = before.and_then(|record| if let Body::Obligation(old) = &record.body { Some(old) } else { None });
    new.title = required_text("note", &new.title, LONGEST_TITLE)?;
    if let Some(name) =
        new.waiting_on.as_ref().filter(|name| old.is_none_or(|old| old.waiting_on.as_ref() != Some(name)))
    {
        require_short("item", &json!({"waiting_on": name}), LONGEST_NAME)?;
    }
    new.waiting_on = new.waiting_on.filter(|name| new.owner == Party::Other && !name.trim().is_empty());
    new.resolution = (new.status == Status::Resolved).then(|| new.resolution.unwrap_or(Resolution::Done));
    new.evidence = new.evidence.filter(|_| new.resolution.is_some());
    if let Some(evidence) = new.evidence.as_ref().filter(|_| old.is_none_or(|old| old.evidence != new.evidence)) {
        evidence.check(batch.tx, before)?;
    }
    new.task.iter().try_for_each(|task| tasks::find(batch.tx, task).map(drop))?;
    let joins = new.is_open() && old.is_none_or(|old| old.focus != new.focus || !old.is_open());
    if let Some(focus) = &new.focus {
        new.focus = Some(if joins { focuses::take_on(batch, focus)? } else { focuses::named(batch.tx, focus)?.0 });
    }
    Ok(new)
}

/// A model may propose changes to the ledger only, and may not call Wilco's own work done on its word.
pub fn require_fit_for_a_model(before: &Body, after: &Body) -> Result<()> {
    let refusal = match (before, after) {
        (Body::Obligation(old), Body::Obligation(new)) if old.owner == Party::Wilco && old.is_open() => {
            let is_unproven = new.resolution == Some(Resolution::Done) && new.evidence.is_none();
            is_unproven.then_some(
                "Wilco closes its own obligation only with evidence: a delivered task, an artifact or an event.",
            )
        }
        _ => (!before.is_in_the_ledger()).then_some("Only the user changes memory."),
    };
    refusal.map_or(Ok(()), |refusal| Err(ErrorKind::Forbidden.because(refusal)))
}

pub fn task_delivered(tx: &Tx<'_>, task: &str) -> Result<()> {
    let batch = Batch::by_wilco(tx)?;
    for Record { id, body, .. } in records::on(tx, Shelf::Obligations)? {
        if let Body::Obligation(open) = body
            && open.task.as_deref() == Some(task)
        {
            let (resolution, evidence) = (Some(Resolution::Done), Some(Evidence::Task(task.to_owned())));
            batch.put(&id, Body::Obligation(Obligation { status: Status::Resolved, resolution, evidence, ..open }))?;
        }
    }
    Ok(())
}
