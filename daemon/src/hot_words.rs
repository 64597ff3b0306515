//! Words that the user has corrected, which recognition then favours.

use rusqlite::params;

use crate::{
    Daemon, Result,
    cards::closed_answer,
    store::{Text, Tx, rows},
};

/// A longer list makes the recogniser slower, and more likely to hear them in noise.
const MOST_IN_USE: u32 = 16;

impl Daemon {
    /// A correction back the other way replaces the first. A secret is not kept, since hot words may go to a vendor.
    pub async fn add_hot_word(&self, word: String, misheard_as: String) -> Result<()> {
        let is_secret = |text: &&String| self.settings.redactor.redact(text).as_str() != *text;
        // Favouring "yes" would make the recogniser hear consent in noise.
        if [&word, &misheard_as].iter().any(is_secret) || closed_answer(&word).is_some() {
            return Ok(());
        }
        let add = move |tx: &Tx<'_>| {
            tx.execute("DELETE FROM hot_words WHERE word = ?", [&misheard_as])?;
            tx.execute("INSERT OR REPLACE INTO hot_words VALUES (?, ?, ?)", params![word, misheard_as, Text(tx.now)])?;
            Ok(())
        };
        self.store.write(add).await
    }

    /// Newest first.
    pub async fn hot_words(&self) -> Result<Vec<String>> {
        let sql = "SELECT word FROM hot_words ORDER BY rowid DESC LIMIT ?";
        self.store.read(|db| rows(db, sql, [MOST_IN_USE], |row| row.get(0))).await
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Scratch;

    #[tokio::test]
    async fn corrections_are_kept_once_and_secrets_and_consent_never() {
        let Scratch { daemon, .. } = &Scratch::new("");
        for (word, misheard_as) in [
            ("Tokio", "Tokyo"),
            ("Vite", "feet"),
            ("Vite", "beat"),
            ("sk-invented0Key", "ski"),
            ("yes", "guess"),
            ("Tokyo", "tokio"),
        ] {
            daemon.add_hot_word(word.into(), misheard_as.into()).await.unwrap();
        }
        assert_eq!(daemon.hot_words().await.unwrap(), ["Tokyo", "Vite"]);
    }
}
