//! A hard forget: afterwards the words are in no file that Wilco keeps, nor in the database's slack or log.

mod files;

use std::{collections::BTreeSet, path::PathBuf};

use jiff::SignedDuration;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;
use wilco_redact::letters;

use self::files::scrub_files;
use super::{
    Artifact, Memory, Needles, Source,
    needles::{FORGOTTEN, rewrite},
};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    blocking,
    cards::{self, Card, Subject},
    ledger,
    records::{self, Body, Event, events, projection},
    store::{Json, Tx, rows},
    tasks,
};

const DOCUMENTS: [(&str, &str); 4] = [("events", "body"), ("cards", "subject"), ("tasks", "pack"), ("tasks", "work")];
const TEXTS: [(&str, &str); 3] = [("tasks", "reason"), ("task_log", "text"), ("approvals", "resolution_reason")];
/// In bytes of letters.
const DISTINCTIVE: usize = 20;
const MOST_LOOKED_BACK: u32 = 500;
/// Long enough for every call to have heard of it.
const SETTLING: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, Default, Serialize, Deserialize, TS)]
pub struct Forgotten {
    /// Work of yours or of a running agent that holds the words, which Wilco does not alter.
    pub remaining: Vec<PathBuf>,
}

/// Kept until the files have been dealt with, so that a crash cannot leave the job half done.
#[derive(Default, Serialize, Deserialize)]
struct Order {
    records: Vec<String>,
    texts: Vec<String>,
    turns: Vec<(String, u32)>,
}

impl Order {
    fn take_in(&mut self, body: Body) {
        self.texts.push(body.title().to_owned());
        if let Body::Memory(Memory { text, source, .. }) | Body::Artifact(Artifact { text, source, .. }) = body {
            let Source { quote, session, exchange, .. } = source;
            // What a hot word was misheard as is an ordinary word.
            self.texts.extend([text].into_iter().chain(quote.filter(|_| session.is_some())));
            self.turns.extend(session.zip(exchange));
        }
    }

    /// For whatever is still in use. A word or two, such as "login page", stands in other things by chance.
    fn distinctive(&self) -> Needles {
        Needles::of(&Vec::from_iter(self.texts.iter().filter(|text| letters(text).len() >= DISTINCTIVE).cloned()))
    }
}

/// The database's part. [`Daemon::finish_forgetting`] must follow.
pub fn begin(tx: &Tx<'_>, id: &str, actor: &Actor) -> Result<()> {
    if events::history(tx, id)?.iter().all(|event| event.body.is_none()) {
        return records::find(tx, id).map(drop);
    }
    erase(tx, Order { records: vec![id.to_owned()], ..Order::default() }, actor)
}

/// For something that was said, with all that came of the card that it raised.
pub fn begin_with_words(tx: &Tx<'_>, text: &str, card: Option<&str>, actor: &Actor) -> Result<()> {
    let mut order = Order { texts: vec![text.to_owned()], ..Order::default() };
    if let Some((Card { subject: Subject::Note { entries, .. }, created_at, .. }, _)) =
        card.map(|id| cards::find(tx, id)).transpose()?
    {
        let is_from_it = |event: &Event| {
            let is_same = |entry: &Body| event.body.as_ref().is_some_and(|body| body.title() == entry.title().trim());
            event.at >= created_at && entries.iter().any(is_same)
        };
        let latest = events::select(tx, "1 ORDER BY sequence DESC LIMIT ?", [MOST_LOOKED_BACK])?;
        order.records =
            BTreeSet::from_iter(latest.into_iter().filter(is_from_it).map(|event| event.record)).into_iter().collect();
        entries.into_iter().for_each(|entry| order.take_in(entry));
    }
    erase(tx, order, actor)
}

fn erase(tx: &Tx<'_>, mut order: Order, actor: &Actor) -> Result<()> {
    for id in order.records.clone() {
        if records::select(tx, "record ->> 'focus' = ?", [&id])?.iter().any(|under| !order.records.contains(&under.id))
        {
            return Err(ErrorKind::Conflict.because("Items still hang under it. Move or forget them first."));
        }
        events::history(tx, &id)?.into_iter().filter_map(|event| event.body).for_each(|body| order.take_in(body));
    }
    tx.execute("INSERT INTO chores VALUES ('forget', ?)", [Json(&order)])?;
    for id in &order.records {
        tx.execute("UPDATE events SET body = NULL WHERE record = ?", [id])?;
        events::Batch::by_wilco(tx)?.append(id, None)?;
    }
    let is_ordered = |title: &str| order.texts.iter().any(|text| text == title);
    cards::withdraw(tx, |open| match open {
        Subject::Note { entries, .. } => entries.iter().all(|entry| is_ordered(entry.title())),
        Subject::Edit { text, .. } => is_ordered(text),
        _ => false,
    })?;
    let (all, distinctive) = (Needles::of(&order.texts), order.distinctive());
    let scrub = |needles: &Needles, text: &str| {
        let mut document: Value = serde_json::from_str(text).ok()?;
        needles.scrub(&mut document).then(|| document.to_string())
    };
    overwrite(tx, "cards", "subject", "outcome IS NOT NULL", |text| scrub(&all, text))?;
    DOCUMENTS
        .into_iter()
        .try_for_each(|(table, column)| overwrite(tx, table, column, "1", |text| scrub(&distinctive, text)))?;
    TEXTS
        .into_iter()
        .try_for_each(|(table, column)| overwrite(tx, table, column, "1", |text| distinctive.removed_from(text)))?;
    projection::rebuild(tx)?;
    audit::append(tx, audit::LEDGER, actor, "forgotten", json!({"records": order.records}))
}

