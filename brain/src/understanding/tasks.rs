//! Turns about a task, which is named by its words or is "it".

use wilco_daemon::spoken::share_of_words;
use wilco_model::{Order, TaskId, TaskState};

use super::{
    AboutTask, BORNE_OUT, Fit, Guess, Hearing, Intent, LIKELY, Label, Layer, Missing, NOT_BORNE_OUT, Remark, Thing,
    ThingId, ThingKind,
    naming::{Found, Match},
    phrases::RULES,
};
use crate::{interview::named_in, words::capitalised};

/// For a documented phrase that could follow any remark, such as "try again".
const COULD_BE_ANYTHING: f32 = 0.6;

fn state(thing: &Thing) -> Option<TaskState> {
    if let ThingKind::Task(state) = thing.kind { Some(state) } else { None }
}

pub(super) fn is_an_open_task(thing: &Thing) -> bool {
    state(thing).is_some_and(|state| !state.is_closed())
}

/// Of several that the words fit, these are the likelier.
fn suits(label: Label, thing: &Thing) -> bool {
    match (label, state(thing)) {
        (Label::Approve | Label::NeedsChanges, state) => state == Some(TaskState::ReadyForReview),
        (Label::Retry | Label::UseAgent, state) => matches!(state, Some(TaskState::Blocked | TaskState::Failed)),
        _ => is_an_open_task(thing) || thing.kind == ThingKind::ToDo,
    }
}

/// Narrows a list down, unless that would leave nothing.
pub fn keep_if_any<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool) {
    if all.iter().any(&fits) {
        all.retain(fits);
    }
}

/// Something that may not be the one meant is asked about first.
pub(super) fn weighed(intent: Intent, title: &str, how: Match) -> Fit {
    match how {
        Match::Exact => (intent, BORNE_OUT),
        _ if matches!(intent, Intent::Leave(_)) => (intent, NOT_BORNE_OUT),
        Match::Doubtful => (Intent::Which(vec![(title.to_owned(), intent)]), 1.0 / LIKELY),
        _ => (intent, 1.0),
    }
}

