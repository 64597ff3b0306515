//! The stage by itself. Each reading is written out, so no model is needed.

use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use wilco_model::{ChecklistItem, Edit, Order, Project, ProjectKind, SignedAgent, Subject, TaskState};

use super::{Label::*, *};
use crate::interview::{DraftRequest, InterviewQuestion, Job, QuestionSubject};

/// Noon on Wednesday, 6 January. Each thing's id is a word of its title.
fn world() -> Situation {
    let thing = |id, kind, title: &str, also: &str| Thing {
        id,
        kind,
        title: title.into(),
        also: also.into(),
        meaning: None,
        due: "2027-01-08".parse().ok(),
        has_called: false,
    };
    let to_do = |id: &str, title| thing(ThingId::Record(id.into()), ThingKind::ToDo, title, "");
    let task = |id: &str, state, title, also| thing(ThingId::Task(id.into()), ThingKind::Task(state), title, also);
    let codex = SignedAgent { name: Some("codex".into()), title: "Codex".into(), identity: "c".into() };
    Situation {
        now: "2027-01-06T12:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::UTC),
        projects: Vec::from(["shop", "billing"].map(|name| Project {
            id: name.into(),
            name: name.into(),
            ..Project::default()
        })),
        agents: vec![NamedAgent { label: "codex".into(), agent: codex }],
        things: vec![
            task("toggle", TaskState::ReadyForReview, "Add a dark mode toggle", "shop ready for review"),
            task("client", TaskState::Blocked, "Upgrade the payment client", "billing blocked"),
            to_do("report", "Send the report"),
            to_do("jim", "Talk to Jim"),
            to_do("support", "Drop support for Python 3.9"),
            to_do("gas", "Pay the gas bill"),
            to_do("water", "Pay the water bill"),
        ],
        subject: None,
        last_changed: None,
        awaiting: Awaiting::Nothing,
        card: None,
        job: None,
        terminals: Default::default(),
    }
}

fn about(id: ThingId) -> Situation {
    Situation { subject: Some(id), ..world() }
}

fn at_a_note() -> Situation {
    let entries = json!([{"kind": "obligation", "title": "Call Ada"}]);
    let card: Subject =
        serde_json::from_value(json!({"kind": "note", "text": "Call Ada", "entries": entries})).unwrap();
    Situation { card: Some(card), ..world() }
}

fn at_a_question() -> Situation {
    let (world, request) = (world(), "Speed up TTLCache");
    let mut job = Job::new(vec![request.into()], Some(DraftRequest::meant(request, None, ProjectKind::Coding, &[])));
    job.choose(&world.projects[0]);
    let about = QuestionSubject::Item(ChecklistItem::Acceptance);
    job.ask(InterviewQuestion { about, text: "Well?".into(), choices: Vec::new(), suggests: false }, true);
    Situation { job: Some(job), ..world }
}

fn shown(intent: &Intent) -> String {
    let item = |item: &crate::entries::Item| {
        let time = item.when.time.map(|time| time.strftime(" %R").to_string()).unwrap_or_default();
        item.text.clone() + &item.when.due.map(|due| format!(" @{}{time}", due.day())).unwrap_or_default()
    };
    match intent {
        Intent::Note(note) => format!("note {}", Vec::from_iter(note.items.iter().map(item)).join("; ")),
        Intent::Edit(Edit::Change { id, patch }, _) => {
            let values = ["resolution", "title", "due"].into_iter().filter_map(|key| patch.get(key)?.as_str());
            format!("{id} {}", Vec::from_iter(values).join(" "))
        }
        Intent::Task(id, AboutTask::Order(Order::Changes { text })) => format!("{id} changes {text}"),
        Intent::Task(id, AboutTask::Order(Order::Steer { text })) => format!("{id} steer {text}"),
        Intent::Task(id, AboutTask::Order(Order::HandOver { agent })) => format!("{id} by {}", agent.title),
        Intent::Task(id, AboutTask::Order(Order::Approve { .. })) => format!("{id} Approve"),
        Intent::Task(id, AboutTask::Order(order)) => format!("{id} {order:?}"),
        Intent::Task(id, AboutTask::Tell(layer)) => format!("{id} {layer:?}"),
        Intent::Merge(id) => format!("merge {}", id.as_deref().unwrap_or_default()),
        Intent::ToDo(id) => format!("tell {id}"),
        Intent::Reschedule(id) => format!("when {id}"),
        Intent::Snooze(id, until) => format!("snooze {id} {}", until.strftime("%R")),
        Intent::Which(choices) => Vec::from_iter(choices.iter().map(|(_, intent)| shown(intent))).join(" or "),
        Intent::Change(request) => {
            format!("change {}", Job::new(Vec::new(), Some(request.clone())).statements().join(" / "))
        }
        Intent::HoldCalls { minutes, reads_back } => format!("hold {minutes:?} {reads_back}"),
        Intent::Card(AboutCard::Reschedule(when)) => format!("card @{}", when.due.unwrap().day()),
        Intent::Card(AboutCard::Reword { old, new }) => format!("card {} to {new}", old.as_deref().unwrap_or("?")),
        Intent::Card(AboutCard::Add(note)) => format!("card and {}", item(&note.items[0])),
        other => format!("{other:?}"),
    }
}

