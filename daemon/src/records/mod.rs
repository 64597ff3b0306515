//! Everything in the ledger and in memory is a record, and every change to one is an event.

mod events;
pub(crate) mod index;
pub(crate) mod projection;
mod table;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::Shelf;

pub use self::events::{Cause, RecordEvent};
pub(crate) use self::{
    events::{Batch, nothing_to_undo, undo},
    table::{
        all, each_version_holding, erase_versions, events_after, find, history, holding, last_sequence, latest, list,
        memory_changed_since, on, timed, twin_of, unconfirmed, under, undoable,
    },
};

/// Which records to list.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct RecordQuery {
    pub shelf: Shelf,
    /// An id or a name. Empty for what belongs to no project.
    pub project: Option<String>,
    pub containing: Option<String>,
    /// Without it, all of them.
    pub limit: Option<u32>,
    /// How many of the newest to pass over.
    pub offset: Option<u32>,
}
