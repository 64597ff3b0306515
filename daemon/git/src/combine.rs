//! Puts one change on top of another commit, in the object store alone.
//!
//! Git's own merge does it, since the library's drops one side when a file and a folder clash.

use std::path::{Path, PathBuf};

use git2::{Oid, Repository, Signature, Sort, Time, Tree};
use wilco_model::{ErrorKind, Result};

use super::{Git, changed_files, read};

/// How far back a target's history is searched, and how many commits in it that touch the change are judged.
const MOST_SEARCHED: usize = 20_000;
const MOST_JUDGED: usize = 200;

/// What `base` to `commit` changed.
#[derive(Clone)]
pub struct TreeChange {
    repository: PathBuf,
    base: Oid,
    commit: Oid,
}

pub struct Combination {
    /// A file in conflict is in it as `git merge` would leave it.
    pub tree: String,
    /// Empty exactly if it was clean.
    pub conflicts: Vec<String>,
    /// Git's account of each conflict.
    pub messages: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Whole,
    /// No file of the change is as the change left it.
    Absent,
    Partial,
    /// The same lines were changed in another way.
    Overwritten,
}

/// A commit of the target's that touched the change's files.
struct Touch {
    commit: Oid,
    brings_the_branch: bool,
    names_it: bool,
}

/// Whether a file that was in conflict is still as git left it: with markers, or moved aside under a commit's name.
pub fn is_unresolved(path: &str, text: &[u8]) -> bool {
    let is_a_commit = |label: &str| label.len() >= 40 && label.bytes().take(40).all(|byte| byte.is_ascii_hexdigit());
    let is_a_marker =
        |line: &str| ["<<<<<<< ", ">>>>>>> "].iter().any(|mark| line.strip_prefix(mark).is_some_and(is_a_commit));
    path.rsplit_once('~').is_some_and(|(_, label)| is_a_commit(label))
        || String::from_utf8_lossy(text).lines().any(is_a_marker)
}

fn entry(tree: &Tree<'_>, path: &Path) -> Option<(Oid, i32)> {
    tree.get_path(path).ok().map(|entry| (entry.id(), entry.filemode()))
}

impl TreeChange {
    pub fn new(repository: &Path, base: &str, commit: &str) -> Result<Self> {
        Ok(Self { repository: repository.to_owned(), base: Oid::from_str(base)?, commit: Oid::from_str(commit)? })
    }

    fn paths(&self, repository: &Repository) -> Result<Vec<PathBuf>> {
        changed_files(
            repository,
            &repository.find_commit(self.base)?.tree()?,
            &repository.find_commit(self.commit)?.tree()?,
        )
    }

    /// The base is the ancestor even if the target was rewritten, so that what the user dropped does not come back.
    /// No merge driver runs: a file that has one is a conflict.
    pub async fn onto(&self, tip: &str, target: &str) -> Result<Combination> {
        let (base, commit, tip) = (self.base, self.commit, Oid::from_str(tip)?);
        let stage = move |repository: &Repository| {
            let (nobody, base) =
                (Signature::new("Wilco", "wilco@localhost", &Time::new(0, 0))?, repository.find_commit(base)?);
            let side = |id, name| {
                repository.commit(None, &nobody, &nobody, name, &repository.find_commit(id)?.tree()?, &[&base])
            };
            let mut settings = vec![("merge.renormalize".to_owned(), "false".to_owned())];
            repository.config()?.entries(Some(r"^merge\..*\.driver$"))?.for_each(|driver| {
                settings.push((String::from_utf8_lossy(driver.name_bytes()).into_owned(), "false".into()));
            })?;
            Ok((side(tip, "target")?.to_string(), side(commit, "task")?.to_string(), settings))
        };
        let (ours, theirs, settings) = read(&self.repository, stage).await?;
        let git = Git::in_folder(&self.repository).with_settings(&settings);
        let (clean, printed) =
            git.verdict(["merge-tree", "--write-tree", "-z", "--name-only", &ours, &theirs])
                .await
                .map_err(|error| ErrorKind::Failed.because(format!("Combining needs git 2.38 or later. {error}")))?;
        let mut fields = printed.split('\0');
        let tree = Oid::from_str(fields.next().unwrap_or_default())?.to_string();
        let mut conflicts: Vec<String> =
            fields.by_ref().take_while(|path| !path.is_empty()).map(str::to_owned).collect();
        conflicts.extend((!clean && conflicts.is_empty()).then(|| "a renamed folder".to_owned()));
        let told = fields.filter(|field| field.ends_with('\n') && !field.starts_with("Auto-merging"));
        let named = |message: &str| {
            message
                .trim()
                .replace(&format!(" {ours}"), &format!(" {target}"))
                .replace(&format!(" {theirs}"), " your work")
        };
        Ok(Combination { tree, conflicts, messages: told.map(named).collect() })
    }

