//! A project outlives its folder: it can be pointed at another, found again by its history, or removed.

use std::path::{Path, PathBuf};

use git2::Repository;
use rusqlite::{Connection, params};
use serde_json::json;

use super::{Project, find, folders, overlap, select};
use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    cards::{self, Subject},
    git::{self, Worktree},
    grounding::Depth,
    store::Tx,
    tasks::{self, Task},
};

fn tasks_of(db: &Connection, project: &str) -> Result<Vec<Task>> {
    Ok(tasks::all(db)?.into_iter().filter(|task| task.pack.project == project).collect())
}

impl Project {
    /// None if no commit of it was ever recorded.
    fn shares_history_with(&self, db: &Connection, repository: &Repository) -> Result<Option<bool>> {
        let bases = tasks_of(db, &self.id)?.into_iter().filter_map(|task| task.work.base);
        let known = self.first_commit.iter().cloned().chain(bases);
        Ok(known.map(|commit| git::has_commit(repository, &commit)).reduce(|a, b| a || b))
    }
}

/// The project that the repository at `path` is or was.
pub(super) fn recognise(db: &Connection, path: &Path) -> Result<Option<Project>> {
    let (mut all, repository) = (select(db, "1")?, Repository::open(path)?);
    let is_renamed = |project: &Project| project.path.file_name() != path.file_name();
    all.sort_by_key(|project| (project.path != path, project.removed, is_renamed(project)));
    for project in all {
        // A second clone beside the first is a project of its own.
        let is_it = match (project.path == path, project.removed) {
            (true, false) => true,
            (false, _) if !project.missing => false,
            _ => project.shares_history_with(db, &repository)?.unwrap_or(!is_renamed(&project)),
        };
        if is_it {
            return Ok(Some(project));
        }
    }
    Ok(None)
}

/// Gives the project that folder, or refuses if another has it.
pub(super) fn point(tx: &Tx<'_>, id: &str, path: &Path) -> Result<()> {
    if let Some(other) = select(tx, "NOT removed")?.iter().find(|other| other.id != id && overlap(&other.path, path)) {
        let name = &other.name;
        return Err(ErrorKind::Conflict.because(format!("That folder overlaps the project {name}. Use that project.")));
    }
    let (folder, inode) = (path.to_str(), folders::inode(path));
    // Paths are unique, and one that was removed must not stand in the way.
    tx.execute("UPDATE projects SET path = path || ' ' || id WHERE path = ? AND id != ?", params![folder, id])?;
    tx.execute("UPDATE projects SET path = ?, inode = ? WHERE id = ?", params![folder, inode, id])?;
    Ok(())
}

impl Daemon {
    /// Its tasks' worktrees name the repository by its path.
    pub(super) async fn settle_in(&self, project: Project) -> Result<Project> {
        let (id, path) = (project.id.clone(), project.path.clone());
        let reconnect = move |db: &Connection| {
            let repository = Repository::open(path)?;
            tasks_of(db, &id)?.iter().try_for_each(|task| Worktree::reconnect(&repository, &task.worktree))
        };
        self.store.scan(reconnect).await?;
        self.learn(&project.id, Depth::Full).await.map(|_| project)
    }

    /// It keeps its commands, tasks and memory. A repository with none of its history takes `anyway`.
    pub async fn move_project(&self, name: &str, path: PathBuf, anyway: bool, actor: Actor) -> Result<Project> {
        let (project, path) = (self.project(name).await?, self.inspect_project(&path).await?.path);
        let (old, new) = (project.clone(), path.clone());
        let look = move |db: &Connection| {
            let repository = Repository::open(new)?;
            Ok((old.shares_history_with(db, &repository)?, git::first_commit(&repository)?))
        };
        let (is_the_same, first_commit) = self.store.scan(look).await?;
        if is_the_same == Some(false) && !anyway {
            let message = format!(
                "{} has none of the history of {}, so it may be another project.",
                path.display(),
                project.name
            );
            return Err(ErrorKind::Unconfirmed.because(message + " Check the path, or agree to use it anyway."));
        }
        let write = move |tx: &Tx<'_>| {
            let id = &project.id;
            if let Some(task) =
                tasks::unfinished(tx)?.iter().find(|task| task.pack.project == *id && task.may_be_running())
            {
                return Err(ErrorKind::Conflict
                    .because(format!("The task {} is running there. Wait for it, or void it.", task.id)));
            }
            point(tx, id, &path)?;
            tx.execute("UPDATE projects SET first_commit = ? WHERE id = ?", [&first_commit, id])?;
            audit::append(tx, audit::LEDGER, &actor, "project_moved", json!({"project": id}))?;
            find(tx, id)
        };
        self.settle_in(self.store.write(write).await?).await
    }

    /// Its folder is left as it is. Its past tasks and its memory are kept, and are its own again if it is added again.
    pub async fn remove_project(&self, name: String, actor: Actor) -> Result<Project> {
        let remove = move |tx: &Tx<'_>| {
            let Project { id, name, .. } = find(tx, &name)?;
            let open = Vec::from_iter(
                tasks::unfinished(tx)?.into_iter().filter(|task| task.pack.project == id).map(|task| task.id),
            );
            if !open.is_empty() {
                return Err(ErrorKind::Conflict
                    .because(format!("{name} has open tasks: {}. Deliver or void them first.", open.join(", "))));
            }
            cards::withdraw(tx, |open| match open {
                Subject::Pack { pack } => pack.project == id,
                Subject::ReadBack { brief } => brief.project == id,
                _ => false,
            })?;
            tx.execute("UPDATE projects SET removed = 1 WHERE id = ?", [&id])?;
            audit::append(tx, audit::LEDGER, &actor, "project_removed", json!({"project": id}))?;
            find(tx, &id)
        };
        self.store.write(remove).await
    }
}
