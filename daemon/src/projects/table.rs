//! The table of projects.

use std::path::Path;

use rusqlite::{Connection, Row, params};
use wilco_model::{Project, ProjectId, ProjectModels, Terms, Topic, VerifyCommand};

use super::folders;
use crate::{
    ErrorKind, Result,
    store::{Json, Tx, ids_starting, rows, the_only},
};

fn select(db: &Connection, condition: &str) -> Result<Vec<Project>> {
    let read = |row: &Row<'_>| {
        let (path, Json(verify)): (String, _) = (row.get("path")?, row.get("verify")?);
        Ok(Project {
            id: row.get("id")?,
            name: row.get("name")?,
            missing: !Path::new(&path).join(".git").exists(),
            first_commit: row.get("first_commit")?,
            removed: row.get("removed")?,
            path: path.into(),
            verify,
            terms: row.get::<_, Json<_>>("terms")?.0,
            models: row.get::<_, Json<_>>("models")?.0,
            inode: row.get("inode")?,
        })
    };
    rows(db, &format!("SELECT * FROM projects WHERE {condition} ORDER BY name"), [], read)
}

pub(crate) fn all(db: &Connection) -> Result<Vec<Project>> {
    select(db, "NOT removed")
}

/// One that was removed goes by its id only.
pub fn is_called(project: &Project, id_or_name: &str) -> bool {
    let wanted = id_or_name.trim().to_lowercase();
    *project.id == wanted || (!project.removed && project.name.to_lowercase() == wanted)
}

pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<Project> {
    let (wanted, ever) = (id_or_name.trim().to_lowercase(), select(db, "1")?);
    let mut found = ever.iter().find(|project| is_called(project, &wanted)).cloned();
    if found.is_none() {
        let id = the_only(&wanted, ids_starting(db, "projects", &wanted)?)?;
        found = ever.into_iter().find(|project| !project.removed && Some(&*project.id) == id.as_deref());
    }
    found.ok_or_else(|| {
        ErrorKind::NotFound
            .because(format!("There is no project {id_or_name:?}. Add its folder first."))
            .with_command("wilco project add PATH")
    })
}

/// Those that were in `from` are now in `staged`, which is about to be renamed `to`.
pub(crate) fn move_managed(tx: &Tx<'_>, from: &Path, staged: &Path, to: &Path) -> Result<()> {
    for Project { id, path, .. } in select(tx, "1")? {
        if let Ok(name) = path.strip_prefix(from) {
            let (path, inode) = (to.join(name), folders::inode(&staged.join(name)));
            tx.execute("UPDATE projects SET path = ?, inode = ? WHERE id = ?", params![path.to_str(), inode, id])?;
        }
    }
    Ok(())
}

/// With those that were removed.
pub fn ever_added(db: &Connection) -> Result<Vec<Project>> {
    select(db, "1")
}

/// A project that is already there gets the new terms, and is no longer removed. [`set_folder`] must follow.
pub fn save(tx: &Tx<'_>, id: &ProjectId, name: &str, verify: &[VerifyCommand], terms: &Terms) -> Result<()> {
    let sql = "INSERT INTO projects (id, name, path, verify, terms) VALUES (?1, ?2, ?1, ?3, ?4)
               ON CONFLICT (id) DO UPDATE SET name = ?2, verify = ?3, terms = ?4, removed = 0";
    Ok(tx.execute(sql, params![id, name, Json(verify), Json(terms)]).map(drop)?)
}

pub fn set_folder(tx: &Tx<'_>, id: &ProjectId, folder: &Path, first_commit: &str) -> Result<()> {
    tx.touch(Topic::Projects);
    // Paths are unique, and that of a removed project must not stand in the way.
    tx.execute(
        "UPDATE projects SET path = path || ' ' || id WHERE path = ? AND id != ?",
        params![folder.to_str(), id],
    )?;
    let values = params![folder.to_str(), folders::inode(folder), first_commit, id];
    Ok(tx.execute("UPDATE projects SET path = ?, inode = ?, first_commit = ? WHERE id = ?", values).map(drop)?)
}

pub fn set_name(tx: &Tx<'_>, id: &ProjectId, name: &str) -> Result<()> {
    tx.touch(Topic::Projects);
    Ok(tx.execute("UPDATE projects SET name = ? WHERE id = ?", params![name, id]).map(drop)?)
}

pub fn set_terms(tx: &Tx<'_>, id: &ProjectId, terms: &Terms) -> Result<()> {
    tx.touch(Topic::Projects);
    Ok(tx.execute("UPDATE projects SET terms = ? WHERE id = ?", params![Json(terms), id]).map(drop)?)
}

pub fn set_models(tx: &Tx<'_>, id: &ProjectId, models: &ProjectModels) -> Result<()> {
    tx.touch(Topic::Projects);
    Ok(tx.execute("UPDATE projects SET models = ? WHERE id = ?", params![Json(models), id]).map(drop)?)
}

pub fn mark_removed(tx: &Tx<'_>, id: &ProjectId) -> Result<()> {
    tx.touch(Topic::Projects);
    Ok(tx.execute("UPDATE projects SET removed = 1 WHERE id = ?", [id]).map(drop)?)
}
