//! The ledger: what you owe, and whose move everything is.

mod today;

use rusqlite::params;
use serde_json::json;

pub use self::today::{ItemKind, Today, TodayItem};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    error::required_text,
    store::{Text, Tx, new_id},
};

const LONGEST_NOTE: usize = 10_000;

pub(crate) fn checked_note(text: &str) -> Result<String> {
    required_text("note", text, LONGEST_NOTE)
}

pub(crate) fn add(tx: &Tx<'_>, title: &str, actor: &Actor) -> Result<TodayItem> {
    let id = new_id(12);
    tx.execute("INSERT INTO obligations (id, title, created_at) VALUES (?, ?, ?)", params![id, title, Text(tx.now)])?;
    audit::append(tx, audit::LEDGER, actor, "note_added", json!({"note": id, "digest": audit::digest(&(&id, title))}))?;
    Ok(TodayItem { id, kind: ItemKind::Note, title: title.to_owned(), detail: None, created_at: tx.now })
}

impl Daemon {
    /// Returns once the note is durable.
    pub async fn add_note(&self, text: &str, actor: Actor) -> Result<TodayItem> {
        let title = checked_note(text)?;
        self.store.write(move |tx| add(tx, &title, &actor)).await
    }

    pub async fn resolve_note(&self, id: String, actor: Actor) -> Result<()> {
        let sql = "UPDATE obligations SET resolved_at = ? WHERE id = ? AND resolved_at IS NULL";
        let resolve = move |tx: &Tx<'_>| match tx.execute(sql, params![Text(tx.now), id])? {
            0 => Err(ErrorKind::NotFound.because("There is no such open note. `wilco today` lists them.")),
            _ => audit::append(tx, audit::LEDGER, &actor, "note_resolved", json!({"note": id})),
        };
        self.store.write(resolve).await
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Scratch, user};

    #[tokio::test]
    async fn a_note_is_kept_as_written_until_it_is_resolved() {
        let Scratch { daemon, .. } = &Scratch::new("");
        let text = "'); DROP TABLE obligations; -- <b>提出</b>";
        let note = daemon.add_note(text, user()).await.unwrap();
        assert_eq!(daemon.today().await.unwrap().blue[0].title, text);
        daemon.resolve_note(note.id.clone(), user()).await.unwrap();
        assert!(daemon.today().await.unwrap().blue.is_empty());
        assert!(daemon.resolve_note(note.id, user()).await.is_err());
        assert!(daemon.add_note(" \n", user()).await.unwrap_err().message.contains("empty"));
    }
}
