use wilco_model::{
    Answer, Brief, CardOutcome, ChecklistItem, Hold, Operation, Point, Reason, Run, RunEnd, Setback, Shelf, TaskState,
    Wait,
};

use super::{machine::Event, *};
use crate::testing::{Scratch, user};

async fn request(scratch: &Scratch) -> NewTask {
    let project = scratch.add(&scratch.repository("shop")).await.id.to_string();
    NewTask { project, goal: "Paint it".into(), acceptance: vec!["It is blue".into()], ..NewTask::default() }
}

#[tokio::test]
async fn a_pack_cannot_be_signed_after_a_day() {
    let scratch = Scratch::new("");
    let (daemon, card) = (&scratch.daemon, scratch.daemon.tasks.propose_pack(request(&scratch).await).await.unwrap());
    scratch.wait_hours(24);
    daemon.expire_cards().await.unwrap();
    assert_eq!(daemon.card(card.id.clone()).await.unwrap().1, None);
    scratch.wait_hours(1);
    let late = daemon.answer_by_tap(card.id.clone(), Answer::Accept.into(), user()).await.unwrap_err();
    assert!(late.message.contains("expired"), "{late}");
    daemon.expire_cards().await.unwrap();
    assert_eq!(daemon.card(card.id).await.unwrap().1, Some(CardOutcome::Expired));
}

#[tokio::test]
async fn a_task_left_waiting_for_three_days_becomes_a_card_that_brings_it_back() {
    let scratch = Scratch::new("");
    let (daemon, task) =
        (&scratch.daemon, scratch.daemon.tasks.start_task(request(&scratch).await, user()).await.unwrap());
    daemon.tasks.tell(&task.id, Event::Restored).await.unwrap();
    for (hours, state) in [(72, TaskState::Blocked), (1, TaskState::CancelSettled), (999, TaskState::CancelSettled)] {
        scratch.wait_hours(hours);
        daemon.tasks.tick().await.unwrap();
        assert_eq!(daemon.tasks.task(task.id.clone()).await.unwrap().state, state);
    }
    let [card] = &daemon.open_cards().await.unwrap()[..] else { panic!("there should be one card") };
    daemon.answer_by_tap(card.id.clone(), Answer::Accept.into(), user()).await.unwrap();
    assert_eq!(daemon.tasks.task(task.id).await.unwrap().state, TaskState::Queued);
}

#[tokio::test]
async fn a_pack_refuses_a_wide_allowance_and_a_replaced_folder() {
    let scratch = Scratch::new("");
    let request = request(&scratch).await;
    let wide = NewTask { allowances: Some(vec!["bash -c".into()]), ..request.clone() };
    assert!(scratch.daemon.tasks.propose_pack(wide).await.unwrap_err().message.contains("could run anything"));
    std::fs::rename(scratch.folder.path().join("shop"), scratch.folder.path().join("old")).unwrap();
    scratch.repository("shop");
    assert!(scratch.daemon.tasks.propose_pack(request).await.unwrap_err().message.contains("replaced"));
}

#[tokio::test]
async fn an_approved_task_ages_unless_its_branch_is_kept() {
    let scratch = Scratch::new("");
    let (daemon, request, mut ids) = (&scratch.daemon, request(&scratch).await, Vec::new());
    for _ in 0..2 {
        let id = daemon.tasks.start_task(request.clone(), user()).await.unwrap().id;
        ids.push(id.clone());
        let settle = move |tx: &Tx<'_>| {
            let mut task = events::apply(tx, &id, Event::Start(None), &user())?;
            task.work.run = Some(Run { operation: Operation::Stop(Some(RunEnd::Verified)), repairs: 0 });
            events::apply_to(tx, task, Event::RunEnded { log_lines: 0, is_shutdown: false }, &user())?;
            events::obey(tx, &id, machine::Command::Approve { commit: None }, &user())
        };
        daemon.store.write(settle).await.unwrap();
    }
    daemon.tasks.command(ids[1].clone(), machine::Command::KeepBranch(None), user()).await.unwrap();
    scratch.wait_hours(999);
    daemon.tasks.tick().await.unwrap();
    let states: Vec<_> = daemon.tasks.tasks().await.unwrap().iter().map(|task| task.state).collect();
    assert_eq!(states, [TaskState::ReviewApprovedWaitingMerge, TaskState::CancelSettled]);
}

