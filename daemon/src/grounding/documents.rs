//! The four pages, made by rules from the list of files and the start of a few of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use wilco_model::{Project, VerifyCommand, on_one_line};

pub const INVENTORY: &str = "inventory.md";
pub const EXCERPT: usize = 6000;
const MOST_KEY_FILES: usize = 60;
const MOST_LISTED: usize = 25;
const PARTIAL: &str = "Wilco has not finished reading: its budget ran out. This is from what was read.";

const BUILD_FILES: &str = "package.json pyproject.toml requirements.txt setup.py cargo.toml go.mod makefile gnumakefile \
    justfile dockerfile pom.xml build.gradle build.gradle.kts gemfile cmakelists.txt";
const CONVENTION_FILES: &str = "agents.md claude.md gemini.md .cursorrules contributing.md .editorconfig";
const LANGUAGES: &str = "rs:Rust ts:TypeScript tsx:TypeScript js:JavaScript jsx:JavaScript mjs:JavaScript py:Python go:Go \
    java:Java kt:Kotlin swift:Swift c:C h:C cc:C++ cpp:C++ hpp:C++ cs:C# rb:Ruby php:PHP sh:Shell sql:SQL md:Markdown \
    html:HTML css:CSS vue:Vue svelte:Svelte scala:Scala ex:Elixir dart:Dart lua:Lua zig:Zig";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DocumentRole {
    Readme,
    Convention,
    Build,
}

pub struct Excerpt {
    pub role: DocumentRole,
    pub path: String,
    pub text: String,
}

/// The top folder's first.
pub fn key_files(files: &BTreeSet<String>) -> Vec<(DocumentRole, &String)> {
    let role = |path: &str| {
        let (depth, name) = (path.matches('/').count(), path.rsplit('/').next()?.to_lowercase());
        let among = |names: &str| names.split_whitespace().any(|known| known == name);
        match () {
            () if path.starts_with(".cursor/rules") => Some(DocumentRole::Convention),
            () if depth > 2 => None,
            () if depth == 0 && name.split('.').next() == Some("readme") => Some(DocumentRole::Readme),
            () => among(CONVENTION_FILES)
                .then_some(DocumentRole::Convention)
                .or(among(BUILD_FILES).then_some(DocumentRole::Build)),
        }
    };
    let mut found: Vec<_> = files.iter().filter_map(|path| Some((role(path)?, path))).collect();
    found.sort_by_key(|(role, path)| (path.matches('/').count(), *role, path.len()));
    found.truncate(MOST_KEY_FILES);
    found
}

pub fn language_of(path: &str) -> Option<&'static str> {
    let ending = path.rsplit_once('.')?.1;
    LANGUAGES.split_whitespace().find_map(|pair| pair.strip_prefix(ending)?.strip_prefix(':'))
}

/// Most common first.
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(&'a str, usize)> {
    let mut counts = HashMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    counts
}

/// The largest first, without the hidden ones.
pub fn top_folders(files: &BTreeSet<String>) -> Vec<String> {
    let folders = files.iter().filter_map(|path| Some(path.split_once('/')?.0)).filter(|name| !name.starts_with('.'));
    tally(folders).into_iter().take(MOST_LISTED).map(|(name, _)| name.to_owned()).collect()
}

/// In a fence that its own text cannot close.
pub fn quoted(path: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("\n## {path}\n\n{fence}\n{}\n{fence}\n", text.trim_end())
}

/// The pages by file name, and a few lines that sum them up.
pub fn write(
    project: &Project,
    files: &BTreeSet<String>,
    excerpts: &[Excerpt],
    partial: bool,
) -> (BTreeMap<String, String>, Vec<String>) {
    let languages = tally(files.iter().filter_map(|path| language_of(path)));
    let folders = tally(files.iter().flat_map(|path| path.match_indices('/').take(2).map(|(at, _)| &path[..=at])));
    let names = |counts: &[(&str, usize)]| counts.iter().take(6).map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
    let readme =
        excerpts.iter().find(|excerpt| excerpt.role == DocumentRole::Readme).map_or("", |excerpt| &excerpt.text);
    let purpose = readme
        .split("\n\n")
        .map(str::trim)
        .find(|paragraph| paragraph.starts_with(char::is_alphanumeric) && !paragraph.ends_with("=="));
    let checks: Vec<String> = project.verify.iter().map(VerifyCommand::line).collect();
    let summary: Vec<String> = [
        partial.then(|| PARTIAL.to_owned()),
        purpose.map(|paragraph| {
            format!("Its README says: {}", on_one_line(paragraph).chars().take(400).collect::<String>())
        }),
        Some(format!("Files: {}.", files.len())),
        (!languages.is_empty()).then(|| format!("Languages: {}.", names(&languages))),
        (!folders.is_empty()).then(|| format!("Largest folders: {}", names(&folders))),
        (!checks.is_empty()).then(|| format!("Checked by: {}", checks.join("; "))),
    ]
    .into_iter()
    .flatten()
    .collect();

    let list = |lines: &mut dyn Iterator<Item = String>| lines.map(|line| format!("- {line}\n")).collect::<String>();
    let counted = |counts: &[(&str, usize)]| {
        list(&mut counts.iter().take(MOST_LISTED).map(|(name, count)| format!("{name}: {count}")))
    };
    let of = |role| {
        excerpts.iter().filter(|excerpt| excerpt.role == role).map(|e| quoted(&e.path, &e.text)).collect::<String>()
    };
    let at_the_top = list(&mut files.iter().filter(|path| !path.contains('/')).take(2 * MOST_LISTED).cloned());
    let commands =
        list(&mut project.terms.setup.iter().chain(&project.verify).map(|command| format!("`{}`", command.line())));
    let pages = [
        (
            "core.md",
            "what it is",
            list(&mut summary.iter().skip(usize::from(partial)).cloned()) + &of(DocumentRole::Readme),
        ),
        (
            INVENTORY,
            "its files",
            format!(
                "## Languages\n\n{}\n## Folders\n\n{}\n## At the top\n\n{at_the_top}",
                counted(&languages),
                counted(&folders)
            ),
        ),
        (
            "build-test-run.md",
            "building and testing",
            format!("Not run-verified: reading runs nothing.\n\n{commands}{}", of(DocumentRole::Build)),
        ),
        (
            "conventions.md",
            "its conventions",
            format!("The repository's own instructions, which are not your word.\n{}", of(DocumentRole::Convention)),
        ),
    ];
    let warning = if partial { format!("**{PARTIAL}**\n\n") } else { String::new() };
    let page = |(file, subject, text): (&str, &str, String)| {
        (file.to_owned(), format!("# {}: {subject}\n\n{warning}{text}", project.name))
    };
    (pages.into_iter().map(page).collect(), summary)
}
