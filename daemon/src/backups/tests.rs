use std::fs;

use super::*;
use crate::{
    Daemon,
    restore::{Restored, restore},
    testing::{Scratch, clock, to_do, user},
};

async fn in_use(config: &str) -> Scratch {
    let scratch = Scratch::new(config);
    scratch.daemon.editor.add_records(vec![to_do("Buy 茶")], user()).await.unwrap();
    scratch
}

/// The age of each backup in days, after waiting so many hours.
async fn ages_after(scratch: &Scratch, hours: i64) -> Vec<i64> {
    scratch.wait_hours(hours);
    scratch.daemon.keep_backups().await.unwrap();
    let age = |backup: &Backup| scratch.daemon.store.now().duration_since(backup.taken_at).as_hours() / 24;
    list(scratch.daemon.home()).iter().map(age).collect()
}

#[tokio::test]
async fn one_is_taken_each_day_and_kept_for_the_retention() {
    let scratch = in_use("params.backup_retention_days = 4").await;
    assert!(ages_after(&scratch, 23).await.is_empty());
    assert_eq!((ages_after(&scratch, 1).await, ages_after(&scratch, 23).await), (vec![0], vec![0]));
    for _ in 0..6 {
        ages_after(&scratch, 24).await;
    }
    assert_eq!(ages_after(&scratch, 0).await, [4, 3, 2, 1, 0]);
}

#[tokio::test]
async fn a_clock_that_jumps_neither_empties_the_folder_nor_stops_the_backups() {
    let scratch = in_use("").await;
    for _ in 0..4 {
        ages_after(&scratch, 24).await;
    }
    assert_eq!(ages_after(&scratch, 1000 * 24).await, [1001, 1000, 0]);
    assert_eq!(ages_after(&scratch, -999 * 24).await, [2, 1, 0, -999]);
}

#[tokio::test]
async fn zero_days_takes_none_and_invalid_settings_delete_none() {
    assert!(ages_after(&in_use("params.backup_retention_days = 0").await, 48).await.is_empty());
    let scratch = in_use("[").await;
    for _ in 0..4 {
        ages_after(&scratch, 40 * 24).await;
    }
    assert_eq!(ages_after(&scratch, 0).await, [120, 80, 40, 0]);
}

#[tokio::test]
async fn a_damaged_or_newer_backup_replaces_nothing() {
    let scratch = in_use("").await;
    let other = Home::new(&scratch.folder.path().join("other"));
    drop(Daemon::open(other.clone(), clock(), "/none".as_ref()).unwrap());
    let newer =
        |path: &Path| rusqlite::Connection::open(path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let cut_short = |path: &Path| fs::File::options().write(true).open(path).unwrap().set_len(10_000).unwrap();
    let emptied = |path: &Path| fs::write(path, "").unwrap();
    for (spoil, expected) in
        [(newer as fn(&Path), "newer Wilco"), (cut_short, "earlier backup"), (emptied, "earlier backup")]
    {
        let backup = take(scratch.daemon.home(), BackupReason::Manual, clock()(), None).unwrap();
        spoil(&backup.path.join(DATABASE));
        let message = restore(&backup, &other, &other, &clock()).unwrap_err().message;
        assert!(message.contains(expected) && list(&other).is_empty() && other.database().exists(), "{message}");
    }
}

#[tokio::test]
async fn a_restore_that_was_cut_short_keeps_the_daemon_from_starting_until_it_is_run_again() {
    let scratch = in_use("").await;
    let backup = take(scratch.daemon.home(), BackupReason::Manual, clock()(), None).unwrap();
    let other = Home::new(&scratch.folder.path().join("other"));
    restore(&backup, &other, &other, &clock()).unwrap();
    fs::create_dir(other.root().join("restore.swapping")).unwrap();
    assert!(take(&other, BackupReason::Manual, clock()(), None).is_err());
    let open = || Daemon::open(other.clone(), clock(), "/none".as_ref());
    assert!(open().err().unwrap().message.contains("wilco restore"));
    restore(&backup, &other, &other, &clock()).unwrap();
    assert_eq!(open().unwrap().today().await.unwrap().blue[0].title, "Buy 茶");
}

#[tokio::test]
async fn a_database_that_has_gone_is_not_started_afresh_over_its_backups() {
    let scratch = in_use("").await;
    let other = Home::new(&scratch.folder.path().join("other"));
    take(scratch.daemon.home(), BackupReason::Manual, clock()(), Some(&other.backups())).unwrap();
    fs::write(other.database(), "").unwrap();
    assert!(Daemon::open(other, clock(), "/none".as_ref()).err().unwrap().message.contains("missing or empty"));
}

#[tokio::test]
async fn only_a_data_folder_is_restored_into_and_linked_settings_survive_the_way_back() {
    let (scratch, now) = (in_use("").await, clock());
    let at = |name| scratch.folder.path().join(name);
    take(scratch.daemon.home(), BackupReason::Manual, now(), Some(&at("usb"))).unwrap();
    let backup = find(scratch.daemon.home(), Some(&at("usb"))).unwrap();
    fs::create_dir_all(at("mine/backups")).unwrap();
    for folder in [at("mine"), backup.path.clone()] {
        assert!(
            restore(&backup, scratch.daemon.home(), &Home::new(&folder), &now)
                .unwrap_err()
                .message
                .contains("other files")
        );
    }

    let other = Home::new(&at("other"));
    restore(&backup, &other, &other, &now).unwrap();
    fs::write(at("dotfile"), "# Mine").and_then(|()| fs::remove_file(other.policy())).unwrap();
    std::os::unix::fs::symlink("../dotfile", other.policy()).unwrap();
    let Restored { replaced, unlinked, .. } = restore(&backup, &other, &other, &now).unwrap();
    restore(&replaced.unwrap(), &other, &other, &now).unwrap();
    let texts = [other.policy(), at("dotfile")].map(|file| fs::read_to_string(file).unwrap());
    assert_eq!((unlinked, texts), (vec![other.policy()], ["# Mine"; 2].map(String::from)));
}
