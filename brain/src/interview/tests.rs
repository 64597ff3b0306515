use super::*;

fn shop() -> Project {
    Project { id: "1".into(), name: "shop".into(), ..Project::default() }
}

fn job_from(request: &str) -> Job {
    let mut job = Job::new(
        vec![request.into()],
        DraftRequest::documented(request, &[shop()])
            .map(|(request, _)| request)
            .or_else(|| Some(DraftRequest::meant(request, None, ProjectKind::Coding, &[shop()]))),
    );
    job.choose(&shop());
    job
}

fn hear(job: &mut Job, text: &str) -> Heard {
    job.hear(text, Gist::of(text, ProjectKind::Coding), &[])
}

fn lines(job: &Job) -> Vec<String> {
    job.brief.points.iter().map(Point::line).collect()
}

fn question(item: ChecklistItem, choices: &[&str]) -> InterviewQuestion {
    InterviewQuestion {
        about: QuestionSubject::Item(item),
        text: "Well?".into(),
        choices: choices.iter().map(|&choice| choice.into()).collect(),
        suggests: false,
    }
}

#[test]
fn a_request_is_taken_apart_and_keeps_what_cannot_be_checked_in_its_goal() {
    for (request, expected) in [
        (
            "In shop fix the login so that test_login passes.",
            &["Goal: Fix the login", "Acceptance: test_login passes"][..],
        ),
        ("Could you fix the cart so that it's cleaner?", &["Goal: Fix the cart so that it's cleaner"]),
        ("Make login work without a password", &["Goal: Make login work without a password"]),
        (
            "Add an export, only touch src. It's done when report.csv exists",
            &["Goal: Add an export", "Acceptance: report.csv exists", "Scope: Only touch src"],
        ),
        (
            "在shop里，把页面改成蓝色，验收标准是测试通过，不要加依赖。",
            &["Goal: 把页面改成蓝色", "Acceptance: 测试通过", "Constraints: 不要加依赖"],
        ),
        (
            "Fix it all so that the tests pass, and don't touch a.rs, b.rs or the docs. Don't add dependencies.",
            &[
                "Goal: Fix it all",
                "Acceptance: The tests pass",
                "Constraints: don't touch a.rs, b.rs or the docs",
                "Constraints: Don't add dependencies",
            ],
        ),
        (
            "In shop, add a button for a new task so that e2e passes",
            &["Goal: Add a button for a new task", "Acceptance: e2e passes"],
        ),
        ("In shop, swap moment for date-fns", &["Goal: Swap moment for date-fns"]),
        ("The login in shop is broken, can you fix it?", &["Goal: The login in shop is broken, can you fix it"]),
        ("Make a change", &[]),
        ("I want a change", &[]),
    ] {
        assert_eq!(lines(&job_from(request)), expected, "{request}");
    }
    assert_eq!(DraftRequest::documented("I want a coffee", &[shop()]), None);
}

#[test]
fn a_model_may_reword_what_was_said_but_not_add_to_it_or_turn_it_round() {
    let turns = ["The page is an ugly red, so make it blue, but don't delete the database".to_owned()];
    let taken = |text: &str| {
        job_from("I want a change").offer(ChecklistItem::Goal, vec![text.into()], false, &turns).is_empty()
    };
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
        job.ask(question(ChecklistItem::Scope, &["Only in src", "Only in docs"]), true);
        assert_eq!(hear(&mut job, answer), Heard::Taken);
        assert_eq!(Vec::from_iter(job.brief.said(ChecklistItem::Scope)), [expected], "{answer}");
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
            job.ask(InterviewQuestion { about, ..question(ChecklistItem::Goal, &[]) }, true);
            asked += 1;
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            hear(&mut job, answers[(state >> 33) % answers.len()]);
        };
        assert!(asked <= budget, "seed {seed}");
        assert_eq!(ending == Next::Confirm, !job.brief.missing().any(ChecklistItem::is_critical), "seed {seed}");
    }
}

#[test]
fn a_model_adds_criteria_but_cannot_make_one_of_the_complaint() {
    let turns = [
        "The login page in shop crashes on empty passwords, so fix the login bug".to_owned(),
        "Also the logout test passes".into(),
    ];
    let mut job = job_from("Fix the login bug so that test_login passes");
    let offered =
        ["Login page in shop accepts empty passwords", "Login bug fixed", "The logout test passes"].map(String::from);
    assert_eq!(job.offer(ChecklistItem::Acceptance, offered.to_vec(), false, &turns), offered[..2]);
    assert_eq!(lines(&job)[1..], ["Acceptance: test_login passes", "Acceptance: The logout test passes"]);
}

#[test]
fn what_is_no_answer_is_not_filed_and_a_no_loses_nothing() {
    for (answer, expected) in [
        ("Hold on a second", Heard::Waits),
        ("hmm", Heard::Waits),
        ("Not sure, it's hard to say", Heard::WantsHelp),
        ("what do you mean", Heard::WantsHelp),
        ("can you suggest something", Heard::WantsHelp),
        ("Actually, never mind", Heard::Dropped),
        ("Forget it, I'll do it myself", Heard::Dropped),
        ("no", Heard::Needed),
        ("The goal is met when tests pass", Heard::Taken),
        ("When I log in, I see the cart", Heard::Taken),
    ] {
        let mut job = job_from("Fix the login");
        job.ask(question(ChecklistItem::Acceptance, &[]), true);
        assert_eq!(hear(&mut job, answer), expected, "{answer}");
        assert_eq!(
            (job.brief.headline().as_str(), job.brief.points.len()),
            ("Fix the login", 1 + usize::from(expected == Heard::Taken))
        );
    }
    for (item, asked, choices, answer, expected) in [
        (ChecklistItem::Constraints, "May it add dependencies?", &[][..], "No", &["May it add dependencies? No"][..]),
        (ChecklistItem::Acceptance, "Should the login tests pass?", &[], "yes", &["Should the login tests pass? yes"]),
        (ChecklistItem::Acceptance, "Is there a test for it?", &[], "no", &[]),
        (
            ChecklistItem::Scope,
            "Where?",
            &["Only in src", "Only in docs", "Anywhere"],
            "both",
            &["Only in src", "Only in docs"],
        ),
    ] {
        let mut job = job_from("Fix the login");
        job.ask(InterviewQuestion { text: asked.into(), ..question(item, choices) }, true);
        assert_eq!((hear(&mut job, answer), Vec::from_iter(job.brief.said(item))), (Heard::Taken, expected.to_vec()));
    }
}

#[test]
fn the_project_that_a_request_opens_with_outranks_one_that_it_mentions() {
    let projects = [shop(), Project { name: "api".into(), ..Project::default() }];
    for request in ["In api, add an endpoint for the shop", "In the api project add an endpoint for the shop"] {
        assert_eq!(
            placed_in(request, &projects).map(|(project, rest)| (project.name, rest)),
            Some(("api".into(), "add an endpoint for the shop"))
        );
    }
}
