//! The project's own checks, run by the daemon rather than reported by the agent.

use std::{path::Path, time::Duration};

use git2::Repository;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Result, git, projects::VerifyCommand};

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const INTERPRETERS: [&str; 8] = ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VerifyResult {
    pub name: String,
    pub argv: Vec<String>,
    pub passed: bool,
    /// Null if it could not start or was killed.
    pub exit_code: Option<i32>,
    pub output: String,
}

pub async fn run(commands: &[VerifyCommand], worktree: &Path) -> Vec<VerifyResult> {
    let mut results = Vec::new();
    for VerifyCommand { name, argv } in commands.iter().cloned() {
        let (exit_code, output) = match wilco_agents::run_to_end(&argv, worktree, TIME_LIMIT).await {
            Ok(finished) => (finished.exit_code, finished.output),
            Err(error) => (None, error.to_string()),
        };
        results.push(VerifyResult { name, argv, passed: exit_code == Some(0), exit_code, output });
    }
    results
}

/// A file that defines a verify command and differs between the two commits: a task may not mark its own work.
pub fn rewritten(
    repository: &Repository,
    commands: &[VerifyCommand],
    base: &str,
    commit: &str,
) -> Result<Option<String>> {
    for file in commands.iter().flat_map(|command| defining_files(&command.argv)) {
        let definition = |commit| {
            let content = git::file_at(repository, commit, file.as_ref())?;
            let scripts = |bytes: Vec<u8>| {
                serde_json::from_slice::<Value>(&bytes).unwrap_or_default()["scripts"].to_string().into()
            };
            Result::<_>::Ok(if file == "package.json" { content.map(scripts) } else { content })
        };
        if definition(base)? != definition(commit)? {
            return Ok(Some(file.to_owned()));
        }
    }
    Ok(None)
}

/// The scripts that a command line runs, looking inside `sh -c` too.
fn defining_files(argv: &[String]) -> Vec<&str> {
    let commands: Vec<Vec<&str>> = match argv {
        [_, flag, line, ..] if flag == "-c" => {
            line.split(['&', '|', ';', '\n']).map(|command| command.split_whitespace().collect()).collect()
        }
        _ => vec![argv.iter().map(String::as_str).collect()],
    };
    let files = commands.iter().flat_map(|words| {
        let mut words = words.iter().copied().skip_while(|word| word.contains('='));
        match words.next() {
            Some("make") => vec!["GNUmakefile", "makefile", "Makefile"],
            Some("just") => vec!["justfile", "Justfile", ".justfile"],
            Some("npm" | "pnpm" | "yarn") => vec!["package.json"],
            Some(program) if INTERPRETERS.contains(&program) => {
                words.find(|word| !word.starts_with('-')).into_iter().collect()
            }
            program => program.into_iter().filter(|program| program.contains('/')).collect(),
        }
    });
    files
        .map(|file| file.trim_start_matches("./"))
        .filter(|file| !file.starts_with("/") && !file.starts_with(".."))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_define_a_check_but_the_files_that_it_reads_do_not() {
        let files = |argv: &[&str]| defining_files(&argv.iter().map(|&word| word.into()).collect::<Vec<_>>()).join(" ");
        assert_eq!(files(&["sh", "-e", "ci/check.sh", "data.txt"]), "ci/check.sh");
        assert_eq!(files(&["sh", "-c", "CI=1 ./.ci/run && npm test"]), ".ci/run package.json");
        assert_eq!(files(&["grep", "-q", "hello", "greeting.txt"]), "");
    }
}
