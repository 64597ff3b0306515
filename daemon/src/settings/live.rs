//! Takes up changes to the settings files while Wilco runs.

use std::{sync::Arc, time::Duration};

use tokio::sync::watch;

use super::{Settings, toml_text};
use crate::{Daemon, Result, audit, blocking};

const LOOK_EVERY: Duration = Duration::from_secs(1);

impl Daemon {
    pub fn settings_changes(&self) -> watch::Receiver<Arc<Settings>> {
        self.settings.subscribe()
    }

    /// Work that has begun keeps the agent that it began with.
    pub(crate) async fn reload_settings(&self) -> Result<()> {
        let home = self.home.clone();
        let redactor = self.settings().redactor.clone();
        let load = move || {
            let loaded = Settings::load(&home);
            redactor.learn_from(&loaded.redactor);
            loaded.take_effect(&home);
            Ok(Settings { redactor, ..loaded })
        };
        let (settings, totals): (Arc<Settings>, _) = (blocking(load).await?.into(), self.totals.clone());
        let (all, new) = (self.settings.clone(), settings.clone());
        // In one step, so that no call is judged by the new budget and the old count.
        let counted = self.store.write(move |tx| totals.follow(tx, &new).map(|()| drop(all.send_replace(new)))).await;
        counted.inspect_err(|_| drop(self.settings.send_replace(settings)))
    }

    /// Reads the files again once an edit has stood for a moment, since an editor may empty a file as it saves it.
    pub async fn follow_settings(self) {
        let mut last_seen = None;
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let files = [self.home.config(), self.home.secrets()];
            let seen = blocking(move || Ok(audit::digest(&files.map(|file| toml_text::read(&file))))).await.ok();
            if seen == last_seen && seen.as_ref() != Some(&self.settings().source) {
                let _one_at_a_time = self.editing_settings.lock().await;
                let _ = self.reload_settings().await;
            }
            last_seen = seen;
        }
    }
}
