//! `logs`.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::unix::fs::MetadataExt,
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;

use super::{Context, visible};
use crate::logging;

const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Logs {
    /// How many of the last lines
    #[arg(short = 'n', long, default_value_t = 50)]
    lines: usize,
    /// Go on printing new lines
    #[arg(short, long)]
    follow: bool,
}

impl Logs {
    pub async fn run(self, context: &Context) -> Result<()> {
        ensure!(
            !(self.follow && context.json),
            "--follow never ends, so it cannot print one JSON value. Drop one of them"
        );
        let (path, mut older) = (context.home.log(), logging::files(&context.home.log()));
        older.pop();
        let mut current = File::open(&path).ok();
        let bytes = [older.iter().flat_map(fs::read).flatten().collect(), rest_of(&mut current)?].concat();
        let text = String::from_utf8_lossy(&bytes);
        let all = Vec::from_iter(text.lines());
        let last = &all[all.len().saturating_sub(self.lines)..];
        let nothing = format!("Nothing has been logged in {}.", path.display());
        context.print(&last, if all.is_empty() { nothing } else { last.join("\n") })?;
        if !self.follow {
            return Ok(());
        }
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let held = current.as_ref().and_then(|file| file.metadata().ok()).map(|file| file.ino());
            let was_rotated = path.metadata().ok().map(|file| file.ino()) != held;
            let new = visible(&String::from_utf8_lossy(&rest_of(&mut current)?));
            if io::stdout().write_all(new.as_bytes()).is_err() {
                return Ok(());
            }
            if was_rotated {
                current = File::open(&path).ok();
            }
        }
    }
}

fn rest_of(file: &mut Option<File>) -> io::Result<Vec<u8>> {
    let mut rest = Vec::new();
    file.iter_mut().try_for_each(|file| file.read_to_end(&mut rest).map(drop)).map(|()| rest)
}
