//! The ledger and memory: listing, undo, export, Today and the briefing.

use rusqlite::Connection;
use wilco_model::{Language, Record, RecordId, Topic};

use crate::{
    Daemon, Result,
    audit::Actor,
    briefing::{self, News},
    cards, export, projects,
    records::{self, RecordQuery},
    today::{self, Today},
};

const MOST_FOUND: usize = 200;

impl Daemon {
    /// Newest first.
    pub async fn records(&self, mut query: RecordQuery) -> Result<Vec<Record>> {
        if let Some(name) = query.project.as_mut().filter(|name| !name.is_empty()) {
            *name = self.project(name).await?.id.to_string();
        }
        self.store.scan(move |db| records::list(db, query)).await
    }

    pub async fn record(&self, id: RecordId) -> Result<Record> {
        self.store.read(move |db| records::find(db, &id)).await
    }

    /// Every version of a record, oldest first.
    pub async fn history(&self, id: RecordId) -> Result<Vec<records::RecordEvent>> {
        self.store.read(move |db| records::history(db, &records::find(db, &id)?.id)).await
    }

    /// What [`Self::undo`] would take back.
    pub async fn undoable(&self) -> Result<Vec<records::RecordEvent>> {
        self.store.read(records::undoable).await
    }

    pub async fn undo(&self, batch: Option<i64>, actor: Actor) -> Result<Vec<records::RecordEvent>> {
        self.store.write(move |tx| records::undo(tx, batch, &actor)).await
    }

    /// What the user's profile and this one project hold on a subject.
    pub async fn recall(&self, subject: String, project: Option<String>) -> Result<Vec<Record>> {
        let recall = move |db: &Connection| {
            let project = project.map(|name| projects::find(db, &name)).transpose()?;
            records::index::recall(db, &subject, project.map(|project| project.id).as_slice())
        };
        self.store.scan(recall).await
    }

    /// Every kind of record, in every project: the best of memory first, and then the newest that hold all the words.
    pub async fn search(&self, words: String) -> Result<Vec<Record>> {
        let search = move |db: &Connection| {
            let projects = Vec::from_iter(projects::all(db)?.into_iter().map(|project| project.id));
            let mut found = records::index::recall(db, &words, &projects)?;
            found.truncate(MOST_FOUND);
            let mut others = records::holding(db, &Vec::from_iter(words.split_whitespace()), MOST_FOUND)?;
            others.retain(|other| found.iter().all(|record| record.id != other.id));
            Ok(found.into_iter().chain(others).take(MOST_FOUND).collect())
        };
        self.store.scan(search).await
    }

    /// Makes the records, the search index and the Markdown files again from the events.
    pub async fn rebuild(&self) -> Result<usize> {
        let records = self.store.write(|tx| records::projection::rebuild(tx)).await?;
        self.store.announce(Topic::Records);
        self.memories.write_memory_files(true).await.map(|()| records)
    }

    pub async fn export(&self) -> Result<export::Export> {
        let now = self.store.now();
        self.store.scan(move |db| export::everything(db, now)).await
    }

    pub async fn today(&self) -> Result<Today> {
        self.today_in(Language::En).await
    }

    pub async fn today_in(&self, language: Language) -> Result<Today> {
        let now = self.store.now();
        let (today, cards) =
            self.store.read(move |db| Ok((today::compute(db, now, language)?, cards::open(db)?))).await?;
        Ok(today.with_terminals(self.terminals.list().terminals, &cards, language))
    }

    pub async fn news(&self) -> Result<News> {
        let now = self.store.now();
        let news = self.store.read(move |db| briefing::news(db, now)).await?;
        Ok(news.with_terminals(self.terminals.list().terminals))
    }

    /// For a voice call that has just begun. None if it is not the day's first, or there is nothing to tell.
    pub async fn offer_news(&self) -> Result<Option<News>> {
        self.store.write(briefing::offer).await
    }

    /// The user has said something.
    pub async fn talked(&self) -> Result<()> {
        self.store.write(briefing::talked).await
    }

    /// Puts a green or gray item out of sight until it changes, or brings it back.
    pub async fn dismiss(&self, id: String, dismissed: bool) -> Result<()> {
        self.store.write(move |tx| today::dismiss(tx, &id, dismissed)).await
    }
}
