//! `<repo>/.wilco/project.toml`. It comes with the repository, so nothing in it counts until the user accepts it.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, de::IgnoredAny};
use wilco_model::{ExecutionMode, ProjectKind, Terms, VerifyCommand};

use super::{check_terms, parse_command};
use crate::{
    ErrorKind, Result,
    settings::{Dnd, toml_text},
};

const LARGEST_FILE: u64 = 1 << 20;

pub struct ProjectFile {
    pub verify: Vec<VerifyCommand>,
    pub terms: Terms,
    /// Only offered, since they may be secrets: the user has to name each one.
    pub copy: Vec<String>,
    /// Keys that a repository may not set, such as `providers`.
    pub refused_keys: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    project: General,
    git: Branches,
    verify: Verify,
    setup: Setup,
    budget: Budget,
    params: Params,
    dnd: Dnd,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct General {
    #[serde(rename = "type")]
    kind: ProjectKind,
    exec_mode_default: ExecutionMode,
    allow: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Branches {
    protected: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Verify {
    entries: Vec<Entry>,
    network: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Setup {
    command: Option<String>,
    copy: Vec<String>,
}

#[derive(Default, Deserialize)]
struct Budget {
    task_max_default: Option<f64>,
}

#[derive(Default, Deserialize)]
struct Params {
    active_minutes: Option<f64>,
    max_turns: Option<u32>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    source: Source,
    #[serde(rename = "ref")]
    target: Option<String>,
    #[serde(default)]
    argv: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Command,
    PackageScript,
    Justfile,
    Make,
    Cargo,
}

pub fn read(repository: &Path) -> Result<ProjectFile> {
    let path = repository.join(".wilco/project.toml");
    let invalid =
        |cause: String| ErrorKind::Invalid.because(format!("{}: {cause}. Correct it and try again.", path.display()));
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > LARGEST_FILE) {
        return Err(invalid("it is not a plain file under 1 MB".into()));
    }
    let text = toml_text::read(&path).map_err(invalid)?;
    let unknown = toml_text::unknown_keys::<File>(&text);
    let file: File = toml_text::parse(&text).map_err(|cause| invalid(toml_text::with_suggestions(cause, &unknown)))?;
    let verify: Vec<_> = file.verify.entries.into_iter().map(Entry::into_command).collect();
    if let Some(empty) = verify.iter().find(|command| command.argv.is_empty()) {
        return Err(invalid(format!("the verify entry {:?} needs an argv", empty.name)));
    }
    let terms = Terms {
        kind: file.project.kind,
        dnd_window: file.dnd.window.unwrap_or_default(),
        setup: file.setup.command.iter().map(|line| setup_command(line)).collect(),
        allowances: file.project.allow,
        copy: Vec::new(),
        verify_network: file.verify.network,
        protected: file.git.protected,
        mode: file.project.exec_mode_default,
        active_minutes: file.params.active_minutes,
        max_turns: file.params.max_turns,
        cost_cap: file.budget.task_max_default,
        ..Terms::default()
    };
    check_terms(&terms, &verify).map_err(|error| ErrorKind::Invalid.because(format!("{}: {error}", path.display())))?;
    let warnings = unknown.iter().map(|key| format!(".wilco/project.toml: {key}")).collect();
    Ok(ProjectFile { verify, terms, copy: file.setup.copy, refused_keys: file.others.into_keys().collect(), warnings })
}

/// A package's install scripts are not what the user accepted.
fn setup_command(line: &str) -> VerifyCommand {
    let mut command = parse_command("setup", line);
    let installs = matches!(&command.argv[..], [manager, job, ..]
        if ["npm", "pnpm", "yarn", "bun"].contains(&&**manager) && ["install", "i", "ci"].contains(&&**job));
    if installs && !command.argv.iter().any(|word| word == "--ignore-scripts") {
        command.argv.push("--ignore-scripts".into());
    }
    command
}

impl Entry {
    fn into_command(self) -> VerifyCommand {
        let runner: &[&str] = match self.source {
            Source::Command => return VerifyCommand { name: self.name, argv: self.argv },
            Source::PackageScript => &["npm", "run"],
            Source::Justfile => &["just"],
            Source::Make => &["make"],
            Source::Cargo => &["cargo"],
        };
        let target = self.target.unwrap_or_else(|| self.name.clone());
        VerifyCommand { name: self.name, argv: runner.iter().map(|&word| word.to_owned()).chain([target]).collect() }
    }
}
