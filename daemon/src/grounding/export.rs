//! Copies the knowledge into the repository. Nothing is written there unless the user asks.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use wilco_gate::is_behind_a_link;

use super::{Grounding, generations};
use crate::{Error, ErrorKind, Result, blocking, projects};

const FOLDER: &str = ".wilco/knowledge";
const BEGIN: &str = "<!-- wilco:knowledge:begin -->";
const END: &str = "<!-- wilco:knowledge:end -->";

pub fn without_pointer(text: &str) -> String {
    let around = text.split_once(BEGIN).and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    around.map_or_else(|| text.to_owned(), |(before, after)| format!("{}{after}", before.trim_end()))
}

fn with_pointer(text: &str) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if text.is_empty() { "" } else { &line_end.repeat(if text.ends_with('\n') { 1 } else { 2 }) };
    let block =
        [BEGIN, &format!("Notes on this project are in `{FOLDER}/`. Start with `core.md`."), END, ""].join(line_end);
    if text.contains(BEGIN) { text.to_owned() } else { format!("{text}{gap}{block}") }
}

fn write(root: &Path, file: &str, text: impl FnOnce(&Path) -> io::Result<String>) -> Result<PathBuf> {
    let path = root.join(file);
    if is_behind_a_link(root, &path) {
        return Err(ErrorKind::Conflict
            .because(format!("{} is behind a link, so it was left alone. Replace the link.", path.display())));
    }
    let written = fs::create_dir_all(path.parent().unwrap_or(root)).and_then(|()| fs::write(&path, text(&path)?));
    written.map_err(|cause| Error::disk(&path, cause)).map(|()| path)
}

impl Grounding {
    /// With `pointer`, `AGENTS.md` also gets a few lines that lead to it. Returns the files.
    pub async fn export_knowledge(&self, project: &str, pointer: bool) -> Result<Vec<PathBuf>> {
        let project = projects::named(&self.store, project).await?;
        let (folder, root) = (self.home.knowledge(&project.id), project.path);
        blocking(move || {
            let pages = generations::documents(&folder);
            if pages.is_empty() {
                return Err(ErrorKind::Conflict
                    .because("The project has not been read yet. Have Wilco read it first.")
                    .with_command("wilco project learn"));
            }
            let point =
                |path: &Path| Ok(with_pointer(&if path.exists() { fs::read_to_string(path)? } else { String::new() }));
            let written = pages.into_iter().map(|(name, text)| write(&root, &format!("{FOLDER}/{name}"), |_| Ok(text)));
            written.chain(std::iter::once_with(|| write(&root, "AGENTS.md", point)).take(pointer.into())).collect()
        })
        .await
    }
}
