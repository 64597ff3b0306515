//! Takes up changes to the settings files while Wilco runs.

use std::{fs, sync::Arc, time::Duration};

use tokio::sync::watch;

use super::Settings;
use crate::{Daemon, Result, blocking};

const LOOK_EVERY: Duration = Duration::from_secs(1);

impl Daemon {
    pub fn settings_changes(&self) -> watch::Receiver<Arc<Settings>> {
        self.settings.subscribe()
    }

    /// Work that has begun keeps the agent that it began with.
    pub(crate) async fn reload_settings(&self) -> Result<()> {
        let home = self.home.clone();
        let (loaded, redactor) = (blocking(move || Ok(Settings::load(&home))).await?, self.settings().redactor.clone());
        redactor.learn_from(&loaded.redactor);
        loaded.problem.iter().for_each(|problem| tracing::error!("{problem} Until then no task starts."));
        self.settings.send_replace(Settings { redactor, ..loaded }.into());
        self.store.announce_change();
        Ok(())
    }

    /// Reads the files again once an edit has stood for a moment, since an editor may empty a file as it saves it.
    pub async fn follow_settings(self) {
        let contents = async || {
            let files = [self.home.config(), self.home.secrets()];
            blocking(move || Ok(files.map(|file| fs::read(file).ok()))).await.unwrap_or_default()
        };
        let mut last_seen = contents().await;
        let mut applied = last_seen.clone();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let seen = contents().await;
            if seen == last_seen && seen != applied && self.reload_settings().await.is_ok() {
                applied.clone_from(&seen);
            }
            last_seen = seen;
        }
    }
}
