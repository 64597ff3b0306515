//! The interview: one job's checklist, as a plain state machine. Only what the user says can cover an item.

mod answers;
pub mod drafter;
pub mod evaluator;
mod hearing;
mod naming;
mod request;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wilco_daemon::{new_id, spoken::share_of_words, tasks::drop_superseded};
use wilco_model::{Brief, ChecklistItem, Point, Project, ProjectKind};
use wilco_redact::letters;

use self::hearing::{is_checkable, was_said};
pub use self::{
    answers::Heard,
    hearing::{Gist, chosen, clause_at, clauses, is_a_question, warm},
    naming::{LEAST_LIKENESS, named_in},
    request::{DraftRequest, Size, placed_in, wishes_in},
};
use crate::words::{capitalised, replaced};

const MOST_WORDS_KEPT: usize = 30;
/// A longer turn is more than a sentence, and gets a read-back of its own.
const LONGEST_CLEAR_REQUEST: usize = 500;
/// Of a point's telling words, so many must be the user's. The read-back catches the rest.
const LEAST_SHARE: f64 = 0.6;
/// One word can turn a complaint into a criterion that the user never gave.
const LEAST_SHARE_OF_A_CRITERION: f64 = 0.85;
/// More would make the evaluator the interviewer.
const MOST_DOUBTS_ASKED: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// Its project is empty until one is chosen.
    pub brief: Brief,
    /// The user's next words answer this.
    pub asked: Option<InterviewQuestion>,
    /// The dialog model has failed or was no help, so the checklist goes on alone.
    pub unaided: bool,
    /// Taken apart once the project, and so the checklist, is known.
    request: Option<DraftRequest>,
    /// Those that the user has left to the agent.
    skipped: Vec<ChecklistItem>,
    questions: u8,
    doubts_asked: u8,
    /// It was not clear at once, so it takes a read-back of its own.
    guided: bool,
    size: Option<Size>,
    /// The item that the user's last answer covered.
    last_answered: Option<ChecklistItem>,
    /// Words that were taken for an aside. Said again, they are the answer.
    passed_over: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "item", rename_all = "snake_case")]
pub enum QuestionSubject {
    Project,
    Item(ChecklistItem),
    /// Which part of the read-back was wrong.
    Mistake,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InterviewQuestion {
    pub about: QuestionSubject,
    pub text: String,
    pub choices: Vec<String>,
    /// Its text proposes an answer, which a yes takes.
    #[serde(default)]
    pub suggests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Ask(QuestionSubject),
    /// Something critical is missing, and no question is left for it.
    Rest(QuestionSubject),
    Confirm,
}

impl Job {
    pub fn new(words: Vec<String>, request: Option<DraftRequest>) -> Self {
        let kind = request.as_ref().map_or(ProjectKind::Coding, |request| request.kind);
        let DraftRequest { size, agent, after, .. } = request.clone().unwrap_or_default();
        let brief = Brief { job: new_id(12).into(), kind, words, agent, after, ..Brief::default() };
        Self { brief, request, size, ..Self::default() }
    }

    /// The project's kind decides the checklist.
    pub fn choose(&mut self, project: &Project) {
        let before = self.brief.project_name.clone();
        self.correct(&before, &project.name);
        let brief = &mut self.brief;
        brief.goes_by_the_checks =
            project.terms.kind == ProjectKind::Coding && (brief.goes_by_the_checks || self.size == Some(Size::Small));
        (brief.project, brief.project_name, brief.kind) =
            (project.id.clone(), project.name.clone(), project.terms.kind);
        brief.points.retain(|point| ChecklistItem::checklist(project.terms.kind).contains(&point.item));
        brief.opinion = None;
        let points = self.request.take().map(|request| request.points(project.terms.kind));
        self.cover_all(points.unwrap_or_default());
    }

