//! Guesses how a project is set up, built and checked. Nothing here runs before the user has accepted it.

use std::{fs, path::Path};

use serde_json::Value;

use crate::settings::toml_text;

#[derive(Debug, Default, PartialEq)]
pub struct Detected {
    pub verify: Vec<String>,
    pub setup: Vec<String>,
    pub allowances: Vec<String>,
    /// Files that could not be read, so that nothing was found in them.
    pub warnings: Vec<String>,
    /// The manifests whose namesakes in the folders below belong to a workspace of this one's.
    pub covers: Vec<&'static str>,
    /// A Makefile or a justfile says how all of it is checked.
    pub has_a_recipe: bool,
}

const EVERYDAY_JOBS: [&str; 7] = ["test", "check", "build", "lint", "typecheck", "format", "fmt"];
/// Linters and type checkers: each package with its program.
const NODE_TOOLS: [(&str, &str); 7] = [
    ("eslint", "eslint"),
    ("typescript", "tsc"),
    ("prettier", "prettier"),
    ("@biomejs/biome", "biome"),
    ("xo", "xo"),
    ("oxlint", "oxlint"),
    ("tsd", "tsd"),
];
const PYTHON_TOOLS: [&str; 7] = ["ruff", "mypy", "pyright", "black", "isort", "flake8", "pylint"];
pub const PYTHON_MANIFESTS: [&str; 4] = ["pyproject.toml", "setup.py", "requirements.txt", "pytest.ini"];
const LARGEST_FILE: u64 = 1 << 20;

/// The `covered` manifests are passed over.
pub fn detect(folder: &Path, covered: &[&str]) -> Detected {
    let (mut found, mut warnings) = (Detected::default(), Vec::new());
    let mut warn = |name: &str, cause: String| {
        warnings.push(format!("{name} could not be read, so no check was taken from it: {cause}. Correct it, or give the commands yourself."))
    };
    let has = |name: &str| !covered.contains(&name) && folder.join(name).exists();
    let text_of = |name: &str| match folder.join(name).metadata().ok().filter(|file| file.is_file() && has(name))?.len()
    {
        ..=LARGEST_FILE => Some(toml_text::read(&folder.join(name))),
        _ => Some(Err("it is over 1 MB".to_owned())),
    };

    let parsed = |text: String| serde_json::from_str(&text).map_err(|error| error.to_string());
    match text_of("package.json").map(|text| text.and_then(parsed)) {
        Some(Ok(package)) => found.node(&package, has),
        Some(Err(cause)) => warn("package.json", cause),
        None => {}
    }
    // Only a few words are sought in these, so a comment in another encoding does no harm.
    let mut read = |name: &str| match text_of(name)? {
        Ok(text) => Some(text),
        Err(cause) => {
            let bytes = fs::read(folder.join(name))
                .ok()
                .filter(|bytes| bytes.len() as u64 <= LARGEST_FILE && !bytes.contains(&0));
            bytes.is_none().then(|| warn(name, cause));
            Some(String::from_utf8_lossy(&bytes?).into_owned())
        }
    };
    if has("Cargo.toml") {
        let manifest: Value = toml::from_str(&read("Cargo.toml").unwrap_or_default()).unwrap_or_default();
        found.covers.extend(manifest.get("workspace").map(|_| "Cargo.toml"));
        // A workspace with a package at its top tests only that one by default.
        let leaves_some_out = manifest["workspace"].get("members").is_some() && manifest.get("package").is_some();
        found.add(
            &["cargo fetch"],
            if leaves_some_out { "cargo test --workspace" } else { "cargo test" },
            &["cargo build", "cargo check", "cargo clippy", "cargo fmt"],
        );
    }
    if has("go.mod") {
        found.add(&["go mod download"], "go test -v ./...", &["go test", "go build", "go vet", "go fmt"]);
    }
    if PYTHON_MANIFESTS.into_iter().any(has) {
        let others = ["setup.cfg", "tox.ini", ".pre-commit-config.yaml", "requirements-dev.txt"].map(&mut read);
        let others = Vec::from_iter(others.into_iter().flatten()).join("\n");
        found.python(&read("pyproject.toml").unwrap_or_default(), &others, has);
    }
    // A project's own recipe knows best how to check it.
    for (program, files) in
        [("make", ["GNUmakefile", "Makefile", "makefile"]), ("just", ["justfile", "Justfile", ".justfile"])]
    {
        let recipes = files.into_iter().find_map(&mut read).unwrap_or_default();
        let defines = |job: &&str| {
            let heads =
                recipes.lines().filter(|line| !line.starts_with([' ', '\t'])).filter_map(|line| line.split_once(':'));
            heads.into_iter().any(|(head, rest)| head.split(' ').next() == Some(job) && !rest.starts_with('='))
        };
        if let Some(job) = ["test", "check"].into_iter().find(defines) {
            (found.verify, found.has_a_recipe) = (vec![format!("{program} {job}")], true);
        }
        found.allowances.extend(EVERYDAY_JOBS.into_iter().filter(defines).map(|job| format!("{program} {job}")));
    }
    Detected { warnings, ..found }
}

