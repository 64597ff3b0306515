//! The model folder: finding, downloading and preparing speech models.

mod catalog;
mod damage;
mod download;
mod offline;
mod voices;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

pub use self::catalog::{Entry, Kind, entries, knows_chinese};
use crate::{choice::USUAL_RECOGNISER, whisper};

pub const DEFAULT_ENDPOINT: &str = "https://huggingface.co";

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("there is no speech model or file called {name:?}. Use one of {known}, or the path of a model file")]
    Unknown { name: String, known: String },
    #[error("could not download {url}: {cause}. Check the network, then try again: it goes on from where it stopped")]
    Download { url: String, cause: String },
    #[error("{url} did not match its checksum and was discarded. Try again")]
    Corrupt { url: String },
    #[error("{folder} does not hold {name}. It needs the folder {name} from another machine's models, or {files}")]
    NotInFolder { name: String, folder: PathBuf, files: String },
    #[error("{path} is not the file that Wilco expects. Download {wanted} from Hugging Face again")]
    WrongFile { path: PathBuf, wanted: String },
    #[error("{0} is cut short, or is not that kind of speech model. Copy it again, or name another")]
    Damaged(PathBuf),
    #[error("could not write {path}: {cause}. Free some space, then try again")]
    Disk { path: PathBuf, cause: io::Error },
    #[error("could not prepare the speech model: {0}. Delete its folder, then try again")]
    Prepare(String),
    #[error("{0} is not among the downloaded models. It may have been removed already")]
    NotKept(String),
}

impl ModelError {
    pub(crate) fn disk(path: &Path, cause: io::Error) -> Self {
        Self::Disk { path: path.to_owned(), cause }
    }

    /// The further ways out that a terminal has, and a page has not.
    pub fn terminal_hint(&self) -> Option<&'static str> {
        match self {
            Self::Download { .. } | Self::Corrupt { .. } => Some(
                "HF_ENDPOINT names a mirror, and SSL_CERT_FILE a company's certificate. With no network, run \
                 `wilco models pull --from FOLDER`",
            ),
            Self::Disk { .. } => Some("WILCO_MODELS names another folder"),
            _ => None,
        }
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

/// A model that is ready to load.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub file: PathBuf,
    pub kind: Kind,
}

impl ModelStore {
    fn place(&self, name: &str, kinds: &[Kind]) -> Result<Place, ModelError> {
        let candidates = || entries().iter().filter(|entry| kinds.contains(&entry.kind));
        match candidates().find(|entry| entry.name == name || entry.names().iter().any(|it| it == name)) {
            Some(entry) => Ok(Place::Kept {
                prepared: self.folder.join(&entry.name).join(entry.prepared_file()),
                listed: Some(entry),
            }),
            None if kinds.contains(&Kind::Piper) && voices::folder_of(name).is_some() => {
                Ok(Place::Kept { prepared: self.folder.join(name).join(format!("{name}.onnx")), listed: None })
            }
            None => {
                let known = candidates().flat_map(Entry::names).collect::<Vec<_>>().join(", ");
                let file = Some(PathBuf::from(name)).filter(|path| path.is_file());
                file.map(Place::Own).ok_or(ModelError::Unknown { name: name.to_owned(), known })
            }
        }
    }

    /// Whether it needs no download. Blocks.
    pub fn has(&self, name: &str) -> bool {
        match self.place(name, Kind::ALL) {
            Ok(Place::Kept { prepared, listed: Some(entry) }) => damage::is_whole(&prepared, entry.kind, Some(entry)),
            Ok(Place::Kept { prepared: file, listed: None } | Place::Own(file)) => file.exists(),
            Err(_) => false,
        }
    }

    /// The name of the folder that a model is downloaded into. Kokoro's voices share one.
    pub fn folder_name(&self, name: &str) -> Option<String> {
        match self.place(name, Kind::ALL) {
            Ok(Place::Kept { listed, .. }) => Some(listed.map_or(name, |entry| &entry.name).to_owned()),
            Ok(Place::Own(_)) | Err(_) => None,
        }
    }

