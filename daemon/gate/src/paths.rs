//! Grades a path by where it really leads.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use glob::Pattern;
use serde::Deserialize;

use super::{Grade, Ruling};
use crate::resolve;

const MOST_FILES_SEARCHED: usize = 2000;
const MOST_FILES_LISTED: usize = 50_000;
const STREAMS: [&str; 5] = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/zero"];

/// `names.toml`, which explains each list.
#[derive(Deserialize)]
struct Names<T> {
    sensitive: Vec<T>,
    harmless: Vec<T>,
    controlling: Vec<T>,
    code: Vec<T>,
}

static NAMES: LazyLock<Names<Pattern>> = LazyLock::new(|| {
    let names: Names<String> = toml::from_str(include_str!("names.toml")).expect("the built-in names are valid");
    let [sensitive, harmless, controlling, code] = [names.sensitive, names.harmless, names.controlling, names.code]
        .map(|list| list.iter().map(|name| Pattern::new(name).expect("the built-in names are valid")).collect());
    Names { sensitive, harmless, controlling, code }
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    Write,
    Delete,
}

pub struct Places {
    pub worktree: PathBuf,
    pub user_home: PathBuf,
    data_folder: PathBuf,
    copied_in: Vec<PathBuf>,
    /// The task's other folders, if it runs inside a boundary.
    own_folders: Option<Vec<PathBuf>>,
}

impl Places {
    pub fn new(worktree: &Path, data_folder: &Path, user_home: &Path, copied_in: &[PathBuf]) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let [worktree, data_folder, user_home] = [worktree, data_folder, user_home].map(|path| resolve(&here, path));
        let copied_in = copied_in.iter().map(|file| worktree.join(file)).collect();
        Self { worktree, user_home, data_folder, copied_in, own_folders: None }
    }

    pub fn within(self, own_folders: Option<&[PathBuf]>) -> Self {
        let real = |folders: &[PathBuf]| folders.iter().map(|folder| resolve(&self.worktree, folder)).collect();
        Self { own_folders: own_folders.map(real), ..self }
    }

    pub fn has_boundary(&self) -> bool {
        self.own_folders.is_some()
    }

    /// The user's home and the data folder stay theirs, even where they lie under `/tmp`.
    fn is_the_tasks_own(&self, path: &Path) -> bool {
        let holds = |own: &&PathBuf| path.starts_with(own);
        let is_nearer = |own: &PathBuf, theirs: &PathBuf| !path.starts_with(theirs) || own.starts_with(theirs);
        let mut folders = self.own_folders.iter().flatten().filter(holds);
        folders.any(|own| is_nearer(own, &self.user_home) && is_nearer(own, &self.data_folder))
    }

    /// Whether any file under `folder` that `is_chosen` could be given to a program that the gate has passed for an
    /// ordinary file. A name with a space or a quote could be split into others.
    pub fn holds_only_ordinary_files(&self, folder: &Path, is_chosen: impl Fn(&str) -> bool, access: Access) -> bool {
        let is_odd = |path: &Path| {
            let inside = path.strip_prefix(&self.worktree).unwrap_or(path).to_string_lossy();
            inside.starts_with('-') || inside.contains(|c: char| c.is_whitespace() || "'\"\\*?[".contains(c))
        };
        let surprises = |path: &Path| {
            is_chosen(&path.file_name().unwrap_or_default().to_string_lossy())
                && (is_odd(path) || self.grade(folder, path, access).grade > Grade::S1)
        };
        !any_under(folder, MOST_FILES_LISTED, surprises)
    }

    /// The secrets that a search of `folder` could print. Those deeper in the repository are committed, and so are
    /// no secret from someone who can read its history.
    pub fn secrets_under(&self, folder: &Path) -> Vec<PathBuf> {
        let top = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let top = top.filter(|path| folder == self.worktree || !path.is_dir());
        let named = top.filter(|path| path.file_name().is_some_and(|name| is_sensitive(&name.to_string_lossy())));
        named.chain(self.copied_in.iter().filter(|file| file.starts_with(folder)).cloned()).collect()
    }

    /// Whether a search that follows links could leave the worktree from `folder`.
    pub fn links_out_of(&self, folder: &Path) -> bool {
        any_under(folder, MOST_FILES_SEARCHED, |path| {
            path.is_symlink() && !resolve(folder, path).starts_with(&self.worktree)
        })
    }

    fn is_wilcos(&self, path: &Path) -> bool {
        let own = [&self.data_folder, &self.user_home.join(".wilco")];
        !path.starts_with(&self.worktree) && own.iter().any(|folder| path.starts_with(folder))
    }

    pub fn grade(&self, cwd: &Path, written: &Path, access: Access) -> Ruling {
        if STREAMS.iter().any(|stream| written == Path::new(stream)) && access != Access::Delete {
            return Ruling::default();
        }
        let (path, shown) = (resolve(cwd, written), written.display());
        let Ok(inside) = path.strip_prefix(&self.worktree) else {
            let is_disk = ["/dev/sd", "/dev/nvme", "/dev/vd", "/dev/hd", "/dev/xvd", "/dev/mmc", "/dev/disk"]
                .iter()
                .any(|disk| path.to_string_lossy().starts_with(disk));

            return match access {
                Access::Read if self.is_the_tasks_own(&path) => Ruling::default(),
                _ if self.is_the_tasks_own(&path) => Grade::S1.because("it writes in the task's own folders"),
                _ if self.is_wilcos(&path) => Grade::S3.because(format!("{shown} is one of Wilco's own files")),
                Access::Read if self.has_boundary() && !is_secret_path(&path) => {
                    Grade::S0.because("it reads only what the sandbox shows")
                }
                Access::Delete => Grade::S3.because(format!("it deletes {shown}, outside the worktree")),
                Access::Write if is_disk => Grade::S3.because(format!("it overwrites the disk {shown}")),
                _ => Grade::S2.because(format!("{shown} is outside the worktree")),
            };
        };
        let names: Vec<String> = inside.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();

        if names_a_secret(&names, path.is_dir()) || self.copied_in.contains(&path) {
            Grade::S2.because(format!("{shown} may hold secrets"))
        } else if access == Access::Read {
            Ruling::default()
        } else if names.is_empty() && access == Access::Delete {
            Grade::S2.because("it deletes the whole worktree")
        } else if names.iter().any(|name| name.contains('*')) && !self.has_boundary() {
            Grade::S2.because(format!("the program may take {shown} for a pattern"))
        } else if is_controlling_path(inside) {
            Grade::S2.because(format!("{} controls how git, an agent or CI behaves", inside.display()))
        } else {
            Grade::S1.because("it writes inside the worktree")
        }
    }
}