#[tokio::test]
async fn a_plan_is_kept_without_a_key_that_was_added_while_wilco_ran() {
    let scratch = Scratch::new("");
    std::fs::write(scratch.daemon.home().secrets(), "KEY=plainsecret").unwrap();
    scratch.daemon.settings.reload_settings().await.unwrap();
    let request = NewTask { goal: "Log in with plainsecret".into(), ..request(&scratch).await };
    scratch.daemon.tasks.start_task(request, user()).await.unwrap();
    let plan = scratch.daemon.brain_access().records(Shelf::Artifacts).await.unwrap().remove(0);
    assert_eq!(plan.body.title(), "Log in with [secret removed]");
    assert!(!serde_json::json!(plan).to_string().contains("plainsecret"));
}

#[tokio::test]
async fn no_pack_is_drafted_without_every_critical_item_and_a_confirmed_read_back() {
    let scratch = Scratch::new("");
    let (daemon, project) = (&scratch.daemon, request(&scratch).await.project);
    tokio::spawn(daemon.grounding.clone().run_grounding(None));
    let point = |item, text: &str| Point { item, text: text.into() };
    let mut brief = Brief {
        job: "j".into(),
        project: project.into(),
        points: vec![point(ChecklistItem::Goal, "Paint it"), point(ChecklistItem::Acceptance, " ")],
        ..Brief::default()
    };
    for refusal in
        [daemon.tasks.propose_read_back(brief.clone()).await, daemon.tasks.propose_plain_pack(brief.clone()).await]
    {
        assert!(refusal.unwrap_err().message.contains("acceptance is not covered"));
    }
    brief.points[1].text = "It is blue".into();
    let read_back = daemon.tasks.propose_read_back(brief).await.unwrap().id;
    let draft = async || {
        daemon.tasks.propose_drafted_pack(read_back.clone(), Draft::default()).await.map_err(|error| error.message)
    };
    assert!(draft().await.unwrap_err().contains("no unused consent"));
    daemon.answer_by_tap(read_back.clone(), Answer::Accept.into(), user()).await.unwrap();
    assert_eq!(draft().await.unwrap().title, "Paint it");
    assert!(draft().await.is_err() && daemon.tasks.briefs_to_draft().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_failed_task_ages_and_one_that_waits_for_a_usage_limit_goes_on_at_its_time() {
    let scratch = Scratch::new("");
    let (tasks, request) = (&scratch.daemon.tasks, request(&scratch).await);
    let wait = Wait { until: scratch.daemon.store.now() + jiff::SignedDuration::from_hours(100), time: "later".into() };
    let limit = Setback::Offer(
        Reason::UsageLimit { text: "None left".into() },
        Hold::UsageLimit { wait, is_known: true }.into(),
    );
    let mut ids = Vec::new();
    for setback in [Setback::Failed(Reason::Crashed), limit] {
        ids.push(tasks.start_task(request.clone(), user()).await.unwrap().id);
        for event in
            [Event::Start(None), Event::Done(Err(setback)), Event::RunEnded { log_lines: 0, is_shutdown: false }]
        {
            tasks.tell(&ids[ids.len() - 1], event).await.unwrap();
        }
    }
    let offer = scratch.daemon.open_cards().await.unwrap().remove(0).id;
    scratch.daemon.answer_by_tap(offer, Answer::Accept.into(), user()).await.unwrap();
    for (hours, failed, still_waits) in
        [(72, TaskState::Failed, true), (1, TaskState::CancelSettled, true), (27, TaskState::CancelSettled, false)]
    {
        scratch.wait_hours(hours);
        tasks.tick().await.unwrap();
        let waiting = tasks.task(ids[1].clone()).await.unwrap();
        assert_eq!(
            (tasks.task(ids[0].clone()).await.unwrap().state, waiting.state, waiting.work.agent.wait.is_some()),
            (failed, TaskState::Queued, still_waits)
        );
    }
}

#[test]
fn old_failures_are_accepted_unless_the_user_speaks_of_the_tests_or_a_check() {
    let verify = [crate::projects::parse_command("lint", "make style")];
    for (goal, criterion, accepts) in [
        ("Add tests for the cart", "It checks the postcode", true),
        ("Fix the typo in the test helper", "Users can verify the latest contest", true),
        ("Paint it", "All tests pass", false),
        ("Paint it", "test_total is green", false),
        ("Paint it", "`make style` succeeds", false),
        ("Paint it", "Lint is clean", false),
        ("Paint it", "所有测试通过", false),
        ("Fix the failing checkout test", "It is blue", false),
        ("Make the tests pass", "It is blue", false),
    ] {
        assert_eq!(pack::accepts_old_failures(goal, &[criterion.into()], &verify), accepts, "{goal}: {criterion}");
    }
}
