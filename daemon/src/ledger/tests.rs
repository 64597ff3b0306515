use serde_json::{Value, json};
use wilco_model::{Answer, CardOutcome, Edit, Record, RecordId, Shelf, Subject};

use crate::{
    Result,
    editing::Proposer,
    testing::{Scratch, fields, to_do, user},
};

impl Scratch {
    async fn enter(&self, entry: Value) -> RecordId {
        self.daemon.editor.add_records(vec![fields(entry)], user()).await.unwrap().remove(0).id
    }

    async fn change(&self, id: &str, patch: Value) -> Result<Record> {
        self.daemon.editor.change_record(id.into(), fields(patch), user()).await
    }

    /// Such as "gray", or "gray, dismissed".
    async fn zone(&self, id: &str) -> String {
        let today = json!(self.daemon.today().await.unwrap());
        let items = today
            .as_object()
            .unwrap()
            .iter()
            .flat_map(|(zone, items)| items.as_array().unwrap().iter().map(move |item| (zone, item)));
        let shown = |(zone, item): (&String, &Value)| {
            format!("{zone}{}", if item["dismissed"] == true { ", dismissed" } else { "" })
        };
        items.filter(|(_, item)| item["id"] == id).map(shown).collect()
    }
}

#[tokio::test]
async fn a_note_is_kept_as_written_until_it_is_resolved() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let text = "'); DROP TABLE records; -- <b>提出</b>";
    let note = daemon.editor.add_note(text, user()).await.unwrap();
    assert_eq!(daemon.today().await.unwrap().blue[0].title, text);
    daemon.editor.resolve_note(note.id.as_str().into(), user()).await.unwrap();
    assert!(daemon.today().await.unwrap().blue.is_empty());
    assert!(daemon.editor.resolve_note(note.id.into(), user()).await.is_err());
    assert!(daemon.editor.add_note(" \n", user()).await.unwrap_err().message.contains("empty"));
}

#[tokio::test]
async fn the_zone_follows_the_owner_the_status_and_the_date() {
    let scratch = Scratch::new("");
    let mut expected_later = Vec::new();
    for (owner, status, now, when_late) in [
        ("you", "open", "blue", "blue"),
        ("you", "blocked", "orange", "orange"),
        ("you", "waiting", "gray", "blue"),
        ("you", "deferred", "gray", "blue"),
        ("wilco", "in_progress", "green", "orange"),
        ("other", "open", "gray", "blue"),
        ("you", "superseded", "", ""),
    ] {
        let id = scratch
            .enter(json!({"kind": "obligation", "title": "x", "owner": owner, "status": status, "due": "in two days"}))
            .await;
        assert_eq!(scratch.zone(&id).await, now, "{owner} {status}");
        expected_later.push((id, when_late));
    }
    scratch.wait_hours(72);
    for (id, zone) in expected_later {
        assert_eq!(scratch.zone(&id).await, zone);
    }
}

#[tokio::test]
async fn only_green_and_gray_can_be_dismissed_and_they_reappear_when_they_change() {
    let scratch = Scratch::new("");
    let id = scratch.enter(json!({"kind": "obligation", "title": "x", "owner": "wilco", "due": "tomorrow"})).await;
    let dismiss = async || scratch.daemon.dismiss(id.to_string(), true).await;
    dismiss().await.unwrap();
    assert_eq!(scratch.zone(&id).await, "green, dismissed");
    scratch.change(&id, json!({"status": "blocked"})).await.unwrap();
    assert_eq!(scratch.zone(&id).await, "orange");
    assert!(dismiss().await.unwrap_err().message.contains("your move"));
    scratch.change(&id, json!({"status": "open"})).await.unwrap();
    assert_eq!(scratch.zone(&id).await, "green");
    dismiss().await.unwrap();
    scratch.wait_hours(48);
    assert_eq!(scratch.zone(&id).await, "orange");
}

#[tokio::test]
async fn a_focus_item_lives_through_its_states_and_takes_its_obligations_along() {
    let scratch = Scratch::new("");
    scratch.add(&scratch.repository("shop")).await;
    let focus = scratch.enter(json!({"kind": "focus", "title": "Launch", "space": "work", "projects": ["Shop"]})).await;
    let state = async || json!(scratch.daemon.record(focus.clone()).await.unwrap())["state"].take();
    assert_eq!(state().await, "captured");
    let item = scratch.enter(json!({"kind": "obligation", "title": "Write the post", "focus": "launch"})).await;
    assert_eq!(state().await, "active");
    for (to, refusal) in [("closed", "open items: 1"), ("archived", "cannot become"), ("captured", "cannot become")] {
        assert!(scratch.change(&focus, json!({"state": to})).await.unwrap_err().message.contains(refusal));
    }
    let card = scratch
        .daemon
        .editor
        .propose_edit(Edit::Change { id: focus.clone(), patch: fields(json!({"state": "abandoned"})) }, Proposer::User);
    assert!(matches!(card.await.unwrap().subject, Subject::Edit { affects: 1, .. }));
    for (to, zone) in [("dormant", "gray"), ("abandoned", "")] {
        scratch.change(&focus, json!({"state": to})).await.unwrap();
        assert_eq!(scratch.zone(&item).await, zone);
    }
    assert!(scratch.change(&item, json!({"status": "open"})).await.unwrap_err().message.contains("active again"));
    scratch.daemon.undo(None, user()).await.unwrap();
    assert_eq!((state().await, scratch.zone(&item).await), ("dormant".into(), "gray".into()));
}

