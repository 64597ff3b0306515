//! A to-do from one line of text.

use jiff::civil::Date;
use serde_json::json;
use wilco_model::{Patch, RecordId, required_text};

use super::{Editor, add_all, change};
use crate::{
    Result,
    audit::Actor,
    clock::local,
    ledger::{self, TodayItem},
    records::Batch,
    spoken,
    store::Tx,
    today,
};

impl Editor {
    /// One to-do of the user's, due on any date that it names. Returns once it is durable.
    pub async fn add_note(&self, text: &str, actor: Actor) -> Result<TodayItem> {
        required_text("note", text, ledger::LONGEST_TITLE)?;
        let due = spoken::due_date(text, local(self.store.now())).map(|due| due.date);
        let fields = [("kind", json!("obligation")), ("title", json!(text)), ("due", json!(due))];
        let body = self.drafted(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()).await?;
        let add = move |tx: &Tx<'_>| Ok(TodayItem::of_record(&add_all(&Batch::by_user(tx, &actor)?, vec![body])?[0]));
        self.store.write(add).await
    }

    /// The day that a Due field's words stand for.
    pub fn date_of(&self, words: &str) -> Result<Date> {
        let words = required_text("date", words, ledger::LONGEST_NAME)?;
        spoken::date_alone(&words, local(self.store.now())).ok_or_else(|| {
            let advice = "Try Friday, in two weeks, March 4 or 2027-03-04.";
            crate::ErrorKind::Invalid.because(format!("{words:?} is no date, or could be two. {advice}"))
        })
    }

    pub async fn resolve_note(&self, id: RecordId, actor: Actor) -> Result<()> {
        let resolve = move |tx: &Tx<'_>| {
            today::item(tx, &id)?;
            change(&Batch::by_user(tx, &actor)?, &id, &Patch::from_iter([("status".into(), "resolved".into())]))
        };
        self.store.write(resolve).await.map(drop)
    }
}
