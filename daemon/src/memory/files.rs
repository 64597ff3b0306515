//! Memory and artifacts as Markdown in the data folder. The files are for reading: the events are the truth.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

use rusqlite::Connection;
use wilco_agents::confine::remove_tree;
use wilco_model::{About, Origin, Record, RecordBody, RecordId, Shelf, on_one_line, word_for};

use super::Memories;
use crate::{Error, Result, blocking, clock::local, projects, records};

pub fn memory_page<'a>(name: &str, records: impl Iterator<Item = &'a Record>) -> String {
    let mut sections = [
        ("Preferences", About::Preference),
        ("Decisions", About::Decision),
        ("Facts", About::Fact),
        ("Hot words", About::HotWord),
    ]
    .map(|(heading, about)| (heading, about, String::new()));
    for record in records {
        let RecordBody::Memory(memory) = &record.body else { continue };
        let whose =
            if memory.source.origin == Origin::User { "you".to_owned() } else { word_for(&memory.source.origin) };
        let (source, date) = (memory.source.file.as_ref().unwrap_or(&whose), local(record.created_at).date());
        let line = format!("- {} ({source}, {date}, {})\n", on_one_line(&memory.text), record.id);
        sections
            .iter_mut()
            .filter(|(_, about, _)| *about == memory.about)
            .for_each(|(.., lines)| lines.push_str(&line));
    }
    let filled = sections.iter().filter(|(.., lines)| !lines.is_empty());
    format!("# {name}\n{}", filled.map(|(heading, _, lines)| format!("\n## {heading}\n\n{lines}")).collect::<String>())
}

pub fn artifact_page(body: &RecordBody) -> Option<String> {
    let RecordBody::Artifact(artifact) = body else { return None };
    Some(format!("# {}\n\n{}\n", on_one_line(&artifact.title), artifact.text))
}

/// What the events after `since` have made out of date.
#[derive(Default)]
struct Stale {
    /// By file name and heading.
    memory: Vec<(String, String, Vec<Record>)>,
    artifacts: Vec<(RecordId, Vec<records::RecordEvent>)>,
    up_to: i64,
}

fn stale(db: &Connection, since: i64) -> Result<Stale> {
    let (mut stale, mut scopes) = (Stale { up_to: records::last_sequence(db)?, ..Stale::default() }, BTreeSet::new());
    for (artifact, scope) in records::memory_changed_since(db, since)? {
        match artifact {
            Some(id) => stale.artifacts.push((id.clone(), records::history(db, &id)?)),
            None => drop(scopes.insert(scope)),
        }
    }
    for scope in scopes {
        let mut in_use = [Shelf::Trusted, Shelf::HotWords]
            .map(|shelf| records::latest(db, shelf, &scope, u32::MAX))
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .concat();
        in_use.reverse();
        let (file, name) =
            if scope.is_empty() { ("profile", "Profile".into()) } else { (&*scope, projects::find(db, &scope)?.name) };
        stale.memory.push((format!("{file}.md"), name, in_use));
    }
    Ok(stale)
}

/// Read-only, since an edit would be lost at the next write.
fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    let _ = fs::remove_file(folder.join(name));
    fs::create_dir_all(folder)
        .and_then(|()| File::options().write(true).create_new(true).mode(0o400).open(folder.join(name)))
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|cause| Error::disk(folder, cause))
}

impl Memories {
    /// Those that are out of date, or all of them from nothing.
    pub(crate) async fn write_memory_files(&self, all: bool) -> Result<()> {
        let mut written_up_to = self.memory_files.lock().await;
        let since = if all { 0 } else { *written_up_to };
        let (Stale { memory, artifacts, up_to }, root) =
            (self.store.scan(move |db| stale(db, since)).await?, self.home.root().to_owned());
        let clear = |folder: &Path| remove_tree(folder).map_err(|cause| Error::disk(folder, cause));
        blocking(move || {
            ["memory", "artifacts"].iter().filter(|_| since == 0).try_for_each(|folder| clear(&root.join(folder)))?;
            for (file, name, records) in memory {
                let note = "\nWilco writes this file again, so change memory through Wilco.\n";
                write(&root.join("memory"), &file, &(memory_page(&name, records.iter()) + note))?;
            }
            for (id, versions) in artifacts {
                let (folder, is_gone) =
                    (root.join("artifacts").join(&*id), versions.last().is_some_and(|last| last.body.is_none()));
                clear(&folder)?;
                let pages =
                    versions.iter().filter(|_| !is_gone).filter_map(|event| artifact_page(event.body.as_ref()?));
                pages.zip(1..).try_for_each(|(page, version)| write(&folder, &format!("v{version}.md"), &page))?;
            }
            Ok(())
        })
        .await?;
        *written_up_to = up_to;
        Ok(())
    }
}
