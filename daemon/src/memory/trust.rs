//! The way from candidate to trusted. This is a safety boundary: text from elsewhere must not become the user's word.

use rusqlite::Connection;
use wilco_git as git;
use wilco_model::{About, Memory, MemoryStatus, Origin, Record, RecordBody, on_one_line, required_text};
use wilco_redact::letters;

use super::Memories;
use crate::{
    ErrorKind, Result, projects,
    records::{self, Batch, index},
    spoken::VOCABULARY,
    spoken::share_of_words,
};

pub const UNCONFIRMED: &str = "Its card was not answered.";
const LONGEST: usize = 2000;
/// The share of words that two memories on one subject have in common.
const RESEMBLANCE: f64 = 0.5;

/// From its wording.
pub fn kind_of(text: &str) -> About {
    match () {
        () if VOCABULARY.preference.is_match(text) => About::Preference,
        () if VOCABULARY.decision.is_match(text) => About::Decision,
        () => About::Fact,
    }
}

pub fn checked(db: &Connection, before: Option<&Record>, mut new: Memory) -> Result<Memory> {
    new.text = required_text("memory", &new.text, LONGEST)?;
    new.project = new.project.map(|name| projects::find(db, &name).map(|project| project.id)).transpose()?;
    let is_about_the_user = new.project.is_none()
        || matches!(new.about, About::Preference | About::HotWord)
        || VOCABULARY.about_the_user.is_match(&new.text);
    if new.source.origin != Origin::User && is_about_the_user {
        return Err(ErrorKind::Forbidden.because(
            "Only your own words can say what you like, what you allow, or where your credentials are. Say it yourself.",
        ));
    }
    if let Some(Record { body: RecordBody::Memory(old), .. }) = before {
        if old.status != new.status && (old.status == MemoryStatus::Forgotten || new.status == MemoryStatus::Candidate)
        {
            return Err(
                ErrorKind::Conflict.because("A memory cannot go back to that. Undo the change, or say it again.")
            );
        }
        new.held_because.take_if(|_| new.status != MemoryStatus::Candidate);
    }
    Ok(new)
}

fn why_held(memory: &Memory) -> Option<&'static str> {
    match memory.source.origin {
        _ if memory.about == About::HotWord => None,
        _ if VOCABULARY.side_effect.is_match(&memory.text) => Some("It speaks of a command or an action with effects."),
        Origin::User => None,
        Origin::Repository if memory.about == About::Fact && kind_of(&memory.text) == About::Fact => None,
        _ => Some("It is not in your own words."),
    }
}

/// The same words are kept once. What was rejected comes back only if the user themselves says it again.
pub fn admit(batch: &Batch<'_>, memory: Memory) -> Result<Record> {
    let mut memory = checked(batch.tx, None, memory)?;
    memory.held_because = why_held(&memory).map(str::to_owned).or(memory.held_because);
    memory.status = if memory.held_because.is_some() { MemoryStatus::Candidate } else { MemoryStatus::Trusted };
    let is_their_word = memory.source.origin == Origin::User && batch.is_the_users();
    let known = records::twin_of(batch.tx, &RecordBody::Memory(memory.clone()))?;
    match known {
        Some(known @ Record { body: RecordBody::Memory(Memory { status: MemoryStatus::Trusted, .. }), .. }) => {
            Ok(known)
        }
        Some(known) if !is_their_word => Ok(known),
        Some(known) => batch.put(&known.id, RecordBody::Memory(memory)),
        None => {
            let scope = [memory.project.as_ref()];
            let similar = if memory.about == About::Decision {
                index::search(batch.tx, &memory.text, &scope, false)?
            } else {
                Vec::new()
            };
            let resembles = |old: &Record| matches!(&old.body, RecordBody::Memory(old) if share_of_words(&memory.text, &old.text) >= RESEMBLANCE);
            memory.resembles = similar.into_iter().find(resembles).map(|old| old.id);
            batch.add(RecordBody::Memory(memory))
        }
    }
}

impl Memories {
    /// It is from the repository only if the committed file that it names has it as a whole sentence.
    pub(crate) async fn with_source_checked(&self, mut memory: Memory) -> Memory {
        let text = letters(&memory.text);
        let (project, file) = (memory.project.clone(), memory.source.file.clone());
        let is_there = async {
            let (project, file) = (projects::named(&self.store, &project?).await.ok()?, file?);
            let read = move |r: &wilco_git::Repository| Ok(git::text_at(r, &git::head(r)?, &file));
            // A part of a sentence can say the opposite of the whole.
            let file = git::read(&project.path, read).await.ok()??.replace("\r\n", "\n");
            let is_it =
                |passage: &str| super::nomination::sentences(&on_one_line(passage)).any(|one| letters(one) == text);
            Some(file.split("\n\n").flat_map(|paragraph| paragraph.split("\n- ")).any(is_it))
        };
        if memory.source.origin == Origin::Repository && is_there.await != Some(true) {
            (memory.source.origin, memory.source.file) = (Origin::Import, None);
        }
        memory.source.quote.take_if(|_| !self.settings.get().store_transcript);
        memory
    }
}
