//! Projects, joined with their tasks and their knowledge.

use std::path::{Path, PathBuf};

use wilco_model::Project;

use crate::{
    Daemon, Result,
    audit::Actor,
    grounding::Depth,
    projects::{self, NewProject, ProjectPreview},
    store::Tx,
    tasks,
};

impl Daemon {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.store.read(projects::all).await
    }

    pub async fn project(&self, id_or_name: &str) -> Result<Project> {
        projects::named(&self.store, id_or_name).await
    }

    /// Checks a folder and writes nothing.
    pub async fn inspect_project(&self, path: &Path) -> Result<ProjectPreview> {
        Ok(self.projects.look_at(path, self.tasks.tasks().await?).await?.0)
    }

    pub async fn add_project(&self, new: NewProject, actor: Actor) -> Result<Project> {
        self.take_up(self.projects.add(new, self.tasks.tasks().await?, actor).await?).await
    }

    /// The project keeps its commands, tasks and memory.
    pub async fn move_project(&self, name: &str, path: PathBuf, anyway: bool, actor: Actor) -> Result<Project> {
        let project = self.project(name).await?;
        let id = project.id.clone();
        let (path, first_commit) = self.projects.check_move(project, &path, anyway, self.tasks.tasks().await?).await?;
        let write =
            move |tx: &Tx<'_>| projects::move_to(tx, &id, &path, &first_commit, &tasks::unfinished(tx)?, &actor);
        self.take_up(self.store.write(write).await?).await
    }

    pub async fn remove_project(&self, name: String, actor: Actor) -> Result<Project> {
        self.store.write(move |tx| projects::remove(tx, &name, &tasks::unfinished(tx)?, &actor)).await
    }

    /// After a project has got a folder.
    async fn take_up(&self, project: Project) -> Result<Project> {
        self.tasks.reconnect_worktrees(&project).await?;
        self.tasks.drop_what_is_kept(&project.id).await?;
        self.grounding.learn(&project.id, Depth::Full).await.map(|_| project)
    }
}
