//! The models that can be downloaded by name.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
pub struct RemoteFile {
    /// Relative to the hub's address, with the revision.
    pub path: String,
    pub size: u64,
    /// The hub lists none for a small file, which is then checked by its size.
    pub sha256: Option<String>,
}

impl RemoteFile {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Whisper,
    Piper,
    /// The sentence encoder.
    Encoder,
}

impl Kind {
    /// What the published files are turned into. A voice is used as it comes.
    pub(crate) fn converted_file(self) -> Option<&'static str> {
        match self {
            Self::Whisper => Some(crate::whisper::convert::FILE_NAME),
            Self::Encoder => Some(crate::meaning::FILE_NAME),
            Self::Piper => None,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub files: Vec<RemoteFile>,
}

#[derive(Deserialize)]
struct Catalog {
    model: Vec<Entry>,
}

pub fn entries() -> &'static [Entry] {
    static CATALOG: LazyLock<Catalog> =
        LazyLock::new(|| toml::from_str(include_str!("catalog.toml")).expect("the built-in catalog is valid"));
    &CATALOG.model
}
