//! The fault suite: nothing acknowledged is lost, nothing runs twice, and no process is orphaned.

mod clock;
mod disk;
mod kills;
mod peers;

use std::fs;

use crate::support::Wilco;

async fn expect_sound_records(wilco: &Wilco) {
    for scope in ["tasks", "ledger"] {
        // 7 is an open epoch, or one that a crash ended.
        let audit = wilco.command(&["evidence", "audit", "--scope", scope]).output().await.unwrap();
        assert!(matches!(audit.status.code(), Some(0 | 7)), "{audit:?}");
    }
    let backup = wilco.run(&["backup"]).await["path"].take();
    let copy = wilco.user.path().join("checked");
    wilco.run(&["restore", backup.as_str().unwrap(), "--into", copy.to_str().unwrap()]).await;
    assert!(!fs::read_to_string(wilco.home().join("logs/wilco.log")).unwrap().contains("crashed"));
}