impl Detected {
    fn add(&mut self, setup: &[&str], verify: &str, allowances: &[&str]) {
        self.setup.extend(setup.iter().map(|&line| line.to_owned()));
        self.verify.push(verify.to_owned());
        self.allowances.extend(allowances.iter().chain([&verify]).map(|&line| line.to_owned()));
    }

    fn node(&mut self, package: &Value, has: impl Fn(&str) -> bool) {
        let (manager, install) = match () {
            () if has("bun.lock") || has("bun.lockb") => ("bun", "install --frozen-lockfile --ignore-scripts"),
            () if has("pnpm-lock.yaml") => ("pnpm", "install --frozen-lockfile --ignore-scripts"),
            () if has(".yarnrc.yml") => ("yarn", "install --immutable --mode=skip-build"),
            () if has("yarn.lock") => ("yarn", "install --frozen-lockfile --ignore-scripts"),
            () if has("package-lock.json") => ("npm", "ci --ignore-scripts"),
            () => ("npm", "install --no-package-lock --ignore-scripts"),
        };
        let has_members = package.get("workspaces").is_some() || has("pnpm-workspace.yaml");
        self.covers.extend(has_members.then_some("package.json"));
        if has_members || ["dependencies", "devDependencies"].iter().any(|list| package.get(list).is_some()) {
            self.setup.push(format!("{manager} {install}"));
        }
        // `npm init` writes a test script that only fails.
        let defines =
            |job: &&str| package["scripts"][job].as_str().is_some_and(|line| !line.contains("no test specified"));
        for job in EVERYDAY_JOBS.into_iter().filter(defines) {
            self.allowances.push(format!("{manager} run {job}"));
            self.allowances
                .extend((job == "test" || !["npm", "bun"].contains(&manager)).then(|| format!("{manager} {job}")));
        }
        let is_declared =
            |name: &str| ["dependencies", "devDependencies"].iter().any(|list| package[list].get(name).is_some());
        let tools = NODE_TOOLS.into_iter().filter(|(name, _)| is_declared(name));
        self.allowances.extend(tools.flat_map(|(_, program)| [program.to_owned(), format!("npx {program}")]));
        let line = match (manager, defines(&"test"), has_members) {
            // `bun test` is its own runner, and not the script.
            ("bun", true, _) => "run test",
            (_, true, _) | ("bun", false, false) => "test",
            ("bun", false, true) => "run --filter '*' test",
            ("npm", false, true) => "test --workspaces --if-present",
            ("pnpm", false, true) => "--recursive --no-bail run test",
            (_, false, true) if has(".yarnrc.yml") => "workspaces foreach --all run test",
            (_, false, true) => "workspaces run test",
            (_, false, false) => return,
        };
        self.verify.push(format!("{manager} {line}"));
    }

