//! Grades a path by where it really leads.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use super::{Grade, Ruling};

const MOST_LINKS: u32 = 40;
const MOST_FILES_SEARCHED: usize = 20_000;
/// Folders and files that make git, an agent or Wilco behave differently.
const CONTROLLING: [&str; 10] =
    [".git", ".wilco", ".claude", ".codex", ".cursor", ".gemini", ".qwen", ".opencode", ".mcp.json", ".husky"];
const SENSITIVE_NAMES: [&str; 8] =
    [".ssh", ".aws", ".npmrc", ".netrc", ".pypirc", "id_rsa", "id_ed25519", "credentials"];
const SENSITIVE_ENDINGS: [&str; 4] = [".pem", ".key", ".p12", ".env"];

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Delete,
}

pub struct Places {
    pub worktree: PathBuf,
    data_folder: PathBuf,
}

impl Places {
    pub fn new(worktree: &Path, data_folder: &Path) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        Self { worktree: resolve(&here, worktree), data_folder: resolve(&here, data_folder) }
    }

    /// Whether a search could come upon a sensitive file. A worktree too large to look through counts as one that could.
    pub fn may_hold_secrets(&self) -> bool {
        let (mut folders, mut seen) = (vec![self.worktree.clone()], 0);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                seen += 1;
                if seen > MOST_FILES_SEARCHED || is_sensitive(&entry.file_name().to_string_lossy().to_lowercase()) {
                    return true;
                }
                folders.extend(entry.file_type().is_ok_and(|kind| kind.is_dir()).then(|| entry.path()));
            }
        }
        false
    }

    pub fn grade(&self, cwd: &Path, written: &Path, access: Access) -> Ruling {
        let (path, shown) = (resolve(cwd, written), written.display());
        if path == Path::new("/dev/null") && access != Access::Delete {
            return Grade::S0.because("it discards output");
        }
        if written.to_string_lossy().starts_with('~') {
            return Grade::S2.because(format!("{shown} may mean a home folder"));
        }
        let Ok(inside) = path.strip_prefix(&self.worktree) else {
            return match access {
                _ if path.starts_with(&self.data_folder) => {
                    Grade::S3.because(format!("{shown} is one of Wilco's own files"))
                }
                Access::Delete => Grade::S3.because(format!("it deletes {shown}, outside the worktree")),
                _ => Grade::S2.because(format!("{shown} is outside the worktree")),
            };
        };
        let names: Vec<String> = inside.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
        if names.iter().any(|name| is_sensitive(name)) {
            Grade::S2.because(format!("{shown} may hold secrets"))
        } else if access == Access::Read {
            Grade::S0.because("it only reads inside the worktree")
        } else if names.is_empty() || names.iter().any(|name| CONTROLLING.contains(&name.as_str())) {
            Grade::S2.because(format!("{shown} controls how git or an agent behaves"))
        } else {
            Grade::S1.because("it writes inside the worktree")
        }
    }
}

fn is_sensitive(name: &str) -> bool {
    SENSITIVE_NAMES.contains(&name)
        || name.starts_with(".env.")
        || SENSITIVE_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// The absolute path that the system would reach, following every link, even where the end does not exist yet.
pub fn resolve(cwd: &Path, path: &Path) -> PathBuf {
    follow(&cwd.join(path), &mut 0)
}

fn follow(path: &Path, links: &mut u32) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            name => {
                let next = resolved.join(name);
                resolved = match fs::read_link(&next) {
                    Ok(target) if *links < MOST_LINKS => {
                        *links += 1;
                        follow(&resolved.join(target), links)
                    }
                    _ => next,
                };
            }
        }
    }
    resolved
}
