//! Copies that are on the disk when they return.

use std::{
    fs::{self, DirBuilder, File},
    io,
    os::unix::fs::{DirBuilderExt, symlink},
    path::Path,
};

use wilco_agents::confine::remove_tree;

use super::{BESIDE_THE_DATABASE, DATABASE};
use crate::{Error, Result, store::schema};

/// From a data folder or a backup, to a new folder.
pub fn copy_data(from: &Path, to: &Path) -> Result<()> {
    make_folder(to)?;
    schema::copy(&from.join(DATABASE), &to.join(DATABASE))?;
    BESIDE_THE_DATABASE.iter().try_for_each(|name| copy_if_present(&from.join(name), &to.join(name)))
}

pub fn copy_if_present(from: &Path, to: &Path) -> Result<()> {
    if from.symlink_metadata().is_ok() { copy_content(from, to) } else { Ok(()) }
}

/// Settings may be a link to the user's dot-files.
fn copy_content(from: &Path, to: &Path) -> Result<()> {
    let source = from.canonicalize().map_err(|cause| Error::disk(from, cause))?;
    copy_tree(&source, to).map_err(|cause| Error::disk(to, cause))
}

/// A link would lead nowhere from its new place, so its content goes there instead.
pub fn set_aside(from: &Path, to: &Path) -> Result<()> {
    if !from.is_symlink() {
        return rename(from, to);
    }
    if from.exists() {
        copy_content(from, to)?;
    }
    fs::remove_file(from).map_err(|cause| Error::disk(from, cause))
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_symlink() {
        return symlink(fs::read_link(from)?, to);
    }
    if kind.is_file() {
        return fs::copy(from, to).and_then(|_| sync(to));
    }
    if !kind.is_dir() {
        return Ok(());
    }
    fs::create_dir(to)?;
    let mut names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    // A repository may be in use. With its objects last, everything that names one finds it in the copy.
    names.sort_by_key(|name| name == "objects");
    for name in names {
        match copy_tree(&from.join(&name), &to.join(&name)) {
            Err(gone) if gone.kind() == io::ErrorKind::NotFound => {}
            copied => copied?,
        }
    }
    sync(to)
}

pub fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn make_folder(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|cause| Error::disk(path, cause))
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).and_then(|()| to.parent().map_or(Ok(()), sync)).map_err(|cause| Error::disk(to, cause))
}

pub fn remove(folder: &Path) -> Result<()> {
    remove_tree(folder).map_err(|cause| Error::disk(folder, cause))
}
