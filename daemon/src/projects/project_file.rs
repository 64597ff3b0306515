//! `<repo>/.wilco/project.toml`. It comes with the repository, so nothing in it counts until the user accepts it.

use std::{collections::BTreeMap, path::Path};

use serde::{Deserialize, de::IgnoredAny};

use super::VerifyCommand;
use crate::{ErrorKind, Result, settings::read_toml};

const ACCEPTED_KEYS: [&str; 7] = ["project", "git", "verify", "setup", "budget", "dnd", "params"];
const LARGEST_FILE: u64 = 1 << 20;

pub struct ProjectFile {
    pub verify: Vec<VerifyCommand>,
    /// Keys that a repository may not set, such as `providers`.
    pub refused_keys: Vec<String>,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    verify: Verify,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Verify {
    #[serde(default)]
    entries: Vec<Entry>,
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
    let file: File = read_toml(&path).map_err(invalid)?;
    let verify: Vec<_> = file.verify.entries.into_iter().map(Entry::into_command).collect();
    if let Some(empty) = verify.iter().find(|command| command.argv.is_empty()) {
        return Err(invalid(format!("the verify entry {:?} needs an argv", empty.name)));
    }
    Ok(ProjectFile {
        verify,
        refused_keys: file.others.into_keys().filter(|key| !ACCEPTED_KEYS.contains(&key.as_str())).collect(),
    })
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
