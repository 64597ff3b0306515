//! What code understands of a request and of an answer. The words are in `words/`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use wilco_daemon::{
    cards::{Answer, closed_answer},
    memory::{letters, share_of_words},
    projects::{Project, ProjectKind},
    tasks::{Item, Point},
};

use super::{About, named_in};
use crate::{
    entries::{are_own_words, negations},
    reflexes::{Reflex, recognise},
    words::{CHINESE, ENGLISH, in_any_language},
};

/// Of a point's telling words, so many must be the user's. The read-back catches the rest.
const LEAST_SHARE: f64 = 0.6;
const LONGEST_PLACE: usize = 60;

#[derive(Deserialize)]
pub struct InterviewWords {
    place: String,
    wish: String,
    refers_back: String,
    writing: String,
    between_clauses: String,
    drops: String,
    nothing: String,
    enough: String,
    does_not_know: String,
    resumes: String,
    question: String,
    vague: String,
    amends: String,
    ordinals: [String; 3],
    last: String,
    all: String,
    project: String,
    names: BTreeMap<Item, String>,
    within_a_request: BTreeMap<Item, String>,
}

struct Rules {
    place: Regex,
    wish: Regex,
    refers_back: Regex,
    writing: Regex,
    between_clauses: Regex,
    gists: [(Regex, Gist); 5],
    question: Regex,
    vague: Regex,
    ordinals: [Regex; 3],
    last: Regex,
    all: Regex,
    /// Each with the pattern for its name, and for a correction of it.
    parts: Vec<(About, Regex, Regex)>,
    within_a_request: Vec<(Item, Regex)>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    type Pick<'a> = &'a dyn Fn(&'static InterviewWords) -> &'static String;
    let anywhere = |pick: Pick<'_>| in_any_language(|words| pick(&words.interview).clone());
    let whole = |pick: Pick<'_>| {
        in_any_language(|words| format!(r"^{}(?:{})\W*$", words.reflexes.lead_in, pick(&words.interview)))
    };
    let part = |about: About| {
        let name = move |words: &'static InterviewWords| {
            if let About::Item(item) = about { &words.names[&item] } else { &words.project }
        };
        (
            about,
            anywhere(&name),
            in_any_language(|words| words.interview.amends.replace("{name}", name(&words.interview))),
        )
    };
    let found =
        ENGLISH.interview.within_a_request.keys().filter(|item| CHINESE.interview.within_a_request.contains_key(item));
    Rules {
        place: anywhere(&|words| &words.place),
        wish: anywhere(&|words| &words.wish),
        refers_back: whole(&|words| &words.refers_back),
        writing: anywhere(&|words| &words.writing),
        between_clauses: anywhere(&|words| &words.between_clauses),
        gists: [
            (whole(&|words| &words.drops), Gist::Drops),
            (whole(&|words| &words.enough), Gist::Enough),
            (whole(&|words| &words.nothing), Gist::Nothing),
            (whole(&|words| &words.does_not_know), Gist::DoesNotKnow),
            (whole(&|words| &words.resumes), Gist::Resumes),
        ],
        question: anywhere(&|words| &words.question),
        vague: anywhere(&|words| &words.vague),
        ordinals: [0, 1, 2].map(|place| whole(&move |words| &words.ordinals[place])),
        last: whole(&|words| &words.last),
        all: whole(&|words| &words.all),
        parts: ENGLISH.interview.names.keys().copied().map(About::Item).chain([About::Project]).map(part).collect(),
        within_a_request: found.map(|item| (*item, anywhere(&move |words| &words.within_a_request[item]))).collect(),
    }
});

pub fn warm() {
    LazyLock::force(&RULES);
}

fn plain(text: &str) -> String {
    text.trim().replace('’', "'")
}

/// Of the two languages' patterns only one has matched, so its group is the first that has.
fn captured<'a>(found: &regex::Captures<'a>) -> Option<regex::Match<'a>> {
    found.iter().skip(1).flatten().next()
}

