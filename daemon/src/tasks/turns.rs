//! Makes tasks take turns at what only one should do at a time.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::sync::OwnedMutexGuard;

type Queue = tokio::sync::Mutex<()>;

/// By the folder or file that is at stake.
#[derive(Clone, Default)]
pub struct Turns(Arc<Mutex<HashMap<PathBuf, Weak<Queue>>>>);

/// The turn lasts until this is dropped.
pub type Turn = OwnedMutexGuard<()>;

impl Turns {
    fn queue(&self, place: &Path) -> Arc<Queue> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, queue| queue.strong_count() > 0);
        let queue = all.get(place).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(place.to_owned(), Arc::downgrade(&queue));
        queue
    }

    pub async fn wait_for(&self, place: &Path) -> Turn {
        self.queue(place).lock_owned().await
    }

    pub fn if_free(&self, place: &Path) -> Option<Turn> {
        self.queue(place).try_lock_owned().ok()
    }
}
