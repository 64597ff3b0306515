//! The loops that keep the data folder in order.

use std::time::Duration;

use wilco_model::Topic;

use crate::{Daemon, Result, backups, clock};

/// Changes come in bursts, and the Markdown files need only the last.
const REST: Duration = Duration::from_millis(500);
const EXPIRE_MEMORY_EVERY: Duration = Duration::from_secs(3600);
const LOOK_FOR_A_BACKUP_EVERY: Duration = Duration::from_secs(10 * 60);
/// Timers stand still while the machine sleeps, and the wall clock does not.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

impl Daemon {
    /// Never returns.
    pub async fn run_upkeep(self) {
        tokio::join!(
            self.keep_memory(),
            self.keep_expiring_cards(),
            self.keep_backing_up(),
            self.terminals.keep_watching(),
            self.settings.clone().follow_settings()
        );
    }

    /// Keeps the Markdown files current, finishes an interrupted forget, and lets old candidates and audio go.
    async fn keep_memory(&self) {
        let (mut changes, mut tick) = (self.changes(&[Topic::Records]), tokio::time::interval(EXPIRE_MEMORY_EVERY));
        let mut forgets = self.erasures.forget_count();
        loop {
            let expired = tokio::select! {
                biased;
                _ = tick.tick() => self.memories.expire_candidates().await.and(self.transcripts.expire_audio().await),
                _ = changes.next() => Ok(()),
            };
            let mut forgotten = self.forgetting.finish_forgetting().await.map(drop);
            for erasure in self.erasures.erasures_after(forgets) {
                (forgets, forgotten) = (forgets + 1, forgotten.and(self.terminals.forget_prompts(erasure).await));
            }
            if let Err(error) = expired.and(forgotten).and(self.memories.write_memory_files(false).await) {
                tracing::error!(%error);
            }
            tokio::time::sleep(REST).await;
        }
    }

    async fn keep_expiring_cards(&self) {
        let mut changes = self.changes(&[Topic::Cards]);
        loop {
            let next = self.expire_cards().await.inspect_err(|error| tracing::error!(%error)).ok().flatten();
            let wait = clock::wait_until(next, self.store.now(), LONGEST_WAIT);
            let _ = tokio::time::timeout(wait, changes.next()).await;
        }
    }

    async fn keep_backing_up(&self) {
        loop {
            if let Err(error) = self.keep_backups().await {
                tracing::error!("The daily backup failed. {error}");
            }
            tokio::time::sleep(LOOK_FOR_A_BACKUP_EVERY).await;
        }
    }

    pub(crate) async fn keep_backups(&self) -> Result<()> {
        backups::take_if_due(&self.store, self.home.clone(), self.settings(), &self.forgetting.lock).await
    }
}
