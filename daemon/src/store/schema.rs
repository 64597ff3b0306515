//! Opens the database at this version's schema.

use std::{fmt::Display, path::Path, time::Duration};

use rusqlite::{Connection, config::DbConfig};
use rusqlite_migration::{M, Migrations};

use crate::{Error, ErrorKind, Result};

/// One that has been released is never edited.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../../migrations/0001_initial.sql")),
    M::up(include_str!("../../migrations/0002_hot_words.sql")),
    M::up(include_str!("../../migrations/0003_execution.sql")),
    M::up(include_str!("../../migrations/0004_review.sql")),
    M::up(include_str!("../../migrations/0005_events.sql")),
    M::up(include_str!("../../migrations/0006_supply.sql")),
    M::up(include_str!("../../migrations/0007_devices.sql")),
    M::up(include_str!("../../migrations/0008_control.sql")),
    M::up(include_str!("../../migrations/0009_forgetting_and_prices.sql")),
];
/// Before this version, deleted content stayed in the file.
const CLEARS_WHAT_IT_DELETES: u32 = 9;
const SMALLEST_PAGE: u64 = 512;
/// Another program, such as a backup tool, may hold the lock for a while.
pub const LOCK_PATIENCE: Duration = Duration::from_secs(60);

/// Creates or migrates it. `before_migrating` is told whether it is new. If that fails, or the database is damaged or a
/// newer version's, nothing is written.
pub fn open(path: &Path, before_migrating: impl FnOnce(bool) -> Result<()>) -> Result<Connection> {
    let failed = |cause: rusqlite::Error| unusable(path, cause);
    // SQLite would take a file of a few bytes for a new database, and delete its log.
    let [length, logged] = ["db", "db-wal"].map(|end| path.with_extension(end).metadata().map_or(0, |file| file.len()));
    if (length < SMALLEST_PAGE && length + logged > 0) || (logged == 0 && !length.is_multiple_of(SMALLEST_PAGE)) {
        return Err(unusable(path, "it is cut short"));
    }
    let mut connection = Connection::open(path).map_err(failed)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    // Otherwise merely closing it would fold its log into it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(failed)?;
    if version as usize > MIGRATIONS.len() {
        let message = format!("{} was written by a newer Wilco. Upgrade to open it.", path.display());
        return Err(ErrorKind::Conflict.because(message));
    }
    if (version as usize) < MIGRATIONS.len() {
        before_migrating(version == 0)?;
    }
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    // FULL, so that what was acknowledged survives a power cut as well as a crash.
    let pragmas =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;";
    connection.execute_batch(pragmas).map_err(failed)?;
    if (1..CLEARS_WHAT_IT_DELETES).contains(&version) {
        connection.execute_batch("VACUUM").map_err(failed)?;
    }
    Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|cause| unusable(path, cause))?;
    Ok(connection)
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    ErrorKind::Failed
        .because(format!("{} If it is damaged, `wilco restore` brings a backup back.", Error::disk(path, cause)))
}

#[cfg(test)]
mod tests {
    use std::fs;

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

        let [backup] = &crate::backups::list(daemon.home())[..] else { panic!("expected one backup") };
        let before = Connection::open(backup.path.join("wilco.db")).unwrap();
        let titles = crate::store::rows(&before, "SELECT title FROM obligations", [], |row| row.get::<_, String>(0));
        assert_eq!((backup.reason, titles.unwrap().len()), (crate::backups::Reason::Migration, 2));
    }

    #[test]
    fn a_newer_database_is_refused_untouched_and_so_is_an_older_one_that_cannot_be_backed_up() {
        for (version, expected) in [(999, "newer Wilco"), (1, "no room")] {
            let folder = tempfile::tempdir().unwrap();
            let files = ["wilco.db", "wilco.db-wal"].map(|name| folder.path().join(name));
            let other = Connection::open(&files[0]).unwrap();
            other.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
            other.execute_batch(&format!("PRAGMA journal_mode = WAL; PRAGMA user_version = {version}")).unwrap();
            drop(other);
            let read = || files.each_ref().map(|file| fs::read(file).unwrap());
            let before = read();
            let refusal = open(&files[0], |_| Err(ErrorKind::Failed.because("no room"))).unwrap_err();
            assert!(refusal.message.contains(expected) && read() == before, "{refusal}");
        }
    }
}
