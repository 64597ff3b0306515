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

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) use self::worker::Learning;
pub use self::{
    architecture::Architect,
    worker::{Depth, Progress, Stage},
};
use crate::{Daemon, Home, Result, blocking};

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

    pub(crate) async fn project_terms(&self, project: &str) -> Result<Vec<String>> {
        let folder = self.home.knowledge(project);
        blocking(move || Ok(generations::manifest(&folder).unwrap_or_default().terms)).await
    }
}
