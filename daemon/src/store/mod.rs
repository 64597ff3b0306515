//! SQLite, on a thread of its own.

mod changes;
mod prefixes;
pub mod schema;
mod wiping;

use std::{
    cell::RefCell,
    fs::File,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
    thread,
    time::Duration,
};

use jiff::Timestamp;
use rusqlite::{
    Connection, OpenFlags, Params, Row, ToSql, Transaction, TransactionBehavior,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use tokio::sync::{OnceCell, mpsc, oneshot};
use wilco_model::{Task, TaskId, Topic, word_for};
use wilco_redact::Redactor;

use self::changes::Notices;
pub use self::{
    changes::Changes,
    prefixes::{ids_starting, the_only},
};
use crate::{Clock, ErrorKind, Result, blocking};

/// Callers wait their turn when the queue is full.
const QUEUE: usize = 256;
const CACHED_STATEMENTS: usize = 64;
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);

type Job = Box<dyn FnOnce(&mut Connection) + Send>;

#[derive(Clone)]
pub struct Store {
    path: Arc<Path>,
    /// For wiping. It stays open, since closing it would release SQLite's own locks.
    file: Arc<OnceCell<Arc<File>>>,
    jobs: mpsc::Sender<Job>,
    changes: Notices,
    clock: Clock,
    redactor: Redactor,
}

/// One transaction, in which everything happens at the same moment.
pub struct Tx<'a> {
    transaction: Transaction<'a>,
    pub now: Timestamp,
    pub redactor: Redactor,
    touched: RefCell<Vec<Topic>>,
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.transaction
    }
}

impl Tx<'_> {
    pub fn run<T>(
        connection: &mut Connection,
        clock: &Clock,
        redactor: Redactor,
        work: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<T> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let tx = Tx { transaction, now: clock(), redactor, touched: RefCell::default() };
        let value = work(&tx)?;
        tx.transaction.commit()?;
        Ok(value)
    }

    /// Has those who watch `topic` told, once this is committed.
    pub fn touch(&self, topic: Topic) {
        let mut touched = self.touched.borrow_mut();
        if !touched.contains(&topic) {
            touched.push(topic);
        }
    }

    /// Does the work and takes it back, so that nobody is asked to confirm what would be refused.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.execute_batch("SAVEPOINT rehearsal")?;
        let touched = self.touched.borrow().clone();
        let outcome = work();
        self.touched.replace(touched);
        self.execute_batch("ROLLBACK TO rehearsal; RELEASE rehearsal")?;
        outcome
    }
}

impl Store {
    /// `first` tidies up after the last run, and reads what the daemon keeps in memory.
    pub fn start<T>(
        mut connection: Connection,
        clock: Clock,
        redactor: Redactor,
        first: impl FnOnce(&Tx<'_>) -> Result<T>,
    ) -> Result<(Self, T)> {
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let read_first = Tx::run(&mut connection, &clock, redactor.clone(), first)?;
        let path = Path::new(connection.path().unwrap_or_default()).into();
        let (jobs, mut queue) = mpsc::channel::<Job>(QUEUE);
        let serve = move || {
            while let Some(job) = queue.blocking_recv() {
                // A panic costs one request, and rolls its transaction back.
                let _ = catch_unwind(AssertUnwindSafe(|| job(&mut connection)));
            }
        };
        thread::Builder::new().name("sqlite".into()).spawn(serve).map_err(|cause| {
            ErrorKind::Failed.because(format!("No thread could be started: {cause}. Close some programs."))
        })?;
        Ok((Self { path, file: Arc::default(), jobs, changes: Notices::default(), clock, redactor }, read_first))
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(|connection| work(connection)).await
    }

    /// For reading that grows with the data. It sees one moment, on a connection of its own, and holds nobody up.
    pub async fn scan<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.path.clone();
        blocking(move || {
            let mut reader = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            reader.busy_timeout(schema::LOCK_PATIENCE)?;
            work(&*reader.transaction()?)
        })
        .await
    }

    /// Folds the log into the database, so that the one file holds everything. Nothing can be written afterwards.
    pub async fn close(&self) -> Result<()> {
        self.read(|db| {
            db.busy_timeout(CLOSING_PATIENCE)?;
            Ok(db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA query_only = ON")?)
        })
        .await
    }

    /// Commits all of `work` or none. Once queued, it is not cancelled.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Tx<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (clock, redactor, changes) = (self.clock.clone(), self.redactor.clone(), self.changes.clone());
        self.run(move |connection| {
            let (value, touched) = Tx::run(connection, &clock, redactor, |tx| Ok((work(tx)?, tx.touched.take())))?;
            changes.announce(&touched);
            Ok(value)
        })
        .await
    }

    pub fn changes(&self, topics: &'static [Topic]) -> Changes {
        self.changes.watch(topics)
    }

    /// For a change to what is held only in memory.
    pub fn announce(&self, topic: Topic) {
        self.changes.announce(&[topic]);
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

/// That many random hexadecimal digits.
pub fn new_id(digits: usize) -> String {
    let mut bytes = vec![0; digits / 2];
    getrandom::fill(&mut bytes).expect("every supported system has a random source");
    hex::encode(bytes)
}

/// How a subject below `tasks` is given a way to look one up.
pub type FindTask = fn(&Connection, &TaskId) -> Result<Task>;
#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::clock;

    #[tokio::test]
    async fn only_a_committed_write_is_announced_and_only_to_those_who_watch_its_topic() {
        let folder = tempfile::tempdir().unwrap();
        let connection = schema::open(&folder.path().join("wilco.db"), |_| Ok(())).unwrap();
        let (store, ()) = Store::start(connection, clock(), Redactor::default(), |_| Ok(())).unwrap();
        let (mut changes, mut tasks) = (store.changes(&Topic::ALL), store.changes(&[Topic::Tasks]));
        let failed = store.write(|tx| {
            tx.touch(Topic::Cards);
            tx.execute("INSERT INTO dismissals VALUES ('a', 'b')", [])?;
            Err::<(), _>(ErrorKind::Invalid.because("no"))
        });
        assert!(failed.await.is_err());
        assert!(store.read(|db| rows(db, "SELECT 1 FROM dismissals", [], |_| Ok(()))).await.unwrap().is_empty());
        let write = |tx: &Tx<'_>| {
            tx.touch(Topic::Records);
            tx.rehearse(|| {
                tx.touch(Topic::Tasks);
                Ok(())
            })
        };
        store.write(write).await.unwrap();
        assert_eq!((changes.take(), tasks.take()), (vec![Topic::Records], vec![]));
    }
}
