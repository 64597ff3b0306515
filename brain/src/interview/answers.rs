//! What a turn does to an open interview.

use wilco_model::{ChecklistItem, Point, Project, ProjectId, ProjectKind};

use super::{
    InterviewQuestion, Job, LEAST_LIKENESS, MOST_DOUBTS_ASKED, QuestionSubject, Size,
    hearing::{self, Gist, is_checkable},
    named_in, request,
};
use crate::words::replaced;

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
    /// They want a moment to think.
    Waits,
    Dropped,
    /// It was no answer, and nothing was filed.
    Aside,
    /// A part that they had said was changed.
    Corrected,
}

impl Job {
    pub fn hear(&mut self, text: &str, gist: Gist, projects: &[Project]) -> Heard {
        let asked = self.asked.clone();
        let gist = match (gist, asked.as_ref().map(|question| question.about)) {
            // "The goal is met when the tests pass" answers the question about criteria.
            (Gist::Amends(about, _), Some(open @ QuestionSubject::Item(_)))
                if about != open && !hearing::is_a_correction(text) =>
            {
                Gist::Says
            }
            // Having been asked once, they are asked for a criterion too.
            (Gist::SaysTheGoal(size), _) => {
                self.size = Some(if size == Size::Small { Size::Modest } else { size });
                Gist::Says
            }
            (gist, _) => gist,
        };
        self.passed_over = (gist == Gist::Aside).then(|| text.to_owned());
        let heard = match (gist, asked) {
            (Gist::Amends(about, to), _) => self.correcting(|job| job.amend(about, &to, projects)),
            (Gist::Replaces { old: Some(old), new }, _) if self.correct(&old, &new) => Heard::Corrected,
            (Gist::Without(words), _) => self.correcting(|job| job.leave_out(&words)),
            (Gist::Moves(project), _) => self.move_to(project.as_ref(), projects),
            (Gist::Agent(name), _) => {
                self.brief.agent = Some(name);
                Heard::Corrected
            }
            (Gist::After(task), _) => {
                self.brief.after = Some(task);
                Heard::Corrected
            }
            (Gist::Retracts, _) if let Some(item) = self.last_answered.take() => {
                self.correcting(|job| job.uncover(item));
                Heard::Taken
            }
            (Gist::Drops | Gist::Retracts, _) => Heard::Dropped,
            (Gist::Waits, _) => Heard::Waits,
            (Gist::Adds(more), None) => self.add(&more),
            (Gist::Resumes, None) => {
                self.reopen();
                Heard::Taken
            }
            (Gist::Replaces { .. }, _) | (_, None) => Heard::NotUnderstood,
            (Gist::Asks, Some(_)) => Heard::WantsHelp,
            (Gist::Aside, Some(_)) => Heard::Aside,
            (gist, Some(question)) => self.answer(&question, gist, text, projects),
        };
        if heard == Heard::Corrected {
            self.reopen();
        }
        if matches!(heard, Heard::Taken | Heard::Corrected) {
            self.asked = None;
        }
        heard
    }

    fn leave_out(&mut self, words: &str) -> Heard {
        let holds = |point: &Point| replaced(&point.text, words, "").is_some();
        match self.brief.points.iter().rposition(holds).filter(|at| *at > 0) {
            Some(at) => {
                self.brief.points.remove(at);
                Heard::Corrected
            }
            None => Heard::NotUnderstood,
        }
    }

    /// With more than one other project, the next question is which.
    fn move_to(&mut self, id: Option<&ProjectId>, projects: &[Project]) -> Heard {
        let is_meant = |project: &&Project| id.map_or(project.id != self.brief.project, |id| *id == project.id);
        match Vec::from_iter(projects.iter().filter(is_meant))[..] {
            [] => return Heard::NotUnderstood,
            [only] => self.choose(only),
            _ => self.brief.project = Default::default(),
        }
        Heard::Corrected
    }

    fn amend(&mut self, about: QuestionSubject, to: &str, projects: &[Project]) -> Heard {
        if self.asked.is_none() {
            self.reopen();
        }
        match about {
            QuestionSubject::Item(item) if self.cover(item, vec![to.to_owned()]) => Heard::Taken,
            QuestionSubject::Item(item) => {
                self.uncover(item);
                Heard::Vague
            }
            _ => self.answer_with_project(to, projects),
        }
    }

