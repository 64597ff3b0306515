//! A repository that Wilco may work on, and what the user has accepted about it.

use crate::AllowanceKind;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Binding, Error, ErrorKind, ProjectId, Window};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    pub path: PathBuf,
    /// As the user accepted them. Later edits to `project.toml` do not change these.
    pub verify: Vec<VerifyCommand>,
    pub terms: Terms,
    #[serde(default)]
    pub models: ProjectModels,
    /// Its folder is gone, or holds no repository.
    #[serde(default)]
    pub missing: bool,
    #[serde(skip)]
    pub inode: Option<i64>,
    #[serde(skip)]
    pub first_commit: Option<String>,
    #[serde(skip)]
    pub removed: bool,
}

impl Project {
    pub fn gone(&self) -> Error {
        let (path, name) = (self.path.display(), shlex::try_quote(&self.name).unwrap_or_default());
        ErrorKind::Conflict
            .because(format!("{path} is gone or was replaced. Say where it is now, on the Projects page."))
            .with_command(format!("wilco project move {name} PATH"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VerifyCommand {
    pub name: String,
    pub argv: Vec<String>,
}

impl VerifyCommand {
    /// As someone would type it.
    pub fn line(&self) -> String {
        match &self.argv[..] {
            [shell, flag, line] if shell == "sh" && flag == "-c" => line.clone(),
            argv => shlex::Quoter::new().allow_nul(true).join(argv.iter().map(String::as_str)).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    pub kind: ProjectKind,
    /// Run once in each new worktree, with the network.
    pub setup: Vec<VerifyCommand>,
    /// Commands that the agent may run with any further arguments, such as `cargo test`.
    pub allowances: Vec<String>,
    /// What it may do again and again, exactly as a card once showed it.
    pub actions: Vec<String>,
    /// That its tasks may connect to, besides the registries.
    pub hosts: Vec<String>,
    /// Ignored files that are copied into each worktree.
    pub copy: Vec<String>,
    pub verify_network: bool,
    /// Branches besides `main` and `master`.
    pub protected: Vec<String>,
    pub mode: ExecutionMode,
    /// Where these are null, the user's settings apply.
    pub active_minutes: Option<f64>,
    pub max_turns: Option<u32>,
    pub cost_cap: Option<f64>,
    /// Quiet hours besides the user's own.
    #[schemars(with = "String")]
    pub dnd_window: Window,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProjectKind {
    #[default]
    Coding,
    /// It needs no verify command. Instead, the user rules on each section.
    Writing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExecutionMode {
    /// Asks at each S2 action and between steps.
    #[default]
    StepConfirm,
    /// Refuses the first S2 action, and asks about later ones.
    DirectToReview,
}

/// Where these are null, the user's settings apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectModels {
    pub dialog: Option<Binding>,
    pub thinking: Option<Binding>,
    /// A name under `[agents]`.
    pub agent: Option<String>,
    /// The model that the coding agent is asked for.
    pub dev_model: Option<String>,
    /// For each task. It outranks the one in the project's terms.
    pub cost_cap: Option<f64>,
}

impl Terms {
    pub fn list_for(&mut self, kind: AllowanceKind) -> &mut Vec<String> {
        match kind {
            AllowanceKind::Command => &mut self.allowances,
            AllowanceKind::Action => &mut self.actions,
            AllowanceKind::Host => &mut self.hosts,
        }
    }
}
