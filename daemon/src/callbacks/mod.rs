//! The outbox of reasons to call the user. An entry is written in the transaction of the change that causes it.

mod courier;
mod desktop;
mod escalation;
mod notice;
mod ntfy;
mod outbox;
mod quiet;

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, params};

pub(crate) use self::courier::Consoles;
pub(crate) use self::quiet::hold;
pub use self::{
    courier::{Courier, OpenConsole},
    escalation::{CallState, Failure},
    notice::{Notifier, Wording},
    outbox::{Outbox, OutboxEntry, TestOutcome},
    quiet::{Quiet, QuietReason, Window},
};
use self::{escalation::Escalation, quiet::Hours};
use crate::{
    Daemon, ErrorKind, Result,
    cards::{self, Card},
    store::{Json, Text, Tx, new_id, rows, word_for},
    tasks::{self, Task, TaskState},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Callback {
    pub id: String,
    /// None when a program of the user's asks, and then there is a card.
    pub task: Option<Task>,
    /// Set when the call is for an approval rather than for the task's state.
    pub card: Option<Card>,
    quiet: Option<Quiet>,
    created_at: Timestamp,
    escalation: Escalation,
}

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Blocked,
    Failed,
    Approval,
    Review,
    News,
}

impl Callback {
    pub fn reason(&self) -> String {
        self.news().map_or("approval".to_owned(), |task| word_for(&task.state))
    }

    /// The task, if the call is about its state rather than for a card.
    pub fn news(&self) -> Option<&Task> {
        self.task.as_ref().filter(|_| self.card.is_none())
    }

    pub fn task_id(&self) -> Option<&str> {
        self.task.as_ref().map(|task| task.id.as_str())
    }

    /// Grows when the same callback is to be made again.
    pub fn restarts(&self) -> u32 {
        self.escalation.restarts
    }

    /// It stays so until it is begun again, so that the end of the quiet is one change and not two.
    pub fn is_put_off(&self) -> bool {
        self.quiet.is_some() || self.escalation.snoozed
    }

    fn priority(&self) -> Priority {
        let Some(task) = self.news() else { return Priority::Approval };
        match task.state {
            TaskState::Blocked | TaskState::PausedStepBoundary => Priority::Blocked,
            TaskState::Failed | TaskState::MergeFailed => Priority::Failed,
            TaskState::ReadyForReview | TaskState::ReviewApprovedWaitingMerge => Priority::Review,
            _ => Priority::News,
        }
    }
}

pub(crate) fn enqueue(tx: &Tx<'_>, task: Option<&str>, card: Option<&str>) -> Result<()> {
    let values = params![new_id(16), task, card, Text(tx.now)];
    tx.execute("INSERT INTO callbacks VALUES (?1, ?2, ?3, 'pending', ?4, ?4, NULL)", values)?;
    Ok(())
}

/// A task that parks for a card is said aloud again, but whatever pushed the card does not push it twice.
pub(crate) fn share_deliveries(tx: &Tx<'_>, task: &str) -> Result<()> {
    let (for_cards, parked): (Vec<_>, Vec<_>) =
        select(tx, &format!("{OPEN} AND task = ?"), [task])?.into_iter().partition(|call| call.card.is_some());
    let delivered = for_cards.into_iter().next().map(|call| call.escalation.delivered).unwrap_or_default();
    parked.iter().try_for_each(|call| amend(tx, &call.id, |escalation| escalation.delivered.clone_from(&delivered)))
}

/// The task has left the state that its callback was about.
pub(crate) fn resolve_for_task(tx: &Tx<'_>, task: &str) -> Result<()> {
    resolve(tx, "task = ? AND card IS NULL", task)
}

pub(crate) fn resolve_for_card(tx: &Tx<'_>, card: &str) -> Result<()> {
    resolve(tx, "card = ?", card)
}

const OPEN: &str = "state IN ('pending', 'notified', 'acked')";

