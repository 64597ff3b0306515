//! A program's private home folder. What it needs of the user's is linked into it, and the rest is not there.

use std::{
    fs, io,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// Its place in the private home.
    pub name: PathBuf,
    pub target: PathBuf,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Read,
    /// A writable folder, made if it is missing.
    Write,
    /// Writable if it exists.
    Shared,
}

impl Link {
    /// A folder of the home that outlives it, under `store`.
    pub fn kept(name: &str, store: &Path) -> Self {
        Self {
            name: name.into(),
            target: store.join(name.trim_start_matches('.').replace('/', "-")),
            reach: Reach::Write,
        }
    }
}

pub fn path(folder: &Path) -> PathBuf {
    folder.join("home")
}

pub fn temporary(folder: &Path) -> PathBuf {
    folder.join("tmp")
}

pub fn helpers(folder: &Path) -> PathBuf {
    folder.join("helpers")
}

pub fn write_helpers(folder: &Path, scripts: &[(PathBuf, String)]) -> io::Result<()> {
    remove_tree(&helpers(folder)).and_then(|()| fs::create_dir_all(helpers(folder).join("bin")))?;
    scripts.iter().map(|(name, text)| (helpers(folder).join(name), text)).try_for_each(|(file, text)| {
        fs::write(&file, text).and_then(|()| fs::set_permissions(&file, fs::Permissions::from_mode(0o755)))
    })
}

pub fn build(folder: &Path, links: &[Link], files: &[(PathBuf, String)]) -> io::Result<()> {
    let home = path(folder);
    for fresh in [&home, &temporary(folder)] {
        remove_tree(fresh)?;
        fs::create_dir(fresh)?;
    }
    for (name, text) in files {
        fs::create_dir_all(home.join(name).parent().unwrap_or(&home))?;
        fs::write(home.join(name), text)?;
    }
    for Link { name, target, reach } in links {
        if *reach == Reach::Write {
            fs::create_dir_all(target)?;
        }
        let place = home.join(name);
        // Beneath an earlier link, the new one would be made in the user's own folder.
        let taken = place.exists() || is_behind_a_link(&home, &place);
        if target.exists() && !taken {
            fs::create_dir_all(place.parent().unwrap_or(&home))?;
            symlink(target, place)?;
        }
    }
    Ok(())
}

pub fn is_behind_a_link(home: &Path, place: &Path) -> bool {
    place.ancestors().take_while(|above| *above != home).any(Path::is_symlink)
}

/// Follows no link. Some tools leave read-only folders behind.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    fn unlock(folder: &Path) {
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
        let inside = fs::read_dir(folder).into_iter().flatten().flatten();
        inside
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|entry| unlock(&entry.path()));
    }
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            unlock(path);
            fs::remove_dir_all(path)
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_fresh_and_never_writes_through_a_link() {
        let (user, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (user, home) = (user.path(), path(folder.path()));
        fs::create_dir(user.join("tools")).unwrap();
        fs::write(user.join("login.json"), "1").unwrap();
        let link = |name: &str, reach| Link { name: name.into(), target: user.join(name), reach };
        let links =
            [link("tools", Reach::Read), Link::kept("tools/cache", folder.path()), link("login.json", Reach::Shared)];
        build(folder.path(), &links, &[]).unwrap();
        assert_eq!(fs::read_dir(user.join("tools")).unwrap().count(), 0);

        fs::write(home.join("planted"), "2").unwrap();
        fs::copy(home.join("planted"), home.join("renewed")).unwrap();
        fs::rename(home.join("renewed"), home.join("login.json")).unwrap();
        build(folder.path(), &links, &[]).unwrap();
        assert!(!home.join("planted").exists() && home.join("login.json").is_symlink());
        assert_eq!(fs::read_to_string(user.join("login.json")).unwrap(), "1");
    }
}