/// `marked` is written as an example is, and the model gives each label that chance.
fn understand(situation: &Situation, marked: &str, chances: &[(Label, f32)]) -> Understood {
    let Example { text, marks, .. } = labels::example(marked, Chat);
    let chance = |label: &Label| chances.iter().find(|(it, _)| it == label).map_or(0.0, |(_, chance)| *chance);
    let labels = TAUGHT.iter().map(|label| (chance(label), marks.clone())).collect();
    Turn::new(&text, Some(Reading { labels, meaning: Vec::new() }).filter(|_| !chances.is_empty()))
        .understand(situation)
}

fn expect(situation: &Situation, table: &[(&str, Option<Label>, &str)]) {
    let differs = |(marked, label, expected): &(&str, Option<Label>, &str)| {
        let found = shown(&understand(situation, marked, &Vec::from_iter(label.map(|it| (it, 1.0)))).intent);
        (found.trim() != *expected).then(|| format!("{marked}: {found}, not {expected}"))
    };
    assert_eq!(Vec::from_iter(table.iter().filter_map(differs)), [] as [String; 0]);
}

fn expect_with_no_model(situation: &Situation, table: &[(&str, &str)]) {
    expect(situation, &Vec::from_iter(table.iter().map(|(text, expected)| (*text, None, *expected))));
}

fn expect_of_readings(situation: &Situation, table: &[(Label, &str, &str)]) {
    expect(situation, &Vec::from_iter(table.iter().map(|(label, text, expected)| (*text, Some(*label), *expected))));
}

#[test]
fn the_documented_phrases_need_no_model() {
    expect_with_no_model(
        &world(),
        &[
            ("Note this for me, call the dentist on Friday.", "note call the dentist on Friday @8"),
            ("OK, Wilco. Remind me to renew the domain", "note renew the domain"),
            ("The disk is nearly full. Jot that down.", "note The disk is nearly full"),
            ("note: main.rs needs a split", "note main.rs needs a split"),
            ("Nope, this for me, buy stamps.", "note buy stamps"),
            ("Note this for me.", "note"),
            ("Remind me at 3 pm to call Priya", "note call Priya @6 15:00"),
            ("Remind me after 20 minutes to stretch", "note stretch @6 12:20"),
            ("帮我记一下，周五给牙医打电话。", "note 周五给牙医打电话 @8"),
            ("明天下午三点提醒我给老王打电话", "note 给老王打电话 @7 15:00"),
            ("What's on today?", "Today(None)"),
            ("今天有什么安排？", "Today(None)"),
            ("Catch me up", "Brief"),
            ("Status, please.", "Status(None)"),
            ("Let's wrap up.", "WrapUp"),
            ("先这样吧", "WrapUp"),
            ("I've merged it.", "Merged"),
            ("Hold my calls for half an hour, please.", "hold Some(30.0) false"),
            ("Do not disturb.", "hold Some(60.0) false"),
            ("Hold my calls until the cows come home", "hold None false"),
            ("别打扰我，两个小时", "hold Some(120.0) false"),
            ("You can call me again.", "ResumeCalls"),
            ("No thanks.", "Answer(Reject)"),
            ("Mark the report as done", "report done"),
            ("Rename talk to Jim to talk to Joe", "jim Talk to Joe"),
            ("Scratch that", "Undo"),
            ("Approve the dark mode one", "toggle Approve"),
            ("Cancel the payment task", "client Void"),
            ("Use Codex for the payment task", "client by Codex"),
            ("I want a change in the shop project.", "change"),
            ("Write it in Rust", "change Write it in Rust"),
            ("Please fix the login page", "change fix the login page"),
        ],
    );
    expect_with_no_model(
        &about(ThingId::Task("toggle".into())),
        &[
            ("OK, tell me more.", "toggle Walkthrough"),
            ("What did it decide?", "toggle Decisions"),
            ("Yes, go ahead and merge it.", "merge toggle"),
            ("合并吧", "merge toggle"),
            ("Needs changes: make it navy", "toggle changes Make it navy"),
            ("It needs changes.", "toggle changes"),
            ("需要修改，改成深蓝色", "toggle changes 改成深蓝色"),
            ("Tell the agent to use tabs", "toggle steer Use tabs"),
            ("I approve it.", "toggle Approve"),
        ],
    );
}

