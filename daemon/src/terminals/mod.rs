//! Agents that the user runs in their own terminals. Their hooks and MCP servers report here, and wait here for answers.
//!
//! Only cards are stored. The rest lasts no longer than the connections that it is about, so it is kept in memory.

mod answers;
pub mod connecting;
mod events;
mod open;
#[cfg(test)]
mod tests;
mod waits;
mod watching;
mod wording;

use std::sync::{Arc, Mutex, PoisonError};

use wilco_model::{OpenTerminals, Topic};

use self::open::Open;
use crate::{
    Home, Result, cards,
    memory::Erasure,
    settings::{LiveSettings, Settings},
    store::{Store, Tx},
};

#[derive(Clone)]
pub struct Terminals {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    /// Changed only within a transaction, so that it keeps in step with the cards.
    pub(crate) open: Arc<Mutex<Open>>,
}

/// Nothing waits on the cards of an earlier run.
pub(crate) fn withdraw_all(tx: &Tx<'_>) -> Result<()> {
    cards::withdraw(tx, |subject| subject.terminal().is_some())
}

impl Terminals {
    fn lock(&self) -> std::sync::MutexGuard<'_, Open> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those who watch the terminals are told only if something that they can see has changed.
    fn change_within<T>(&self, tx: &Tx<'_>, work: impl FnOnce(&mut Open, &Settings) -> Result<T>) -> Result<T> {
        let mut open = self.lock();
        // An error rolls the cards back, so it must leave this as it was too.
        let mut changed = open.clone();
        let outcome = work(&mut changed, &self.settings.get())?;
        if changed.listed() != open.listed() {
            tx.touch(Topic::Terminals);
        }
        *open = changed;
        Ok(outcome)
    }

    async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx<'_>, &mut Open, &Settings) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let own = self.clone();
        self.store.write(move |tx| own.change_within(tx, |open, settings| work(tx, open, settings))).await
    }

    pub fn list(&self) -> OpenTerminals {
        self.lock().listed()
    }

    /// After a hard forget, no terminal shows a prompt that holds the words.
    pub(crate) async fn forget_prompts(&self, erasure: Arc<Erasure>) -> Result<()> {
        self.change(move |_, open, _| {
            open.sessions.iter_mut().for_each(|session| drop(session.asked.take_if(|asked| erasure.touches(asked))));
            Ok(())
        })
        .await
    }

    /// While the user is away, every prompt and finished turn calls at once, and hooks may hold a terminal.
    pub async fn set_away(&self, is_away: bool) -> Result<()> {
        self.change(move |tx, open, settings| open.set_away(tx, is_away, settings)).await
    }
}
