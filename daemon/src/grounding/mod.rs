//! Grounding: reading a project into a few pages of Markdown, and keeping those current. Code facts are read live.

mod architecture;
mod code;
mod documents;
mod export;
mod generations;
mod inventory;
mod names;
mod terms;
#[cfg(test)]
mod tests;
mod worker;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wilco_model::{Project, ProjectId};

pub use self::{
    architecture::Architect,
    worker::{Depth, LearningProgress, LearningStage},
};
pub(crate) use self::{documents::quoted, worker::Learning};
use crate::{ErrorKind, Home, Result, blocking, projects, settings::LiveSettings, store::Store};

const FIRST_READING_WAIT: Duration = Duration::from_secs(15);

/// What one generation was made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Manifest {
    pub generation: u32,
    #[schemars(with = "String")]
    pub made_at: Timestamp,
    pub files: usize,
    /// The budget ran out first.
    pub partial: bool,
    /// For recognition to favour.
    pub terms: Vec<String>,
    /// The largest folders at its top.
    pub folders: Vec<String>,
    /// For a model's context.
    pub summary: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Knowledge {
    /// Null until it has first been read.
    pub manifest: Option<Manifest>,
    /// Markdown, by file name.
    pub documents: BTreeMap<String, String>,
    /// Null unless it is being read now.
    pub progress: Option<LearningProgress>,
    /// Why the last attempt fell short.
    pub problem: Option<String>,
}

pub(crate) fn summary(home: &Home, project: &ProjectId) -> Vec<String> {
    let unread = || vec!["It has not been read yet.".to_owned()];
    generations::manifest(&home.knowledge(project)).map_or_else(unread, |manifest| manifest.summary)
}

/// The pages that help an agent. It gets the repository's own instructions from git.
pub(crate) fn for_an_agent(home: &Home, project: &ProjectId) -> Vec<String> {
    let mut pages = generations::documents(&home.knowledge(project));
    [architecture::FILE, documents::INVENTORY].iter().filter_map(|name| pages.remove(*name)).collect()
}

/// Reads projects, and answers questions about their files.
#[derive(Clone)]
pub struct Grounding {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
    pub(crate) learning: Learning,
}

impl Grounding {
    pub async fn knowledge(&self, project: &str) -> Result<Knowledge> {
        let id = projects::named(&self.store, project).await?.id;
        let (folder, (progress, problem)) = (self.home.knowledge(&id), self.learning.state_of(&id));
        blocking(move || {
            Ok(Knowledge {
                manifest: generations::manifest(&folder),
                documents: generations::documents(&folder),
                progress,
                problem,
            })
        })
        .await
    }

    /// Waits a little for a project that has never been read.
    pub(crate) async fn require_grounded(&self, project: &Project) -> Result<()> {
        let read = async {
            let mut progress = self.learning();
            if manifest(&self.home, &project.id).await?.is_none() && !progress.borrow().contains_key(&project.id) {
                self.learn(&project.id, Depth::Full).await?;
            }
            while manifest(&self.home, &project.id).await?.is_none() && progress.changed().await.is_ok() {}
            Ok(())
        };
        let unread = format!("{} has not been read yet. Look at the Projects page, then ask again.", project.name);
        tokio::time::timeout(FIRST_READING_WAIT, read).await.unwrap_or(Err(ErrorKind::Conflict.because(unread)))
    }
}

/// None if the project has never been read.
pub(crate) async fn manifest(home: &Home, project: &ProjectId) -> Result<Option<Manifest>> {
    let folder = home.knowledge(project);
    blocking(move || Ok(generations::manifest(&folder))).await
}
