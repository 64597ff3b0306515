//! The second pass: a model's note on how the project is built. Code keeps only the claims that cite a file it saw.

use std::{collections::BTreeSet, pin::Pin, time::Instant};

use wilco_model::{Project, tokens};

use super::{Grounding, Manifest, documents, generations, inventory};
use crate::{ErrorKind, Result, blocking, clock::local};

pub const FILE: &str = "architecture.md";
const MOST_SOURCES: usize = 24;
const SOURCE_EXCERPT: u64 = 3000;
/// So that it fits a small model's window.
const MOST_TOKENS: usize = 24_000;
const MOST_CLAIMS: usize = 40;
const ENTRY_POINTS: [&str; 8] = ["main", "lib", "index", "app", "server", "cli", "mod", "__init__"];

/// The thinking model, which the daemon does not talk to itself.
pub trait Architect: Send + Sync {
    /// Another slot's model does not stand in, since it is sent parts of the project's files unasked.
    fn is_set_for(&self, project: &Project) -> bool;

    /// Given excerpts, each under its path, returns one claim a line with its paths in square brackets.
    fn describe(
        &self,
        project: Project,
        material: String,
    ) -> Pin<Box<dyn Future<Output = Result<String, String>> + Send + '_>>;
}

/// What a line puts in square brackets. A path may hold brackets of its own.
fn citations(line: &str) -> Vec<&str> {
    let (mut found, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, c) in line.char_indices().filter(|(_, c)| "[]".contains(*c)) {
        match (c, depth) {
            ('[', 0) => (depth, start) = (1, at + 1),
            ('[', _) => depth += 1,
            (_, 1) => {
                found.extend(line[start..at].split(',').map(|path| path.trim().trim_matches('`')));
                depth = 0;
            }
            _ => depth = depth.saturating_sub(1),
        }
    }
    found
}

fn cites_only(line: &str, files: &BTreeSet<String>) -> bool {
    let cited = citations(line);
    !cited.is_empty() && cited.iter().all(|path| files.contains(path.split(':').next().unwrap_or(path)))
}

/// Without the claims whose files are gone.
pub fn still_cited(note: &str, files: &BTreeSet<String>) -> String {
    note.split_inclusive('\n').filter(|line| !line.starts_with("- ") || cites_only(line, files)).collect()
}

/// Entry points first, and then the shallowest.
fn sources(files: &BTreeSet<String>) -> Vec<&String> {
    let is_code = |path: &&String| {
        documents::language_of(path).is_some_and(|language| !["Markdown", "CSS", "HTML"].contains(&language))
    };
    let stem = |path: &str| {
        path.rsplit('/').next().and_then(|name| name.split('.').next()).map(str::to_owned).unwrap_or_default()
    };
    let mut found: Vec<_> = files.iter().filter(is_code).collect();
    found.sort_by_cached_key(|path| {
        (path.contains("test"), !ENTRY_POINTS.contains(&&*stem(path)), path.matches('/').count())
    });
    found.truncate(MOST_SOURCES);
    found
}

impl Grounding {
    pub(super) async fn write_architecture(
        &self,
        project: &Project,
        files: BTreeSet<String>,
        architect: &dyn Architect,
        deadline: Instant,
    ) -> Result<()> {
        let (daemon, root, folder) = (self.clone(), project.path.clone(), self.home.knowledge(&project.id));
        let (budget, knowledge) =
            (self.settings.get().params.foundation_budget_tokens.min(MOST_TOKENS), folder.clone());
        let gather = move || {
            let mut material = generations::documents(&knowledge).remove(documents::INVENTORY).unwrap_or_default();
            let (mut shown, key_files) = (BTreeSet::new(), documents::key_files(&files));
            for path in key_files.into_iter().take(6).map(|(_, path)| path).chain(sources(&files)) {
                let Some(text) = inventory::text(&root, path, SOURCE_EXCERPT) else { continue };
                let excerpt = documents::quoted(path, &daemon.settings.masked(text));
                if tokens(&material) + tokens(&excerpt) <= budget && shown.insert(path.clone()) {
                    material += &excerpt;
                }
            }
            Ok((material, shown))
        };
        let (material, shown) = blocking(gather).await?;
        let without_it =
            |cause: &str| ErrorKind::Failed.because(format!("No new architecture note was written. {cause}"));
        let answer = tokio::time::timeout_at(deadline.into(), architect.describe(project.clone(), material)).await;
        let answer = answer.map_err(|_| without_it("The budget ran out. Raise params.foundation_budget_min."))?;
        let answer = self.settings.masked(answer.map_err(|cause| without_it(&cause))?);
        let lines = answer.lines().map(|line| line.trim_start_matches(['-', '*', ' ']).trim());
        let claims: String =
            lines.filter(|line| cites_only(line, &shown)).take(MOST_CLAIMS).map(|line| format!("- {line}\n")).collect();
        if claims.is_empty() {
            return Err(without_it(
                "The thinking model cited no file that it was shown. Try again, or try another model.",
            ));
        }
        let (name, made_at) = (&project.name, self.store.now());
        let note = format!(
            "# {name}: its architecture\n\nA model wrote this on {}, from the start of some files. Each claim cites files that it was \
             shown, and nothing else about it was checked.\n\n{claims}",
            local(made_at).date()
        );
        blocking(move || {
            let (mut pages, manifest) =
                (generations::documents(&folder), generations::manifest(&folder).unwrap_or_default());
            pages.insert(FILE.to_owned(), note);
            generations::publish(&folder, Manifest { made_at, ..manifest }, &pages)
        })
        .await
    }
}
