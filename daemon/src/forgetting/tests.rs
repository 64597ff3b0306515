use std::{fs, path::PathBuf};

use serde_json::json;
use wilco_model::Shelf;

use super::*;
use crate::{
    Daemon, Home,
    backups::{self, BackupReason},
    restore,
    tasks::NewTask,
    testing::{Scratch, clock, fields, to_do, user},
};

const NOWHERE: [PathBuf; 0] = [];
const SHARED: &str = "All existing tests still pass and the linter is clean";

async fn add(scratch: &Scratch, title: &str) -> RecordId {
    scratch.daemon.editor.add_records(vec![to_do(title)], user()).await.unwrap().remove(0).id
}

async fn to_dos(daemon: &Daemon) -> Vec<String> {
    daemon.today().await.unwrap().blue.into_iter().map(|item| item.title).collect()
}

fn ids(mentions: &[Mention]) -> Vec<&str> {
    let mut ids = Vec::from_iter(mentions.iter().map(|mention| mention.id.as_str()));
    ids.sort_unstable();
    ids
}

#[tokio::test]
async fn a_plan_takes_its_own_task_along_and_no_other() {
    let scratch = Scratch::new("");
    let (daemon, project) = (&scratch.daemon, scratch.add(&scratch.repository("shop")).await);
    let (mine, mut tasks) = (daemon.home().knowledge(&project.id).join("mine.md"), Vec::new());
    fs::create_dir_all(mine.parent().unwrap()).and_then(|()| fs::write(&mine, SHARED)).unwrap();
    for goal in ["Sell quokkas", "Sell kites"] {
        let request = NewTask {
            project: "shop".into(),
            goal: goal.into(),
            acceptance: vec![SHARED.into()],
            ..NewTask::default()
        };
        tasks.push(daemon.tasks.start_task(request, user()).await.unwrap());
    }
    let [other_plan, plan] =
        <[_; 2]>::try_from(daemon.brain_access().records(Shelf::Artifacts).await.unwrap()).unwrap();
    assert!(daemon.forgetting.forget_plan(plan.id.clone()).await.unwrap_err().message.contains("still working"));
    daemon.tasks.void(tasks[0].id.clone(), user()).await.unwrap();

    let listed = daemon.forgetting.forget_plan(plan.id.clone()).await.unwrap();
    let file = format!("knowledge/{}/mine.md", project.id);
    let mut others = [&*tasks[1].id, &other_plan.id, &file];
    others.sort_unstable();
    assert_eq!((ids(&listed.elsewhere), listed.task.as_ref()), (others.to_vec(), Some(&tasks[0].id)));
    assert_eq!(ids(&daemon.forgetting.forget(plan.id, Vec::new(), user()).await.unwrap().kept), others);
    assert_eq!(scratch.files_holding("quokka"), NOWHERE);
    assert_eq!(daemon.tasks.task(tasks[1].id.clone()).await.unwrap().pack_digest, tasks[1].pack_digest);
    assert_eq!(
        (daemon.record(other_plan.id.clone()).await.unwrap(), &*fs::read_to_string(mine).unwrap()),
        (other_plan, SHARED)
    );
}

#[tokio::test]
async fn a_twin_and_a_quotation_stay_unless_they_are_chosen() {
    const SAID: &str = "Ring the clinic about the biopsy";
    for is_chosen in [false, true] {
        let scratch = Scratch::new("");
        let quoting = format!("Tell Ada: {SAID}.");
        let [first, twin, quotation] =
            [add(&scratch, SAID).await, add(&scratch, SAID).await, add(&scratch, &quoting).await];
        let listed = scratch.daemon.forgetting.forget_plan(first.clone()).await.unwrap().elsewhere;
        assert!(listed.len() == 2 && ids(&listed).contains(&&*twin) && ids(&listed).contains(&&*quotation));
        let also = Vec::from_iter([twin, quotation].iter().filter(|_| is_chosen).map(ToString::to_string));
        scratch.daemon.forgetting.forget(first, also, user()).await.unwrap();
        let expected = if is_chosen { vec!["Tell Ada: [forgotten]."] } else { vec![SAID, &quoting] };
        assert_eq!(to_dos(&scratch.daemon).await, expected);
        assert_eq!(scratch.files_holding("biopsy").is_empty(), is_chosen);
    }
}

