//! What happened in a task, for the user to read. The audit chain has the same events, but only as digests.

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Daemon, Result,
    store::{Text, Tx, rows},
};

const LONGEST_LINE: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LogKind {
    State,
    Setup,
    Verify,
    /// The agent's own words.
    Said,
    Allowed,
    Asked,
    Refused,
    Steered,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LogLine {
    #[ts(type = "string")]
    pub at: Timestamp,
    pub kind: LogKind,
    pub text: String,
}

pub fn append(tx: &Tx<'_>, task: &str, kind: LogKind, text: &str) -> Result<()> {
    let text = tx.redactor.masked(text.to_owned());
    let kept = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let text = if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() };
    tx.prepare_cached("INSERT INTO task_log VALUES (?, ?, ?, ?)")?.execute(params![
        task,
        Text(tx.now),
        Text(kind),
        text
    ])?;
    Ok(())
}

impl Daemon {
    /// The latest `limit` lines or else all, oldest first.
    pub async fn task_log(&self, id: String, limit: Option<u32>) -> Result<Vec<LogLine>> {
        let read = |row: &Row<'_>| {
            let (Text(at), Text(kind)) = (row.get("at")?, row.get("kind")?);
            Ok(LogLine { at, kind, text: row.get("text")? })
        };
        let sql = "SELECT * FROM task_log WHERE task = ? ORDER BY rowid DESC LIMIT ?";
        let newest_first = move |db: &rusqlite::Connection| {
            rows(db, sql, params![super::find(db, &id)?.id, limit.map_or(-1, i64::from)], read)
        };
        Ok(self.store.scan(newest_first).await?.into_iter().rev().collect())
    }
}
