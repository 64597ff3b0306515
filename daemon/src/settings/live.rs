//! Takes up changes to the settings files while Wilco runs.

use std::{sync::Arc, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use tokio::sync::watch;
use wilco_model::{Topic, rewrite};

use super::{Settings, toml_text};
use crate::{
    Home, Result, audit, blocking,
    store::{Store, Tx},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Work that belongs in the transaction in which new settings take effect.
pub(crate) type OnChange = Arc<dyn Fn(&Tx<'_>, &Settings) -> Result<()> + Send + Sync>;

/// The settings and the token as they are now.
#[derive(Clone)]
pub struct LiveSettings {
    pub(super) store: Store,
    pub(super) home: Arc<Home>,
    pub(super) token: watch::Sender<Arc<str>>,
    /// Held while a file is read, changed and written.
    pub(super) editing: Arc<tokio::sync::Mutex<()>>,
    current: watch::Sender<Arc<Settings>>,
    on_change: OnChange,
}

impl LiveSettings {
    pub(crate) fn new(store: Store, home: Arc<Home>, settings: Settings, token: String, on_change: OnChange) -> Self {
        let (current, token) = (watch::Sender::new(settings.into()), watch::Sender::new(token.into()));
        Self { store, home, token, editing: Arc::default(), current, on_change }
    }

    pub fn get(&self) -> Arc<Settings> {
        self.current.borrow().clone()
    }

    /// Masks every string in it.
    pub(crate) fn without_secrets<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        let (mut document, settings) = (json!(value), self.get());
        match rewrite(&mut document, "", &|_, text| settings.redactor.without_secrets(text)) {
            true => serde_json::from_value(document).expect("no tag or field name is a secret"),
            false => value,
        }
    }

    pub(crate) fn masked(&self, text: String) -> String {
        self.get().redactor.masked(text)
    }

    pub fn settings_changes(&self) -> watch::Receiver<Arc<Settings>> {
        self.current.subscribe()
    }

    /// Work that has begun keeps the agent that it began with.
    pub(crate) async fn reload_settings(&self) -> Result<()> {
        let home = self.home.clone();
        let redactor = self.get().redactor.clone();
        let load = move || {
            let loaded = Settings::load(&home);
            redactor.learn_from(&loaded.redactor);
            loaded.take_effect(&home);
            Ok(Settings { redactor, ..loaded })
        };
        let settings: Arc<Settings> = blocking(load).await?.into();
        let (on_change, current, new) = (self.on_change.clone(), self.current.clone(), settings.clone());
        // In one step, so that no call is judged by the new budget and the old count.
        let counted = self.store.write(move |tx| on_change(tx, &new).map(|()| drop(current.send_replace(new)))).await;
        self.current.send_replace(settings);
        self.store.announce(Topic::Settings);
        counted
    }

    /// Reads the files again once an edit has stood for a moment, since an editor may empty a file as it saves it.
    pub async fn follow_settings(self) {
        let mut last_seen = None;
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let files = [self.home.config(), self.home.secrets()];
            let seen = blocking(move || Ok(audit::digest(&files.map(|file| toml_text::read(&file))))).await.ok();
            if seen == last_seen && seen.as_ref() != Some(&self.get().source) {
                let _one_at_a_time = self.editing.lock().await;
                let _ = self.reload_settings().await;
            }
            last_seen = seen;
        }
    }
}
