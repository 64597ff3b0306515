//! SQLite, on a thread of its own.

use std::{
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    thread,
};

use jiff::Timestamp;
use rusqlite::{
    Connection, Params, Row, ToSql, Transaction, TransactionBehavior,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use rusqlite_migration::{M, Migrations};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};
use wilco_redact::Redactor;

use crate::{Clock, Error, ErrorKind, Result};

const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../migrations/0001_initial.sql")),
    M::up(include_str!("../migrations/0002_hot_words.sql")),
    M::up(include_str!("../migrations/0003_execution.sql")),
    M::up(include_str!("../migrations/0004_review.sql")),
    M::up(include_str!("../migrations/0005_events.sql")),
    M::up(include_str!("../migrations/0006_supply.sql")),
    M::up(include_str!("../migrations/0007_devices.sql")),
    M::up(include_str!("../migrations/0008_control.sql")),
];
/// Callers wait their turn when the queue is full.
const QUEUE: usize = 256;
const CACHED_STATEMENTS: usize = 64;

type Job = Box<dyn FnOnce(&mut Connection) + Send>;

#[derive(Clone)]
pub struct Store {
    jobs: mpsc::Sender<Job>,
    changes: watch::Sender<()>,
    clock: Clock,
    redactor: Redactor,
}

/// One transaction, in which everything happens at the same moment.
pub struct Tx<'a> {
    transaction: Transaction<'a>,
    pub now: Timestamp,
    pub redactor: Redactor,
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.transaction
    }
}

impl Tx<'_> {
    fn run<T>(
        connection: &mut Connection,
        clock: &Clock,
        redactor: Redactor,
        work: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<T> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let tx = Tx { transaction, now: clock(), redactor };
        let value = work(&tx)?;
        tx.transaction.commit()?;
        Ok(value)
    }

    /// Does the work and takes it back, so that nobody is asked to confirm what would be refused.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute_batch("SAVEPOINT rehearsal")?;
        let outcome = work();
        self.execute_batch("ROLLBACK TO rehearsal; RELEASE rehearsal")?;
        outcome
    }
}

impl Store {
    /// `first` tidies up after the last run, and reads what the daemon keeps in memory.
    pub fn open<T>(
        path: &Path,
        clock: Clock,
        redactor: Redactor,
        first: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut connection = Connection::open(path).map_err(|cause| Error::disk(path, cause))?;
        let version: u32 =
            connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|e| Error::disk(path, e))?;
        if version as usize > MIGRATIONS.len() {
            let path = path.display();
            return Err(
                ErrorKind::Conflict.because(format!("{path} was written by a newer Wilco. Upgrade to open it."))
            );
        }
        // Another program, such as a backup tool, may hold the lock for a while.
        connection.busy_timeout(std::time::Duration::from_secs(60))?;
        // FULL, so that what was acknowledged survives a power cut as well as a crash.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|cause| Error::disk(path, cause))?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        crate::records::projection::rebuild_if_due(&mut connection)?;
        let read_first = Tx::run(&mut connection, &clock, redactor.clone(), first)?;
        let (jobs, mut queue) = mpsc::channel::<Job>(QUEUE);
        let serve = move || {
            while let Some(job) = queue.blocking_recv() {
                // A panic costs one request, and rolls its transaction back.
                let _ = catch_unwind(AssertUnwindSafe(|| job(&mut connection)));
            }
        };
        thread::Builder::new().name("sqlite".into()).spawn(serve).map_err(|cause| Error::disk(path, cause))?;
        Ok((Self { jobs, changes: watch::Sender::new(()), clock, redactor }, read_first))
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// After a quiet write that turned out to be visible.
    pub fn announce_change(&self) {
        self.changes.send_replace(());
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(|connection| work(connection)).await
    }

