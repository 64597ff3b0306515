//! The brain's handle on the daemon. It can read and propose; it cannot act or consent.

use crate::{
    Daemon, Result,
    audit::Actor,
    cards::{self, Card, Subject},
    ledger::{self, Today},
    projects::Project,
    tasks::{self, MergeRefusal, NewTask, Order, Review, Task},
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

    pub async fn task(&self, id: String) -> Result<Task> {
        self.0.task(id).await
    }

    pub async fn review(&self, task: String) -> Result<Review> {
        self.0.review(task).await
    }

    pub async fn propose_order(&self, task: String, order: Order) -> Result<Card> {
        self.0.propose_order(task, order).await
    }

    /// No words can merge. That it was asked for goes on record.
    pub async fn refuse_spoken_merge(&self, task: Option<String>) -> Result<()> {
        self.0.record_refused_merge(task, MergeRefusal::Spoken, Actor::user("call")).await
    }

    /// Asks the daemon to look at git. Only what it finds there can change the task.
    pub async fn check_merged(&self, task: String) -> Result<Task> {
        self.0.confirm_merged(task).await
    }
}
