//! The brain's handle on the daemon. It can read and propose; it cannot act or consent.

use crate::{
    Daemon, Result,
    cards::{self, Card, Subject},
    ledger::{self, Today},
    projects::Project,
    tasks::{self, NewTask, Task},
};

#[derive(Clone)]
pub struct Desk(Daemon);

impl Daemon {
    pub fn desk(&self) -> Desk {
        Desk(self.clone())
    }
}

impl Desk {
    pub async fn today(&self) -> Result<Today> {
        self.0.today().await
    }

    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.0.projects().await
    }

    /// Oldest first.
    pub async fn unfinished_tasks(&self) -> Result<Vec<Task>> {
        self.0.store.read(tasks::unfinished).await
    }

    /// Oldest first.
    pub async fn open_cards(&self) -> Result<Vec<Card>> {
        self.0.open_cards().await
    }

    pub async fn propose_note(&self, text: &str) -> Result<Card> {
        let subject = Subject::Note { text: ledger::checked_note(text)? };
        self.0.store.write(move |tx| cards::raise(tx, subject)).await
    }

    pub async fn propose_pack(&self, request: NewTask) -> Result<Card> {
        self.0.propose_pack(request).await
    }

    /// Asks the daemon to look at git. Only what it finds there can change the task.
    pub async fn check_merged(&self, task: String) -> Result<Task> {
        self.0.confirm_merged(task).await
    }
}
