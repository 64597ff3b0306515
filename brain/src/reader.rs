//! The brain's handle on the model for understanding, and what the titles of things mean.
//!
//! Those meanings are kept in memory only, so that a hard forget has nothing more to erase.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Duration,
};

use futures_util::future::BoxFuture;
use wilco_daemon::BrainAccess;
use wilco_model::{Result, Shelf, Topic};

use crate::understanding::Reading;

/// Of each shelf, only the newest so many are found by meaning. All are found by their words.
pub const MOST_BY_MEANING: u32 = 2000;
/// Closed tasks and settled to-dos can be asked about until so many newer ones have followed.
pub const MOST_PAST: u32 = 30;
/// A turn waits for the meanings of at most so many things that are too new to have one.
const MOST_AWAITED: usize = 6;
const REST: Duration = Duration::from_secs(1);

/// Each gives None if the model failed, which leaves the documented phrases.
pub trait Reader: Send + Sync {
    fn read(&self, text: String, names_a_project: bool) -> BoxFuture<'static, Option<Reading>>;

    /// One that is not awaited gives way to speech.
    fn meaning(&self, text: String, is_awaited: bool) -> BoxFuture<'static, Option<Vec<f32>>>;
}

#[derive(Clone, Default)]
pub struct Meanings {
    reader: Arc<OnceLock<Box<dyn Reader>>>,
    known: Arc<Mutex<HashMap<String, Arc<[f32]>>>>,
}

impl Meanings {
    pub fn take(&self, reader: Box<dyn Reader>) {
        self.reader.get_or_init(|| reader);
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, Arc<[f32]>>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn read(&self, text: &str, names_a_project: bool) -> Option<Reading> {
        self.reader.get()?.read(text.to_owned(), names_a_project).await
    }

    pub async fn of(&self, text: &str) -> Option<Vec<f32>> {
        self.reader.get()?.meaning(text.to_owned(), true).await
    }

    /// For each title, in order. The first that are not known yet are waited for.
    pub async fn of_titles(&self, titles: Vec<&str>) -> Vec<Option<Arc<[f32]>>> {
        let unknown = {
            let known = self.known();
            Vec::from_iter(titles.iter().copied().filter(|title| !known.contains_key(*title)).take(MOST_AWAITED))
        };
        for title in unknown {
            let Some(meaning) = self.of(title).await else { break };
            self.known().insert(title.to_owned(), meaning.into());
        }
        let known = self.known();
        titles.into_iter().map(|title| known.get(title).cloned()).collect()
    }

    /// Never returns.
    pub async fn follow(&self, access: &BrainAccess) {
        let mut changes = access.changes(&[Topic::Records, Topic::Tasks]);
        loop {
            let titles = titles(access).await.unwrap_or_default();
            self.known().retain(|title, _| titles.contains(title));
            for title in titles {
                let Some(reader) = self.reader.get().filter(|_| !self.known().contains_key(&title)) else { continue };
                if let Some(meaning) = reader.meaning(title.clone(), false).await {
                    self.known().insert(title, meaning.into());
                }
            }
            tokio::time::sleep(REST).await;
            changes.next().await;
        }
    }
}

async fn titles(access: &BrainAccess) -> Result<HashSet<String>> {
    let tasks = [access.unfinished_tasks().await?, access.latest_tasks(MOST_PAST).await?].concat();
    let mut titles = HashSet::from_iter(tasks.into_iter().map(|task| task.pack.goal));
    for shelf in [Shelf::Obligations, Shelf::Expectations, Shelf::Focuses, Shelf::Trusted, Shelf::Settled] {
        let most = if shelf == Shelf::Settled { MOST_PAST } else { MOST_BY_MEANING };
        titles.extend(access.latest_records(shelf, most).await?.iter().map(|record| record.body.title().to_owned()));
    }
    Ok(titles)
}
