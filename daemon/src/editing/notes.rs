//! A to-do from one line of text.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use wilco_model::{Obligation, Patch, Record, RecordBody, RecordId, Subject, required_text};

use super::{Editor, MOST_AT_ONCE, add_all, change};
use crate::{
    ErrorKind, Result,
    audit::Actor,
    clock::zoned,
    ledger::{self, TodayItem},
    records::{self, Batch},
    spoken::{self, Expecting, When},
    store::Tx,
    today,
};

const LONGEST_SNOOZE: SignedDuration = SignedDuration::from_hours(24 * 366);

/// A note's card, as the user has edited or split it: one entry on each line. A line that they left alone stays as it
/// was, a changed one keeps the kind of the entry that it is most like, and an added one is a to-do.
pub fn with_own_items(tx: &Tx<'_>, mut subject: Subject, lines: &str) -> Result<Subject> {
    let Subject::Note { text, entries, .. } = &mut subject else { return Ok(subject) };
    let to_do = |body: &RecordBody| if let RecordBody::Obligation(it) = body { Some(it.clone()) } else { None };
    let (before, now) = (Vec::from_iter(entries.iter().filter_map(to_do)), zoned(tx.now));
    let lines = Vec::from_iter(lines.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_AT_ONCE + 1));
    let item = |line: &str| {
        let title = tx.redactor.masked(line.to_owned());
        if let Some(same) = entries.iter().find(|entry| entry.title() == title) {
            return same.clone();
        }
        let likeness = |entry: &&RecordBody| (1000.0 * spoken::share_of_words(&title, entry.title())) as u32;
        let is_added = |entry: &&RecordBody| likeness(entry) == 0 && lines.len() > entries.len();
        if let Some(other) = entries.iter().rev().max_by_key(likeness).filter(|it| to_do(it).is_none() && !is_added(it))
        {
            return other.clone().with_title(title);
        }
        let owed = before.iter().find(|it| it.waiting_on.as_ref().is_some_and(|who| title.contains(who)));
        let (owner, waiting_on) = owed.map(|it| (it.owner, it.waiting_on.clone())).unwrap_or_default();
        let (said, focus) =
            (spoken::when(&title, &now, Expecting::Anything), before.first().and_then(|it| it.focus.clone()));
        // A time that was said apart from the items is not in their words.
        let apart = before.iter().find(|it| {
            spoken::share_of_words(&title, &it.title) > 0.0
                && spoken::when(&it.title, &now, Expecting::Anything).due.is_none()
        });
        let (due, time, calls_at, repeat) = match apart.filter(|_| said.due.is_none()) {
            Some(it) => (it.due, it.time, it.calls_at, it.repeat.clone()),
            None => (said.due, said.time, said.calls_at, said.repeat),
        };
        RecordBody::Obligation(Obligation {
            title,
            owner,
            waiting_on,
            due,
            time,
            calls_at,
            repeat,
            focus,
            ..Obligation::default()
        })
    };
    *entries = lines.iter().copied().map(item).collect();
    *text = Vec::from_iter(entries.iter().map(RecordBody::title)).join("; ");
    Ok(subject)
}

impl Editor {
    /// One to-do of the user's, due on any day and at any time that it names. Returns once it is durable.
    pub async fn add_note(&self, text: &str, actor: Actor) -> Result<TodayItem> {
        let body = self.drafted(self.fields_of_a_note(text)?).await?;
        let add = move |tx: &Tx<'_>| Ok(TodayItem::of_record(&add_all(&Batch::by_user(tx, &actor)?, vec![body])?[0]));
        self.store.write(add).await
    }

    pub(crate) fn fields_of_a_note(&self, text: &str) -> Result<Patch> {
        let title = required_text("note", text, ledger::LONGEST_TITLE)?;
        let mut fields = spoken::when(&title, &zoned(self.store.now()), Expecting::Anything).fields();
        fields.extend([("kind".into(), json!("obligation")), ("title".into(), json!(title))]);
        Ok(fields)
    }

    /// What a Due field's words stand for.
    pub fn when_is(&self, words: &str) -> Result<When> {
        let words = required_text("date", words, ledger::LONGEST_NAME)?;
        spoken::when_alone(&words, &zoned(self.store.now())).ok_or_else(|| {
            let advice = "Try Friday, in two weeks, March 4, 2027-03-04, tomorrow at 3 pm or every Monday.";
            ErrorKind::Invalid.because(format!("{words:?} is no date, or could be two. {advice}"))
        })
    }

    /// Has a to-do call again at that moment.
    pub async fn snooze(&self, id: RecordId, until: Timestamp, actor: Actor) -> Result<Record> {
        let snooze = move |tx: &Tx<'_>| match records::find(tx, &id)?.body {
            _ if until <= tx.now || until > tx.now + LONGEST_SNOOZE => {
                Err(ErrorKind::Invalid.because("A snooze ends within the next year. Give a time such as 10m."))
            }
            RecordBody::Obligation(open) if open.is_open() => {
                change(&Batch::by_user(tx, &actor)?, &id, &open.snoozed(&zoned(until)))
            }
            _ => Err(ErrorKind::Conflict
                .because("Only an open to-do can be snoozed. This one is settled.")
                .with_command("wilco today")),
        };
        self.store.write(snooze).await
    }

    pub async fn resolve_note(&self, id: RecordId, actor: Actor) -> Result<()> {
        let resolve = move |tx: &Tx<'_>| {
            today::item(tx, &id)?;
            change(&Batch::by_user(tx, &actor)?, &id, &Patch::from_iter([("status".into(), "resolved".into())]))
        };
        self.store.write(resolve).await.map(drop)
    }
}