#[tokio::test]
async fn wilco_closes_its_own_obligation_only_with_evidence() {
    let scratch = Scratch::new("");
    let artifact = scratch.enter(json!({"kind": "artifact", "title": "Draft", "text": "Old"})).await;
    scratch.wait_hours(1);
    let id = scratch.enter(json!({"kind": "obligation", "title": "Draft the reply", "owner": "wilco"})).await;
    let propose = async |evidence: Value| {
        let patch = fields(json!({"status": "resolved", "evidence": evidence}));
        scratch.daemon.editor.propose_edit(Edit::Change { id: id.clone(), patch }, Proposer::Model).await
    };
    for (evidence, refusal) in [
        (Value::Null, "only with evidence"),
        (json!({"task": "invented"}), "no task"),
        (json!({"artifact": artifact}), "no evidence"),
        (json!({"event": id}), "no evidence"),
    ] {
        assert!(propose(evidence).await.unwrap_err().message.contains(refusal));
    }
    scratch.change(&artifact, json!({"text": "New"})).await.unwrap();
    let card = propose(json!({"artifact": artifact})).await.unwrap();
    assert_eq!(scratch.zone(&id).await, "green");
    scratch.daemon.answer_by_tap(card.id, Answer::Accept.into(), user()).await.unwrap();
    assert_eq!(scratch.zone(&id).await, "");
}

#[tokio::test]
async fn an_unanswered_card_expires_into_the_zones() {
    let scratch = Scratch::new("");
    let others = [
        json!({"kind": "obligation", "title": "The contract", "owner": "other"}),
        json!({"kind": "memory", "text": "I like tea"}),
    ];
    let entries = [to_do("Buy stamps")].into_iter().chain(others.map(fields)).collect();
    let card = scratch.daemon.editor.propose_entries(entries, "s".into(), false).await.unwrap();
    assert!(!card.subject.may_count_down());
    scratch.wait_hours(1);
    scratch.daemon.expire_cards().await.unwrap();
    let today = scratch.daemon.today().await.unwrap();
    assert!(today.orange.is_empty() && today.blue[0].unconfirmed && today.gray[0].unconfirmed);
    assert_eq!(scratch.daemon.brain_access().records(Shelf::Candidates).await.unwrap().len(), 1);
    assert_eq!(scratch.daemon.card(card.id).await.unwrap().1, Some(CardOutcome::Expired));
    scratch.change(&today.blue[0].id, json!({"unconfirmed": false})).await.unwrap();
    assert_eq!(scratch.daemon.today().await.unwrap().blue[0].detail, None);
}

#[tokio::test]
async fn past_five_unwanted_cards_entries_are_gathered_on_one() {
    let Scratch { daemon, .. } = &Scratch::new("");
    let propose = async |session: &str, n: u32| {
        daemon.editor.propose_entries(vec![to_do(&format!("Item {n}"))], session.into(), false).await.unwrap()
    };
    for n in 0..9 {
        daemon.answer_by_tap(propose("s", n).await.id, Answer::Accept.into(), user()).await.unwrap();
    }
    for n in 0..8 {
        assert_eq!(propose("s", n).await.subject.may_count_down(), n < 5);
    }
    let open = daemon.open_cards().await.unwrap();
    assert_eq!((open.len(), open[5].title.as_str()), (6, "Item 5; Item 6; Item 7"));
    assert!(propose("another", 0).await.subject.may_count_down());
}

#[tokio::test]
async fn two_focus_items_that_go_on_cannot_share_a_name() {
    let scratch = Scratch::new("");
    let focus = |title| json!({"kind": "focus", "title": title});
    let (garden, shed) = (scratch.enter(focus("Back garden")).await, scratch.enter(focus("Shed")).await);
    let twin = scratch.daemon.editor.add_records(vec![fields(focus(" back  Garden"))], user()).await.unwrap_err();
    assert_eq!(twin.field.as_deref(), Some("title"));
    assert!(scratch.change(&shed, json!({"title": "BACK GARDEN"})).await.is_err());
    scratch.change(&garden, json!({"title": "Back Garden"})).await.unwrap();
    scratch.change(&garden, json!({"state": "closed"})).await.unwrap();
    scratch.change(&shed, json!({"title": "Back garden"})).await.unwrap();
    assert!(scratch.change(&garden, json!({"state": "active"})).await.unwrap_err().message.contains("already"));
}

#[tokio::test]
async fn what_was_finished_last_is_listed_first() {
    let scratch = Scratch::new("");
    let (old, new) = (scratch.enter(json!(to_do("Old"))).await, scratch.enter(json!(to_do("New"))).await);
    for id in [new, old] {
        scratch.wait_hours(1);
        scratch.change(&id, json!({"status": "resolved"})).await.unwrap();
    }
    let latest = serde_json::from_value(json!({"shelf": "settled", "limit": 1})).unwrap();
    assert_eq!(scratch.daemon.records(latest).await.unwrap()[0].body.title(), "Old");
}
