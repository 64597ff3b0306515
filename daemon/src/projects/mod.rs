//! The repositories that Wilco may work on.

mod detect;
mod folders;
mod moving;
mod parts;
mod project_file;
mod table;
mod terms;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};
use wilco_model::Allowance;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wilco_git as git;
use wilco_git::{self, Git};
use wilco_model::{Project, ProjectKind, Task, Terms, VerifyCommand, required_name};

pub use self::{
    folders::{Folder, Listing},
    terms::parse_command,
};
pub(crate) use self::{
    moving::{move_to, remove},
    table::{all, find, move_managed, set_models},
    terms::check_terms,
};
use crate::{
    Error, ErrorKind, Home, Result,
    audit::{self, Actor},
    settings::LiveSettings,
    store::{Store, Tx, new_id},
};

/// Looks at folders, and accepts them as projects.
#[derive(Clone)]
pub struct Projects {
    pub(crate) store: Store,
    pub(crate) home: Arc<Home>,
    pub(crate) settings: LiveSettings,
}

const LONGEST_NAME: usize = 80;
/// Files that are worth offering to copy.
const LOCAL_SETTINGS: [&str; 4] = [".env", ".env.local", ".env.test", ".env.development"];

/// What adding a folder would mean, for the user to accept.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewProject {
    pub path: PathBuf,
    pub verify: Vec<VerifyCommand>,
    #[serde(default)]
    pub terms: Terms,
}

/// Adding a repository again, as `known`, replaces what was accepted about it.
fn save(
    tx: &Tx<'_>,
    preview: ProjectPreview,
    known: Option<Project>,
    first_commit: &str,
    actor: &Actor,
) -> Result<Project> {
    let ProjectPreview { name, path, mut verify, mut terms, refused_keys, .. } = preview;
    [&mut verify[..], &mut terms.setup].into_iter().for_each(terms::name_commands);
    let (id, name) = known.map_or((new_id(8).into(), name), |known| (known.id, known.name));
    let others = Vec::from_iter(all(tx)?.into_iter().filter(|other| other.id != id));
    let numbered = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name} {n}") });
    let mut free = numbered.filter(|name| !others.iter().any(|other| table::is_called(other, name)));
    table::save(tx, &id, &free.next().unwrap_or_default(), &verify, &terms)?;
    moving::point(tx, &id, &path, first_commit)?;
    let digests = [audit::digest(&verify), audit::digest(&terms)];
    let body =
        json!({"project": id, "verify_digest": digests[0], "terms_digest": digests[1], "refused_keys": refused_keys});
    audit::append(tx, audit::LEDGER, actor, "project_accepted", body)?;
    find(tx, &id)
}

/// Adds to or takes from what every later pack of the project allows.
pub(crate) fn set_allowed(
    tx: &Tx<'_>,
    project: &str,
    allowance: &Allowance,
    is_allowed: bool,
    actor: &Actor,
) -> Result<Project> {
    let Project { id, mut terms, verify, .. } = find(tx, project)?;
    let list = terms.list_for(allowance.kind);
    if !is_allowed && !list.contains(&allowance.text) {
        return Err(ErrorKind::NotFound
            .because("The project does not allow that. It may have been taken back already.")
            .with_command("wilco project list --json"));
    }
    list.retain(|text| *text != allowance.text);
    list.extend(is_allowed.then(|| allowance.text.clone()));
    check_terms(&terms, &verify).and_then(|()| table::set_terms(tx, &id, &terms))?;
    let body = json!({"project": id, "digest": audit::digest(allowance), "allowed": is_allowed});
    audit::append(tx, audit::LEDGER, actor, "project_allowance", body).and_then(|()| find(tx, &id))
}

/// The project file outranks what is detected.
fn preview(repository: &wilco_git::Repository, Folder { name, path, .. }: Folder) -> Result<ProjectPreview> {
    let branch = match git::current_branch(repository) {
        // A task can still be given a base.
        Err(detached) if detached.kind == ErrorKind::Conflict => "HEAD".to_owned(),
        other => other?,
    };
    let (mut file, found) = (project_file::read(&path)?, parts::detect_all(&path));
    for (given, found) in [(&mut file.verify, found.verify), (&mut file.terms.setup, found.setup)] {
        if given.is_empty() {
            *given = found;
        }
    }
    file.terms.allowances.extend(found.allowances);
    let mut could_copy: Vec<String> = file.copy.into_iter().chain(LOCAL_SETTINGS.map(Into::into)).collect();
    could_copy.retain(|file| git::is_ignored_file(repository, file));
    could_copy.sort();
    could_copy.dedup();
    let warnings =
        [git::checkout_warnings(repository, &git::head(repository)?)?, file.warnings, found.warnings].concat();
    let (verify, terms, refused_keys) = (file.verify, file.terms, file.refused_keys);
    Ok(ProjectPreview { name, path, branch, verify, terms, could_copy, warnings, refused_keys, known_as: None })
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}

