//! A project outlives its folder: it can be pointed at another, found again by its history, or removed.

use std::path::{Path, PathBuf};

use serde_json::json;
use wilco_git as git;
use wilco_git::Repository;
use wilco_model::{Project, ProjectId, Subject, Task};

use super::{Projects, find, overlap, table};
use crate::{
    ErrorKind, Result,
    audit::{self, Actor},
    cards,
    store::Tx,
};

/// None if no commit of the project was ever recorded.
fn shares_history(project: &Project, repository: &Repository, tasks: &[Task]) -> Option<bool> {
    let own = tasks.iter().filter(|task| task.pack.project == project.id);
    let known = project.first_commit.iter().chain(own.filter_map(|task| task.work.checkout.base.as_ref()));
    known.map(|commit| git::has_commit(repository, commit)).reduce(|a, b| a || b)
}

/// The one of `all` that the repository at `path` is or was.
pub(super) fn recognise(
    repository: &Repository,
    path: &Path,
    mut all: Vec<Project>,
    tasks: &[Task],
) -> Option<Project> {
    let is_renamed = |project: &Project| project.path.file_name() != path.file_name();
    all.sort_by_key(|project| (project.path != path, project.removed, is_renamed(project)));
    // A second clone beside the first is a project of its own.
    all.into_iter().find(|project| match (project.path == path, project.removed) {
        (true, false) => true,
        (false, _) if !project.missing => false,
        _ => shares_history(project, repository, tasks).unwrap_or(!is_renamed(project)),
    })
}

/// Gives the project that folder, or refuses if another has it.
pub(super) fn point(tx: &Tx<'_>, id: &ProjectId, path: &Path, first_commit: &str) -> Result<()> {
    match table::all(tx)?.iter().find(|other| other.id != *id && overlap(&other.path, path)) {
        Some(Project { name, .. }) => {
            Err(ErrorKind::Conflict.because(format!("That folder overlaps the project {name}. Use that project.")))
        }
        None => table::set_folder(tx, id, path, first_commit),
    }
}

impl Projects {
    /// Returns the real path and the first commit. A repository with none of the project's history takes `anyway`.
    pub(crate) async fn check_move(
        &self,
        project: Project,
        path: &Path,
        anyway: bool,
        tasks: Vec<Task>,
    ) -> Result<(PathBuf, String)> {
        let path = self.look_at(path, Vec::new()).await?.0.path;
        let message =
            format!("{} has none of the history of {}, so it may be another project.", path.display(), project.name);
        let look = move |repository: &Repository| match shares_history(&project, repository, &tasks) {
            Some(false) if !anyway => {
                Err(ErrorKind::Unconfirmed.because(message + " Check the path, or agree to use it anyway."))
            }
            _ => git::first_commit(repository),
        };
        git::read(&path, look).await.map(|first_commit| (path, first_commit))
    }
}

pub fn move_to(
    tx: &Tx<'_>,
    id: &ProjectId,
    path: &Path,
    first_commit: &str,
    unfinished: &[Task],
    actor: &Actor,
) -> Result<Project> {
    if let Some(task) = unfinished.iter().find(|task| task.pack.project == *id && task.may_be_running()) {
        return Err(
            ErrorKind::Conflict.because(format!("The task {} is running there. Wait for it, or void it.", task.id))
        );
    }
    point(tx, id, path, first_commit)?;
    audit::append(tx, audit::LEDGER, actor, "project_moved", json!({"project": id}))?;
    find(tx, id)
}

/// Its folder is left as it is. Its past tasks and its memory are kept, and are its own again if it is added again.
pub fn remove(tx: &Tx<'_>, name: &str, unfinished: &[Task], actor: &Actor) -> Result<Project> {
    let Project { id, name, .. } = find(tx, name)?;
    let open = Vec::from_iter(unfinished.iter().filter(|task| task.pack.project == id).map(|task| &*task.id));
    if !open.is_empty() {
        return Err(ErrorKind::Conflict
            .because(format!("{name} has open tasks: {}. Deliver or void them first.", open.join(", "))));
    }
    cards::withdraw(tx, |open| match open {
        Subject::Pack { pack } => pack.project == id,
        Subject::ReadBack { brief } => brief.project == id,
        _ => false,
    })?;
    table::mark_removed(tx, &id)?;
    audit::append(tx, audit::LEDGER, actor, "project_removed", json!({"project": id}))?;
    find(tx, &id)
}