    /// Commits all of `work` or none, and tells those who watch for changes. Once queued, it is not cancelled.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact(Some(self.changes.clone()), work).await
    }

    /// As [`Self::write`], for what is on no screen.
    pub async fn write_quietly<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.transact(None, work).await
    }

    async fn transact<T: Send + 'static>(
        &self,
        watchers: Option<watch::Sender<()>>,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (clock, redactor) = (self.clock.clone(), self.redactor.clone());
        self.run(move |connection| {
            let value = Tx::run(connection, &clock, redactor, work)?;
            watchers.inspect(|watchers| watchers.send_replace(()));
            Ok(value)
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        let _ = self.jobs.send(Box::new(move |connection| drop(reply.send(work(connection))))).await;
        result
            .await
            .unwrap_or_else(|_| Err(ErrorKind::Failed.because("The database request crashed. Please report it.")))
    }
}

pub fn rows<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
}

/// A column that holds a value as JSON.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0).map(Into::into).map_err(|e| rusqlite::Error::ToSqlConversionFailure(e.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}

/// A column that holds a value which serialises as one string, such as a state or a time.
pub struct Text<T>(pub T);

impl<T: Serialize> ToSql for Text<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(word_for(&self.0).into())
    }
}

impl<T: DeserializeOwned> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_value(value.as_str()?.into()).map(Text).map_err(FromSqlError::other)
    }
}

/// The string that a value serialises as.
pub fn word_for(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(word)) => word,
        other => unreachable!("only values that serialise as a string are passed, not {other:?}"),
    }
}

/// That many random hexadecimal digits.
pub fn new_id(digits: usize) -> String {
    let mut bytes = vec![0; digits / 2];
    getrandom::fill(&mut bytes).expect("every supported system has a random source");
    hex::encode(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::clock;

    #[test]
    fn the_migrations_apply_to_an_empty_database() {
        Migrations::from_slice(MIGRATIONS).validate().unwrap();
    }

    #[tokio::test]
    async fn notes_and_hot_words_from_before_the_event_ledger_open_whole() {
        let folder = tempfile::tempdir().unwrap();
        let mut old = Connection::open(folder.path().join("wilco.db")).unwrap();
        Migrations::from_slice(MIGRATIONS).to_version(&mut old, 3).unwrap();
        let at = "'2026-01-01T00:00:00Z'";
        old.execute_batch(&format!(
            "INSERT INTO obligations VALUES ('a', 'Buy 茶', {at}, NULL), ('b', 'Old', {at}, {at});
             INSERT INTO hot_words VALUES ('Tokio', 'Tokyo', {at});
             INSERT INTO cards VALUES ('c', '{{\"kind\": \"note\", \"text\": \"Unanswered\"}}', NULL, {at}, NULL)"
        ))
        .unwrap();
        let daemon = crate::Daemon::open(crate::Home::new(folder.path()), clock(), "/none".as_ref()).unwrap();
        daemon.store.write(crate::cards::expire).await.unwrap();
        let blue: Vec<_> = daemon.today().await.unwrap().blue.into_iter().map(|item| item.title).collect();
        assert_eq!(
            (blue, daemon.hot_words(None).await.unwrap()),
            (vec!["Buy 茶".into(), "Unanswered".into()], vec!["Tokio".into()])
        );
        assert_eq!(daemon.record("b".into()).await.unwrap().body.shelf(), crate::records::Shelf::Settled);
    }

    #[test]
    fn a_newer_database_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("wilco.db");
        Connection::open(&path).unwrap().pragma_update(None, "user_version", 999).unwrap();
        let before = std::fs::read(&path).unwrap();
        assert!(
            Store::open(&path, clock(), Redactor::default(), |_| Ok(())).err().unwrap().message.contains("newer Wilco")
        );
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }

    #[tokio::test]
    async fn a_failed_write_leaves_nothing_and_tells_nobody() {
        let folder = tempfile::tempdir().unwrap();
        let (store, ()) =
            Store::open(&folder.path().join("wilco.db"), clock(), Redactor::default(), |_| Ok(())).unwrap();
        let changes = store.changes();
        let failed = store.write(|tx| {
            tx.execute("INSERT INTO dismissals VALUES ('a', 'b')", [])?;
            Err::<(), _>(ErrorKind::Invalid.because("no"))
        });
        assert!(failed.await.is_err());
        assert!(store.read(|db| rows(db, "SELECT 1 FROM dismissals", [], |_| Ok(()))).await.unwrap().is_empty());
        assert!(!changes.has_changed().unwrap());
    }
}