impl Hearing<'_> {
    /// The task that Wilco has just spoken of.
    pub(super) fn task_in_hand(&self) -> Option<&TaskId> {
        if let Some(ThingId::Task(id)) = &self.situation.subject { Some(id) } else { None }
    }

    /// The one just spoken of, or else the one that most recently began to wait for the user.
    fn it(&self, guess: &Guess) -> Vec<&Thing> {
        let things = || self.situation.things.iter();
        let in_hand =
            things().find(|thing| state(thing).is_some() && Some(&thing.id) == self.situation.subject.as_ref());
        let mut open = Vec::from_iter(things().filter(|thing| is_an_open_task(thing)));
        if in_hand.is_some() && RULES.other.is_match(self.text) {
            open.retain(|thing| Some(&thing.id) != self.situation.subject.as_ref());
        } else if in_hand.is_some() {
            open = Vec::from_iter(in_hand);
        } else {
            keep_if_any(&mut open, |thing| suits(guess.label, thing));
            keep_if_any(&mut open, |thing| self.finder.is_hinted_at(thing));
            if guess.is_documented {
                open = Vec::from_iter(
                    open.into_iter().min_by_key(|thing| state(thing).is_some_and(TaskState::is_under_way)),
                );
            }
        }
        open
    }

    /// The intent for the one thing that is meant, or a question about several.
    pub(super) fn for_each(
        &self,
        label: Label,
        mut things: Vec<&Thing>,
        intent: impl Fn(&Thing) -> Option<Intent>,
    ) -> Option<Intent> {
        keep_if_any(&mut things, |thing| suits(label, thing));
        keep_if_any(&mut things, |thing| self.finder.is_hinted_at(thing));
        match things[..] {
            [] => None,
            [only] => intent(only),
            _ => Some(Intent::Which(
                things.iter().map(|thing| Some((thing.title.clone(), intent(thing)?))).collect::<Option<_>>()?,
            )),
        }
    }

    pub(super) fn about_a_task(&self, guess: &Guess) -> Option<Fit> {
        let (label, is_in_hand) = (guess.label, self.task_in_hand().is_some());
        if label == Label::GotIt && !is_in_hand {
            return Some((Intent::Remark(Remark::Okay), 1.0));
        }
        let agent = self.agent(false).map(|named| named.agent.clone());
        if label == Label::UseAgent && agent.is_none() {
            return Some((Intent::Missing(Missing::Agent), NOT_BORNE_OUT)).filter(|_| !guess.is_documented);
        }
        let only_asks = matches!(label, Label::Status | Label::Details | Label::Decisions);
        let fits = |thing: &Thing| match thing.kind {
            ThingKind::Task(state) => only_asks || !state.is_closed(),
            kind => label == Label::Status && kind != ThingKind::Focus,
        };
        let text = capitalised(self.content(guess).unwrap_or_default());
        let intent = |thing: &Thing| {
            let id = match &thing.id {
                ThingId::Task(id) => id.clone(),
                ThingId::Record(id) => return Some(Intent::ToDo(id.clone())),
            };
            let is_in_review = state(thing).is_some_and(|it| it == TaskState::ReadyForReview || it.is_approved());
            let order = match label {
                Label::Status => return Some(Intent::Task(id, AboutTask::Tell(Layer::Sentence))),
                Label::Details => return Some(Intent::Task(id, AboutTask::Tell(Layer::Walkthrough))),
                Label::Decisions => return Some(Intent::Task(id, AboutTask::Tell(Layer::Decisions))),
                Label::GotIt => return Some(Intent::Task(id, AboutTask::GotIt)),
                Label::Merge => return Some(Intent::Merge(Some(id))),
                Label::Approve => Order::Approve { commit: None },
                Label::Retry => match self.agent(true) {
                    Some(named) => Order::HandOver { agent: named.agent.clone() },
                    None => Order::Retry,
                },
                Label::UseAgent => Order::HandOver { agent: agent.clone()? },
                Label::NeedsChanges => Order::Changes { text: text.clone() },
                Label::Steer if is_in_review || text.is_empty() => Order::Changes { text: text.clone() },
                Label::Steer | Label::TellAgent => Order::Steer { text: text.clone() },
                _ => Order::Void,
            };
            Some(Intent::Task(id, AboutTask::Order(order)))
        };
        // An instruction's own words name no task.
        let loosely = !guess.is_documented && (text.is_empty() || guess.name.is_some());
        let found = if self.name(guess).is_none() && !text.is_empty() {
            let before = &self.text[..guess.content.first().map_or(0, |new| new.start)];
            let is_named = |thing: &&Thing| fits(thing) && share_of_words(&thing.title, before) >= 0.5;
            let named = Vec::from_iter(self.situation.things.iter().filter(is_named));
            if named.is_empty() { Found::NoName } else { Found::Some(named, Match::Exact) }
        } else {
            self.finder.find(self.name(guess), loosely, fits)
        };
        let project = named_in(self.text, &self.situation.projects, 1.0).map(|project| project.id);
        let none = || {
            if label == Label::Merge {
                Intent::Merge(None)
            } else {
                Intent::Missing(if label == Label::Status { Missing::Either } else { Missing::Task })
            }
        };
        match found {
            Found::Some(things, _) if label == Label::Status && things.len() > 1 && project.is_some() => {
                Some((Intent::Status(project), 1.0))
            }
            Found::Some(things, how) => {
                Some(weighed(self.for_each(label, things.clone(), intent)?, &things[0].title, how))
            }
            Found::Nothing if guess.is_documented => None,
            Found::Nothing if label == Label::Status && project.is_some() => Some((Intent::Status(project), 1.0)),
            Found::Nothing => Some((none(), NOT_BORNE_OUT)),
            // "Cancel that" may be about anything that was just said.
            Found::NoName if label == Label::Void && guess.is_documented && guess.name.is_some() && !is_in_hand => None,
            Found::NoName if label == Label::Status && (guess.is_documented || !is_in_hand) => {
                Some((Intent::Status(None), 1.0))
            }
            Found::NoName => {
                let is_vague = guess.is_documented && !is_in_hand && matches!(label, Label::Details | Label::Retry);
                let intent = self.for_each(label, self.it(guess), intent);
                let fit = if is_vague {
                    COULD_BE_ANYTHING
                } else if label == Label::Retry && is_in_hand && self.it(guess).iter().any(|it| suits(label, it)) {
                    BORNE_OUT
                } else if intent.is_some() || guess.is_documented {
                    1.0
                } else {
                    NOT_BORNE_OUT
                };
                Some((intent.unwrap_or_else(none), fit))
            }
        }
    }

    /// The task that a plan is to wait for.
    pub(super) fn predecessor(&self, guess: &Guess, intent: impl Fn(TaskId) -> Intent) -> Option<Intent> {
        let things = match self.finder.find(self.name(guess), !guess.is_documented, is_an_open_task) {
            Found::Some(things, _) => things,
            Found::Nothing => Vec::new(),
            Found::NoName => self.situation.things.iter().filter(|thing| is_an_open_task(thing)).collect(),
        };
        self.for_each(guess.label, things, |thing| {
            if let ThingId::Task(id) = &thing.id { Some(intent(id.clone())) } else { None }
        })
    }
}
