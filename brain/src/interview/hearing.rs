//! What code understands of an answer. The words are in `words/`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use wilco_daemon::{cards::closed_answer, spoken::share_of_words};
use wilco_model::{Answer, ChecklistItem, ProjectId, ProjectKind, TaskId};
use wilco_redact::letters;

use super::{QuestionSubject, Size};
use crate::{
    entries::{are_own_words, negations},
    words::{self, Bilingual, in_any_language, plain},
};

/// A point with more is not one point, and comparing it would take too long.
const MOST_CLAUSES: usize = 16;

#[derive(Deserialize)]
pub struct InterviewWords {
    bare_change: String,
    change: String,
    order: String,
    a_request: String,
    a_project: String,
    place: String,
    wish: String,
    refers_back: String,
    writing: String,
    between_clauses: String,
    adds: String,
    correction: String,
    yes_or_no: String,
    first_two: String,
    waits: String,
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
    names: BTreeMap<ChecklistItem, String>,
    within_a_request: BTreeMap<ChecklistItem, String>,
}

#[derive(Deserialize)]
struct Words {
    lead_in: String,
    interview: InterviewWords,
}

static WORDS: Bilingual<Words> = LazyLock::new(words::load);

pub struct HearingRules {
    pub bare_change: Regex,
    pub change: Regex,
    /// Captures the goal.
    pub order: Regex,
    a_request: Regex,
    pub a_project: Regex,
    pub place: Regex,
    pub wish: Regex,
    pub refers_back: Regex,
    pub writing: Regex,
    adds: Regex,
    correction: Regex,
    yes_or_no: Regex,
    first_two: Regex,
    between_clauses: Regex,
    gists: [(Regex, Gist); 6],
    question: Regex,
    vague: Regex,
    ordinals: [Regex; 3],
    last: Regex,
    all: Regex,
    /// Each with the pattern for its name, and for a correction of it.
    parts: Vec<(QuestionSubject, Regex, Regex)>,
    pub within_a_request: Vec<(ChecklistItem, Regex)>,
}

pub static RULES: LazyLock<HearingRules> = LazyLock::new(|| {
    type Pick<'a> = &'a dyn Fn(&'static InterviewWords) -> &'static String;
    let anywhere = |pick: Pick<'_>| in_any_language(&WORDS, |words| pick(&words.interview).clone());
    let whole = |pick: Pick<'_>| {
        in_any_language(&WORDS, |words| format!(r"^{}(?:{})\W*$", words.lead_in, pick(&words.interview)))
    };
    let part = |about: QuestionSubject| {
        let name = move |words: &'static InterviewWords| {
            if let QuestionSubject::Item(item) = about { &words.names[&item] } else { &words.project }
        };
        (
            about,
            anywhere(&name),
            in_any_language(&WORDS, |words| words.interview.amends.replace("{name}", name(&words.interview))),
        )
    };
    let found = WORDS[0]
        .interview
        .within_a_request
        .keys()
        .filter(|item| WORDS[1].interview.within_a_request.contains_key(item));
    HearingRules {
        bare_change: whole(&|words| &words.bare_change),
        change: whole(&|words| &words.change),
        order: in_any_language(&WORDS, |words| format!("^{}({})$", words.lead_in, words.interview.order)),
        a_request: anywhere(&|words| &words.a_request),
        a_project: anywhere(&|words| &words.a_project),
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
            (whole(&|words| &words.waits), Gist::Waits),
        ],
        adds: anywhere(&|words| &words.adds),
        correction: anywhere(&|words| &words.correction),
        yes_or_no: anywhere(&|words| &words.yes_or_no),
        first_two: whole(&|words| &words.first_two),
        question: anywhere(&|words| &words.question),
        vague: anywhere(&|words| &words.vague),
        ordinals: [0, 1, 2].map(|place| whole(&move |words| &words.ordinals[place])),
        last: whole(&|words| &words.last),
        all: whole(&|words| &words.all),
        parts: WORDS[0]
            .interview
            .names
            .keys()
            .copied()
            .map(QuestionSubject::Item)
            .chain([QuestionSubject::Project])
            .map(part)
            .collect(),
        within_a_request: found.map(|item| (*item, anywhere(&move |words| &words.within_a_request[item]))).collect(),
    }
});

