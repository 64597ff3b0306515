//! Finds what "forget what I said about …" means, among all that is stored: used or not, undone, or reworded since.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Connection;

use crate::{Daemon, Result, memory::terms, records::Body};

impl Daemon {
    /// The ids and titles of those that hold every telling word of `subject`, newest first. Only one that is close
    /// would not do, since this cannot be undone. With a project, those of other projects are left out.
    pub(crate) async fn forgettable(&self, subject: String, project: Option<String>) -> Result<Vec<(String, String)>> {
        let wanted = terms(&subject);
        let Some(longest) = wanted.iter().max_by_key(|term| term.len()) else { return Ok(Vec::new()) };
        // A stem's last letters need not be the word's, and SQLite knows only ASCII's cases.
        let start = longest[..longest.floor_char_boundary(longest.len().saturating_sub(2).max(1))].to_owned();
        let start = if start.is_ascii() { start } else { String::new() };
        let find = move |db: &Connection| {
            let mut query = db.prepare("SELECT record, sequence, body FROM events WHERE instr(lower(body), ?) > 0")?;
            let (mut versions, mut found) = (query.query([start])?, BTreeMap::new());
            while let Some(row) = versions.next()? {
                let (id, sequence, crate::store::Json::<Body>(body)): (String, i64, _) = row.try_into()?;
                let text = if let Body::Artifact(artifact) = &body { artifact.text.as_str() } else { "" };
                let held = HashSet::<String>::from_iter([body.title(), text].into_iter().flat_map(terms));
                let is_in_reach = project.is_none() || body.project().is_none() || body.project() == project.as_deref();
                if is_in_reach && wanted.iter().all(|term| held.contains(term)) {
                    found.insert(id, (sequence, body.title().to_owned()));
                }
            }
            let mut found = Vec::from_iter(found);
            found.sort_by_key(|(_, (sequence, _))| -sequence);
            Ok(found.into_iter().map(|(id, (_, title))| (id, title)).collect())
        };
        self.store.scan(find).await
    }
}
