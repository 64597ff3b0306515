//! A card shows one thing for the user to confirm.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Brief, CardId, Commands, Edit, ForgetPlan, JobId, Matter, Pack, RecordBody, Result, SignedAgent, Task, TaskId,
    TerminalCard, Terms, VerifyCommand, moved_on,
};

const LEDGER_CARD_LIFE: SignedDuration = SignedDuration::from_mins(10);

const READ_BACK_LIFE: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    pub id: CardId,
    pub title: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Subject {
    /// New entries for the ledger or memory, all or nothing.
    Note {
        text: String,
        #[serde(default)]
        entries: Vec<RecordBody>,
        #[serde(default)]
        session: String,
        /// The storm guard has put entries from several turns on it.
        #[serde(default)]
        gathered: bool,
        /// A due date could have been meant otherwise.
        #[serde(default)]
        doubtful_date: bool,
    },
    /// A change to what is there already. The text names it as it is now.
    Edit {
        text: String,
        edit: Edit,
        /// How many open obligations hang under the Focus item that it concerns.
        affects: usize,
        /// For a hard forget.
        #[serde(default)]
        plan: Option<ForgetPlan>,
    },
    /// What the user said about a job, for them to confirm before a pack is drafted.
    ReadBack {
        brief: Box<Brief>,
    },
    Pack {
        pack: Box<Pack>,
    },
    /// A hold on calls that a model asked for.
    Quiet {
        minutes: f64,
    },
    /// Something that a task's agent wants to do.
    Approval {
        task: TaskId,
        project_name: String,
        action: String,
        reason: String,
        /// It is a command, which the user may change before accepting.
        #[serde(default)]
        editable: bool,
        #[serde(default)]
        pack_digest: String,
        /// What a yes for the task or for the project would cover.
        #[serde(default)]
        wider: Option<Allowance>,
    },
    /// Something that another program wants to do, which the policy leaves to the user.
    Ask(Box<SuspendedAsk>),
    /// Something of an agent in the user's own terminal.
    Terminal(Box<TerminalCard>),
    /// A task that goes on only with a new sign-off.
    Hold {
        task: TaskId,
        project_name: String,
        goal: String,
        hold: Hold,
    },
    /// Something that the user said about a task, read back.
    Order {
        task: TaskId,
        project_name: String,
        goal: String,
        order: Order,
    },
    /// A repository that the user named, with all that adding it accepts.
    Project {
        name: String,
        path: PathBuf,
        verify: Vec<VerifyCommand>,
        terms: Box<Terms>,
        warnings: Vec<String>,
    },
    /// Never open: a passkey's signature raises and accepts it at once.
    #[schemars(skip)]
    Merge {
        terms: Box<MergeTerms>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Accept,
    Reject,
}

/// How long a yes to an approval lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    #[default]
    Once,
    Task,
    Project,
}

/// An answer that is given on a screen or by a command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CardAnswer {
    pub answer: Answer,
    /// With `accept`: the command to allow instead of the agent's, or a note's entries with one on each line.
    pub edited: Option<String>,
    /// With `accept`: the answer to a terminal's question, or its next instruction.
    pub reply: Option<String>,
    #[serde(default, rename = "for")]
    pub extent: Extent,
}

impl From<Answer> for CardAnswer {
    fn from(answer: Answer) -> Self {
        Self { answer, edited: None, reply: None, extent: Extent::Once }
    }
}

impl CardAnswer {
    /// A phone may be lost, so it cannot change what every later task may do.
    pub fn require_fit_for_a_device(&self) -> Result<()> {
        let refusal = || {
            crate::ErrorKind::Forbidden
                .because("Only your computer can allow that for a project. Allow it for this task.")
        };
        if self.extent == Extent::Project { Err(refusal()) } else { Ok(()) }
    }
}

