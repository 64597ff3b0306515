//! The interview: one job's checklist, as a plain state machine. Only what the user says can cover an item.

pub mod drafter;
pub mod evaluator;
mod hearing;
mod naming;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wilco_daemon::{
    new_id,
    projects::{Project, ProjectKind},
    tasks::{Brief, Item, Point},
};

use self::hearing::{Gist, is_checkable, was_said};
pub use self::{
    hearing::{InterviewWords, Request, is_a_question, warm, wishes_in},
    naming::{LEAST_LIKENESS, named_in},
};
use crate::reflexes::capitalised;

const MOST_WORDS_KEPT: usize = 30;
const MOST_POINTS: usize = 30;
/// More would make the evaluator the interviewer.
const MOST_DOUBTS_ASKED: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// Its project is empty until one is chosen.
    pub brief: Brief,
    /// The user's next words answer this.
    pub asked: Option<Question>,
    /// The dialog model has failed or was no help, so the checklist goes on alone.
    pub unaided: bool,
    /// Taken apart once the project, and so the checklist, is known.
    request: Option<Request>,
    /// Those that the user has left to the agent.
    skipped: Vec<Item>,
    questions: u8,
    doubts_asked: u8,
    /// It was not clear at once, so it takes a read-back of its own.
    guided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "item", rename_all = "snake_case")]
pub enum About {
    Project,
    Item(Item),
    /// Which part of the read-back was wrong.
    Mistake,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub about: About,
    pub text: String,
    pub choices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Ask(About),
    /// Something critical is missing, and no question is left for it.
    Rest(About),
    Confirm,
}

/// What a turn did to the interview.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heard {
    Taken,
    /// The criterion could not be checked.
    Vague,
    /// They would leave out something critical.
    Needed,
    NotUnderstood,
    /// They asked something, or do not know.
    WantsHelp,
    Dropped,
    /// It was about something else.
    Elsewhere,
}

impl Job {
    pub fn new(words: Vec<String>, request: Option<Request>) -> Self {
        let kind = request.as_ref().map_or(ProjectKind::Coding, |request| request.kind);
        Self { brief: Brief { job: new_id(12), kind, words, ..Brief::default() }, request, ..Self::default() }
    }

    /// The project's kind decides the checklist.
    pub fn choose(&mut self, project: &Project) {
        let brief = &mut self.brief;
        (brief.project, brief.project_name, brief.kind) =
            (project.id.clone(), project.name.clone(), project.terms.kind);
        brief.points.retain(|point| Item::checklist(project.terms.kind).contains(&point.item));
        brief.opinion = None;
        for Point { item, text } in
            self.request.take().map(|request| request.points(project.terms.kind)).unwrap_or_default()
        {
            self.cover(item, vec![text]);
        }
    }

    /// Puts a word that was misheard right.
    pub fn correct(&mut self, misheard: &str, word: &str) {
        let Ok(rule) = regex::Regex::new(&format!("(?i){}", regex::escape(misheard))) else { return };
        self.brief
            .points
            .iter_mut()
            .for_each(|point| point.text = rule.replace_all(&point.text, regex::NoExpand(word)).into());
    }

    pub fn note_words(&mut self, said: &str) {
        if self.brief.words.len() < MOST_WORDS_KEPT && self.brief.words.last().is_none_or(|last| last != said) {
            self.brief.words.push(said.to_owned());
        }
    }

    /// Replaces what the item had. Returns false if that would leave it with nothing that can be checked.
    fn cover(&mut self, item: Item, mut texts: Vec<String>) -> bool {
        texts.retain(|text| item != Item::Acceptance || is_checkable(text));
        let tidy =
            |text: &String| Point { item, text: capitalised(text.trim().trim_end_matches(['.', '。', ',', ';'])) };
        let new: Vec<Point> = texts.iter().map(tidy).filter(|point| !point.text.is_empty()).take(MOST_POINTS).collect();
        let is_new = !self.brief.points.iter().filter(|point| point.item == item).eq(&new);
        if is_new && !new.is_empty() {
            self.uncover(item);
            self.brief.points.extend(new.clone());
            self.brief.points.sort_by_key(|point| point.item);
        }
        !new.is_empty()
    }

    fn uncover(&mut self, item: Item) {
        self.brief.points.retain(|point| point.item != item);
        self.skipped.retain(|skipped| *skipped != item);
        self.brief.opinion = None;
    }

    /// A model's account of what the user said. Returns what they did not say, or what cannot be checked.
    pub fn offer(&mut self, item: Item, texts: Vec<String>, turns: &[String]) -> Vec<String> {
        let is_theirs = |text: &String| {
            let is_covered = self.brief.said(item).any(|said| said == text);
            is_covered || (was_said(text, turns) && (item != Item::Acceptance || is_checkable(text)))
        };
        let (theirs, others) = texts.into_iter().filter(|text| !text.trim().is_empty()).partition(is_theirs);
        self.cover(item, theirs);
        others
    }

    fn open_items(&self) -> impl Iterator<Item = Item> {
        self.brief.missing().filter(|item| !self.skipped.contains(item))
    }

    /// All that is critical came in this one turn, with no question asked.
    pub fn is_clear_from(&self, said: &str) -> bool {
        let said = [said.to_owned()];
        !self.guided
            && !self.brief.missing().any(Item::is_critical)
            && self.brief.points.iter().all(|point| was_said(&point.text, &said))
    }

