//! A project's knowledge on disk. A generation is written whole, and then the link `current` is switched to it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::symlink,
    path::Path,
};

use wilco_agents::confine::remove_tree;

use super::{Manifest, inventory::FileListing};
use crate::{Error, Result};

const CURRENT: &str = "current";
const MANIFEST: &str = "manifest.json";
const LISTING: &str = "listing.json";
const KEPT: u32 = 3;

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn manifest(folder: &Path) -> Option<Manifest> {
    read(&folder.join(CURRENT).join(MANIFEST))
}

pub fn documents(folder: &Path) -> BTreeMap<String, String> {
    // Resolved once, so that all are from one generation.
    let files = folder.join(CURRENT).canonicalize().and_then(fs::read_dir).into_iter().flatten().flatten();
    let page = |file: fs::DirEntry| {
        Some((
            file.file_name().into_string().ok().filter(|name| name.ends_with(".md"))?,
            fs::read_to_string(file.path()).ok()?,
        ))
    };
    files.filter_map(page).collect()
}

pub fn listing(folder: &Path) -> Option<FileListing> {
    read(&folder.join(LISTING))
}

/// None makes the next look a full one.
pub fn keep_listing(folder: &Path, listing: Option<&FileListing>) -> Result<()> {
    fs::write(folder.join(LISTING), serde_json::json!(listing).to_string()).map_err(|cause| Error::disk(folder, cause))
}

/// Does nothing if it would say the same as the current one. A failure leaves that in place.
pub fn publish(folder: &Path, mut new: Manifest, pages: &BTreeMap<String, String>) -> Result<()> {
    let old = manifest(folder).unwrap_or_default();
    if documents(folder) == *pages && (&old.terms, &old.summary) == (&new.terms, &new.summary) {
        return Ok(());
    }
    new.generation = old.generation + 1;
    let (name, link) = (|generation: u32| format!("gen-{generation}"), folder.join("next"));
    let write = || -> io::Result<()> {
        let generation = folder.join(name(new.generation));
        remove_tree(&generation)?;
        fs::create_dir_all(&generation)?;
        for (file, text) in pages.iter().chain([(&MANIFEST.to_owned(), &serde_json::to_string_pretty(&new)?)]) {
            File::create(generation.join(file))
                .and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()))?;
        }
        let _ = fs::remove_file(&link);
        symlink(name(new.generation), &link).and_then(|()| fs::rename(&link, folder.join(CURRENT)))?;
        remove_tree(&folder.join(name(new.generation.saturating_sub(KEPT))))
    };
    write().map_err(|cause| Error::disk(folder, cause))
}