    /// Puts a word that was misheard right. Returns whether a point held it.
    pub fn correct(&mut self, misheard: &str, word: &str) -> bool {
        let held_it = self.holds(misheard);
        let points = self.brief.points.iter_mut().map(|point| &mut point.text);
        for text in
            points.chain(&mut self.brief.words).chain(self.request.iter_mut().filter_map(DraftRequest::goal_mut))
        {
            *text = replaced(text, misheard, word).unwrap_or_else(|| text.clone());
        }
        self.brief.opinion.take_if(|_| held_it);
        held_it
    }

    /// What the user has said of it so far, the goal first.
    pub fn statements(&self) -> Vec<String> {
        let waiting = self.request.iter().flat_map(|request| request.points(self.brief.kind));
        self.brief.points.iter().cloned().chain(waiting).map(|point| point.text).collect()
    }

    pub fn holds(&self, words: &str) -> bool {
        self.statements().iter().any(|text| replaced(text, words, "").is_some())
    }

    pub fn was_passed_over(&self, said: &str) -> bool {
        self.passed_over.as_ref().is_some_and(|words| letters(words) == letters(said))
    }

    /// Nothing critical is missing.
    pub fn is_covered(&self) -> bool {
        self.next("", 0) == Next::Confirm
    }

    pub fn note_words(&mut self, said: &str) {
        if self.brief.words.len() < MOST_WORDS_KEPT && self.brief.words.last().is_none_or(|last| last != said) {
            self.brief.words.push(said.to_owned());
        }
    }

    /// Replaces what the item had. Returns false if that would leave it with nothing that can be checked.
    fn cover(&mut self, item: ChecklistItem, texts: Vec<String>) -> bool {
        // What it has already stays to the letter, since the user may have typed it on the card.
        let tidy = |text: String| match self.brief.said(item).any(|said| said == text) {
            true => Some(text),
            false if item == ChecklistItem::Acceptance && !is_checkable(&text) => None,
            false => Some(capitalised(text.trim().trim_end_matches(['.', '。', ',', ';']))),
        };
        let texts = texts.into_iter().filter_map(tidy).filter(|text| !text.is_empty());
        let new: Vec<Point> = texts.map(|text| Point { item, text }).collect();
        let is_new = !self.brief.points.iter().filter(|point| point.item == item).eq(&new);
        if is_new && !new.is_empty() {
            self.uncover(item);
            self.brief.points.extend(new.clone());
            self.brief.points.sort_by_key(|point| point.item);
        }
        !new.is_empty()
    }

    /// For a change that the user asked for. The turns that said otherwise are not passed on.
    fn correcting<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let (before, outcome) = (self.brief.points.clone(), change(self));
        let [earlier, now] =
            [&before, &self.brief.points].map(|points| Vec::from_iter(points.iter().map(|it| &it.text)));
        drop_superseded(&mut self.brief.words, &earlier, &now);
        outcome
    }

    fn uncover(&mut self, item: ChecklistItem) {
        self.brief.points.retain(|point| point.item != item);
        self.skipped.retain(|skipped| *skipped != item);
        self.brief.opinion = None;
    }

    fn cover_more(&mut self, item: ChecklistItem, more: Vec<String>) {
        let mut all: Vec<String> = self.brief.said(item).map(str::to_owned).collect();
        all.retain(|earlier| {
            more.iter().all(|new| share_of_words(earlier, new) < 1.0 || share_of_words(new, earlier) < 1.0)
        });
        self.cover(item, [all, more].concat());
    }