/// A turn that asks for a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Without the project's name before it.
    text: String,
    /// It says what it wants, and not only that it wants something.
    has_goal: bool,
    pub kind: ProjectKind,
    /// It cannot have been meant otherwise, as "make a joke" could.
    pub is_certain: bool,
    /// It is a wish, which may only be thinking aloud.
    pub is_a_wish: bool,
    /// It is for what was said before, as in "plan that".
    pub refers_back: bool,
}

impl Request {
    pub fn of(text: &str, projects: &[Project]) -> Option<Self> {
        let (text, names_one) = (plain(text), |text: &str| named_in(text, projects, 1.0).is_some());
        let mut cuts = text.char_indices().map(|(at, _)| at).take_while(|at| *at <= LONGEST_PLACE);
        let is_after_a_place = |at: &usize| RULES.place.is_match(&text[..*at]) && names_one(&text[..*at]);
        let order_after_a_place =
            cuts.find(|at| is_after_a_place(at) && matches!(recognise(&text[*at..]), Some(Reflex::Change(Some(_)))));
        let rest = &text[order_after_a_place.unwrap_or(0)..];
        let is_writing = RULES.writing.is_match(rest);
        let refers_back = RULES.refers_back.is_match(rest);
        let (goal, is_a_wish) = match recognise(rest) {
            _ if refers_back => (None, false),
            Some(Reflex::Change(goal)) => (goal, false),
            None if RULES.wish.is_match(rest) && (names_one(rest) || is_writing) => (Some(rest.to_owned()), true),
            _ => return None,
        };
        let (has_goal, kind) = (goal.is_some(), if is_writing { ProjectKind::Writing } else { ProjectKind::Coding });
        let rest = goal.unwrap_or(rest.to_owned());
        let has_criterion =
            points(&rest, has_goal, ProjectKind::Coding).iter().any(|point| point.item == Item::Acceptance);
        Some(Self {
            is_certain: !is_a_wish && (!has_goal || has_criterion || names_one(&text)),
            is_a_wish,
            refers_back,
            text: rest,
            has_goal,
            kind,
        })
    }

    pub(super) fn points(&self, kind: ProjectKind) -> Vec<Point> {
        points(&self.text, self.has_goal, kind)
    }
}

/// What is left of a request for code is its goal. A criterion that cannot be checked stays part of that.
pub fn points(text: &str, has_goal: bool, kind: ProjectKind) -> Vec<Point> {
    let (mut rest, mut found) = (plain(text), Vec::new());
    let order = [Item::Constraints, Item::Scope, Item::Acceptance, Item::Thesis, Item::Readers, Item::Form];
    for item in order.into_iter().filter(|item| has_goal && Item::checklist(kind).contains(item)) {
        let rule = RULES.within_a_request.iter().find(|(of, _)| *of == item);
        let Some((start, part)) = rule
            .and_then(|(_, rule)| rule.captures(&rest))
            .and_then(|all| Some((all.get(0)?.start(), captured(&all)?)))
        else {
            continue;
        };
        if (item != Item::Acceptance || is_checkable(part.as_str())) && (start > 0 || kind == ProjectKind::Writing) {
            found.push(Point { item, text: part.as_str().to_owned() });
            rest.replace_range(start..part.end(), "");
        }
    }
    found.extend(
        (has_goal && kind == ProjectKind::Coding)
            .then(|| Point { item: Item::Goal, text: rest.trim_end_matches('?').to_owned() }),
    );
    found
}

/// What an answer amounts to, apart from its question.
#[derive(Clone, Debug, PartialEq)]
pub enum Gist {
    Yes,
    No,
    /// They leave it to the agent.
    Nothing,
    /// They want no more questions.
    Enough,
    DoesNotKnow,
    Drops,
    Resumes,
    Asks,
    Amends(About, String),
    Says,
}

