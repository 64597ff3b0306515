//! The one short question for a turn that could mean two things.

use serde::Deserialize;
use wilco_model::{Edit, Order, ProjectKind, RecordId, TaskId};

use super::{Narrator, fill, shortened};
use crate::{
    interview::Gist,
    understanding::{AboutCard, AboutTask, Intent, Thing, ThingId},
    words::capitalised,
};

const LONGEST_NAME: usize = 50;

#[derive(Deserialize)]
pub struct DoubtPhrases {
    one: String,
    two: String,
    which: String,
    note: String,
    change: String,
    change_in: String,
    writing: String,
    today: String,
    status: String,
    brief: String,
    about: String,
    edit: String,
    reschedule: String,
    approve: String,
    void: String,
    retry: String,
    steer: String,
    undo: String,
    remember: String,
    recall: String,
    forget: String,
    project: String,
    hold: String,
    resume: String,
    wrap_up: String,
    answer: String,
    addition: String,
    correction: String,
    give_up: String,
}

impl Narrator {
    /// What the user would call it. None for what is no job of Wilco's.
    pub(crate) fn choice(&self, intent: &Intent, things: &[Thing], project: Option<&str>) -> Option<String> {
        let p = self.doubts;
        let title = |id: ThingId| Some(shortened(&things.iter().find(|thing| thing.id == id)?.title, LONGEST_NAME));
        let of_task = |phrase: &str, id: &TaskId| Some(fill(phrase, &[("text", title(ThingId::Task(id.clone()))?)]));
        let of_record =
            |phrase: &str, id: &RecordId| Some(fill(phrase, &[("text", title(ThingId::Record(id.clone()))?)]));
        let phrase = match intent {
            Intent::Note(_) => &p.note,
            Intent::Change(request) if request.kind == ProjectKind::Writing => &p.writing,
            Intent::Change(_) => {
                return Some(project.map_or(p.change.clone(), |name| fill(&p.change_in, &[("project", name)])));
            }
            Intent::Today(_) | Intent::NeedsMe => &p.today,
            Intent::Status(_) => &p.status,
            Intent::Brief => &p.brief,
            Intent::Task(id, AboutTask::Order(Order::Approve { .. })) => return of_task(&p.approve, id),
            Intent::Task(id, AboutTask::Order(Order::Void)) => return of_task(&p.void, id),
            Intent::Task(id, AboutTask::Order(Order::Retry | Order::HandOver { .. })) => return of_task(&p.retry, id),
            Intent::Task(id, AboutTask::Order(_)) => return of_task(&p.steer, id),
            Intent::Task(id, _) => return of_task(&p.about, id),
            Intent::ToDo(id) => return of_record(&p.about, id),
            Intent::Reschedule(id) | Intent::Snooze(id, _) => return of_record(&p.reschedule, id),
            Intent::Edit(Edit::Change { patch, .. }, title) => {
                let changes = self.changes(patch)?.join(&self.phrases.separator);
                return Some(fill(&p.edit, &[("text", shortened(title, LONGEST_NAME)), ("changes", &changes)]));
            }
            Intent::Undo => &p.undo,
            Intent::Remember(_) => &p.remember,
            Intent::Recall(_) => &p.recall,
            Intent::Forget(_) => &p.forget,
            Intent::AddProject(_) => &p.project,
            Intent::HoldCalls { .. } => &p.hold,
            Intent::ResumeCalls => &p.resume,
            Intent::WrapUp => &p.wrap_up,
            Intent::Interview(Gist::Says | Gist::Nothing | Gist::Enough) => &p.answer,
            Intent::Interview(Gist::Adds(_)) | Intent::Card(AboutCard::Add(_)) => &p.addition,
            Intent::Interview(Gist::Drops) | Intent::Card(AboutCard::GiveUp) => &p.give_up,
            Intent::Interview(_) | Intent::Card(_) if intent.has_an_effect() => &p.correction,
            _ => return None,
        };
        Some(phrase.clone())
    }

    /// For one or two choices.
    pub(crate) fn ask_between(&self, choices: &[String]) -> String {
        let question = if choices.len() == 1 { &self.doubts.one } else { &self.doubts.two };
        capitalised(&fill(question, &[("first", &choices[0]), ("second", &choices[choices.len() - 1])]))
    }

    pub(crate) fn ask_which_one(&self, titles: &[String]) -> String {
        let titles = Vec::from_iter(titles.iter().map(|title| shortened(title, LONGEST_NAME).to_owned()));
        self.with_choices(&self.doubts.which, &titles)
    }
}
