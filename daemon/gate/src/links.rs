//! Where a path really leads.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

const MOST_LINKS: u32 = 40;

/// Expands a leading `~`. A relative path is in the user's home too.
pub fn in_user_home(path: &Path) -> PathBuf {
    let user_home = std::env::home_dir().unwrap_or_else(|| "/nonexistent".into());
    user_home.join(path.strip_prefix("~").unwrap_or(path)).components().collect()
}

/// Whether it, or a folder between it and `root`, is a link, which a repository could have pointed anywhere.
pub fn is_behind_a_link(root: &Path, path: &Path) -> bool {
    path.ancestors().take_while(|above| *above != root).any(Path::is_symlink)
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
