//! Finds what "forget what I said about …" means, among all that is stored: used or not, undone, or reworded since.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Connection;
use wilco_model::{ProjectId, RecordBody, RecordId};

use super::Forgetting;
use crate::{Result, records, spoken::terms};

impl Forgetting {
    /// The ids and titles of those that hold every telling word of `subject`, newest first. Only one that is close
    /// would not do, since this cannot be undone. With a project, those of other projects are left out.
    pub(crate) async fn forgettable(
        &self,
        subject: String,
        project: Option<ProjectId>,
    ) -> Result<Vec<(RecordId, String)>> {
        let wanted = terms(&subject);
        let Some(longest) = wanted.iter().max_by_key(|term| term.len()) else { return Ok(Vec::new()) };
        // A stem's last letters need not be the word's, and SQLite knows only ASCII's cases.
        let start = longest[..longest.floor_char_boundary(longest.len().saturating_sub(2).max(1))].to_owned();
        let start = if start.is_ascii() { start } else { String::new() };
        let find = move |db: &Connection| {
            let mut found = BTreeMap::new();
            records::each_version_holding(db, &start, |id, sequence, body| {
                let text = if let RecordBody::Artifact(artifact) = &body { artifact.text.as_str() } else { "" };
                let held = HashSet::<String>::from_iter([body.title(), text].into_iter().flat_map(terms));
                let is_in_reach = project.is_none() || body.project().is_none() || body.project() == project.as_ref();
                if is_in_reach && wanted.iter().all(|term| held.contains(term)) {
                    found.insert(id, (sequence, body.title().to_owned()));
                }
            })?;
            let mut found = Vec::from_iter(found);
            found.sort_by_key(|(_, (sequence, _))| -sequence);
            Ok(found.into_iter().map(|(id, (_, title))| (id, title)).collect())
        };
        self.store.scan(find).await
    }
}
