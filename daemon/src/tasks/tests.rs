use super::*;
use crate::{
    cards::CardOutcome,
    testing::{Scratch, user},
};

async fn request(scratch: &Scratch) -> NewTask {
    let project = scratch.add(&scratch.repository("shop")).await.id;
    NewTask { project, goal: "Paint it".into(), acceptance: vec!["It is blue".into()], ..NewTask::default() }
}

#[tokio::test]
async fn a_pack_cannot_be_signed_after_a_day() {
    let scratch = Scratch::new("");
    let (daemon, card) = (&scratch.daemon, scratch.daemon.propose_pack(request(&scratch).await).await.unwrap());
    scratch.wait_hours(24);
    daemon.age().await.unwrap();
    assert_eq!(daemon.card(card.id.clone()).await.unwrap().1, None);
    scratch.wait_hours(1);
    let late = daemon.answer_by_tap(card.id.clone(), Answer::Accept, None, user()).await.unwrap_err();
    assert!(late.message.contains("expired"), "{late}");
    daemon.age().await.unwrap();
    assert_eq!(daemon.card(card.id).await.unwrap().1, Some(CardOutcome::Expired));
}

#[tokio::test]
async fn a_task_left_waiting_for_three_days_becomes_a_card_that_brings_it_back() {
    let scratch = Scratch::new("");
    let (daemon, task) = (&scratch.daemon, scratch.daemon.start_task(request(&scratch).await, user()).await.unwrap());
    let id = task.id.clone();
    let block =
        move |tx: &Tx<'_>| [Step::Dispatch, Step::Block].map(|step| take_step(tx, &id, step, None, &user()))[1].clone();
    daemon.store.write(block).await.unwrap();
    for (hours, state) in [(72, TaskState::Blocked), (1, TaskState::CancelSettled), (999, TaskState::CancelSettled)] {
        scratch.wait_hours(hours);
        daemon.age().await.unwrap();
        assert_eq!(daemon.task(task.id.clone()).await.unwrap().state, state);
    }
    let [card] = &daemon.open_cards().await.unwrap()[..] else { panic!("there should be one card") };
    daemon.answer_by_tap(card.id.clone(), Answer::Accept, None, user()).await.unwrap();
    assert_eq!(daemon.task(task.id).await.unwrap().state, TaskState::Queued);
}

#[tokio::test]
async fn a_pack_refuses_a_wide_allowance_and_a_replaced_folder() {
    let scratch = Scratch::new("");
    let request = request(&scratch).await;
    let wide = NewTask { allowances: Some(vec!["bash -c".into()]), ..request.clone() };
    assert!(scratch.daemon.propose_pack(wide).await.unwrap_err().message.contains("could run anything"));
    std::fs::rename(scratch.folder.path().join("shop"), scratch.folder.path().join("old")).unwrap();
    scratch.repository("shop");
    assert!(scratch.daemon.propose_pack(request).await.unwrap_err().message.contains("replaced"));
}

#[tokio::test]
async fn an_approved_task_ages_unless_its_branch_is_kept() {
    let scratch = Scratch::new("");
    let (daemon, request, mut ids) = (&scratch.daemon, request(&scratch).await, Vec::new());
    for _ in 0..2 {
        let id = daemon.start_task(request.clone(), user()).await.unwrap().id;
        ids.push(id.clone());
        let approve = move |tx: &Tx<'_>| {
            review::proof::seal(tx, &id)?;
            [Step::Dispatch, Step::Settle, Step::Approve]
                .into_iter()
                .try_for_each(|step| take_step(tx, &id, step, None, &user()).map(drop))
        };
        daemon.store.write(approve).await.unwrap();
    }
    daemon.keep_branch(ids[1].clone(), user()).await.unwrap();
    scratch.wait_hours(999);
    daemon.age().await.unwrap();
    let states: Vec<_> = daemon.tasks().await.unwrap().iter().map(|task| task.state).collect();
    assert_eq!(states, [TaskState::ReviewApprovedWaitingMerge, TaskState::CancelSettled]);
}

#[tokio::test]
async fn a_plan_is_kept_without_a_key_that_was_added_while_wilco_ran() {
    let scratch = Scratch::new("");
    std::fs::write(scratch.daemon.home().secrets(), "KEY=plainsecret").unwrap();
    scratch.daemon.reload_settings().await.unwrap();
    let request = NewTask { goal: "Log in with plainsecret".into(), ..request(&scratch).await };
    scratch.daemon.start_task(request, user()).await.unwrap();
    let plan = scratch.daemon.desk().records(crate::records::Shelf::Artifacts).await.unwrap().remove(0);
    assert_eq!(plan.body.title(), "Log in with [secret removed]");
    assert!(!serde_json::json!(plan).to_string().contains("plainsecret"));
}

#[tokio::test]
async fn no_pack_is_drafted_without_every_critical_item_and_a_confirmed_read_back() {
    let scratch = Scratch::new("");
    let (daemon, project) = (&scratch.daemon, request(&scratch).await.project);
    tokio::spawn(daemon.clone().run_grounding(None));
    let point = |item, text: &str| Point { item, text: text.into() };
    let mut brief = Brief {
        job: "j".into(),
        project,
        points: vec![point(Item::Goal, "Paint it"), point(Item::Acceptance, " ")],
        ..Brief::default()
    };
    for refusal in [daemon.propose_read_back(brief.clone()).await, daemon.propose_plain_pack(brief.clone()).await] {
        assert!(refusal.unwrap_err().message.contains("acceptance is not covered"));
    }
    brief.points[1].text = "It is blue".into();
    let read_back = daemon.propose_read_back(brief).await.unwrap().id;
    let draft =
        async || daemon.propose_drafted_pack(read_back.clone(), Draft::default()).await.map_err(|error| error.message);
    assert!(draft().await.unwrap_err().contains("no unused consent"));
    daemon.answer_by_tap(read_back.clone(), Answer::Accept, None, user()).await.unwrap();
    assert_eq!(draft().await.unwrap().title, "Paint it");
    assert!(draft().await.is_err() && daemon.briefs_to_draft().await.unwrap().is_empty());
}
