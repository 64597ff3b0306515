//! A task's commit message, in the style of the repository's own.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use wilco_git as git;
use wilco_model::{CHECKS_PASS, Task, commit_subject_in};
use wilco_redact::{letters, pattern, visible};

use super::Tasks;
use crate::Result;

const LONGEST_SUBJECT: usize = 72;
const SUBJECTS_READ: usize = 30;
/// Fewer show no habit.
const FEWEST_SUBJECTS: usize = 2;

/// The start of a subject under Conventional Commits.
pub static TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: +"));
/// The first that matches gives the type.
static TYPES: LazyLock<[(&str, Regex); 6]> = LazyLock::new(|| {
    [
        ("docs", r"\b(readme|docs?|documentation|changelog|docstrings?)\b|文档"),
        ("test", r"^\w+ (a |an |the |more )?(\w+ )?tests?\b"),
        ("fix", r"\b(fix|mend|repair|correct|resolve|prevent|bug|crash)\b|修复|修正"),
        ("refactor", r"^(refactor|rename|move|extract|simplify|split|clean)\b|重构"),
        ("chore", r"^(bump|upgrade|update|remove|drop|delete)\b|升级"),
        ("feat", ""),
    ]
    .map(|(name, words)| (name, pattern(&format!("(?i){words}"))))
});

/// What most of the recent subjects do.
#[derive(Default)]
struct Style {
    has_a_type: bool,
    is_lower_case: bool,
    is_capitalised: bool,
    has_a_full_stop: bool,
}

impl Style {
    fn of(subjects: &[String]) -> Self {
        let most = |holds: &dyn Fn(&str) -> bool| {
            subjects.len() >= FEWEST_SUBJECTS && 2 * subjects.iter().filter(|it| holds(it)).count() > subjects.len()
        };
        Self {
            has_a_type: most(&|subject| TYPE.is_match(subject)),
            is_lower_case: most(&|subject| TYPE.replace(subject, "").starts_with(char::is_lowercase)),
            is_capitalised: most(&|subject| TYPE.replace(subject, "").starts_with(char::is_uppercase)),
            has_a_full_stop: most(&|subject| subject.ends_with('.')),
        }
    }

    fn subject(&self, line: &str) -> String {
        let line = line.lines().next().unwrap_or_default().trim().trim_end_matches(['.', '。']);
        let (given, mut rest) = line.split_at(TYPE.find(line).map_or(0, |found| found.end()));
        let mut start = given.to_owned();
        if self.has_a_type && given.is_empty() {
            let (name, _) = TYPES.iter().find(|(_, words)| words.is_match(line)).unwrap_or(&TYPES[5]);
            start = format!("{name}: ");
            rest = rest
                .split_once(' ')
                .filter(|(verb, _)| verb.eq_ignore_ascii_case(name))
                .map_or(rest, |(_, others)| others);
        }
        // A name such as README or `parseUrl` keeps its case.
        let (first, others) = rest.split_at(rest.ceil_char_boundary(1));
        let is_a_plain_word = others.split(' ').next().unwrap_or_default().chars().all(char::is_lowercase);
        let first = match is_a_plain_word {
            true if self.is_lower_case => first.to_lowercase(),
            true if self.is_capitalised => first.to_uppercase(),
            _ => first.to_owned(),
        };
        let whole = format!("{start}{first}{others}");
        if whole.chars().count() <= LONGEST_SUBJECT {
            return whole + if self.has_a_full_stop { "." } else { "" };
        }
        // A cut that leaves half a sentence is marked, since that half may look whole and say less.
        let head: String = whole.chars().take(LONGEST_SUBJECT - 1).collect();
        match head.rsplit_once(". ").filter(|(sentences, _)| sentences.len() > LONGEST_SUBJECT / 3) {
            Some((sentences, _)) => sentences.to_owned() + if self.has_a_full_stop { "." } else { "" },
            None => format!("{}…", head.rsplit_once(' ').map_or(&*head, |(whole_words, _)| whole_words)),
        }
    }
}

impl Tasks {
    pub(super) async fn subject_for(&self, repository: &Path, task: &Task, line: &str) -> Result<String> {
        let base = task.work.checkout.base.clone().unwrap_or_default();
        let subjects =
            git::read(repository, move |r| Ok(git::recent_subjects(r, &base, SUBJECTS_READ).unwrap_or_default()))
                .await?;
        Ok(Style::of(&subjects).subject(&visible(&self.settings.masked(line.to_owned()))))
    }

    /// The subject is the agent's, if it gave one, and otherwise the goal.
    pub(super) async fn commit_message(&self, repository: &Path, task: &Task) -> Result<String> {
        let shown = |text: &String| visible(&self.settings.masked(text.clone()));
        let line = commit_subject_in(&task.work.result.agent_said).unwrap_or(task.pack.goal.clone());
        let (subject, goal) = (self.subject_for(repository, task, &line).await?, shown(&task.pack.goal));

        let goal = if letters(&subject).contains(&letters(&goal)) { String::new() } else { format!("{goal}\n\n") };
        let own = task.pack.acceptance.iter().filter(|criterion| *criterion != CHECKS_PASS);
        let criteria: String = own.map(|criterion| format!("- {}\n", shown(criterion))).collect();
        let criteria = if criteria.is_empty() { criteria } else { format!("Accepted when:\n{criteria}\n") };
        Ok(format!("{subject}\n\n{goal}{criteria}{}", task.trailer()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_follows_the_habits_of_the_repository() {
        let conventional = ["feat(api): add paging", "fix: round prices", "Release 2.0"];
        for (history, line, expected) in [
            (&conventional[..], "Fix the typo in the README.", "docs: fix the typo in the README"),
            (&conventional, "Fix the crash on empty carts", "fix: the crash on empty carts"),
            (&conventional, "CSV export", "feat: CSV export"),
            (&conventional, "perf(cart): Cache totals", "perf(cart): cache totals"),
            (&["Add paging.", "Round prices."], "show the total\nand more", "Show the total."),
            (&["Add paging", "Round prices"], "parseUrl takes ports", "parseUrl takes ports"),
            (&["start"], "Paint it blue", "Paint it blue"),
            (&[], &"word ".repeat(20), &format!("{}…", "word ".repeat(14).trim())),
            (&[], &format!("Add a helper for hashing keys. {}", "More ".repeat(20)), "Add a helper for hashing keys"),
        ] {
            assert_eq!(Style::of(&Vec::from_iter(history.iter().map(|it| it.to_string()))).subject(line), expected);
        }
    }
}
