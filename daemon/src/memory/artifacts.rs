//! M2: plans, decisions and research. Each change to one is a new version.

use rusqlite::Connection;
use wilco_model::{Artifact, ArtifactCategory, Origin, Pack, RecordBody, Source, TaskId, required_text};

use crate::{Result, projects, records::Batch, store::Tx};

const LONGEST_TITLE: usize = 200;
const LONGEST_TEXT: usize = 200_000;

pub fn checked(db: &Connection, new: Artifact) -> Result<Artifact> {
    Ok(Artifact {
        title: required_text("title", &new.title, LONGEST_TITLE)?,
        text: required_text("artifact", &new.text, LONGEST_TEXT)?,
        project: new.project.map(|name| projects::find(db, &name).map(|project| project.id)).transpose()?,
        ..new
    })
}

/// A signed pack is the record of what was agreed.
pub fn keep_plan(tx: &Tx<'_>, task: &TaskId, pack: &Pack) -> Result<()> {
    let list = |items: Vec<&String>| items.iter().map(|item| format!("- {item}\n")).collect::<String>();
    let (steps, criteria) =
        (list(pack.steps.iter().map(|step| &step.text).collect()), list(pack.acceptance.iter().collect()));
    let plan = Artifact {
        title: pack.goal.lines().next().unwrap_or_default().chars().take(LONGEST_TITLE).collect(),
        category: ArtifactCategory::Plan,
        project: Some(pack.project.clone()),
        text: format!("{}\n\nSteps:\n\n{steps}\nAccepted when:\n\n{criteria}", pack.goal),
        source: Source { origin: Origin::User, task: Some(task.to_owned()), ..Source::default() },
    };
    Batch::by_wilco(tx)?.add(RecordBody::Artifact(plan)).map(drop)
}