    /// The folders of models that hold anything, a download that stopped too, and their bytes. Blocks.
    pub fn stored(&self) -> BTreeMap<String, u64> {
        let inside = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        let names = inside(&self.folder).filter_map(|found| found.file_name().into_string().ok());
        let bytes_of =
            |name: &str| inside(&self.folder.join(name)).flat_map(|it| it.metadata()).map(|it| it.len()).sum();
        let models = names.filter(|name| self.folder_name(name).as_ref() == Some(name));
        models.map(|name| (name.clone(), bytes_of(&name))).filter(|(_, bytes)| *bytes > 0).collect()
    }

    /// Deletes what was downloaded. A file of the user's own is never touched.
    pub async fn remove(&self, name: &str) -> Result<(), ModelError> {
        let folder = self.folder_name(name).map(|name| self.folder.join(name)).filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| ModelError::NotKept(name.to_owned()))?;
        let _only_writer = lock(folder.clone()).await?;
        blocking(move || fs::remove_dir_all(&folder).map_err(|cause| ModelError::disk(&folder, cause))).await
    }

    /// Fails for a name that [`Self::ensure`] would refuse. Nothing is downloaded.
    pub async fn require_known(&self, name: &str, kinds: &'static [Kind]) -> Result<(), ModelError> {
        match self.place(name, kinds)? {
            Place::Kept { prepared, listed: None } if !prepared.exists() => {
                voices::look_up(&self.endpoint, name, &voices::folder_of(name).unwrap_or_default()).await.map(drop)
            }
            Place::Kept { .. } => Ok(()),
            Place::Own(file) => own(file, kinds).await.map(drop),
        }
    }

    /// Finds a model of one of `kinds` by its name or path, downloading and preparing it if it is missing or damaged.
    /// Parakeet comes with the Whisper that tells its short words from noise.
    pub async fn ensure(
        &self,
        name: &str,
        kinds: &'static [Kind],
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Prepared, ModelError> {
        let (file, listed) = match self.place(name, kinds)? {
            Place::Own(file) => return own(file, kinds).await,
            Place::Kept { prepared, listed } => (prepared, listed),
        };
        let (name, kind) = listed.map_or((name, Kind::Piper), |entry| (&entry.name, entry.kind));
        if kind == Kind::Parakeet {
            Box::pin(self.ensure(USUAL_RECOGNISER, Kind::RECOGNISERS, report)).await?;
        }
        let (folder, prepared) = (self.folder.join(name), Prepared { file, kind });
        let is_ready = async || {
            let file = prepared.file.clone();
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
            let (source, target) = (folder.clone(), prepared.file.clone());
            blocking(move || convert(kind, &source, &target)).await?;
            for file in &entry.files {
                let _ = fs::remove_file(folder.join(file.name()));
            }
        }
        Ok(prepared)
    }
}

fn convert(kind: Kind, folder: &Path, target: &Path) -> Result<(), ModelError> {
    let write = |partial: &Path| match kind {
        Kind::Parakeet => Ok(wilco_parakeet::convert(folder)?.write(partial)?),
        Kind::Encoder => Ok(wilco_meaning::convert(folder)?.write(partial)?),
        _ => whisper::convert::to_ggml(folder, partial),
    };
    write_whole(target, write).map_err(|error| match error.downcast::<io::Error>() {
        Ok(error) => ModelError::disk(target, *error),
        Err(error) => ModelError::Prepare(error.to_string()),
    })
}

/// Another process sees all of it or none.
pub(crate) fn write_whole<E: From<io::Error>>(
    file: &Path,
    write: impl FnOnce(&Path) -> Result<(), E>,
) -> Result<(), E> {
    let partial = file.with_added_extension(format!("{}.part", std::process::id()));
    let keep = |()| Ok(File::open(&partial)?.sync_all().and_then(|()| fs::rename(&partial, file))?);
    write(&partial).and_then(keep).inspect_err(|_| drop(fs::remove_file(&partial)))
}

async fn own(file: PathBuf, kinds: &'static [Kind]) -> Result<Prepared, ModelError> {
    let mut kinds = [Kind::Whisper, Kind::Piper].into_iter().filter(move |kind| kinds.contains(kind));
    blocking(move || match kinds.find(|kind| damage::is_whole(&file, *kind, None)) {
        Some(kind) => Ok(Prepared { file, kind }),
        None => Err(ModelError::Damaged(file)),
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
