//! What memory needs done in the background.

use std::time::Duration;

use jiff::SignedDuration;

use super::{Memory, MemoryStatus};
use crate::{
    Daemon, Result,
    records::{self, Body, Record, Shelf, events::Batch},
    store::Tx,
};

const CANDIDATE_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Changes come in bursts, and the files need only the last.
const REST: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_secs(3600);

impl Daemon {
    /// Keeps the Markdown files current, finishes an interrupted forget, and lets old candidates and audio go.
    pub async fn run_upkeep(self) {
        let (mut changes, mut tick) = (self.changes(), tokio::time::interval(TICK));
        loop {
            let outcome = tokio::select! {
                biased;
                _ = tick.tick() => self.expire_candidates().await.and(self.expire_audio().await),
                _ = changes.changed() => Ok(()),
            };
            if let Err(error) = outcome.and(self.finish_forgetting().await).and(self.write_memory_files(false).await) {
                tracing::error!(%error);
            }
            tokio::time::sleep(REST).await;
        }
    }

    pub(super) async fn expire_candidates(&self) -> Result<()> {
        let expire = |tx: &Tx<'_>| {
            let batch = Batch::by_wilco(tx)?;
            for Record { id, updated_at, body, .. } in records::on(tx, Shelf::Candidates)? {
                if let Body::Memory(memory) = body
                    && tx.now.duration_since(updated_at) > CANDIDATE_LIFE
                {
                    batch.put(&id, Body::Memory(Memory { status: MemoryStatus::Forgotten, ..memory }))?;
                }
            }
            Ok(())
        };
        self.store.write_quietly(expire).await
    }
}