    /// Its first words tell a limit from one more criterion.
    fn add(&mut self, more: &str) -> Heard {
        self.reopen();
        let usual =
            if self.brief.kind == ProjectKind::Coding { ChecklistItem::Acceptance } else { ChecklistItem::Material };
        self.cover_more(request::item_begun_by(more, self.brief.kind).unwrap_or(usual), vec![more.to_owned()]);
        Heard::Taken
    }

    fn answer_with_project(&mut self, text: &str, projects: &[Project]) -> Heard {
        named_in(text, projects, LEAST_LIKENESS).map_or(Heard::NotUnderstood, |project| {
            self.choose(&project);
            Heard::Taken
        })
    }

    fn answer(&mut self, question: &InterviewQuestion, gist: Gist, text: &str, projects: &[Project]) -> Heard {
        let chosen = hearing::chosen(text, &question.choices);
        match (question.about, gist) {
            (QuestionSubject::Item(item), gist) => {
                self.last_answered = Some(item);
                let gist = chosen.first().map_or(gist, |choice| Gist::of(choice, self.brief.kind));
                self.answer_about(item, question, gist, if chosen.is_empty() { vec![text.to_owned()] } else { chosen })
            }
            (QuestionSubject::Project, _) => {
                self.answer_with_project(chosen.first().map_or(text, String::as_str), projects)
            }
            (QuestionSubject::Mistake, Gist::Nothing | Gist::Enough | Gist::Resumes) => Heard::Taken,
            (QuestionSubject::Mistake, Gist::Adds(more)) => self.add(&more),
            (QuestionSubject::Mistake, _) => {
                match hearing::part_named(text, self.brief.kind) {
                    Some(QuestionSubject::Item(item)) => self.uncover(item),
                    Some(_) => self.brief.project = Default::default(),
                    None => return Heard::NotUnderstood,
                }
                Heard::Taken
            }
        }
    }

    fn answer_about(
        &mut self,
        item: ChecklistItem,
        question: &InterviewQuestion,
        gist: Gist,
        answers: Vec<String>,
    ) -> Heard {
        let is_covered = self.brief.said(item).next().is_some();
        let (is_needed, takes_yes_or_no) =
            (item.is_critical() && !is_covered, question.suggests || hearing::takes_yes_or_no(&question.text));
        // Such an answer may mean nothing without its question.
        let with_question = vec![format!("{} {}", question.text, answers.join("; "))];
        match gist {
            Gist::Yes | Gist::Nothing | Gist::Enough if question.suggests && item == ChecklistItem::Acceptance => {
                self.brief.goes_by_the_checks = true
            }
            Gist::Yes | Gist::Nothing | Gist::Enough if question.suggests => {
                self.cover_more(item, question.choices.clone())
            }
            // It rules one thing out, so the checklist's own question follows.
            Gist::No if is_needed && takes_yes_or_no => self.unaided = true,
            Gist::Yes | Gist::No if takes_yes_or_no => self.cover_more(item, with_question),
            Gist::DoesNotKnow | Gist::Nothing if is_needed => return Heard::WantsHelp,
            Gist::No | Gist::Enough if is_needed => return Heard::Needed,
            Gist::Enough => {
                self.skipped = ChecklistItem::checklist(self.brief.kind)
                    .iter()
                    .copied()
                    .filter(|item| !item.is_critical())
                    .collect();
                self.doubts_asked = MOST_DOUBTS_ASKED;
            }
            Gist::No | Gist::Nothing | Gist::DoesNotKnow => self.skipped.push(item),
            Gist::Yes | Gist::Resumes => return Heard::NotUnderstood,
            _ if item == ChecklistItem::Acceptance && !answers.iter().any(|text| is_checkable(text)) => {
                return Heard::Vague;
            }
            _ if is_covered && item != ChecklistItem::Acceptance => self.cover_more(item, with_question),
            _ if item == ChecklistItem::Goal => {
                self.cover_all(request::points(&answers.join("; "), ProjectKind::Coding))
            }
            _ => self.cover_more(item, answers),
        }
        Heard::Taken
    }

    pub(super) fn cover_all(&mut self, points: Vec<Point>) {
        points.into_iter().for_each(|Point { item, text }| self.cover_more(item, vec![text]));
    }
}
