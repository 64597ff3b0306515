//! A CLI's own settings files, in JSON with comments or in TOML.

use std::{fs, io, path::Path, sync::LazyLock};

use regex::Regex;
use serde_json::{Value, json};

/// None if there is no such file.
pub fn read(file: &Path) -> io::Result<Option<Value>> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| wilco_redact::pattern(r#"("(?:\\.|[^"\\])*")|//.*|(?s:/\*.*?\*/)"#));
    let text = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    if text.trim().is_empty() {
        Ok(None)
    } else if is_toml(file) {
        // The full error would quote the line, which may hold a key.
        toml::from_str(&text).map(Some).map_err(|error| io::Error::other(error.message().to_owned()))
    } else {
        Ok(Some(serde_json::from_str(&COMMENT.replace_all(&text, "$1"))?))
    }
}

/// The file's text with only these dotted keys.
pub fn excerpt(file: &Path, keys: &[String]) -> io::Result<Option<String>> {
    let Some(all) = read(file)? else { return Ok(None) };
    let mut kept = json!({});
    for key in keys {
        if let Some(value) = key.split('.').try_fold(&all, |table, part| table.get(part)) {
            *key.split('.').fold(&mut kept, |table, part| &mut table[part]) = value.clone();
        }
    }
    if is_toml(file) { toml::to_string(&kept).map_err(io::Error::other) } else { Ok(kept.to_string()) }.map(Some)
}

fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "toml")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reasoning::Cli;

    fn kept(cli: &str, text: &str) -> io::Result<Value> {
        let folder = tempfile::tempdir().unwrap();
        let (name, keys) = Cli::all()[cli].settings.first_key_value().unwrap();
        let file = folder.path().join(Path::new(name).file_name().unwrap());
        fs::write(&file, text).unwrap();
        fs::write(&file, excerpt(&file, keys)?.unwrap()).unwrap();
        Ok(read(&file)?.unwrap())
    }

    #[test]
    fn the_provider_is_kept_and_whatever_starts_a_program_or_spends_more_is_not() {
        let codex = "notify = ['say']\nmodel_provider = 'own'\n[model_providers.own]\nrequest_max_retries = 2\n\
                     [mcp_servers.files]\ncommand = 'files'";
        let provider = json!({"model_provider": "own", "model_providers": {"own": {"request_max_retries": 2}}});
        assert_eq!(kept("codex", codex).unwrap(), provider);
        let json = r#"{ // Mine
            "security": {"auth": {"baseUrl": "http://a/*b*/"}, /* no */ "folderTrust": {}}, "model": "old",
            "hooks": {}, "mcpServers": {}, "billing": {"overageStrategy": "always"}, "modelFallbacks": "dear"}"#;
        for cli in ["gemini", "qwen"] {
            assert_eq!(kept(cli, json).unwrap(), json!({"security": {"auth": {"baseUrl": "http://a/*b*/"}}}));
        }
    }

    #[test]
    fn a_broken_file_is_an_error_that_quotes_none_of_it() {
        for cli in ["codex", "gemini"] {
            assert!(!kept(cli, "token = 'hush").unwrap_err().to_string().contains("hush"));
        }
    }
}
