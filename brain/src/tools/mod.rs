//! The dialog model's tools. Their schemas and descriptions come from the argument types.

mod records;

use std::sync::LazyLock;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use wilco_daemon::{Desk, cards::Card, tasks::NewTask};

use self::records::{
    ChangeItem, ListLedger, Note, OpenFocus, ReadProject, Recall, Remember, SaveArtifact, SearchProject,
};
use crate::{
    Conversation,
    entries::Entries,
    interview::{LEAST_LIKENESS, named_in},
    model::ToolCall,
};

const MOST_LISTED: usize = 30;

/// List the open items of the ledger, by whose move it is.
#[derive(Deserialize, JsonSchema)]
struct Today {}

/// List the unfinished tasks with their states.
#[derive(Deserialize, JsonSchema)]
struct TaskStatus {}

/// List the projects that a coding agent may work on.
#[derive(Deserialize, JsonSchema)]
struct ListProjects {}

/// Propose a change for a coding agent to make. Nothing starts until the user signs the card.
#[derive(Deserialize, JsonSchema)]
struct ProposePack {
    /// The project's name.
    project: String,
    /// The result, in a sentence.
    goal: String,
    /// How the user will know that it worked: checkable statements that they made or agreed to.
    acceptance: Vec<String>,
}

pub enum Outcome {
    Data(Value),
    Proposed(Box<Card>),
    /// To go on one card with the rest of the round's.
    Entries(Entries),
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub desk: &'a Desk,
    pub conversation: &'a Conversation,
    pub turn: u32,
    pub said: &'a str,
    /// The user's last few turns, as they said them.
    pub words: &'a [String],
}

trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;

    async fn run(self, setting: Setting<'_>) -> wilco_daemon::Result<Outcome>;
}

impl Tool for Today {
    const NAME: &'static str = "today";

    async fn run(self, Setting { desk, .. }: Setting<'_>) -> wilco_daemon::Result<Outcome> {
        let today = desk.today().await?;
        let zones = [today.orange, today.blue, today.green, today.gray].map(|items| {
            json!({"count": items.len(), "first": items.iter().take(MOST_LISTED).map(|item| &item.title).collect::<Vec<_>>()})
        });
        let [orange, blue, green, gray] = zones;
        Ok(Outcome::Data(
            json!({"waiting_for_user": orange, "user_to_do": blue, "under_way": green, "waiting_on_others": gray}),
        ))
    }
}

impl Tool for TaskStatus {
    const NAME: &'static str = "task_status";

    async fn run(self, Setting { desk, .. }: Setting<'_>) -> wilco_daemon::Result<Outcome> {
        let tasks = desk.unfinished_tasks().await?.into_iter().take(MOST_LISTED).map(|task| {
            json!({"id": task.id, "project": task.pack.project_name, "goal": task.pack.goal, "state": task.state.in_words(), "reason": task.reason})
        });
        Ok(Outcome::Data(tasks.collect()))
    }
}

impl Tool for ListProjects {
    const NAME: &'static str = "list_projects";

    async fn run(self, Setting { desk, .. }: Setting<'_>) -> wilco_daemon::Result<Outcome> {
        Ok(Outcome::Data(desk.projects().await?.into_iter().map(|project| project.name).collect()))
    }
}

impl Tool for ProposePack {
    const NAME: &'static str = "propose_pack";

    async fn run(self, Setting { desk, words, .. }: Setting<'_>) -> wilco_daemon::Result<Outcome> {
        let Self { project, goal, acceptance } = self;
        let project = named_in(&project, &desk.projects().await?, LEAST_LIKENESS).map_or(project, |found| found.id);
        desk.propose_pack(NewTask { project, goal, acceptance, words: Some(words.to_vec()), ..NewTask::default() })
            .await
            .map(|card| Outcome::Proposed(card.into()))
    }
}

/// Lists each tool once, for both its definition and its dispatch.
macro_rules! tools {
    ($($tool:ty),*) => {
        pub static DEFINITIONS: LazyLock<Vec<Value>> = LazyLock::new(|| vec![$(definition::<$tool>()),*]);

        /// An error is a message for the model.
        pub async fn run(call: &ToolCall, setting: Setting<'_>) -> Result<Outcome, String> {
            match call.function.name.as_str() {
                $(<$tool>::NAME => parse_and_run::<$tool>(&call.function.arguments, setting).await,)*
                other => Err(format!("There is no tool called {other:?}.")),
            }
        }
    };
}

tools!(
    Note,
    Today,
    TaskStatus,
    ListProjects,
    ProposePack,
    ListLedger,
    ChangeItem,
    OpenFocus,
    Remember,
    Recall,
    SaveArtifact,
    SearchProject,
    ReadProject
);

fn definition<T: Tool>() -> Value {
    let mut schema = SchemaSettings::draft07()
        .with(|settings| settings.meta_schema = None)
        .into_generator()
        .into_root_schema_for::<T>();
    schema.remove("title");
    schema.ensure_object().entry("properties").or_insert(json!({}));
    let description = schema.remove("description");
    json!({"type": "function", "function": {"name": T::NAME, "description": description, "parameters": schema}})
}

async fn parse_and_run<T: Tool>(arguments: &str, setting: Setting<'_>) -> Result<Outcome, String> {
    let tool: T = serde_json::from_str(arguments).map_err(|error| format!("The arguments are not valid: {error}."))?;
    tool.run(setting).await.map_err(|error| error.message)
}