#[test]
fn a_documented_word_inside_other_talk_is_left_to_the_dialog_model() {
    let talk = [
        "What is the status code for a redirect?",
        "Notebooks are slow",
        "Not this one, the other",
        "It rained today.",
        "Yes, the blue one",
        "How does a merge sort work?",
        "Tell me more about Rust",
        "Cancel culture is tiring",
        "Cats, not dogs",
        "Cancel this",
    ];
    expect_with_no_model(&world(), &talk.map(|text| (text, "Talk")));
}

#[test]
fn slips_of_the_tongue_are_taken_out_and_words_that_look_like_them_stay() {
    for (said, meant) in [
        ("Um, I need to, uh, call Ada", "I need to, call Ada"),
        ("uh scratch that", "scratch that"),
        ("remind me on Monday no wait Tuesday to jog", "remind me Tuesday to jog"),
        ("add, like, a footer", "add a footer"),
        ("Email UM about the umbrella, like Ada said", "Email UM about the umbrella, like Ada said"),
        ("Um.", "Um."),
    ] {
        assert_eq!(without_slips(said), meant);
    }
}

#[test]
fn a_correction_has_what_was_misheard_and_what_was_meant() {
    for text in ["Not Tokyo, it's Tokio.", "No, not Tokyo. I said Tokio", "不是Tokyo，是Tokio。"] {
        assert_eq!(correction(text).unwrap(), ["Tokyo", "Tokio"], "{text}");
    }
    assert_eq!(correction("Not today."), None);
}

