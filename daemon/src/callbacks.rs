//! The outbox of reasons to call the user. An entry is written in the transaction of the change that causes it.

use rusqlite::{Connection, params};

use crate::{
    Daemon, Result,
    cards::{self, Card},
    store::{Text, Tx, new_id, rows, word_for},
    tasks::{self, Task, TaskState},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Callback {
    pub id: String,
    pub task: Task,
    /// Set when the call is for an approval rather than for the task's state.
    pub card: Option<Card>,
}

impl Callback {
    pub fn reason(&self) -> String {
        if self.card.is_some() { "approval".to_owned() } else { word_for(&self.task.state) }
    }

    fn rank(&self) -> u8 {
        match (self.task.state, &self.card) {
            (TaskState::Blocked | TaskState::PausedStepBoundary, None) => 0,
            (TaskState::Failed, None) => 1,
            (_, Some(_)) => 2,
            (TaskState::ReadyForReview, None) => 3,
            _ => 4,
        }
    }
}

pub(crate) fn enqueue(tx: &Tx<'_>, task: &str, card: Option<&str>) -> Result<()> {
    let values = params![new_id(16), task, card, Text(tx.now)];
    tx.execute("INSERT INTO callbacks VALUES (?1, ?2, ?3, 'pending', ?4, ?4)", values)?;
    Ok(())
}

/// The task has left the state that its callback was about.
pub(crate) fn resolve_for_task(tx: &Tx<'_>, task: &str) -> Result<()> {
    resolve(tx, "task = ? AND card IS NULL", task)
}

pub(crate) fn resolve_for_card(tx: &Tx<'_>, card: &str) -> Result<()> {
    resolve(tx, "card = ?", card)
}

fn resolve(tx: &Tx<'_>, condition: &str, id: &str) -> Result<()> {
    let open = "state IN ('pending', 'notified', 'acked')";
    let sql = format!("UPDATE callbacks SET state = 'resolved', updated_at = ? WHERE {open} AND {condition}");
    tx.execute(&sql, params![Text(tx.now), id])?;
    Ok(())
}

fn pending(db: &Connection) -> Result<Vec<Callback>> {
    let sql = "SELECT id, task, card FROM callbacks WHERE state = 'pending' ORDER BY rowid";
    let mut callbacks = Vec::new();
    for (id, task, card) in rows::<(String, String, Option<String>)>(db, sql, [], |row| row.try_into())? {
        let card = card.map(|card| cards::find(db, &card)).transpose()?.map(|(card, _)| card);
        callbacks.push(Callback { id, task: tasks::find(db, &task)?, card });
    }
    callbacks.sort_by_key(Callback::rank);
    Ok(callbacks)
}

impl Daemon {
    /// The calls that nobody has heard or acknowledged, most urgent first.
    pub async fn pending_callbacks(&self) -> Result<Vec<Callback>> {
        self.store.read(pending).await
    }

    /// The call was played to the user.
    pub async fn callback_heard(&self, id: String) -> Result<()> {
        self.advance_callback(
            "UPDATE callbacks SET state = 'notified', updated_at = ? WHERE id = ? AND state = 'pending'",
            id,
        )
        .await
    }

    pub async fn acknowledge_callback(&self, id: String) -> Result<()> {
        let sql =
            "UPDATE callbacks SET state = 'acked', updated_at = ? WHERE id = ? AND state IN ('pending', 'notified')";
        self.advance_callback(sql, id).await
    }

    async fn advance_callback(&self, sql: &'static str, id: String) -> Result<()> {
        self.store.write(move |tx| Ok(tx.execute(sql, params![Text(tx.now), id]).map(drop)?)).await
    }
}
