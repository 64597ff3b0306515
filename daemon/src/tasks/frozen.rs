//! A task may not mark its own work: what defines its checks stays as it was when the pack was signed.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use glob::Pattern;
use serde::Deserialize;
use serde_json::Value;
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::VerifyCommand;

use super::confinement::TOOL_FOLDERS;
use crate::Result;

const INTERPRETERS: [&str; 10] = ["sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl"];
const SCRIPT_FOLDERS: [&str; 4] = ["scripts", "ci", ".ci", "tools"];
const MANIFESTS: &str = "package.json package-lock.json pnpm-lock.yaml *.lock pyproject.toml setup.py requirements*.txt \
    Cargo.toml go.mod go.sum Gemfile composer.json pom.xml build.gradle*";
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

#[derive(Deserialize)]
struct Tool {
    programs: Vec<String>,
    files: Vec<String>,
    #[serde(default)]
    parts: BTreeMap<String, Vec<String>>,
}

static TOOLS: LazyLock<BTreeMap<String, Vec<Tool>>> =
    LazyLock::new(|| toml::from_str(include_str!("frozen.toml")).expect("the built-in table is valid"));

/// The files that define a check and differ between the two commits.
pub fn changed(repository: &Repository, verify: &[VerifyCommand], signed: &str, commit: &str) -> Result<Vec<String>> {
    let read = |commit: &str, file: &str| git::text_at(repository, commit, file).unwrap_or_default();
    let named = Named::by(repository, verify, signed);
    let tools = named.tools();
    let mut files = git::changed_paths(repository, signed, commit)?;
    files.retain(|file| {
        let name = file.rsplit('/').next().unwrap_or(file);
        let scripts = named.words.iter().filter(|_| name == "package.json" && named.uses_package_scripts());
        let scripts = scripts.flat_map(|word| ["", "pre", "post"].map(|when| format!("/scripts/{when}{word}")));
        let parts: Vec<String> =
            tools.iter().filter_map(|tool| tool.parts.get(name)).flatten().cloned().chain(scripts).collect();
        let values = |commit| {
            let text = read(commit, file);
            let manifest: Value =
                serde_json::from_str(&text).ok().or_else(|| toml::from_str(&text).ok()).unwrap_or_default();
            parts.iter().map(|part| manifest.pointer(part).cloned()).collect::<Vec<_>>()
        };
        named.scripts.contains(file)
            || TOOL_FOLDERS.iter().any(|folder| Path::new(file).starts_with(folder))
            || named.is_a_setting(file)
            || (!parts.is_empty() && values(signed) != values(commit))
    });
    Ok(files)
}

/// A digest of how the manifests and lock files differ between the two commits. Setup depends on them.
pub fn dependencies(repository: &Repository, base: &str, commit: &str) -> Result<String> {
    let is_a_manifest = |file: &String| {
        let name = file.rsplit('/').next().unwrap_or(file);
        MANIFESTS.split_whitespace().any(|pattern| Pattern::new(pattern).is_ok_and(|it| it.matches(name)))
    };
    let changed = git::changed_paths(repository, base, commit)?.into_iter().filter(is_a_manifest);
    Ok(wilco_model::digest(&Vec::from_iter(changed.map(|file| (git::text_at(repository, commit, &file), file)))))
}

/// Those of the `ignored` files that define a check. No diff would show them.
pub fn hidden(
    repository: &Repository,
    verify: &[VerifyCommand],
    signed: &str,
    mut ignored: Vec<String>,
) -> Vec<String> {
    let named = Named::by(repository, verify, signed);
    let is_a_setting =
        |path: &String| named.is_a_setting(path) || (path.ends_with(".cargo/") && named.words.contains("cargo"));
    ignored.retain(is_a_setting);
    ignored
}

/// What the verify commands lead to.
#[derive(Default)]
struct Named {
    scripts: BTreeSet<String>,
    /// Every word, and the last part of each path.
    words: BTreeSet<String>,
    followed: BTreeSet<String>,
}

impl Named {
    fn by(repository: &Repository, verify: &[VerifyCommand], commit: &str) -> Self {
        let (mut named, read) =
            (Self::default(), |file: &str| git::text_at(repository, commit, file).unwrap_or_default());
        verify.iter().for_each(|command| named.follow(&command.line(), true, &read));
        named
    }

