//! The four zones. They are computed from notes, tasks and open cards, and never stored.

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Daemon, Result,
    cards::{self, Subject},
    store::{Text, rows},
    tasks,
};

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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Note,
    Task,
    Card,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TodayItem {
    pub id: String,
    pub kind: ItemKind,
    pub title: String,
    pub detail: Option<String>,
    #[ts(type = "string")]
    pub created_at: Timestamp,
}

fn compute(db: &Connection) -> Result<Today> {
    let blue = rows(db, "SELECT * FROM obligations WHERE resolved_at IS NULL ORDER BY created_at, rowid", [], |row| {
        let Text(created_at) = row.get("created_at")?;
        Ok(TodayItem { id: row.get("id")?, kind: ItemKind::Note, title: row.get("title")?, detail: None, created_at })
    })?;
    let mut today = Today { blue, ..Today::default() };
    let cards = cards::open(db)?;
    let on_a_card: Vec<String> = cards.iter().filter_map(|card| card.subject.task().map(str::to_owned)).collect();
    for card in cards {
        let detail = Some(match card.subject {
            Subject::Note { .. } => "A note to confirm".to_owned(),
            Subject::Pack { pack } => format!("{}: a decision pack to sign", pack.project_name),
            Subject::Approval { project_name, .. } => format!("{project_name}: the agent asks for approval"),
            Subject::Hold { project_name, .. } => format!("{project_name}: it needs your sign-off to go on"),
            Subject::Order { project_name, .. } => format!("{project_name}: something that you said, to confirm"),
            Subject::Merge { .. } => continue,
        });
        today.orange.push(TodayItem {
            id: card.id,
            kind: ItemKind::Card,
            title: card.title,
            detail,
            created_at: card.created_at,
        });
    }
    for task in tasks::unfinished(db)? {
        let working = task.state.is_under_way();
        // One decision is one item.
        if !working && on_a_card.contains(&task.id) {
            continue;
        }
        let state = if task.kept { "kept for a pull request" } else { task.state.in_words() };
        let detail = Some(format!("{}: {state}", task.pack.project_name));
        let item =
            TodayItem { id: task.id, kind: ItemKind::Task, title: task.pack.goal, detail, created_at: task.created_at };
        if working {
            &mut today.green
        } else if task.kept {
            &mut today.gray
        } else {
            &mut today.orange
        }
        .push(item);
    }
    Ok(today)
}

impl Daemon {
    pub async fn today(&self) -> Result<Today> {
        self.store.read(compute).await
    }
}
