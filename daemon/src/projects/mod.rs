//! The repositories that Wilco may work on.

mod detect;
mod folders;
mod project_file;
mod terms;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

pub use self::{
    folders::{Folder, Listing},
    terms::{Mode, ProjectKind, Terms},
};
use crate::{
    Daemon, Error, ErrorKind, Result,
    audit::{self, Actor},
    error::required_text,
    git::{self, Git},
    grounding::Depth,
    store::{Json, Tx, new_id, rows},
    supply::ProjectModels,
};

const LONGEST_NAME: usize = 80;
/// Files that are worth offering to copy.
const LOCAL_SETTINGS: [&str; 4] = [".env", ".env.local", ".env.test", ".env.development"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    /// As the user accepted them. Later edits to `project.toml` do not change these.
    pub verify: Vec<VerifyCommand>,
    pub terms: Terms,
    #[serde(default)]
    pub models: ProjectModels,
    #[serde(skip)]
    pub inode: Option<i64>,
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
    pub terms: Terms,
    /// Ignored files, such as `.env`, that the user may want in `terms.copy`.
    pub could_copy: Vec<String>,
    pub warnings: Vec<String>,
    pub refused_keys: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewProject {
    pub path: PathBuf,
    pub verify: Vec<VerifyCommand>,
    #[serde(default)]
    pub terms: Terms,
}

impl Project {
    /// It is still the folder that was accepted, and its project file can be read.
    pub(crate) fn require_in_place(&self) -> Result<()> {
        if folders::inode(&self.path).is_none_or(|now| self.inode.is_some_and(|then| then != now)) {
            let path = self.path.display();
            return Err(ErrorKind::Conflict.because(format!("{path} is gone or was replaced. Add the project again.")));
        }
        project_file::read(&self.path).map(drop)
    }
}

pub(crate) fn all(db: &Connection) -> Result<Vec<Project>> {
    let read = |row: &Row<'_>| {
        let (path, Json(verify)): (String, _) = (row.get("path")?, row.get("verify")?);
        Ok(Project {
            id: row.get("id")?,
            name: row.get("name")?,
            path: path.into(),
            verify,
            terms: row.get::<_, Json<_>>("terms")?.0,
            models: row.get::<_, Json<_>>("models")?.0,
            inode: row.get("inode")?,
        })
    };
    rows(db, "SELECT * FROM projects ORDER BY name", [], read)
}

pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<Project> {
    let wanted = id_or_name.trim().to_lowercase();
    let found = all(db)?.into_iter().find(|project| project.id == wanted || project.name.to_lowercase() == wanted);
    found.ok_or_else(|| {
        ErrorKind::NotFound
            .because(format!("There is no project {id_or_name:?}. Add it with `wilco project add PATH`."))
    })
}

/// Adding a folder again replaces what was accepted about it.
fn save(tx: &Tx<'_>, preview: ProjectPreview, actor: &Actor) -> Result<Project> {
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
    let ProjectPreview { path, verify, terms, refused_keys, .. } = preview;
    let inode = folders::inode(&path);
    tx.execute(
        "INSERT INTO projects VALUES (?1, ?2, ?3, ?4, ?5, ?6, '{}') ON CONFLICT (id) DO UPDATE SET verify = ?4, terms = ?5, inode = ?6",
        params![id, name, path.to_str(), Json(&verify), Json(&terms), inode],
    )?;
    let digests = [audit::digest(&verify), audit::digest(&terms)];
    let body =
        json!({"project": id, "verify_digest": digests[0], "terms_digest": digests[1], "refused_keys": refused_keys});
    audit::append(tx, audit::LEDGER, actor, "project_accepted", body)?;
    find(tx, &id)
}

/// Those that were in `from` are now in `staged`, which is about to be renamed `to`.
pub(crate) fn move_managed(tx: &Tx<'_>, from: &Path, staged: &Path, to: &Path) -> Result<()> {
    for Project { id, path, .. } in all(tx)? {
        if let Ok(name) = path.strip_prefix(from) {
            let (path, inode) = (to.join(name), folders::inode(&staged.join(name)));
            tx.execute("UPDATE projects SET path = ?, inode = ? WHERE id = ?", params![path.to_str(), inode, id])?;
        }
    }
    Ok(())
}

