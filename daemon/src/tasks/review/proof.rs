//! The settle proof: what was ready for review, so that any later drift shows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::{
    Result,
    audit::{self, Actor},
    store::Tx,
    tasks::{amend, find},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Proof {
    pub task: String,
    pub round: u32,
    pub pack_digest: String,
    /// The commit of the target that the work sits on.
    pub base: String,
    pub commit: String,
    pub tree: String,
    /// Of the checks' commands, exit codes and output.
    pub verify_digest: String,
    /// How many lines the task's log had.
    pub log_cursor: u32,
    #[ts(type = "string")]
    pub settled_at: Timestamp,
}

pub fn seal(tx: &Tx<'_>, id: &str) -> Result<()> {
    let task = find(tx, id)?;
    let proof = Proof {
        task: task.id,
        round: task.round,
        pack_digest: task.pack_digest,
        base: task.work.base.unwrap_or_default(),
        commit: task.commit.unwrap_or_default(),
        tree: task.work.tree,
        verify_digest: audit::digest(&task.work.verify),
        log_cursor: tx.query_row("SELECT count(*) FROM task_log WHERE task = ?", [id], |row| row.get(0))?,
        settled_at: tx.now,
    };
    audit::append(tx, audit::TASKS, &Actor::daemon(), "settle_proof", json!(proof))?;
    amend(tx, id, |task| task.work.proof = Some(proof)).map(drop)
}
