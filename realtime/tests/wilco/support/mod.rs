mod approved;
mod call;
mod cli;
mod model;
mod passkey;
mod plane;
mod wilco;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use self::{
    approved::{Approved, write_program},
    call::Call,
    cli::Cli,
    model::{Answer, Model},
    passkey::Passkey,
    plane::{Plane, policy},
    wilco::{Wilco, serve},
};

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn in_repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// `word` is in lower case, and matches in any.
pub fn files_holding(folder: &Path, word: &str) -> Vec<PathBuf> {
    let look = |entry: fs::DirEntry| match entry.file_type().unwrap().is_dir() {
        true => files_holding(&entry.path(), word),
        false if entry.path().is_symlink() => Vec::new(),
        false => {
            let bytes = fs::read(entry.path()).unwrap_or_default().to_ascii_lowercase();
            Vec::from_iter(bytes.windows(word.len()).any(|window| window == word.as_bytes()).then(|| entry.path()))
        }
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(look).collect()
}

/// Waits for a state that has no event of its own.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let poll = async {
        // The looks slow down, since each takes processor time from what is being waited for.
        let mut pause = Duration::from_millis(30);
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(pause).await,
            }
            pause = (pause * 3 / 2).min(Duration::from_millis(150));
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("waited in vain for {what}"))
}

#[track_caller]
pub fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}

/// The scripted agent's step that satisfies the usual check.
pub fn paint() -> serde_json::Value {
    serde_json::json!({"write": "colour.txt", "text": "blue\n"})
}
