//! The repositories that Wilco may work on.

mod project_file;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

use crate::{
    Daemon, ErrorKind, Result,
    audit::{self, Actor},
    git,
    store::{Json, Tx, new_id, rows},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    /// As the user accepted them. Later edits to `project.toml` do not change these.
    pub verify: Vec<VerifyCommand>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VerifyCommand {
    pub name: String,
    pub argv: Vec<String>,
}

/// What adding a folder would mean, for the user to accept.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ProjectPreview {
    pub name: String,
    pub path: PathBuf,
    pub branch: String,
    pub verify: Vec<VerifyCommand>,
    pub refused_keys: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewProject {
    pub path: PathBuf,
    pub verify: Vec<VerifyCommand>,
}

fn all(db: &Connection) -> Result<Vec<Project>> {
    let read = |row: &Row<'_>| {
        let (path, Json(verify)): (String, _) = (row.get("path")?, row.get("verify")?);
        Ok(Project { id: row.get("id")?, name: row.get("name")?, path: path.into(), verify })
    };
    rows(db, "SELECT * FROM projects ORDER BY name", [], read)
}

/// Adding a folder again replaces its verify commands.
fn save(tx: &Tx<'_>, preview: ProjectPreview, verify: Vec<VerifyCommand>, actor: &Actor) -> Result<Project> {
    let (same, others): (Vec<_>, Vec<_>) = all(tx)?.into_iter().partition(|project| project.path == preview.path);
    if let Some(other) = others.iter().find(|other| overlap(&other.path, &preview.path)) {
        let name = &other.name;
        return Err(ErrorKind::Conflict.because(format!("That folder overlaps the project {name}. Use that project.")));
    }
    let (id, name) = same.into_iter().next().map(|same| (same.id, same.name)).unwrap_or_else(|| {
        let numbered = (1..).map(|n| if n == 1 { preview.name.clone() } else { format!("{} {n}", preview.name) });
        let mut free = numbered.filter(|name| others.iter().all(|other| !other.name.eq_ignore_ascii_case(name)));
        (new_id(8), free.next().unwrap_or_default())
    });
    let sql = "INSERT INTO projects VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET verify = excluded.verify";
    tx.execute(sql, params![id, name, preview.path.to_str(), Json(&verify)])?;
    let body = json!({"project": id, "verify_digest": audit::digest(&verify), "refused_keys": preview.refused_keys});
    audit::append(tx, audit::LEDGER, actor, "project_accepted", body)?;
    Ok(Project { id, name, path: preview.path, verify })
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Daemon {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.store.read(all).await
    }

    pub(crate) async fn project(&self, id_or_name: &str) -> Result<Project> {
        let projects = self.projects().await?;
        let wanted = id_or_name.trim().to_lowercase();
        let found = projects.into_iter().find(|project| project.id == wanted || project.name.to_lowercase() == wanted);
        found.ok_or_else(|| {
            ErrorKind::NotFound
                .because(format!("There is no project {id_or_name:?}. Add it with `wilco project add PATH`."))
        })
    }

    /// Checks a folder and writes nothing.
    pub async fn inspect_project(&self, path: &Path) -> Result<ProjectPreview> {
        let invalid = |problem: &str| ErrorKind::Invalid.because(format!("{} {problem}", path.display()));
        let expanded = match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(user)) => user.join(rest),
            _ if path.is_absolute() => path.to_owned(),
            _ => return Err(invalid("is a relative path. Give the whole path, or start it with ~/.")),
        };
        let folder = tokio::fs::canonicalize(expanded).await.map_err(|_| invalid("does not exist. Check the path."))?;
        if folder.to_str().is_none() {
            return Err(invalid("is not valid UTF-8. Rename the folder."));
        }
        if overlap(&folder, self.home.root()) {
            return Err(invalid("overlaps Wilco's data folder. Choose a repository outside it."));
        }
        if !folder.join(".git").exists() {
            return Err(invalid("is not the top folder of a git repository. Choose that folder, or run `git init`."));
        }
        git::read(&folder.clone(), move |repository| {
            let (branch, file) = (git::current_branch(repository)?, project_file::read(&folder)?);
            let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok(ProjectPreview { name, path: folder, branch, verify: file.verify, refused_keys: file.refused_keys })
        })
        .await
    }

    pub async fn add_project(&self, request: NewProject, actor: Actor) -> Result<Project> {
        if request.verify.iter().any(|command| command.argv.first().is_none_or(String::is_empty)) {
            return Err(ErrorKind::Invalid.because("A verify command is empty. Give its program and arguments."));
        }
        let preview = self.inspect_project(&request.path).await?;
        self.store.write(move |tx| save(tx, preview, request.verify, &actor)).await
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::testing::Scratch;

    #[tokio::test]
    async fn the_project_file_offers_verify_commands_and_cannot_set_providers() {
        let scratch = Scratch::new("");
        let repository = scratch.repository("shop");
        let file = "\u{feff}[providers.api.x]\r\nbase_url = \"http://x\"\r\n[git]\r\n\
                    [[verify.entries]]\r\nname = \"unit\"\r\nsource = \"package_script\"\r\nref = \"test\"\r\n";
        fs::write(repository.join(".wilco/project.toml"), file).unwrap();
        let preview = scratch.daemon.inspect_project(&repository).await.unwrap();
        assert_eq!((preview.name.as_str(), preview.branch.as_str()), ("shop", "main"));
        assert_eq!(preview.verify[0].argv, ["npm", "run", "test"]);
        assert_eq!(preview.refused_keys, ["providers"]);
    }

    #[tokio::test]
    async fn unfit_folders_are_refused_with_the_reason() {
        let scratch = Scratch::new("");
        let repository = scratch.repository("shop");
        fs::write(repository.join(".wilco/project.toml"), "[verify").unwrap();
        for (path, expected) in [
            (repository.join("missing"), "does not exist"),
            (repository.join(".wilco"), "not the top folder"),
            (scratch.daemon.home().root().to_owned(), "data folder"),
            ("shop".into(), "relative"),
            (repository, "project.toml: line 1"),
        ] {
            let message = scratch.daemon.inspect_project(&path).await.unwrap_err().message;
            assert!(message.contains(expected), "{message}");
        }
    }

    #[tokio::test]
    async fn a_folder_is_one_project_and_names_are_distinct() {
        let scratch = Scratch::new("");
        let (first, twin) = (scratch.repository("a/shop"), scratch.repository("b/shop"));
        let added = [scratch.add(&first).await, scratch.add(&first).await, scratch.add(&twin).await];
        assert_eq!(added[0].id, added[1].id);
        assert_eq!(added.map(|project| project.name), ["shop", "shop", "shop 2"]);
    }
}
