//! The brain's handle on the daemon. It can read and propose; it cannot act or consent.

use std::sync::Arc;

use tokio::sync::watch;
use wilco_agents::reasoning::Cage;

use crate::{
    Daemon, Result,
    audit::Actor,
    cards::Card,
    costs::{Purpose, Used},
    grounding::Manifest,
    ledger::{self, Today},
    memory::{Context, Memory, Origin},
    projects::Project,
    records::{Body, Edit, Patch, Proposer, Query, Record, Shelf, editing, events::Batch},
    settings::{CliModel, Settings, Slot, Supply},
    supply::SlotReason,
    tasks::{self, Brief, Decision, Draft, MergeRefusal, Order, Review, Task},
};

#[derive(Clone)]
pub struct Desk(Daemon);

impl Daemon {
    pub fn desk(&self) -> Desk {
        Desk(self.clone())
    }
}

/// What the brain needs in order to reach its models, and to account for them.
impl Desk {
    pub fn settings(&self) -> Arc<Settings> {
        self.0.settings()
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes()
    }

    /// With the slot whose model it is, which is the dialog slot's after a fallback.
    pub fn supply_for(&self, slot: Slot, project: Option<&Project>) -> Option<(Slot, Supply)> {
        self.0.supply_for(slot, project)
    }

    pub async fn evaluator(&self, project: &Project) -> Result<Supply, SlotReason> {
        self.0.evaluator(Some(project)).await
    }

    pub fn cage(&self, model: &CliModel) -> Cage {
        self.0.cage(model)
    }

    pub fn may_spend_on(&self, supply: &Supply) -> Result<()> {
        self.0.may_spend_on(supply)
    }

    pub async fn record_call(&self, supply: &Supply, purpose: Purpose, used: Used) -> Result<()> {
        self.0.record_call(supply, purpose, used).await
    }
}

impl Desk {
    pub async fn today(&self) -> Result<Today> {
        self.0.today().await
    }

    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.0.projects().await
    }

    /// Those that most need the user first, and of equals the oldest.
    pub async fn unfinished_tasks(&self) -> Result<Vec<Task>> {
        self.0.store.read(tasks::most_pressing_first).await
    }

    /// Oldest first.
    pub async fn open_cards(&self) -> Result<Vec<Card>> {
        self.0.open_cards().await
    }

    /// Each entry is a record's fields. `doubtful_date` has the due dates read back.
    pub async fn propose_entries(&self, entries: Vec<Patch>, session: String, doubtful_date: bool) -> Result<Card> {
        self.0.propose_entries(entries, session, doubtful_date).await
    }

    pub async fn propose_edit(&self, edit: Edit, proposer: Proposer) -> Result<Card> {
        self.0.propose_edit(edit, proposer).await
    }

    /// A memory that is not in the user's words. Only a plain fact from a committed file is used without approval.
    pub async fn nominate_from_elsewhere(&self, mut memory: Memory) -> Result<Record> {
        if memory.source.origin == Origin::User {
            memory.source.origin = Origin::Model;
        }
        let fields = serde_json::json!(Body::Memory(memory)).as_object().cloned().unwrap_or_default();
        let body = self.0.drafted(fields).await?;
        self.0.store.write(move |tx| Ok(editing::add_all(&Batch::by_wilco(tx)?, vec![body])?.remove(0))).await
    }

    /// Newest first.
    pub async fn records(&self, shelf: Shelf) -> Result<Vec<Record>> {
        self.0.records(Query { shelf, project: None, containing: None, limit: None, offset: None }).await
    }

    /// The ids and titles of all that is stored on a subject, newest first.
    pub async fn forgettable(&self, subject: String, project: Option<String>) -> Result<Vec<(String, String)>> {
        self.0.forgettable(subject, project).await
    }

    pub async fn record(&self, id: String) -> Result<Record> {
        self.0.record(id).await
    }

    /// What the user last added or changed.
    pub async fn last_changed(&self) -> Result<Option<String>> {
        Ok(self.0.undoable().await?.pop().map(|event| event.record))
    }

    pub async fn recall(&self, subject: String, project: Option<String>) -> Result<Vec<Record>> {
        self.0.recall(subject, project).await
    }

    pub async fn context(&self, project: Option<String>, query: String) -> Result<Context> {
        self.0.context(project, query).await
    }

    pub async fn search_project(&self, project: &str, text: &str) -> Result<String> {
        self.0.search_project(project, text).await
    }

    pub async fn read_in_project(&self, project: &str, path: &str, first_line: usize) -> Result<String> {
        self.0.read_in_project(project, path, first_line).await
    }

    /// The user's wall clock.
    pub fn local_time(&self) -> jiff::civil::DateTime {
        ledger::local(self.0.store.now())
    }

    /// Null if it has never been read.
    pub async fn manifest(&self, project: &str) -> Result<Option<Manifest>> {
        self.0.manifest(project).await
    }

    /// Nothing has ever been noted, and no task begun.
    pub async fn is_blank(&self) -> Result<bool> {
        let sql = "SELECT NOT EXISTS (SELECT 1 FROM events) AND NOT EXISTS (SELECT 1 FROM cards)";
        self.0.store.read(move |db| Ok(db.query_row(sql, [], |row| row.get(0))?)).await
    }

    pub async fn propose_read_back(&self, brief: Brief) -> Result<Card> {
        self.0.propose_read_back(brief).await
    }

    pub async fn propose_plain_pack(&self, brief: Brief) -> Result<Card> {
        self.0.propose_plain_pack(brief).await
    }

    /// The job as its latest pack has it, if the user has edited that since `version`.
    pub async fn edited_brief(&self, job: String, version: u32) -> Result<Option<Brief>> {
        self.0.store.read(move |db| tasks::edited_brief(db, &job, version)).await
    }

    /// Takes back its read-back or its unsigned pack.
    pub async fn withdraw_job(&self, job: String) -> Result<()> {
        self.0.store.write(move |tx| tasks::brief::withdraw(tx, &job)).await
    }

    pub async fn briefs_to_draft(&self) -> Result<Vec<(String, Brief)>> {
        self.0.briefs_to_draft().await
    }

    pub async fn propose_drafted_pack(&self, read_back: String, draft: Draft) -> Result<Card> {
        self.0.propose_drafted_pack(read_back, draft).await
    }

    pub async fn give_up_drafting(&self, read_back: String) -> Result<bool> {
        self.0.give_up_drafting(read_back).await
    }

    pub async fn propose_hold(&self, minutes: f64) -> Result<Card> {
        self.0.propose_hold(minutes).await
    }

    /// Newest first.
    pub async fn latest_tasks(&self, most: u32) -> Result<Vec<Task>> {
        self.0.store.read(move |db| tasks::latest(db, most)).await
    }

    pub async fn keep_distilled(&self, task: String, round: u32, decisions: Vec<Decision>) -> Result<Task> {
        self.0.keep_distilled(task, round, decisions).await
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
