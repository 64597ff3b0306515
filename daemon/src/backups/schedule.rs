//! The daily backup, and how long backups are kept.

use std::{path::PathBuf, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{BackupReason, PARTIAL, files, list, take, unfinished};
use crate::{Home, Result, audit, blocking, settings::Settings, store::Store};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// However old, so that a long absence or a wrong clock cannot take them all.
const ALWAYS_KEPT: usize = 3;

/// `forgetting` is the lock of hard forgets.
pub async fn take_if_due(
    store: &Store,
    home: Arc<Home>,
    settings: Arc<Settings>,
    forgetting: &tokio::sync::Mutex<()>,
) -> Result<()> {
    let now = store.now();
    let days = settings.params.backup_retention_days;
    // A data folder's first is due a day after its first use.
    if days == 0 || store.read(audit::first_entry_at).await?.is_none_or(|at| now.duration_since(at).abs() < DAY) {
        return Ok(());
    }
    let _no_forgetting_meanwhile = forgetting.lock().await;
    blocking(move || {
        let is_fresh = |at| (SignedDuration::ZERO..DAY).contains(&now.duration_since(at));
        if !list(&home).iter().any(|backup| backup.reason == BackupReason::Daily && is_fresh(backup.taken_at)) {
            let backup = take(&home, BackupReason::Daily, now, None)?;
            tracing::info!("Backed up to {}.", backup.path.display());
        }
        // Invalid settings may hide a longer retention.
        if settings.problem.is_some() { Ok(()) } else { expire(&home, now, DAY * i32::from(days)) }
    })
    .await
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
