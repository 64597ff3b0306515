//! The decision pack: everything that the user signs before work starts.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CardId, ExecutionMode, JobId, Opinion, Point, ProjectId, ProjectKind, TaskId, VerifyCommand, Window};

/// The criterion of a task for which the user gave none.
pub const CHECKS_PASS: &str = "The checks pass";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pack {
    /// Shared by all of its versions.
    pub job: JobId,
    /// From 1.
    pub version: u32,
    pub project: ProjectId,
    pub project_name: String,
    pub kind: ProjectKind,
    pub goal: String,
    pub steps: Vec<PackStep>,
    pub acceptance: Vec<String>,
    /// Tests that already fail on the base do not stop the task.
    pub accepts_old_failures: bool,
    /// It is data for the agent, and none of the user's words.
    pub issue: Option<Issue>,
    /// The task that has to be delivered first.
    pub after: Option<TaskId>,
    /// The rest of the checklist, as the user confirmed it.
    pub points: Vec<Point>,
    /// The card on which the user confirmed its points, if that was not this one.
    pub read_back: Option<CardId>,
    /// The model that wrote the goal, the steps and the preview.
    pub drafted_by: Option<String>,
    /// A model's sketch of the result, as HTML. Show it only in a sandboxed frame.
    pub preview: Option<String>,
    /// Null if it did not come from an interview.
    pub opinion: Option<Opinion>,
    /// The user has changed it since it was drafted and judged.
    pub edited: bool,
    /// The user has changed its steps, so no model drafts them again.
    pub own_steps: bool,
    pub estimate: Estimate,
    /// Null if none was set, and then the first that is set runs it.
    pub agent: Option<SignedAgent>,
    /// The project's own choice for the coding agent.
    pub agent_model: Option<String>,
    /// What the user said about it, as they said it.
    pub words: Vec<String>,
    pub verify: Vec<VerifyCommand>,
    pub verify_network: bool,
    pub setup: Vec<VerifyCommand>,
    pub copy: Vec<String>,
    /// Commands that the agent may run with any further arguments, in this task only.
    pub allowances: Vec<String>,
    /// What it may do again and again, exactly as a card once showed it.
    pub actions: Vec<String>,
    /// What the proxy admits, inside a boundary.
    pub hosts: Hosts,
    pub mode: ExecutionMode,
    pub limits: Limits,
    /// The branch that the work is cut from and is meant for.
    pub target: String,
    pub protected: Vec<String>,
    pub confinement: Confinement,
    pub warnings: Vec<String>,
    #[schemars(with = "String")]
    pub dnd_window: Window,
    /// It cannot be signed after this.
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
}

impl Pack {
    /// Without the review, which ends every pack.
    pub fn work_steps(&self) -> &[PackStep] {
        match self.steps.split_last() {
            Some((last, others)) if last.owner == Owner::User => others,
            _ => &self.steps,
        }
    }

    pub fn commands(&self) -> Commands {
        Commands {
            setup: self.setup.clone(),
            verify: self.verify.clone(),
            copy: self.copy.clone(),
            verify_network: self.verify_network,
        }
    }

    /// All that it says is to be done.
    pub fn statements(&self) -> Vec<&String> {
        let steps = self.work_steps().iter().map(|step| &step.text);
        [&self.goal]
            .into_iter()
            .chain(steps)
            .chain(&self.acceptance)
            .chain(self.points.iter().map(|it| &it.text))
            .collect()
    }
}

/// How a worktree is set up and checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commands {
    pub setup: Vec<VerifyCommand>,
    pub verify: Vec<VerifyCommand>,
    pub copy: Vec<String>,
    pub verify_network: bool,
}

/// From a code host. Anyone may have written it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub text: String,
}

/// Each entry is `host` or `host:port`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hosts {
    /// For the agent alone.
    pub model: Vec<String>,
    pub registries: Vec<String>,
    /// By the user's settings, or for the project.
    pub allowed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SignedAgent {
    /// Under `[agents]`. Null for `[models.dev]`.
    #[serde(default)]
    pub name: Option<String>,
    pub title: String,
    /// The same for as long as it is the same agent.
    pub identity: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct PackStep {
    pub owner: Owner,
    pub text: String,
}

impl PackStep {
    /// A step that starts with "User:" or "Me:" is the user's.
    pub fn from_line(line: &str) -> Self {
        let is_the_user = |who: &str| ["user", "me", "我", "用户"].contains(&who.trim().to_lowercase().as_str());
        match line
            .split_once([':', '：'])
            .filter(|(who, text)| is_the_user(who) && !text.trim().is_empty() && !text.starts_with(':'))
        {
            Some((_, text)) => Self { owner: Owner::User, text: text.trim().to_owned() },
            None => Self { owner: Owner::Agent, text: line.to_owned() },
        }
    }

    pub fn line(&self) -> String {
        if self.owner == Owner::User { format!("User: {}", self.text) } else { self.text.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Agent,
    User,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub active_minutes: f64,
    pub turns: u32,
    /// For the part that an API bills.
    pub cost: f64,
    pub currency: String,
}

/// What a task is likely to cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "basis", rename_all = "snake_case")]
pub enum Estimate {
    Subscription,
    /// What the latest priced tasks cost.
    History {
        low: f64,
        high: f64,
        tasks: usize,
    },
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Confinement {
    pub sandbox: Sandbox,
    /// What a canary inside it managed to do. Each completes "it can". Signing acknowledges them.
    pub gaps: Vec<String>,
    /// Its programs can write only the task's folders, read nothing private and connect only through the proxy. So code
    /// runs without asking.
    pub boundary: bool,
    /// Why there is no boundary. It completes "because".
    pub unproven: Option<String>,
    /// The commands that the agent runs can read its login.
    pub exposes_login: bool,
    /// They can read `models.dev.env`.
    pub exposes_variables: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sandbox {
    Bubblewrap,
    Landlock,
    Seatbelt,
    #[default]
    None,
}

impl Sandbox {
    const BEST_FIRST: &[Self] =
        if cfg!(target_os = "macos") { &[Self::Seatbelt] } else { &[Self::Bubblewrap, Self::Landlock] };

    /// Those to try, in order: only the one that the user chose, if there is one.
    pub fn candidates(chosen: Option<Self>) -> Vec<Self> {
        chosen.map_or_else(|| Self::BEST_FIRST.to_vec(), |chosen| vec![chosen])
    }
}
