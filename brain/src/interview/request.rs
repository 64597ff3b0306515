//! Recognises a turn that asks for a job, and takes it apart.

use serde::{Deserialize, Serialize};
use wilco_model::{ChecklistItem, Point, Project, ProjectKind};

use super::{
    hearing::{RULES, captured, is_a_question, is_checkable, plain},
    named_in,
};
use crate::reflexes::{Reflex, recognise};

const LONGEST_PLACE: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftRequest {
    /// Without the project's name before it. None if it says only that it wants something.
    goal: Option<String>,
    pub kind: ProjectKind,
    /// It cannot have been meant otherwise, as "make a joke" could.
    pub is_certain: bool,
    /// It is a wish, which may only be thinking aloud.
    pub is_a_wish: bool,
    /// It is for what was said before, as in "plan that".
    pub refers_back: bool,
    /// It could not be the answer to a question about another job.
    pub stands_alone: bool,
}

/// The project that the turn opens with, as in "In shop, …", and the rest of the turn.
pub fn placed_in<'a>(text: &'a str, projects: &[Project]) -> Option<(Project, &'a str)> {
    let cuts = text
        .char_indices()
        .map(|(at, _)| at)
        .take_while(|at| *at <= LONGEST_PLACE)
        .filter(|at| RULES.place.is_match(&text[..*at]));
    let ends_there = |at: &usize| {
        text[..*at].trim_end().ends_with([',', ':', '，'])
            || matches!(recognise(&text[*at..]), Some(Reflex::Change(Some(_))))
    };
    cuts.filter(ends_there).take(1).find_map(|at| Some((named_in(&text[..at], projects, 1.0)?, &text[at..])))
}

impl DraftRequest {
    pub fn of(text: &str, projects: &[Project]) -> Option<Self> {
        let text = plain(text);
        let (placed, names_one) = (placed_in(&text, projects), named_in(&text, projects, 1.0).is_some());
        let rest = placed.as_ref().map_or(text.as_str(), |(_, rest)| rest);
        let (is_writing, refers_back) = (RULES.writing.is_match(rest), RULES.refers_back.is_match(rest));
        let (goal, is_a_wish) = match recognise(rest) {
            _ if refers_back => (None, false),
            Some(Reflex::Change(goal)) => (goal, false),
            None if placed.is_some() && !is_a_question(rest) => (Some(rest.to_owned()), true),
            None if RULES.wish.is_match(rest) && (names_one || is_writing) => (Some(rest.to_owned()), true),
            _ => return None,
        };
        let has_criterion = goal
            .iter()
            .flat_map(|goal| points(goal, ProjectKind::Coding))
            .any(|point| point.item == ChecklistItem::Acceptance);
        Some(Self {
            kind: if is_writing { ProjectKind::Writing } else { ProjectKind::Coding },
            is_certain: if is_a_wish {
                placed.is_some() && has_criterion
            } else {
                goal.is_none() || has_criterion || names_one || placed.is_some()
            },
            stands_alone: !is_a_wish
                && !refers_back
                && (placed.is_some() || (goal.is_none() && rest.split(' ').count() <= 5)),
            is_a_wish,
            refers_back,
            goal,
        })
    }

    pub(super) fn points(&self, kind: ProjectKind) -> Vec<Point> {
        self.goal.iter().flat_map(|goal| points(goal, kind)).collect()
    }
}

fn rules_for(kind: ProjectKind) -> impl DoubleEndedIterator<Item = &'static (ChecklistItem, regex::Regex)> {
    RULES.within_a_request.iter().filter(move |(item, _)| ChecklistItem::checklist(kind).contains(item))
}

/// Such as a constraint, by "don't".
pub fn item_begun_by(text: &str, kind: ProjectKind) -> Option<ChecklistItem> {
    let after_a_comma = [format!(", {}", plain(text)), format!("，{text}")];
    let begins =
        |rule: &regex::Regex| after_a_comma.iter().any(|text| rule.find(text).is_some_and(|found| found.start() == 0));
    rules_for(kind).find(|(_, rule)| begins(rule)).map(|(item, _)| *item)
}

pub fn points(text: &str, kind: ProjectKind) -> Vec<Point> {
    match kind {
        ProjectKind::Coding => points_of_a_change(&plain(text)),
        ProjectKind::Writing => points_of_a_piece(plain(text)),
    }
}

/// The goal comes first, and each other item runs from its mark to the next. A criterion that cannot be checked joins the goal.
fn points_of_a_change(text: &str) -> Vec<Point> {
    let marks =
        rules_for(ProjectKind::Coding).flat_map(|(item, rule)| rule.captures_iter(text).map(|mark| (mark, *item)));
    let mut marks =
        Vec::from_iter(marks.filter_map(|(mark, item)| Some((mark.get(0)?.start(), captured(&mark)?.start(), item))));
    marks.sort_unstable();
    let ends = Vec::from_iter(marks.iter().map(|(start, ..)| *start).chain([text.len()]));
    let (mut goal, mut found) = (text[..ends[0]].to_owned(), Vec::new());
    for ((start, words, item), end) in marks.into_iter().zip(&ends[1..]) {
        match text.get(words..*end).filter(|part| item != ChecklistItem::Acceptance || is_checkable(part)) {
            Some(part) => found.push(Point { item, text: part.trim_end_matches('?').to_owned() }),
            None => goal += &text[start..*end],
        }
    }
    [Point { item: ChecklistItem::Goal, text: goal.trim_end_matches('?').to_owned() }]
        .into_iter()
        .chain(found)
        .collect()
}

/// The thesis is taken out first, since it may hold any words.
fn points_of_a_piece(mut rest: String) -> Vec<Point> {
    let take = |(item, rule): &(ChecklistItem, regex::Regex)| {
        let (start, part) =
            rule.captures(&rest).and_then(|all| Some((all.get(0)?.start(), captured(&all)?.range())))?;
        let text = rest[part.clone()].to_owned();
        rest.replace_range(start..part.end, "");
        Some(Point { item: *item, text })
    };
    rules_for(ProjectKind::Writing).filter_map(take).collect()
}

/// The sentences in these turns that wish for something, the latest first.
pub fn wishes_in(turns: &[String]) -> impl Iterator<Item = &str> {
    let sentences =
        Vec::from_iter(turns.iter().flat_map(|turn| turn.split(['。', '！', '？']).flat_map(|part| part.split(". "))));
    let says_what = |sentence: &str| DraftRequest::of(sentence, &[]).is_none_or(|request| request.goal.is_some());
    sentences
        .into_iter()
        .map(str::trim)
        .filter(move |sentence| RULES.wish.is_match(sentence) && says_what(sentence))
        .rev()
}