    /// A model's account of what the user said. Returns what they did not say, or what cannot be checked.
    ///
    /// Criteria and constraints add to those that there are, unless they come `instead`.
    pub fn offer(&mut self, item: ChecklistItem, texts: Vec<String>, instead: bool, turns: &[String]) -> Vec<String> {
        let is_theirs = |text: &String| match item {
            _ if self.brief.said(item).any(|said| said == text) => true,
            ChecklistItem::Acceptance => {
                let only_repeats_the_goal = share_of_words(text, &self.brief.headline()) >= LEAST_SHARE_OF_A_CRITERION;
                is_checkable(text) && !only_repeats_the_goal && was_said(text, turns, LEAST_SHARE_OF_A_CRITERION)
            }
            _ => was_said(text, turns, LEAST_SHARE),
        };
        let (mut theirs, others): (Vec<_>, _) =
            texts.into_iter().filter(|text| !text.trim().is_empty()).partition(is_theirs);
        if instead || !matches!(item, ChecklistItem::Acceptance | ChecklistItem::Constraints) {
            self.cover(item, theirs);
        } else {
            theirs.retain(|text| self.brief.said(item).all(|said| said != text));
            self.cover_more(item, theirs);
        }
        others
    }

    fn open_items(&self) -> impl Iterator<Item = ChecklistItem> {
        let is_worth_asking = |item: &ChecklistItem| {
            item.is_critical()
                || self.brief.kind == ProjectKind::Writing
                || self.size.is_none_or(|size| size == Size::Large)
        };
        self.brief.missing().filter(|item| !self.skipped.contains(item)).filter(is_worth_asking)
    }

    /// It is small, or all that is critical came in this one turn with no question asked.
    pub fn is_clear_from(&self, said: &str) -> bool {
        if self.size == Some(Size::Small) && self.statements().concat().len() <= LONGEST_CLEAR_REQUEST {
            return true;
        }
        let said = [said.to_owned()];
        !self.guided
            && said[0].len() <= LONGEST_CLEAR_REQUEST
            && !self.brief.missing().any(ChecklistItem::is_critical)
            && self.brief.points.iter().all(|point| was_said(&point.text, &said, LEAST_SHARE))
    }

    pub fn next(&self, said: &str, budget: u8) -> Next {
        let critical = self.open_items().find(|item| item.is_critical()).map(QuestionSubject::Item);
        match (
            self.brief.project.is_empty().then_some(QuestionSubject::Project).or(critical),
            self.has_questions_left(budget),
        ) {
            (Some(about), true) => Next::Ask(about),
            (Some(about), false) => Next::Rest(about),
            (None, true) if !self.is_clear_from(said) => {
                self.open_items().next().map_or(Next::Confirm, |item| Next::Ask(QuestionSubject::Item(item)))
            }
            (None, _) => Next::Confirm,
        }
    }

    pub fn has_questions_left(&self, budget: u8) -> bool {
        self.questions < budget
    }

    /// A model has made a change of these words, so they have answered whatever was asked.
    pub fn changed_by(&mut self, said: &str) {
        self.note_words(said);
        (self.asked, self.guided) = (None, true);
    }

    /// Enough questions are kept for the critical items.
    pub fn may_ask(&self, item: ChecklistItem, budget: u8) -> bool {
        let others = self.open_items().filter(|open| open.is_critical() && *open != item).count();
        ChecklistItem::checklist(self.brief.kind).contains(&item)
            && usize::from(self.questions) + others < budget.into()
    }

    pub fn may_ask_doubt(&mut self, item: ChecklistItem, budget: u8) -> bool {
        self.doubts_asked += 1;
        self.doubts_asked <= MOST_DOUBTS_ASKED && self.may_ask(item, budget)
    }

    /// Putting the same question again after a remark of the user's own does not count.
    pub fn ask(&mut self, question: InterviewQuestion, counts: bool) {
        self.questions = self.questions.saturating_add(counts.into());
        (self.asked, self.guided) = (Some(question), true);
    }

    /// A correction is the user's own wish, so it has questions of its own.
    pub fn reopen(&mut self) {
        (self.questions, self.guided) = (0, true);
    }

    /// For the dialog model.
    pub fn summary(&self, budget: u8) -> Value {
        json!({
            "project": self.brief.project_name,
            "covered": self.brief.points,
            "missing": Vec::from_iter(self.open_items()),
            "questions_left": budget.saturating_sub(self.questions),
        })
    }
}