fn overwrite(
    db: &Connection,
    table: &str,
    column: &str,
    condition: &str,
    replace: impl Fn(&str) -> Option<String>,
) -> Result<()> {
    let read = |row: &rusqlite::Row<'_>| Ok((row.get::<_, i64>(0)?, replace(row.get_ref(1)?.as_str()?)));
    for (rowid, new) in
        rows(db, &format!("SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL AND {condition}"), [], read)?
    {
        if let Some(new) = new {
            db.execute(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), params![new, rowid])?;
        }
    }
    Ok(())
}

/// Returns the turns that held the words.
fn scrub_transcripts(db: &Connection, order: &Order, needles: &Needles) -> Result<Vec<(String, u32)>> {
    let mut touched = order.turns.clone();
    let all: Vec<(String, u32, Json<Value>)> =
        rows(db, "SELECT session, number, content FROM exchanges", [], |row| row.try_into())?;
    for (session, number, Json(mut content)) in all {
        // In the turn that it came from, the user may have put it in other words.
        let is_its_source = order.turns.contains(&(session.clone(), number));
        let blanked = is_its_source
            && rewrite(&mut content, "", &|key, _| ["user", "heard"].contains(&key).then(|| FORGOTTEN.into()));
        if needles.scrub_exchange(&mut content) || blanked {
            db.execute(
                "UPDATE exchanges SET content = ? WHERE session = ? AND number = ?",
                params![Json(content), session, number],
            )?;
            touched.push((session, number));
        }
    }
    Ok(touched)
}

impl Daemon {
    pub async fn forget(&self, id: String, actor: Actor) -> Result<Forgotten> {
        let _one_at_a_time = self.forgetting.lock().await;
        self.store.write(move |tx| begin(tx, &id, &actor)).await?;
        self.carry_out_forgetting().await
    }

    /// Does nothing unless a hard forget has begun.
    pub(crate) async fn finish_forgetting(&self) -> Result<Forgotten> {
        let _one_at_a_time = self.forgetting.lock().await;
        self.carry_out_forgetting().await
    }

    async fn carry_out_forgetting(&self) -> Result<Forgotten> {
        let read = |db: &Connection| {
            rows(db, "SELECT rowid, detail FROM chores WHERE name = 'forget'", [], |row| row.try_into())
        };
        let mut forgotten = Forgotten::default();
        for (chore, Json(order)) in self.store.read::<Vec<(i64, Json<Order>)>>(read).await? {
            let (needles, home) = (Needles::of(&order.texts), self.home.clone());
            // From here on, a call that still remembers the words cannot save them again.
            self.forgotten.send_modify(|all| all.push((self.store.now(), needles.clone())));
            let distinctive = order.distinctive();
            let scrub =
                move |tx: &Tx<'_>| Ok((scrub_transcripts(tx, &order, &needles)?, tasks::told_of(tx, &order.records)?));
            let (turns, tasks) = self.store.write(scrub).await?;
            let remaining = blocking(move || scrub_files(&home, &distinctive, &turns, &tasks)).await?;
            self.write_memory_files(true).await?;
            let places: Vec<String> = remaining.iter().map(|path| path.display().to_string()).collect();
            let done = move |tx: &Tx<'_>| {
                tx.execute("UPDATE chores SET name = 'compact', detail = NULL WHERE rowid = ?", [chore])?;
                let to_do = format!(
                    "Words that were forgotten still stand in work that Wilco does not alter: {}",
                    places.join(", ")
                );
                if places.is_empty() { Ok(()) } else { ledger::add_to_do(tx, &to_do) }
            };
            self.store.write(done).await?;
            forgotten.remaining.extend(remaining);
        }
        self.store.read(compact_if_due).await.map(|()| forgotten)
    }

    /// All that has been forgotten since Wilco started, oldest first.
    pub fn forgotten(&self) -> Vec<Needles> {
        self.forgotten.borrow().iter().map(|(_, needles)| needles.clone()).collect()
    }

    /// What a call may still hold, and try to save.
    pub(crate) fn just_forgotten(&self) -> Vec<Needles> {
        let since = self.store.now() - SETTLING;
        self.forgotten.borrow().iter().filter(|(at, _)| *at >= since).map(|(_, needles)| needles.clone()).collect()
    }
}

/// Writes the database afresh and empties its log, since both keep old content.
fn compact_if_due(db: &Connection) -> Result<()> {
    if !db.prepare_cached("SELECT 1 FROM chores WHERE name = 'compact'")?.exists([])? {
        return Ok(());
    }
    db.execute_batch("VACUUM")?;
    if db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))? {
        let message =
            "Another program is reading wilco.db, so its log still holds the words. Close it, and Wilco will finish.";
        return Err(ErrorKind::Conflict.because(message));
    }
    Ok(db.execute_batch("DELETE FROM chores WHERE name = 'compact'")?)
}
