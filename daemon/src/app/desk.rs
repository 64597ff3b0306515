//! What an agent in the user's own terminal may do over MCP. It goes through the brain's handle, so it reads and proposes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wilco_model::{Project, Reporter, Task, required_text};

use crate::{
    BrainAccess, Daemon, Result,
    ledger::{self, TodayItem},
};

const MOST_LISTED: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub enum DeskRequest {
    Note { text: String },
    Today,
    Recall { subject: String },
    ProposeTask { goal: String },
    TaskStatus,
}

impl Daemon {
    /// The answer is for a model to read.
    pub async fn desk(&self, reporter: Reporter, request: DeskRequest) -> Result<Value> {
        let (access, project) = (self.brain_access(), self.terminals.project_at(&reporter.folder).await?);
        match request {
            DeskRequest::Today => today(&access).await,
            DeskRequest::TaskStatus => {
                let told = |task: &Task| json!({"id": task.id, "project": task.pack.project_name, "goal": task.pack.goal, "state": task.state, "reason": task.reason});
                Ok(access.latest_tasks(MOST_LISTED as u32).await?.iter().map(told).collect())
            }
            DeskRequest::Recall { subject } => {
                let subject = required_text("subject", &subject, ledger::LONGEST_TITLE)?;
                let found = access.recall(subject, project.map(|project| project.id)).await?;
                Ok(found.iter().take(MOST_LISTED).map(|record| record.body.title()).collect())
            }
            DeskRequest::Note { text } => {
                self.propose_to_do(reporter, &text).await?;
                Ok("It is on a card, for the user to confirm.".into())
            }
            DeskRequest::ProposeTask { goal } => self.propose_task(reporter, goal, project).await,
        }
    }

    async fn propose_to_do(&self, reporter: Reporter, text: &str) -> Result<()> {
        let fields = self.editor.fields_of_a_note(text)?;
        let session = format!("terminal-{}", self.terminals.proposer(reporter).await?.id);
        self.brain_access().propose_entries(vec![fields], session, false).await.map(drop)
    }

    async fn propose_task(&self, reporter: Reporter, goal: String, project: Option<Project>) -> Result<Value> {
        let Some(project) = project else {
            self.propose_to_do(reporter, &goal).await?;
            return Ok(
                "This folder is not one of Wilco's projects, so it was proposed as a to-do. Nothing has started."
                    .into(),
            );
        };
        let proposer = self.terminals.proposer(reporter).await?;
        self.tasks.propose_for(&proposer, &project, goal).await?;
        Ok("It is on a card. Nothing starts unless the user signs it.".into())
    }
}

async fn today(access: &BrainAccess) -> Result<Value> {
    let listed = |items: &[TodayItem]| {
        let told = |item: &TodayItem| json!({"title": item.title, "detail": item.detail, "due": item.due});
        Value::from_iter(items.iter().filter(|item| !item.dismissed).take(MOST_LISTED).map(told))
    };
    let today = access.today().await?;
    Ok(json!({
        "waiting_for_the_user": listed(&today.orange),
        "the_users_to_do": listed(&today.blue),
        "under_way": listed(&today.green),
        "waiting_on_others": listed(&today.gray),
    }))
}
