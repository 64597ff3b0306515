//! Search over trusted memories and artifacts.
//!
//! Each term carries its scope, so that no query can reach another project's words. Chinese is indexed as pairs of
//! characters, so that a two-character word is found. Only each term's newest hits are ranked, so that the time does
//! not grow with the memory.

use std::collections::BTreeSet;

use rusqlite::Connection;

use wilco_model::{ProjectId, Record, RecordBody, Shelf};

use super::table;
use crate::{
    Result,
    spoken::{share_of_words, terms},
};

const MOST_TERMS: usize = 12;
const HITS_PER_TERM: i64 = 12;
const MOST_FOUND: usize = 10;

fn scoped(scope: Option<&ProjectId>, term: &str) -> String {
    format!("{}x{term}", scope.map_or("", |id| id))
}

fn searchable(body: &RecordBody) -> Option<String> {
    match body {
        RecordBody::Artifact(artifact) => Some(format!("{}\n{}", artifact.title, artifact.text)),
        body => (body.shelf() == Shelf::Trusted).then(|| body.title().to_owned()),
    }
}

/// Best first, and of equals the newest. `thorough` also finds every record that has all the terms, however common.
pub fn search(db: &Connection, query: &str, scopes: &[Option<&ProjectId>], thorough: bool) -> Result<Vec<Record>> {
    let mut wanted = terms(query);
    wanted.drain(..wanted.len().saturating_sub(MOST_TERMS));
    let hits = |terms: &[String], most: i64| {
        let all_of = |scope: &Option<&ProjectId>| {
            terms.iter().map(|term| format!("\"{}\"", scoped(*scope, term))).collect::<Vec<_>>().join(" ")
        };
        let each = scopes.iter().map(|scope| table::hits(db, &all_of(scope), most));
        each.collect::<Result<Vec<_>>>().map(|found| found.concat())
    };
    let by_term = wanted.chunks(1).map(|term| hits(term, HITS_PER_TERM)).collect::<Result<Vec<_>>>()?;
    let with_all = BTreeSet::from_iter(if thorough && !wanted.is_empty() { hits(&wanted, -1)? } else { Vec::new() });
    let mut found = Vec::new();
    for number in by_term.iter().flatten().chain(&with_all).collect::<BTreeSet<_>>().into_iter().rev() {
        let Some(record) = table::numbered(db, *number)? else { continue };
        // An artifact is too long to read again for each turn.
        let own = terms(record.body.title());
        let has = |(term, hits): &(&String, &Vec<i64>)| {
            own.contains(term) || hits.contains(number) || with_all.contains(number)
        };
        let rarity = |(_, hits): (&String, &Vec<i64>)| 1.0 / (2.0 + hits.len() as f64).ln();
        found.push((wanted.iter().zip(&by_term).filter(has).map(rarity).sum::<f64>(), record));
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(found.into_iter().take(if thorough { usize::MAX } else { MOST_FOUND }).map(|(_, record)| record).collect())
}

/// The index keeps no text, so a removal has to name the very terms that were added. A change to how they are made
/// takes a migration that asks for a rebuild.
fn indexed(body: &RecordBody) -> Option<String> {
    Some(Vec::from_iter(terms(&searchable(body)?).iter().map(|term| scoped(body.project(), term))).join(" "))
}

pub fn add(db: &Connection, number: i64, body: &RecordBody) -> Result<()> {
    indexed(body).map_or(Ok(()), |terms| table::add_terms(db, number, &terms))
}

pub fn remove(db: &Connection, number: i64, body: &RecordBody) -> Result<()> {
    indexed(body).map_or(Ok(()), |terms| table::remove_terms(db, number, &terms))
}

/// What the user's profile and these projects hold on a subject.
pub fn recall(db: &Connection, subject: &str, projects: &[ProjectId]) -> Result<Vec<Record>> {
    let mut found = search(db, subject, &Vec::from_iter([None].into_iter().chain(projects.iter().map(Some))), true)?;
    found.retain(|record| share_of_words(subject, &searchable(&record.body).unwrap_or_default()) >= 0.5);
    Ok(found)
}
