//! Memory. M0 is the user's profile and hot words, M1 what is known of a project, and M2 its artifacts.
//! M3, the current session, is the brain's history.

pub(crate) mod artifacts;
mod context;
mod erasure;
pub(crate) mod files;
mod hot_words;
mod nomination;
pub(crate) mod quotations;
#[cfg(test)]
mod tests;
pub(crate) mod trust;

use std::sync::Arc;

use jiff::SignedDuration;
use wilco_model::{Memory, MemoryStatus, Record, RecordBody, Shelf};

pub use self::{
    context::TurnContext,
    erasure::{Erasure, Erasures},
    nomination::Said,
    trust::kind_of,
};
use crate::{
    Home, Result,
    records::{self, Batch},
    settings::LiveSettings,
    store::{Store, Tx},
};

const CANDIDATE_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What Wilco remembers, as it is recalled, nominated and written out.
#[derive(Clone)]
pub struct Memories {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) erasures: Erasures,
    pub(crate) open_notes: Arc<std::sync::Mutex<context::OpenNotes>>,
    /// The last event that the Markdown files reflect.
    pub(crate) memory_files: Arc<tokio::sync::Mutex<i64>>,
}

impl Memories {
    pub(crate) async fn expire_candidates(&self) -> Result<()> {
        let expire = |tx: &Tx<'_>| {
            let batch = Batch::by_wilco(tx)?;
            for Record { id, updated_at, body, .. } in records::on(tx, Shelf::Candidates)? {
                if let RecordBody::Memory(memory) = body
                    && tx.now.duration_since(updated_at) > CANDIDATE_LIFE
                {
                    batch.put(&id, RecordBody::Memory(Memory { status: MemoryStatus::Forgotten, ..memory }))?;
                }
            }
            Ok(())
        };
        self.store.write(expire).await
    }
}
