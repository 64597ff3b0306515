//! The model folder: finding, downloading and preparing speech models.

mod catalog;
mod download;
mod offline;
mod voices;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

pub use catalog::Kind;

use crate::whisper;

pub const DEFAULT_ENDPOINT: &str = "https://huggingface.co";

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("there is no speech model or file called {name:?}. Use one of {known}, or the path of a model file")]
    Unknown { name: String, known: String },
    #[error(
        "could not download {url}: {cause}. Check the network, HF_ENDPOINT and SSL_CERT_FILE, then run \
         `wilco models pull`; it goes on from where it stopped. Offline, add --from and a folder"
    )]
    Download { url: String, cause: String },
    #[error("{url} did not match its checksum and was discarded. Run `wilco models pull` again, or check HF_ENDPOINT")]
    Corrupt { url: String },
    #[error("{folder} does not hold {name}. It needs the folder {name} from another machine's models, or {files}")]
    NotInFolder { name: String, folder: PathBuf, files: String },
    #[error("{path} is not the file that Wilco expects. Download {wanted} from Hugging Face again")]
    WrongFile { path: PathBuf, wanted: String },
    #[error("could not write {path}: {cause}. Free some space, or point WILCO_MODELS at another folder")]
    Disk { path: PathBuf, cause: io::Error },
    #[error("could not prepare the speech model: {0}. Delete its folder and run `wilco models pull`")]
    Prepare(String),
}

impl ModelError {
    pub(crate) fn disk(path: &Path, cause: io::Error) -> Self {
        Self::Disk { path: path.to_owned(), cause }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub file: String,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone)]
pub struct ModelStore {
    pub folder: PathBuf,
    pub endpoint: String,
    /// With this, models are copied from there, and nothing is downloaded.
    pub offline_source: Option<PathBuf>,
}

impl ModelStore {
    /// Returns the file to load for a model's name or path, downloading and preparing it if it is missing.
    /// With no `kind`, any model of the catalog will do.
    pub async fn ensure(
        &self,
        name: &str,
        kind: Option<Kind>,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<PathBuf, ModelError> {
        let candidates = || catalog::entries().iter().filter(|entry| kind.is_none_or(|kind| kind == entry.kind));
        let listed = candidates().find(|entry| entry.name == name);
        let voice = voices::folder_of(name).filter(|_| kind != Some(Kind::Whisper));
        if listed.is_none() && voice.is_none() {
            let known = candidates().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ");
            let file = Some(PathBuf::from(name)).filter(|path| path.is_file());
            return file.ok_or(ModelError::Unknown { name: name.to_owned(), known });
        }
        let folder = self.folder.join(name);
        let prepared = folder.join(match listed.map_or(Kind::Piper, |entry| entry.kind) {
            Kind::Whisper => whisper::convert::FILE_NAME.to_owned(),
            Kind::Piper => format!("{name}.onnx"),
        });
        if prepared.exists() {
            return Ok(prepared);
        }
        let entry = match (listed, &self.offline_source) {
            (Some(entry), _) => entry.clone(),
            (None, None) => voices::look_up(&self.endpoint, name, &voice.unwrap_or_default()).await?,
            (None, Some(_)) => catalog::Entry { name: name.to_owned(), kind: Kind::Piper, files: Vec::new() },
        };
        let _only_writer = lock(folder.clone()).await?;
        if let Some(source) = self.offline_source.clone().filter(|_| !prepared.exists()) {
            let (entry, folder) = (entry.clone(), folder.clone());
            blocking(move || offline::copy(&entry, &source, &folder)).await?;
        }
        if prepared.exists() {
            return Ok(prepared);
        }
        for file in &entry.files {
            let label = |progress: Progress| report(Progress { file: format!("{name}/{}", progress.file), ..progress });
            download::fetch(&self.endpoint, file, &folder.join(file.name()), &label).await?;
        }
        if entry.kind == Kind::Whisper {
            let source = folder.clone();
            blocking(move || whisper::convert::to_ggml(&source)).await?;
            for file in &entry.files {
                let _ = fs::remove_file(folder.join(file.name()));
            }
        }
        Ok(prepared)
    }
}

/// The folder is shared between data folders, so another process may be filling it.
async fn lock(folder: PathBuf) -> Result<File, ModelError> {
    blocking(move || {
        let locked = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        locked.and_then(|file| file.lock().map(|()| file)).map_err(|error| ModelError::disk(&folder, error))
    })
    .await
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ModelError> + Send + 'static,
) -> Result<T, ModelError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ModelError::Prepare(error.to_string()))?
}