/// Something that is allowed in advance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Allowance {
    pub kind: AllowanceKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AllowanceKind {
    /// With any further arguments.
    Command,
    /// Exactly as it was shown.
    Action,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardOutcome {
    Accepted,
    Rejected,
    /// It stopped applying before it was answered.
    Withdrawn,
    /// A newer pack, or a corrected card, took its place.
    Superseded,
    /// It was left unanswered for too long.
    Expired,
}

/// What its card shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SuspendedAsk {
    pub scope: String,
    pub capability: String,
    /// The asker's own words, which nothing has checked.
    pub description: Option<String>,
    pub arguments_digest: Option<String>,
    pub program: Option<String>,
    pub principal: String,
    pub rule_id: String,
    pub rule_reason: String,
    #[schemars(with = "String")]
    pub deadline: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum Hold {
    NextStep {
        text: String,
    },
    /// The agent changed files that define the checks.
    ChangedChecks {
        files: Vec<String>,
        commit: String,
    },
    /// The sandbox lets through more than the pack said. Each gap completes "it can".
    WeakerConfinement {
        gaps: Vec<String>,
    },
    /// The settings name another agent than the pack does.
    OtherAgent {
        signed: String,
        now: SignedAgent,
    },
    /// It waited for the user so long that it was set aside.
    Lapsed,
    /// A step of the pack that is the user's to do.
    YourStep {
        text: String,
    },
    /// The project's commands are no longer those of the pack.
    NewCommands {
        commands: Commands,
    },
    /// An offer to go on by itself once a usage limit has lifted.
    UsageLimit {
        wait: Wait,
        /// The agent said when. Otherwise the time is a guess.
        is_known: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wait {
    #[schemars(with = "String")]
    pub until: Timestamp,
    /// The same moment on the user's clock.
    pub time: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Order {
    Changes {
        text: String,
    },
    Steer {
        text: String,
    },
    /// The commit is filled in when the card is raised.
    Approve {
        commit: Option<String>,
    },
    Void,
    Retry,
    /// A retry with another agent.
    HandOver {
        agent: SignedAgent,
    },
}

/// Exactly what one signature permits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergeTerms {
    pub task: TaskId,
    pub round: u32,
    pub pack_digest: String,
    pub tree: String,
    pub target: String,
    /// Where the target must still stand.
    pub onto: String,
    pub message: String,
}

impl Subject {
    pub fn title(&self) -> String {
        match self {
            Self::Note { text, .. } | Self::Edit { text, .. } => text.clone(),
            Self::ReadBack { brief } => brief.headline(),
            Self::Pack { pack } => pack.goal.clone(),
            Self::Quiet { minutes } => format!("Hold calls for {minutes} minutes"),
            Self::Approval { action, .. } => action.clone(),
            Self::Ask(ask) => ask.description.clone().unwrap_or_else(|| ask.capability.clone()),
            Self::Hold { goal, .. } | Self::Order { goal, .. } => goal.clone(),
            Self::Project { name, .. } => format!("Add the project {name}"),
            Self::Terminal(card) => card.title(),
            Self::Merge { terms } => terms.message.clone(),
        }
    }

    pub fn task(&self) -> Option<&TaskId> {
        match self {
            Self::Approval { task, .. } | Self::Hold { task, .. } | Self::Order { task, .. } => Some(task),
            Self::Merge { terms } => Some(&terms.task),
            Self::Note { .. }
            | Self::Edit { .. }
            | Self::ReadBack { .. }
            | Self::Pack { .. }
            | Self::Quiet { .. }
            | Self::Project { .. }
            | Self::Terminal(_)
            | Self::Ask(_) => None,
        }
    }

    pub fn terminal(&self) -> Option<&TerminalCard> {
        if let Self::Terminal(card) = self { Some(card) } else { None }
    }

    /// The interview that it comes from.
    pub fn job(&self) -> Option<&JobId> {
        match self {
            Self::ReadBack { brief } => Some(&brief.job),
            Self::Pack { pack } => Some(&pack.job),
            _ => None,
        }
    }

    /// What a job's card says is to be done.
    pub fn statements(&self) -> Vec<&String> {
        match self {
            Self::ReadBack { brief } => brief.points.iter().map(|point| &point.text).collect(),
            Self::Pack { pack } => pack.statements(),
            _ => Vec::new(),
        }
    }

    /// The user's turns on a job.
    pub fn words(&self) -> &[String] {
        match self {
            Self::ReadBack { brief } => &brief.words,
            Self::Pack { pack } => &pack.words,
            _ => &[],
        }
    }

    pub fn is_approval_for(&self, id: &TaskId) -> bool {
        matches!(self, Self::Approval { task, .. } if task == id)
    }

    /// It only reads back something that the user said, so it can be corrected or dropped in words.
    pub fn is_the_users_own(&self) -> bool {
        matches!(
            self,
            Self::Note { .. } | Self::Edit { .. } | Self::Order { .. } | Self::Quiet { .. } | Self::Project { .. }
        ) || self.terminal().is_some_and(|card| matches!(card.matter, Matter::ReadBack { .. }))
    }

    /// Only new ledger entries, which can be undone.
    pub fn may_count_down(&self) -> bool {
        matches!(self, Self::Note { entries, gathered: false, .. } if entries.iter().all(RecordBody::is_in_the_ledger))
    }
}

impl Card {
    /// None for a card that waits for as long as it takes.
    pub fn expires_at(&self) -> Option<Timestamp> {
        match &self.subject {
            Subject::Pack { pack } => pack.expires_at,
            Subject::Ask(ask) => Some(ask.deadline),
            Subject::Terminal(_) if self.subject.is_the_users_own() => Some(self.created_at + LEDGER_CARD_LIFE),
            Subject::ReadBack { .. } | Subject::Terminal(_) => Some(self.created_at + READ_BACK_LIFE),
            Subject::Note { .. } | Subject::Edit { .. } | Subject::Quiet { .. } | Subject::Project { .. } => {
                Some(self.created_at + LEDGER_CARD_LIFE)
            }
            _ => None,
        }
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at().is_some_and(|at| now > at)
    }
}

impl MergeTerms {
    pub fn of(task: &Task, message: String) -> Result<Self> {
        let proof = task.require_approved()?.clone();
        Ok(Self {
            task: task.id.clone(),
            round: task.round,
            pack_digest: task.pack_digest.clone(),
            tree: proof.tree,
            target: task.pack.target.clone(),
            onto: proof.base,
            message,
        })
    }

    pub fn require_current(&self, task: &Task) -> Result<()> {
        if Self::of(task, self.message.clone())? == *self { Ok(()) } else { Err(moved_on()) }
    }
}