#[tokio::test]
async fn it_leaves_the_backups_and_no_restore_brings_it_back() {
    let scratch = Scratch::new("");
    let (daemon, home, at) = (&scratch.daemon, scratch.daemon.home(), |name| scratch.folder.path().join(name));
    let memory = fields(json!({"kind": "memory", "text": "Our supplier is Zanzibarite"}));
    let id = daemon.editor.add_records(vec![memory, to_do("Buy tea")], user()).await.unwrap().remove(0).id;
    daemon
        .transcripts
        .save_exchange("s".into(), 1, json!({"user": "Who?", "heard": "Our supplier is Zanzibarite."}))
        .await
        .unwrap();
    let [own, outside] =
        [None, Some(at("usb"))].map(|to| backups::take(home, BackupReason::Manual, clock()(), to.as_deref()).unwrap());

    assert_eq!(
        daemon.forgetting.forget(id, Vec::new(), user()).await.unwrap().copies,
        std::slice::from_ref(&outside.path)
    );
    assert_eq!(scratch.files_holding("zanzibar"), NOWHERE);
    for (backup, name) in [(own, "a"), (outside, "b")] {
        let other = Home::new(&at(name));
        restore::restore(&backup, home, &other, &clock()).unwrap();
        assert!(!fs::read(other.database()).unwrap().windows(8).any(|bytes| bytes.eq_ignore_ascii_case(b"zanzibar")));
        assert_eq!(to_dos(&Daemon::open(other, clock(), "/none".as_ref()).unwrap()).await, ["Buy tea"]);
    }
}

#[tokio::test]
async fn no_copy_stays_behind_in_a_page_that_a_row_has_moved_from() {
    let scratch = Scratch::new("");
    let (daemon, mut seed) = (&scratch.daemon, 1_usize);
    let mut below = |limit: usize| {
        seed = seed * 48_271 % 2_147_483_647;
        seed % limit
    };
    let text = |n: usize, length| format!("Marker{n}zq {}", "x".repeat(length));
    let entries = Vec::from_iter((0..50).map(|n| to_do(&text(n, below(300)))));
    let all = daemon.editor.add_records(entries, user()).await.unwrap();
    for _ in 0..200 {
        let n = below(all.len());
        daemon
            .editor
            .change_record(all[n].id.clone(), fields(json!({"title": text(n, below(900))})), user())
            .await
            .unwrap();
    }
    for (n, record) in all.into_iter().enumerate().step_by(3) {
        daemon.forgetting.forget(record.id, Vec::new(), user()).await.unwrap();
        assert_eq!(scratch.files_holding(&format!("marker{n}zq")), NOWHERE, "{n}");
    }
    let check = |db: &Connection| Ok(db.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))?);
    assert_eq!(daemon.store.scan(check).await.unwrap(), "ok");
}

#[tokio::test]
async fn only_what_has_every_word_is_found_even_if_it_was_undone() {
    let scratch = Scratch::new("");
    for title in ["The starter plan is free", "The team plan costs ten", "Parties are on Fridays"] {
        add(&scratch, title).await;
    }
    scratch.daemon.undo(None, user()).await.unwrap();
    for (subject, expected) in
        [("the enterprise plan", 0), ("the team plans", 1), ("the plan", 2), ("a party", 1), ("it", 0)]
    {
        assert_eq!(
            scratch.daemon.forgetting.forgettable(subject.into(), None).await.unwrap().len(),
            expected,
            "{subject}"
        );
    }
}
