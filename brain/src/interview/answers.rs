//! What a turn does to an open interview.

use wilco_model::{ChecklistItem, Point, Project, ProjectKind};

use super::{
    InterviewQuestion, Job, LEAST_LIKENESS, MOST_DOUBTS_ASKED, Next, QuestionSubject,
    hearing::{self, Gist, is_checkable},
    named_in, request,
};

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
    /// It was about something else.
    Elsewhere,
}

impl Job {
    /// Whether the turn would be filed as it stands, rather than meaning something to the interview itself.
    pub fn would_file(&self, text: &str) -> bool {
        self.asked.is_some() && matches!(Gist::of(text, self.brief.kind), Gist::Says | Gist::Adds(_))
    }

    /// `is_on_a_card` while its read-back or its pack waits for an answer.
    pub fn hear(&mut self, text: &str, projects: &[Project], is_on_a_card: bool) -> Heard {
        let asked = self.asked.clone();
        let gist = match (Gist::of(text, self.brief.kind), asked.as_ref().map(|question| question.about)) {
            // "The goal is met when the tests pass" answers the question about criteria.
            (Gist::Amends(about, _), Some(open @ QuestionSubject::Item(_)))
                if about != open && !hearing::is_a_correction(text) =>
            {
                Gist::Says
            }
            (gist, _) => gist,
        };
        let is_being_worked_on = !is_on_a_card && self.next("", 0) == Next::Confirm;
        let heard = match (gist, asked) {
            (Gist::Amends(about, to), _) => self.correcting(|job| job.amend(about, &to, projects)),
            (Gist::Adds(more), None) if is_on_a_card || is_being_worked_on => self.add(&more),
            (Gist::Resumes, None) => {
                self.reopen();
                Heard::Taken
            }
            (Gist::Drops, asked) if asked.is_some() || is_being_worked_on => Heard::Dropped,
            (_, None) => Heard::Elsewhere,
            (Gist::Asks, Some(_)) => Heard::WantsHelp,
            (Gist::Waits, Some(_)) => Heard::Waits,
            (gist, Some(question)) => self.answer(&question, gist, text, projects),
        };
        if heard == Heard::Taken {
            self.asked = None;
        }
        heard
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
            (item.is_critical() && !is_covered, hearing::takes_yes_or_no(&question.text));
        // Such an answer may mean nothing without its question.
        let with_question = vec![format!("{} {}", question.text, answers.join("; "))];
        match gist {
            // It rules one thing out, so the checklist's own question follows.
            Gist::No if is_needed && takes_yes_or_no => self.unaided = true,
            Gist::Yes | Gist::No if takes_yes_or_no => self.cover_more(item, with_question),
            Gist::DoesNotKnow if is_needed => return Heard::WantsHelp,
            Gist::No | Gist::Enough | Gist::Nothing if is_needed => return Heard::Needed,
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
