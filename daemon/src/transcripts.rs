//! The conversation's history. The brain decides what is in an exchange; the daemon only keeps it.

use rusqlite::params;
use serde_json::Value;

use crate::{
    Daemon, Result,
    store::{Json, Text, rows},
};

impl Daemon {
    /// Adds or replaces one exchange, unless `privacy.store_transcript` is off.
    pub async fn save_exchange(&self, session: String, number: u32, content: Value) -> Result<()> {
        if !self.settings.store_transcript {
            return Ok(());
        }
        let sql = "INSERT OR REPLACE INTO exchanges VALUES (?, ?, ?, ?)";
        self.store
            .write_quietly(move |tx| {
                Ok(tx.execute(sql, params![session, number, Json(content), Text(tx.now)]).map(drop)?)
            })
            .await
    }

    /// The last `limit` exchanges of a session with their numbers, oldest first.
    pub async fn recent_exchanges(&self, session: String, limit: u32) -> Result<Vec<(u32, Value)>> {
        let sql = "SELECT * FROM (SELECT number, content FROM exchanges WHERE session = ? ORDER BY number DESC LIMIT ?) \
                   ORDER BY number";
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, Json<Value>>(1)?.0));
        self.store.read(move |db| rows(db, sql, params![session, limit], read)).await
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Scratch;

    #[tokio::test]
    async fn exchanges_are_kept_unless_that_is_switched_off() {
        for (config, expected) in [("", vec![2, 3]), ("[privacy]\nstore_transcript = false", vec![])] {
            let Scratch { daemon, .. } = &Scratch::new(config);
            for number in 1..=3 {
                daemon.save_exchange("s".into(), number, "words".into()).await.unwrap();
            }
            let kept = daemon.recent_exchanges("s".into(), 2).await.unwrap();
            assert_eq!(kept.into_iter().map(|(number, _)| number).collect::<Vec<_>>(), expected);
        }
    }
}
