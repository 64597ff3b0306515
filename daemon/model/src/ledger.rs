//! The records of the ledger: who owes what, and under which Focus item.

use jiff::{
    Timestamp,
    civil::{Date, Time},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ProjectId, RecordId, Repeat, TaskId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Obligation {
    pub title: String,
    pub owner: Party,
    /// Who, if it is someone else.
    pub waiting_on: Option<String>,
    pub status: ObligationStatus,
    pub resolution: Option<Resolution>,
    pub evidence: Option<Evidence>,
    #[schemars(with = "Option<String>")]
    pub due: Option<Date>,
    /// With a time of day, it calls then, on the wall clock.
    #[schemars(with = "Option<String>")]
    pub time: Option<Time>,
    /// It calls at this moment instead, as after "in 20 minutes" or a snooze.
    #[schemars(with = "Option<String>")]
    pub calls_at: Option<Timestamp>,
    /// Once it is done, it is due on its next day.
    pub repeat: Option<Repeat>,
    pub focus: Option<RecordId>,
    /// Its delivery resolves this.
    pub task: Option<TaskId>,
    /// Its card was never answered.
    pub unconfirmed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    #[default]
    You,
    Wilco,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ObligationStatus {
    #[default]
    Open,
    InProgress,
    Waiting,
    /// Until it is due.
    Deferred,
    Blocked,
    Resolved,
    Superseded,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Done,
    Abandoned,
    NotApplicable,
}

/// Each is an id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// It was delivered.
    Task(TaskId),
    /// It got a new version.
    Artifact(RecordId),
    /// The user resolved this other obligation.
    Event(RecordId),
}

impl Obligation {
    pub fn is_open(&self) -> bool {
        !matches!(self.status, ObligationStatus::Resolved | ObligationStatus::Superseded)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Focus {
    pub title: String,
    /// Such as "work" or "home".
    pub space: Option<String>,
    pub projects: Vec<ProjectId>,
    pub state: FocusState,
    pub unconfirmed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FocusState {
    /// Nothing hangs under it yet.
    #[default]
    Captured,
    Active,
    Dormant,
    Closed,
    Abandoned,
    Archived,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Expectation {
    pub title: String,
    pub focus: RecordId,
    pub state: ExpectationState,
    pub unconfirmed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExpectationState {
    #[default]
    Open,
    Met,
    Dropped,
}

impl Expectation {
    pub fn is_open(&self) -> bool {
        self.state == ExpectationState::Open
    }
}

impl FocusState {
    pub fn goes_on(self) -> bool {
        matches!(self, Self::Captured | Self::Active | Self::Dormant)
    }

    pub fn may_become(self, next: Self) -> bool {
        match next {
            _ if next == self => true,
            Self::Captured => false,
            Self::Active => true,
            Self::Dormant | Self::Closed | Self::Abandoned => self.goes_on(),
            Self::Archived => !self.goes_on(),
        }
    }
}
