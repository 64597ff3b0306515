//! Recognises a turn that asks for a job, and takes it apart.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use wilco_model::{ChecklistItem, Point, Project, ProjectKind, TaskId};
use wilco_redact::letters;

use super::{
    hearing::{RULES, captured, is_a_question, is_checkable},
    named_in,
};
use crate::words::plain;

const LONGEST_PLACE: usize = 60;
/// More words than this beside a goal are part of it, and not only a way of asking.
const MOST_ASKING_WORDS: usize = 9;

/// How much there is to a change, which says how much is asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    /// It says exactly what is wanted, so nothing is asked.
    Small,
    /// It needs a criterion.
    Modest,
    /// It needs a scope and limits too.
    Large,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DraftRequest {
    /// Without the project's name before it. None if it says only that it wants something.
    pub(super) goal: Option<String>,
    pub kind: ProjectKind,
    /// None until the model for understanding is there.
    pub size: Option<Size>,
    /// The name of the agent that it asks for.
    pub agent: Option<String>,
    /// The task that it is to wait for.
    pub after: Option<TaskId>,
    /// It is for what was said before, as in "plan that".
    pub refers_back: bool,
    /// It could not be the answer to a question about another job.
    pub stands_alone: bool,
}

/// The project that the turn opens with, as in "In shop, …", and the rest of the turn.
pub fn placed_in<'a>(text: &'a str, projects: &[Project]) -> Option<(Project, &'a str)> {
    let cuts = text.char_indices().map(|(at, _)| at).take_while(|at| *at <= LONGEST_PLACE);
    let place = |at: usize| {
        let (opening, rest) = text.split_at(at);
        let project = named_in(opening, projects, 1.0)?;
        let ends_with_its_name = letters(&RULES.a_project.replace(opening, "")).ends_with(&letters(&project.name));
        let next_word = format!(" {} ", rest.split([' ', ',', ':']).next().unwrap_or_default());
        let ends_there = opening.trim_end().ends_with([',', ':', '，'])
            || (ends_with_its_name && !rest.starts_with(['，', ',']) && !RULES.a_project.is_match(&next_word))
            || RULES.order.is_match(rest);
        ends_there.then_some((project, rest))
    };
    cuts.filter(|at| RULES.place.is_match(&text[..*at])).find_map(place)
}

impl DraftRequest {
    /// In the words of the manual. With how surely it is one: "make a joke" may be none, and a wish may be thinking aloud.
    pub fn documented(text: &str, projects: &[Project]) -> Option<(Self, f32)> {
        let text = plain(text);
        let (placed, names_one) = (placed_in(&text, projects), named_in(&text, projects, 1.0).is_some());
        let rest = placed.as_ref().map_or(text.as_str(), |(_, rest)| rest);
        let (is_writing, refers_back) = (RULES.writing.is_match(rest), RULES.refers_back.is_match(rest));
        let has_a_criterion =
            points(rest, ProjectKind::Coding).iter().any(|point| point.item == ChecklistItem::Acceptance);
        let (goal, is_a_wish) = match RULES.order.captures(rest).and_then(|found| captured(&found)) {
            _ if refers_back || RULES.bare_change.is_match(rest) => (None, false),
            Some(order) => (Some(order.as_str()), false),
            None if placed.is_some() && has_a_criterion => (Some(rest), false),
            None if RULES.change.is_match(rest) => (None, false),
            None if placed.is_some() && !is_a_question(rest) => (Some(rest), true),
            None if RULES.wish.is_match(rest) && (names_one || is_writing) => (Some(rest), true),
            None => return None,
        };
        let confidence = match () {
            () if is_a_wish => 0.6,
            () if goal.is_none() || has_a_criterion || names_one => 1.0,
            () => 0.8,
        };
        let request = Self {
            kind: if is_writing { ProjectKind::Writing } else { ProjectKind::Coding },
            stands_alone: !is_a_wish
                && !refers_back
                && (placed.is_some() || (goal.is_none() && rest.split(' ').count() <= 5)),
            refers_back,
            goal: goal.map(str::to_owned),
            ..Self::default()
        };
        Some((request, confidence))
    }

    /// In any words, of which those at `goal` say what is wanted. What follows them is kept if it says more.
    pub fn meant(text: &str, goal: Option<Range<usize>>, kind: ProjectKind, projects: &[Project]) -> Self {
        let Range { start, end } = goal.unwrap_or(0..text.len());
        let is_more = |words: &str| words.split_whitespace().count() > MOST_ASKING_WORDS;
        let goes_on = is_more(&text[end..]) || rules_for(kind).any(|(_, rule)| rule.is_match(&text[end..]));
        let words = &text[if is_more(&text[..start]) { 0 } else { start }..if goes_on { text.len() } else { end }];
        let goal = placed_in(words, projects).map_or(words, |(_, rest)| rest);
        Self { goal: Some(goal.to_owned()), kind, ..Self::default() }
    }

    pub(super) fn goal_mut(&mut self) -> Option<&mut String> {
        self.goal.as_mut()
    }

    pub fn has_a_goal(&self) -> bool {
        self.goal.is_some()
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
    let says_what =
        |sentence: &str| DraftRequest::documented(sentence, &[]).is_none_or(|(request, _)| request.has_a_goal());
    sentences
        .into_iter()
        .map(str::trim)
        .filter(move |sentence| RULES.wish.is_match(sentence) && says_what(sentence))
        .rev()
}