impl Projects {
    /// Checks a folder and writes nothing. It also returns the project that the folder is or was, which the commits that
    /// `tasks` began on help to tell.
    pub(crate) async fn look_at(&self, path: &Path, tasks: Vec<Task>) -> Result<(ProjectPreview, Option<Project>)> {
        let invalid = |problem: &str| ErrorKind::Invalid.because(format!("{} {problem}", path.display()));
        let folder = Folder::at(self.real_folder(path)?);
        if self.home.root().starts_with(&folder.path) {
            return Err(invalid("holds Wilco's data folder. Choose a repository outside it."));
        }
        if !folder.is_repository {
            return Err(invalid("is not the top folder of a git repository. Choose that folder, or run `git init`."));
        }
        let preview = git::read(&folder.path.clone(), move |repository| preview(repository, folder)).await?;
        let (path, all) = (preview.path.clone(), self.store.read(table::ever_added).await?);
        let known =
            git::read(&preview.path, move |repository| Ok(moving::recognise(repository, &path, all, &tasks))).await?;
        // These come from the user's answers, and not from the repository.
        let Terms { actions, hosts, .. } = known.as_ref().map(|known| known.terms.clone()).unwrap_or_default();
        let (terms, known_as) =
            (Terms { actions, hosts, ..preview.terms }, known.as_ref().map(|known| known.name.clone()));
        Ok((ProjectPreview { known_as, terms, ..preview }, known))
    }

    async fn accept(&self, accepted: ProjectPreview, known: Option<Project>, actor: Actor) -> Result<Project> {
        let first_commit = git::read(&accepted.path, git::first_commit).await?;
        self.store.write(move |tx| save(tx, accepted, known, &first_commit, &actor)).await
    }

    pub(crate) async fn add(
        &self,
        NewProject { path, verify, terms }: NewProject,
        tasks: Vec<Task>,
        actor: Actor,
    ) -> Result<Project> {
        check_terms(&terms, &verify)?;
        let (found, known) = self.look_at(&path, tasks).await?;
        self.accept(ProjectPreview { verify, terms, ..found }, known, actor).await
    }

    /// Packs that are already signed keep it.
    pub async fn disallow(&self, project: String, allowance: Allowance, actor: Actor) -> Result<Project> {
        self.store.write(move |tx| set_allowed(tx, &project, &allowance, false, &actor)).await
    }

    /// Packs that are already made keep the name that they show.
    pub async fn rename(&self, project: String, name: &str, actor: Actor) -> Result<Project> {
        let name = required_name("name", name, LONGEST_NAME)?;
        let rename = move |tx: &Tx<'_>| {
            let id = find(tx, &project)?.id;
            if all(tx)?.iter().any(|other| other.id != id && table::is_called(other, &name)) {
                return Err(
                    ErrorKind::Conflict.because(format!("Another project is called {name}. Choose another name."))
                );
            }
            table::set_name(tx, &id, &name)?;
            let body = json!({"project": id, "name_digest": audit::digest(&name)});
            audit::append(tx, audit::LEDGER, &actor, "project_renamed", body).and_then(|()| find(tx, &id))
        };
        self.store.write(rename).await
    }

    /// For work that is not code: a new repository in the data folder.
    pub async fn create_project(&self, name: &str, actor: Actor) -> Result<Project> {
        let (name, path) = (required_name("name", name, LONGEST_NAME)?, self.home.managed_projects().join(new_id(8)));
        tokio::fs::create_dir_all(&path).await.map_err(|cause| Error::disk(&path, cause))?;
        Git::in_folder(&path).run(["init", "-b", "main"]).await?;
        Git::in_folder(&path).with_own_name().run(["commit", "--allow-empty", "--no-gpg-sign", "-m", "Start"]).await?;
        let terms = Terms { kind: ProjectKind::Writing, ..Terms::default() };
        let accepted = ProjectPreview { name, terms, ..self.look_at(&path, Vec::new()).await?.0 };
        self.accept(accepted, None, actor).await
    }
}

/// The project is still the folder that was accepted, and its project file can be read.
pub(crate) fn require_in_place(project: &Project) -> Result<()> {
    if project.removed {
        return Err(ErrorKind::Conflict.because(format!("{} was removed. Add the project again.", project.name)));
    }
    if folders::inode(&project.path).is_none_or(|now| project.inode.is_some_and(|then| then != now)) {
        return Err(project.gone());
    }
    project_file::read(&project.path).map(drop)
}

pub(crate) async fn named(store: &Store, id_or_name: &str) -> Result<Project> {
    let name = id_or_name.to_owned();
    store.read(move |db| find(db, &name)).await
}
/// For a linked worktree: the top of the checkout that it belongs to, and its own branch.
pub async fn linked_checkout(top: &Path) -> Result<Option<(PathBuf, Option<String>)>> {
    git::read(top, |r| Ok(git::main_checkout(r).map(|main| (main, git::current_branch(r).ok())))).await
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::testing::{Scratch, user};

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

    #[tokio::test]
    async fn a_new_name_is_one_line_is_no_other_projects_and_outlasts_adding_the_folder_again() {
        let scratch = Scratch::new("");
        let folder = scratch.repository("shop");
        let (shop, other) = (scratch.add(&folder).await, scratch.add(&scratch.repository("café")).await);
        let rename =
            async |project: &str, name: &str| scratch.daemon.projects.rename(project.into(), name, user()).await;
        for (name, reason) in [(" CAFÉ ", "Another project"), (&other.id, "Another project"), ("\n", "is empty")] {
            assert!(rename("shop", name).await.unwrap_err().message.contains(reason), "{name}");
        }
        assert_eq!(rename("shop", "Shop").await.unwrap().name, "Shop");
        assert_eq!(rename("shop", "web\nstore ").await.unwrap().name, "web store");
        assert!(scratch.daemon.project("shop").await.is_err());
        let again = scratch.add(&folder).await;
        assert_eq!((again.id, again.name.as_str()), (shop.id, "web store"));
    }
}
