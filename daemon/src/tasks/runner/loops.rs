//! Catches an agent that repeats itself and gets nowhere.

use std::collections::HashMap;

use wilco_git::Worktree;
use wilco_model::digest;

use crate::{Result, blocking};

/// An action that has come this often, with nothing new in between, has the worktree looked at each further time.
const SUSPICIOUS: u32 = 3;
/// How often it may then meet the same files.
const MOST_REPEATS: u32 = 8;
const LARGEST_FILE_READ: u64 = 1 << 20;

#[derive(Default)]
pub struct Repeats {
    /// By the digest of each action ever seen: how often it has come since the last new one.
    counts: HashMap<String, u32>,
    /// By the digest of an action with the state of the files.
    fruitless: HashMap<String, u32>,
    /// The keys of `counts` that are not zero.
    recent: Vec<String>,
}

impl Repeats {
    pub async fn is_a_loop(&mut self, action: &str, worktree: &Worktree) -> Result<bool> {
        let key = digest(&action);
        if !self.counts.contains_key(&key) {
            self.counts.extend(self.recent.drain(..).map(|key| (key, 0)));
            self.fruitless.clear();
        }
        let count = self.counts.entry(key.clone()).or_default();
        self.recent.extend((*count == 0).then_some(key));
        *count += 1;
        if *count < SUSPICIOUS {
            return Ok(false);
        }
        let (top, files) = (worktree.path.clone(), worktree.changed().await?);
        let state_of = move |file: String| {
            let size = top.join(&file).symlink_metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
            let bytes =
                size.filter(|size| *size <= LARGEST_FILE_READ).and_then(|_| std::fs::read(top.join(&file)).ok());
            (file, size, bytes.map(|bytes| digest(&String::from_utf8_lossy(&bytes))))
        };
        let state = blocking(move || Ok(Vec::from_iter(files.into_iter().map(state_of)))).await?;
        let repeats = self.fruitless.entry(digest(&(action, state))).or_default();
        *repeats += 1;
        Ok(*repeats > MOST_REPEATS)
    }
}
