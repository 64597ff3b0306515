//! The ledger: what is owed, under which Focus item, and whose move everything is.

pub(crate) mod focuses;
pub(crate) mod obligations;
mod today;

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde_json::json;

pub(crate) use self::today::{Zone, dismiss, item, open_notes};
pub use self::{
    focuses::{Expectation, ExpectationState, Focus, FocusState},
    obligations::{Evidence, Obligation, Party, Resolution, Status},
    today::{ItemKind, Today, TodayItem},
};
use crate::{
    Daemon, Result,
    audit::Actor,
    records::{Body, Patch, editing, events::Batch},
    spoken,
    store::Tx,
};

const LONGEST_TITLE: usize = 10_000;
const LONGEST_NAME: usize = 200;

/// The user's wall clock.
pub fn local(at: Timestamp) -> DateTime {
    TimeZone::system().to_datetime(at)
}

/// Something that Wilco found for the user to do.
pub(crate) fn add_to_do(tx: &Tx<'_>, title: &str) -> Result<()> {
    let title = title.chars().take(LONGEST_TITLE).collect();
    Batch::by_wilco(tx)?.add(Body::Obligation(Obligation { title, ..Obligation::default() })).map(drop)
}

impl Daemon {
    /// One to-do of the user's, due on any date that it names. Returns once it is durable.
    pub async fn add_note(&self, text: &str, actor: Actor) -> Result<TodayItem> {
        crate::error::required_text("note", text, LONGEST_TITLE)?;
        let due = spoken::due_date(text, local(self.store.now())).map(|due| due.date);
        let fields = [("kind", json!("obligation")), ("title", json!(text)), ("due", json!(due))];
        let body = self.drafted(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()).await?;
        let add = move |tx: &Tx<'_>| {
            Ok(TodayItem::of_record(&editing::add_all(&Batch::by_user(tx, &actor)?, vec![body])?[0]))
        };
        self.store.write(add).await
    }

    /// The day that a Due field's words stand for.
    pub fn date_of(&self, words: &str) -> Result<Date> {
        let words = crate::error::required_text("date", words, LONGEST_NAME)?;
        spoken::date_alone(&words, local(self.store.now())).ok_or_else(|| {
            let advice = "Try Friday, in two weeks, March 4 or 2027-03-04.";
            crate::ErrorKind::Invalid.because(format!("{words:?} is no date, or could be two. {advice}"))
        })
    }

    pub async fn resolve_note(&self, id: String, actor: Actor) -> Result<()> {
        let resolve = move |tx: &Tx<'_>| {
            item(tx, &id)?;
            editing::change(
                &Batch::by_user(tx, &actor)?,
                &id,
                &Patch::from_iter([("status".into(), "resolved".into())]),
            )
        };
        self.store.write(resolve).await.map(drop)
    }
}

#[cfg(test)]
mod tests;
