//! A task may not mark its own work: what defines its checks stays as it was when the pack was signed.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use glob::Pattern;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::VerifyCommand;
use wilco_redact::pattern;

use super::confinement::TOOL_FOLDERS;
use crate::Result;

const INTERPRETERS: [&str; 10] = ["sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl"];
const SCRIPT_FOLDERS: [&str; 4] = ["scripts", "ci", ".ci", "tools"];
const MANIFESTS: &str = "package.json package-lock.json pnpm-lock.yaml *.lock pyproject.toml setup.py requirements*.txt \
    Cargo.toml go.mod go.sum Gemfile composer.json pom.xml build.gradle* bun.lockb npm-shrinkwrap.json \
    pnpm-workspace.yaml go.work setup.cfg constraints*.txt Pipfile poetry.toml uv.toml .npmrc .yarnrc* bunfig.toml *.patch \
    .python-version .node-version .nvmrc .tool-versions";
const BUILDERS: &str = "build compile generate codegen cmake ninja gcc cc tsc protoc prisma webpack vite rollup esbuild maturin \
    mvn gradle gradlew build_ext --no-editable";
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
            || TOOL_FOLDERS.iter().any(|folder| format!("/{file}").contains(&format!("/{folder}/")))
            || named.is_a_setting(file)
            || (!parts.is_empty() && values(signed) != values(commit))
    });
    Ok(files)
}

/// What the result of a setup depends on.
pub struct SetupInputs {
    /// Of its commands, the manifests and lock files, and the files that the commands name.
    pub digest: String,
    /// It seems to build the project, so that every other file counts too.
    pub builds: bool,
}

pub fn setup_inputs(repository: &Repository, setup: &[VerifyCommand], commit: &str) -> Result<SetupInputs> {
    static PATTERNS: LazyLock<Vec<Pattern>> =
        LazyLock::new(|| MANIFESTS.split_whitespace().flat_map(Pattern::new).collect());
    /// The name of a file that pip's requirements take in.
    static INCLUDED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\s*(?:-[rc]|--requirement|--constraint)[ =]*(?:\S*/)?(\S+)"));
    let mut named = Named::by(repository, setup, commit);
    let mut files = Vec::new();
    while !setup.is_empty() {
        let counts = |name: &str| named.words.contains(name) || PATTERNS.iter().any(|pattern| pattern.matches(name));
        files = git::files_named(repository, commit, counts)?;
        let known = named.words.len();
        for (file, _) in files.iter().filter(|(file, _)| file.ends_with(".txt") || file.ends_with(".in")) {
            let text = git::text_at(repository, commit, file).unwrap_or_default();
            named.words.extend(INCLUDED.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        if named.words.len() == known {
            break;
        }
    }
    let builds = named.installs_a_copy || BUILDERS.split_whitespace().any(|word| named.words.contains(word));
    Ok(SetupInputs { digest: wilco_model::digest(&(setup, files)), builds })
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

fn installs_a_copy(words: &[&str]) -> bool {
    let is_pip = words.contains(&"install") && words.iter().any(|word| word.trim_end_matches('3').ends_with("pip"));
    let is_a_folder = |word: &str| word == "." || word.starts_with(".[") || word.starts_with("./");
    is_pip && words.windows(2).any(|pair| is_a_folder(pair[1]) && !["-e", "--editable", "-r", "-c"].contains(&pair[0]))
}

/// What the commands lead to.
#[derive(Default)]
struct Named {
    scripts: BTreeSet<String>,
    /// Every word, and the last part of each path.
    words: BTreeSet<String>,
    followed: BTreeSet<String>,
    /// Pip is given a folder of the project, without `-e`.
    installs_a_copy: bool,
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
            self.installs_a_copy |= installs_a_copy(&words);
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
    fn a_setup_that_builds_or_copies_the_sources_depends_on_all_of_them() {
        let scratch = Scratch::new("");
        let folder = scratch.repository("shop");
        let (repository, head) = (Repository::open(&folder).unwrap(), git(&folder, "rev-parse HEAD"));
        for (line, builds) in [
            ("npm ci --ignore-scripts", false),
            (".venv/bin/python -m pip install pytest -r ./dev.txt -e '.[test]'", false),
            ("pip3 install --quiet .", true),
            ("npm ci && npm run build", true),
        ] {
            assert_eq!(
                setup_inputs(&repository, &[parse_command("setup", line)], &head).unwrap().builds,
                builds,
                "{line}"
            );
        }
    }

    #[test]
    fn a_setup_depends_on_the_requirements_that_its_own_take_in() {
        let scratch = Scratch::new("");
        let (folder, setup) = (scratch.repository("shop"), [parse_command("setup", "pip install -r dev.txt")]);
        let after = |file: &str, text: &str| {
            fs::write(folder.join(file), text).unwrap();
            let head = ["add -A", "commit -m More", "rev-parse HEAD"].map(|command| git(&folder, command))[2].clone();
            setup_inputs(&Repository::open(&folder).unwrap(), &setup, &head).unwrap().digest
        };
        after("dev.txt", "pytest\r\n-r ./base.txt\r\n");
        let first = after("base.txt", "six==1.16");
        assert_eq!(first, after("notes.txt", "Other"));
        assert_ne!(first, after("base.txt", "six==1.17"));
    }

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
