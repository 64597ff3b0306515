//! The model folder: finding, downloading and preparing speech models.

mod catalog;
mod damage;
mod download;
mod offline;
mod voices;

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

pub use catalog::Kind;

use self::catalog::Entry;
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
    #[error("{0} is cut short, or is not that kind of speech model. Copy it again, or name another")]
    Damaged(PathBuf),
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

/// Where a model's name leads.
enum Place {
    /// The user's own file, which is never replaced.
    Own(PathBuf),
    Kept {
        prepared: PathBuf,
        listed: Option<&'static Entry>,
    },
}

impl ModelStore {
    fn place(&self, name: &str, kind: Option<Kind>) -> Result<Place, ModelError> {
        let candidates = || catalog::entries().iter().filter(|entry| kind.is_none_or(|kind| kind == entry.kind));
        let listed = candidates().find(|entry| entry.name == name);
        if listed.is_none() && (kind == Some(Kind::Whisper) || voices::folder_of(name).is_none()) {
            let known = candidates().map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ");
            let file = Some(PathBuf::from(name)).filter(|path| path.is_file());
            return file.map(Place::Own).ok_or(ModelError::Unknown { name: name.to_owned(), known });
        }
        let converted = listed.and_then(|entry| entry.kind.converted_file());
        let prepared = self.folder.join(name).join(converted.map_or(format!("{name}.onnx"), str::to_owned));
        Ok(Place::Kept { prepared, listed })
    }

    /// Fails for a name that [`Self::ensure`] would refuse. Nothing is downloaded.
    pub async fn require_known(&self, name: &str, kind: Kind) -> Result<(), ModelError> {
        match self.place(name, Some(kind))? {
            Place::Kept { prepared, listed: None } if !prepared.exists() => {
                voices::look_up(&self.endpoint, name, &voices::folder_of(name).unwrap_or_default()).await.map(drop)
            }
            Place::Kept { .. } => Ok(()),
            Place::Own(file) => own(file, Some(kind)).await.map(drop),
        }
    }

    /// Returns the file to load for a model's name or path, downloading and preparing it if it is missing or damaged.
    /// With no `kind`, any model of the catalog will do.
    pub async fn ensure(
        &self,
        name: &str,
        kind: Option<Kind>,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<PathBuf, ModelError> {
        let (prepared, listed) = match self.place(name, kind)? {
            Place::Own(file) => return own(file, kind).await,
            Place::Kept { prepared, listed } => (prepared, listed),
        };
        let (folder, kind) = (self.folder.join(name), listed.map_or(Kind::Piper, |entry| entry.kind));
        let is_ready = async || {
            let file = prepared.clone();
            blocking(move || Ok(damage::is_whole(&file, kind, listed))).await
        };
        if is_ready().await? {
            return Ok(prepared);
        }
        let entry = match (listed, &self.offline_source) {
            (Some(entry), _) => entry.clone(),
            (None, None) => voices::look_up(&self.endpoint, name, &voices::folder_of(name).unwrap_or_default()).await?,
            (None, Some(_)) => Entry { name: name.to_owned(), kind, files: Vec::new() },
        };
        let _only_writer = lock(folder.clone()).await?;
        if is_ready().await? {
            return Ok(prepared);
        }
        if let Some(source) = self.offline_source.clone() {
            let (entry, folder, from) = (entry.clone(), folder.clone(), source.join(name));
            blocking(move || offline::copy(&entry, &source, &folder)).await?;
            if is_ready().await? {
                return Ok(prepared);
            } else if kind.converted_file().is_none_or(|file| from.join(file).exists()) {
                return Err(ModelError::Damaged(from));
            }
        }
        for file in &entry.files {
            let label = |progress: Progress| report(Progress { file: format!("{name}/{}", progress.file), ..progress });
            download::fetch(&self.endpoint, file, &folder.join(file.name()), &label).await?;
        }
        if kind.converted_file().is_some() {
            let (source, target) = (folder.clone(), prepared.clone());
            blocking(move || {
                if kind == Kind::Whisper { whisper::convert::to_ggml(&source) } else { to_eight_bits(&source, &target) }
            })
            .await?;
            for file in &entry.files {
                let _ = fs::remove_file(folder.join(file.name()));
            }
        }
        Ok(prepared)
    }
}

fn to_eight_bits(folder: &Path, target: &Path) -> Result<(), ModelError> {
    let converted = wilco_meaning::convert(folder).map_err(|error| ModelError::Prepare(error.to_string()))?;
    write_whole(target, &converted).map_err(|error| ModelError::disk(target, error))
}

/// Another process sees all of it or none.
pub(crate) fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = file.with_added_extension(format!("{}.part", std::process::id()));
    let written = fs::write(&partial, bytes).and_then(|()| File::open(&partial)?.sync_all());
    written.and_then(|()| fs::rename(&partial, file)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

async fn own(file: PathBuf, kind: Option<Kind>) -> Result<PathBuf, ModelError> {
    let kinds = kind.map_or(vec![Kind::Whisper, Kind::Piper], |kind| vec![kind]);
    blocking(move || match kinds.into_iter().any(|kind| damage::is_whole(&file, kind, None)) {
        true => Ok(file),
        false => Err(ModelError::Damaged(file)),
    })
    .await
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
