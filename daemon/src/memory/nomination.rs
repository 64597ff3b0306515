//! When a session suspends, sentences that sound like decisions become candidates. Nothing is kept unasked.

use wilco_model::{About, Memory, Origin, ProjectId, Source};

use super::{Memories, kind_of, trust};
use crate::{
    Result,
    records::{self, Batch},
    store::Tx,
};

const MOST_NOMINATED: usize = 5;
const LENGTHS: std::ops::RangeInclusive<usize> = 12..=400;

/// One turn of the user's.
#[derive(Clone, Debug)]
pub struct Said {
    pub exchange: u32,
    pub text: String,
    pub project: Option<ProjectId>,
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let by_stop = text.split_inclusive(". ").flat_map(|part| part.split_inclusive(['。', '！', '!', '?', '？', '\n']));
    by_stop.map(str::trim).filter(|sentence| !sentence.ends_with(['?', '？']))
}

impl Memories {
    /// With transcripts off nothing is nominated, since that would put the user's words on disk.
    pub async fn nominate(&self, session: String, said: Vec<Said>) -> Result<()> {
        let is_fit = |sentence: &&str| {
            LENGTHS.contains(&sentence.len())
                && kind_of(sentence) != About::Fact
                && self.settings.get().redactor.without_secrets(sentence).is_none()
                && !self.erasures.just_forgotten(self.store.now()).iter().any(|erasure| erasure.touches(sentence))
        };
        let mut nominees = Vec::new();
        for Said { exchange, text, project } in said.iter().rev().filter(|_| self.settings.get().store_transcript) {
            nominees.extend(sentences(text).filter(is_fit).map(|sentence| Memory {
                text: sentence.to_owned(),
                about: kind_of(sentence),
                project: project.clone().filter(|_| kind_of(sentence) == About::Decision),
                source: Source {
                    origin: Origin::User,
                    session: Some(session.clone()),
                    exchange: Some(*exchange),
                    ..Source::default()
                },
                held_because: Some("It was picked out of a conversation.".into()),
                ..Memory::default()
            }));
        }
        if nominees.is_empty() {
            return Ok(());
        }
        let nominate = move |tx: &Tx<'_>| {
            let (batch, full_at) = (Batch::by_wilco(tx)?, records::last_sequence(tx)? + MOST_NOMINATED as i64);
            for nominee in nominees {
                if records::last_sequence(tx)? < full_at {
                    trust::admit(&batch, nominee)?;
                }
            }
            Ok(())
        };
        self.store.write(nominate).await
    }
}