/// `names` are a path's parts, in lower case.
fn names_a_secret(names: &[String], is_folder: bool) -> bool {
    // A folder called `token` or `secrets` may be a module.
    let is_code = || is_folder || names.last().is_some_and(|name| NAMES.code.iter().any(|p| p.matches(name)));
    let is_module = |name: &str| names.len() > 1 && name.chars().all(|c| c.is_ascii_alphabetic()) && is_code();
    names.iter().any(|name| is_sensitive(name) && !is_module(name))
}

/// A file's path from the top of its project.
pub fn is_secret_path(path: &Path) -> bool {
    names_a_secret(&path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect::<Vec<_>>(), false)
}

/// Whether a path from the top of its project is among the settings of git, an agent or CI.
pub fn is_controlling_path(path: &Path) -> bool {
    let mut names = path.iter().map(|name| name.to_string_lossy().to_lowercase());
    names.any(|name| NAMES.controlling.iter().any(|pattern| pattern.matches(&name)))
}

pub fn is_sensitive(name: &str) -> bool {
    let name = name.to_lowercase();
    let among = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(&name));
    among(&NAMES.sensitive) && !among(&NAMES.harmless)
}

/// Whether moving or copying it could carry along a link, a secret or a controlling file.
pub fn holds_surprises(path: &Path) -> bool {
    any_under(path, MOST_FILES_SEARCHED, |path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        path.is_symlink() || is_sensitive(&name) || NAMES.controlling.iter().any(|pattern| pattern.matches(&name))
    })
}

/// A folder too large to look through counts as one that holds such a path.
fn any_under(path: &Path, most: usize, wanted: impl Fn(&Path) -> bool) -> bool {
    let (mut unseen, mut seen) = (vec![path.to_owned()], 0);
    while let Some(path) = unseen.pop() {
        seen += 1;
        if seen > most || wanted(&path) {
            return true;
        }
        let inside = fs::read_dir(&path).into_iter().filter(|_| seen == 1 || !path.is_symlink());
        unseen.extend(inside.flatten().flatten().map(|entry| entry.path()));
    }
    false
}