    async fn presence_in(&self, commit: Oid) -> Result<Presence> {
        let alike = async |other: String| {
            let change = self.clone();
            let compare = move |repository: &Repository| {
                let (own, other) =
                    (repository.find_commit(commit)?.tree()?, repository.revparse_single(&other)?.peel_to_tree()?);
                let same: Vec<bool> =
                    change.paths(repository)?.iter().map(|path| entry(&own, path) == entry(&other, path)).collect();
                Ok((own.id() == other.id(), same))
            };
            read(&self.repository, compare).await
        };
        if !alike(self.commit.to_string()).await?.1.contains(&false) {
            return Ok(Presence::Whole);
        }
        let Combination { tree, conflicts, .. } = self.onto(&commit.to_string(), "").await?;
        Ok(match alike(tree).await? {
            _ if !conflicts.is_empty() => Presence::Overwritten,
            (true, _) => Presence::Whole,
            (false, same) if same.contains(&true) => Presence::Partial,
            (false, _) => Presence::Absent,
        })
    }

    /// Oldest first, along the target's own line.
    fn touches(&self, repository: &Repository, tip: Oid, trailer: &str) -> Result<Vec<Touch>> {
        let (paths, mut history, mut found) = (self.paths(repository)?, repository.revwalk()?, Vec::new());
        history
            .set_sorting(Sort::TOPOLOGICAL)
            .and(history.simplify_first_parent())
            .and(history.push(tip))
            .and(history.hide(self.base))?;
        for id in history.take(MOST_SEARCHED) {
            let commit = repository.find_commit(id?)?;
            let (tree, before) = (commit.tree()?, commit.parent(0).and_then(|parent| parent.tree()).ok());
            if before.is_none_or(|before| paths.iter().any(|path| entry(&tree, path) != entry(&before, path))) {
                let holds_it =
                    |id: Oid| id == self.commit || repository.graph_descendant_of(id, self.commit) == Ok(true);
                let brings_the_branch =
                    commit.parent_ids().skip(1).any(holds_it) && !commit.parent_ids().take(1).any(holds_it);
                let names_it =
                    String::from_utf8_lossy(commit.message_bytes()).lines().any(|line| line.trim() == trailer);
                found.push(Touch { commit: commit.id(), brings_the_branch, names_it });
            }
        }
        found.truncate(MOST_JUDGED);
        found.reverse();
        Ok(found)
    }

    /// Whether the history of `tip` took it in, by any kind of merge, and has not undone it since.
    ///
    /// A squash whose conflicts were resolved by hand is known only by the `trailer` in its message.
    pub async fn is_merged_into(&self, tip: &str, trailer: String) -> Result<bool> {
        let tip = Oid::from_str(tip)?;
        if let now @ (Presence::Whole | Presence::Absent) = self.presence_in(tip).await? {
            return Ok(now == Presence::Whole);
        }
        let (change, mut merged) = (self.clone(), false);
        for touch in read(&self.repository, move |repository| change.touches(repository, tip, &trailer)).await? {
            merged = match self.presence_in(touch.commit).await? {
                Presence::Whole => true,
                Presence::Absent => false,
                Presence::Overwritten => merged || touch.brings_the_branch || touch.names_it,
                Presence::Partial => merged || touch.brings_the_branch,
            };
        }
        Ok(merged)
    }
}
