//! What an interview found out about a job.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ExecutionMode, JobId, ProjectId, ProjectKind, SlotReason, TaskId, word_for};

/// An item of a checklist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChecklistItem {
    Goal,
    Acceptance,
    Scope,
    Constraints,
    Thesis,
    Readers,
    Form,
    Outline,
    Material,
}

impl ChecklistItem {
    /// In the order in which they are asked. Both kinds also need a project that has been read.
    pub fn checklist(kind: ProjectKind) -> &'static [Self] {
        match kind {
            ProjectKind::Coding => &[Self::Goal, Self::Acceptance, Self::Scope, Self::Constraints],
            ProjectKind::Writing => &[Self::Thesis, Self::Readers, Self::Form, Self::Outline, Self::Material],
        }
    }

    pub fn is_critical(self) -> bool {
        matches!(self, Self::Goal | Self::Acceptance | Self::Thesis | Self::Readers | Self::Form)
    }
}

/// What the user said to one item. There may be several acceptance criteria.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub item: ChecklistItem,
    pub text: String,
}

impl Point {
    pub fn line(&self) -> String {
        let item = word_for(&self.item);
        format!("{}{}: {}", item[..1].to_uppercase(), &item[1..], self.text)
    }
}

/// The evaluator's word on whether it is enough to start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Opinion {
    Ready { model: String },
    Doubtful { model: String, doubts: Vec<String> },
    Unarmed { why: SlotReason },
    Failed { reason: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Brief {
    /// The same through every version of it and of its pack.
    pub job: JobId,
    pub project: ProjectId,
    pub project_name: String,
    pub kind: ProjectKind,
    pub points: Vec<Point>,
    /// The user's turns on it, as they said them.
    pub words: Vec<String>,
    pub opinion: Option<Opinion>,
    /// Null unless its pack was edited on screen.
    pub edits: Option<Edits>,
    /// Unless the user gives a criterion, the project's checks are the one.
    pub goes_by_the_checks: bool,
    /// The name of the agent that the user asked for.
    pub agent: Option<String>,
    /// The task that has to be delivered first.
    pub after: Option<TaskId>,
}

/// What an edited pack holds that no point does. A correction in words leaves it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edits {
    /// Of that pack.
    pub version: u32,
    /// It stands for as long as the headline is the same.
    pub goal: Option<String>,
    pub headline: String,
    pub steps: Option<Vec<String>>,
    pub allowances: Vec<String>,
    pub mode: ExecutionMode,
    pub cost_cap: f64,
}

impl Brief {
    pub fn said(&self, item: ChecklistItem) -> impl Iterator<Item = &str> {
        self.points.iter().filter(move |point| point.item == item).map(|point| point.text.as_str())
    }

    /// The goal or the thesis.
    pub fn headline(&self) -> String {
        self.said(ChecklistItem::checklist(self.kind)[0]).next().unwrap_or_default().to_owned()
    }

    pub fn missing(&self) -> impl Iterator<Item = ChecklistItem> {
        ChecklistItem::checklist(self.kind)
            .iter()
            .copied()
            .filter(|item| *item != ChecklistItem::Acceptance || !self.goes_by_the_checks)
            .filter(|item| self.said(*item).all(|text| text.trim().is_empty()))
    }
}
