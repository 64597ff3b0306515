//! Turns about an item of the ledger, which is named by its words or is "it".

use serde_json::{Value, json};
use wilco_daemon::spoken::{self, Expecting, When, terms};
use wilco_model::{Edit, Order, RecordId};
use wilco_redact::letters;

use super::{
    AboutTask, Fit, Guess, Hearing, Intent, Label, Missing, NOT_BORNE_OUT, OUT_OF_PLACE, Thing, ThingId, ThingKind,
    naming::{Found, Match},
    phrases::RULES,
    tasks::{is_an_open_task, weighed},
};
use crate::{
    entries::{fields, negations},
    interview::{clauses, is_a_question},
    words::capitalised,
};

const USUAL_SNOOZE: jiff::SignedDuration = jiff::SignedDuration::from_mins(10);

fn fits(label: Label, thing: &Thing) -> bool {
    use {Label::*, ThingKind as Kind};
    match label {
        CloseFocus | AbandonFocus | ShelveFocus | ResumeFocus | ArchiveFocus | Expect => thing.kind == Kind::Focus,
        Done | NotApplicable => matches!(thing.kind, Kind::ToDo | Kind::Expectation),
        Drop | NotDone | Dismiss => matches!(thing.kind, Kind::ToDo | Kind::Expectation) || is_an_open_task(thing),
        Rename | Confirm => matches!(thing.kind, Kind::ToDo | Kind::Expectation | Kind::Focus),
        _ => thing.kind == Kind::ToDo,
    }
}