    pub fn next(&self, said: &str, budget: u8) -> Next {
        let critical = self.open_items().find(|item| item.is_critical()).map(About::Item);
        match (self.brief.project.is_empty().then_some(About::Project).or(critical), self.has_questions_left(budget)) {
            (Some(about), true) => Next::Ask(about),
            (Some(about), false) => Next::Rest(about),
            (None, true) if !self.is_clear_from(said) => {
                self.open_items().next().map_or(Next::Confirm, |item| Next::Ask(About::Item(item)))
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
    pub fn may_ask(&self, item: Item, budget: u8) -> bool {
        let others = self.open_items().filter(|open| open.is_critical() && *open != item).count();
        Item::checklist(self.brief.kind).contains(&item) && usize::from(self.questions) + others < budget.into()
    }

    pub fn may_ask_doubt(&mut self, item: Item, budget: u8) -> bool {
        self.doubts_asked += 1;
        self.doubts_asked <= MOST_DOUBTS_ASKED && self.may_ask(item, budget)
    }

    /// Putting the same question again after a remark of the user's own does not count.
    pub fn ask(&mut self, question: Question, counts: bool) {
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

    pub fn hear(&mut self, text: &str, projects: &[Project]) -> Heard {
        let gist = Gist::of(text, self.brief.kind);
        let heard = match (gist, self.asked.clone()) {
            (Gist::Amends(about, to), _) => self.amend(about, &to, projects),
            (Gist::Resumes, None) => {
                self.reopen();
                return Heard::Taken;
            }
            (Gist::Drops, Some(_)) => Heard::Dropped,
            (_, None) => Heard::Elsewhere,
            (Gist::Asks, Some(_)) => Heard::WantsHelp,
            (gist, Some(question)) => self.answer(&question, gist, text, projects),
        };
        if heard == Heard::Taken {
            self.asked = None;
        }
        heard
    }

    fn amend(&mut self, about: About, to: &str, projects: &[Project]) -> Heard {
        if self.asked.is_none() {
            self.reopen();
        }
        match about {
            About::Item(item) if self.cover(item, vec![to.to_owned()]) => Heard::Taken,
            About::Item(item) => {
                self.uncover(item);
                Heard::Vague
            }
            _ => self.answer_with_project(to, projects),
        }
    }

    fn answer_with_project(&mut self, text: &str, projects: &[Project]) -> Heard {
        named_in(text, projects, LEAST_LIKENESS).map_or(Heard::NotUnderstood, |project| {
            self.choose(&project);
            Heard::Taken
        })
    }

    fn answer(&mut self, question: &Question, gist: Gist, text: &str, projects: &[Project]) -> Heard {
        let chosen = hearing::chosen(text, &question.choices);
        let item = match (question.about, &gist) {
            (About::Item(item), _) => item,
            (_, Gist::No) => return Heard::Dropped,
            (About::Project, _) => {
                return self.answer_with_project(chosen.first().map_or(text, String::as_str), projects);
            }
            (About::Mistake, Gist::Nothing | Gist::Enough | Gist::Resumes) => return Heard::Taken,
            (About::Mistake, _) => {
                match hearing::part_named(text, self.brief.kind) {
                    Some(About::Item(item)) => self.uncover(item),
                    Some(_) => self.brief.project.clear(),
                    None => return Heard::NotUnderstood,
                }
                return Heard::Taken;
            }
        };
        let earlier: Vec<String> = self.brief.said(item).map(str::to_owned).collect();
        let is_needed = item.is_critical() && earlier.is_empty();
        let gist = chosen.first().map_or(gist, |choice| Gist::of(choice, self.brief.kind));
        match gist {
            Gist::No if is_needed => return Heard::Dropped,
            Gist::DoesNotKnow if is_needed => return Heard::WantsHelp,
            Gist::Enough | Gist::Nothing if is_needed => return Heard::Needed,
            Gist::Enough => {
                self.skipped =
                    Item::checklist(self.brief.kind).iter().copied().filter(|item| !item.is_critical()).collect()
            }
            // To a question about something that is covered, a yes or a no is an answer like any other.
            Gist::Yes | Gist::No if !earlier.is_empty() => {
                self.cover_more(item, earlier, format!("{} {text}", question.text))
            }
            Gist::No | Gist::Nothing | Gist::DoesNotKnow => self.skipped.push(item),
            Gist::Yes | Gist::Resumes => return Heard::NotUnderstood,
            _ => {
                return self.take(
                    question,
                    item,
                    earlier,
                    if chosen.is_empty() { vec![text.to_owned()] } else { chosen },
                );
            }
        }
        self.doubts_asked = if gist == Gist::Enough { MOST_DOUBTS_ASKED } else { self.doubts_asked };
        Heard::Taken
    }

    fn take(&mut self, question: &Question, item: Item, earlier: Vec<String>, answers: Vec<String>) -> Heard {
        match item {
            Item::Acceptance if !answers.iter().any(|text| is_checkable(text)) => return Heard::Vague,
            Item::Acceptance => drop(self.cover(item, [earlier, answers].concat())),
            // Such an answer may mean nothing without its question.
            _ if !earlier.is_empty() => {
                self.cover_more(item, earlier, format!("{} {}", question.text, answers.join("; ")))
            }
            Item::Goal => {
                for Point { item, text } in hearing::points(&answers.join("; "), true, ProjectKind::Coding) {
                    self.cover(item, vec![text]);
                }
            }
            _ => drop(self.cover(item, answers)),
        }
        Heard::Taken
    }

    fn cover_more(&mut self, item: Item, earlier: Vec<String>, more: String) {
        self.cover(item, earlier.into_iter().chain([more]).collect());
    }
}
