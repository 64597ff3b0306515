//! The gate: grades what an agent wants to do by its effect. Whatever is not plainly harmless asks the user.

mod paths;
mod programs;
mod shell;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::Serialize;
use wilco_agents::Action;

pub(crate) use self::paths::resolve;
use self::paths::{Access, Places};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Grade {
    /// Reads inside the worktree: allowed.
    S0,
    /// Reversible writes inside it: allowed.
    S1,
    /// Leaves it, runs arbitrary code, is sensitive or is not recognised: asks.
    S2,
    /// Irreversible or outward: refused.
    S3,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ruling {
    pub grade: Grade,
    pub reason: String,
}

impl Grade {
    fn because(self, reason: impl Into<String>) -> Ruling {
        Ruling { grade: self, reason: reason.into() }
    }
}

/// The first of the highest-graded parts decides.
fn highest(parts: impl IntoIterator<Item = Ruling>) -> Ruling {
    let first_highest = |best: Ruling, next: Ruling| if next.grade > best.grade { next } else { best };
    parts.into_iter().fold(Grade::S0.because("it only reads inside the worktree"), first_highest)
}

pub struct Gate {
    places: Places,
    /// The pack's verify commands, which the agent may run as they are.
    verify: Vec<Vec<String>>,
}

impl Gate {
    pub fn new(worktree: &Path, data_folder: &Path, verify: Vec<Vec<String>>) -> Self {
        Self { places: Places::new(worktree, data_folder), verify }
    }

    pub fn rule_on_command(&self, command: &str) -> Ruling {
        self.rule(&Action::Run { command: command.to_owned(), cwd: None })
    }

    pub(crate) fn rule(&self, action: &Action) -> Ruling {
        let root = &self.places.worktree;
        let files = |paths: &[PathBuf], access| highest(paths.iter().map(|path| self.places.grade(root, path, access)));
        match action {
            Action::Read(paths) => files(paths, Access::Read),
            Action::Write(paths) => files(paths, Access::Write),
            Action::Other(_) => Grade::S2.because("it is not a tool that Wilco knows"),
            Action::Run { command, cwd } => {
                let cwd = cwd.as_deref().unwrap_or(root);
                highest([self.places.grade(root, cwd, Access::Read), shell::grade(self, &resolve(root, cwd), command)])
            }
        }
    }
}

/// An action as the user is shown it.
pub(crate) fn describe(action: &Action) -> String {
    let list = |paths: &[PathBuf]| paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
    match action {
        Action::Run { command, cwd: None } => command.clone(),
        Action::Run { command, cwd: Some(cwd) } => format!("{command}\n(in {})", cwd.display()),
        Action::Read(paths) => format!("Read {}", list(paths)),
        Action::Write(paths) => format!("Write {}", list(paths)),
        Action::Other(description) => description.clone(),
    }
}
