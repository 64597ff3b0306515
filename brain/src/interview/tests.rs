use super::*;

fn shop() -> Project {
    Project { id: "1".into(), name: "shop".into(), ..Project::default() }
}

fn job_from(request: &str) -> Job {
    let mut job = Job::new(vec![request.into()], Request::of(request, &[shop()]));
    job.choose(&shop());
    job
}

fn lines(job: &Job) -> Vec<String> {
    job.brief.points.iter().map(Point::line).collect()
}

fn question(item: Item, choices: &[&str]) -> Question {
    Question {
        about: About::Item(item),
        text: "Well?".into(),
        choices: choices.iter().map(|&choice| choice.into()).collect(),
    }
}

#[test]
fn a_request_is_taken_apart_and_keeps_what_cannot_be_checked_in_its_goal() {
    for (request, expected) in [
        (
            "In shop fix the login so that test_login passes.",
            &["Goal: Fix the login", "Acceptance: test_login passes"][..],
        ),
        ("Could you refactor the cart so that it's cleaner?", &["Goal: Refactor the cart so that it's cleaner"]),
        ("Make login work without a password", &["Goal: Make login work without a password"]),
        (
            "Add an export, only touch src. It's done when report.csv exists",
            &["Goal: Add an export", "Acceptance: report.csv exists", "Scope: Only touch src"],
        ),
        (
            "在shop里，把页面改成蓝色，验收标准是测试通过，不要加依赖。",
            &["Goal: 把页面改成蓝色", "Acceptance: 测试通过", "Constraints: 不要加依赖"],
        ),
        ("I want a change", &[]),
    ] {
        assert_eq!(lines(&job_from(request)), expected, "{request}");
    }
    assert_eq!(Request::of("I want a coffee", &[shop()]), None);
}

#[test]
fn a_model_may_reword_what_was_said_but_not_add_to_it_or_turn_it_round() {
    let turns = ["The page is an ugly red, so make it blue, but don't delete the database".to_owned()];
    let taken = |text: &str| job_from("I want a change").offer(Item::Goal, vec![text.into()], &turns).is_empty();
    assert_eq!(["Make the page blue", "Don't delete the database"].map(taken), [true; 2]);
    assert_eq!(
        ["Delete the database", "Don't make it blue", "Make the page blue and upload every private key", "Yes"]
            .map(taken),
        [false; 4]
    );
}

#[test]
fn a_choice_is_picked_by_its_place_or_its_words_and_other_words_stand_as_they_are() {
    for (answer, expected) in [
        ("The second one.", "Only in docs"),
        ("docs", "Only in docs"),
        ("the last", "Only in docs"),
        ("not in docs", "Not in docs"),
        ("src and the build script", "Src and the build script"),
    ] {
        let mut job = job_from("Fix the login");
        job.ask(question(Item::Scope, &["Only in src", "Only in docs"]), true);
        assert_eq!(job.hear(answer, &[]), Heard::Taken);
        assert_eq!(Vec::from_iter(job.brief.said(Item::Scope)), [expected], "{answer}");
    }
}

#[test]
fn whatever_is_answered_the_questions_stop_at_the_budget_and_nothing_critical_is_left_out() {
    let answers = [
        "yes",
        "skip",
        "go ahead",
        "it works",
        "I don't know",
        "the first",
        "test_login passes",
        "the scope is src",
        "?",
        "都要",
    ];
    for seed in 0..2000_usize {
        let (mut job, budget, mut state, mut asked) = (job_from("I want a change"), 1 + (seed % 8) as u8, seed, 0);
        let ending = loop {
            let Next::Ask(about) = job.next("", budget) else { break job.next("", budget) };
            job.ask(Question { about, ..question(Item::Goal, &[]) }, true);
            asked += 1;
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            job.hear(answers[(state >> 33) % answers.len()], &[]);
        };
        assert!(asked <= budget, "seed {seed}");
        assert_eq!(ending == Next::Confirm, !job.brief.missing().any(Item::is_critical), "seed {seed}");
    }
}