fn resolve(tx: &Tx<'_>, condition: &str, id: &str) -> Result<()> {
    let sql = format!("UPDATE callbacks SET state = 'resolved', updated_at = ? WHERE {OPEN} AND {condition}");
    tx.execute(&sql, params![Text(tx.now), id])?;
    Ok(())
}

struct Stored {
    id: String,
    task: Option<String>,
    card: Option<String>,
    created_at: Timestamp,
    escalation: Escalation,
}

fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Stored>> {
    rows(db, &format!("SELECT * FROM callbacks WHERE {condition} ORDER BY rowid"), params, |row: &Row<'_>| {
        let (Text(state), Text(updated_at)) = (row.get("state")?, row.get("updated_at")?);
        let mut escalation =
            row.get::<_, Option<Json<_>>>("escalation")?.map_or(Escalation::begun(state, updated_at), |e| e.0);
        escalation.state = state;
        let Text(created_at) = row.get("created_at")?;
        Ok(Stored { id: row.get("id")?, task: row.get("task")?, card: row.get("card")?, created_at, escalation })
    })
}

/// Most urgent first, and then oldest first.
fn open(db: &Connection, hours: &Hours) -> Result<Vec<Callback>> {
    let mut callbacks = Vec::new();
    for Stored { id, task, card, created_at, escalation } in select(db, OPEN, [])? {
        let task = task.map(|task| tasks::find(db, &task)).transpose()?;
        let card = card.map(|card| cards::find(db, &card)).transpose()?.map(|(card, _)| card);
        let quiet = hours.quiet(task.as_ref().map(|task| task.pack.dnd_window).unwrap_or_default());
        callbacks.push(Callback { id, task, card, quiet, created_at, escalation });
    }
    callbacks.sort_by_key(Callback::priority);
    Ok(callbacks)
}

fn save(tx: &Tx<'_>, id: &str, escalation: &Escalation) -> Result<()> {
    let values = params![Text(escalation.state), Json(escalation), Text(tx.now), id];
    tx.execute("UPDATE callbacks SET state = ?, escalation = ?, updated_at = ? WHERE id = ?", values)?;
    Ok(())
}

fn amend(tx: &Tx<'_>, id: &str, change: impl FnOnce(&mut Escalation)) -> Result<()> {
    let missing = || ErrorKind::NotFound.because("There is no such call. `wilco calls list` shows them.");
    let mut escalation = select(tx, "id = ?", [id])?.pop().ok_or_else(missing)?.escalation;
    change(&mut escalation);
    save(tx, id, &escalation)
}

impl Daemon {
    /// The calls that nobody has heard or acknowledged, most urgent first.
    pub async fn unheard_callbacks(&self) -> Result<Vec<Callback>> {
        let (window, now) = (self.settings().calls.window, self.store.now());
        let mut callbacks = self.store.read(move |db| open(db, &Hours::read(db, window, now)?)).await?;
        callbacks.retain(|call| !call.escalation.heard && call.escalation.state != CallState::Acked);
        Ok(callbacks)
    }

    /// The call was played to the user.
    pub async fn callback_heard(&self, id: String) -> Result<()> {
        self.store.write(move |tx| amend(tx, &id, |escalation| escalation.played(tx.now))).await
    }

    pub async fn acknowledge_callback(&self, id: String) -> Result<()> {
        self.store.write(move |tx| amend(tx, &id, |escalation| escalation.acked(tx.now))).await
    }

    /// The user has asked about the task, so they know of its calls.
    pub async fn acknowledge_task(&self, task: String) -> Result<()> {
        let acknowledge = move |tx: &Tx<'_>| {
            let calls = select(tx, &format!("{OPEN} AND task = ?"), [task])?;
            calls.iter().try_for_each(|call| amend(tx, &call.id, |escalation| escalation.acked(tx.now)))
        };
        self.store.write(acknowledge).await
    }
}
