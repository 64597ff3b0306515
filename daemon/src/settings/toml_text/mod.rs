//! Reads the TOML files that people write, with errors that say where. No error quotes a line, since it may hold a key.

mod causes;
mod unknown;

use std::{fs, io, path::Path, sync::LazyLock};

use regex::Regex;
use serde::de::DeserializeOwned;
use toml::de::DeTable;
use wilco_redact::pattern;

pub use self::unknown::{UnknownKey, unknown_keys, with_suggestions};

/// A lone CR ends a line too, which TOML does not allow for.
pub fn with_line_ends(text: &str) -> String {
    Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n")
}

/// A missing file is an empty one.
pub fn read(path: &Path) -> Result<String, String> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| error.to_string())?,
    };
    String::from_utf8(bytes).map(|text| with_line_ends(text.trim_start_matches('\u{feff}'))).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        format!("line {}: it is not saved as UTF-8", line_at(&valid, valid.len()))
    })
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        format!(
            "line {line}: {}",
            causes::in_words(error.message().trim(), text.lines().nth(line - 1).unwrap_or_default())
        )
    })
}

pub fn line_at(text: &str, offset: usize) -> usize {
    text.get(..offset).unwrap_or_default().matches('\n').count() + 1
}

/// For a cause that was found after parsing, and names its keys from the general to the particular. The line is that of
/// the last of them that the file has, or else of the table nearest to one.
pub fn with_line(text: &str, cause: String) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z0-9]+(\.[\w-]+)+"));
    let Ok(document) = DeTable::parse(text) else { return cause };
    let place = |path: &str| {
        let (mut table, mut offset) = (Some(document.get_ref()), None);
        for name in path.split('.') {
            let Some((key, value)) = table.and_then(|table| table.get_key_value(name)) else {
                return Some((false, offset?));
            };
            (table, offset) = (value.get_ref().as_table(), Some(key.span().start));
        }
        Some((true, offset?))
    };
    match KEY.find_iter(&cause).filter_map(|path| place(path.as_str())).max_by_key(|(is_exact, _)| *is_exact) {
        Some((_, offset)) => format!("line {}: {cause}", line_at(text, offset)),
        None => cause,
    }
}
