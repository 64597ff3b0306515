use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use wilco_model::{Record, RecordId};

use crate::{
    store::rows,
    testing::{Scratch, fields, user},
};

const WORDS: [&str; 6] =
    ["kite string", "缓存方案", "We decided on tabs", "deploy on Fridays", "blue paint tins", "the red door"];

async fn act(scratch: &Scratch, project: &str, ids: &mut Vec<RecordId>, (action, which, word): (u8, usize, usize)) {
    let (daemon, text) = (&scratch.daemon, WORDS[word]);
    let id = ids.get(which % ids.len().max(1)).cloned().unwrap_or_default();
    let (new, patch) = match action {
        0 => (json!({"kind": "obligation", "title": text}), Value::Null),
        1 => (json!({"kind": "obligation", "title": text, "focus": id, "owner": "other"}), Value::Null),
        2 => (json!({"kind": "focus", "title": text}), Value::Null),
        3 => (json!({"kind": "expectation", "title": text, "focus": id}), Value::Null),
        4 => (json!({"kind": "memory", "text": text, "about": "decision"}), Value::Null),
        5 => (json!({"kind": "memory", "text": text, "project": project}), Value::Null),
        6 => (json!({"kind": "artifact", "title": "Plan", "text": text, "project": project}), Value::Null),
        7 => (Value::Null, json!({"text": text})),
        8 => (Value::Null, json!({"title": text})),
        9 => (
            Value::Null,
            json!({"status": (["resolved", "trusted", "invalid", "forgotten", "open", "deferred"][word])}),
        ),
        10 => (Value::Null, json!({"state": "abandoned"})),
        11 => return drop(daemon.undo(None, user()).await),
        12 => return drop(daemon.forgetting.forget(id, Vec::new(), user()).await),
        _ => return daemon.memories.write_memory_files(false).await.unwrap(),
    };
    // Many of these are refused, which must leave nothing behind either.
    match new {
        Value::Null => drop(daemon.editor.change_record(id, fields(patch), user()).await),
        new => ids.extend(
            daemon.editor.add_records(vec![fields(new)], user()).await.into_iter().flatten().map(|record| record.id),
        ),
    }
    scratch.wait_hours(1);
}

/// The tables, what each word finds, and the Markdown.
async fn state(
    scratch: &Scratch,
    project: &str,
) -> (Vec<String>, Vec<Vec<Record>>, Vec<(std::path::PathBuf, Vec<u8>)>) {
    let (daemon, mut found) = (&scratch.daemon, Vec::new());
    let sql = "SELECT json_array(number, id, shelf, scope, fingerprint, record) FROM records ORDER BY number";
    let table = daemon.store.read(move |db| rows(db, sql, [], |row| row.get(0))).await.unwrap();
    for word in WORDS {
        found.push(daemon.recall(word.into(), Some(project.into())).await.unwrap());
    }
    let mut files = scratch.files();
    files.retain(|(path, _)| path.extension().is_some_and(|ending| ending == "md"));
    (table, found, files)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, failure_persistence: None, ..Default::default() })]

    #[test]
    fn rebuilding_from_the_events_equals_the_live_state(actions in prop::collection::vec((0..15_u8, 0..99_usize, 0..WORDS.len()), 1..60)) {
        let (live, rebuilt) = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let scratch = Scratch::new("");
            let (project, mut ids) = (scratch.add(&scratch.repository("shop")).await.id, Vec::new());
            for action in actions {
                act(&scratch, &project, &mut ids, action).await;
            }
            scratch.daemon.memories.write_memory_files(false).await.unwrap();
            let live = state(&scratch, &project).await;
            let spoil = "UPDATE records SET record = '{}'; INSERT INTO recall (recall) VALUES ('delete-all')";
            scratch.daemon.store.write(move |tx| Ok(tx.execute_batch(spoil)?)).await.unwrap();
            scratch.daemon.rebuild().await.unwrap();
            (live, state(&scratch, &project).await)
        });
        prop_assert_eq!(live, rebuilt);
    }
}

#[tokio::test]
async fn events_cannot_be_altered_and_a_batch_is_all_or_nothing() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let good = fields(json!({"kind": "obligation", "title": "Buy stamps"}));
    for (bad, expected) in [
        (json!({"kind": "obligation", "title": "x", "focus": "Nowhere"}), "no Focus item"),
        (json!({"kind": "obligation", "title": "x", "due": "whenever"}), "is no date"),
        (json!({"kind": "wish"}), "unknown variant"),
    ] {
        let refusal = daemon.editor.add_records(vec![good.clone(), fields(bad)], user()).await.unwrap_err();
        assert!(refusal.message.contains(expected), "{refusal}");
    }
    assert!(daemon.today().await.unwrap().blue.is_empty());
    daemon.editor.add_records(vec![good], user()).await.unwrap();
    for sql in ["UPDATE events SET body = NULL", "DELETE FROM events"] {
        assert!(
            daemon.store.write(move |tx| Ok(tx.execute(sql, [])?)).await.unwrap_err().message.contains("append-only")
        );
    }
}

#[tokio::test]
async fn undo_walks_back_one_batch_at_a_time() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let blue = async || Vec::from_iter(daemon.today().await.unwrap().blue.into_iter().map(|item| item.title));
    let added = daemon.editor.add_records(["A", "B"].map(crate::testing::to_do).into(), user()).await.unwrap();
    let first = daemon.undoable().await.unwrap()[0].batch;
    daemon.editor.change_record(added[0].id.clone(), fields(json!({"title": "C"})), user()).await.unwrap();
    daemon.editor.resolve_note(added[1].id.clone(), user()).await.unwrap();
    assert!(daemon.undo(Some(first), user()).await.unwrap_err().message.contains("changed since"));
    for expected in [&["C", "B"][..], &["A", "B"], &[]] {
        daemon.undo(None, user()).await.unwrap();
        assert_eq!(blue().await, expected);
    }
    assert!(daemon.undo(None, user()).await.unwrap_err().message.contains("nothing to undo"));
}