impl Hearing<'_> {
    /// The time that the turn gives, apart from any in the name. Of several, it is the last that is not denied.
    pub(super) fn new_time(&self, guess: &Guess) -> Option<When> {
        let mut rest = self.text.to_owned();
        guess.name.iter().for_each(|name| rest.replace_range(name.clone(), " it "));
        let rest = RULES.that_one.replace_all(&rest, "it").into_owned();
        let now = &self.situation.now;
        let read = |words: &str| Some(spoken::when(words, now, Expecting::ATime)).filter(|when| when.due.is_some());
        let names_a_day = |clause: &&str| read(clause).is_some_and(|when| when.names_a_day);
        let days = Vec::from_iter(clauses(&rest).filter(names_a_day));
        let meant = days.iter().rfind(|clause| negations(clause) == 0).filter(|_| days.len() > 1);
        let alone = self.content(guess).and_then(|words| spoken::when_alone(words, now));
        alone.or_else(|| read(meant.unwrap_or(&rest.as_str()))).filter(|when| when.due.is_some())
    }

    /// A short form at the turn's end, such as "to the 20th". "By a week" counts from the day that it is due.
    fn closing_day(&self, thing: &Thing) -> Option<When> {
        let found = RULES.closing_day.iter().find_map(|rule| rule.captures(self.text))?;
        let from = thing.due.filter(|_| found.name("by").is_some());
        let now = &self.situation.now;
        let from = from.map_or(Ok(now.clone()), |due| now.with().date(due).build()).ok()?;
        spoken::when_alone(found.name("day")?.as_str(), &from).filter(|when| when.time.is_none())
    }

    fn rescheduled(&self, id: &RecordId, thing: &Thing, guess: &Guess) -> Result<Value, Box<Intent>> {
        let (when, now) = (self.new_time(guess).or_else(|| self.closing_day(thing)), &self.situation.now);
        let is_snoozed =
            thing.has_called && (guess.label == Label::Snooze || self.situation.subject.as_ref() == Some(&thing.id));
        let on_the_clock = |when: &When| now.time_zone().to_timestamp(when.due?.to_datetime(when.time?)).ok();
        let until = match &when {
            None if is_snoozed => Some(now.timestamp() + USUAL_SNOOZE),
            None => return Err(Intent::Reschedule(id.clone()).into()),
            Some(when) => when.calls_at.or_else(|| on_the_clock(when)).filter(|_| when.repeat.is_none() && is_snoozed),
        };
        match until {
            Some(until) => Err(Intent::Snooze(id.clone(), until).into()),
            None => Ok(when.unwrap_or_default().changes().into()),
        }
    }

    fn edit(&self, thing: &Thing, guess: &Guess) -> Option<Intent> {
        use Label::*;
        let (title, new) = (thing.title.clone(), self.content(guess).map(capitalised));
        let id = match (&thing.id, guess.label) {
            (_, NotDone) => return Some(Intent::Leave(Some(title))),

            (ThingId::Task(id), Dismiss) => return Some(Intent::Edit(Edit::Dismiss { id: id.as_str().into() }, title)),
            (ThingId::Task(id), _) => return Some(Intent::Task(id.clone(), AboutTask::Order(Order::Void))),
            (ThingId::Record(id), _) => id.clone(),
        };
        let resolved = |how| json!({"status": "resolved", "resolution": how});
        let patch = match (guess.label, thing.kind) {
            (Done | Started | Blocked, _) if is_a_question(self.text) => return Some(Intent::ToDo(id)),
            (Dismiss, _) => return Some(Intent::Edit(Edit::Dismiss { id }, title)),
            (Expect, _) => return Some(Intent::Expect(id, new?)),
            (Done, ThingKind::Expectation) => json!({"state": "met"}),
            (Drop | NotApplicable, ThingKind::Expectation) => json!({"state": "dropped"}),
            (Done, _) => resolved("done"),
            (Drop, _) => resolved("abandoned"),
            (NotApplicable, _) => resolved("not_applicable"),
            (Started, _) => json!({"status": "in_progress"}),
            (Blocked, _) => json!({"status": "blocked"}),
            (Defer, _) if new.is_none() => json!({"status": "deferred"}),
            (Defer, _) => Value::from_iter(
                self.new_time(guess)?.changes().into_iter().chain([("status".into(), "deferred".into())]),
            ),
            (Move, _) if guess.is_documented && self.new_time(guess).is_none() => return None,
            (Move | Snooze, _) => match self.rescheduled(&id, thing, guess) {
                Ok(patch) => patch,
                Err(intent) => return Some(*intent),
            },
            (Rename, _) => json!({"title": new?}),
            (Confirm, _) => json!({"unconfirmed": false}),
            (CloseFocus, _) => json!({"state": "closed"}),
            (AbandonFocus, _) => json!({"state": "abandoned"}),
            (ShelveFocus, _) => json!({"state": "dormant"}),
            (ResumeFocus, _) => json!({"state": "active"}),
            _ => json!({"state": "archived"}),
        };
        Some(Intent::Edit(Edit::Change { id, patch: fields(patch) }, title))
    }

    /// In "drop support for 3.9" the verb belongs to the title, so it asks for that work and does not call it off.
    fn is_its_own_verb(&self, thing: &Thing, guess: &Guess) -> bool {
        let Some(name) = &guess.name else { return false };
        let [verb, next] =
            [self.text[..name.start].split_whitespace().next_back(), self.text[name.clone()].split_whitespace().next()];
        verb.zip(next).is_some_and(|(verb, next)| {
            terms(verb).len() == 1 && letters(&thing.title).contains(&letters(&format!("{verb}{next}")))
        })
    }

    pub(super) fn about_a_record(&self, guess: &Guess) -> Option<Fit> {
        let (label, situation) = (guess.label, self.situation);
        let is_meant =
            |thing: &Thing| fits(label, thing) && !(label == Label::Drop && self.is_its_own_verb(thing, guess));
        let is_all_a_title =
            |thing: &Thing| self.name(guess).is_none_or(|name| letters(&thing.title).contains(&letters(name)));
        let (things, how) = match self.finder.find(self.name(guess), !guess.is_documented, is_meant) {
            // A longer name would swallow the start of the new title.
            Found::Some(things, _)
                if label == Label::Rename
                    && guess.is_documented
                    && self.name(guess).is_some_and(|name| RULES.renamed.is_match(name))
                    && !things.iter().any(|it| is_all_a_title(it)) =>
            {
                return None;
            }
            Found::Some(things, how) => (things, how),
            Found::Nothing => (Vec::new(), Match::Close),
            Found::NoName => {
                let it = situation.subject.clone().or(situation.last_changed.clone().map(ThingId::Record));
                let names_a_task = label == Label::Drop && RULES.a_task.is_match(self.text);
                if names_a_task {
                    return self.about_a_task(&Guess { label: Label::Void, ..guess.clone() });
                }
                // "Is anything stuck?" has the words of being stuck.
                if label == Label::Blocked && !guess.is_documented && is_a_question(self.text) {
                    return Some((Intent::Status(None), 1.0));
                }
                (
                    situation.things.iter().filter(|thing| Some(&thing.id) == it.as_ref() && is_meant(thing)).collect(),
                    Match::Close,
                )
            }
        };
        match self.for_each(label, things.clone(), |thing| self.edit(thing, guess)) {
            Some(intent) => Some(weighed(intent, &things[0].title, how)),
            None if guess.is_documented => None,
            None if label == Label::NotDone => Some((Intent::Leave(None), 1.0)),
            None => Some((
                Intent::Missing(if label == Label::Drop { Missing::Either } else { Missing::ToDo }),
                if self.is_placed() { OUT_OF_PLACE * NOT_BORNE_OUT } else { NOT_BORNE_OUT },
            )),
        }
    }
}
