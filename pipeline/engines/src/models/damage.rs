//! Whether a model's files are whole, as far as that shows without loading them.

use std::{
    fs::{self, File},
    path::Path,
};

use super::{
    Kind,
    catalog::{Entry, RemoteFile},
};

/// `prepared` is the file to load. A listed voice is judged by its sizes, and any other by its structure.
pub fn is_whole(prepared: &Path, kind: Kind, listed: Option<&Entry>) -> bool {
    let has_its_size =
        |file: &RemoteFile| prepared.with_file_name(file.name()).metadata().is_ok_and(|it| it.len() == file.size);
    match (kind, listed) {
        (Kind::Whisper, _) => wilco_whisper::Model::is_whole(prepared),
        (Kind::Encoder, _) => wilco_meaning::Encoder::is_whole(prepared),
        (Kind::Parakeet, _) => wilco_parakeet::Model::is_whole(prepared),
        (Kind::Piper | Kind::Kokoro, Some(entry)) => entry.files.iter().all(has_its_size),
        (Kind::Piper | Kind::Kokoro, None) => {
            let config = fs::read(prepared.with_added_extension("json")).unwrap_or_default();
            let network = File::open(prepared).ok().and_then(|file| rten_onnx::onnx::ModelProto::parse_file(file).ok());
            serde_json::from_slice::<serde_json::Value>(&config).is_ok() && network.is_some_and(|it| it.graph.is_some())
        }
    }
}