#[test]
fn a_label_is_held_against_what_is_there() {
    expect_of_readings(
        &world(),
        &[
            (Note, "I must [jog] and [iron on Friday]", "note jog; iron on Friday @8"),
            (Done, "just <sent the report>", "report done"),
            (Add, "and I [sent the report] too", "report done"),
            (Chat, "over to billing", r#"Status(Some("billing"))"#),
            (Note, "[in forty] minutes nudge me to [jog]", "note jog @6 12:40"),
            (Done, "just <fed the cat>", "Missing(ToDo)"),
            (Done, "sorted the <bill>", "gas done or water done"),
            (Drop, "kill the <payment> thing", "client Void"),
            (Move, "shift the <report> to Monday", "report 2027-01-11"),
            (Move, "I can't do the <report> on Friday, make it Monday", "report 2027-01-11"),
            (Move, "put the <report> back to the 20th", "report 2027-01-20"),
            (Move, "could we shift the <report> to Monday?", "report 2027-01-11"),
            (Move, "put the <report> off by a week", "report 2027-01-15"),
            (Drop, "don't bother with the <report>", "report abandoned"),
            (Drop, "I'm not going to <send the report>", "report abandoned"),
            (Note, "don't let me forget to [jog]", "note jog"),
            (Steer, "on the payment client tell it [not to wait]", "client steer Not to wait"),
            (Move, "shift the <report> one, please", "when report"),
            (Move, "shift the <report>", "when report"),
            (Status, "is the <dark mode> thing there yet", "toggle Sentence"),
            (Status, "how are things in billing", "client Sentence"),
            (Retry, "give the blocked one another go", "client Retry"),
            (Retry, "rerun the <payment> one with Codex", "client by Codex"),
            (Steer, "have the <payment> one [skip the docs]", "client steer Skip the docs"),
            (Steer, "the <dark mode> one has to [start dark]", "toggle changes Start dark"),
            (HoldCalls, "keep quiet for two hours", "hold Some(120.0) true"),
            (Blocked, "is anything stuck?", "Status(None)"),
        ],
    );
}

#[test]
fn a_denial_a_question_or_a_wish_changes_nothing_even_if_the_model_misses_it() {
    let (report, toggle) = (r#"Leave(Some("Send the report"))"#, r#"Leave(Some("Add a dark mode toggle"))"#);
    expect_of_readings(
        &world(),
        &[
            (Done, "I haven't <sent the report>", report),
            (Done, "I wish I had <sent the report>", report),
            (Done, "I very nearly <sent the report>", report),
            (Done, "have I <sent the report>?", "tell report"),
            (Done, "did you tick off the <report>", "tell report"),
            (Drop, "please do not bin the <report>", report),
            (Move, "should I shift the <report> to Monday?", "tell report"),
            (Move, "who shifted the <report> to Monday?", "tell report"),
            (Approve, "is it safe to sign off the <dark mode> one?", "toggle Sentence"),
            (Approve, "I'll probably sign off the <dark mode> one", toggle),
            (Done, "once I've <sent the report> I'll say", report),
            (Done, "Lee asked whether I'd <sent the report>", report),
            (Done, "I went to <send the report>, but no luck", report),
            (Move, "don't shift the <report> to Monday", report),
            (UseAgent, "hypothetically, could Codex do the <dark mode> one", toggle),
            (Forget, "don't erase what I said of <tabs>", "Leave(None)"),
            (ChangeSmall, "we don't need to [change the footer in shop]", "Leave(None)"),
            (ChangeSmall, "[In shop, the agent wants to run make]. Shall I let it?", "Leave(None)"),
            (Note, "no need to remind me to [jog]", "Leave(None)"),
            (Drop, "what if I bin the <report>", report),
            (Approve, "do not sign off the <dark mode> one", toggle),
            (Drop, "drop <support for Python 3.9>", "Missing(Either)"),
        ],
    );
}

#[test]
fn no_reading_is_consent() {
    for situation in [world(), at_a_note(), at_a_question()] {
        for label in TAUGHT {
            let intent = understand(&situation, "sounds marvellous to me", &[(*label, 1.0)]).intent;
            assert!(!matches!(intent, Intent::Answer(_)), "{label:?}");
        }
    }
}

#[test]
fn a_card_is_corrected_and_asked_about() {
    expect_with_no_model(
        &at_a_note(),
        &[
            ("Actually make that Thursday", "card @7"),
            ("No, on Saturday", "card @9"),
            ("Sorry, Anna, not Ada", "card Ada to Anna"),
            ("Sorry, my mistake, not Ada, Anna.", "card Ada to Anna"),
            ("Not Tuesday, I meant Friday", "card @8"),
            ("You know what, never mind", "Card(GiveUp)"),
            ("Hmm, let me think", "Remark(Wait)"),
            ("Make that Anna", "card ? to Anna"),
            ("Oh, that's Friday, not today", "card @8"),
            ("Split it", "Card(Split)"),
        ],
    );
    expect_of_readings(
        &at_a_note(),
        &[
            (Correct, "her name is [Anna]", "card ? to Anna"),
            (Correct, "you got that wrong", "Card(Unclear)"),
            (Add, "and [email Lee] too", "card and email Lee"),
            (GiveUp, "oh, why bother", "Card(GiveUp)"),
            (Agree, "sounds marvellous", "Card(Agree)"),
            (Undo, "can I take that back later?", "Card(Explain)"),
            (Explain, "which list is that for", "Card(Explain)"),
            (Move, "shift the <report> to Monday", "report 2027-01-11"),
        ],
    );
}

#[test]
fn the_interview_files_only_answers() {
    expect_of_readings(
        &at_a_question(),
        &[
            (Answer, "a lookup takes under a millisecond", "Interview(Says)"),
            (DontKnow, "beats me, what do you reckon", "Interview(DoesNotKnow)"),
            (Wait, "hang on, the kettle is boiling over", "Interview(Waits)"),
            (Chat, "lovely weather", "Interview(Aside)"),
            (Note, "see that I [ring Gran on Sunday]", "note ring Gran on Sunday @10"),
            (
                Correct,
                "I meant [LFUCache] rather than <TTLCache>",
                r#"Interview(Replaces { old: Some("TTLCache"), new: "LFUCache" })"#,
            ),
            (OtherProject, "wrong repo", "Interview(Moves(None))"),
            (UseAgent, "let Codex do it", r#"Interview(Agent("codex"))"#),
            (GiveUp, "oh, why bother", "Interview(Drops)"),
        ],
    );
}

#[test]
fn a_goal_that_was_asked_for_is_not_taken_for_something_else_on_a_guess() {
    let mut situation = at_a_question();
    situation.job.as_mut().unwrap().asked.as_mut().unwrap().about = QuestionSubject::Item(ChecklistItem::Goal);
    let heard = |chances: &[(Label, f32)]| shown(&understand(&situation, "mend the farewell", chances).intent);
    assert_eq!(heard(&[(WrapUp, 0.7), (ChangeLarge, 0.3)]), "Interview(SaysTheGoal(Large))");
    assert_eq!(heard(&[(WrapUp, 1.0)]), "WrapUp");
}

#[test]
fn only_a_to_do_that_has_called_is_snoozed_without_a_card() {
    let mut situation = about(ThingId::Record("report".into()));
    expect_with_no_model(&situation, &[("Snooze", "when report"), ("Snooze it for an hour", "report 2027-01-06")]);
    situation.things[2].has_called = true;
    expect_with_no_model(
        &situation,
        &[("Snooze", "snooze report 12:10"), ("Snooze it for an hour", "snooze report 13:00")],
    );
    expect_of_readings(&situation, &[(Move, "ask me again at four", "snooze report 16:00")]);
}

#[test]
fn it_is_unsure_between_two_effects_and_what_is_there_can_settle_it() {
    let torn = understand(&world(), "[tidy the footer]", &[(Note, 0.55), (ChangeVague, 0.45)]);
    assert_eq!(
        [shown(&torn.intent), shown(torn.otherwise.as_ref().unwrap())],
        ["note tidy the footer", "change tidy the footer"]
    );
    assert!(!torn.is_sure(Fallback::Nobody));
    let placed = understand(&world(), "[tidy the footer in shop]", &[(Note, 0.55), (ChangeVague, 0.45)]);
    assert!(shown(&placed.intent).starts_with("change") && placed.is_sure(Fallback::Nobody));
    assert!(!placed.is_sure(Fallback::FastModel), "a fast dialog model is the better judge");
}

/// Two Claude Codes, whose ids are their projects, and a Codex in billing.
fn with_terminals(just_heard: Option<serde_json::Value>) -> Situation {
    let name = |(id, agent, project)| json!({"id": id, "agent": agent, "project": project, "number": 1});
    let names =
        [("code", "Claude Code", "code"), ("my-web-app", "Claude Code", "my-web-app"), ("codex", "Codex", "billing")]
            .map(name);
    let listed = |name: &serde_json::Value| wilco_model::Terminal {
        name: serde_json::from_value(name.clone()).unwrap(),
        folder: "/".into(),
        asked: None,
        state: wilco_model::TerminalState::Finished,
        is_listening: true,
        queued: 0,
        updated_at: Timestamp::UNIX_EPOCH,
    };
    let card = |matter| json!({"kind": "terminal", "from": names[0], "matter": matter, "only_in_the_terminal": false});
    let terminals = wilco_model::OpenTerminals { terminals: names.iter().map(listed).collect(), is_away: true };
    Situation { terminals, card: just_heard.map(|matter| serde_json::from_value(card(matter)).unwrap()), ..world() }
}

#[test]
fn words_go_to_the_terminal_that_is_named_or_else_to_the_one_that_just_spoke() {
    let finished = || Some(json!({"what": "finished", "text": "Say if you want me to commit."}));
    let asked = || Some(json!({"what": "question", "text": "Keep the old table?", "options": ["Drop it", "Leave it"]}));
    for (just_heard, said, meant) in [
        (None, "Tell Claude Code in my web app to commit", "my-web-app: Commit"),
        (finished(), "ask claude in my-web-app what it changed", "my-web-app: What it changed"),
        (None, "Tell Codex, in the end keep both", "codex: In the end keep both"),
        (None, "告诉 code 里的 Claude 提交", "code: 提交"),
        (None, "tell Claude in shop to commit", "Missing(Terminal)"),
        (None, "tell Claude in atlas to commit", "Missing(Terminal)"),
        (finished(), "tell it to add a test", "code: Add a test"),
        (finished(), "try again", "code: Try again"),
        (finished(), "Go ahead", "code: Go ahead"),
        (finished(), "Okay, thanks", "PutAside"),
        (finished(), "status", "Status(None)"),
        (finished(), "I'm back", "Away(false)"),
        (asked(), "leave it", "code: Leave it"),
        (asked(), "not now", "PutAside"),
        (None, "I'm heading out for lunch, call me if it gets stuck", "Away(true)"),
        (None, "going to grab a coffee, ping me if claude needs anything", "Away(true)"),
        (None, "brb, stepping out for a bit", "Away(true)"),
        (None, "Call me when the agent gets stuck", "Away(true)"),
        (None, "我离开一下", "Away(true)"),
    ] {
        let understood = match Turn::new(said, None).understand(&with_terminals(just_heard)).intent {
            Intent::TellTerminal { terminal, text, .. } => format!("{terminal}: {text}"),
            other => format!("{other:?}"),
        };
        assert_eq!(understood, meant, "{said}");
    }
}
