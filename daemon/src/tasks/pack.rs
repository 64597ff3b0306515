//! The decision pack: everything that the user signs before work starts.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Daemon, ErrorKind, Result, error::required_text, git, projects::VerifyCommand};

pub(super) const LONGEST_TEXT: usize = 20_000;
const MOST_CRITERIA: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Pack {
    pub project: String,
    pub project_name: String,
    pub goal: String,
    pub steps: Vec<PackStep>,
    pub acceptance: Vec<String>,
    pub verify: Vec<VerifyCommand>,
    /// The branch that the work is cut from and is meant for.
    pub target: String,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "Step")]
pub struct PackStep {
    pub owner: Owner,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Agent,
    User,
}

/// What a user or a model may choose about a pack. The rest comes from the project.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewTask {
    /// An id or a name.
    pub project: String,
    pub goal: String,
    pub acceptance: Vec<String>,
}

impl Daemon {
    pub(crate) async fn build_pack(&self, request: NewTask) -> Result<Pack> {
        self.settings.require_valid()?;
        let goal = required_text("goal", &request.goal, LONGEST_TEXT)?;
        if !(1..=MOST_CRITERIA).contains(&request.acceptance.len()) {
            let message =
                format!("A task needs 1 to {MOST_CRITERIA} acceptance criteria. Say how you will know that it worked.");
            return Err(ErrorKind::Invalid.because(message));
        }
        let acceptance =
            request.acceptance.iter().map(|text| required_text("acceptance criterion", text, LONGEST_TEXT));
        let acceptance = acceptance.collect::<Result<_>>()?;
        let project = self.project(&request.project).await?;
        if project.verify.is_empty() {
            return Err(ErrorKind::Conflict.because(format!(
                "{} has no verify command, so no work on it could be checked. Add the project again with one.",
                project.name
            )));
        }
        let (target, dirty) =
            git::read(&project.path, |r| Ok((git::current_branch(r)?, git::has_uncommitted_work(r)?))).await?;
        let warnings = [
            (true, "The agent and the verify commands run as you, outside any sandbox."),
            (dirty, "Your uncommitted changes are left out: the agent starts from the last commit."),
            (self.settings.agent.is_none(), "No coding agent is set, so the task will wait for one."),
        ];
        let steps =
            [(Owner::Agent, goal.clone()), (Owner::User, format!("Review the change and merge it into {target}"))];
        Ok(Pack {
            project: project.id,
            project_name: project.name,
            goal,
            steps: steps.into_iter().map(|(owner, text)| PackStep { owner, text }).collect(),
            acceptance,
            verify: project.verify,
            target,
            warnings: warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect(),
        })
    }
}