fn parts_of(kind: ProjectKind) -> impl Iterator<Item = &'static (About, Regex, Regex)> {
    RULES
        .parts
        .iter()
        .filter(move |(about, ..)| !matches!(about, About::Item(item) if !Item::checklist(kind).contains(item)))
}

impl Gist {
    pub fn of(text: &str, kind: ProjectKind) -> Self {
        let text = plain(text);
        let closed = || closed_answer(&text).map(|answer| if answer == Answer::Accept { Self::Yes } else { Self::No });
        let amends = || {
            parts_of(kind).find_map(|(about, _, rule)| {
                Some(Self::Amends(*about, captured(&rule.captures(&text)?)?.as_str().to_owned()))
            })
        };
        let known = RULES.gists.iter().find(|(rule, _)| rule.is_match(&text)).map(|(_, gist)| gist.clone());
        known.or_else(closed).or_else(amends).unwrap_or(if is_a_question(&text) { Self::Asks } else { Self::Says })
    }
}

/// The sentences in these turns that wish for something, the latest first.
pub fn wishes_in(turns: &[String]) -> impl Iterator<Item = &str> {
    let sentences =
        Vec::from_iter(turns.iter().flat_map(|turn| turn.split(['。', '！', '？']).flat_map(|part| part.split(". "))));
    sentences
        .into_iter()
        .map(str::trim)
        .filter(|sentence| {
            RULES.wish.is_match(sentence)
                && matches!(Request::of(sentence, &[]), None | Some(Request { has_goal: true, .. }))
        })
        .rev()
}

/// "Could you fix it?" is not one.
pub fn is_a_question(text: &str) -> bool {
    RULES.question.is_match(&plain(text)) && !matches!(recognise(text), Some(Reflex::Change(_)))
}

pub fn part_named(text: &str, kind: ProjectKind) -> Option<About> {
    parts_of(kind).find(|(_, name, _)| name.is_match(text)).map(|(about, ..)| *about)
}

/// The choices that the answer picks: by place, by a few of their words, or by a yes when there is only one.
pub fn chosen(text: &str, choices: &[String]) -> Vec<String> {
    let text = plain(text);
    let by_words = || {
        let is_all_in = |choice: &&String| {
            share_of_words(&text, choice) == 1.0 && are_own_words(&text, std::slice::from_ref(choice))
        };
        let mut fitting = choices.iter().filter(is_all_in);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let one = match RULES.ordinals.iter().position(|rule| rule.is_match(&text)) {
        _ if RULES.all.is_match(&text) => return choices.to_vec(),
        _ if RULES.last.is_match(&text) => choices.last(),
        Some(place) => choices.get(place),
        None if closed_answer(&text) == Some(Answer::Accept) && choices.len() == 1 => choices.first(),
        None => choices.iter().find(|choice| letters(choice) == letters(&text)).or_else(by_words),
    };
    one.cloned().into_iter().collect()
}

/// It names something besides being good, better or working.
pub fn is_checkable(criterion: &str) -> bool {
    !letters(&RULES.vague.replace_all(&plain(criterion), "")).is_empty()
}

/// Whether a model's text is drawn from what the user said in one of these turns, and is not its opposite: no clause of
/// it may be closer to one that the user denied than to those that they affirmed, or the other way round.
pub fn was_said(text: &str, turns: &[String]) -> bool {
    let keeps_its_sense = |turn: &str, clause: &str| {
        let (alike, opposite): (Vec<&str>, Vec<&str>) =
            RULES.between_clauses.split(turn).partition(|said| (negations(said) > 0) == (negations(clause) > 0));
        let share = share_of_words(clause, &alike.join(" "));
        opposite.iter().all(|said| share_of_words(clause, said) <= share)
    };
    turns.iter().any(|turn| {
        share_of_words(text, turn) >= LEAST_SHARE
            && RULES.between_clauses.split(text).all(|clause| keeps_its_sense(turn, clause))
    })
}
