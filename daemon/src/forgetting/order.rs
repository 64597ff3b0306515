//! What is to be forgotten, traced to where its words came from.

use std::{
    collections::BTreeSet,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use wilco_model::{Artifact, Card, CardId, Edit, JobId, Memory, RecordBody, RecordId, Source, Subject, Task, Turn};
use wilco_redact::letters;

use super::table;
use crate::{
    Error, Result, audit, backups, cards,
    memory::{
        Erasure,
        quotations::{FORGOTTEN, Quotations},
    },
    records::{self, RecordEvent},
    tasks,
};

/// In bytes of letters. A word or two, such as "login page", stands in other things by chance.
const DISTINCTIVE: usize = 20;
const MOST_LOOKED_BACK: i64 = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ForgetOrder {
    pub(super) records: BTreeSet<RecordId>,
    /// A card of entries that goes with all that came of it.
    card: Option<CardId>,
    pub(super) turns: BTreeSet<Turn>,
    /// Interviews whose pack a forgotten plan was made from.
    pub(super) jobs: BTreeSet<JobId>,
    /// The ids of the other places that the user chose.
    pub(super) also: BTreeSet<String>,
    /// Those in which it was said.
    pub(super) sessions: BTreeSet<String>,
    /// When each record was made.
    made_at: BTreeSet<Timestamp>,
    pub(super) texts: BTreeSet<String>,
}

impl ForgetOrder {
    pub fn of_record(id: RecordId, also: Vec<String>) -> Self {
        Self { records: [id].into(), also: also.into_iter().collect(), ..Self::default() }
    }

    pub fn of_edit(edit: &Edit) -> Self {
        match edit.clone() {
            Edit::Forget { id, turns } => {
                Self { turns: turns.into_iter().collect(), ..Self::of_record(id, Vec::new()) }
            }
            Edit::ForgetWords { text, card, turns } => {
                Self { texts: [text].into(), card, turns: turns.into_iter().collect(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    /// Adds what this database knows of it. A backup may know less, or nothing.
    pub(super) fn trace(&mut self, db: &Connection) -> Result<()> {
        if let Some(Ok((Card { id, subject: Subject::Note { entries, .. }, created_at, .. }, _))) =
            self.card.as_ref().map(|id| cards::find(db, id))
        {
            let closed_at = cards::closed_at(db, &id)?;
            let is_from_it = |event: &RecordEvent| {
                let is_same =
                    |entry: &RecordBody| event.body.as_ref().is_some_and(|body| body.title() == entry.title().trim());
                event.at >= created_at && closed_at == Some(event.at) && entries.iter().any(is_same)
            };
            let latest = records::events_after(db, records::last_sequence(db)? - MOST_LOOKED_BACK, -1)?;
            self.records.extend(latest.into_iter().filter(is_from_it).map(|event| event.record));
            entries.into_iter().try_for_each(|entry| self.take_in(db, entry))?;
        }
        for id in self.records.clone() {
            let versions = records::history(db, &id)?;
            self.made_at.extend(versions.first().map(|event| event.at));
            versions.into_iter().filter_map(|event| event.body).try_for_each(|body| self.take_in(db, body))?;
        }
        for job in self.jobs.clone() {
            for (card, _) in cards::of_job(db, &job)? {
                self.texts.extend(card.subject.statements().into_iter().chain(card.subject.words()).cloned());
            }
        }
        self.texts.retain(|text| text != FORGOTTEN);
        Ok(())
    }

    fn take_in(&mut self, db: &Connection, body: RecordBody) -> Result<()> {
        self.texts.insert(body.title().to_owned());
        let (RecordBody::Memory(Memory { text, source, .. }) | RecordBody::Artifact(Artifact { text, source, .. })) =
            &body
        else {
            return Ok(());
        };
        let Source { quote, session, exchange, task, .. } = source.clone();
        let plan_of = task.filter(|_| matches!(body, RecordBody::Artifact(_))).and_then(|id| tasks::find(db, &id).ok());
        match plan_of {
            // Its last step is Wilco's wording, which every other plan has too.
            Some(Task { pack, .. }) => {
                let usual = &pack.steps[pack.work_steps().len()..];
                self.texts.insert(usual.iter().fold(text.clone(), |text, step| text.replace(&step.text, "")));
                self.jobs.insert(pack.job);
            }
            None => drop(self.texts.insert(text.clone())),
        }
        // What a hot word was misheard as is an ordinary word.
        self.texts.extend(quote.filter(|_| session.is_some()));
        self.sessions.extend(session.clone());
        self.turns.extend(session.zip(exchange));
        Ok(())
    }

    /// A record that was said was made as its card closed. This reads every card.
    pub(super) fn trace_sessions(&mut self, db: &Connection) -> Result<()> {
        for (id, closed_at, session) in table::cards_by_session(db)? {
            if self.card == Some(id) || closed_at.is_some_and(|at| self.made_at.contains(&at.0)) {
                self.sessions.insert(session);
            }
        }
        Ok(())
    }

    pub(super) fn raised(&self, card: &Card) -> bool {
        match &card.subject {
            Subject::Edit {
                edit: Edit::Change { id, .. } | Edit::Dismiss { id } | Edit::Forget { id, .. }, ..
            } => self.records.contains(id),
            Subject::Edit { text, .. } => self.texts.contains(text),
            _ => self.card.as_ref() == Some(&card.id) || self.also.contains(&*card.id),
        }
    }

    /// Whether the record says nothing else.
    pub(super) fn is_twin(&self, body: &RecordBody) -> bool {
        let text = if let RecordBody::Artifact(artifact) = body { &artifact.text } else { body.title() };
        self.texts.iter().any(|own| own.len().abs_diff(text.len()) <= text.len() && letters(own) == letters(text))
    }

    pub(super) fn erasure(&self) -> Erasure {
        let all = Vec::from_iter(self.texts.iter().cloned());
        let distinctive = Vec::from_iter(all.iter().filter(|text| letters(text).len() >= DISTINCTIVE).cloned());
        let Self { records, turns, sessions, .. } = self.clone();
        Erasure { records, all: Quotations::of(&all), distinctive: Quotations::of(&distinctive), turns, sessions }
    }

    /// Its ids, without its words, from which a restore traces it again.
    pub fn keep_in(&self, root: &Path) -> Result<()> {
        let (ids, folder) = (Self { texts: BTreeSet::new(), ..self.clone() }, root.join(backups::FORGOTTEN));
        let path = folder.join(audit::short_digest(&ids, 24)).with_extension("json");
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(&folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            draft.write_all(&serde_json::to_vec(&ids)?)?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            fs::File::open(&folder)?.sync_all()
        };
        if path.exists() { Ok(()) } else { write().map_err(|cause| Error::disk(&path, cause)) }
    }

    /// `root` is a data folder or a backup.
    pub fn all_kept_in(root: &Path) -> Vec<Self> {
        let files = fs::read_dir(root.join(backups::FORGOTTEN)).into_iter().flatten().flatten().map(|file| file.path());
        files.filter_map(|file: PathBuf| serde_json::from_slice(&fs::read(file).ok()?).ok()).collect()
    }
}
