//! Opens the database at this version's schema.

use std::{fmt::Display, fs::File, path::Path, time::Duration};

use rusqlite::{Connection, OpenFlags, config::DbConfig, types::ToSqlOutput};
use rusqlite_migration::{M, Migrations};

use crate::{Error, ErrorKind, Result};

/// The version that the first of [`MIGRATIONS`] makes. No earlier one was released.
const FIRST_VERSION: u32 = 8;

/// One that has been released is never edited.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("../../migrations/0008_release_0_1_0.sql")),
    M::up(include_str!("../../migrations/0009_forgetting_and_prices.sql")),
    M::up(include_str!("../../migrations/0010_reminders.sql")),
    M::up(include_str!("../../migrations/0011_former_names.sql")),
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
    if (1..FIRST_VERSION).contains(&version) {
        let message = format!("{} is from before Wilco 0.1.0. Open it with that release first.", path.display());
        return Err(ErrorKind::Conflict.because(message));
    }
    let migrations = migrations();
    if version as usize > migrations.len() {
        let message = format!("{} was written by a newer Wilco. Upgrade to open it.", path.display());
        return Err(ErrorKind::Conflict.because(message));
    }
    if (version as usize) < migrations.len() {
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
    Migrations::new(migrations).to_latest(&mut connection).map_err(|cause| unusable(path, cause))?;
    Ok(connection)
}

/// One for each version, since the library counts them.
fn migrations() -> Vec<M<'static>> {
    (1..FIRST_VERSION).map(|_| M::up("")).chain(MIGRATIONS.iter().cloned()).collect()
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    ErrorKind::Failed
        .because(format!("{} If it is damaged, `wilco restore` brings a backup back.", Error::disk(path, cause)))
}

/// A consistent copy, also of a database that is in use.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let vacuum = || {
        let source = Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        source.busy_timeout(LOCK_PATIENCE)?;
        // To SQLite a file that was cut down to nothing is a new database.
        source.query_row("SELECT count(*) FROM audit WHERE 0", [], |_| Ok(()))?;
        let name = rusqlite::types::ValueRef::Text(to.as_os_str().as_encoded_bytes());
        source.execute("VACUUM INTO ?", [ToSqlOutput::Borrowed(name)])
    };
    vacuum().map_err(|cause| {
        let advice = "Check the free space; if the database is damaged, restore an earlier backup.";
        ErrorKind::Failed.because(format!("Could not copy {}: {cause}. {advice}", from.display()))
    })?;
    File::open(to).and_then(|file| file.sync_all()).map_err(|cause| Error::disk(to, cause))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_migrations_apply_to_an_empty_database() {
        Migrations::new(migrations()).validate().unwrap();
    }

    #[test]
    fn a_database_is_refused_untouched_if_it_is_too_new_or_too_old_or_cannot_be_backed_up() {
        for (version, expected) in [(999, "newer Wilco"), (7, "before Wilco 0.1.0"), (8, "no room")] {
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