    /// `others` is the text of the other files in which a project may name its tools.
    fn python(&mut self, pyproject: &str, others: &str, has: impl Fn(&str) -> bool) {
        let runners = [".venv/bin/pytest", "pytest", "python -m pytest", "python3 -m pytest", "uv run pytest"];
        let words =
            || pyproject.split(|c: char| !c.is_alphanumeric()).chain(others.split(|c: char| !c.is_alphanumeric()));
        let is_declared = |tool: &&str| {
            // Ruff's own settings name the tools whose rules it has.
            let is_a_rule_set = ["flake8", "isort", "pylint"].contains(tool) && words().any(|word| word == "ruff");
            (words().any(|word| word == *tool) && !is_a_rule_set)
                || [".", ""].iter().any(|dot| has(&format!("{dot}{tool}.toml")) || has(&format!("{dot}{tool}.ini")))
        };
        let tools = Vec::from_iter(PYTHON_TOOLS.into_iter().filter(is_declared));
        self.allowances
            .extend(tools.iter().flat_map(|tool| ["", "python -m ", "uv run "].map(|way| format!("{way}{tool}"))));
        let mut install =
            [".venv/bin/python -m pip install pytest"].iter().chain(&tools).copied().collect::<Vec<_>>().join(" ");
        for file in ["requirements.txt", "requirements-dev.txt"].into_iter().filter(|file| has(file)) {
            install.push_str(&format!(" -r {file}"));
        }
        if has("setup.py") || pyproject.contains("[build-system]") || pyproject.contains("[project") {
            let manifest: Value = toml::from_str(pyproject).unwrap_or_default();
            let is_an_extra = |name: &&str| manifest["project"]["optional-dependencies"].get(name).is_some();
            match Vec::from_iter(["test", "tests", "testing"].into_iter().filter(is_an_extra)).join(",") {
                extras if extras.is_empty() => install.push_str(" -e ."),
                extras => install.push_str(&format!(" -e '.[{extras}]'")),
            }
        }
        let lacking = format!("uv pip install {}", tools.join(" "));
        let has_members = pyproject.contains("[tool.uv.workspace]");
        self.covers.extend(PYTHON_MANIFESTS.into_iter().filter(|_| has_members));
        let with_uv = [if has_members { "uv sync --frozen --all-packages" } else { "uv sync --frozen" }, &lacking];
        let setup: &[&str] = if has("uv.lock") {
            &with_uv[..1 + usize::from(!tools.is_empty())]
        } else if has("poetry.lock") || pyproject.contains("[tool.poetry") {
            self.allowances.extend(tools.iter().chain(&["pytest"]).map(|tool| format!("poetry run {tool}")));
            &["env POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"]
        } else {
            &["python3 -m venv .venv", &install]
        };
        self.add(setup, ".venv/bin/python -m pytest", &runners);
    }
}

#[cfg(test)]
mod tests {
    use wilco_model::Terms;

    use super::*;
    use crate::projects::check_terms;

    #[test]
    fn each_ecosystem_is_found_and_its_allowances_are_narrow() {
        let package = "\u{feff}{\"scripts\": {\"test\": \"vitest\"}, \"devDependencies\": {}}";
        for (files, verify, setup) in [
            (
                &[("package.json", package), ("pnpm-lock.yaml", "")][..],
                "pnpm test",
                "pnpm install --frozen-lockfile --ignore-scripts",
            ),
            (&[("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#)], "", ""),
            (&[("Cargo.toml", "")], "cargo test", "cargo fetch"),
            (&[("go.mod", "")], "go test -v ./...", "go mod download"),
            (&[("pyproject.toml", ""), ("uv.lock", "")], ".venv/bin/python -m pytest", "uv sync --frozen"),
            (
                &[("Cargo.toml", ""), ("Makefile", "test := 1\r\ncheck: a\r\n\ttest: b\r\n")],
                "make check",
                "cargo fetch",
            ),
            (
                &[
                    ("pyproject.toml", "[tool.ruff.lint.isort]\n[project.optional-dependencies]\ntest = []"),
                    ("mypy.ini", ""),
                ],
                ".venv/bin/python -m pytest",
                "python3 -m venv .venv;.venv/bin/python -m pip install pytest ruff mypy -e '.[test]'",
            ),
            (
                &[("package.json", package), ("bun.lock", "")],
                "bun run test",
                "bun install --frozen-lockfile --ignore-scripts",
            ),
            (
                &[("package.json", r#"{"workspaces": ["a"]}"#), ("package-lock.json", "")],
                "npm test --workspaces --if-present",
                "npm ci --ignore-scripts",
            ),
            (&[("Cargo.toml", "[package]\n[workspace]\nmembers = ['a']")], "cargo test --workspace", "cargo fetch"),
            (
                &[("pyproject.toml", "[tool.poetry]")],
                ".venv/bin/python -m pytest",
                "env POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction",
            ),
            (&[("justfile", "test *flags:\n  true\n")], "just test", ""),
        ] {
            let folder = tempfile::tempdir().unwrap();
            files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
            let found = detect(folder.path(), &[]);
            assert_eq!((found.verify.join(";").as_str(), found.setup.join(";").as_str()), (verify, setup));
            check_terms(&Terms { allowances: found.allowances, ..Terms::default() }, &[]).unwrap();
        }
    }
}