pub fn warm() {
    LazyLock::force(&RULES);
}

/// Of the two languages' patterns only one has matched, so its group is the first that has.
pub fn captured<'a>(found: &regex::Captures<'a>) -> Option<regex::Match<'a>> {
    found.iter().skip(1).flatten().next()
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
    Waits,
    Asks,
    /// "Also …"
    Adds(String),
    Amends(QuestionSubject, String),
    /// Some words were wrong. `old` is None until it is known which.
    Replaces {
        old: Option<String>,
        new: String,
    },
    /// The point that holds these words is to go.
    Without(String),
    /// The last answer is taken back.
    Retracts,
    /// To that project, or else to the other one.
    Moves(Option<ProjectId>),
    Agent(String),
    After(TaskId),
    /// It was meant for someone or something else.
    Aside,
    /// It answers the question of what should change, which is a job of that size.
    SaysTheGoal(Size),
    Says,
}

fn parts_of(kind: ProjectKind) -> impl Iterator<Item = &'static (QuestionSubject, Regex, Regex)> {
    RULES
        .parts
        .iter()
        .filter(move |(about, ..)| !matches!(about, QuestionSubject::Item(item) if !ChecklistItem::checklist(kind).contains(item)))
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
        let adds = || {
            Some(Self::Adds(captured(&RULES.adds.captures(&text)?)?.as_str().to_owned()))
                .filter(|_| !is_a_question(&text))
        };
        known.or_else(closed).or_else(amends).or_else(adds).unwrap_or(if is_a_question(&text) {
            Self::Asks
        } else {
            Self::Says
        })
    }
}

pub fn is_a_correction(text: &str) -> bool {
    RULES.correction.is_match(&plain(text))
}

pub fn takes_yes_or_no(question: &str) -> bool {
    RULES.yes_or_no.is_match(question)
}

/// "Could you fix it?" is not one.
pub fn is_a_question(text: &str) -> bool {
    RULES.question.is_match(&plain(text)) && !RULES.a_request.is_match(&plain(text))
}

pub fn clauses(text: &str) -> impl Iterator<Item = &str> {
    RULES.between_clauses.split(text).take(MOST_CLAUSES)
}

/// The clause that holds that byte, or that ends there.
pub fn clause_at(text: &str, at: usize) -> &str {
    let at = at.min(text.trim_end_matches(['.', '!', '?', '。', '！', '？', ' ']).len());
    let start = RULES.between_clauses.find_iter(text).filter(|gap| gap.end() <= at).last().map_or(0, |gap| gap.end());
    &text[start..RULES.between_clauses.find_at(text, at).map_or(text.len(), |gap| gap.start())]
}

pub fn part_named(text: &str, kind: ProjectKind) -> Option<QuestionSubject> {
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
        _ if RULES.first_two.is_match(&text) => return choices.iter().take(2).cloned().collect(),
        _ if RULES.all.is_match(&text) => {
            return choices
                .iter()
                .filter(|choice| Gist::of(choice, ProjectKind::Coding) != Gist::Nothing)
                .cloned()
                .collect();
        }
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
pub fn was_said(text: &str, turns: &[String], least_share: f64) -> bool {
    let keeps_its_sense = |turn: &str, clause: &str| {
        let (alike, opposite): (Vec<&str>, Vec<&str>) =
            RULES.between_clauses.split(turn).partition(|said| (negations(said) > 0) == (negations(clause) > 0));
        let share = share_of_words(clause, &alike.join(" "));
        opposite.iter().all(|said| share_of_words(clause, said) <= share)
    };
    turns.iter().any(|turn| {
        share_of_words(text, turn) >= least_share
            && RULES.between_clauses.split(text).count() <= MOST_CLAUSES
            && RULES.between_clauses.split(text).all(|clause| keeps_its_sense(turn, clause))
    })
}
