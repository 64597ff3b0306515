//! The points at which a task goes on only if the user signs again.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{SignedAgent, Step, Task, amend, take_step};
use crate::{
    Result,
    audit::Actor,
    cards::{self, Subject},
    store::Tx,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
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
}

impl Hold {
    pub fn reason(&self) -> String {
        match self {
            Self::NextStep { text } => format!("A step is finished. The next is: {text}"),
            Self::ChangedChecks { files, .. } => format!(
                "The checks changed, so they need your sign-off. The agent changed {}. Read the diff, then accept the \
                 card, or ask for changes to have it put back.",
                files.join(", ")
            ),
            Self::WeakerConfinement { gaps } => format!(
                "The sandbox is weaker than when you signed. The agent can {}. Accept the card, or mend it and retry.",
                gaps.join("; ")
            ),
            Self::OtherAgent { signed, now } => format!(
                "The coding agent has changed since you signed. The pack names {signed}, and the settings now name {}{}. \
                 Accept the card, or change them back and retry.",
                now.title,
                if *signed == now.title { " with another command" } else { "" }
            ),
            Self::Lapsed => "It waited too long, so it was set aside. Its work is kept.".into(),
        }
    }
}

pub fn hold(tx: &Tx<'_>, id: &str, hold: Hold) -> Result<Task> {
    let step = match hold {
        Hold::NextStep { .. } => Step::Pause,
        Hold::Lapsed => Step::Lapse,
        Hold::ChangedChecks { .. } | Hold::WeakerConfinement { .. } | Hold::OtherAgent { .. } => Step::Block,
    };
    let task = take_step(tx, id, step, Some(hold.reason()), &Actor::daemon())?;
    let (project_name, goal) = (task.pack.project_name.clone(), task.pack.goal.clone());
    cards::raise(tx, Subject::Hold { task: task.id.clone(), project_name, goal, hold }).map(|_| task)
}

/// After a no, the task stays where it is.
pub fn accepted(tx: &Tx<'_>, id: &str, hold: &Hold, actor: &Actor) -> Result<()> {
    amend(tx, id, |task| match hold.clone() {
        Hold::ChangedChecks { commit, .. } => (task.work.accepted_checks, task.work.only_verify) = (Some(commit), true),
        Hold::WeakerConfinement { gaps } => task.work.accepted_gaps = gaps,
        Hold::OtherAgent { now, .. } => task.work.accepted_agent = Some(now),
        Hold::NextStep { .. } => task.work.step += 1,
        Hold::Lapsed => {}
    })?;
    take_step(tx, id, if *hold == Hold::Lapsed { Step::Revive } else { Step::Proceed }, None, actor).map(drop)
}
