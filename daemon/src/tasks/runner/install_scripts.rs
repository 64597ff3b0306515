//! Finds out whether the packages that a command would add run scripts as they are installed.
//!
//! The package manager itself resolves them, with scripts off, in an empty folder and through the task's proxy.

use std::{fs, path::Path, time::Duration};

use serde_json::{Map, Value, json};
use wilco_agents::confine::{Cell, remove_tree};
use wilco_gate::{Ecosystem, Install};

const TIME_LIMIT: Duration = Duration::from_secs(180);
const LARGEST_FILE: u64 = 32 << 20;
const MOST_NAMED: usize = 20;
const RESOLVE_NPM: &str =
    r#"npm install --package-lock-only --ignore-scripts --no-audit --no-fund --legacy-peer-deps -- "$@""#;
/// A wheel runs nothing as it is installed, so this fails if any package comes only as source.
const RESOLVE_PYTHON: &str = r#"if command -v uv > /dev/null; then
  printf '%s\n' "$@" | uv pip compile --quiet --no-build - > /dev/null
else python3 -m pip install --quiet --dry-run --only-binary :all: -- "$@"; fi"#;

fn text_of(file: &Path) -> String {
    let is_plain = file.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE);
    is_plain.then(|| fs::read_to_string(file).ok()).flatten().unwrap_or_default()
}

fn json_in(file: &Path) -> Value {
    serde_json::from_str(text_of(file).trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// Why the user should be asked, if they should. `cell` has the proxy, and nothing of the agent's.
pub async fn objection(install: &Install, cell: &Cell) -> Option<String> {
    let (worktree, folder) = (cell.worktree.clone(), cell.folder.join("lookup"));
    let mut cell = Cell { worktree: folder.join("project"), folder, git_dir: None, ..cell.clone() };
    cell.readable.push(worktree.clone());
    // Otherwise the task could answer in the package manager's place.
    cell.tools_first.clear();
    let is_installed = |name: &str| {
        let mut folders = install.folder.ancestors().take_while(|folder| folder.starts_with(&worktree));
        folders.any(|folder| folder.join("node_modules").join(name).exists())
    };
    let (mut packages, mut wanted) = (install.packages.clone(), Map::new());
    if install.ecosystem == Ecosystem::Npm && install.folder.starts_with(&worktree) {
        let manifest = json_in(&install.folder.join("package.json"));
        let lists = ["dependencies", "devDependencies", "optionalDependencies"].map(|list| manifest[list].as_object());
        let is_fetched = |range: &Value| {
            !range
                .as_str()
                .is_some_and(|it| ["workspace:", "file:", "link:", "catalog:"].iter().any(|own| it.starts_with(own)))
        };
        let new =
            lists.into_iter().flatten().flatten().filter(|(name, range)| is_fetched(range) && !is_installed(name));
        wanted.extend(new.map(|(name, range)| (name.clone(), range.clone())));
    }
    for list in install.lists.iter().filter(|list| list.starts_with(&worktree)) {
        let text = text_of(list);
        let lines = text.lines().map(|line| line.split(" #").next().unwrap_or(line).trim_end_matches('\\').trim());
        packages.extend(lines.filter(|line| line.starts_with(char::is_alphanumeric)).map(str::to_owned));
    }
    if packages.is_empty() && wanted.is_empty() {
        return None;
    }
    let script = if install.ecosystem == Ecosystem::Npm { RESOLVE_NPM } else { RESOLVE_PYTHON };
    let argv = [["sh", "-c", script, "sh"].map(String::from).into(), packages].concat();
    let made = remove_tree(&cell.worktree).and_then(|()| fs::create_dir_all(&cell.worktree));
    let made =
        made.and_then(|()| fs::write(cell.worktree.join("package.json"), json!({"dependencies": wanted}).to_string()));
    let failure = match (made, wilco_agents::run_to_end(&cell, &argv, TIME_LIMIT).await) {
        (Ok(()), Ok(finished)) if finished.exit_code == Some(0) => None,
        (Ok(()), Ok(finished)) => Some(finished.output),
        (Err(cause), _) => Some(cause.to_string()),
        (_, Err(cause)) => Some(cause.to_string()),
    };
    if let Some(output) = failure {
        let said = String::from_iter(Vec::from_iter(output.split_whitespace()).join(" ").chars().take(300));
        return Some(format!(
            "a package may run a script as it is installed, since it could not be resolved without one: {said}"
        ));
    }
    let lock = json_in(&cell.worktree.join("package-lock.json"));
    let scripted = lock["packages"].as_object().into_iter().flatten().filter(|(_, it)| it["hasInstallScript"] == true);
    // Such as fsevents, which is for macOS alone.
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let is_for_here = |package: &Value| {
        package["os"]
            .as_array()
            .is_none_or(|all| all.iter().any(|it| it == system || it.as_str().is_some_and(|it| it.starts_with('!'))))
    };
    let named = scripted.filter(|(_, package)| is_for_here(package)).filter_map(|(place, package)| {
        Some(format!("{}@{}", place.rsplit_once("node_modules/")?.1, package["version"].as_str()?))
    });
    match Vec::from_iter(named) {
        names if names.is_empty() => None,
        names if names.len() > MOST_NAMED => Some(format!(
            "these run a script as they are installed: {}, and {} more",
            names[..MOST_NAMED].join(", "),
            names.len() - MOST_NAMED
        )),
        names => Some(format!("these run a script as they are installed: {}", names.join(", "))),
    }
}
