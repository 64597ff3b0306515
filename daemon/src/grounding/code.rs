//! Searching and reading a project's files as they are now. Both see only what grounding may.

use std::time::{Duration, Instant};

use wilco_model::required_text;

use super::{Grounding, inventory};
use crate::{ErrorKind, Result, blocking, projects};

const SEARCH_LIMIT: Duration = Duration::from_secs(3);
const LARGEST_FILE: u64 = 1 << 20;
const MOST_HITS: usize = 30;
const MOST_HITS_IN_A_FILE: usize = 5;
const MOST_LINES: usize = 150;
const LONGEST_LINE: usize = 240;

fn cut(line: &str) -> &str {
    &line[..line.floor_char_boundary(LONGEST_LINE)]
}

impl Grounding {
    /// File names and lines that hold `text`, in any case.
    pub async fn search_project(&self, project: &str, text: &str) -> Result<String> {
        let (daemon, root) = (self.clone(), projects::named(&self.store, project).await?.path);
        let (wanted, deadline) =
            (required_text("search", text, LONGEST_LINE)?.to_lowercase(), Instant::now() + SEARCH_LIMIT);
        blocking(move || {
            let mut hits = Vec::new();
            for path in inventory::walk(&root, None) {
                if hits.len() >= MOST_HITS || Instant::now() > deadline {
                    hits.push("(The search stopped here. There may be more.)".to_owned());
                    break;
                }
                hits.extend(path.to_lowercase().contains(&wanted).then(|| path.clone()));
                let text =
                    inventory::text(&root, &path, LARGEST_FILE).filter(|text| text.to_lowercase().contains(&wanted));
                // Masked first, so that a secret cannot be found by guessing at it.
                let text = daemon.settings.masked(text.unwrap_or_default());
                let lines = text.lines().zip(1..).filter(|(line, _)| line.to_lowercase().contains(&wanted));
                hits.extend(
                    lines
                        .take(MOST_HITS_IN_A_FILE)
                        .map(|(line, number)| format!("{path}:{number}: {}", cut(line.trim()))),
                );
            }
            Ok(if hits.is_empty() { "Nothing was found.".to_owned() } else { hits.join("\n") })
        })
        .await
    }

    /// Numbered lines, from `first_line` on.
    pub async fn read_in_project(&self, project: &str, path: &str, first_line: usize) -> Result<String> {
        let (daemon, root, path) =
            (self.clone(), projects::named(&self.store, project).await?.path, path.trim_start_matches("./").to_owned());
        blocking(move || {
            let text = inventory::may_read(&root, &path).then(|| inventory::text(&root, &path, LARGEST_FILE)).flatten();
            let text = daemon.settings.masked(text.ok_or_else(|| {
                ErrorKind::NotFound
                    .because("That is not a text file of the project, or it is ignored or secret. Search for its name.")
            })?);
            let mut lines = text.lines().zip(1..).skip(first_line.saturating_sub(1));
            let shown: String =
                lines.by_ref().take(MOST_LINES).map(|(line, number)| format!("{number}: {}\n", cut(line))).collect();
            Ok(shown + &lines.next().map(|(_, number)| format!("(It goes on at line {number}.)")).unwrap_or_default())
        })
        .await
    }
}