/// The project file outranks what is detected.
fn preview(repository: &git2::Repository, Folder { name, path, .. }: Folder) -> Result<ProjectPreview> {
    let (branch, mut file, found) =
        (git::current_branch(repository)?, project_file::read(&path)?, detect::detect(&path));
    for (given, name, lines) in
        [(&mut file.verify, "test", found.verify), (&mut file.terms.setup, "setup", found.setup)]
    {
        if given.is_empty() {
            given.extend(lines.iter().map(|line| VerifyCommand::of_line(name, line)));
        }
    }
    file.terms.allowances.extend(found.allowances);
    let mut could_copy: Vec<String> = file.copy.into_iter().chain(LOCAL_SETTINGS.map(Into::into)).collect();
    could_copy.retain(|file| git::is_ignored_file(repository, file));
    could_copy.sort();
    could_copy.dedup();
    let warnings = [git::checkout_warnings(repository, &git::tip(repository, &branch)?)?, file.warnings].concat();
    let (verify, terms, refused_keys) = (file.verify, file.terms, file.refused_keys);
    Ok(ProjectPreview { name, path, branch, verify, terms, could_copy, warnings, refused_keys })
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Daemon {
    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.store.read(all).await
    }

    pub async fn project(&self, id_or_name: &str) -> Result<Project> {
        let name = id_or_name.to_owned();
        self.store.read(move |db| find(db, &name)).await
    }

    /// Checks a folder and writes nothing.
    pub async fn inspect_project(&self, path: &Path) -> Result<ProjectPreview> {
        let invalid = |problem: &str| ErrorKind::Invalid.because(format!("{} {problem}", path.display()));
        let folder = Folder::at(self.real_folder(path)?);
        if self.home.root().starts_with(&folder.path) {
            return Err(invalid("holds Wilco's data folder. Choose a repository outside it."));
        }
        if !folder.is_repository {
            return Err(invalid("is not the top folder of a git repository. Choose that folder, or run `git init`."));
        }
        git::read(&folder.path.clone(), move |repository| preview(repository, folder)).await
    }

    pub async fn add_project(&self, NewProject { path, verify, terms }: NewProject, actor: Actor) -> Result<Project> {
        terms.check(&verify)?;
        let accepted = ProjectPreview { verify, terms, ..self.inspect_project(&path).await? };
        let project = self.store.write(move |tx| save(tx, accepted, &actor)).await?;
        self.learn(&project.id, Depth::Full).await.map(|_| project)
    }

    /// For work that is not code: a new repository in the data folder.
    pub async fn create_project(&self, name: &str, actor: Actor) -> Result<Project> {
        let (name, path) = (required_text("name", name, LONGEST_NAME)?, self.home.managed_projects().join(new_id(8)));
        tokio::fs::create_dir_all(&path).await.map_err(|cause| Error::disk(&path, cause))?;
        Git::in_folder(&path).run(["init", "-b", "main"]).await?;
        Git::in_folder(&path).with_own_name().run(["commit", "--allow-empty", "--no-gpg-sign", "-m", "Start"]).await?;
        let terms = Terms { kind: ProjectKind::Writing, ..Terms::default() };
        let accepted = ProjectPreview { name, terms, ..self.inspect_project(&path).await? };
        self.store.write(move |tx| save(tx, accepted, &actor)).await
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
        let file = "\u{feff}[providers.api.x]\r\nbase_url = \"http://x\"\r\n[git]\r\nprotect = []\r\n\
                    [[verify.entries]]\r\nname = \"unit\"\r\nsource = \"package_script\"\r\nref = \"test\"\r\n[setup]\r\ncommand = \"npm ci\"\r\ncopy = [\"../x\"]\r\n";
        fs::write(repository.join(".wilco/project.toml"), file).unwrap();
        let preview = scratch.daemon.inspect_project(&repository).await.unwrap();
        assert_eq!((preview.name.as_str(), preview.branch.as_str()), ("shop", "main"));
        assert_eq!(preview.verify[0].argv, ["npm", "run", "test"]);
        assert_eq!((preview.terms.setup[0].line().as_str(), preview.could_copy.len()), ("npm ci --ignore-scripts", 0));
        assert_eq!(preview.refused_keys, ["providers"]);
        assert!(
            preview.warnings.concat().contains("line 4: git.protect is not a setting. Did you mean git.protected?")
        );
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
            ("/usr".into(), "outside your home"),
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