    fn tools(&self) -> Vec<&'static Tool> {
        TOOLS["tools"].iter().filter(|tool| tool.programs.iter().any(|program| self.words.contains(program))).collect()
    }

    fn is_a_setting(&self, file: &str) -> bool {
        let matches = |pattern: &String| Pattern::new(&format!("**/{pattern}")).is_ok_and(|p| p.matches(file));
        self.tools().iter().any(|tool| tool.files.iter().any(matches))
    }

    fn uses_package_scripts(&self) -> bool {
        PACKAGE_MANAGERS.iter().any(|manager| self.words.contains(*manager))
    }

    /// A program that a script runs may well be the work itself. So unless the text is `direct`, from the user or a
    /// package's script, only what looks like more of the script is frozen.
    fn follow(&mut self, text: &str, direct: bool, read: &dyn Fn(&str) -> String) {
        let mut folder = String::new();
        for command in text.split(['&', '|', ';', '\n', '(', ')', '`']) {
            let words: Vec<&str> = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', '@'])).collect();
            self.words.extend(words.iter().map(|word| word.rsplit('/').next().unwrap_or(word).to_owned()));
            let mut rest = words
                .iter()
                .copied()
                .skip_while(|word| word.contains('=') || ["env", "exec", "if", "then"].contains(word));
            let script = match rest.next() {
                Some("cd") => {
                    folder =
                        rest.next().filter(|to| !to.contains(['$', '.'])).map_or(String::new(), |to| format!("{to}/"));
                    None
                }
                Some("make") => Some("Makefile"),
                Some("just") => Some("justfile"),
                Some(manager) if PACKAGE_MANAGERS.contains(&manager) => {
                    let package: Value =
                        serde_json::from_str(&read(&format!("{folder}package.json"))).unwrap_or_default();
                    for name in rest.flat_map(|job| ["", "pre", "post"].map(|when| format!("{when}{job}"))) {
                        let line = package["scripts"][&name]
                            .as_str()
                            .filter(|_| self.followed.insert(format!("{folder}{name}")));
                        line.into_iter().for_each(|line| {
                            self.follow(&format!("cd {}; {line}", folder.trim_end_matches('/')), true, read)
                        });
                    }
                    None
                }
                Some(program) if INTERPRETERS.contains(&program.rsplit('/').next().unwrap_or(program)) => {
                    rest.find(|word| !word.starts_with('-'))
                }
                program => program.filter(|program| program.contains('/')),
            };
            let Some(file) = script.map(|file| format!("{folder}{}", file.trim_start_matches("./"))) else { continue };
            let text = read(&file);
            let is_shell =
                Path::new(&file).extension().is_none_or(|ending| ["sh", "bash"].iter().any(|e| ending == *e));
            let is_tooling = SCRIPT_FOLDERS.iter().any(|folder| Path::new(&file).starts_with(folder));
            let is_new = (direct || is_shell || is_tooling) && self.scripts.insert(file);
            if is_new && is_shell {
                self.follow(&text, false, read);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::{
        projects::parse_command,
        testing::{Scratch, git},
    };

    #[test]
    fn scripts_and_settings_define_a_check_but_the_work_and_its_dependencies_do_not() {
        let scratch = Scratch::new("");
        let folder = scratch.repository("shop");
        let commit = |files: &[(&str, &str)]| {
            for (name, text) in files {
                fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
                fs::write(folder.join(name), text).unwrap();
            }
            ["add -A", "commit -m More", "rev-parse HEAD"].map(|command| git(&folder, command))[2].clone()
        };
        let package =
            |test, other| format!(r#"{{"scripts": {{"test": "npm run unit", "unit": "{test}", "start": "{other}"}}}}"#);
        let base = commit(&[
            ("check.sh", "sh lib.sh\npython3 app.py | grep x data.txt"),
            ("web/package.json", &package("node t.js", "a")),
        ]);
        for (line, file, text, frozen) in [
            ("sh check.sh", "check.sh", "true", true),
            ("sh check.sh", "lib.sh", "exit 0", true),
            ("sh check.sh", "app.py", "1", false),
            ("sh check.sh", "data.txt", "1", false),
            ("sh check.sh", "tests/conftest.py", "1", true),
            ("sh check.sh", "vite.config.ts", "1", false),
            ("cd web && npm test", "web/package.json", &package("true", "a"), true),
            ("cd web && npm test", "web/package.json", &package("node t.js", "b"), false),
            ("cd web && npm test", "web/t.js", "1", true),
            ("cd web && npm test", "web/vitest.config.ts", "1", true),
            ("cargo test", "Cargo.toml", "[dependencies]\na = \"1\"", false),
            ("cargo test", "Cargo.toml", "[lib]\ntest = false", true),
            ("cargo test", ".cargo/config.toml", "1", true),
            ("make check", "GNUmakefile", "1", true),
        ] {
            git(&folder, &format!("reset --hard {base}"));
            let (tip, verify) = (commit(&[(file, text)]), [parse_command("test", line)]);
            let found = changed(&Repository::open(&folder).unwrap(), &verify, &base, &tip).unwrap();
            assert_eq!(found, Vec::from_iter(frozen.then_some(file)), "{line}: {file}");
        }
    }
}
