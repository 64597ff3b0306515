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
    Parakeet,
    Piper,
    Kokoro,
    /// The sentence encoder.
    Encoder,
}

impl Kind {
    pub const RECOGNISERS: &[Self] = &[Self::Whisper, Self::Parakeet];
    pub const VOICES: &[Self] = &[Self::Piper, Self::Kokoro];
    pub const ALL: &[Self] = &[Self::Whisper, Self::Parakeet, Self::Piper, Self::Kokoro, Self::Encoder];

    /// What the published files are turned into. A voice is used as it comes.
    pub(crate) fn converted_file(self) -> Option<&'static str> {
        match self {
            Self::Whisper => Some(crate::whisper::convert::FILE_NAME),
            Self::Parakeet => Some("parakeet-8-bit.safetensors"),
            Self::Encoder => Some("encoder-8-bit.safetensors"),
            Self::Piper | Self::Kokoro => None,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub files: Vec<RemoteFile>,
}

impl Entry {
    /// What a setting may call it. Kokoro has a name for each of its voices.
    pub fn names(&self) -> Vec<String> {
        let voices = self.files.iter().filter_map(|file| file.name().strip_suffix(".bin"));
        match self.kind {
            Kind::Kokoro => voices.map(|voice| format!("{}-{voice}", self.name)).collect(),
            _ => vec![self.name.clone()],
        }
    }

    pub fn download_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// The file to load.
    pub fn prepared_file(&self) -> &str {
        self.kind.converted_file().or(self.files.last().map(RemoteFile::name)).unwrap_or_default()
    }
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

/// Whisper and Kokoro do. So may a file of the user's own.
pub fn knows_chinese(name: &str) -> bool {
    !name.starts_with("parakeet") && !name.starts_with("en_")
}
