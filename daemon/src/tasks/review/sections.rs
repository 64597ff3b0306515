//! Writing has no tests. In their place, the user rules on each section that the task changed.

use pulldown_cmark::{Event, Options, Parser, Tag};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_git as git;
use wilco_git::{self, Repository};
use wilco_model::{FileChange, FileDiff, Ruled, SectionRuling, Task, TaskId, required_text};

use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    tasks::{Tasks, machine::Command, pack::LONGEST_TEXT},
};

const MARKDOWN: [&str; 4] = [".md", ".markdown", ".mdx", ".txt"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    /// From its content, so that a ruling lasts exactly as long as the words do.
    pub id: String,
    pub path: String,
    /// Empty for what comes before the first heading, and for a file that has none.
    pub heading: String,
    pub change: FileChange,
    pub text: String,
    pub before: Option<String>,
    pub ruling: Option<SectionRuling>,
}

/// Headings with their text. Blank parts are left out.
fn split<'a>(path: &str, text: &'a str) -> Vec<(&'a str, &'a str)> {
    let events = Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    let is_markdown = MARKDOWN.iter().any(|ending| path.to_lowercase().ends_with(ending));
    let headings = events.filter(|(event, _)| is_markdown && matches!(event, Event::Start(Tag::Heading { .. })));
    let starts: Vec<_> = std::iter::once(0..0).chain(headings.map(|(_, range)| range)).collect();
    let ends = starts.iter().skip(1).map(|range| range.start).chain([text.len()]);
    let title = |heading: &'a str| heading.lines().next().unwrap_or_default().trim_matches(['#', ' ']);
    let parts =
        starts.iter().zip(ends).map(|(heading, end)| (title(&text[heading.clone()]), text[heading.start..end].trim()));
    parts.filter(|(_, text)| !text.is_empty()).collect()
}

/// Heading, change, text, and the text before.
fn compare(path: &str, old: &str, new: &str) -> Vec<(String, FileChange, String, Option<String>)> {
    let (mut old, mut new) = (split(path, old), split(path, new));
    new.retain(|part| old.iter().position(|same| same == part).map(|at| old.remove(at)).is_none());
    let mut changed = Vec::new();
    for (heading, text) in new {
        let before = old.iter().position(|(same, _)| *same == heading).map(|at| old.remove(at).1.to_owned());
        let change = if before.is_some() { FileChange::Modified } else { FileChange::Added };
        changed.push((heading.to_owned(), change, text.to_owned(), before));
    }
    changed.extend(
        old.into_iter().map(|(heading, text)| (heading.into(), FileChange::Deleted, String::new(), Some(text.into()))),
    );
    changed
}

/// Every changed file has at least one, so that nothing is approved unruled.
pub fn of(repository: &Repository, files: &[FileDiff], base: &str, commit: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for file in files {
        let read = |commit, path| git::text_at(repository, commit, path).unwrap_or_default();
        let (old, new) = (read(base, file.old_path.as_ref().unwrap_or(&file.path)), read(commit, &file.path));
        let parts = if file.binary { Vec::new() } else { compare(&file.path, &old, &new) };
        let whole_file = parts.is_empty().then(|| (String::new(), file.change, String::new(), None));
        let unshown = whole_file.is_some().then_some(&new);
        for part in parts.into_iter().chain(whole_file) {
            let mut ids = (0..).map(|twin| audit::short_digest(&(&file.path, &part, unshown, twin), 12));
            let id = ids.find(|id| sections.iter().all(|section| section.id != *id)).unwrap_or_default();
            let (heading, change, text, before) = part;
            sections.push(Section { id, path: file.path.clone(), heading, change, text, before, ruling: None });
        }
    }
    sections
}

impl Tasks {
    pub async fn rule_on_section(
        &self,
        id: TaskId,
        section: String,
        mut ruling: SectionRuling,
        actor: Actor,
    ) -> Result<Task> {
        if !ruling.accepted || !ruling.note.trim().is_empty() {
            ruling.note =
                self.settings.masked(required_text("note on what should change", &ruling.note, LONGEST_TEXT)?);
        } else {
            ruling.note.clear();
        }
        let missing =
            || ErrorKind::NotFound.because("There is no such section. It may have changed: reload the review.");
        let found =
            self.review(id.clone()).await?.sections.into_iter().find(|s| s.id == section).ok_or_else(missing)?;
        let place =
            if found.heading.is_empty() { found.path } else { format!("{}, under {:?}", found.path, found.heading) };
        self.command(id, Command::RuleOnSection(section, Ruled { place, ruling }), actor).await
    }
}

#[cfg(test)]
mod tests {
    use super::{FileChange::*, *};

    #[test]
    fn only_the_sections_that_changed_need_a_ruling() {
        let old = "Intro\n\n# Same\nwords\n\n## Edited\none\n\n# Gone\nbye\n";
        let new = "Intro\n\n# Same\nwords\n\n## Edited ##\ntwo\n```\n# not a heading\n```\n\n提出\n===\nnew\n";
        let found = compare("essay.md", old, new);
        let found: Vec<_> =
            found.iter().map(|(heading, change, _, before)| (heading.as_str(), *change, before.is_some())).collect();
        assert_eq!(found, [("Edited", Modified, true), ("提出", Added, false), ("Gone", Deleted, true)]);
        assert_eq!(compare("build.sh", "", "# one\n# two\n").len(), 1);
    }
}
