//! The repositories that Wilco may work on.

mod detect;
mod folders;
mod moving;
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
    /// Its folder is gone, or holds no repository.
    #[serde(default)]
    pub missing: bool,
    #[serde(skip)]
    pub inode: Option<i64>,
    #[serde(skip)]
    pub first_commit: Option<String>,
    #[serde(skip)]
    pub removed: bool,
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
    /// The name of the project that it is or was, which it would stay.
    pub known_as: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NewProject {
    pub path: PathBuf,
    pub verify: Vec<VerifyCommand>,
    #[serde(default)]
    pub terms: Terms,
}

impl Project {
    pub(crate) fn gone(&self) -> Error {
        let (path, name) = (self.path.display(), shlex::try_quote(&self.name).unwrap_or_default());
        ErrorKind::Conflict.because(format!(
            "{path} is gone or was replaced. Say where it is now, on the Projects page or with `wilco project move {name} PATH`."
        ))
    }

    /// It is still the folder that was accepted, and its project file can be read.
    pub(crate) fn require_in_place(&self) -> Result<()> {
        if self.removed {
            return Err(ErrorKind::Conflict.because(format!("{} was removed. Add the project again.", self.name)));
        }
        if folders::inode(&self.path).is_none_or(|now| self.inode.is_some_and(|then| then != now)) {
            return Err(self.gone());
        }
        project_file::read(&self.path).map(drop)
    }
}

pub(crate) fn all(db: &Connection) -> Result<Vec<Project>> {
    select(db, "NOT removed")
}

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

/// One that was removed is found by its id only.
pub(crate) fn find(db: &Connection, id_or_name: &str) -> Result<Project> {
    let wanted = id_or_name.trim().to_lowercase();
    let is_it = |project: &Project| project.id == wanted || (!project.removed && project.name.to_lowercase() == wanted);
    let found = select(db, "1")?.into_iter().find(is_it);
    found.ok_or_else(|| {
        ErrorKind::NotFound
            .because(format!("There is no project {id_or_name:?}. Add it with `wilco project add PATH`."))
    })
}

/// Adding a repository again, as `known`, replaces what was accepted about it.
fn save(
    tx: &Tx<'_>,
    preview: ProjectPreview,
    known: Option<Project>,
    first_commit: &str,
    actor: &Actor,
) -> Result<Project> {
    let ProjectPreview { name, path, verify, terms, refused_keys, .. } = preview;
    let (id, name) = known.map_or((new_id(8), name), |known| (known.id, known.name));
    let others = Vec::from_iter(all(tx)?.into_iter().filter(|other| other.id != id));
    let numbered = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name} {n}") });
    let mut free = numbered.filter(|name| others.iter().all(|other| !other.name.eq_ignore_ascii_case(name)));
    tx.execute(
        "INSERT INTO projects (id, name, path, verify, terms, first_commit) VALUES (?1, ?2, ?1, ?3, ?4, ?5)
         ON CONFLICT (id) DO UPDATE SET name = ?2, verify = ?3, terms = ?4, first_commit = ?5, removed = 0",
        params![id, free.next(), Json(&verify), Json(&terms), first_commit],
    )?;
    moving::point(tx, &id, &path)?;
    let digests = [audit::digest(&verify), audit::digest(&terms)];
    let body =
        json!({"project": id, "verify_digest": digests[0], "terms_digest": digests[1], "refused_keys": refused_keys});
    audit::append(tx, audit::LEDGER, actor, "project_accepted", body)?;
    find(tx, &id)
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
    let warnings =
        [git::checkout_warnings(repository, &git::tip(repository, &branch)?)?, file.warnings, found.warnings].concat();
    let (verify, terms, refused_keys) = (file.verify, file.terms, file.refused_keys);
    Ok(ProjectPreview { name, path, branch, verify, terms, could_copy, warnings, refused_keys, known_as: None })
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
        self.look_at(path).await.map(|(preview, _)| preview)
    }

    /// With the project that it is or was.
    async fn look_at(&self, path: &Path) -> Result<(ProjectPreview, Option<Project>)> {
        let invalid = |problem: &str| ErrorKind::Invalid.because(format!("{} {problem}", path.display()));
        let folder = Folder::at(self.real_folder(path)?);
        if self.home.root().starts_with(&folder.path) {
            return Err(invalid("holds Wilco's data folder. Choose a repository outside it."));
        }
        if !folder.is_repository {
            return Err(invalid("is not the top folder of a git repository. Choose that folder, or run `git init`."));
        }
        let preview = git::read(&folder.path.clone(), move |repository| preview(repository, folder)).await?;
        let path = preview.path.clone();
        let known = self.store.scan(move |db| moving::recognise(db, &path)).await?;
        Ok((ProjectPreview { known_as: known.as_ref().map(|known| known.name.clone()), ..preview }, known))
    }

    async fn accept(&self, accepted: ProjectPreview, known: Option<Project>, actor: Actor) -> Result<Project> {
        let first_commit = git::read(&accepted.path, git::first_commit).await?;
        self.store.write(move |tx| save(tx, accepted, known, &first_commit, &actor)).await
    }

    pub async fn add_project(&self, NewProject { path, verify, terms }: NewProject, actor: Actor) -> Result<Project> {
        terms.check(&verify)?;
        let (found, known) = self.look_at(&path).await?;
        self.settle_in(self.accept(ProjectPreview { verify, terms, ..found }, known, actor).await?).await
    }

    /// For work that is not code: a new repository in the data folder.
    pub async fn create_project(&self, name: &str, actor: Actor) -> Result<Project> {
        let (name, path) = (required_text("name", name, LONGEST_NAME)?, self.home.managed_projects().join(new_id(8)));
        tokio::fs::create_dir_all(&path).await.map_err(|cause| Error::disk(&path, cause))?;
        Git::in_folder(&path).run(["init", "-b", "main"]).await?;
        Git::in_folder(&path).with_own_name().run(["commit", "--allow-empty", "--no-gpg-sign", "-m", "Start"]).await?;
        let terms = Terms { kind: ProjectKind::Writing, ..Terms::default() };
        let accepted = ProjectPreview { name, terms, ..self.inspect_project(&path).await? };
        self.accept(accepted, None, actor).await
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
