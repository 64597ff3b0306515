//! Models from a folder, for a machine that cannot download them.

use std::{fs, path::Path};

use super::{ModelError, catalog::Entry, download::is_intact};

/// `source` is another machine's model folder, or holds the hub's files, by themselves or under the model's name.
/// Those that the catalog lists are checked against it.
pub fn copy(entry: &Entry, source: &Path, to: &Path) -> Result<(), ModelError> {
    let (Entry { name, kind, files }, own) = (entry, source.join(&entry.name));
    if let Some(converted) = kind.converted_file().filter(|file| own.join(file).is_file()) {
        return copy_whole(&own.join(converted), &to.join(converted));
    }
    let names = match files.is_empty() {
        true => vec![format!("{name}.onnx.json"), format!("{name}.onnx")],
        false => files.iter().map(|file| file.name().to_owned()).collect(),
    };
    let missing = || ModelError::NotInFolder { name: name.clone(), folder: source.to_owned(), files: names.join(", ") };
    let has_them = |folder: &&Path| names.iter().all(|name| folder.join(name).is_file());
    let folder = [own.as_path(), source].into_iter().find(has_them).ok_or_else(missing)?;
    for file in files {
        let path = folder.join(file.name());
        if !is_intact(file, &path)? {
            return Err(ModelError::WrongFile { path, wanted: file.path.clone() });
        }
    }
    names.iter().try_for_each(|name| copy_whole(&folder.join(name), &to.join(name)))
}

fn copy_whole(from: &Path, to: &Path) -> Result<(), ModelError> {
    let partial = to.with_added_extension("part");
    let copied = fs::copy(from, &partial).and_then(|_| fs::File::open(&partial)?.sync_all());
    copied.and_then(|()| fs::rename(&partial, to)).map_err(|error| ModelError::disk(to, error))
}
