//! What things are called in the user's projects, for recognition to know. It is read live, and kept nowhere.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::LazyLock,
};

use regex::Regex;
use wilco_git as git;
use wilco_model::{Project, ProjectId};

use super::{Grounding, generations, inventory};
use crate::{Result, cards::closed_answer, projects};

/// Shared between the projects, when none is in hand.
const MOST_FILES_READ: usize = 400;
const MOST_NAMES: usize = 8000;
const MOST_BRANCHES: usize = 100;
const MOST_PROJECTS: usize = 8;
const START_OF_A_FILE: u64 = 128 * 1024;
const LONGEST_NAME: usize = 48;
const SOURCE_FILES: [&str; 20] = [
    "rs", "py", "ts", "tsx", "js", "jsx", "mjs", "go", "java", "kt", "swift", "rb", "c", "h", "cc", "cpp", "cs", "php",
    "ex", "scala",
];

/// A name after a word that declares one, or one that opens a method with no such word.
fn declared(source: &str) -> impl Iterator<Item = &str> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        wilco_redact::pattern(concat!(
            r"(?m-u)^[ \t]*(?:[a-z()]+ )*?(?:class|struct|enum|trait|interface|type|fn|fun|func(?: \([ -(*-~]*\))?",
            r"|function|def|const|module) (?:fn |enum )?([A-Za-z_]\w+)",
            r"|^[ \t]+(?:[A-Za-z<>\[\]]+ )*([A-Za-z_]\w+)(?:<\w+>)?\((?:[ -:<-~]*[{:])?$"
        ))
    });
    DECLARATION.captures_iter(source).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

impl Grounding {
    /// The projects' own names, and then their packages, branches, identifiers and files, the commonest first.
    pub async fn names(&self, in_hand: Option<ProjectId>) -> Result<Vec<String>> {
        let mut all = self.store.read(projects::all).await?;
        let mut names = Vec::from_iter(all.iter().map(|project| project.name.clone()));
        all.retain(|project| in_hand.as_ref().is_none_or(|id| *id == project.id));
        let read = all.split_off(all.len().saturating_sub(MOST_PROJECTS));
        for project in &read {
            let (this, own, share) = (self.clone(), project.clone(), read.len());
            let of_project = git::read(&project.path, move |repository| this.names_in(&own, repository, share)).await;
            // A project that has moved still has its name.
            names.extend(of_project.unwrap_or_default());
        }
        let mut seen = HashSet::new();
        // Favouring "yes" would make the recogniser hear consent in noise.
        names.retain(|name| name.len() <= LONGEST_NAME && closed_answer(name).is_none() && seen.insert(name.clone()));
        Ok(names)
    }

    /// It may take one part in `share` of the limits.
    fn names_in(&self, project: &Project, repository: &git::Repository, share: usize) -> Result<Vec<String>> {
        let folder = self.home.knowledge(&project.id);
        let mut files = Vec::from_iter(generations::listing(&folder).into_iter().flat_map(|listing| listing.files));
        files.sort_by_cached_key(|file| (file.contains("test"), file.matches('/').count()));
        files.truncate(MOST_NAMES / share);
        let is_source = |file: &&String| file.rsplit_once('.').is_some_and(|(_, kind)| SOURCE_FILES.contains(&kind));
        let sources = files.iter().filter(is_source).take(MOST_FILES_READ / share).cloned().collect();
        let mut counts: HashMap<String, usize> = HashMap::new();
        // The list may be from before one of them became a link, or was ignored.
        for file in inventory::walk(&project.path, Some(&sources)) {
            let source = inventory::text(&project.path, &file, START_OF_A_FILE).unwrap_or_default();
            declared(&source).for_each(|name| *counts.entry(name.to_owned()).or_default() += 1);
        }
        for path in files.iter().map(Path::new) {
            let parts = path.iter().chain(path.file_stem()).filter_map(|part| part.to_str());
            parts.for_each(|part| _ = counts.entry(part.to_owned()).or_default());
        }
        let mut counted = Vec::from_iter(counts);
        counted.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let packages = generations::manifest(&folder).unwrap_or_default().terms.into_iter();
        let branches = git::branches(repository)?.into_iter().take(MOST_BRANCHES);
        Ok(packages.chain(branches).chain(counted.into_iter().map(|(name, _)| name)).take(MOST_NAMES / share).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_found_in_each_language_and_prose_is_not() {
        let source = "export class LRUCache<K> {\n  peek(k: K): V | undefined {\n    return this.get(k);\n  }\n  \
                      async forceFetch(\n// the type of thing\npub(crate) const fn parse_row() {}\n    def __init__(self):\n\
                      func (s *Store) Flush() error {\n  public static void mainLoop(int a) {\n";
        let found = Vec::from_iter(declared(source));
        assert_eq!(found, ["LRUCache", "peek", "forceFetch", "parse_row", "__init__", "Flush", "mainLoop"]);
    }
}
