//! Grounding: reading a project into a few pages of Markdown, and keeping those current. Code facts are read live.

mod architecture;
mod code;
mod documents;
mod export;
mod generations;
mod inventory;
mod terms;
#[cfg(test)]
mod tests;
mod worker;

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::worker::Learning;
pub use self::{
    architecture::Architect,
    worker::{Depth, Progress, Stage},
};
use crate::{Daemon, ErrorKind, Home, Result, blocking, projects::Project};

const FIRST_READING_WAIT: Duration = Duration::from_secs(15);

/// What one generation was made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Manifest {
    pub generation: u32,
    #[ts(type = "string")]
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

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Knowledge {
    /// Null until it has first been read.
    pub manifest: Option<Manifest>,
    /// Markdown, by file name.
    pub documents: BTreeMap<String, String>,
    /// Null unless it is being read now.
    pub progress: Option<Progress>,
    /// Why the last attempt fell short.
    pub problem: Option<String>,
}

pub(crate) fn summary(home: &Home, project: &str) -> Vec<String> {
    let unread = || vec!["It has not been read yet.".to_owned()];
    generations::manifest(&home.knowledge(project)).map_or_else(unread, |manifest| manifest.summary)
}

/// The pages that help an agent. It gets the repository's own instructions from git.
pub(crate) fn for_an_agent(home: &Home, project: &str) -> Vec<String> {
    let mut pages = generations::documents(&home.knowledge(project));
    [architecture::FILE, documents::INVENTORY].iter().filter_map(|name| pages.remove(*name)).collect()
}

impl Daemon {
    pub async fn knowledge(&self, project: &str) -> Result<Knowledge> {
        let id = self.project(project).await?.id;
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

    pub(crate) async fn manifest(&self, project: &str) -> Result<Option<Manifest>> {
        let folder = self.home.knowledge(project);
        blocking(move || Ok(generations::manifest(&folder))).await
    }

    pub(crate) async fn project_terms(&self, project: &str) -> Result<Vec<String>> {
        Ok(self.manifest(project).await?.unwrap_or_default().terms)
    }

    /// Waits a little for a project that has never been read.
    pub(crate) async fn require_grounded(&self, project: &Project) -> Result<()> {
        let read = async {
            let mut progress = self.learning();
            if self.manifest(&project.id).await?.is_none() && !progress.borrow().contains_key(&project.id) {
                self.learn(&project.id, Depth::Full).await?;
            }
            while self.manifest(&project.id).await?.is_none() && progress.changed().await.is_ok() {}
            Ok(())
        };
        let unread = format!("{} has not been read yet. Look at the Projects page, then ask again.", project.name);
        tokio::time::timeout(FIRST_READING_WAIT, read).await.unwrap_or(Err(ErrorKind::Conflict.because(unread)))
    }
}
