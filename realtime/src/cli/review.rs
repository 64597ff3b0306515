//! A task's evidence, for the terminal.

use wilco_daemon::tasks::{Basis, Criterion, MergePlan, PullRequest, Review};
use wilco_model::{BaseComparison, FileDiff, Task, TestWarning, word_for};

use super::{
    section,
    tasks::{headline, overlaps},
};

pub fn file(file: &FileDiff) -> String {
    let mode = file.mode_change.as_ref().map(|change| format!(", mode {change}")).unwrap_or_default();
    let notes = [(file.binary, ", binary"), (file.truncated, ", cut short: --file shows it whole")];
    let (_, note) = notes.into_iter().find(|(applies, _)| *applies).unwrap_or_default();
    format!("\n=== {} (+{} -{}{mode}{note})\n{}", file.path, file.added, file.removed, file.patch)
}

pub fn evidence(review: &Review) -> String {
    let files = review.files.iter().map(file);
    let verdict = |passed| if passed { "passed" } else { "FAILED" };
    let checks = review.verify.iter().enumerate().map(|(index, check)| {
        let before = review.base_verify.get(index).map_or("unknown", |base| verdict(base.passed));
        let tests = check
            .tests
            .map_or("no test count".into(), |t| format!("{} of {} tests, {} skipped", t.passed, t.ran(), t.skipped));
        let excuse = check.excused().map(|excused| format!("{}\n", excused.reason())).unwrap_or_default();
        let BaseComparison { new_failures, missing, .. } = check.on_base.clone().unwrap_or_default();
        let old = check.failing.iter().filter(|test| check.on_base.is_some() && !new_failures.contains(test));
        let compared = [
            section("Failing before the task too", old),
            section("Failing only now", &new_failures),
            section("Passed before, and did not run", missing),
        ];
        format!(
            "\n=== Check {}: {}, {tests} (before the task: {before})\n{excuse}{}{}",
            check.name,
            verdict(check.passed),
            compared.concat(),
            check.output
        )
    });
    let decisions =
        review.decisions.iter().map(|d| format!("{} (why: {})", d.text, d.reason.as_deref().unwrap_or("not given")));
    let sections = review.sections.iter().map(|s| {
        let ruling = s.ruling.as_ref().map_or("unruled", |ruling| if ruling.accepted { "accepted" } else { "refused" });
        format!("{}  {} {} ({}, {ruling})", s.id, s.path, s.heading, word_for(&s.change))
    });
    let top = [
        format!("{}\n", headline(&review.task)),
        section("Note", review.task.reason.iter().chain(&review.problem)),
        overlaps(&review.task),
        section("Tests may have been weakened", review.test_warnings.iter().map(TestWarning::in_words)),
        section("It changes the settings of git, an editor, an agent or CI", &review.changed_settings),
        section("Acceptance criteria", review.criteria.iter().map(criterion)),
        section("The agent's own decisions", decisions),
        section("Sections, for `wilco task rule`", sections),
        section(
            "Your comments, for the next round",
            review.comments.iter().map(|comment| comment.for_the_agent(&review.task.commit)),
        ),
    ];
    let claim = format!("\n=== The agent's own account, unchecked\n{}", review.agent_said);
    top.into_iter().chain(files).chain(checks).chain([claim]).collect()
}

fn criterion(criterion: &Criterion) -> String {
    let basis = match criterion.basis {
        Basis::Check => format!("See the check {}.", criterion.checks.join(", ")),
        _ if !criterion.checks.is_empty() => {
            format!("It says more than the check {} can prove.", criterion.checks.join(", "))
        }
        Basis::Claim => "No check is bound to it.".to_owned(),
        Basis::Unknown => "Unknown: there is no evidence for it.".to_owned(),
    };
    let claim = criterion.claim.iter().map(|claim| {
        format!("\n    The agent says, unchecked: {}. {}", word_for(&claim.verdict).replace('_', " "), claim.text)
    });
    [format!("{}\n    {basis}", criterion.text)].into_iter().chain(claim).collect()
}

pub fn kept(task: &Task, plan: &MergePlan) -> String {
    let PullRequest { branch, title, description, command, .. } = &plan.pull_request;
    let command = command.as_ref().unwrap_or(&plan.push_command);
    format!(
        "{}\nThe branch {branch} is ready.\n\n# {title}\n\n{description}\nWilco never pushes. This does, and opens the pull request:\n\n{command}",
        headline(task)
    )
}
