//! The daily backup, and how long backups are kept.

use std::{path::PathBuf, time::Duration};

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;

use super::{PARTIAL, Reason, files, list, take, unfinished};
use crate::{Daemon, Home, Result, audit, blocking, store::Text};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const LOOK_EVERY: Duration = Duration::from_secs(10 * 60);
/// However old, so that a long absence or a wrong clock cannot take them all.
const ALWAYS_KEPT: usize = 3;

impl Daemon {
    pub async fn run_backups(self) {
        loop {
            if let Err(error) = self.keep_backups().await {
                tracing::error!("The daily backup failed. {error}");
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    pub(super) async fn keep_backups(&self) -> Result<()> {
        let (settings, now, home) = (self.settings(), self.store.now(), self.home.clone());
        let days = settings.params.backup_retention_days;
        // A data folder's first is due a day after its first use.
        if days == 0 || self.store.read(first_use).await?.is_none_or(|at| now.duration_since(at).abs() < DAY) {
            return Ok(());
        }
        let _no_forgetting_meanwhile = self.forgetting.lock().await;
        blocking(move || {
            let is_fresh = |at| (SignedDuration::ZERO..DAY).contains(&now.duration_since(at));
            if !list(&home).iter().any(|backup| backup.reason == Reason::Daily && is_fresh(backup.taken_at)) {
                let backup = take(&home, Reason::Daily, now, None)?;
                tracing::info!("Backed up to {}.", backup.path.display());
            }
            // Invalid settings may hide a longer retention.
            if settings.problem.is_some() { Ok(()) } else { expire(&home, now, DAY * i32::from(days)) }
        })
        .await
    }
}

fn first_use(db: &Connection) -> Result<Option<Timestamp>> {
    let sql = "SELECT min(at) FROM (SELECT at FROM events WHERE sequence = 1
               UNION ALL SELECT recorded_at FROM audit WHERE scope IN (?, ?, 'local') AND sequence = 1)";
    Ok(db.query_row(sql, audit::OWN_SCOPES, |row| row.get::<_, Option<Text<_>>>(0))?.map(|at| at.0))
}

fn expire(home: &Home, now: Timestamp, life: SignedDuration) -> Result<()> {
    let old =
        list(home).into_iter().rev().skip(ALWAYS_KEPT).filter(|backup| now.duration_since(backup.taken_at) > life);
    let is_abandoned = |folder: &&PathBuf| {
        let changed = folder.metadata().and_then(|folder| folder.modified()).ok().and_then(|at| at.try_into().ok());
        changed.is_some_and(|at| now.duration_since(at) > DAY)
    };
    unfinished(home).iter().filter(is_abandoned).try_for_each(|folder| files::remove(folder))?;
    old.into_iter().try_for_each(|backup| {
        // Half a backup must not look like one.
        let doomed = backup.path.with_added_extension(PARTIAL);
        files::rename(&backup.path, &doomed).and_then(|()| files::remove(&doomed))
    })
}
