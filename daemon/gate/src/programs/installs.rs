//! Commands that add dependencies. A dependency may run a script of its own as it is installed.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::table::{ArgumentRole, Parsed, Program};
use crate::{resolve, shell::Walk};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ecosystem {
    Npm,
    Python,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Install {
    pub ecosystem: Ecosystem,
    pub folder: PathBuf,
    /// As the command names them, less the project's own folders.
    pub packages: Vec<String>,
    /// Files that list more.
    pub lists: Vec<PathBuf>,
}

pub(super) fn note(walk: &mut Walk<'_>, name: &str, program: &Program, parsed: &Parsed, cwd: &Path) {
    let Some(ecosystem) = program.installs else { return };
    if parsed.flags.iter().any(|flag| flag == "--ignore-scripts") {
        return;
    }
    if parsed.operands.iter().any(|package| !package.known) {
        walk.always_ask(format!("{name} adds packages that are only known when it runs"));
    }
    let packages = parsed.operands.iter().map(|package| package.text.clone());
    walk.installs(Install {
        ecosystem,
        folder: cwd.to_owned(),
        packages: packages.filter(|package| !package.starts_with(['.', '/'])).collect(),
        lists: parsed.values_of(ArgumentRole::Read).map(|file| resolve(cwd, file.text.as_ref())).collect(),
    });
}
