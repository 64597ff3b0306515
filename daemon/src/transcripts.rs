//! The conversation's history. The brain decides what is in an exchange; the daemon only keeps it.

use std::{
    fs,
    sync::Arc,
    time::{Duration, SystemTime},
};

use rusqlite::params;
use serde_json::Value;
use wilco_model::rewrite;

use crate::{
    Error, Home, Result, blocking,
    memory::Erasures,
    settings::LiveSettings,
    store::{Json, Store, Text, rows},
};

/// The stored turns of conversations, and their recordings.
#[derive(Clone)]
pub struct Transcripts {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) erasures: Erasures,
}

fn system_time(at: jiff::Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + at.as_duration().unsigned_abs()
}

impl Transcripts {
    /// Adds or replaces one exchange, without secrets, unless `privacy.store_transcript` is off.
    pub async fn save_exchange(&self, session: String, number: u32, mut content: Value) -> Result<()> {
        if !self.settings.get().store_transcript {
            return Ok(());
        }
        let sql = "INSERT OR REPLACE INTO exchanges VALUES (?, ?, ?, ?)";
        let redactor = self.settings.get().redactor.clone();
        rewrite(&mut content, "", &|_, text| redactor.without_secrets(text));
        let erasures = self.erasures.clone();
        self.store
            .write(move |tx| {
                erasures
                    .just_forgotten(tx.now)
                    .iter()
                    .for_each(|erasure| _ = erasure.scrub_exchange(&session, number, &mut content));
                Ok(tx.execute(sql, params![session, number, Json(content), Text(tx.now)]).map(drop)?)
            })
            .await
    }

    /// One turn's speech as a WAV file, only if `privacy.store_audio` is on.
    pub async fn save_audio(&self, session: &str, exchange: u32, wav: Vec<u8>) -> Result<()> {
        if !self.settings.get().store_audio {
            return Ok(());
        }
        let path = self.home.recording(session, exchange);
        let write = move || {
            fs::create_dir_all(path.parent().unwrap_or(&path))
                .and_then(|()| fs::write(&path, wav))
                .map_err(|e| Error::disk(&path, e))
        };
        blocking(write).await
    }

    pub(crate) async fn expire_audio(&self) -> Result<()> {
        let (days, folder) = (self.settings.get().audio_retention_days, self.home.root().join("audio"));
        let oldest = system_time(self.store.now()) - Duration::from_secs(86_400 * u64::from(days));
        blocking(move || {
            let is_old = |file: &fs::DirEntry| {
                days > 0 && file.metadata().and_then(|m| m.modified()).is_ok_and(|at| at < oldest)
            };
            let mut old = fs::read_dir(&folder).into_iter().flatten().flatten().filter(is_old);
            old.try_for_each(|file| fs::remove_file(file.path())).map_err(|cause| Error::disk(&folder, cause))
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
                daemon.transcripts.save_exchange("s".into(), number, "words".into()).await.unwrap();
            }
            let kept = daemon.transcripts.recent_exchanges("s".into(), 2).await.unwrap();
            assert_eq!(kept.into_iter().map(|(number, _)| number).collect::<Vec<_>>(), expected);
        }
    }

    #[tokio::test]
    async fn a_recording_is_kept_for_its_days_or_for_good() {
        for (days, kept) in [(2, [true, false]), (0, [true, true])] {
            let scratch = Scratch::new(&format!("privacy = {{ store_audio = true, audio_retention_days = {days} }}"));
            let (daemon, recording) = (&scratch.daemon, scratch.daemon.home().recording("s", 1));
            daemon.transcripts.save_audio("s", 1, Vec::new()).await.unwrap();
            std::fs::File::open(&recording).unwrap().set_modified(super::system_time(daemon.store.now())).unwrap();
            for (hours, kept) in [47, 2].into_iter().zip(kept) {
                scratch.wait_hours(hours);
                daemon.transcripts.expire_audio().await.unwrap();
                assert_eq!(recording.exists(), kept, "{days} days");
            }
        }
    }
}
